package runner

import "sync/atomic"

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
	if a == nil {
		return nil
	}
	if a.meter.waiting.Load() {
		return &Progress{Stage: Waiting}
	}
	if latest := a.meter.latest.Load(); latest != nil {
		return new(*latest)
	}
	return &Progress{Reading, r.traces.bytesRead(a.run.TraceID), a.meter.bytes.Load()}
}

// attemptAt returns nil unless the run is active. It never waits for the catalogue to be written.
func (r *Runner) attemptAt(id int64) *attempt {
	r.listing.Lock()
	defer r.listing.Unlock()
	return r.active[id]
}

// A meter takes reports from a worker.
type meter struct {
	bytes   atomic.Int64             // of the trace's file
	latest  atomic.Pointer[Progress] // nil while reading, which runs share
	waiting atomic.Bool              // for memory
	watch   *watch
}

func (m *meter) wait() { m.waiting.Store(true) }

func (m *meter) simulating(done, total int64) { m.latest.Store(&Progress{Simulating, done, total}) }

func (m *meter) storing() { m.latest.Store(&Progress{Stage: Storing}) }
