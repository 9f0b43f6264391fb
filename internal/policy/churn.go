package policy

import (
	"cmp"
	"slices"

	"makespanner/internal/sim"
	"makespanner/internal/sim/index"
)

// disturbed says that a node has closed or opened, or work has gone with one.
func disturbed(view *sim.View, round *sim.Round) bool {
	return view.HasChurn() && (len(round.Changed)+len(round.Stranded) > 0 || slices.ContainsFunc(round.Ended, view.Lost))
}

// strandedShapes lists, once each, the shapes of the round's stranded tasks.
func strandedShapes(view *sim.View, round *sim.Round) (shapes []sim.ShapeID) {
	if len(round.Stranded) == 0 {
		return nil
	}
	for _, task := range round.Stranded {
		shapes = append(shapes, view.ShapeOf(task))
	}
	slices.Sort(shapes)
	return slices.Compact(shapes)
}

// withoutStranded returns the rest of a line in order, which is also a heap.
func withoutStranded(view *sim.View, line []index.Entry) []index.Entry {
	line = slices.DeleteFunc(line, func(entry index.Entry) bool { return !view.Pending(sim.TaskID(entry.Item)) })
	slices.SortFunc(line, compareEntries)
	return line
}

func compareEntries(a, b index.Entry) int {
	return cmp.Or(cmp.Compare(a.Rank, b.Rank), cmp.Compare(a.Tie, b.Tie))
}

// A fragilePlan is a policy that plans ahead on named nodes. It is followed until
// a node first comes or goes; the rest of the run is by critical path.
type fragilePlan struct {
	view     *sim.View
	plan     sim.Policy
	fallback *skippingOrder
}

// fragile wraps the maker of such a policy.
func fragile(build func(*sim.View, settings) (sim.Policy, error)) func(*sim.View, settings) (sim.Policy, error) {
	return func(view *sim.View, s settings) (sim.Policy, error) {
		plan, err := build(view, s)
		if err != nil || !view.HasChurn() {
			return plan, err
		}
		return &fragilePlan{view: view, plan: plan}, nil
	}
}

func (p *fragilePlan) Schedule(round *sim.Round) error {
	if p.fallback == nil {
		if !disturbed(p.view, round) {
			return p.plan.Schedule(round)
		}
		p.plan, p.fallback = nil, newCriticalPath(p.view, firstFit)
		for task := range sim.TaskID(len(p.view.ParentsFirst())) {
			if _, released := slices.BinarySearch(round.Released, task); !released && p.view.Waiting(task) > 0 {
				p.fallback.waiting.add(p.fallback.tickets.issue(task))
			}
		}
	}
	return p.fallback.Schedule(round)
}
