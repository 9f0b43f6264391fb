package monitor

import (
	"cmp"
	"errors"
	"fmt"
	"net"
	"slices"
	"strings"

	"makespanner/internal/analysis"
	"makespanner/internal/quantity"
	"makespanner/internal/sim"
)

// A simulated node has no ports, so it gets those that are usual for a NodeManager.
const (
	nodePort = "45454"
	httpPort = "8042"
)

// A Report is nodes of a run at one time, as YARN would report them.
type Report struct {
	At        sim.Time
	Resources []sim.Resource
	Nodes     []NodeReport
	// MeasuredCPU and MeasuredMemory are those of the Index.
	MeasuredCPU, MeasuredMemory bool
}

// A NodeReport is one node of a Report.
type NodeReport struct {
	Node                    sim.NodeID
	ID, Host, Address, Rack string
	State                   sim.NodeState
	Labels                  []string // sorted
	Containers              int64    // a gang has one for each slot
	// Configured may hold sim.Unlimited. Allocated is nil until the node has joined.
	Configured, Allocated sim.Vector
	// ByNode adds the node's overhead to ByContainers. Both are nil for a node that sends no heartbeat.
	ByNode, ByContainers *Utilization
	Health               string
	HealthUpdated        sim.Time
}

// A Utilization is MiB of physical and virtual memory, and cores, in use.
type Utilization struct{ PMem, VMem, VCores sim.Amount }

// ReportAt reports the nodes, in the order given.
func ReportAt(r *analysis.Replay, at sim.Time, nodes []sim.NodeID) Report {
	if r.Live {
		at = min(at, r.Until)
	}
	x := IndexOf(r)
	report := Report{at, r.Problem.Resources, make([]NodeReport, len(nodes)), x.MeasuredCPU, x.MeasuredMemory}
	holdings := make([]holding, len(r.Problem.Nodes))
	for _, node := range nodes {
		holdings[node].allocated = make(sim.Vector, len(r.Problem.Resources))
	}
	for stay := range x.stays(nodes, x.known(at), x.known(at)) {
		holdings[stay.Node].add(stay)
	}
	for i, node := range nodes {
		report.Nodes[i] = x.report(node, at, holdings[node])
	}
	return report
}

// A holding is the sum of what runs on a node.
type holding struct {
	containers  int64
	allocated   sim.Vector
	cpu, memory sim.Amount // in use
}

func (h *holding) add(stay *analysis.Stay) {
	h.containers += int64(stay.Slots)
	for r, amount := range stay.Allocated {
		h.allocated[r] += amount
	}
	h.cpu, h.memory = h.cpu+stay.Used[sim.CPU], h.memory+stay.Used[sim.Memory]
}

func (x *Index) report(node sim.NodeID, at sim.Time, held holding) NodeReport {
	p := x.replay.Problem
	group := &p.Cluster.Groups[p.Nodes[node].Group]
	n := NodeReport{
		Node: node, Rack: "/" + strings.TrimPrefix(cmp.Or(group.Rack, "default-rack"), "/"),
		Labels: p.Classes[p.Nodes[node].Class].Labels, HealthUpdated: at,
		Configured: make(sim.Vector, len(p.Resources)), Allocated: held.allocated, Containers: held.containers,
	}
	n.ID, n.Host = identify(p.NodeName(node))
	n.Address = net.JoinHostPort(n.Host, httpPort)
	for r, resource := range p.Resources {
		n.Configured[r] = group.Has(resource.Name)
	}
	cpu, memory := held.cpu, held.memory
	var since sim.Time
	switch n.State, since = x.State(node, at); n.State {
	case sim.NodeNew:
		n.Allocated, n.HealthUpdated = nil, since
	case sim.NodeLost, sim.NodeDecommissioned:
		n.HealthUpdated = since
	case sim.NodeUnhealthy:
		n.Health = fmt.Sprintf("unhealthy since %v s", since)
		fallthrough
	default:
		// No trace measures virtual memory.
		n.ByContainers = &Utilization{memory, memory, cpu}
		n.ByNode = &Utilization{memory + group.Overhead.Memory, memory + group.Overhead.Memory, cpu + group.Overhead.CPU}
	}
	return n
}

// identify keeps the port of a name that has one.
func identify(name string) (id, host string) {
	if host, port, err := net.SplitHostPort(name); err == nil && port != "" && strings.Trim(port, "0123456789") == "" {
		return name, host
	}
	return name + ":" + nodePort, name
}

// Basis says in a sentence where utilization comes from.
func (r Report) Basis() string {
	switch {
	case r.MeasuredCPU && r.MeasuredMemory:
		return "Utilization is the usage that the trace measured."
	case r.MeasuredCPU:
		return "CPU utilization is what the trace measured; that of memory equals the allocation."
	case r.MeasuredMemory:
		return "Memory utilization is what the trace measured; that of CPU equals the allocation."
	}
	return "The trace has no measured usage, so utilization equals the allocation."
}

// ErrNoSuchNode means that a Question names a node that the cluster does not have.
var ErrNoSuchNode = errors.New("the cluster has no node")

// A Question asks for a report as `yarn node` and YARN's nodes endpoint are asked.
type Question struct {
	At sim.Time
	// Node, a name or an id, asks for that one alone, whatever its state.
	Node string
	// All and States choose what to list. With neither, text lists the running nodes, and JSON all.
	All           bool
	States        []string // from ParseStates
	Details, JSON bool
}

// Report returns the nodes that are asked for.
func (q Question) Report(r *analysis.Replay) (Report, error) {
	x := IndexOf(r)
	var nodes []sim.NodeID
	for node := range sim.NodeID(len(r.Problem.Nodes)) {
		if q.Node == "" {
			if state, _ := x.State(node, q.At); q.lists(state) {
				nodes = append(nodes, node)
			}
			continue
		}
		name := r.Problem.NodeName(node)
		if id, _ := identify(name); q.Node == name || q.Node == id {
			return ReportAt(r, q.At, []sim.NodeID{node}), nil
		}
	}
	if q.Node != "" {
		return Report{}, fmt.Errorf("%w %q; its first is %q", ErrNoSuchNode, q.Node, r.Problem.NodeName(0))
	}
	return ReportAt(r, q.At, nodes), nil
}

func (q Question) lists(state sim.NodeState) bool {
	if len(q.States) > 0 && !q.All {
		return slices.Contains(q.States, state.String())
	}
	return q.All || q.JSON || state == sim.NodeRunning
}

// yarnStates includes two that no simulated node enters.
var yarnStates = []string{"NEW", "RUNNING", "UNHEALTHY", "DECOMMISSIONING", "DECOMMISSIONED", "LOST", "REBOOTED", "SHUTDOWN"}

// ParseStates reads a list of YARN's node states, in any letter case.
func ParseStates(text string) ([]string, error) {
	states := strings.Fields(strings.ToUpper(strings.ReplaceAll(text, ",", " ")))
	for _, state := range states {
		if !slices.Contains(yarnStates, state) {
			return nil, fmt.Errorf("%q is not a node's state; choose from %s", state, strings.Join(yarnStates, ", "))
		}
	}
	return states, nil
}

// ParseInstant reads a time on the trace's own clock: seconds, a span such as 1h30m, or a date.
func ParseInstant(text string) (sim.Time, error) {
	if quantity.IsDate(text) {
		return new(quantity.DateParser).Parse(text)
	}
	return quantity.ParseSpan(text)
}
