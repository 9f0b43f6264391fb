package analysis

import (
	"sync"

	"makespanner/internal/sim"
)

// A Replay is a run as it happened, to look inside. Nothing in it changes, so any number of readers may share it.
type Replay struct {
	Problem *sim.Problem
	// Result has the placements, outcomes, refusals and changes of nodes, but no steps.
	Result *sim.Result
	Rules  sim.Rules
	// Until is when the run ended or, if it is Live, how far it has come.
	Until sim.Time
	// Live says that the run goes on. The attempts that are running then end at Until.
	Live bool
	// Archive, if there is one, stands in for the jobs, tasks and placements, which the replay then lacks.
	Archive Archive

	derived sync.Map // key → func() any
}

// Err says whether what was read from the Archive is incomplete.
func (r *Replay) Err() error {
	if r.Archive == nil {
		return nil
	}
	return r.Archive.Err()
}

// Derived returns what build makes of the replay, and calls it only once for each key. As with a context's values, a
// key should be of a type that its package does not export.
func (r *Replay) Derived(key any, build func() any) any {
	once, ok := r.derived.Load(key)
	if !ok {
		once, _ = r.derived.LoadOrStore(key, sync.OnceValue(build))
	}
	return once.(func() any)()
}
