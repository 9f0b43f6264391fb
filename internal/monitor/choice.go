package monitor

import (
	"fmt"
	"slices"
	"strings"

	"makespanner/internal/analysis"
	"makespanner/internal/cluster"
	"makespanner/internal/sim"
)

// A Choice is the nodes that meet all of its conditions. An empty field sets none.
type Choice struct {
	Nodes       string // as for cluster.SelectNodes
	Job         string // the nodes on which it ever ran
	Label, Rack string
	States      []string // at the cursor; from ParseStates
}

type selectorKey struct{}

// Choose returns the chosen nodes in the cluster's order. Its errors are for the user.
func (c Choice) Choose(r *analysis.Replay, at sim.Time) ([]sim.NodeID, error) {
	p, x := r.Problem, IndexOf(r)
	selector := r.Derived(selectorKey{}, func() any { return cluster.NewSelector(p) }).(*cluster.Selector)
	if strings.TrimSpace(c.Nodes) == "" {
		c.Nodes = "*"
	}
	nodes, err := selector.Select(c.Nodes)
	if err != nil {
		return nil, err
	}
	if job := strings.TrimSpace(c.Job); job != "" {
		hosts, err := hostsOf(r, job)
		if err != nil {
			return nil, err
		}
		nodes = slices.DeleteFunc(nodes, func(node sim.NodeID) bool { return !hosts[node] })
	}
	return slices.DeleteFunc(nodes, func(node sim.NodeID) bool {
		group := &p.Cluster.Groups[p.Nodes[node].Group]
		state, _ := x.State(node, at)
		return c.Label != "" && !slices.Contains(group.Labels, c.Label) || c.Rack != "" && group.Rack != c.Rack ||
			len(c.States) > 0 && !slices.Contains(c.States, state.String())
	}), nil
}

// hostsOf says of each node whether the job ran on it.
func hostsOf(r *analysis.Replay, name string) ([]bool, error) {
	p := r.Problem
	job, found := p.FindJob(name)
	if !found {
		return nil, fmt.Errorf("the run has no job %q; the Jobs tab lists them", name)
	}
	hosts := make([]bool, len(p.Nodes))
	for _, placed := range r.Result.Placements {
		if p.Tasks[placed.Task].Job == job {
			hosts[placed.Node] = true
		}
	}
	return hosts, nil
}
