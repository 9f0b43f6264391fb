package analysis

import (
	"makespanner/internal/sim"
	"makespanner/internal/sim/index"
)

// wholeShare is all of a resource. Shares are integers so that their sums do not
// drift, and this small so that the sum of their squares fits.
const wholeShare = 1 << 28

// dominantShare returns the largest share held of any limited resource.
func dominantShare[T sim.Amount | float64](held []T, capacity sim.Vector) (most float64) {
	for r, amount := range held {
		if amount > 0 && capacity[r] > 0 && capacity[r] != sim.Unlimited {
			most = max(most, float64(amount)/float64(capacity[r]))
		}
	}
	return most
}

func (s *schedule) userOf(task sim.TaskID) int32 { return s.Jobs[s.Tasks[task].Job].User }

// A shareSweep follows the users' dominant shares through a schedule.
type shareSweep struct {
	*schedule
	users   []int32      // by placement
	held    []sim.Amount // by user, then resource
	shares  []int64      // by user
	pending []int32      // by user: placements that are ready and have not ended

	active, sum, squares int64
	now, contested       sim.Time
	area                 float64
}

// fairness is Jain's index, (Σx)² / (n Σx²), of the dominant shares of the n named
// users who have work waiting or running. It is weighted by time, over the time
// in which n is at least 2 and one of them holds something.
func (s *schedule) fairness() *float64 {
	users := len(s.Users)
	if users < 3 { // the first has no name
		return nil
	}
	w := shareSweep{schedule: s, held: make([]sim.Amount, users*len(s.Resources)), shares: make([]int64, users), pending: make([]int32, users)}
	w.users = make([]int32, len(s.placements))
	for i := range s.placements {
		w.users[i] = s.userOf(s.placements[i].Task)
	}
	readyTimes := s.readyTimes()
	readies, starts, ends := index.Order(readyTimes), s.byStart, s.byEnd
	for len(starts)+len(ends) > 0 {
		now := sim.Never
		if len(readies) > 0 {
			now = readyTimes[readies[0]]
		}
		if len(starts) > 0 {
			now = min(now, s.placements[starts[0]].Start)
		}
		if len(ends) > 0 {
			now = min(now, s.placements[ends[0]].End)
		}
		w.advance(now)
		for ; len(readies) > 0 && readyTimes[readies[0]] == now; readies = readies[1:] {
			task := sim.TaskID(readies[0])
			w.expect(s.userOf(task), s.placementCount(task))
		}
		for ; len(ends) > 0 && s.placements[ends[0]].End == now; ends = ends[1:] {
			w.end(ends[0])
		}
		for ; len(starts) > 0 && s.placements[starts[0]].Start == now; starts = starts[1:] {
			if w.hold(starts[0], 1); !lasts(&s.placements[starts[0]]) {
				w.end(starts[0])
			}
		}
	}
	if w.contested == 0 {
		return nil
	}
	return new(min(w.area/float64(w.contested), 1))
}

// readyTimes returns when each task became ready, or Never if it did not run.
func (s *schedule) readyTimes() []sim.Time {
	times := make([]sim.Time, len(s.Tasks))
	for task := range sim.TaskID(len(s.Tasks)) {
		if times[task] = sim.Never; s.ran(task) {
			first := s.order[s.starts[s.firsts[task]]]
			times[task] = min(s.ready(task), s.placements[first].Start)
		}
	}
	return times
}

func (s *schedule) placementCount(task sim.TaskID) int32 {
	return s.starts[s.firsts[task+1]] - s.starts[s.firsts[task]]
}

func (w *shareSweep) advance(to sim.Time) {
	if to > w.now && w.active >= 2 && w.squares > 0 {
		jain := float64(w.sum) * float64(w.sum) / (float64(w.active) * float64(w.squares))
		w.area += float64(jain * float64(to-w.now))
		w.contested += to - w.now
	}
	w.now = to
}

func (w *shareSweep) expect(user, placements int32) {
	if user != 0 {
		w.active -= int64(min(w.pending[user], 1))
		w.pending[user] += placements
		w.active += int64(min(w.pending[user], 1))
	}
}

func (w *shareSweep) end(placement int32) {
	w.hold(placement, -1)
	w.expect(w.users[placement], -1)
}

func (w *shareSweep) hold(placement int32, sign sim.Amount) {
	user, demand, slots := w.users[placement], w.Demand(w.shapes[placement]), sign*sim.Amount(w.placements[placement].Slots)
	if user == 0 {
		return
	}
	held := w.held[int(user)*len(demand):][:len(demand)]
	for r, amount := range demand {
		held[r] += amount * slots
	}
	before, after := w.shares[user], int64(wholeShare*dominantShare(held, w.Capacity))
	w.shares[user], w.sum, w.squares = after, w.sum+after-before, w.squares+after*after-before*before
}
