package bulk

import (
	"bufio"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io"
	"maps"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	_ "makespanner/internal/sharedtest/seeded"
)

const tables = `
	CREATE TABLE numbered (id INTEGER PRIMARY KEY, a, b, c NOT NULL);
	CREATE INDEX by_c ON numbered (c);
	CREATE TABLE plain (a, b);
	CREATE TABLE keyed (value, n INTEGER, name TEXT, PRIMARY KEY (name, n)) WITHOUT ROWID;
	CREATE TABLE narrow (n INTEGER PRIMARY KEY) WITHOUT ROWID;`

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// A twin puts the same rows in a File and, with INSERT, in a database in memory.
type twin struct {
	*File
	out *os.File
	db  *sql.DB
}

func newTwin(ctx context.Context, folder, statements string) twin {
	out, db := must(os.Create(filepath.Join(folder, "bulk.db"))), must(sql.Open("sqlite3", ":memory:"))
	db.SetMaxOpenConns(1)
	must(db.Exec(statements))
	return twin{NewFile(ctx, out, must(NewSchema(ctx, statements))), out, db}
}

func (w twin) add(table, columns string, row ...any) {
	w.Tree(table, strings.Split(columns, ",")...).Add(row...)
	must(w.db.Exec("INSERT INTO "+table+" ("+columns+") VALUES (?"+strings.Repeat(",?", len(row)-1)+")", row...))
}

func (w twin) close() { _, _ = w.out.Close(), w.db.Close() }

// compare has SQLite check the file, or one table of it, and find the rows that only one of the two has.
func (w twin) compare(t rapid.TB, checked string, tables ...string) {
	defer w.close()
	if err := w.Finish(); err != nil {
		t.Fatal(err)
	}
	must(w.db.Exec("ATTACH ? AS bulk", w.out.Name()))
	var verdict string
	if err := w.db.QueryRow("PRAGMA bulk.integrity_check" + checked).Scan(&verdict); verdict != "ok" {
		t.Fatalf("integrity: %s %v", verdict, err)
	}
	for _, table := range tables {
		var got, want, missing int
		err := w.db.QueryRow(fmt.Sprintf(`SELECT (SELECT count(*) FROM bulk.%[1]s), (SELECT count(*) FROM main.%[1]s),
			(SELECT count(*) FROM (SELECT * FROM main.%[1]s EXCEPT SELECT * FROM bulk.%[1]s))`, table)).Scan(&got, &want, &missing)
		if err != nil || got != want || missing != 0 {
			t.Fatalf("%s has %d rows of %d, and lacks %d: %v", table, got, want, missing, err)
		}
	}
}

func textOf(length int) string { return strings.Repeat("0123456789\x00é", length/13+1)[:length] }

func TestRowsAreThoseThatInsertMakes(t *testing.T) {
	folder := t.TempDir()
	integers := rapid.Custom(func(t *rapid.T) int64 {
		return rapid.SampledFrom([]int64{1, -1}).Draw(t, "sign")<<rapid.IntRange(0, 63).Draw(t, "bits") + rapid.Int64Range(-1, 1).Draw(t, "off")
	})
	texts := rapid.OneOf(rapid.String(), rapid.Map(rapid.IntRange(0, 3*pageSize), textOf))
	values := rapid.OneOf(integers.AsAny(), texts.AsAny(), rapid.Float64().AsAny(), rapid.SampledFrom([]any{nil, math.NaN(), math.Inf(1)}),
		rapid.Map(texts, func(text string) any { return []byte(text) }))
	rapid.Check(t, func(t *rapid.T) {
		w := newTwin(t.Context(), folder, tables)
		keys := rapid.MapOf(texts, rapid.SliceOfNDistinct(integers, 1, 4, rapid.ID)).Draw(t, "keys")
		for _, name := range slices.Sorted(maps.Keys(keys)) {
			for _, n := range slices.Sorted(slices.Values(keys[name])) {
				a, b := values.Draw(t, "a"), values.Draw(t, "b")
				w.add("keyed", "name,n,value", name, n, a)
				w.add("plain", "a,b", a, b)
				w.add("numbered", "a,b,c", a, b, name)
				w.Tree("by_c", "c", "rowid").Add(name, int64(w.trees["numbered"].rows))
			}
		}
		w.compare(t, "", "numbered", "plain", "keyed")
	})
}

func TestRecordsOfEveryLengthNearALimit(t *testing.T) {
	w := newTwin(t.Context(), t.TempDir(), tables)
	for _, limit := range []int{20, 60, 128, 1002, 4061, 489 + 4092, 1002 + 4092, 4061 + 4092, 16384} {
		for length := limit - 20; length < limit+5; length++ {
			w.add("plain", "a,b", textOf(length), nil)
			w.add("keyed", "name,n,value", "", int64(length), textOf(length))
		}
	}
	w.compare(t, "", "plain", "keyed")
}

// Four such keys fill a page, so a tree ends at every place of its first four levels.
func TestTreesOfEverySize(t *testing.T) {
	folder := t.TempDir()
	for count := range int64(90) {
		w := newTwin(t.Context(), folder, tables)
		for n := range count {
			w.add("keyed", "name,n,value", textOf(990), n, nil)
		}
		w.compare(t, "", "keyed")
	}
}

func TestADeepTableAndTheShortestCells(t *testing.T) {
	w := newTwin(t.Context(), t.TempDir(), tables)
	for n := range int64(1500) {
		w.add("numbered", "a,b,c", textOf(3000), nil, n)
		w.Tree("by_c", "c", "rowid").Add(n, n+1)
	}
	if levels := len(w.trees["numbered"].levels); levels != 3 {
		t.Errorf("got %d levels, want 3", levels)
	}
	w.compare(t, "", "numbered")

	// The cells of 0 and 1 are padded. One of them ends the first leaf, and so moves up.
	folder := t.TempDir()
	for first := int64(-610); first < -590; first++ {
		w = newTwin(t.Context(), folder, tables)
		for n := first; n < 20; n++ {
			w.add("narrow", "n", n)
		}
		w.compare(t, "", "narrow")
	}
}

func TestAHeaderOfMoreThan127Bytes(t *testing.T) {
	for width := 125; width < 130; width++ {
		columns, row := make([]string, width), make([]any, width)
		for i := range row {
			columns[i], row[i] = fmt.Sprint("c", i), int64(i)
		}
		w := newTwin(t.Context(), t.TempDir(), "CREATE TABLE wide ("+strings.Join(columns, ",")+")")
		w.add("wide", strings.Join(columns, ","), row...)
		w.compare(t, "", "wide")
	}
}

// A hole in the file stands for its first GiB.
func TestPagesGoRoundTheLockPage(t *testing.T) {
	for before := range uint32(8) {
		w := newTwin(t.Context(), t.TempDir(), tables)
		w.pages = lockPage - 1 - before
		w.rest = bufio.NewWriter(io.NewOffsetWriter(w.out, int64(w.pages)*pageSize))
		for range 4 {
			w.add("plain", "a,b", textOf(3*pageSize+3000), nil)
		}
		w.compare(t, "(plain)", "plain")
	}
}

func TestWhatWouldCorruptTheFileIsRefused(t *testing.T) {
	for want, fill := range map[string]func(*File){
		"has no other":    func(f *File) { f.Tree("other", "a").Add(nil) },
		"columns of":      func(f *File) { f.Tree("keyed", "value", "n", "name") },
		"1 values, not 2": func(f *File) { f.Tree("plain", "a", "b").Add(nil) },
		"c is NOT NULL":   func(f *File) { f.Tree("numbered", "a", "b", "c").Add(nil, nil, math.NaN()) },
		"has no rowids":   func(f *File) { f.Tree("narrow", "n").AddIntegers([]int64{1}) },
		"has no type":     func(f *File) { f.Tree("plain", "a", "b").Add(nil, true) },
		"is neither":      func(f *File) { f.Tree("narrow", "n").Add(0.5) },
		"row 2 of narrow": func(f *File) { f.Tree("narrow", "n").Add(int64(1)); f.Tree("narrow", "n").Add(int64(1)) },
		"row 2 of keyed": func(f *File) {
			rows := f.Tree("keyed", "name", "n", "value")
			rows.Add("a\x00", int64(1), nil)
			rows.Add("a", int64(2), nil)
		},
	} {
		w := newTwin(t.Context(), t.TempDir(), tables)
		fill(w.File)
		if err := w.Finish(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
		w.close()
	}
}

func TestAFailedWriteFailsTheFile(t *testing.T) {
	w := newTwin(t.Context(), t.TempDir(), tables)
	w.close()
	w.Tree("plain", "a", "b").Add(textOf(2*pagesPerWrite*pageSize), nil)
	if err := w.Finish(); !errors.Is(err, os.ErrClosed) {
		t.Errorf("got %v", err)
	}
}
