package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"time"

	"makespanner/internal/experiment"
	"makespanner/internal/spec"
)

// An Experiment is a sweep in the catalogue.
type Experiment struct {
	ID         int64
	Definition experiment.Definition
	Created    time.Time
}

// A PlannedRun is a point of a sweep with its normalized spec.
type PlannedRun struct {
	experiment.Point
	TraceID int64
	Spec    spec.Spec
}

const (
	selectExperiments = `SELECT id, definition, created_at FROM experiments`
	runsOfExperiment  = `id IN (SELECT run_id FROM points WHERE experiment_id = ?1)`
	// ownRuns are those that nothing but the experiment wants.
	ownRuns = runsOfExperiment + ` AND swept AND NOT EXISTS (SELECT 1 FROM points WHERE run_id = runs.id AND experiment_id != ?1)`
	// doomedRuns go when the experiment does.
	doomedRuns = `tags = '[]' AND ` + ownRuns
)

func scanExperiment(row scanner) (e Experiment, err error) {
	err = row.Scan(&e.ID, asJSON{&e.Definition}, &e.Created)
	return e, err
}

// Experiment returns one experiment, or ErrNotFound.
func (s *Store) Experiment(ctx context.Context, id int64) (Experiment, error) {
	e, err := scanExperiment(s.db.QueryRowContext(ctx, selectExperiments+` WHERE id = ?`, id))
	return e, about("experiment", id, err)
}

// Experiments returns them all, the newest first.
func (s *Store) Experiments(ctx context.Context) ([]Experiment, error) {
	return all(ctx, s.db, scanExperiment, selectExperiments+` ORDER BY id DESC`)
}

// SaveExperiment queues a sweep's runs, all or none, reusing those with equal specs.
// With an id of 0 it adds an experiment, unless one has the same definition and runs;
// otherwise it redefines that one. It returns the id.
func (s *Store) SaveExperiment(ctx context.Context, id int64, d *experiment.Definition, planned []PlannedRun) (int64, error) {
	tx, err := s.db.BeginTx(ctx, nil)
	if err != nil {
		return 0, fmt.Errorf("save the experiment: %w", err)
	}
	defer tx.Rollback() //nolint:errcheck // it has nothing to undo after Commit

	runs, err := enqueueSwept(ctx, tx, planned, d.SummariesOnly)
	if err == nil && id == 0 {
		id, err = findOrAddExperiment(ctx, tx, d, runs)
	}
	if err == nil {
		err = tx.QueryRowContext(ctx, `UPDATE experiments SET name = ?, definition = ? WHERE id = ? RETURNING id`, d.Name, asJSON{d}, id).Scan(&id)
	}
	if err == nil {
		err = replacePoints(ctx, tx, id, planned, runs)
	}
	if err != nil {
		return 0, about("experiment", id, err)
	}
	return id, tx.Commit()
}

// enqueueSwept returns the id of each planned run.
func enqueueSwept(ctx context.Context, tx *sql.Tx, planned []PlannedRun, summariesOnly bool) ([]int64, error) {
	find, err := tx.PrepareContext(ctx, `SELECT id, status FROM runs WHERE trace_id = ? AND spec_hash = ?`)
	if err != nil {
		return nil, err
	}
	defer find.Close()
	runs := make([]int64, len(planned))
	for i, run := range planned {
		hash, status := run.Spec.Hash(), Status("")
		err := find.QueryRowContext(ctx, run.TraceID, hash).Scan(&runs[i], &status)
		switch {
		case errors.Is(err, sql.ErrNoRows):
			// The figures of jobs that run alone are summaries too.
			runs[i], err = insertRun(ctx, tx, run.TraceID, run.Spec, hash, true, summariesOnly && !run.Spec.EachJob)
		case status == Failed || status == Cancelled:
			_, err = tx.ExecContext(ctx, requeue+` WHERE id = ?`, runs[i])
		}
		if err != nil {
			return nil, about("trace", run.TraceID, err)
		}
	}
	return runs, nil
}

func findOrAddExperiment(ctx context.Context, tx *sql.Tx, d *experiment.Definition, runs []int64) (id int64, err error) {
	err = tx.QueryRowContext(ctx, `
		SELECT id FROM experiments WHERE definition = ? AND NOT EXISTS (
			SELECT run_id FROM points WHERE experiment_id = experiments.id EXCEPT SELECT value FROM json_each(?))`,
		asJSON{d}, asJSON{runs}).Scan(&id)
	if errors.Is(err, sql.ErrNoRows) {
		err = tx.QueryRowContext(ctx, `INSERT INTO experiments (name, definition, created_at) VALUES ('', '', ?) RETURNING id`, now()).Scan(&id)
	}
	return id, err
}

func replacePoints(ctx context.Context, tx *sql.Tx, id int64, planned []PlannedRun, runs []int64) error {
	if _, err := tx.ExecContext(ctx, `
		DELETE FROM runs WHERE status = 'queued' AND `+ownRuns+` AND id NOT IN (SELECT value FROM json_each(?2));
		DELETE FROM points WHERE experiment_id = ?1;
		DELETE FROM deleted_points WHERE experiment_id = ?1`, id, asJSON{runs}, id, id); err != nil {
		return err
	}
	insert, err := tx.PrepareContext(ctx, `INSERT INTO points VALUES (?, ?, ?, ?)`)
	if err != nil {
		return err
	}
	defer insert.Close()
	for i, run := range planned {
		if _, err := insert.ExecContext(ctx, id, i, runs[i], asJSON{run.Point}); err != nil {
			return err
		}
	}
	return nil
}

// Counts says how many of an experiment's runs have each status.
type Counts map[Status]int

// Pending counts the runs that have yet to end.
func (c Counts) Pending() int { return c[Queued] + c[Running] }

// Total counts all the runs.
func (c Counts) Total() int { return c.Pending() + c[Done] + c[Failed] + c[Cancelled] }

// ExperimentCounts counts each run once, however many points share it.
func (s *Store) ExperimentCounts(ctx context.Context, id int64) (Counts, error) {
	counts := Counts{}
	_, err := all(ctx, s.db, func(row scanner) (status Status, err error) {
		var count int
		err = row.Scan(&status, &count)
		counts[status] = count
		return status, err
	}, `SELECT status, count(*) FROM runs WHERE `+runsOfExperiment+` GROUP BY status`, id)
	return counts, err
}

// CancelExperiment cancels the queued runs that nothing else wants, and returns
// those of them that are running.
func (s *Store) CancelExperiment(ctx context.Context, id int64) (running []int64, err error) {
	if _, err := s.db.ExecContext(ctx, `UPDATE runs SET status = 'cancelled', finished_at = ?2 WHERE status = 'queued' AND `+ownRuns, id, now()); err != nil {
		return nil, about("experiment", id, err)
	}
	return all(ctx, s.db, scanValue[int64], `SELECT id FROM runs WHERE status = 'running' AND `+ownRuns, id)
}

// RetryExperiment queues its failed and cancelled runs again.
func (s *Store) RetryExperiment(ctx context.Context, id int64) error {
	_, err := s.db.ExecContext(ctx, requeue+` WHERE status IN ('failed', 'cancelled') AND `+runsOfExperiment, id)
	return about("experiment", id, err)
}

// KeepDetail records that a run of which only the summary was kept has its result file now.
func (s *Store) KeepDetail(ctx context.Context, id int64) error {
	return s.keepResult(ctx, id, `UPDATE runs SET summary_only = 0`)
}
