// Package plan lays graphs of tasks out in time before they run: HEFT's
// schedule, and Graphene's preferred order.
package plan

import (
	"slices"

	"makespanner/internal/sim"
)

// A timeline is what is free, over time, on a node or a pool. It counts GPUs as
// an amount, not as devices.
type timeline struct {
	resources []int
	times     []sim.Time   // a step lasts until the next; the last, for ever
	free      []sim.Amount // by step, then by resource
}

func newTimeline(resources []int, capacity sim.Vector) timeline {
	t := timeline{resources: resources, times: []sim.Time{-sim.Never}}
	for _, r := range resources {
		t.free = append(t.free, capacity[r])
	}
	return t
}

func (t *timeline) clone() timeline {
	return timeline{t.resources, slices.Clone(t.times), slices.Clone(t.free)}
}

func (t *timeline) row(step int) []sim.Amount {
	width := len(t.resources)
	return t.free[step*width : (step+1)*width]
}

func (t *timeline) stepAt(at sim.Time) int {
	if len(t.times) == 1 || at < t.times[1] { // as the present mostly is
		return 0
	}
	step, exact := slices.BinarySearch(t.times, at)
	if !exact {
		step--
	}
	return step
}

// earliest returns the first time, from the given one on, at which the slots fit
// for the whole length. They must fit when nothing is held.
func (t *timeline) earliest(from, length sim.Time, demand sim.Vector, slots int32) sim.Time {
	return t.earliestBy(from, sim.Never, length, demand, slots)
}

// earliestBy is earliest, but gives up past the latest start that is of interest.
// It then returns a time that is too late, and before which the slots do not fit.
//
// It reads each window from its end, so that a full step rules out all before it.
func (t *timeline) earliestBy(from, latest, length sim.Time, demand sim.Vector, slots int32) sim.Time {
	times := t.times
	unread := t.stepAt(from)
	if unread < len(times)-1 && times[unread+1] > latest && t.lacks(unread, demand, slots) {
		return times[unread+1]
	}
	for from <= latest {
		end := unread
		for end < len(times)-1 && times[end] < from+length {
			end++
		}
		step := end - 1
		for step >= unread && !t.lacks(step, demand, slots) {
			step--
		}
		if step < unread {
			break
		}
		from, unread = times[step+1], end
	}
	return from
}

func (t *timeline) lacks(step int, demand sim.Vector, slots int32) bool {
	for i, r := range t.resources {
		if demand[r]*sim.Amount(slots) > max(0, t.free[step*len(t.resources)+i]) {
			return true
		}
	}
	return false
}

// tail returns when the last so many steps begin, before the one that lasts for
// ever. 0 stands for all.
func (t *timeline) tail(steps int) sim.Time {
	if steps == 0 || steps >= len(t.times) {
		return -sim.Never
	}
	return t.times[len(t.times)-1-steps]
}

// room returns how many slots, up to most, fit for the whole length. No start
// before retry has room for more.
func (t *timeline) room(from, length sim.Time, demand sim.Vector, most int32) (room int32, retry sim.Time) {
	room, retry = most, sim.Never
	for step := t.stepAt(from); step < len(t.times) && t.times[step] < from+length; step++ {
		here := sim.Amount(most)
		for i, free := range t.row(step) {
			if amount := demand[t.resources[i]]; amount > 0 {
				here = min(here, max(free, 0)/amount)
			}
		}
		if int32(here) < most && int32(here) <= room {
			if room, retry = int32(here), sim.Never; step+1 < len(t.times) {
				retry = t.times[step+1]
			}
		}
	}
	return room, retry
}

// hold takes the slots for a while. Negative slots give them back.
func (t *timeline) hold(from, to sim.Time, demand sim.Vector, slots int32) {
	if from >= to {
		return
	}
	first := t.split(from)
	end := t.split(to)
	for step := first; step < end; step++ {
		row := t.row(step)
		for i, r := range t.resources {
			row[i] -= demand[r] * sim.Amount(slots)
		}
	}
	t.merge(end)
	t.merge(first)
}

// split returns the step that begins at the time, which it makes if need be.
func (t *timeline) split(at sim.Time) int {
	step := t.stepAt(at)
	if t.times[step] == at {
		return step
	}
	t.times = slices.Insert(t.times, step+1, at)
	t.free = slices.Insert(t.free, (step+1)*len(t.resources), t.row(step)...)
	return step + 1
}

// merge joins the step to the one before, if they are alike.
func (t *timeline) merge(step int) {
	if width := len(t.resources); step > 0 && slices.Equal(t.row(step-1), t.row(step)) {
		t.times = slices.Delete(t.times, step, step+1)
		t.free = slices.Delete(t.free, step*width, (step+1)*width)
	}
}

// forget drops the steps that are over by now.
func (t *timeline) forget(now sim.Time) {
	for len(t.times) > 1 && t.times[1] <= now {
		t.times, t.free = t.times[1:], t.free[len(t.resources):]
	}
}

// mirror makes time run backward: what held at t holds at −t.
func (t *timeline) mirror() {
	slices.Reverse(t.times[1:])
	slices.Reverse(t.free)
	for step := range t.times {
		if slices.Reverse(t.row(step)); step > 0 {
			t.times[step] = -t.times[step]
		}
	}
}

// planned is the length that a plan gives an estimate. A task of no length must
// still fit, so it gets the least there is.
func planned(estimate sim.Time) sim.Time { return max(estimate, sim.Microsecond) }

// emptyRooms returns, by class, how many slots of the shape an empty node holds.
func emptyRooms(view *sim.View, shape sim.ShapeID) []int32 {
	rooms := make([]int32, len(view.Classes()))
	for i := range rooms {
		if class := &view.Classes()[i]; class.Accepts(view.Shapes()[shape].Labels) {
			empty := sim.NewSpace(class.Capacity)
			rooms[i] = empty.Room(view.Demand(shape))
		}
	}
	return rooms
}
