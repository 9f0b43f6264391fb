package runner

import (
	"context"
	"errors"
	"maps"
	"os"
	"strings"
	"sync/atomic"
	"testing"

	"makespanner/internal/analysis"
	"makespanner/internal/experiment"
	"makespanner/internal/sim"
	"makespanner/internal/spec"
	"makespanner/internal/store"
)

const sixRuns = "traces: [some/where/two.csv]\npolicies: [fcfs, sjf]\nclusters: ['cpu=1', 'cpu=2', 'cpu=3']\n"

func (l *lab) trySweep(id int64, file string) (int64, error) {
	d, err := experiment.Parse([]byte(file))
	l.check(err)
	inputs, err := l.Catalogue(l.t.Context())
	l.check(err)
	return l.Sweep(l.t.Context(), id, d, inputs)
}

func (l *lab) sweep(id int64, file string) int64 {
	l.t.Helper()
	id, err := l.trySweep(id, file)
	l.check(err)
	return id
}

// awaitSweep returns its runs, once all are done.
func (l *lab) awaitSweep(id int64) (runs []store.Run) {
	l.t.Helper()
	results, err := l.store.ExperimentResults(l.t.Context(), id)
	l.check(err)
	for _, result := range results {
		runs = append(runs, l.await(result.Run, store.Done))
	}
	return runs
}

func (l *lab) wantCounts(id int64, want store.Counts) {
	l.t.Helper()
	if got, err := l.store.ExperimentCounts(l.t.Context(), id); err != nil || !maps.Equal(got, want) {
		l.t.Errorf("got %v (%v), want %v", got, err, want)
	}
}

// stallingOnce counts the runs that it finishes, and stalls at the third that it begins.
func stallingOnce(finished *atomic.Int64, stalled chan<- string) producer {
	var begun atomic.Int64
	return func(ctx context.Context, w *sim.Workload, s spec.Spec, path string, m *Meter) (analysis.Summary, error) {
		if begun.Add(1) == 3 {
			return stalling(stalled)(ctx, w, s, path, m)
		}
		finished.Add(1)
		return produce(ctx, w, s, path, m)
	}
}

func TestASweepStoppedMidwayLosesAndRepeatsNothing(t *testing.T) {
	var finished atomic.Int64
	dir, stalled := t.TempDir(), make(chan string)
	counting := stallingOnce(&finished, stalled)
	l := newLab(t, dir, 1, counting)
	id := l.sweep(0, sixRuns)
	<-stalled
	l.wantCounts(id, store.Counts{store.Done: 2, store.Running: 1, store.Queued: 3})
	l.quit()

	l = newLab(t, dir, 2, counting)
	if again := l.sweep(0, sixRuns); again != id {
		t.Errorf("the same file made experiment %d, not %d", again, id)
	}
	if runs := l.awaitSweep(id); len(runs) != 6 || finished.Load() != 6 {
		t.Errorf("%d runs were computed %d times, want 6 and 6", len(runs), finished.Load())
	}
}

func TestASweepIsCancelledRetriedAndExtended(t *testing.T) {
	var finished atomic.Int64
	stalled := make(chan string)
	l := newLab(t, t.TempDir(), 1, stallingOnce(&finished, stalled))
	id := l.sweep(0, sixRuns)
	<-stalled
	l.check(l.CancelExperiment(t.Context(), id))
	l.wantCounts(id, store.Counts{store.Done: 2, store.Cancelled: 4})
	l.check(l.RetryExperiment(t.Context(), id))
	l.awaitSweep(id)
	l.sweep(id, strings.Replace(sixRuns, "sjf", "sjf, easy", 1))
	if runs := l.awaitSweep(id); len(runs) != 9 || finished.Load() != 9 {
		t.Errorf("%d runs were computed %d times, want 9 and 9", len(runs), finished.Load())
	}
}

func TestAPersonsRunGoesBeforeASweep(t *testing.T) {
	began := make(chan string, 7)
	l := newLab(t, t.TempDir(), 1, stalling(began))
	l.sweep(0, sixRuns)
	<-began
	l.submit("easy")
	l.check(l.Cancel(t.Context(), 1))
	if next := <-began; next != "easy" {
		t.Errorf("the sweep's %s came next", next)
	}
}

func TestASummaryIsComputedAgainAndChecked(t *testing.T) {
	l := newLab(t, t.TempDir(), 1, produce)
	ctx, runs := t.Context(), l.awaitSweep(l.sweep(0, sixRuns+"keep: summaries\n"))
	hasFile := func(run store.Run) bool { _, err := os.Stat(l.store.ResultPath(run.ID)); return err == nil }
	if hasFile(runs[0]) {
		t.Error("a result file was kept")
	}
	file, err := l.OpenResult(ctx, runs[0])
	l.check(err)
	if file.Close(); l.await(runs[0].ID, store.Done).SummaryOnly {
		t.Error("it would be computed once more")
	}

	l.Close() // so that nothing takes the run of another engine
	l.traces = newCache(ctx, l.memory, sizeOfTrace)
	old := runs[2].Spec
	old.Engine--
	id, err := l.store.SaveExperiment(ctx, 0, &experiment.Definition{SummariesOnly: true}, []store.PlannedRun{{TraceID: l.trace.ID, Spec: old}})
	l.check(err)
	results, err := l.store.ExperimentResults(ctx, id)
	l.check(err)
	for run, reason := range map[int64]string{runs[1].ID: "its digest is", results[0].Run: "of the engine"} {
		l.check(l.store.Complete(ctx, run, analysis.Summary{Digest: "kept"}))
		if _, err := l.OpenResult(ctx, l.await(run, store.Done)); !errors.Is(err, store.ErrNoResult) || !strings.Contains(err.Error(), reason) {
			t.Errorf("got %v, want %q", err, reason)
		}
		if after := l.await(run, store.Done); after.Summary.Digest != "kept" || !after.SummaryOnly || hasFile(after) {
			t.Errorf("the refusal changed run %d", run)
		}
	}
}

func TestGeneratedTracesAreUnlistedAndGoWithTheirSweep(t *testing.T) {
	l := newLab(t, t.TempDir(), 1, produce)
	ctx := t.Context()
	id := l.sweep(0, "traces: [{generator: arrivals, set: {jobs: 5}}]\npolicies: [fcfs, sjf]\nseeds: 2\nkeep: summaries\nfailures: {mttf: 30d}")
	runs := l.awaitSweep(id)
	if runs[0].Spec.Churn.MTTF != 30*24*3600*sim.Second {
		t.Errorf("the failures are %+v", runs[0].Spec.Churn)
	}
	if listed, err := l.store.Traces(ctx); err != nil || len(listed) != 1 {
		t.Errorf("%d traces are listed (%v), want 1", len(listed), err)
	}
	l.check(l.store.SetTags(ctx, runs[0].ID, []string{"keep"}))
	l.remove(store.KindExperiment, id)
	l.await(runs[0].ID, store.Done)
	if _, err := l.store.Trace(ctx, runs[3].TraceID); !errors.Is(err, store.ErrNotFound) {
		t.Errorf("the unwanted trace gives %v", err)
	}
}

func TestTheCatalogueNeverGuessesATrace(t *testing.T) {
	l := newLab(t, t.TempDir(), 0, produce)
	_, err := l.AddTrace(t.Context(), "two.csv", strings.NewReader(twoJobs+"c,0,1,1\n"))
	l.check(err)
	for traces, want := range map[string]string{
		"two.csv":                  "write two.csv#2 or two.csv#1",
		"sweep_test.go":            "no trace is called",
		"a/two.csv#1, b/two.csv#1": "are the same trace",
	} {
		if _, err := l.trySweep(0, "policies: fcfs\ntraces: ["+traces+"]"); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gives %v, want %q", traces, err, want)
		}
	}
	l.wantCounts(l.sweep(0, "policies: fcfs\ntraces: [two.csv#1, two.csv#2]"), store.Counts{store.Queued: 2})
}
