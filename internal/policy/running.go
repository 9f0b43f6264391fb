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
}

func newRunningSet(view *sim.View) *runningSet {
	return &runningSet{view: view, runs: make([][]index.Entry, 1)}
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
	if s.runs[r] = run; len(run) == longestRun {
		s.runs[r] = run[:longestRun/2]
		s.runs = slices.Insert(s.runs, r+1, append(make([]index.Entry, 0, longestRun), run[longestRun/2:]...))
	}
}

func (s *runningSet) remove(attempt sim.AttemptID) {
	r, i := s.find(s.key(attempt))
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

// byEnd yields the entries, earliest end first.
func (s *runningSet) byEnd() iter.Seq[index.Entry] {
	s.noteOverruns()
	return s.filed
}

func (s *runningSet) filed(yield func(index.Entry) bool) {
	for _, run := range s.runs {
		for _, entry := range run {
			if !yield(entry) {
				return
			}
		}
	}
}

// noteOverruns files anew the attempts whose estimates have been raised.
func (s *runningSet) noteOverruns() {
	var raised []sim.AttemptID
	for entry := range s.filed {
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
