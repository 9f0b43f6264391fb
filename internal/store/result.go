package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"sort"

	"makespanner/internal/analysis"
	"makespanner/internal/sheet"
	"makespanner/internal/sim"
	"makespanner/internal/spec"
)

// A Result is an open result file. It is safe for concurrent use. If
// Spec.EachJob is set it answers JobSummaries; otherwise, everything else.
type Result struct {
	Spec    spec.Spec
	Summary analysis.Summary
	// Window runs from the first submit to the end of the last step.
	Window
	// Resources begins with cpu, memory and gpu, as sim.CPU and the others index it.
	Resources []Resource

	db                *sql.DB
	steps, placements rowRange
	lanes             lanes
	longest           int // the least magnitude that the table of that name has
}

// A Window is an interval on the trace's clock.
type Window struct{ From, To sim.Time }

// Always is a window that holds any run.
var Always = Window{-sim.Never, sim.Never}

// A Resource is one resource of a run's cluster.
type Resource struct {
	Name, Unit string
	Capacity   sim.Amount // of the whole cluster; it may be sim.Unlimited or 0
	series     string
}

// mostReaders is how many goroutines may share one search of a file.
const mostReaders = 4

// OpenResult opens a result file to read. The caller must close it.
func OpenResult(ctx context.Context, path string) (*Result, error) {
	r := &Result{db: openForeign(path, "_mutex=no&_stmt_cache_size=16"), steps: rowRange{table: "steps"}, placements: rowRange{table: "placements"}}
	r.db.SetMaxIdleConns(mostReaders)
	if err := r.load(ctx); err != nil {
		return nil, errors.Join(err, r.Close())
	}
	return r, nil
}

// Close releases the file.
func (r *Result) Close() error { return r.db.Close() }

func (r *Result) load(ctx context.Context) (err error) {
	var application, version int
	err = r.db.QueryRowContext(ctx, `SELECT * FROM pragma_application_id, pragma_user_version`).Scan(&application, &version)
	switch {
	case err != nil:
		return err
	case application != resultApplication:
		return errors.New("the file is not a result of Makespanner")
	case version > resultVersion:
		return fmt.Errorf("the result file %w", ErrNewer)
	}
	if err := errors.Join(r.meta(ctx, "spec", &r.Spec), r.meta(ctx, "summary", &r.Summary)); err != nil || r.Spec.EachJob {
		return err
	}
	if r.Resources, err = all(ctx, r.db, func(row scanner) (res Resource, err error) {
		err = row.Scan(&res.Name, &res.Unit, &res.Capacity, &res.series)
		return res, err
	}, `SELECT name, unit, coalesce(capacity, ?), coalesce(series, '') FROM resources ORDER BY id`, sim.Unlimited); err != nil {
		return err
	}
	if err := r.meta(ctx, "lanes", &r.lanes); err != nil && !errors.Is(err, sql.ErrNoRows) {
		return err
	}
	r.longest = topMagnitude + 1
	if err := r.meta(ctx, "longest", &r.longest); err != nil && !errors.Is(err, sql.ErrNoRows) {
		return err
	}
	return errors.Join(r.meta(ctx, "start", &r.From), r.meta(ctx, "end", &r.To), r.db.QueryRowContext(ctx, `
		SELECT coalesce((SELECT max(id) FROM steps), 0), coalesce((SELECT max(id) FROM placements), 0)`,
	).Scan(&r.steps.count, &r.placements.count))
}

func (r *Result) meta(ctx context.Context, key string, into any) error {
	if err := r.db.QueryRowContext(ctx, `SELECT value FROM meta WHERE key = ?`, key).Scan(asJSON{into}); err != nil {
		return fmt.Errorf("read the run's %s: %w", key, err)
	}
	return nil
}

// Distributions returns the spread of completion time, wait and slowdown.
func (r *Result) Distributions(ctx context.Context) (d analysis.Distributions, err error) {
	err = r.meta(ctx, "distributions", &d)
	return d, err
}

// Timeline returns the largest users' shares and the fragmentation over time.
func (r *Result) Timeline(ctx context.Context) (t analysis.Timeline, err error) {
	err = r.meta(ctx, "timeline", &t)
	return t, err
}

// UsageSheet returns the usage sheet, to be written before the file is closed.
func (r *Result) UsageSheet(ctx context.Context) sheet.Usage {
	return sheet.Usage{
		Start: r.From, CPUCapacity: r.Resources[sim.CPU].Capacity, MemoryCapacity: r.Resources[sim.Memory].Capacity,
		Steps: each(ctx, r.db, func(row scanner) (s sheet.Step, err error) {
			err = row.Scan((*int64)(&s.End), (*int64)(&s.CPU), (*int64)(&s.Memory), (*int64)(&s.CPUDown), (*int64)(&s.MemoryDown))
			return s, err
		}, `SELECT end_us, cpu, memory, cpu_down, memory_down FROM steps ORDER BY id`),
	}
}

// A rowRange is count rows of a table, after its first skip, whose times rise with their ids.
type rowRange struct {
	table       string
	skip, count int
}

// countBefore counts the rows whose time is before t. Bisecting spares the file an index.
func (r *Result) countBefore(ctx context.Context, rows rowRange, column string, t sim.Time) (count int, err error) {
	query := "SELECT " + column + " >= ? FROM " + rows.table + " WHERE id = ?"
	if t > r.To {
		return rows.count, nil
	}
	count = sort.Search(rows.count, func(i int) (reached bool) {
		if err == nil {
			err = r.db.QueryRowContext(ctx, query, t, rowID(rows.skip+i)).Scan(&reached)
		}
		return reached
	})
	return count, err
}
