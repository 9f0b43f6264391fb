package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"makespanner/internal/analysis"
	"makespanner/internal/spec"
)

// A Status says how far a run has come.
type Status string

// The statuses of a run.
const (
	Queued    Status = "queued"
	Running   Status = "running"
	Done      Status = "done"
	Failed    Status = "failed"
	Cancelled Status = "cancelled"
)

// Statuses lists every status.
var Statuses = []Status{Queued, Running, Done, Failed, Cancelled}

// Pending says that the run has yet to end.
func (s Status) Pending() bool { return s == Queued || s == Running }

// A Run is the catalogue's record of a spec and what came of it.
type Run struct {
	ID        int64
	TraceID   int64
	TraceName string
	Formula   string // the name under which its formula is saved, if any
	Spec      spec.Spec
	Status    Status
	Error     string            // why it failed
	Summary   *analysis.Summary // nil until it is done
	Tags      []string
	// SummaryOnly says that it has no result file, by its experiment's choice.
	SummaryOnly bool
	// Imported says that its summary came from a bundle.
	Imported bool
	// Configuration is the name under which its scheduler's XML is saved, if any.
	Configuration string

	Created           time.Time
	Started, Finished *time.Time

	clusterID int64            // the row of run_clusters that holds Spec.Cluster
	checksum  sql.Null[uint32] // of its result file
}

const (
	fromRuns   = ` FROM runs JOIN traces ON traces.id = trace_id`
	selectRuns = `SELECT runs.id, trace_id, name, spec, status, error, summary, tags,
		runs.created_at, started_at, finished_at, cluster_id, checksum, summary_only, ` + isImported + `, ` + formulaOfRun + `, ` + configurationOfRun + fromRuns
)

func scanRun(row scanner) (r Run, err error) {
	err = row.Scan(&r.ID, &r.TraceID, &r.TraceName, asJSON{&r.Spec}, &r.Status, &r.Error,
		asJSON{&r.Summary}, asJSON{&r.Tags}, &r.Created, &r.Started, &r.Finished, &r.clusterID, &r.checksum, &r.SummaryOnly, &r.Imported, &r.Formula, &r.Configuration)
	return r, err
}

// Run returns one run, or ErrNotFound.
func (s *Store) Run(ctx context.Context, id int64) (Run, error) {
	run, err := scanRun(s.db.QueryRowContext(ctx, selectRuns+` WHERE runs.id = ?`, id))
	if err == nil {
		err = s.attachCluster(ctx, &run)
	}
	return run, about("run", id, err)
}

// A RunQuery chooses runs. Its zero value is all of them, the newest first.
// Sort is id, trace, policy, status, or the Key of an analysis.Metric.
type RunQuery struct {
	Trace  int64
	Status Status
	Tag    string
	Search string // words to find in the id, trace name, policy, job, status and tags
	// OwnOnly leaves out the untagged runs that only experiments asked for, and still hold.
	OwnOnly bool
	Page
}

var runSortKeys = func() map[string]string {
	keys := map[string]string{
		"id": "runs.id", "trace": "name COLLATE NOCASE", "policy": "spec ->> 'policy'", "status": "status",
	}
	for _, metric := range analysis.Metrics {
		keys[metric.Key] = "summary ->> '$." + metric.Key + "'"
	}
	return keys
}()

// Runs returns a page of the chosen runs, and how many there are on all pages.
func (s *Store) Runs(ctx context.Context, q RunQuery) (runs []Run, total int, err error) {
	where, args := containing(`concat_ws(' ', runs.id, name, spec ->> 'policy', spec ->> 'job', status,
		(SELECT group_concat(value, ' ') FROM json_each(tags)))`, q.Search)
	if q.Trace != 0 {
		where, args = where+` AND trace_id = ?`, append(args, q.Trace)
	}
	if q.OwnOnly {
		where += ` AND (NOT runs.swept OR tags != '[]' OR NOT EXISTS (SELECT 1 FROM points WHERE run_id = runs.id))`
	}
	if q.Status != "" {
		where, args = where+` AND status = ?`, append(args, q.Status)
	}
	if q.Tag != "" {
		where, args = where+` AND ? IN (SELECT value FROM json_each(tags))`, append(args, q.Tag)
	}
	if err := s.db.QueryRowContext(ctx, `SELECT count(*)`+fromRuns+` WHERE `+where, args...).Scan(&total); err != nil {
		return nil, 0, fmt.Errorf("count runs: %w", err)
	}
	// Sorting ids alone spares the other pages' runs from being read whole.
	const usual = "runs.id DESC"
	onPage := `SELECT runs.id` + fromRuns + ` WHERE ` + where + q.clause(runSortKeys, usual)
	runs, err = s.runsWithClusters(ctx, selectRuns+` WHERE runs.id IN (`+onPage+`)`+
		Page{Sort: q.Sort, Descending: q.Descending}.clause(runSortKeys, usual), args...)
	return runs, total, err
}

func (s *Store) runsWithClusters(ctx context.Context, query string, args ...any) ([]Run, error) {
	found, err := all(ctx, s.db, scanRun, query, args...)
	runs := found[:0]
	for _, run := range found {
		if err := s.attachCluster(ctx, &run); err == nil {
			runs = append(runs, run)
		} else if !errors.Is(err, sql.ErrNoRows) {
			return nil, about("run", run.ID, err)
		}
	}
	return runs, err
}

// SetTags replaces a run's tags. They are kept trimmed, sorted and distinct.
func (s *Store) SetTags(ctx context.Context, id int64, tags []string) error {
	kept := []string{}
	for _, tag := range tags {
		if tag = strings.TrimSpace(tag); tag != "" {
			kept = append(kept, tag)
		}
	}
	slices.Sort(kept)
	return s.changeRun(ctx, id, `UPDATE runs SET tags = ?`, asJSON{slices.Compact(kept)})
}

// changeRun applies a statement to one run, or returns ErrNotFound.
func (s *Store) changeRun(ctx context.Context, id int64, statement string, args ...any) error {
	result, err := s.db.ExecContext(ctx, statement+` WHERE id = ?`, append(args, id)...)
	if err == nil {
		if changed, _ := result.RowsAffected(); changed == 0 {
			err = sql.ErrNoRows
		}
	}
	return about("run", id, err)
}

// ResultPath returns where the run's result file is, once the run is done.
func (s *Store) ResultPath(id int64) string {
	return filepath.Join(s.dir, resultsFolder, strconv.FormatInt(id, 10)+".db")
}

// OpenResult opens the run's result file, which the caller must close. A run
// that is not done gives ErrNoResult, and one whose file is not whole, ErrDamaged.
func (s *Store) OpenResult(ctx context.Context, run Run) (*Result, error) {
	if run.Status != Done {
		return nil, fmt.Errorf("run %d %w: its status is %s", run.ID, ErrNoResult, run.Status)
	}
	if err := s.checkFile(ctx, run, false); err != nil {
		return nil, err
	}
	result, err := OpenResult(ctx, s.ResultPath(run.ID))
	if err != nil && ctx.Err() == nil && !errors.Is(err, ErrNewer) {
		return nil, damaged(run.ID, err)
	}
	return result, err
}
