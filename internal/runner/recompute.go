package runner

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strconv"

	"makespanner/internal/spec"
	"makespanner/internal/store"
)

// OpenResult opens the run's result file, which the caller must close. If only
// the summary was kept, the run is computed again first, and must give its digest.
func (r *Runner) OpenResult(ctx context.Context, run store.Run) (*store.Result, error) {
	if run.Status == store.Done && run.SummaryOnly {
		// The pages of one run ask at once, and any of them may leave.
		done := r.recomputing.DoChan(strconv.FormatInt(run.ID, 10), func() (any, error) { return nil, r.recompute(r.traces.ctx, run.ID) })
		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case outcome := <-done:
			if outcome.Err != nil {
				return nil, outcome.Err
			}
		}
	}
	return r.store.OpenResult(ctx, run)
}

func (r *Runner) recompute(ctx context.Context, id int64) error {
	run, err := r.store.Run(ctx, id)
	if err != nil || !run.SummaryOnly {
		return err
	}
	if run.Spec.Engine != spec.Engine {
		return fmt.Errorf("run %d %w beyond its summary, and version %d of the engine, which made it, is not this one; clone it to run it anew",
			id, store.ErrNoResult, run.Spec.Engine)
	}
	run.SummaryOnly = false
	summary, err := r.execute(ctx, &attempt{run: run, meter: NewMeter(run.Spec)})
	if err != nil {
		return err
	}
	if summary.Digest != run.Summary.Digest {
		return errors.Join(os.Remove(r.store.ResultPath(id)), fmt.Errorf(
			"run %d %w beyond its summary: computed again, its digest is %s, not %s", id, store.ErrNoResult, summary.Digest, run.Summary.Digest))
	}
	if run.Imported && !summary.Equal(run.Summary) {
		return errors.Join(os.Remove(r.store.ResultPath(id)), fmt.Errorf(
			"run %d %w beyond its summary: computed again, its metrics are not those of its bundle", id, store.ErrNoResult))
	}
	return r.store.KeepDetail(ctx, id)
}
