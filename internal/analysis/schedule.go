package analysis

import (
	"cmp"
	"iter"
	"slices"

	"makespanner/internal/sim"
)

// A schedule is placements arranged by task and instance.
type schedule struct {
	*sim.Problem
	placements  []sim.Placement
	firsts      []int32       // by task: the number of its instance 0 among all instances
	starts      []int32       // by instance: where its placements begin in order
	order       []int32       // indexes placements; by instance, then attempt, node and device
	outcomes    []sim.Outcome // nil if no task was given up on
	ends        []sim.Time    // by task: its last end
	from, until sim.Time      // the first submit and the last end
	interrupted bool          // some attempt was
	// The audit sorts the placements by start, and those that last by end.
	byStart, byEnd []int32
	// shapes, by placement, spares those who go by end a leap to the task.
	shapes []sim.ShapeID
}

// arrange needs every placement to name an instance that the problem has.
func arrange(p *sim.Problem, placements []sim.Placement) *schedule {
	s := &schedule{
		Problem: p, placements: placements, firsts: make([]int32, len(p.Tasks)+1),
		order: make([]int32, len(placements)), ends: make([]sim.Time, len(p.Tasks)), from: p.FirstSubmit(), until: -sim.Never,
	}
	for task := range p.Tasks {
		s.firsts[task+1] = s.firsts[task] + p.Tasks[task].Instances
		s.ends[task] = -sim.Never
	}
	instances := s.firsts[len(p.Tasks)]
	s.starts = make([]int32, instances+1)
	for i := range placements {
		placed := &placements[i]
		s.starts[s.firsts[placed.Task]+placed.Instance]++
		s.ends[placed.Task] = max(s.ends[placed.Task], placed.End)
		s.until, s.interrupted = max(s.until, placed.End), s.interrupted || placed.Ending.Interrupted()
	}
	for i := range instances {
		s.starts[i+1] += s.starts[i]
	}
	for i := len(placements) - 1; i >= 0; i-- {
		start := &s.starts[s.firsts[placements[i].Task]+placements[i].Instance]
		*start--
		s.order[*start] = int32(i)
	}
	for i := range instances {
		if own := s.order[s.starts[i]:s.starts[i+1]]; len(own) > 1 {
			slices.SortFunc(own, func(i, j int32) int {
				a, b := &placements[i], &placements[j]
				return cmp.Or(compareAttempts(a, b, i-j), int(a.Node-b.Node), int(a.Device-b.Device))
			})
		}
	}
	return s
}

// compareAttempts puts an instance's last attempt last. Only their order in the
// list tells apart attempts that were interrupted at the instant they started.
func compareAttempts(a, b *sim.Placement, listed int32) int {
	switch {
	case a.Ending.Interrupted() && !b.Ending.Interrupted():
		return -1
	case !a.Ending.Interrupted() && b.Ending.Interrupted():
		return 1
	case a.Start != b.Start || a.End != b.End:
		return cmp.Or(cmp.Compare(a.Start, b.Start), cmp.Compare(a.End, b.End))
	case a.Ending.Interrupted() && a.Start == a.End:
		return int(listed)
	}
	return 0
}

// attempts splits an instance's placements: each interrupted attempt has a gang's
// worth of slots, and the last attempt has all the rest.
func (s *schedule) attempts(own []int32) iter.Seq[[]int32] {
	return func(yield func([]int32) bool) {
		for len(own) > 0 {
			n := len(own)
			if first := &s.placements[own[0]]; first.Ending.Interrupted() {
				missing := s.Shapes[s.Tasks[first.Task].Shape].Slots
				for n = 0; n < len(own) && missing > 0 && s.placements[own[n]].Ending.Interrupted(); n++ {
					missing -= s.placements[own[n]].Slots
				}
			}
			if !yield(own[:n]) {
				return
			}
			own = own[n:]
		}
	}
}

// of returns the indexes of an instance's placements.
func (s *schedule) of(task sim.TaskID, instance int32) []int32 {
	i := s.firsts[task] + instance
	return s.order[s.starts[i]:s.starts[i+1]]
}

// ran says whether the task has any placement.
func (s *schedule) ran(task sim.TaskID) bool { return s.ends[task] != -sim.Never }

// gaveUp says that the task is left unfinished although it could fit.
func (s *schedule) gaveUp(task sim.TaskID) bool {
	return s.outcomes != nil && s.outcomes[task] > sim.Unschedulable
}

// done says that the task is one of the trace's, and ran to its end.
func (s *schedule) done(task sim.TaskID) bool {
	return s.ran(task) && !s.gaveUp(task) && !s.IsMaster(task)
}

// ready returns when the task was submitted and its parents had ended.
func (s *schedule) ready(task sim.TaskID) sim.Time {
	ready := s.Tasks[task].Submit
	for _, parent := range s.Parents(task) {
		ready = max(ready, s.ends[parent])
	}
	return ready
}

// makespan needs at least one placement.
func (s *schedule) makespan() sim.Time { return s.until - s.from }
