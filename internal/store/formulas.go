package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"strings"

	"makespanner/internal/policy/formula"
	"makespanner/internal/spec"
)

const maxFormulaName = 60

// formulaOfRun is the column that names a run's formula: the newest saved with its text.
const formulaOfRun = `coalesce((SELECT formulas.name FROM formulas WHERE score = spec ->> '$.options.score' ORDER BY formulas.id DESC), '')`

// A Formula is a score that a user has named.
type Formula struct {
	ID    int64  `json:"id"`
	Name  string `json:"name"`
	Score string `json:"score"`
}

// Formulas returns every saved formula, by name.
func (s *Store) Formulas(ctx context.Context) ([]Formula, error) {
	return all(ctx, s.db, func(row scanner) (f Formula, err error) {
		err = row.Scan(&f.ID, &f.Name, &f.Score)
		return f, err
	}, `SELECT id, name, score FROM formulas ORDER BY name`)
}

// SaveFormula keeps a formula. Only if asked does it replace another of the same
// name. What is wrong with the name or the score is a *spec.FieldError.
func (s *Store) SaveFormula(ctx context.Context, f Formula, replace bool) (_ Formula, err error) {
	if f.Score, err = formula.Standard(f.Score); err != nil {
		return f, &spec.FieldError{Field: "score", Err: err}
	}
	f.Name = strings.TrimSpace(f.Name)
	if err := checkName("formula", f.Name, maxFormulaName); err != nil {
		return f, err
	}
	err = s.returning(ctx, &f.ID, `INSERT INTO formulas (name, score) VALUES (?, ?)
		ON CONFLICT (name) DO UPDATE SET name = excluded.name, score = excluded.score WHERE ? OR score = excluded.score
		RETURNING id`, f.Name, f.Score, replace)
	if errors.Is(err, sql.ErrNoRows) {
		err = &spec.FieldError{Field: "replace", Err: fmt.Errorf("another formula is saved as %q; replace it, or choose a different name", f.Name)}
	}
	return f, err
}
