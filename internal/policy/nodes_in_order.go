package policy

import (
	"makespanner/internal/sim"
	"makespanner/internal/sim/index"
)

// nodesInOrder is the index for first fit, under which nodes never change places.
//
// A row is the node's room, and then the least of that as a share of the cluster.
// Without it, a node that has only cores left and one that has only memory would
// together look as if they had room, and a search would visit most full nodes.
type nodesInOrder struct {
	view    *sim.View
	columns roomColumns
	weights []float64    // by column: what turns an amount into a share
	room    index.Peaks  // by node
	runEnd  []sim.NodeID // by node: the first later one of another class
	row     index.Row
}

// wholeCluster is the share that stands for all of a resource.
const wholeCluster = 1 << 50

// roomColumns lists the resources that decide whether a slot fits on a node.
type roomColumns []int

func newRoomColumns(view *sim.View) roomColumns {
	if len(view.Contended()) == 0 {
		return roomColumns{sim.CPU} // to tell closed nodes by
	}
	return view.Contended()
}

// appendRoom adds the largest demand for each resource that the space holds.
func (c roomColumns) appendRoom(row index.Row, space *sim.Space) index.Row {
	for _, r := range c {
		switch {
		case space.Closed():
			row = append(row, index.Absent)
		case r == sim.GPU:
			row = append(row, int64(space.LargestGPU()))
		default:
			row = append(row, int64(space.Free()[r]))
		}
	}
	return row
}

// holds says whether a slot of the demand fits in the space, whatever its labels.
func (c roomColumns) holds(space *sim.Space, demand sim.Vector) bool {
	free := space.Free()
	for _, r := range c {
		if demand[r] > free[r] {
			return false
		}
	}
	return demand[sim.GPU] <= space.LargestGPU()
}

func newNodesInOrder(view *sim.View) *nodesInOrder {
	nodes, columns := view.Nodes(), newRoomColumns(view)
	x := &nodesInOrder{view: view, columns: columns, room: index.NewPeaks(len(nodes), len(columns)+1), runEnd: make([]sim.NodeID, len(nodes))}
	for _, r := range columns {
		x.weights = append(x.weights, wholeCluster/float64(max(view.Capacity()[r], 1)))
	}
	for node := len(nodes) - 1; node >= 0; node-- {
		if x.runEnd[node] = sim.NodeID(node + 1); node+1 < len(nodes) && nodes[node+1].Class == nodes[node].Class {
			x.runEnd[node] = x.runEnd[node+1]
		}
	}
	return x
}

func (x *nodesInOrder) update(node sim.NodeID) {
	x.row = x.withLeastShare(x.columns.appendRoom(x.row[:0], x.view.Space(node)))
	x.room.Set(int(node), x.row)
}

// withLeastShare completes a row. One that covers another still does afterwards.
func (x *nodesInOrder) withLeastShare(row index.Row) index.Row {
	least := float64(wholeCluster)
	for i, weight := range x.weights {
		least = min(least, float64(max(row[i], 0))*weight)
	}
	return append(row, int64(least))
}

// next returns the first node, from one on, that holds a slot of the demand.
func (x *nodesInOrder) next(from sim.NodeID, demand sim.Vector) (sim.NodeID, bool) {
	x.row = x.withLeastShare(appendAmounts(x.row[:0], x.columns, demand, 1))
	node, found := x.room.First(int(from), x.row)
	return sim.NodeID(node), found
}

// nextFor is next among the nodes that have the shape's labels.
func (x *nodesInOrder) nextFor(from sim.NodeID, shape sim.ShapeID) (sim.NodeID, bool) {
	for {
		node, found := x.next(from, x.view.Demand(shape))
		if !found || x.view.Classes()[x.view.Nodes()[node].Class].Accepts(x.view.Shapes()[shape].Labels) {
			return node, found
		}
		from = x.runEnd[node]
	}
}
