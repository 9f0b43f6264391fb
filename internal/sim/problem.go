package sim

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"makespanner/internal/limits"
)

// NodeID indexes Problem.Nodes.
type NodeID int32

// A Node is one machine of the cluster.
type Node struct {
	Class int32 // indexes Problem.Classes
	Group int32 // indexes Cluster.Groups
	name  string
}

// A NodeClass is the nodes that no task can tell apart.
type NodeClass struct {
	Capacity Vector
	Speed    Amount // never 0
	Labels   []string
	Nodes    []NodeID
	accepts  []bool // by label set
}

// Accepts says whether the nodes have a label of the set, a Shape's Labels.
func (c *NodeClass) Accepts(labelSet int32) bool { return c.accepts[labelSet] }

// A Problem is a workload set on a cluster: the nodes are listed, and demands
// are in the cluster's units. It is immutable.
type Problem struct {
	*Workload
	Cluster Cluster
	Nodes   []Node
	Classes []NodeClass
	// Capacity is the whole cluster's; Unlimited where any node's is.
	Capacity Vector
	// Uniform says that every task takes its plain duration on every node.
	Uniform bool
	// Churn is nil unless nodes come and go; see WithChurn.
	Churn *Churn

	demands []Amount
	// machine is the amount that WholeMachine stands for, or 0 where demands are not scaled.
	machine [GPU]Amount
}

// NewProblem sets the workload on the cluster.
func NewProblem(w *Workload, cluster Cluster) (*Problem, error) {
	if err := cluster.Validate(); err != nil {
		return nil, err
	}
	p := &Problem{Workload: w, Cluster: cluster, Nodes: make([]Node, 0, cluster.Nodes()), demands: w.demands}
	p.listNodes()
	p.Uniform = w.onLabels == nil && !slices.ContainsFunc(p.Classes, func(class NodeClass) bool { return class.Speed != Unit })
	if err := p.checkSize(); err != nil {
		return nil, err
	}
	for r, resource := range w.Resources {
		p.Capacity = append(p.Capacity, cluster.Total(resource.Name))
		if resource.Share {
			p.scaleToLargestNode(r)
		}
	}
	return p, nil
}

// Demand returns what one slot of the shape holds, in the cluster's units.
func (p *Problem) Demand(shape ShapeID) Vector {
	width := len(p.Resources)
	return p.demands[int(shape)*width : (int(shape)+1)*width]
}

// Measured returns what the trace says that one slot of the task really used, in the cluster's units.
func (p *Problem) Measured(task TaskID) (cpu, memory Maybe[Amount]) {
	used := [...]Maybe[Amount]{CPU: p.cpuUsed.at(int(task)), Memory: p.memoryUsed.at(int(task))}
	for r, machine := range p.machine {
		if machine > 0 && used[r].Value > 0 {
			scaled, _ := mulDiv(int64(used[r].Value), int64(machine), int64(WholeMachine))
			used[r].Value = Amount(scaled)
		}
	}
	return used[CPU], used[Memory]
}

// Contended lists the resources that tasks can run short of: some task asks for
// them, and some node has a limited amount.
func (p *Problem) Contended() []int {
	var contended []int
	for r := range p.Resources {
		limited := slices.ContainsFunc(p.Classes, func(class NodeClass) bool { return class.Capacity[r] != Unlimited })
		if limited && p.Demands(r) {
			contended = append(contended, r)
		}
	}
	return contended
}

// Demands says whether any task asks for the resource.
func (p *Problem) Demands(resource int) bool {
	for i := resource; i < len(p.demands); i += len(p.Resources) {
		if p.demands[i] > 0 {
			return true
		}
	}
	return false
}

// NodeName returns the name by which users know the node.
func (p *Problem) NodeName(node NodeID) string {
	if name := p.Nodes[node].name; name != "" {
		return name
	}
	return "n" + strconv.Itoa(int(node)+1)
}

func (p *Problem) checkSize() error {
	if instances := p.Instances(); instances > limits.Instances.Value() {
		return fmt.Errorf("the trace has %d instances %s", instances, limits.Instances.Refusal("and a run holds at most %s; run a part of it"))
	}
	slowest := slices.MinFunc(p.Classes, func(a, b NodeClass) int { return cmp.Compare(a.Speed, b.Speed) }).Speed
	var oneAfterAnother float64
	for id := range TaskID(len(p.Tasks)) {
		task := &p.Tasks[id]
		longest := float64(max(task.Duration, task.Expected())) / min(slowest.Units(), 1)
		for _, on := range p.OnLabels(id) {
			longest = max(longest, float64(on.Duration))
		}
		for i := range p.Parents(id) {
			longest += float64(p.TransferTime(id, i))
		}
		oneAfterAnother += longest * float64(task.Instances)
	}
	if oneAfterAnother > float64(Never/2) {
		return errors.New("the durations and transfers add up to more than 70,000 years; check their units")
	}
	return nil
}

func (p *Problem) listNodes() {
	classes := map[string]int32{}
	for g := range p.Cluster.Groups {
		group := &p.Cluster.Groups[g]
		class := NodeClass{Speed: cmp.Or(group.Speed, Unit), Labels: slices.Sorted(slices.Values(group.Labels))}
		for _, resource := range p.Resources {
			class.Capacity = append(class.Capacity, group.Has(resource.Name))
		}
		for _, wanted := range p.LabelSets {
			class.accepts = append(class.accepts, len(wanted) == 0 ||
				slices.ContainsFunc(wanted, func(label string) bool { return slices.Contains(group.Labels, label) }))
		}
		key := fmt.Sprintf("%d %d %q", class.Capacity, class.Speed, class.Labels)
		c, seen := classes[key]
		if !seen {
			c = int32(len(p.Classes))
			classes[key] = c
			p.Classes = append(p.Classes, class)
		}
		for i := range group.Nodes {
			node := Node{Class: c, Group: int32(g)}
			if len(group.Names) > 0 {
				node.name = group.Names[i]
			}
			p.Classes[c].Nodes = append(p.Classes[c].Nodes, NodeID(len(p.Nodes)))
			p.Nodes = append(p.Nodes, node)
		}
	}
}

// scaleToLargestNode turns shares of a machine into amounts. Where no node has
// a limited, positive capacity they stay percentages.
func (p *Problem) scaleToLargestNode(resource int) {
	var largest Amount
	for _, class := range p.Classes {
		if capacity := class.Capacity[resource]; capacity != Unlimited {
			largest = max(largest, capacity)
		}
	}
	if largest == 0 {
		return
	}
	if resource < len(p.machine) {
		p.machine[resource] = largest
	}
	p.demands = slices.Clone(p.demands)
	for i := resource; i < len(p.demands); i += len(p.Resources) {
		// Rounding down keeps shares that add up to one machine on one machine.
		scaled, _ := mulDiv(int64(p.demands[i]), int64(largest), int64(WholeMachine))
		p.demands[i] = Amount(min(scaled, int64(Unlimited)))
	}
}
