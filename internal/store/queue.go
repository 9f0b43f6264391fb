package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"

	"makespanner/internal/analysis"
	"makespanner/internal/sim"
	"makespanner/internal/spec"
)

// Enqueue queues a run of a normalized spec. If the trace has a run with an
// equal spec, that one is returned: reused as it is, or queued again if it had
// failed or been cancelled.
func (s *Store) Enqueue(ctx context.Context, traceID int64, sp spec.Spec) (run Run, reused bool, err error) {
	tx, err := s.db.BeginTx(ctx, nil)
	if err != nil {
		return run, false, fmt.Errorf("queue a run: %w", err)
	}
	defer tx.Rollback() //nolint:errcheck // it has nothing to undo after Commit

	hash := sp.Hash()
	find := func() (Run, error) {
		run, err := scanRun(tx.QueryRowContext(ctx, selectRuns+` WHERE trace_id = ? AND spec_hash = ?`, traceID, hash))
		run.Spec.Cluster = sp.Cluster
		return run, err
	}
	switch run, err = find(); {
	case errors.Is(err, sql.ErrNoRows):
		_, err = insertRun(ctx, tx, traceID, sp, hash, false, false)
	case run.Status == Failed || run.Status == Cancelled:
		_, err = tx.ExecContext(ctx, requeue+`, swept = 0 WHERE id = ?`, run.ID)
	case err == nil:
		reused = true
		_, err = tx.ExecContext(ctx, `UPDATE runs SET swept = 0 WHERE id = ? AND swept`, run.ID)
	}
	if err != nil {
		return run, false, about("trace", traceID, err)
	}
	if run, err = find(); err != nil {
		return run, false, about("trace", traceID, err)
	}
	return run, reused, tx.Commit()
}

func insertRun(ctx context.Context, tx *sql.Tx, traceID int64, sp spec.Spec, hash string, swept, summaryOnly bool) (id int64, err error) {
	clusterID, err := keepRunCluster(ctx, tx, sp.Cluster)
	if err != nil {
		return 0, err
	}
	sp.Cluster = sim.Cluster{}
	err = tx.QueryRowContext(ctx, `
		INSERT INTO runs (trace_id, spec, cluster_id, spec_hash, status, created_at, swept, summary_only)
		SELECT id, json_remove(?, '$.cluster'), ?, ?, 'queued', ?, ?, ? FROM traces WHERE id = ? RETURNING id`,
		asJSON{sp}, clusterID, hash, now(), swept, summaryOnly, traceID).Scan(&id)
	return id, err
}

const requeue = `UPDATE runs SET status = 'queued', error = '', offered = 0, started_at = NULL, finished_at = NULL`

// Claim marks the oldest queued run as running, and returns it if there is one.
// Those of experiments come last, and of each kind, those that remote workers may be about to start.
func (s *Store) Claim(ctx context.Context) (run Run, found bool, err error) {
	ids, err := all(ctx, s.db, scanValue[int64], `
		UPDATE runs SET status = 'running', offered = 0, started_at = ?
		WHERE id = (SELECT id FROM runs WHERE status = 'queued' ORDER BY swept, offered, id LIMIT 1) RETURNING id`, now())
	if err != nil || len(ids) == 0 {
		return run, false, err
	}
	run, err = s.Run(ctx, ids[0])
	return run, err == nil, err
}

// Begin marks a queued run as running, for a caller who has its result at hand.
func (s *Store) Begin(ctx context.Context, id int64) error {
	return s.changeRun(ctx, id, `UPDATE runs SET status = 'running', started_at = ?`, now())
}

// Complete marks a run as done, once its result file is in place. If the run
// was deleted meanwhile, so is the file.
func (s *Store) Complete(ctx context.Context, id int64, summary analysis.Summary) error {
	return s.keepResult(ctx, id, `UPDATE runs SET status = 'done', summary = ?, finished_at = ?`, asJSON{summary}, now())
}

// Fail marks a run as failed.
func (s *Store) Fail(ctx context.Context, id int64, reason string) error {
	return s.changeRun(ctx, id, `UPDATE runs SET status = 'failed', error = ?, finished_at = ?`, reason, now())
}

// Cancel marks a run as cancelled, unless it has ended.
func (s *Store) Cancel(ctx context.Context, id int64) error {
	_, err := s.db.ExecContext(ctx, `
		UPDATE runs SET status = 'cancelled', finished_at = ? WHERE id = ? AND status IN ('queued', 'running')`, now(), id)
	return about("run", id, err)
}

// Release puts a running run back in the queue.
func (s *Store) Release(ctx context.Context, id int64) error { return s.changeRun(ctx, id, requeue) }
