package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"slices"
	"time"
)

// DeletionLifetime is how long a deletion can be undone.
const DeletionLifetime = 7 * 24 * time.Hour

// A Deletion is what was deleted in one go, and can still be restored. Its rows have
// moved to tables that no other query reads, and its files are where they were.
type Deletion struct {
	ID int64 `json:"id"`
	Loss
	IDs     []int64   `json:"ids"` // of the things of its Kind
	Deleted time.Time `json:"deleted"`
	Expires time.Time `json:"expires"`
}

const selectDeletions = `SELECT id, loss, deleted_at,
	(SELECT json_group_array(id) FROM claims WHERE deletion_id = deletions.id AND kind = loss ->> 'kind') FROM deletions`

func scanDeletion(row scanner) (d Deletion, err error) {
	err = row.Scan(&d.ID, asJSON{&d.Loss}, &d.Deleted, asJSON{&d.IDs})
	d.Expires = d.Deleted.Add(DeletionLifetime)
	return d, err
}

func findDeletion(ctx context.Context, db querier, id int64) (Deletion, error) {
	d, err := scanDeletion(db.QueryRowContext(ctx, selectDeletions+` WHERE id = ?`, id))
	if errors.Is(err, sql.ErrNoRows) {
		return d, fmt.Errorf("deletion %d %w for good, or restored already", id, ErrNotFound)
	}
	return d, about("deletion", id, err)
}

// Deletion returns one deletion, or ErrNotFound.
func (s *Store) Deletion(ctx context.Context, id int64) (Deletion, error) {
	return findDeletion(ctx, s.db, id)
}

// Deletions returns them all, the newest first.
func (s *Store) Deletions(ctx context.Context) ([]Deletion, error) {
	return all(ctx, s.db, scanDeletion, selectDeletions+` ORDER BY id DESC`)
}

// A script is a transaction that skips every statement after one that failed.
type script struct {
	*sql.Tx
	err error
}

func (s *script) exec(ctx context.Context, statement string, args ...any) {
	if s.err == nil {
		_, s.err = s.ExecContext(ctx, statement, args...)
	}
}

// move takes the rows that meet a condition to a table of the same columns.
func (s *script) move(ctx context.Context, from, to, condition string, args ...any) {
	s.exec(ctx, `INSERT INTO `+to+` SELECT * FROM `+from+` WHERE `+condition, args...)
	s.exec(ctx, `DELETE FROM `+from+` WHERE `+condition, args...)
}

// inScript commits what the steps do, unless they or one of their statements fail.
func (s *Store) inScript(ctx context.Context, steps func(*script) error) error {
	tx, err := s.db.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	defer tx.Rollback() //nolint:errcheck // it has nothing to undo after Commit
	run := &script{Tx: tx}
	if err := steps(run); err != nil || run.err != nil {
		return errors.Join(run.err, err)
	}
	return tx.Commit()
}

// Delete takes things out of the catalogue, all or none: a trace with its runs, a run with
// its points, and an experiment with the untagged runs that nothing else wants and the
// traces that were generated for them. Only runs can be several. It returns ErrNotFound
// if none of the ids exists.
func (s *Store) Delete(ctx context.Context, kind Kind, ids ...int64) (d Deletion, err error) {
	err = s.inScript(ctx, func(tx *script) error {
		going, err := selectGoing(ctx, tx, kind, ids)
		if err != nil {
			return err
		}
		loss, err := s.weigh(ctx, tx, kind, going)
		if err != nil {
			return err
		}
		id, err := scanValue[int64](tx.QueryRowContext(ctx, `INSERT INTO deletions (loss, deleted_at) VALUES (?, ?) RETURNING id`, asJSON{loss}, now()))
		if err != nil {
			return err
		}
		claim(ctx, tx, id, going)
		putAside(ctx, tx, going)
		d, err = findDeletion(ctx, tx, id)
		return err
	})
	return d, err
}

// claimed ends a condition that an id of the kind has a claim of the deletion in the first argument.
func claimed(kind Kind) string {
	return ` IN (SELECT id FROM claims WHERE deletion_id = ?1 AND kind = '` + string(kind) + `')`
}

// claim records what undoing needs: what goes, all the runs of its experiments, and the traces of all those runs.
func claim(ctx context.Context, tx *script, deletion int64, going selection) {
	const insert = `INSERT OR IGNORE INTO claims SELECT ?1, ?2, `
	for kind, ids := range going {
		tx.exec(ctx, insert+`value FROM json_each(?3)`, deletion, kind, asJSON{ids})
	}
	tx.exec(ctx, insert+`run_id FROM points WHERE experiment_id`+claimed(KindExperiment), deletion, KindRun)
	tx.exec(ctx, insert+`trace_id FROM runs WHERE id`+claimed(KindRun), deletion, KindTrace)
}

// putAside moves rows before those that they refer to, so that nothing cascades but a
// trace's profiles, which are worked out again.
func putAside(ctx context.Context, tx *script, going selection) {
	runs := asJSON{going[KindRun]}
	tx.exec(ctx, requeue+` WHERE +status IN ('queued', 'running') AND id`+inList, runs)
	tx.move(ctx, "points", "deleted_points", `experiment_id`+inList, asJSON{going[KindExperiment]})
	tx.move(ctx, "points", "deleted_points", `run_id`+inList, runs)
	for _, kind := range slices.Backward(Kinds) {
		tx.move(ctx, kind.table(), kind.deletedTable(), `id`+inList, asJSON{going[kind]})
	}
}

// Purge deletes for good what one deletion took, or returns ErrNotFound.
func (s *Store) Purge(ctx context.Context, id int64) error {
	if _, err := s.Deletion(ctx, id); err != nil {
		return err
	}
	return s.purge(ctx, `id = ?`, id)
}

// PurgeAll deletes for good everything that was deleted.
func (s *Store) PurgeAll(ctx context.Context) error { return s.purge(ctx, `TRUE`) }

// ExpireDeletions purges the deletions whose time is up at the given moment.
func (s *Store) ExpireDeletions(ctx context.Context, at time.Time) error {
	return s.purge(ctx, `deleted_at < ?`, at.UTC().Add(-DeletionLifetime))
}

// purge forgets deletions, and the rows that no other claims. Their files go
// last: after a crash in between they are strays.
func (s *Store) purge(ctx context.Context, condition string, args ...any) error {
	var (
		runs   []int64
		hashes []string
	)
	unclaimed := func(kind Kind) string {
		return `DELETE FROM ` + kind.deletedTable() + ` WHERE id NOT IN (SELECT id FROM claims WHERE kind = '` + string(kind) + `')`
	}
	err := s.inScript(ctx, func(tx *script) error {
		purged, err := all(ctx, tx, scanValue[int64], `DELETE FROM deletions WHERE `+condition+` RETURNING id`, args...)
		if err != nil || len(purged) == 0 {
			return err
		}
		if runs, err = all(ctx, tx, scanValue[int64], unclaimed(KindRun)+` RETURNING id`); err != nil {
			return err
		}
		if hashes, err = all(ctx, tx, scanValue[string], unclaimed(KindTrace)+` RETURNING hash`); err != nil {
			return err
		}
		for _, kind := range Kinds {
			tx.exec(ctx, unclaimed(kind))
		}
		tx.exec(ctx, `DELETE FROM deleted_points
			WHERE run_id NOT IN (SELECT id FROM runs UNION ALL SELECT id FROM deleted_runs)
			OR experiment_id NOT IN (SELECT id FROM experiments UNION ALL SELECT id FROM deleted_experiments)`)
		return nil
	})
	if err != nil {
		return fmt.Errorf("delete for good: %w", err)
	}
	for _, run := range runs {
		err = errors.Join(err, removeIfPresent(s.ResultPath(run)))
	}
	s.uploads.Lock()
	defer s.uploads.Unlock()
	for _, hash := range hashes {
		err = errors.Join(err, s.removeIfUnused(context.WithoutCancel(ctx), Upload{Hash: hash}))
	}
	return err
}
