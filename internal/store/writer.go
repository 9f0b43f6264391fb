package store

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"makespanner/internal/store/bulk"
)

const (
	// resultVersion is the schema version of result files, their user_version.
	resultVersion = 2
	// resultApplication is their application_id: "MKSP".
	resultApplication = 0x4d4b5350
)

const metaSchema = `CREATE TABLE meta (
    key   TEXT PRIMARY KEY, -- spec, summary, distributions, timeline, start and end in seconds; on many nodes lanes; if large longest; under YARN vcores_count
    value TEXT NOT NULL     -- JSON
) WITHOUT ROWID`

// A writer fills a new result file: w.Tree(table, columns...).Add(values...) writes a row.
type writer struct {
	*bulk.File
	folder  string
	rollups []rollup // which wait for the end, to be written in the order of their names
}

// schemas keeps those of the last result files. Making one takes longer than filling a small file.
var schemas = struct {
	sync.Mutex
	byText map[string]*bulk.Schema
}{byText: map[string]*bulk.Schema{}}

func schemaOf(ctx context.Context, statements string) (*bulk.Schema, error) {
	const kept = 16
	schemas.Lock()
	defer schemas.Unlock()
	if schema := schemas.byText[statements]; schema != nil {
		return schema, nil
	}
	schema, err := bulk.NewSchema(context.WithoutCancel(ctx), fmt.Sprintf("PRAGMA application_id = %d; PRAGMA user_version = %d; %s; %s",
		resultApplication, resultVersion, metaSchema, statements))
	if err != nil {
		return nil, err
	}
	if len(schemas.byText) == kept {
		clear(schemas.byText)
	}
	schemas.byText[statements] = schema
	return schema, nil
}

// writeFile makes a result file that appears whole or not at all. The statements
// create all its tables and indexes but meta, and fill must fill them all. It may add to meta.
func writeFile(ctx context.Context, path, statements string, meta map[string]any, fill func(*writer)) error {
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return fmt.Errorf("write %s: it is a folder or a device; give the name of a file", path)
	}
	schema, err := schemaOf(ctx, statements)
	if err != nil {
		return fmt.Errorf("write %s: %w", path, err)
	}
	file, err := newDraft(filepath.Dir(path))
	if err != nil {
		return fmt.Errorf("write %s: %w", path, errors.Unwrap(err))
	}
	defer file.discard()
	w := &writer{File: bulk.NewFile(ctx, file, schema), folder: filepath.Dir(path)}
	fill(w)
	w.writeMeta(meta)
	if err = w.Finish(); err == nil {
		err = file.publish(path)
	}
	if err != nil {
		return fmt.Errorf("write %s: %w", path, err)
	}
	return nil
}

func (w *writer) writeMeta(meta map[string]any) {
	rows := w.Tree("meta", "key", "value")
	for _, key := range slices.Sorted(maps.Keys(meta)) {
		text, err := asJSON{meta[key]}.Value()
		w.Fail(err)
		rows.Add(key, text)
	}
}

func flag(set bool) int64 {
	if set {
		return 1
	}
	return 0
}

// orNull turns a zero value into NULL.
func orNull[T comparable](value T) any {
	var zero T
	if value == zero {
		return nil
	}
	return value
}
