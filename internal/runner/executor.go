package runner

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"runtime/debug"

	"makespanner/internal/analysis"
	"makespanner/internal/cores"
	"makespanner/internal/memory"
	"makespanner/internal/sim"
	"makespanner/internal/spec"
	"makespanner/internal/store"
	"makespanner/internal/trace"
)

// An Order is all that it takes to execute a run, on any machine that has its trace's file.
type Order struct {
	Run         int64
	Spec        spec.Spec
	Trace       store.Trace
	SummaryOnly bool
}

// An Executor carries out orders within one machine's memory. The server has one, and
// so has each remote worker.
type Executor struct {
	log     *slog.Logger
	pathOf  func(store.Upload) string
	traces  *cache[trace.Trace]
	replays *cache[analysis.Replay] // which give way to runs, as traces do
	produce producer
	memory  int64        // all that it may use, in bytes
	live    func() int64 // what it does use
	gate    *memory.Gate
}

// NewExecutor returns an executor that finds traces' files by pathOf, and reads until the context ends.
func NewExecutor(ctx context.Context, bytes int64, pathOf func(store.Upload) string, log *slog.Logger) *Executor {
	e := &Executor{
		log: log, pathOf: pathOf, produce: produce, memory: bytes, live: memory.Live, gate: memory.NewGate(budgetOf(bytes)),
		traces: newCache(ctx, bytes/4, sizeOfTrace), replays: newCache(ctx, bytes/4, bytesOfReplay),
	}
	e.traces.inUse = e.gate.Counts
	return e
}

// Carry executes an order. Unless only the summary is wanted, it writes the result file at the path.
func (e *Executor) Carry(ctx context.Context, o Order, path string, m *Meter) (summary analysis.Summary, err error) {
	defer e.recoverAs(&err)
	if o.Spec.Engine != spec.Engine {
		return summary, errors.New("another version of Makespanner queued it; start it again as a new run")
	}
	m.bytes.Store(o.Trace.Bytes)
	if o.SummaryOnly {
		path = ""
	}
	leave, err := e.admitRun(ctx, o.Trace, o.Spec, path != "", m)
	if err != nil {
		return summary, err
	}
	defer leave()
	defer cores.Occupy()()
	parsed, err := e.cached(ctx, o.Trace)
	if err != nil {
		return summary, err
	}
	return e.produce(ctx, parsed.Workload, o.Spec, path, m)
}

// recoverAs turns a panic into an error, so that it harms one piece of work.
func (e *Executor) recoverAs(err *error) {
	if cause := recover(); cause != nil {
		e.log.Error("panic", "cause", cause, "stack", string(debug.Stack()))
		*err = fmt.Errorf("a fault in Makespanner: %v; the log has the details", cause)
	}
}

// A producer simulates a spec, and writes its result file at the path, unless
// that is "", which it never is for jobs that run alone.
type producer func(ctx context.Context, w *sim.Workload, s spec.Spec, path string, m *Meter) (analysis.Summary, error)

func produce(ctx context.Context, w *sim.Workload, s spec.Spec, path string, m *Meter) (analysis.Summary, error) {
	m.simulating(0, 0)
	options := ExecuteOptions{RecordSteps: !s.EachJob && path != "", Progress: m.simulating, watch: m.watch.requests}
	if s.EachJob {
		jobs, err := ExecuteEachJob(ctx, w, s, options)
		if err != nil {
			return analysis.Summary{}, err
		}
		m.storing()
		return analysis.MeanOverJobs(jobs), store.WriteEachJobResult(ctx, path, s, jobs)
	}
	run, err := Execute(ctx, w, s, options)
	if err != nil {
		return analysis.Summary{}, err
	}
	if m.watch.finish(run); path == "" {
		return run.Summary, nil
	}
	m.storing()
	return run.Summary, store.WriteResult(ctx, path, s, run)
}
