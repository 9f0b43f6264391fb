package store

import (
	"context"
	"fmt"
	"slices"
)

// onOffer holds for the runs whose results remote workers may return. A local
// worker that claims a run ends its offer. Naming swept lets the index reach offered.
const onOffer = `status IN ('queued', 'running') AND swept IN (0, 1) AND offered = 1`

// Offer marks the oldest queued runs as offered, and returns them: those that only
// experiments want, or the others.
func (s *Store) Offer(ctx context.Context, swept bool, most int) ([]Run, error) {
	ids, err := all(ctx, s.db, scanValue[int64], `
		SELECT id FROM runs WHERE status = 'queued' AND swept = ? AND offered = 0 ORDER BY id LIMIT ?`, swept, most)
	if err != nil || len(ids) == 0 {
		return nil, err
	}
	const chosen = ` WHERE runs.id` + inList + ` AND status = 'queued'`
	if _, err := s.db.ExecContext(ctx, `UPDATE runs SET offered = 1`+chosen, asJSON{ids}); err != nil {
		return nil, fmt.Errorf("offer runs: %w", err)
	}
	return s.runsWithClusters(ctx, selectRuns+chosen+` ORDER BY runs.id`, asJSON{ids})
}

// An OfferedRun is a run that is on offer.
type OfferedRun struct {
	Trace          string // the hash of its file
	Swept, Running bool
}

// Offered returns the runs that are on offer, by id.
func (s *Store) Offered(ctx context.Context) (map[int64]OfferedRun, error) {
	runs := map[int64]OfferedRun{}
	_, err := all(ctx, s.db, func(row scanner) (id int64, err error) {
		var run OfferedRun
		err = row.Scan(&id, &run.Trace, &run.Swept, &run.Running)
		runs[id] = run
		return id, err
	}, `SELECT id, (SELECT hash FROM traces WHERE id = trace_id), swept, status = 'running' FROM runs WHERE `+onOffer)
	return runs, err
}

// MarkRemote records which of the offered runs are running. The rest are queued.
func (s *Store) MarkRemote(ctx context.Context, running []int64) error {
	_, err := s.db.ExecContext(ctx, `
		UPDATE runs SET status = iif(status = 'queued', 'running', 'queued'), started_at = iif(status = 'queued', ?2, NULL)
		WHERE `+onOffer+` AND (status = 'queued') = (id`+inList+`)`, asJSON{slices.Concat([]int64{0}, running)}, now())
	return err
}

// Reclaim ends the offer of runs, and puts them back in the queue.
func (s *Store) Reclaim(ctx context.Context, ids ...int64) error {
	_, err := s.db.ExecContext(ctx, requeue+` WHERE id`+inList+` AND +offered AND +status IN ('queued', 'running')`, asJSON{ids})
	return err
}
