package fleet

import (
	"context"
	"sync"
	"time"

	"makespanner/internal/runner"
)

// Local is the server's own machine, seen as one more worker.
type Local struct {
	runner *runner.Runner
	joined time.Time

	mu      sync.Mutex
	history History
}

// NewLocal returns the machine on which the runner executes runs.
func NewLocal(r *runner.Runner) *Local { return &Local{runner: r, joined: time.Now()} }

// Member takes a reading, and returns the machine as it is now.
func (l *Local) Member() Member {
	l.mu.Lock()
	defer l.mu.Unlock()
	work, now := l.runner.LocalWork(), time.Now()
	l.history.Done = work.Done
	l.history.Add(now, ReadVitals())
	return Member{
		ID: "local", Name: l.history.Latest.Host, Local: true, State: Working, Slots: work.Slots, Running: work.Running,
		Joined: l.joined, Heard: now, History: l.history,
	}
}

// Watch takes readings until the context ends, so that there is a history when someone looks.
func (l *Local) Watch(ctx context.Context) {
	for sleep(ctx, HistoryStep) {
		l.Member()
	}
}
