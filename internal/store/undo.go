package store

import (
	"context"
	"database/sql"
	"errors"
)

// longestNames holds the kinds whose names are unique, with the most letters in one.
var longestNames = map[Kind]int{
	KindCluster: maxClusterName, KindConfiguration: maxConfigurationName, KindFormula: maxFormulaName, KindMapping: maxClusterName,
}

// Undo puts back what a deletion took, under the same ids, with whatever it needs that was
// deleted since. Runs that had yet to end are queued. It returns the deletion, with the IDs
// and Name that its things have now, or ErrNotFound.
func (s *Store) Undo(ctx context.Context, id int64) (d Deletion, err error) {
	err = s.inScript(ctx, func(tx *script) error {
		if err := joinTraces(ctx, tx, id); err != nil {
			return err
		}
		if d, err = findDeletion(ctx, tx, id); err != nil {
			return err
		}
		if longestNames[d.Kind] > 0 {
			if d.Name, err = freeName(ctx, tx, d); err != nil {
				return err
			}
			tx.exec(ctx, `UPDATE `+d.Kind.deletedTable()+` SET name = ?2 WHERE id`+claimed(d.Kind), id, d.Name)
		}
		// An equal run that was made meanwhile stays the one that answers the spec.
		tx.exec(ctx, `UPDATE deleted_runs SET spec_hash = spec_hash || ' restored ' || id WHERE id`+claimed(KindRun)+`
			AND EXISTS (SELECT 1 FROM runs WHERE trace_id = deleted_runs.trace_id AND spec_hash = deleted_runs.spec_hash)`, id)
		for _, kind := range Kinds {
			tx.move(ctx, kind.deletedTable(), kind.table(), `id`+claimed(kind), id)
		}
		tx.move(ctx, "deleted_points", "points", `experiment_id IN (SELECT id FROM experiments) AND run_id IN (SELECT id FROM runs)`)
		tx.exec(ctx, `DELETE FROM deletions WHERE id = ?`, id)
		return nil
	})
	return d, err
}

// joinTraces lets each trace that was uploaded again take the place of the deleted one.
func joinTraces(ctx context.Context, tx *script, deletion int64) error {
	pairs, err := all(ctx, tx, func(row scanner) (ids [2]int64, err error) {
		err = row.Scan(&ids[0], &ids[1])
		return ids, err
	}, `SELECT old.id, traces.id FROM deleted_traces AS old JOIN traces USING (hash, reading) WHERE old.id`+claimed(KindTrace), deletion)
	for _, pair := range pairs {
		old, again := pair[0], pair[1]
		tx.exec(ctx, `UPDATE traces SET swept = min(traces.swept, old.swept), facts = iif(`+isMissing+`, old.facts, traces.facts)
			FROM deleted_traces AS old WHERE old.id = ? AND traces.id = ?`, old, again)
		tx.exec(ctx, `UPDATE deleted_runs SET trace_id = ?2 WHERE trace_id = ?1`, old, again)
		tx.exec(ctx, `UPDATE claims SET id = ?2 WHERE kind = ?3 AND id = ?1`, old, again, KindTrace)
		tx.exec(ctx, `DELETE FROM deleted_traces WHERE id = ?`, old)
	}
	return err
}

// freeName returns the name of what was deleted or, if another has taken it, one like it: "lab (2)".
func freeName(ctx context.Context, tx *script, d Deletion) (string, error) {
	for n, name := 2, d.Name; ; n++ {
		_, err := scanValue[int64](tx.QueryRowContext(ctx, `SELECT id FROM `+d.Kind.table()+` WHERE name = ?`, name))
		if errors.Is(err, sql.ErrNoRows) {
			return name, nil
		} else if err != nil {
			return "", err
		}
		name = nameLike(d.Name, longestNames[d.Kind], n)
	}
}
