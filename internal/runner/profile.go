package runner

import (
	"context"
	"fmt"

	"makespanner/internal/store"
	"makespanner/internal/trace"
)

// profiledTasks is the size from which a trace takes too long to read for its page.
const profiledTasks = 50_000

// Profile returns what the trace's page shows of it.
func (r *Runner) Profile(ctx context.Context, record store.Trace) (*trace.Profile, error) {
	return profiled(ctx, r, record, "profile", (*trace.Trace).Profile)
}

// Arrivals returns when the trace's jobs were submitted.
func (r *Runner) Arrivals(ctx context.Context, record store.Trace) (*trace.Arrivals, error) {
	return profiled(ctx, r, record, "arrivals", func(t *trace.Trace) *trace.Arrivals { return trace.ArrivalsOf(t.Workload) })
}

// profiled works a value out from the trace: only once, if that is large.
func profiled[T any](ctx context.Context, r *Runner, record store.Trace, name string, of func(*trace.Trace) *T) (*T, error) {
	// A page may ask while the work that an upload began is under way, and may leave before it ends.
	done := r.profiling.DoChan(fmt.Sprint(name, record.ID, record.Hash), func() (_ any, err error) {
		defer r.recoverAs(&err)
		ctx, value := r.traces.ctx, new(T)
		if found, err := r.store.ReadProfile(ctx, record.ID, name, value); found || err != nil {
			return value, err
		}
		parsed, err := r.Parsed(ctx, record)
		if err != nil {
			return nil, err
		}
		if value = of(parsed); record.Facts.Tasks >= profiledTasks {
			if err := r.store.KeepProfile(context.WithoutCancel(ctx), record.ID, name, value); err != nil && ctx.Err() == nil {
				r.log.Error("cannot keep a trace's profile", "trace", record.ID, "error", err)
			}
		}
		return value, nil
	})
	select {
	case <-ctx.Done():
		return nil, ctx.Err()
	case outcome := <-done:
		value, _ := outcome.Val.(*T)
		return value, outcome.Err
	}
}

// profileIfLarge begins to prepare the page of a trace that has just been read, so neither
// the upload nor a run waits for that. Whatever fails, the page will try again.
func (r *Runner) profileIfLarge(ctx context.Context, record store.Trace) {
	if ctx = context.WithoutCancel(ctx); record.Facts.Tasks >= profiledTasks {
		r.workers.Go(func() { _, _ = r.Profile(ctx, record) })
		r.workers.Go(func() { _, _ = r.Arrivals(ctx, record) })
	}
}
