package runner

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"

	"makespanner/internal/analysis"
	"makespanner/internal/store"
)

// remoteWork is what the remote workers last reported.
type remoteWork struct {
	running map[int64]Progress
	slots   int
}

// Queued returns a channel that has a token whenever there may be more to Offer.
func (r *Runner) Queued() <-chan struct{} { return r.offerable }

// Width is how many runs execute here at once.
func (r *Runner) Width() int { return r.width }

// Offer marks queued runs as offered to remote workers, and returns their orders: those
// that only experiments want, or the others. It leaves them to a local worker that is idle.
func (r *Runner) Offer(ctx context.Context, swept bool, most int) (orders []Order, err error) {
	r.mu.Lock()
	var runs []store.Run
	if len(r.active) >= r.width {
		runs, err = r.store.Offer(ctx, swept, most)
	}
	r.mu.Unlock()
	var last store.Trace
	for _, run := range runs {
		if run.TraceID != last.ID {
			if last, err = r.store.Trace(ctx, run.TraceID); err != nil {
				break
			}
		}
		orders = append(orders, Order{run.ID, run.Spec, last, run.SummaryOnly})
	}
	return orders, err
}

// Reclaim puts offered runs back in the queue.
func (r *Runner) Reclaim(ctx context.Context, ids ...int64) error {
	if len(ids) == 0 {
		return nil
	}
	defer r.nudge()
	return r.store.Reclaim(ctx, ids...)
}

// NoteRemote records what is running on remote workers, and how many runs they can execute at once.
func (r *Runner) NoteRemote(ctx context.Context, running map[int64]Progress, slots int) error {
	defer signal(r.wake) // a lost worker's runs are queued again
	r.remote.Store(&remoteWork{running, slots})
	return r.store.MarkRemote(ctx, slices.Collect(maps.Keys(running)))
}

// ReceiveReturn checks a remote worker's return against its run, and writes the result file aside
// for Settle. What is wrong with the return wraps store.ErrInvalid.
func (r *Runner) ReceiveReturn(ctx context.Context, returned *store.Return, specHash string, file io.Reader) error {
	run, err := r.store.Run(ctx, returned.Run)
	switch {
	case err != nil:
		return err
	case specHash != run.Spec.Hash():
		return fmt.Errorf("%w: it is of another spec", store.ErrInvalid)
	case returned.Summary == nil:
		return nil
	}
	if err := checkSummary(returned.Summary, run); err != nil {
		return fmt.Errorf("%w: %w", store.ErrInvalid, err)
	}
	if run.SummaryOnly {
		return nil
	}
	return r.store.ReceiveResult(ctx, returned, run.Spec, file)
}

func checkSummary(s *analysis.Summary, run store.Run) error {
	switch {
	case s.Policy != run.Spec.Policy || s.Digest == "":
		return errors.New("it names another policy, or has no digest")
	case run.Spec.IsRecorded(): // a log is not audited
	case len(s.Audit) == 0:
		return errors.New("it was not audited")
	case s.Completed+s.Undone() != s.Tasks:
		return errors.New("its tasks do not add up")
	}
	return nil
}

// Settle records how runs ended on remote workers.
func (r *Runner) Settle(ctx context.Context, returns []*store.Return) error {
	defer r.nudgeSizings()
	if err := r.store.Settle(ctx, returns); err != nil {
		return err
	}
	for _, returned := range returns {
		LogEnd(r.log, returned.Run, returned.Took, returned.Failure)
	}
	return nil
}
