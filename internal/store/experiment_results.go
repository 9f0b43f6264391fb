package store

import (
	"context"
	"database/sql"
	"encoding/json"
	"sync"

	"makespanner/internal/analysis"
	"makespanner/internal/experiment"
)

// decodedResults remembers the JSON of the experiment that was read last, as a page
// and its figures each ask for all of it. A summary never changes, and no id is used twice.
type decodedResults struct {
	sync.Mutex
	points    map[string]experiment.Point // by their text
	summaries map[int64]*analysis.Summary // by run
}

// ExperimentResults returns a result for each point whose run still exists. Callers
// share the summaries and the points' options, and must not change them.
func (s *Store) ExperimentResults(ctx context.Context, id int64) (experiment.Results, error) {
	known := &s.decoded
	known.Lock()
	defer known.Unlock()
	points, summaries := map[string]experiment.Point{}, map[int64]*analysis.Summary{}
	results, err := all(ctx, s.db, func(row scanner) (r experiment.Result, err error) {
		var (
			point   string
			summary sql.RawBytes
			found   bool
		)
		if err = row.Scan(&point, &r.Run, &summary, &r.Error); err != nil {
			return r, err
		}
		if r.Point, found = known.points[point]; !found {
			err = json.Unmarshal([]byte(point), &r.Point)
		}
		if r.Summary = known.summaries[r.Run]; err == nil && r.Summary == nil && summary != nil {
			err = json.Unmarshal(summary, &r.Summary)
		}
		points[point], summaries[r.Run] = r.Point, r.Summary
		return r, err
	}, `SELECT point, run_id, CAST(summary AS BLOB), error FROM points JOIN runs ON runs.id = run_id WHERE experiment_id = ? ORDER BY position`, id)
	if err == nil {
		known.points, known.summaries = points, summaries
	}
	return results, about("experiment", id, err)
}

// ExperimentPace returns the mean seconds that its finished runs took, or 0 if none has finished.
func (s *Store) ExperimentPace(ctx context.Context, id int64) (seconds float64, err error) {
	err = s.db.QueryRowContext(ctx, `
		SELECT coalesce(avg(unixepoch(finished_at, 'subsec') - unixepoch(started_at, 'subsec')), 0)
		FROM runs WHERE status = 'done' AND `+runsOfExperiment, id).Scan(&seconds)
	return seconds, about("experiment", id, err)
}
