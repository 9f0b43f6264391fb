package trace

import (
	"maps"
	"slices"

	"makespanner/internal/limits"
	"makespanner/internal/sim"
)

var (
	repeatedNode = reason{"repeated-node", "a node whose name came before"}
	noCapacity   = reason{"no-capacity", "a node whose capacity is never given in full"}
)

// A listedNode is one node as a file describes it.
type listedNode struct {
	name, rack string
	capacity   map[string]sim.Amount
	labels     []string
	line       int
}

// A nodeList collects nodes in the order in which a file first names them.
type nodeList struct {
	report         *Report
	nodes          []*listedNode
	byName         map[string]*listedNode
	leastResources int // a node with fewer is skipped
}

func newNodeList(in *input) *nodeList {
	return &nodeList{report: in.report, byName: map[string]*listedNode{}, leastResources: 1}
}

// named returns the node of that name, which it adds if it is new.
func (l *nodeList) named(name string, line int) (*listedNode, error) {
	switch node := l.byName[name]; {
	case node != nil:
		return node, nil
	case name == "":
		return nil, &Error{Line: line, Reason: "the node has no name"}
	case len(l.nodes) == limits.Nodes.Int():
		return nil, tooManyNodes(line)
	}
	node := &listedNode{name: name, line: line, capacity: map[string]sim.Amount{}}
	l.nodes, l.byName[name] = append(l.nodes, node), node
	return node, nil
}

// add is for files that name each node once.
func (l *nodeList) add(node listedNode) error {
	if l.byName[node.name] != nil {
		l.report.skip(repeatedNode, node.line)
		return nil
	}
	place, err := l.named(node.name, node.line)
	if err == nil {
		*place = node
	}
	return err
}

// cluster makes a group of each stretch of like nodes, so that their order,
// which breaks ties, is kept.
func (l *nodeList) cluster() (c sim.Cluster, err error) {
	for _, node := range l.nodes {
		if len(node.capacity) < l.leastResources {
			l.report.skip(noCapacity, node.line)
			continue
		}
		group := sim.NodeGroup{Nodes: 1, Capacity: node.capacity, Labels: labelSet(node.labels), Rack: node.rack, Names: []string{node.name}}
		if n := len(c.Groups); n > 0 {
			if last := &c.Groups[n-1]; last.Rack == group.Rack && maps.Equal(last.Capacity, group.Capacity) && slices.Equal(last.Labels, group.Labels) {
				last.Nodes, last.Names = last.Nodes+1, append(last.Names, node.name)
				continue
			}
		}
		if err := addGroup(&c, group, node.line); err != nil {
			return c, err
		}
	}
	return c, nil
}

// addGroup checks a group while its line is still known.
func addGroup(c *sim.Cluster, group sim.NodeGroup, line int) error {
	if err := (sim.Cluster{Groups: []sim.NodeGroup{group}}).Validate(); err != nil {
		return &Error{Line: line, Reason: err.Error()}
	}
	c.Groups = append(c.Groups, group)
	return nil
}

// labelSet returns the labels sorted, each once, and without the empty one.
func labelSet(labels []string) (set []string) {
	for _, label := range slices.Compact(slices.Sorted(slices.Values(labels))) {
		if label != "" {
			set = append(set, label)
		}
	}
	return set
}

func tooManyNodes(line int) error {
	return &Error{Line: line, Reason: limits.Nodes.Refusal("the cluster has more than %s nodes")}
}
