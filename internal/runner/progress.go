package runner

import (
	"sync/atomic"

	"makespanner/internal/spec"
)

// A Stage is a part of a run's work.
type Stage string

// The stages, in order.
const (
	Waiting    Stage = "waiting_for_memory"
	Reading    Stage = "reading"
	Simulating Stage = "simulating"
	Storing    Stage = "storing"
)

// Progress says how far a run has come within its stage. Total is 0 where that
// is not known.
type Progress struct {
	Stage Stage `json:"stage"`
	Done  int64 `json:"done"`
	Total int64 `json:"total"`
	// Worker names the remote worker that has the run, if one does.
	Worker string `json:"worker,omitempty"`
}

// Share is the part of the stage that is done, from 0 to 1.
func (p Progress) Share() float64 {
	if p.Total <= 0 {
		return 0
	}
	return min(1, float64(p.Done)/float64(p.Total))
}

// Waits says that the run has yet to get its memory.
func (p Progress) Waits() bool { return p.Stage == Waiting }

// Progress returns the progress of a run, or nil unless it is running.
func (r *Runner) Progress(id int64) *Progress {
	a := r.attemptAt(id)
	if a != nil {
		return new(r.ProgressOf(a.run.TraceID, a.meter))
	}
	if progress, running := r.remote.Load().running[id]; running {
		return &progress
	}
	return nil
}

// ProgressOf returns the progress of an order that is being carried out.
func (e *Executor) ProgressOf(traceID int64, m *Meter) Progress {
	if m.waiting.Load() {
		return Progress{Stage: Waiting}
	}
	if latest := m.latest.Load(); latest != nil {
		return *latest
	}
	return Progress{Stage: Reading, Done: e.traces.bytesRead(traceID), Total: m.bytes.Load()}
}

// attemptAt returns nil unless the run is active. It never waits for the catalogue to be written.
func (r *Runner) attemptAt(id int64) *attempt {
	r.listing.Lock()
	defer r.listing.Unlock()
	return r.active[id]
}

// A Meter takes reports from a run.
type Meter struct {
	bytes   atomic.Int64             // of the trace's file
	latest  atomic.Pointer[Progress] // nil while reading, which runs share
	waiting atomic.Bool              // for memory
	watch   *watch
}

// NewMeter returns a meter for a run of the spec.
func NewMeter(s spec.Spec) *Meter { return &Meter{watch: newWatch(s.Rules())} }

func (m *Meter) wait() { m.waiting.Store(true) }

func (m *Meter) simulating(done, total int64) {
	m.latest.Store(&Progress{Stage: Simulating, Done: done, Total: total})
}

func (m *Meter) storing() { m.latest.Store(&Progress{Stage: Storing}) }
