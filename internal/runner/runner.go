// Package runner turns specs into results: one at a time with Execute, or from
// a store's queue with a Runner.
package runner

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/singleflight"

	"makespanner/internal/memory"
	"makespanner/internal/spec"
	"makespanner/internal/store"
)

// A Runner executes a store's queued runs on a fixed number of goroutines. The
// catalogue is the queue, so whatever is in it survives a restart.
type Runner struct {
	*Executor
	store       *store.Store
	sample      atomic.Pointer[lastSample]
	remote      atomic.Pointer[remoteWork]
	width       int                // how many runs execute at once
	done        atomic.Int64       // runs that succeeded here
	recomputing singleflight.Group // by run
	profiling   singleflight.Group // by trace and name

	stop      context.CancelFunc
	workers   sync.WaitGroup
	ended     chan struct{} // holds a token while a search may have a next step
	wake      chan struct{} // holds a token while a run may be queued
	offerable chan struct{} // likewise, for remote workers

	// mu makes claiming a run and listing it as active one step, so that no run
	// is cancelled or deleted in between.
	mu     sync.Mutex
	active map[int64]*attempt
	// listing is held too while active changes, so pages need only this.
	listing sync.Mutex
}

// Config sizes a Runner.
type Config struct {
	Workers int   // how many runs execute here at once
	Memory  int64 // in bytes; 0 is the machine's
	Log     *slog.Logger
	// Remote says that the caller will report on remote workers. Otherwise their runs are queued again.
	Remote bool
}

// Start begins to execute the runs that are queued, and those to come.
func Start(s *store.Store, config Config) *Runner { return start(s, config, produce) }

func start(s *store.Store, config Config, produce producer) *Runner {
	ctx, stop := context.WithCancel(context.Background())
	r := &Runner{
		Executor: NewExecutor(ctx, cmp.Or(config.Memory, memory.OfMachine()), s.UploadPath, config.Log), store: s, width: config.Workers, stop: stop,
		ended: make(chan struct{}, 1), wake: make(chan struct{}, 1), offerable: make(chan struct{}, 1), active: map[int64]*attempt{},
	}
	r.produce = produce
	r.remote.Store(&remoteWork{})
	if !config.Remote {
		if err := s.MarkRemote(ctx, nil); err != nil {
			r.log.Error("cannot take back the runs of remote workers", "error", err)
		}
	}
	r.nudge()
	r.workers.Go(func() { r.expire(ctx) })
	r.workers.Go(func() { r.growSizings(ctx) })
	for range config.Workers {
		r.workers.Go(func() { r.work(ctx) })
	}
	return r
}

// Close stops the workers, and puts the runs that they had back in the queue.
func (r *Runner) Close() {
	r.stop()
	r.workers.Wait()
}

// A Submission is the run that answers a spec.
type Submission struct {
	store.Run
	// Reused says that an equal spec was queued, running or done already.
	Reused bool
	// ClusterOrigin is trace.ClusterGiven, or says where a cluster left out came from.
	ClusterOrigin string
}

// Submit queues a run of the trace. It fills in the spec's Trace and, if that is
// left out, its Cluster. What is wrong with the spec is a *spec.FieldError.
func (r *Runner) Submit(ctx context.Context, traceID int64, s spec.Spec) (Submission, error) {
	record, err := r.store.Trace(ctx, traceID)
	if err != nil {
		return Submission{}, err
	}
	s.Trace, s.Reading = record.Hash, record.Reading
	parsed, err := r.Parsed(ctx, record)
	if err != nil {
		return Submission{}, err
	}
	var submission Submission
	if s, submission.ClusterOrigin, err = Complete(parsed, s); err != nil {
		return Submission{}, err
	}
	if s.Policy == spec.External {
		return Submission{}, &spec.FieldError{Field: "policy", Err: spec.ErrExternal}
	}
	submission.Run, submission.Reused, err = r.store.Enqueue(ctx, traceID, s)
	if err == nil && r.store.Damaged(ctx, submission.Run) {
		if submission.Reused, err = false, r.RunAgain(ctx, submission.Run); err == nil {
			submission.Run, err = r.store.Run(ctx, submission.ID)
		}
	}
	r.nudge()
	return submission, err
}

// Cancel stops a queued or running run, and returns once it has stopped. A run
// that has ended stays as it is.
func (r *Runner) Cancel(ctx context.Context, id int64) error {
	r.mu.Lock()
	a := r.active[id]
	if a == nil {
		defer r.mu.Unlock()
		return r.store.Cancel(ctx, id)
	}
	r.mu.Unlock()
	a.cancel(errCancelled)
	select {
	case <-a.ended:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

var errCancelled = errors.New("cancelled")

func (r *Runner) nudge() {
	signal(r.wake)
	signal(r.offerable)
}

// signal leaves a token in a channel, unless it has one.
func signal(tokens chan<- struct{}) {
	select {
	case tokens <- struct{}{}:
	default:
	}
}
