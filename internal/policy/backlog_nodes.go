package policy

import (
	"slices"

	"makespanner/internal/sim"
	"makespanner/internal/sim/index"
)

const (
	// longBacklog is the length from which it pays to list the roomy nodes.
	longBacklog = 16
	// mostRoomyNodes is as many as are quicker to scan than to find by their index.
	mostRoomyNodes = 128
	// anyLabel is the set of labels of a task that needs none.
	anyLabel = 0
)

// roomyNodes answers a backlog's question: does any node hold a slot of this row?
//
// Behind a long queue, nearly every node is too full for anything that waits, and
// stays so until something on it ends. So it lists the few others, and looks only
// at those. While they are not few, it asks the index of all nodes.
type roomyNodes struct {
	view      *sim.View
	nodes     *nodeIndex
	contended roomColumns
	column    int // where a row has its slot

	// If complete, list has every node that holds a slot of some waiting task.
	complete bool
	list     []sim.NodeID
	listed   []bool // by node
	// patience is how many endings must pay for the next look at every node.
	patience int

	// free and spared are by listed node, then contended resource: the largest
	// demand that fits, and the largest that a reservation also lets stay.
	free, spared []int64
	slot         sim.Vector
}

// waitingRows is the rows of the waiting tasks, as an index.Trie tells of them.
type waitingRows interface {
	Len() int
	Any(accept func(index.Row) bool) bool
}

func newRoomyNodes(view *sim.View, nodes *nodeIndex, column int) *roomyNodes {
	return &roomyNodes{
		view: view, nodes: nodes, contended: view.Contended(), column: column,
		listed: make([]bool, len(view.Nodes())), slot: make(sim.Vector, len(view.Capacity())),
	}
}

// noteEndings drops the nodes that hold nothing of what waits, and lists those
// that have gained room.
func (x *roomyNodes) noteEndings(round *sim.Round, waiting waitingRows) {
	if x.patience -= len(round.Ended); waiting.Len() < longBacklog || len(x.contended) == 0 || !x.complete && x.patience > 0 {
		x.complete = false
		return
	}
	if !x.complete {
		x.patience = len(x.listed)
		for node := range sim.NodeID(len(x.listed)) {
			x.add(node)
		}
	}
	x.list = slices.DeleteFunc(x.list, func(node sim.NodeID) bool {
		x.free = x.contended.appendRoom(x.free[:0], x.view.Space(node))
		x.listed[node] = waiting.Any(func(row index.Row) bool { return within(x.slotOf(row), x.free) })
		return !x.listed[node]
	})
	x.complete = len(x.list) <= mostRoomyNodes
	for _, attempt := range round.Ended {
		for slice := range x.view.Slices(attempt) {
			x.add(slice.Node)
		}
	}
	for _, node := range round.Changed {
		x.add(node)
	}
}

// noteArrival lists the nodes that hold a slot of a task that joins the backlog.
func (x *roomyNodes) noteArrival(row index.Row) {
	x.complete = x.complete && !x.nodes.anyHolds(x.demandOf(row), func(node sim.NodeID, _ sim.Vector) bool {
		x.add(node)
		return len(x.list) > mostRoomyNodes
	})
}

func (x *roomyNodes) add(node sim.NodeID) {
	if !x.listed[node] {
		x.listed[node], x.list = true, append(x.list, node)
	}
}

func (x *roomyNodes) areFew() bool { return x.complete && len(x.list) <= mostRoomyNodes }

// measure must come between any change to the nodes or the reservation, which may
// be nil, and anyHolds.
func (x *roomyNodes) measure(head *reservation) {
	if !x.areFew() {
		return
	}
	x.free, x.spared = x.free[:0], x.spared[:0]
	for _, node := range x.list {
		x.free = x.contended.appendRoom(x.free, x.view.Space(node))
		if head != nil {
			for _, r := range x.contended {
				x.spared = append(x.spared, min(x.free[len(x.spared)], int64(head.leaves(node, r))))
			}
		}
	}
}

// anyHolds says whether some node with one of the labels holds a slot of the row, and
// the reservation, unless nil, spares it there.
func (x *roomyNodes) anyHolds(row index.Row, labels int32, head *reservation) bool {
	accepts := func(node sim.NodeID) bool {
		return labels == anyLabel || x.view.Classes()[x.view.Nodes()[node].Class].Accepts(labels)
	}
	if !x.areFew() {
		return x.nodes.anyHolds(x.demandOf(row), func(node sim.NodeID, demand sim.Vector) bool {
			return accepts(node) && (head == nil || head.spares(node, demand))
		})
	}
	slot, spaces, width := x.slotOf(row), x.free, len(x.contended)
	if head != nil {
		spaces = x.spared
	}
	for i, node := range x.list {
		if within(slot, spaces[i*width:][:width]) && accepts(node) {
			return true
		}
	}
	return false
}

func (x *roomyNodes) slotOf(row index.Row) []int64 { return row[x.column:] }

// demandOf returns one slot of the row. It lasts until the next call.
func (x *roomyNodes) demandOf(row index.Row) sim.Vector {
	for i, r := range x.contended {
		x.slot[r] = sim.Amount(x.slotOf(row)[i])
	}
	return x.slot
}
