package store

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"encoding/json"
	"fmt"
	"iter"
	"net/url"
	"path/filepath"
	"strings"

	"github.com/mattn/go-sqlite3"
)

// A database is a SQLite URI. It connects without the global list of drivers.
type database string

// newDatabase escapes the path, in which ?, # and % would otherwise be syntax.
func newDatabase(path, options string) database {
	return database("file:" + url.PathEscape(filepath.ToSlash(path)) + "?" + options)
}

func (d database) Driver() driver.Driver { return &sqlite3.SQLiteDriver{} }

func (d database) Connect(context.Context) (driver.Conn, error) { return d.Driver().Open(string(d)) }

func openSQLite(path, options string) *sql.DB { return sql.OpenDB(newDatabase(path, options)) }

// A querier is a *sql.DB or *sql.Tx.
type querier interface {
	QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error)
	QueryRowContext(ctx context.Context, query string, args ...any) *sql.Row
}

// A scanner is a *sql.Row or *sql.Rows.
type scanner interface{ Scan(...any) error }

func scanValue[T any](row scanner) (value T, err error) {
	err = row.Scan(&value)
	return value, err
}

// each yields the rows of a query. An error is the last thing that it yields.
func each[T any](ctx context.Context, db querier, scan func(scanner) (T, error), query string, args ...any) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		var none T
		rows, err := db.QueryContext(ctx, query, args...)
		if err != nil {
			yield(none, err)
			return
		}
		defer rows.Close()
		for rows.Next() {
			if item, err := scan(rows); !yield(item, err) || err != nil {
				return
			}
		}
		if err := rows.Err(); err != nil {
			yield(none, err)
		}
	}
}

// all returns the rows of a query.
func all[T any](ctx context.Context, db querier, scan func(scanner) (T, error), query string, args ...any) ([]T, error) {
	items := []T{}
	for item, err := range each(ctx, db, scan, query, args...) {
		if err != nil {
			return nil, err
		}
		items = append(items, item)
	}
	return items, nil
}

// returning applies a statement that ends in RETURNING id, or gives sql.ErrNoRows. Outside a transaction QueryRow
// will not do: it stops at the first row, and the driver then hides a commit that fails, as on a full disk.
func (s *Store) returning(ctx context.Context, id *int64, statement string, args ...any) error {
	ids, err := all(ctx, s.db, scanValue[int64], statement, args...)
	if err != nil {
		return err
	}
	if len(ids) == 0 {
		return sql.ErrNoRows
	}
	*id = ids[0]
	return nil
}

// asJSON stores a value as JSON text, or reads it into a pointer. NULL leaves
// the value as it is.
type asJSON struct{ value any }

func (j asJSON) Value() (driver.Value, error) {
	text, err := json.Marshal(j.value)
	return string(text), err
}

func (j asJSON) Scan(column any) error {
	switch text := column.(type) {
	case nil:
		return nil
	case string:
		return json.Unmarshal([]byte(text), j.value)
	}
	return fmt.Errorf("found %T in place of JSON", column)
}

// A Page is a part of a sorted list. Its zero value is the whole list, in its
// usual order.
type Page struct {
	Sort          string // an unknown key gives the usual order
	Descending    bool
	Offset, Limit int // a Limit of 0 is none
}

// clause sorts by one of the keys' expressions, then in the usual order.
func (p Page) clause(keys map[string]string, usual string) string {
	if expression, known := keys[p.Sort]; known {
		if p.Descending {
			expression += " DESC"
		}
		usual = expression + " NULLS LAST, " + usual
	}
	if p.Limit <= 0 {
		p.Limit = -1
	}
	return fmt.Sprintf(" ORDER BY %s LIMIT %d OFFSET %d", usual, p.Limit, p.Offset)
}

// containing returns a condition that each word of search occurs in the text
// expression, in any letter case, and its arguments.
func containing(expression, search string) (condition string, args []any) {
	condition = "TRUE"
	for _, word := range searchWords(search) {
		condition += " AND instr(lower(" + expression + "), lower(?))"
		args = append(args, word)
	}
	return condition, args
}

func searchWords(search string) []string {
	const most = 32
	words := strings.Fields(search)
	return words[:min(len(words), most)]
}
