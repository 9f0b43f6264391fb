package store

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/mattn/go-sqlite3"

	"makespanner/internal/spec"
)

// errNameTaken says that another of the kind has the name, in some letter case.
var errNameTaken = errors.New("is the name of another")

// checkName refuses what cannot be the name of a cluster, configuration or formula.
func checkName(kind, name string, most int) error {
	if name == "" || utf8.RuneCountInString(name) > most || strings.ContainsFunc(name, unicode.IsControl) {
		return &spec.FieldError{Field: "name", Err: fmt.Errorf("give the %s a name, of one line and at most %d letters", kind, most)}
	}
	return nil
}

// saveNamed inserts or updates a row whose name must be unique, and sets its id.
func (s *Store) saveNamed(ctx context.Context, kind, name string, id *int64, statement string, args []any) error {
	err := s.returning(ctx, id, statement+` RETURNING id`, args...)
	if failure, ok := errors.AsType[sqlite3.Error](err); ok && failure.ExtendedCode == sqlite3.ErrConstraintUnique {
		return &spec.FieldError{Field: "name", Err: fmt.Errorf("%q %w %s; choose a different one", name, errNameTaken, kind)}
	}
	return about(kind, *id, err)
}

// nameLike returns the nth name to try for one that is wanted, within so many letters.
func nameLike(wanted string, most, n int) string {
	const roomForNumber = 8
	stem := fmt.Sprintf("%.*s", most-roomForNumber, strings.Join(strings.Fields(wanted), " "))
	if n == 1 {
		return stem
	}
	return fmt.Sprintf("%s (%d)", stem, n)
}
