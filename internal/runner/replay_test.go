package runner

import (
	"context"
	"errors"
	"testing"

	"makespanner/internal/analysis"
	"makespanner/internal/sim"
	"makespanner/internal/spec"
	"makespanner/internal/store"
)

func TestARunIsReplayedLiveAndThenFromItsFile(t *testing.T) {
	began, resume := make(chan struct{}), make(chan struct{})
	l := newLab(t, t.TempDir(), 1, func(ctx context.Context, w *sim.Workload, s spec.Spec, path string, m *Meter) (analysis.Summary, error) {
		m.simulating(0, 0)
		close(began)
		request := <-m.watch.requests // the engine starts only once someone is asking
		m.watch.requests <- func(s sim.Snapshot) { request(s); <-resume }
		return produce(ctx, w, s, path, m)
	})
	id, queued := l.submit("fcfs").ID, l.submit("sjf").ID
	<-began
	if _, err := l.Replay(t.Context(), queued); !errors.Is(err, store.ErrNoResult) {
		t.Errorf("a queued run gives %v, want ErrNoResult", err)
	}
	l.check(l.Cancel(t.Context(), queued))
	live, err := l.Replay(t.Context(), id)
	close(resume)
	l.check(err)
	l.await(id, store.Done)
	if !live.Live || len(live.Result.Placements) != 0 {
		t.Errorf("before the first round, got %+v", live.Result)
	}

	whole, err := l.Replay(t.Context(), id)
	l.check(err)
	if again, _ := l.Replay(t.Context(), id); whole.Live || len(whole.Result.Placements) != 2 || again != whole {
		t.Errorf("got %+v, and then another", whole.Result)
	}
	l.remove(store.KindRun, id)
	if _, err := l.Replay(t.Context(), id); !errors.Is(err, store.ErrNotFound) {
		t.Errorf("a deleted run gives %v, want ErrNotFound", err)
	}
}
