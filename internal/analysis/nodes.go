package analysis

import (
	"slices"
	"sort"

	"makespanner/internal/sim"
)

// checkNodeStates makes sure that work starts only on running nodes, goes on only
// while they are up, and is lost only when one goes down.
func (a *audit) checkNodeStates(changes []sim.NodeChange) {
	isLost := func(placed sim.Placement) bool { return placed.Ending == sim.Lost }
	if a.Churn == nil && (!a.interrupted || !slices.ContainsFunc(a.placements, isLost)) {
		return
	}
	byNode := make([][]sim.NodeChange, len(a.Nodes))
	for _, change := range changes {
		byNode[change.Node] = append(byNode[change.Node], change)
	}
	for instance := range len(a.starts) - 1 {
		for attempt := range a.attempts(a.order[a.starts[instance]:a.starts[instance+1]]) {
			wentDown := false
			for _, i := range attempt {
				wentDown = a.checkStay(&a.placements[i], byNode[a.placements[i].Node]) || wentDown
			}
			if first := &a.placements[attempt[0]]; first.Ending == sim.Lost && !wentDown {
				a.fail(CheckNodes, "%s is lost at %v s, when none of its nodes goes down", a.nameOf(first.Task, first.Instance), first.End)
			}
		}
	}
}

// checkStay says whether the node goes down as the placement ends.
func (a *audit) checkStay(placed *sim.Placement, history []sim.NodeChange) bool {
	later := sort.Search(len(history), func(i int) bool { return history[i].At > placed.Start })
	if later > 0 && history[later-1].State != sim.NodeRunning {
		a.fail(CheckNodes, "%s starts at %v s on %s, which is %v",
			a.nameOf(placed.Task, placed.Instance), placed.Start, a.NodeName(placed.Node), history[later-1].State)
	}
	for _, change := range history[later:] {
		switch {
		case change.At > placed.End:
			return false
		case change.State.Up():
		case change.At == placed.End:
			return true
		default:
			a.fail(CheckNodes, "%s runs on %s until %v s, although that is %v from %v s",
				a.nameOf(placed.Task, placed.Instance), a.NodeName(placed.Node), placed.End, change.State, change.At)
			return false
		}
	}
	return false
}

// meanCapacity is the capacity of the nodes that were up, averaged over the makespan.
func (s *schedule) meanCapacity(resource int, changes []sim.NodeChange) float64 {
	mean, makespan := float64(s.Capacity[resource]), s.makespan()
	down, end := map[sim.NodeID]bool{}, s.until
	for _, change := range changes {
		if change.At >= end || down[change.Node] != change.State.Up() {
			continue
		}
		each := s.Cluster.Groups[s.Nodes[change.Node].Group].Has(s.Resources[resource].Name)
		part := float64(float64(each) * (float64(end-change.At) / float64(makespan)))
		if down[change.Node] = !change.State.Up(); down[change.Node] {
			part = -part
		}
		mean += part
	}
	return mean
}
