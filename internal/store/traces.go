package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"time"

	"makespanner/internal/trace"
)

// A Trace is a way to read an uploaded file, and what was found in it.
type Trace struct {
	ID      int64
	Name    string // of the file, as it was first uploaded
	Hash    string // SHA-256 of the file, in hex
	Bytes   int64
	Reading trace.Reading
	Facts   trace.Facts
	Created time.Time
	Runs    int // how many runs it has
	// Missing says that only its name and hash are known, from imported runs.
	Missing bool
}

const selectTraces = `
	SELECT id, name, hash, bytes, reading, facts, created_at, (SELECT count(*) FROM runs WHERE trace_id = traces.id), ` + isMissing + `
	FROM traces`

func scanTrace(row scanner) (t Trace, err error) {
	err = row.Scan(&t.ID, &t.Name, &t.Hash, &t.Bytes, asJSON{&t.Reading}, asJSON{&t.Facts}, &t.Created, &t.Runs, &t.Missing)
	return t, err
}

// File returns the trace's file.
func (t Trace) File() Upload { return Upload{Name: t.Name, Hash: t.Hash, Bytes: t.Bytes} }

// AddTrace keeps a file as a trace. If it has been read that way already, it
// gives the trace that it is.
func (s *Store) AddTrace(ctx context.Context, file Upload, reading trace.Reading, facts trace.Facts) (Trace, error) {
	s.uploads.Lock()
	defer s.uploads.Unlock()
	used, err := s.isUsed(ctx, file)
	if err == nil && !used {
		err = ErrNotFound // it was deleted while it was being read
	}
	if err == nil {
		_, err = s.db.ExecContext(ctx, `
			INSERT INTO traces (name, hash, bytes, reading, facts, created_at) VALUES (?, ?, ?, ?, ?, ?)
			ON CONFLICT DO UPDATE SET name = excluded.name, bytes = excluded.bytes, facts = excluded.facts WHERE `+isMissing,
			file.Name, file.Hash, file.Bytes, asJSON{reading}, asJSON{facts}, now())
	}
	if err != nil {
		return Trace{}, fmt.Errorf("keep %s: %w", file.Name, err)
	}
	return s.FindTrace(ctx, file, reading)
}

// FindTrace returns the trace that a reading of a file gave, or ErrNotFound.
func (s *Store) FindTrace(ctx context.Context, file Upload, reading trace.Reading) (Trace, error) {
	t, err := scanTrace(s.db.QueryRowContext(ctx, selectTraces+` WHERE hash = ? AND reading = ? AND NOT `+isMissing, file.Hash, asJSON{reading}))
	if errors.Is(err, sql.ErrNoRows) {
		err = ErrNotFound
	}
	return t, err
}

// Trace returns one trace, or ErrNotFound.
func (s *Store) Trace(ctx context.Context, id int64) (Trace, error) {
	t, err := scanTrace(s.db.QueryRowContext(ctx, selectTraces+` WHERE id = ?`, id))
	return t, about("trace", id, err)
}

// Traces returns the traces that are here, the newest first. One that only experiments generated is
// left out, unless its id is given or somebody has started a run of it.
func (s *Store) Traces(ctx context.Context, also ...int64) ([]Trace, error) {
	return all(ctx, s.db, scanTrace, selectTraces+`
		WHERE NOT `+isMissing+` AND (NOT swept OR id IN (SELECT value FROM json_each(?)) OR id IN (SELECT trace_id FROM runs WHERE NOT runs.swept))
		ORDER BY id DESC`, asJSON{also})
}

// MarkSwept records whether only experiments want a trace.
func (s *Store) MarkSwept(ctx context.Context, id int64, swept bool) error {
	_, err := s.db.ExecContext(ctx, `UPDATE traces SET swept = ?1 WHERE id = ?2 AND swept != ?1`, swept, id)
	return about("trace", id, err)
}

// about says which trace or run an error concerns.
func about(kind string, id int64, err error) error {
	switch {
	case errors.Is(err, sql.ErrNoRows):
		return fmt.Errorf("%s %d %w", kind, id, ErrNotFound)
	case err != nil:
		return fmt.Errorf("%s %d: %w", kind, id, err)
	}
	return nil
}

func now() time.Time { return time.Now().UTC().Truncate(time.Millisecond) }
