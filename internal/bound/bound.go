// Package bound gives lower bounds on the makespan: times that no schedule,
// however clever, can beat.
package bound

import (
	"math/bits"
	"slices"

	"makespanner/internal/sim"
	"makespanner/internal/sim/index"
)

// A Bound is a makespan that cannot be beaten, and the argument for it.
type Bound struct {
	Makespan sim.Time
	Reason   string
}

// Absent is the length of a task that does not run.
const Absent sim.Time = -1

// Simple returns the strongest of two kinds of bound, in near-linear time.
// Lengths gives, by task, the least time for which an instance runs.
//
// Critical path: a task cannot start before its head, the later of its submit
// time and the earliest ends of its parents. Work: whatever has its head at t or
// later needs at least its amount over the capacity, after t.
func Simple(p *sim.Problem, lengths []sim.Time) Bound {
	origin := p.FirstSubmit()
	best := Bound{Reason: "critical path"}
	heads := make([]sim.Time, len(p.Tasks))
	for _, task := range p.ParentsFirst() {
		if lengths[task] == Absent {
			continue
		}
		heads[task] = p.Tasks[task].Submit - origin
		for _, parent := range p.Parents(task) {
			heads[task] = max(heads[task], heads[parent]+lengths[parent])
		}
		best.Makespan = max(best.Makespan, heads[task]+lengths[task])
	}

	byHead := index.Order(heads)
	for _, r := range p.Contended() {
		if p.Capacity[r] == 0 || p.Capacity[r] == sim.Unlimited {
			continue
		}
		var later work
		for _, id := range slices.Backward(byHead) {
			if lengths[id] == Absent {
				continue
			}
			task := &p.Tasks[id]
			later.add(lengths[id]*sim.Time(task.Instances), p.Demand(task.Shape)[r]*sim.Amount(p.Shapes[task.Shape].Slots))
			if end := heads[id] + later.over(p.Capacity[r]); end > best.Makespan {
				best = Bound{end, p.Resources[r].Name + " work over capacity"}
			}
		}
	}
	return best
}

// work is a sum of time × amount. It is exact, so that rounding can never lift
// a bound above a perfect schedule.
type work struct{ high, low uint64 }

func (w *work) add(span sim.Time, amount sim.Amount) {
	high, low := bits.Mul64(uint64(span), uint64(amount))
	var carry uint64
	w.low, carry = bits.Add64(w.low, low, 0)
	w.high += high + carry
}

// over rounds up, as every makespan is a whole number of microseconds.
func (w work) over(capacity sim.Amount) sim.Time {
	span, remainder := bits.Div64(w.high, w.low, uint64(capacity))
	return sim.Time(span + min(remainder, 1))
}
