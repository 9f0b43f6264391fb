package sim

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"makespanner/internal/limits"
)

// The range of a node's speed.
const (
	MinSpeed = Unit / 1000
	MaxSpeed = 1000 * Unit
)

// A Cluster is groups of like nodes. One large node is a pool.
type Cluster struct {
	Groups []NodeGroup `json:"groups"`
	// Bandwidth is the bytes a second between any two nodes. With 0, data passes
	// from task to task at once.
	Bandwidth int64 `json:"bandwidth,omitempty"`
}

// A NodeGroup is a number of like nodes.
type NodeGroup struct {
	Nodes int `json:"nodes"`
	// Capacity is that of one node, by resource name. Memory left out is
	// unlimited; any other resource left out is 0.
	Capacity map[string]Amount `json:"capacity"`
	// Speed divides durations. Unit is the trace's own speed, and so is 0.
	Speed  Amount   `json:"speed,omitempty"`
	Labels []string `json:"labels,omitempty"`
	Rack   string   `json:"rack,omitempty"`
	// Names is empty or has one name for each node. Nodes without a name are
	// n1, n2, … by their place in the cluster.
	Names []string `json:"names,omitempty"`
	// Overhead is what a node uses for itself, beside the capacity that it offers.
	Overhead Overhead `json:"overhead,omitzero"`
	// IdleWatts and PeakWatts are what a node draws with none and all of its CPU in use.
	IdleWatts Amount `json:"idle_watts,omitempty"`
	PeakWatts Amount `json:"peak_watts,omitempty"`
}

// An Overhead is cores and MiB. It shows in a node's utilization, and changes no schedule.
type Overhead struct {
	CPU    Amount `json:"cpu,omitempty"`
	Memory Amount `json:"memory,omitempty"`
}

// Has returns one node's capacity for the named resource.
func (g *NodeGroup) Has(resource string) Amount {
	amount, given := g.Capacity[resource]
	if !given && resource == "memory" {
		return Unlimited
	}
	return amount
}

// Nodes counts the nodes of all groups.
func (c Cluster) Nodes() int {
	total := 0
	for _, group := range c.Groups {
		total += group.Nodes
	}
	return total
}

// Total returns the whole cluster's capacity for the named resource, which is
// Unlimited if any node's is.
func (c Cluster) Total(resource string) Amount {
	var total Amount
	for i := range c.Groups {
		each := c.Groups[i].Has(resource)
		if each == Unlimited {
			return Unlimited
		}
		total += each * Amount(c.Groups[i].Nodes)
	}
	return total
}

// Validate says what, if anything, keeps the cluster from being simulated.
func (c Cluster) Validate() error {
	if len(c.Groups) == 0 {
		return errors.New("the cluster has no nodes")
	}
	if c.Bandwidth < 0 {
		return fmt.Errorf("bandwidth is %d, but must not be negative", c.Bandwidth)
	}
	nodes, totals := 0, map[string]float64{}
	for _, group := range c.Groups {
		if group.Nodes < 1 {
			return fmt.Errorf("nodes is %d, but must be at least 1", group.Nodes)
		}
		if group.Nodes > limits.Nodes.Int()-nodes {
			return errors.New(limits.Nodes.Refusal("the cluster has more than %s nodes"))
		}
		nodes += group.Nodes
		if group.Speed != 0 && (group.Speed < MinSpeed || group.Speed > MaxSpeed) {
			return fmt.Errorf("speed is %v, but must be between %v and %v", group.Speed, MinSpeed, MaxSpeed)
		}
		if len(group.Names) != 0 && len(group.Names) != group.Nodes {
			return fmt.Errorf("a group of %d nodes has %d names", group.Nodes, len(group.Names))
		}
		if min(group.IdleWatts, group.Overhead.CPU, group.Overhead.Memory) < 0 {
			return errors.New("watts and overheads must not be negative")
		}
		if group.PeakWatts < group.IdleWatts {
			return fmt.Errorf("idle-watts is %v, so peak-watts must be given and be at least that", group.IdleWatts)
		}
		for _, resource := range slices.Sorted(maps.Keys(group.Capacity)) {
			amount := group.Capacity[resource]
			totals[resource] += float64(amount) * float64(group.Nodes)
			switch {
			case amount < 0:
				return fmt.Errorf("%s is %v, but must not be negative", resource, amount)
			case totals[resource] >= float64(Unlimited):
				return fmt.Errorf("the cluster's total %s is too large; check its unit", resource)
			case resource == "gpu" && amount%Unit != 0:
				return fmt.Errorf("gpu is %v, but a node has a whole number of GPUs", amount)
			}
		}
	}
	return nil
}
