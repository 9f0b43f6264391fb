package runner

import (
	"context"
	"sync/atomic"
	"testing"
	"time"

	"makespanner/internal/analysis"
	"makespanner/internal/sim"
	"makespanner/internal/spec"
	"makespanner/internal/store"
)

func (l *lab) remove(kind store.Kind, id int64) store.Deletion {
	deletion, err := l.Delete(context.Background(), kind, id)
	l.check(err)
	return deletion
}

func TestARunRestoredBeforeItHasStoppedStartsAgain(t *testing.T) {
	var attempts atomic.Int64
	began := make(chan struct{})
	l := newLab(t, t.TempDir(), 1, func(ctx context.Context, w *sim.Workload, s spec.Spec, path string, m *Meter) (analysis.Summary, error) {
		if attempts.Add(1) > 1 {
			return produce(ctx, w, s, path, m)
		}
		close(began)
		<-ctx.Done()
		time.Sleep(50 * time.Millisecond) // it is slow to stop
		return analysis.Summary{}, ctx.Err()
	})
	id := l.submit("fcfs").ID
	<-began
	deletion := l.remove(store.KindTrace, l.trace.ID)
	if deletion.Pending != 1 {
		t.Errorf("got %+v, want a pending run", deletion)
	}
	_, err := l.Undo(t.Context(), deletion.ID)
	l.check(err)
	l.await(id, store.Done)
}
