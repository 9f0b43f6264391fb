package runner

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"makespanner/internal/analysis"
	"makespanner/internal/sim"
	"makespanner/internal/spec"
	"makespanner/internal/store"
	"makespanner/internal/trace"
)

// A run of 3 million instances is estimated at over half of this, and one of 30 million at more than all.
const labMemory = 1 << 30

func (l *lab) addJobs(instances ...int) store.Trace {
	l.t.Helper()
	text := "job,submit,duration,cpu,instances\n"
	for job, count := range instances {
		text += fmt.Sprintf("%d,%[1]d,1,1,%d\n", job, count)
	}
	record, err := l.AddTrace(l.t.Context(), "large.csv", strings.NewReader(text))
	l.check(err)
	return record
}

func (l *lab) submitOn(record store.Trace, s spec.Spec) int64 {
	l.t.Helper()
	submission, err := l.Submit(l.t.Context(), record.ID, s)
	l.check(err)
	return submission.ID
}

func (l *lab) awaitStage(id int64, want Stage) {
	l.t.Helper()
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(time.Millisecond) {
		if p := l.Progress(id); p != nil && p.Stage == want {
			return
		} else if time.Now().After(deadline) || !l.status(id).Pending() {
			l.t.Fatalf("run %d is %s at %v, want %s", id, l.status(id), p, want)
		}
	}
}

// untilCancelled simulates for ever, but for sjf, which is done at once.
func untilCancelled(ctx context.Context, _ *sim.Workload, s spec.Spec, _ string, m *Meter) (analysis.Summary, error) {
	if m.simulating(0, 0); s.Policy != "sjf" {
		<-ctx.Done()
	}
	return analysis.Summary{}, ctx.Err()
}

func TestLargeRunsTakeTurns(t *testing.T) {
	l := newLabWithin(t, t.TempDir(), 4, labMemory, untilCancelled)
	large := l.addJobs(3_000_000)
	first := l.submitOn(large, spec.Spec{Policy: "fcfs"})
	l.awaitStage(first, Simulating)
	second := l.submitOn(large, spec.Spec{Policy: "easy"})
	l.awaitStage(second, Waiting)
	third := l.submitOn(large, spec.Spec{Policy: "firstfit"})
	l.awaitStage(third, Waiting)

	l.await(l.submit("sjf").ID, store.Done) // a small run passes them
	l.check(l.Cancel(t.Context(), second))
	l.await(second, store.Cancelled)
	l.awaitStage(third, Waiting)
	l.check(l.Cancel(t.Context(), first))
	l.awaitStage(third, Simulating)
}

func TestARunThatCannotFitFailsAndAPartOfItRuns(t *testing.T) {
	l := newLabWithin(t, t.TempDir(), 1, labMemory, untilCancelled)
	huge := l.addJobs(10, 30_000_000)
	if run := l.await(l.submitOn(huge, spec.Spec{Policy: "sjf"}), store.Failed); !strings.Contains(run.Error, "of 1 GiB") {
		t.Errorf("got %q", run.Error)
	}
	l.await(l.submitOn(huge, spec.Spec{Policy: "sjf", Transforms: trace.Transforms{First: 1}}), store.Done)
	l.await(l.submitOn(huge, spec.Spec{Policy: "sjf", Job: "0"}), store.Done)
}

func TestARunTakesTheMemoryOfOtherTraces(t *testing.T) {
	l := newLabWithin(t, t.TempDir(), 1, labMemory, untilCancelled)
	medium, large := l.addJobs(100_000), l.addJobs(4_000_000)
	l.await(l.submitOn(medium, spec.Spec{Policy: "sjf"}), store.Done)
	if !l.traces.has(large.ID) || !l.traces.has(medium.ID) {
		t.Error("a trace was dropped though there was room")
	}
	l.await(l.submitOn(large, spec.Spec{Policy: "sjf"}), store.Done) // which is over the budget
	if !l.traces.has(large.ID) || l.traces.has(medium.ID) {
		t.Error("the run's own trace should stay, and no other")
	}
	l.await(l.submitOn(medium, spec.Spec{Policy: "sjf", Transforms: trace.Transforms{Load: 2}}), store.Done)
}

func TestAFileThatOutgrowsTheMemoryIsRefused(t *testing.T) {
	l := newLabWithin(t, t.TempDir(), 0, labMemory, produce)
	l.live = func() int64 { return labMemory + 1 }
	_, err := l.AddTrace(t.Context(), "long.csv", strings.NewReader("submit,duration,cpu\n"+strings.Repeat("0,1,1\n", 1<<20)))
	if _, is := errors.AsType[*trace.Error](err); !is || !errors.Is(err, ErrTooLarge) || !strings.Contains(err.Error(), "serve --memory") {
		t.Errorf("got %v", err)
	}
}
