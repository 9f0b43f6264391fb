package runner

import (
	"context"
	"errors"
	"time"

	"makespanner/internal/analysis"
	"makespanner/internal/store"
)

// retryAfter is how long a worker leaves a catalogue alone that fails, as it
// does on a full disk.
const retryAfter = 5 * time.Second

// An attempt is a run in the hands of a worker.
type attempt struct {
	run    store.Run
	cancel context.CancelCauseFunc
	ended  chan struct{}
	meter  *Meter
	began  time.Time
	// deleted says that its run was. Runner.mu guards it.
	deleted bool
}

func (r *Runner) work(ctx context.Context) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-r.wake:
		}
		if err := r.takeOne(ctx); err != nil && ctx.Err() == nil {
			r.log.Error("cannot take a run from the queue", "error", err)
			time.AfterFunc(retryAfter, r.nudge)
		}
	}
}

// takeOne executes the oldest queued run, if there is one.
func (r *Runner) takeOne(serving context.Context) error {
	ctx, cancel := context.WithCancelCause(serving)
	defer cancel(nil)
	a := &attempt{cancel: cancel, ended: make(chan struct{}), began: time.Now()}
	if found, err := r.claim(context.WithoutCancel(ctx), a); !found {
		return err
	}
	defer close(a.ended)
	r.nudge() // more may be queued, for another worker

	summary, err := r.execute(ctx, a)
	for !r.record(ctx, a, summary, err) && serving.Err() == nil {
		select {
		case <-time.After(retryAfter):
		case <-serving.Done():
		}
		err = errors.New("its outcome could not be saved; check the free space of the data folder, and run it again")
	}
	return nil
}

func (r *Runner) claim(ctx context.Context, a *attempt) (found bool, err error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if a.run, found, err = r.store.Claim(ctx); found {
		a.meter = NewMeter(a.run.Spec)
		r.listing.Lock()
		r.active[a.run.ID] = a
		r.listing.Unlock()
	}
	return found, err
}

// record writes how the attempt ended, and says whether that worked.
func (r *Runner) record(ctx context.Context, a *attempt, summary analysis.Summary, failure error) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	interruption, ctx := context.Cause(ctx), context.WithoutCancel(ctx)
	if failure == nil {
		failure = r.store.Complete(ctx, a.run.ID, summary)
	}
	var err error
	switch {
	case failure == nil:
		r.done.Add(1)
		LogEnd(r.log, a.run.ID, time.Since(a.began), "")
	case errors.Is(interruption, errCancelled):
		r.log.Info("run cancelled", "run", a.run.ID)
		err = r.store.Cancel(ctx, a.run.ID)
	case interruption != nil:
		err = r.store.Release(ctx, a.run.ID)
	default:
		LogEnd(r.log, a.run.ID, time.Since(a.began), failure.Error())
		if store.IsDiskFull(failure) {
			failure = errors.New(store.DiskFull)
		}
		err = r.store.Fail(ctx, a.run.ID, failure.Error())
	}
	if err != nil && !errors.Is(err, store.ErrNotFound) {
		r.log.Error("cannot record the end of a run", "run", a.run.ID, "error", err)
		return false
	}
	r.listing.Lock()
	delete(r.active, a.run.ID)
	r.listing.Unlock()
	r.nudgeSizings()
	return true
}

func (r *Runner) execute(ctx context.Context, a *attempt) (analysis.Summary, error) {
	record, err := r.store.Trace(ctx, a.run.TraceID)
	if err != nil {
		return analysis.Summary{}, err
	}
	return r.Carry(ctx, Order{a.run.ID, a.run.Spec, record, a.run.SummaryOnly}, r.store.ResultPath(a.run.ID), a.meter)
}
