package plan

import (
	"errors"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"makespanner/internal/sim"
	"makespanner/internal/sim/simtest"

	_ "makespanner/internal/sharedtest/seeded"
)

// The reference keeps what is free at every tick.
func TestTimelineAgreesWithTicks(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		const horizon = 400
		line := newTimeline([]int{0, 1}, sim.Vector{6, 9})
		ticks := slices.Repeat([][2]sim.Amount{{6, 9}}, 2*horizon)
		for range 20 {
			demand := sim.Vector{sim.Amount(rapid.IntRange(1, 3).Draw(t, "cpu")), sim.Amount(rapid.IntRange(0, 4).Draw(t, "memory"))}
			from, length := rapid.IntRange(-20, 20).Draw(t, "from"), rapid.IntRange(1, 9).Draw(t, "length")
			roomAt := func(start int) (room int32) {
				for room < 2 && !slices.ContainsFunc(ticks[horizon+start:][:length], func(free [2]sim.Amount) bool {
					return demand[0]*sim.Amount(room+1) > free[0] || demand[1]*sim.Amount(room+1) > free[1]
				}) {
					room++
				}
				return room
			}
			slots, start := rapid.Int32Range(1, 2).Draw(t, "slots"), from
			for roomAt(start) < slots {
				start++
			}
			if got := line.earliest(sim.Time(from), sim.Time(length), demand, slots); got != sim.Time(start) {
				t.Fatalf("the earliest start is %d, want %d", got, start)
			}
			latest := sim.Time(from + rapid.IntRange(0, 30).Draw(t, "patience"))
			if got := line.earliestBy(sim.Time(from), latest, sim.Time(length), demand, slots); got > sim.Time(start) || got < min(sim.Time(start), latest+1) {
				t.Fatalf("looking up to %d gives %d, but the earliest start is %d", latest, got, start)
			}
			if room, retry := line.room(sim.Time(from), sim.Time(length), demand, 2); room != roomAt(from) || room < slots && retry > sim.Time(start) {
				t.Fatalf("room for %d until %d, want %d, and more at %d", room, retry, roomAt(from), start)
			}
			line.hold(sim.Time(start), sim.Time(start+length), demand, slots)
			for tick := horizon + start; tick < horizon+start+length; tick++ {
				ticks[tick][0] -= demand[0] * sim.Amount(slots)
				ticks[tick][1] -= demand[1] * sim.Amount(slots)
			}
			if rapid.Bool().Draw(t, "mirror") {
				line.mirror()
				slices.Reverse(ticks)
			}
		}
	})
}

func TestLayoutsPlaceEveryStageAfterItsParents(t *testing.T) {
	checked := errors.New("checked")
	rapid.Check(t, func(t *rapid.T) {
		_, err := sim.Run(t.Context(), simtest.Problem(t), func(view *sim.View) (sim.Policy, error) {
			g, err := NewGraphene(view)
			if err != nil {
				return nil, err
			}
			for _, stages := range g.stages {
				if len(stages) > 0 {
					for _, subsets := range g.candidates(stages) {
						checkLayout(t, layOut(view, stages, subsets))
					}
				}
			}
			return nil, checked
		}, sim.Options{})
		if !errors.Is(err, checked) {
			t.Fatal(err)
		}
	})
}

func checkLayout(t *rapid.T, l *layout) {
	for i, s := range l.stages {
		at := l.spans[i]
		early := slices.ContainsFunc(s.links[forward], func(from int) bool { return l.spans[from].end > at.start })
		if early || at.end-at.start < s.length || l.whole.with(at) != l.whole {
			t.Fatalf("stage %d of %v is misplaced in %v", i, l.stages, l.spans)
		}
	}
	if slices.ContainsFunc(l.space.free, func(free sim.Amount) bool { return free < 0 }) {
		t.Fatalf("the space is overfull: %v", l.space)
	}
}

// The reference asks every node for its earliest start.
func TestBookingsFinishAsEarlyAsOnAnyNode(t *testing.T) {
	checked := errors.New("checked")
	rapid.Check(t, func(t *rapid.T) {
		_, err := sim.Run(t.Context(), simtest.Problem(t), func(view *sim.View) (sim.Policy, error) {
			c := newCalendar(view, rapid.IntRange(0, 2).Draw(t, "depth"))
			for _, arrived := range bookingOrder(view) {
				task, shape, booked := arrived.task, view.ShapeOf(arrived.task), 0
				slots := view.Shapes()[shape].Slots
				best := func() (first output) {
					first.end = sim.Never
					for id, node := range view.Nodes() {
						if emptyRooms(view, shape)[node.Class] >= slots {
							from, length := c.dataReady(task, sim.NodeID(id)).end, planned(view.EstimateOn(task, node.Class))
							if end := c.nodes[id].earliest(max(from, c.nodes[id].tail(c.depth)), length, view.Demand(shape), slots) + length; end < first.end {
								first = output{end, sim.NodeID(id)}
							}
						}
					}
					return first
				}
				want := best()
				if err := c.book(task, func(b booking) {
					// The instances of a task all look as far back as its first.
					if got := (output{b.end, b.slices[0].Node}); slots == 1 && (c.depth == 0 || booked == 0) && got != want {
						t.Fatalf("task %d is booked as %v, want %v", task, got, want)
					}
					want, booked = best(), booked+1
				}); err != nil {
					return nil, err
				}
			}
			return nil, checked
		}, sim.Options{})
		if !errors.Is(err, checked) {
			t.Fatal(err)
		}
	})
}
