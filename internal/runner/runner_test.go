package runner

import (
	"context"
	"errors"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"makespanner/internal/analysis"
	"makespanner/internal/sim"
	"makespanner/internal/spec"
	"makespanner/internal/store"
	"makespanner/internal/trace"
)

const twoJobs = "job,submit,duration,cpu\na,0,10,1\nb,0,5,1\n"

// A lab is a runner on a data folder that holds twoJobs.
type lab struct {
	*Runner
	t     *testing.T
	trace store.Trace
	quit  func()
}

func newLab(t *testing.T, dir string, workers int, produce producer) *lab {
	return newLabWithin(t, dir, workers, 1<<40, produce)
}

func newLabWithin(t *testing.T, dir string, workers int, bytes int64, produce producer) *lab {
	data, err := store.Open(t.Context(), dir)
	if err != nil {
		t.Fatal(err)
	}
	l := &lab{Runner: start(data, Config{Workers: workers, Memory: bytes, Log: slog.New(slog.DiscardHandler)}, produce), t: t}
	l.quit = sync.OnceFunc(func() { l.Close(); data.Close() })
	t.Cleanup(l.quit)
	l.trace, err = l.AddTrace(t.Context(), "two.csv", strings.NewReader(twoJobs))
	l.check(err)
	return l
}

func (l *lab) check(err error) {
	l.t.Helper()
	if err != nil {
		l.t.Fatal(err)
	}
}

func (l *lab) submit(policy string) Submission {
	l.t.Helper()
	submission, err := l.Submit(l.t.Context(), l.trace.ID, spec.Spec{Policy: policy})
	l.check(err)
	return submission
}

func (l *lab) status(id int64) store.Status {
	run, err := l.store.Run(l.t.Context(), id)
	l.check(err)
	return run.Status
}

func (l *lab) await(id int64, want store.Status) store.Run {
	l.t.Helper()
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(time.Millisecond) {
		run, err := l.store.Run(l.t.Context(), id)
		l.check(err)
		if run.Status == want {
			return run
		}
		if !run.Status.Pending() || time.Now().After(deadline) {
			l.t.Fatalf("run %d is %s (%s), want %s", id, run.Status, run.Error, want)
		}
	}
}

// stalling reports a third done, announces the policy, and waits to be stopped.
func stalling(began chan<- string) producer {
	return func(ctx context.Context, _ *sim.Workload, s spec.Spec, _ string, m *Meter) (analysis.Summary, error) {
		m.simulating(1, 3)
		began <- s.Policy
		<-ctx.Done()
		return analysis.Summary{}, ctx.Err()
	}
}

func TestARestartResumesQueuedAndRunningRuns(t *testing.T) {
	dir, began := t.TempDir(), make(chan string, 3)
	l := newLab(t, dir, 2, stalling(began))
	ids := []int64{l.submit("fcfs").ID, l.submit("sjf").ID, l.submit("easy").ID}
	<-began
	<-began
	if status := l.status(ids[2]); status != store.Queued {
		t.Errorf("with two workers, a third run is %s", status)
	}
	l.Close()
	for _, id := range ids {
		if status := l.status(id); status != store.Queued {
			t.Errorf("after shutdown, run %d is %s", id, status)
		}
	}
	l.quit()

	l = newLab(t, dir, 1, produce)
	for _, id := range ids {
		if run := l.await(id, store.Done); run.Summary.Completed != 2 {
			t.Errorf("run %d has the summary %+v", id, run.Summary)
		}
	}
	if again := l.submit("FCFS"); again.ID != ids[0] || !again.Reused || again.Status != store.Done || again.ClusterOrigin != "proposed" {
		t.Errorf("an equal spec gave %+v", again)
	}
}

func TestCancel(t *testing.T) {
	began := make(chan string, 3)
	l := newLab(t, t.TempDir(), 1, stalling(began))
	running, queued := l.submit("fcfs"), l.submit("sjf")
	<-began
	if got, want := l.Progress(running.ID), (Progress{Stage: Simulating, Done: 1, Total: 3}); got == nil || *got != want || l.Progress(queued.ID) != nil {
		t.Errorf("got progress %v and %v, want %v and none", got, l.Progress(queued.ID), want)
	}
	for _, id := range []int64{queued.ID, running.ID} {
		l.check(l.Cancel(t.Context(), id))
		if status := l.status(id); status != store.Cancelled {
			t.Errorf("run %d is %s", id, status)
		}
	}
	if again := l.submit("fcfs"); again.ID != running.ID || again.Reused || <-began != "fcfs" {
		t.Errorf("submitting a cancelled spec gave %+v", again)
	}
}

func TestAPanicFailsOneRun(t *testing.T) {
	var panicked atomic.Bool
	l := newLab(t, t.TempDir(), 1, func(ctx context.Context, w *sim.Workload, s spec.Spec, path string, m *Meter) (analysis.Summary, error) {
		if !panicked.Swap(true) {
			panic("out of tea")
		}
		return produce(ctx, w, s, path, m)
	})
	first, second := l.submit("fcfs"), l.submit("sjf")
	if run := l.await(first.ID, store.Failed); !strings.Contains(run.Error, "out of tea") {
		t.Errorf("got the error %q", run.Error)
	}
	l.await(second.ID, store.Done)
	l.submit("fcfs")
	if run := l.await(first.ID, store.Done); run.Error != "" {
		t.Errorf("the second try kept the error %q", run.Error)
	}
}

func TestDeletingARunAsItFinishesLeavesNoFile(t *testing.T) {
	for name, remove := range map[string]func(*lab, int64){
		"run":   func(l *lab, id int64) { l.remove(store.KindRun, id) },
		"trace": func(l *lab, _ int64) { l.remove(store.KindTrace, l.trace.ID) },
	} {
		dir, began, stopped := t.TempDir(), make(chan struct{}), make(chan struct{})
		l := newLab(t, dir, 1, func(ctx context.Context, w *sim.Workload, s spec.Spec, path string, m *Meter) (analysis.Summary, error) {
			close(began)
			<-ctx.Done()
			close(stopped)
			return produce(context.WithoutCancel(ctx), w, s, path, m)
		})
		id := l.submit("fcfs").ID
		<-began
		remove(l, id)
		<-stopped
		l.Close()
		if left, err := os.ReadDir(filepath.Join(dir, "results")); err != nil || len(left) > 0 {
			t.Errorf("deleting the %s left %v (%v)", name, left, err)
		}
	}
}

func TestARunQueuedByAnotherEngineFails(t *testing.T) {
	l := newLab(t, t.TempDir(), 1, produce)
	old := l.submit("fcfs").Spec
	old.Engine--
	run, _, err := l.store.Enqueue(t.Context(), l.trace.ID, old)
	l.check(err)
	l.nudge()
	l.await(run.ID, store.Failed)
}

func TestCache(t *testing.T) {
	parsed := &trace.Trace{Workload: &sim.Workload{Tasks: make([]sim.Task, 10_000)}}
	var loads atomic.Int64
	load := loader[trace.Trace](func(context.Context, func(int64)) (*trace.Trace, error) { loads.Add(1); return parsed, nil })
	c := newCache(t.Context(), 5*sizeOfTrace(parsed)/2, sizeOfTrace)
	var callers sync.WaitGroup
	for range 8 {
		callers.Go(func() { _, _ = c.get(t.Context(), 1, load) })
	}
	callers.Wait()
	// Two traces fit, so 3 displaces 2, which was used longest ago.
	for _, use := range []struct{ id, loads int64 }{{1, 1}, {2, 2}, {1, 2}, {3, 3}, {1, 3}, {2, 4}} {
		if got, err := c.get(t.Context(), use.id, load); got != parsed || err != nil || loads.Load() != use.loads {
			t.Fatalf("trace %d: got %v after %d loads, want %d loads", use.id, err, loads.Load(), use.loads)
		}
	}
	broken := errors.New("broken")
	if _, err := c.get(t.Context(), 4, func(context.Context, func(int64)) (*trace.Trace, error) { return nil, broken }); !errors.Is(err, broken) {
		t.Errorf("got %v, want %v", err, broken)
	}
	if _, err := c.get(t.Context(), 4, load); err != nil {
		t.Errorf("a failure was kept: %v", err)
	}
}

func TestCleanName(t *testing.T) {
	for given, want := range map[string]string{
		`C:\Users\a\café.csv`: "café.csv", "../x.swf": "x.swf", "": "trace", "..": "trace", "a\r\nb.csv": "ab.csv",
	} {
		if got := CleanName(given); got != want {
			t.Errorf("CleanName(%q) = %q, want %q", given, got, want)
		}
	}
}
