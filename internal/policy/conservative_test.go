package policy

import (
	"slices"
	"testing"

	"pgregory.net/rapid"

	"makespanner/internal/sim"
	"makespanner/internal/sim/simtest"
)

// obviousConservative keeps a list of holds, and adds them up for every question.
type obviousConservative struct {
	obvious
	depth   int
	waiting []*hold
	parked  []sim.TaskID
	started map[sim.AttemptID]*hold
	ended   bool
}

type hold struct {
	task       sim.TaskID
	start, end sim.Time
	where      []sim.Slice
}

func TestConservativeMatchesTheObviousOne(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		p, rules, depth := sometimesChurning(t, withWholeGPUs(t, simtest.Problem(t))), simtest.Rules(t), rapid.SampledFrom([]string{"1", "3", "1000"}).Draw(t, "depth")
		options := map[string]string{"depth": depth}
		got := simulated(t, p, conservativeKind.Maker(options, 0), rules)
		want := simulated(t, p, func(view *sim.View) (sim.Policy, error) {
			if len(view.Nodes()) > 1 && slotsAreAlike(view) {
				t.Skip("TestNodesOfOneCoreActAsAPool covers reservations that name no nodes")
			}
			return &obviousConservative{
				obvious: obvious{View: view}, depth: settings{values: options}.whole(depthOption), started: map[sim.AttemptID]*hold{},
			}, nil
		}, rules)
		if !slices.Equal(got.Placements, want.Placements) {
			t.Fatalf("got  %v\nwant %v", got.Placements, want.Placements)
		}
	})
}

func withWholeGPUs(t *rapid.T, p *sim.Problem) *sim.Problem {
	var jobs []sim.JobID
	for job := range sim.JobID(len(p.Jobs)) {
		jobs = append(jobs, job)
	}
	w, err := p.Select(jobs, func(_ sim.TaskID, task *sim.TaskSpec) {
		task.Demand = slices.Clone(task.Demand)
		task.Demand[sim.GPU] -= task.Demand[sim.GPU] % sim.Unit
	})
	if err != nil {
		t.Fatal(err)
	}
	return simtest.On(t, w, p.Cluster)
}

func (o *obviousConservative) Schedule(round *sim.Round) error {
	for _, attempt := range round.Ended {
		delete(o.started, attempt)
		o.ended = true
	}
	if disturbed(o.View, round) {
		o.requeue(round)
	}
	for _, task := range round.Released {
		o.queue = append(o.queue, slices.Repeat([]sim.TaskID{task}, int(o.Waiting(task)))...)
	}
	for attempt, h := range o.started {
		if h.end <= o.Now() && !o.Running(attempt) {
			return nil
		}
	}
	for attempt, h := range o.started {
		if h.end <= o.Now() {
			h.end = o.EstimatedEnd(attempt)
		}
	}
	o.mendOverbooking()
	if o.ended {
		o.compress()
	}
	for o.startDue(round); len(o.queue) > 0 && len(o.waiting) < o.depth; o.startDue(round) {
		next := o.earliest(o.queue[0])
		if o.queue = o.queue[1:]; next.where == nil {
			o.parked = append(o.parked, next.task)
		} else {
			o.waiting = append(o.waiting, &next)
		}
	}
	for _, h := range o.waiting {
		round.WakeAt(h.start)
	}
	return nil
}

func (o *obviousConservative) requeue(round *sim.Round) {
	for _, h := range o.waiting {
		o.parked = append(o.parked, h.task)
	}
	o.queue, o.parked, o.waiting = append(o.parked, o.queue...), nil, nil
	for _, attempt := range round.Ended {
		if o.Lost(attempt) && !slices.Contains(round.Released, o.TaskOf(attempt)) {
			o.queue = append(o.queue, o.TaskOf(attempt))
		}
	}
	o.queue = slices.DeleteFunc(o.queue, func(task sim.TaskID) bool { return !o.Pending(task) })
}

func (o *obviousConservative) compress() {
	o.ended = false
	for _, h := range o.waiting {
		old := *h
		h.where = nil
		if *h = o.earliest(h.task); h.start >= old.start {
			*h = old
		}
	}
}

func (o *obviousConservative) mendOverbooking() {
	lifted := slices.DeleteFunc(slices.Clone(o.waiting), func(h *hold) bool {
		return !slices.ContainsFunc(h.where, func(s sim.Slice) bool {
			return slices.ContainsFunc(o.times(), func(at sim.Time) bool { return slices.Min(o.spaceAt(s.Node, at).Free()) < 0 })
		})
	})
	for _, h := range lifted {
		h.where = nil
	}
	for _, h := range lifted {
		*h = o.earliest(h.task)
	}
}

func (o *obviousConservative) startDue(round *sim.Round) {
	o.waiting = slices.DeleteFunc(o.waiting, func(h *hold) bool {
		if h.start == o.Now() {
			attempt := round.Start(h.task, h.where...)
			o.started[attempt], h.end = h, max(o.EstimatedEnd(attempt), o.Now()+1)
		}
		return h.start == o.Now()
	})
}

func (o *obviousConservative) holds() []*hold {
	all := slices.Clone(o.waiting)
	for _, h := range o.started {
		all = append(all, h)
	}
	return all
}

func (o *obviousConservative) times() []sim.Time {
	times := []sim.Time{o.Now()}
	for _, h := range o.holds() {
		times = append(times, max(h.start, o.Now()), h.end)
	}
	slices.Sort(times)
	return slices.Compact(times)
}

func (o *obviousConservative) spaceAt(node sim.NodeID, at sim.Time) *sim.Space {
	space := sim.NewSpace(o.class(node).Capacity)
	for _, h := range o.holds() {
		for _, slice := range h.where {
			if slice.Node == node && h.start <= at && at < h.end {
				space.Take(o.Demand(o.ShapeOf(h.task)), slice)
			}
		}
	}
	return &space
}

func (o *obviousConservative) earliest(task sim.TaskID) hold {
	length, times := max(o.LongestEstimate(task), 1), o.times()
	for i := range o.Parents(task) {
		length = max(length, o.LongestEstimate(task)+o.TransferTime(task, i))
	}
	for _, start := range times {
		h := hold{task: task, start: start, end: start + length}
		_, missing := o.shape(task)
		for node := range sim.NodeID(len(o.Nodes())) {
			slots := missing.Slots
			for _, at := range times {
				if slots > 0 && h.start <= at && at < h.end {
					slots = min(slots, o.room(task, node, o.spaceAt(node, at)))
				}
			}
			if slots > 0 && !o.Space(node).Closed() {
				h.where = append(h.where, sim.Slice{Node: node, Slots: slots})
				missing.Slots -= slots
			}
		}
		if missing.Slots == 0 {
			return h
		}
	}
	return hold{task: task}
}

func TestCrowdedConservativeMatchesTheObviousOne(t *testing.T) {
	obvious := func(view *sim.View) (sim.Policy, error) {
		return &obviousConservative{obvious: obvious{View: view}, depth: 20, started: map[sim.AttemptID]*hold{}}, nil
	}
	for _, seed := range []uint64{0, 2, 3, 5, 6} { // those that draw no fractions of a GPU
		samePlacements(t, crowded(t, seed, 30, 3, 6), conservativeKind.Maker(map[string]string{"depth": "20"}, 0), obvious)
		samePlacements(t, crowded(t, seed, 30, 1, 16), conservativeKind.Maker(map[string]string{"depth": "20"}, 0), obvious)
	}
}
