package runner

// LocalWork is what a Runner does on its own machine.
type LocalWork struct {
	Slots   int
	Running map[int64]Progress
	Done    int // since it started
}

// LocalWork returns it as of now.
func (r *Runner) LocalWork() LocalWork {
	r.listing.Lock()
	defer r.listing.Unlock()
	work := LocalWork{Slots: r.width, Running: map[int64]Progress{}, Done: int(r.done.Load())}
	for id, a := range r.active {
		work.Running[id] = r.ProgressOf(a.run.TraceID, a.meter)
	}
	return work
}

// Slots is how many runs can execute at once, here and on remote workers.
func (r *Runner) Slots() int { return r.width + r.remote.Load().slots }
