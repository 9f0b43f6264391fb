package policy

import (
	"iter"
	"slices"
	"sort"

	"makespanner/internal/sim"
	"makespanner/internal/sim/index"
)

// longestRun is how many entries of a runningSet may have to move for one more.
const longestRun = 64

// A runningSet keeps the running attempts in order of their estimated ends. It
// is walked far more than it is changed, so it is a sorted list, cut into runs.
type runningSet struct {
	view *sim.View
	// An entry's rank is the end, its tie the attempt, and its item the shape. Only
	// a sole run may be empty.
	runs [][]index.Entry
	ends []sim.Time // by attempt: the end under which it is filed

	// freed is what the attempts that are filed before the horizon hold.
	horizon index.Key
	freed   sim.Vector
}

func newRunningSet(view *sim.View) *runningSet {
	return &runningSet{view: view, runs: make([][]index.Entry, 1), horizon: index.Start, freed: make(sim.Vector, len(view.Capacity()))}
}

func (s *runningSet) add(attempt sim.AttemptID) {
	if int(attempt) >= len(s.ends) {
		s.ends = append(s.ends, make([]sim.Time, attempt+1)...)
	}
	s.ends[attempt] = s.view.EstimatedEnd(attempt)
	r, i := s.find(s.key(attempt))
	run := append(s.runs[r], index.Entry{})
	copy(run[i+1:], run[i:])
	run[i] = index.Entry{Key: s.key(attempt), Item: int32(s.view.ShapeOf(s.view.TaskOf(attempt)))}
	if run[i].Less(s.horizon) {
		s.count(run[i], +1)
	}
	if s.runs[r] = run; len(run) == longestRun {
		s.runs[r] = run[:longestRun/2]
		s.runs = slices.Insert(s.runs, r+1, append(make([]index.Entry, 0, longestRun), run[longestRun/2:]...))
	}
}

func (s *runningSet) remove(attempt sim.AttemptID) {
	r, i := s.find(s.key(attempt))
	if entry := s.runs[r][i]; entry.Less(s.horizon) {
		s.count(entry, -1)
	}
	if s.runs[r] = append(s.runs[r][:i], s.runs[r][i+1:]...); len(s.runs[r]) == 0 && len(s.runs) > 1 {
		s.runs = slices.Delete(s.runs, r, r+1)
	}
}

func (s *runningSet) key(attempt sim.AttemptID) index.Key {
	return index.Key{Rank: int64(s.ends[attempt]), Tie: int64(attempt)}
}

// find returns the run in which the key belongs, and its place there.
func (s *runningSet) find(key index.Key) (r, i int) {
	r = sort.Search(len(s.runs)-1, func(r int) bool { return key.Less(s.runs[r+1][0].Key) })
	run := s.runs[r]
	return r, sort.Search(len(run), func(i int) bool { return !run[i].Less(key) })
}

// from yields the entries from the key on.
func (s *runningSet) from(key index.Key) iter.Seq[index.Entry] {
	return func(yield func(index.Entry) bool) {
		for r, i := s.find(key); r < len(s.runs); r, i = r+1, 0 {
			for _, entry := range s.runs[r][i:] {
				if !yield(entry) {
					return
				}
			}
		}
	}
}

// whenFreed returns the first end by which the attempts free as much as is needed,
// or Never, and all that they free by then. It sets out from its last answer,
// which is seldom far off.
func (s *runningSet) whenFreed(needed sim.Vector) (sim.Time, sim.Vector) {
	isEnough := func() bool { return within(needed, s.freed) }
	for r, i := s.find(s.horizon); isEnough() && r+i > 0; {
		if i == 0 {
			r, i = r-1, len(s.runs[r-1])
		}
		i--
		s.horizon = s.runs[r][i].Key
		s.count(s.runs[r][i], -1)
	}
	at := s.view.Now()
	for entry := range s.from(s.horizon) {
		if sim.Time(entry.Rank) > at && isEnough() {
			break
		}
		at, s.horizon = sim.Time(entry.Rank), entry.Next()
		s.count(entry, +1)
	}
	if !isEnough() {
		at = sim.Never
	}
	return at, s.freed
}

func (s *runningSet) count(entry index.Entry, sign int32) {
	shape := sim.ShapeID(entry.Item)
	addSlots(s.freed, s.view.Demand(shape), sign*s.view.Shapes()[shape].Slots)
}

func addSlots(sum, demand sim.Vector, slots int32) {
	for r, amount := range demand {
		sum[r] += amount * sim.Amount(slots)
	}
}

// anyDue says that some attempt has reached the end under which it is filed.
func (s *runningSet) anyDue() bool {
	return len(s.runs[0]) > 0 && sim.Time(s.runs[0][0].Rank) <= s.view.Now()
}

// noteOverruns files anew the attempts whose estimates have been raised.
func (s *runningSet) noteOverruns() {
	if !s.anyDue() {
		return
	}
	var raised []sim.AttemptID
	for entry := range s.from(index.Start) {
		attempt, end := sim.AttemptID(entry.Tie), sim.Time(entry.Rank)
		if end > s.view.Now() {
			break
		}
		if s.view.EstimatedEnd(attempt) != end {
			raised = append(raised, attempt)
		}
	}
	for _, attempt := range raised {
		s.remove(attempt)
		s.add(attempt)
	}
}
