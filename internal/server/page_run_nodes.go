package server

import (
	"maps"
	"slices"

	"makespanner/internal/sim"
	"makespanner/internal/store"
)

// nodesTab holds what the monitor's controls offer. Its script fetches the rest.
type nodesTab struct {
	API                              string
	Live                             bool
	Resources, Labels, Racks, States []string
}

// HasNodes says whether the run can be watched, live or replayed. A remote one cannot until it is done.
func (r shownRun) HasNodes() bool {
	return !r.Spec.EachJob && (r.Status == store.Done || r.Status == store.Running && r.Worker() == "")
}

func newNodesTab(run shownRun) *nodesTab {
	tab := &nodesTab{API: run.API(), Live: run.Status == store.Running}
	var others []string
	for _, group := range run.Spec.Cluster.Groups {
		tab.Labels, tab.Racks = append(tab.Labels, group.Labels...), append(tab.Racks, group.Rack)
		others = slices.AppendSeq(others, maps.Keys(group.Capacity))
	}
	tab.Resources = append([]string{"cpu", "memory"}, distinctBut(others, "cpu", "memory")...)
	tab.Labels, tab.Racks = distinctBut(tab.Labels), distinctBut(tab.Racks, "")
	for state := range sim.NodeLost + 1 {
		tab.States = append(tab.States, state.String())
	}
	return tab
}

func distinctBut(names []string, unwanted ...string) []string {
	slices.Sort(names)
	return slices.DeleteFunc(slices.Compact(names), func(name string) bool { return slices.Contains(unwanted, name) })
}
