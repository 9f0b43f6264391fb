package runner

import (
	"context"
	"fmt"
	"sync"
	"time"

	"makespanner/internal/analysis"
	"makespanner/internal/memory"
	"makespanner/internal/sim"
	"makespanner/internal/store"
)

func sizeOfReplay(r *analysis.Replay) int {
	return len(r.Problem.Tasks) + r.Problem.Edges()/4 + len(r.Problem.Nodes) + len(r.Result.Placements) + len(r.Result.NodeChanges)
}

// Replay returns a run that is done as it happened, and one that is running as
// it lately stood. Any other gives store.ErrNoResult.
func (r *Runner) Replay(ctx context.Context, id int64) (*analysis.Replay, error) {
	run, err := r.store.Run(ctx, id)
	if err != nil {
		return nil, err
	}
	if run.Status == store.Running {
		if a := r.attemptAt(id); a != nil {
			if replay, err := a.replay(ctx); replay != nil || err != nil {
				return replay, err
			}
		} else if progress, remote := r.remote.Load().running[id]; remote {
			return nil, fmt.Errorf("run %d %w yet: it is running on %s", id, store.ErrNoResult, progress.Worker)
		}
		if run, err = r.store.Run(ctx, id); err != nil { // it has just ended
			return nil, err
		}
	}
	return r.replays.get(ctx, id, func(ctx context.Context, _ func(int64)) (replay *analysis.Replay, err error) {
		defer r.recoverAs(&err)
		result, err := r.OpenResult(ctx, run)
		if err != nil {
			return nil, err
		}
		defer result.Close()
		leave, err := r.admit(ctx, memory.Need{Own: 2 * int64(result.Summary.Tasks) * perReplayItem}, nil)
		if err != nil {
			return nil, err
		}
		defer leave()
		return result.Replay(ctx)
	})
}

// replay returns nil if the attempt ends first.
func (a *attempt) replay(ctx context.Context) (*analysis.Replay, error) {
	switch {
	case a.run.Spec.EachJob:
		return nil, store.ErrEachJob
	case a.meter.waiting.Load():
		return nil, fmt.Errorf("run %d %w yet: it waits for memory", a.run.ID, store.ErrNoResult)
	case a.meter.latest.Load() == nil:
		return nil, fmt.Errorf("run %d %w yet: its trace is being read", a.run.ID, store.ErrNoResult)
	}
	last, next := a.meter.watch.ask()
	if next == nil {
		return last, nil
	}
	var impatient <-chan time.Time
	if last != nil {
		impatient = time.After(patience)
	}
	select {
	case <-next:
		return a.meter.watch.current(), nil
	case <-impatient:
		return last, nil
	case <-a.ended:
		return nil, nil
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

const (
	// A snapshot is copied and indexed whole, so a larger one serves for longer:
	// 4 s for a million tasks and as many placements.
	leastFresh   = 400 * time.Millisecond
	freshPerItem = 2 * time.Microsecond
	// patience is how long to wait for a busy engine, given an older snapshot.
	patience = 200 * time.Millisecond
)

// A watch shares snapshots of a running run among those who ask for one.
type watch struct {
	rules    sim.Rules
	requests chan func(sim.Snapshot) // to the engine; at most one is under way

	mu     sync.Mutex
	latest *analysis.Replay
	stale  time.Time
	final  bool
	next   chan struct{} // closed when the request is answered; nil without one
}

func newWatch(rules sim.Rules) *watch {
	return &watch{rules: rules, requests: make(chan func(sim.Snapshot), 1)}
}

// ask returns the latest snapshot and, if that is stale or nil, a channel that is closed at the next.
func (w *watch) ask() (*analysis.Replay, <-chan struct{}) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.next == nil && !w.final && time.Now().After(w.stale) {
		w.next = make(chan struct{})
		w.requests <- func(s sim.Snapshot) { w.publish(s, false) }
	}
	return w.latest, w.next
}

func (w *watch) current() *analysis.Replay {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.latest
}

// finish shows the whole run while it is being stored.
func (w *watch) finish(run *analysis.Run) {
	result := *run.Result
	result.Steps, result.Report = sim.Steps{}, nil
	w.publish(sim.Snapshot{Problem: run.Problem, Result: &result, Until: run.Result.Steps.Last()}, true)
}

func (w *watch) publish(s sim.Snapshot, final bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.latest = &analysis.Replay{Problem: s.Problem, Result: s.Result, Rules: w.rules, Until: s.Until, Live: true}
	w.stale, w.final = time.Now().Add(max(leastFresh, time.Duration(sizeOfReplay(w.latest))*freshPerItem)), final
	if w.next != nil {
		close(w.next)
		w.next = nil
	}
}
