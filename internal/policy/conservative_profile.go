package policy

import (
	"math"
	"slices"

	"makespanner/internal/sim"
)

// A freeProfile is what a plan leaves free over time: a step function, with an
// amount for each of some resources. Neighbouring steps always differ, and the
// last, which never ends, has everything free.
type freeProfile struct {
	times  []sim.Time   // when each step begins
	free   []sim.Amount // by step, then resource
	width  int
	finger int // the step last looked up
}

func newFreeProfile(capacity []sim.Amount) freeProfile {
	return freeProfile{times: []sim.Time{math.MinInt64}, free: slices.Clone(capacity), width: len(capacity)}
}

func (p *freeProfile) row(step int) []sim.Amount { return p.free[step*p.width:][:p.width] }

func (p *freeProfile) stepAt(at sim.Time) int {
	if len(p.times) == 1 || at < p.times[1] {
		return 0
	}
	p.finger = p.stepFrom(min(p.finger, len(p.times)-1), at)
	return p.finger
}

// stepFrom returns the step of a time, the sooner the nearer it is to the given one.
func (p *freeProfile) stepFrom(step int, at sim.Time) int {
	times, reach := p.times, 1
	for ; step > 0 && times[step] > at; reach *= 2 {
		step = max(step-reach, 0)
	}
	for step+reach < len(times) && times[step+reach] <= at {
		step, reach = step+reach, 2*reach
	}
	for reach /= 2; reach > 0; reach /= 2 {
		if step+reach < len(times) && times[step+reach] <= at {
			step += reach
		}
	}
	return step
}

// forget drops the steps that are over.
func (p *freeProfile) forget(now sim.Time) {
	for len(p.times) > 1 && p.times[1] <= now {
		p.times, p.free = p.times[1:], p.free[p.width:]
	}
}

// add frees slots of the need from one time until another, or takes them if
// slots is negative.
func (p *freeProfile) add(from, to sim.Time, need []sim.Amount, slots int32) {
	if from >= to {
		return
	}
	first := p.stepAt(from)
	if p.slideEdge(first, from, to, need, slots) {
		return
	}
	first = p.split(first, from)
	last := p.split(p.stepFrom(first, to), to)
	for r, amount := range need {
		for i := first*p.width + r; i < last*p.width; i += p.width {
			p.free[i] += amount * sim.Amount(slots)
		}
	}
	p.merge(last)
	p.merge(first)
}

// slideEdge is add for the common case that only moves the beginning of the next step.
func (p *freeProfile) slideEdge(step int, from, to sim.Time, need []sim.Amount, slots int32) bool {
	if p.times[step] == from || step+1 == len(p.times) || p.times[step+1] != to {
		return false
	}
	for r, amount := range need {
		if p.free[step*p.width+r]+amount*sim.Amount(slots) != p.free[(step+1)*p.width+r] {
			return false
		}
	}
	p.times[step+1] = from
	return true
}

// split returns the step that begins at a time within the given one.
func (p *freeProfile) split(step int, at sim.Time) int {
	if p.times[step] == at {
		return step
	}
	p.times = slices.Insert(p.times, step+1, at)
	p.free = append(p.free, p.row(step)...)
	copy(p.free[(step+1)*p.width:], p.free[step*p.width:])
	return step + 1
}

func (p *freeProfile) merge(step int) {
	if step > 0 && slices.Equal(p.row(step-1), p.row(step)) {
		p.times = slices.Delete(p.times, step, step+1)
		p.free = slices.Delete(p.free, step*p.width, (step+1)*p.width)
	}
}

// earliest returns the first start, from one time and before another, at which
// slots of the need fit for length; or before, if there is none. From held on,
// the caller has the room already.
func (p *freeProfile) earliest(from, before, length, held sim.Time, need []sim.Amount, slots int32) sim.Time {
	// A stay is tried from its end: one full step there rules out every start before.
	for start, unseen := from, p.stepAt(from); start < before; {
		last := p.stepFrom(max(unseen-1, 0), min(start+length, held)-1)
		full := last
		for full >= unseen && p.holds(full, need, slots) {
			full--
		}
		if full < unseen {
			return start
		}
		if full+1 == len(p.times) {
			break
		}
		start, unseen = p.times[full+1], last+1
	}
	return before
}

func (p *freeProfile) holds(step int, need []sim.Amount, slots int32) bool {
	for r, amount := range need {
		if amount*sim.Amount(slots) > p.free[step*p.width+r] {
			return false
		}
	}
	return true
}

// room returns how many slots of the need, up to most, fit from one time until another.
func (p *freeProfile) room(from, to sim.Time, need []sim.Amount, most int32) int32 {
	for step := p.stepAt(from); most > 0 && step < len(p.times) && p.times[step] < to; step++ {
		for r, free := range p.row(step) {
			if need[r]*sim.Amount(most) > free {
				most = int32(free / need[r])
			}
		}
	}
	return most
}

// nextChange returns when the step after that of the time begins.
func (p *freeProfile) nextChange(at sim.Time) sim.Time {
	if step := p.stepAt(at) + 1; step < len(p.times) {
		return p.times[step]
	}
	return sim.Never
}

// overbooked says whether more is promised, at some time, than there is.
func (p *freeProfile) overbooked() bool { return len(p.free) > 0 && slices.Min(p.free) < 0 }
