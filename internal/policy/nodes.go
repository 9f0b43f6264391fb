package policy

import (
	"slices"

	"makespanner/internal/sim"
	"makespanner/internal/sim/index"
)

// nodeIndex finds nodes by their free space, without a scan. First fit has
// nodesInOrder. Under the other placement rules each class of node has a tree, in
// the rule's order, and a node's row is
//
//	[id, free amount of each contended resource…, largest GPU demand that fits]
//
// The balanced rule puts the node's tilt, and its negative, before the last.
type nodeIndex struct {
	view      *sim.View
	contended []int
	rule      placementRule
	trees     []*index.Tree // by class
	keys      []index.Key   // by node
	inOrder   *nodesInOrder // in place of those, for first fit

	// Until something is freed, no node before lastNode holds a slot of lastShape.
	lastShape sim.ShapeID
	lastNode  sim.NodeID

	stale staleSet[sim.NodeID]

	row     index.Row
	cursors []nodeCursor
	slices  []sim.Slice
}

// A nodeCursor is the next node of one class that holds a slot.
type nodeCursor struct {
	class int
	entry index.Entry
	order index.Key // among the nodes of all classes
}

func newNodeIndex(view *sim.View, rule placementRule) *nodeIndex {
	x := &nodeIndex{view: view, contended: view.Contended(), rule: rule, stale: newStaleSet[sim.NodeID](len(view.Nodes()))}
	for node := range sim.NodeID(len(view.Nodes())) {
		x.changed(node)
	}
	if rule == firstFit {
		x.inOrder = newNodesInOrder(view)
		return x
	}
	for range view.Classes() {
		x.trees = append(x.trees, index.NewTree(1, len(x.rowOf(0))-1))
	}
	for node := range view.Nodes() {
		x.keys = append(x.keys, index.Key{Tie: int64(node)})
	}
	return x
}

// noteEndings must be called at the start of each round.
func (x *nodeIndex) noteEndings(round *sim.Round) { eachChangedNode(x.view, round, x.changed) }

// start starts an instance of the task on the slices.
func (x *nodeIndex) start(round *sim.Round, task sim.TaskID, slices []sim.Slice) sim.AttemptID {
	for _, slice := range slices {
		x.stale.add(slice.Node)
	}
	return round.Start(task, slices...)
}

// startAll starts as many instances of the task as fit, and says whether that
// was all of them.
func (x *nodeIndex) startAll(round *sim.Round, task sim.TaskID) bool {
	for x.view.Waiting(task) > 0 {
		slices := x.place(x.view.ShapeOf(task), nil)
		if slices == nil {
			return false
		}
		x.start(round, task, slices)
	}
	return true
}

// place returns where one instance of the shape would go, or nil if it does not
// fit. A gang fills each node in turn. Allow, unless nil, may cut the number of
// slots that a node is given. The result lasts until the next call.
func (x *nodeIndex) place(shape sim.ShapeID, allow func(sim.Slice) int32) []sim.Slice {
	demand, missing := x.view.Demand(shape), x.view.Shapes()[shape].Slots
	capacity, used := x.view.Capacity(), x.view.Used()
	for _, r := range x.contended {
		if demand[r]*sim.Amount(missing) > capacity[r]-used[r] {
			return nil
		}
	}
	x.slices = x.slices[:0]
	if x.rule == firstFit && missing == 1 && allow == nil && len(x.view.Nodes()) > 1 {
		node, found := x.firstFor(shape)
		if !found {
			return nil
		}
		x.slices = append(x.slices, sim.Slice{Node: node, Slots: 1})
		return x.slices
	}
	x.eachWithRoom(shape, func(node sim.NodeID, room int32) bool {
		slice := sim.Slice{Node: node, Slots: min(missing, room)}
		if allow != nil {
			slice.Slots = allow(slice)
		}
		if slice.Slots > 0 {
			x.slices = append(x.slices, slice)
			missing -= slice.Slots
		}
		return missing > 0
	})
	if missing > 0 {
		return nil
	}
	return x.slices
}

// firstFor returns the first node that holds a slot of the shape. The instances of
// a task mostly follow each other to one node, which takes no search.
func (x *nodeIndex) firstFor(shape sim.ShapeID) (sim.NodeID, bool) {
	from := sim.NodeID(0)
	if shape == x.lastShape {
		if from = x.lastNode; x.inOrder.columns.holds(x.view.Space(from), x.view.Demand(shape)) {
			return from, true
		}
	}
	x.refresh()
	node, found := x.inOrder.nextFor(from, shape)
	if found {
		x.lastShape, x.lastNode = shape, node
	}
	return node, found
}

// eachWithRoom visits the nodes that hold a slot of the shape, in the order of
// the placement rule, until visit returns false.
func (x *nodeIndex) eachWithRoom(shape sim.ShapeID, visit func(node sim.NodeID, room int32) bool) {
	demand, labels, classes := x.view.Demand(shape), x.view.Shapes()[shape].Labels, x.view.Classes()
	if len(x.view.Nodes()) == 1 {
		// A pool needs no index, and only shapes that it accepts ever wait.
		if room := x.view.Space(0).Room(demand); room > 0 {
			visit(0, room)
		}
		return
	}
	x.refresh()
	switch x.rule {
	case firstFit:
		node, found := x.firstFor(shape)
		for found && visit(node, x.view.Space(node).Room(demand)) {
			node, found = x.inOrder.nextFor(node+1, shape)
		}
		return
	case balanced:
		x.eachByBalance(shape, visit)
		return
	}
	x.cursors = x.cursors[:0]
	for class := range classes {
		if classes[class].Accepts(labels) {
			x.seek(class, index.Start, demand)
		}
	}
	for len(x.cursors) > 0 {
		best := 0
		for i := range x.cursors {
			if x.cursors[i].order.Less(x.cursors[best].order) {
				best = i
			}
		}
		cursor := x.cursors[best]
		node := sim.NodeID(cursor.entry.Item)
		if !visit(node, x.view.Space(node).Room(demand)) {
			return
		}
		x.cursors = slices.Delete(x.cursors, best, best+1)
		x.seek(cursor.class, cursor.entry.Next(), demand)
	}
}

// seek adds a cursor at the class's first node, from the key on, that holds a slot.
func (x *nodeIndex) seek(class int, from index.Key, demand sim.Vector) {
	entry, found := x.trees[class].First(from, func(row index.Row) bool { return x.holds(row, demand) })
	if found {
		x.cursors = append(x.cursors, nodeCursor{class, entry, x.order(sim.NodeID(entry.Item), demand)})
	}
}

// anyHolds says whether some node, whatever its labels, holds a slot of the demand
// and, unless allow is nil, is allowed to.
func (x *nodeIndex) anyHolds(demand sim.Vector, allow func(sim.NodeID, sim.Vector) bool) bool {
	x.refresh()
	if x.rule == firstFit {
		node, found := x.inOrder.next(0, demand)
		for found && allow != nil && !allow(node, demand) {
			node, found = x.inOrder.next(node+1, demand)
		}
		return found
	}
	holds := func(row index.Row) bool { return x.holds(row, demand) }
	for _, tree := range x.trees {
		for node, found := tree.First(index.Start, holds); found; node, found = tree.First(node.Next(), holds) {
			if allow == nil || allow(sim.NodeID(node.Item), demand) {
				return true
			}
		}
	}
	return false
}

func (x *nodeIndex) holds(row index.Row, demand sim.Vector) bool {
	for i, r := range x.contended {
		if int64(demand[r]) > row[1+i] {
			return false
		}
	}
	return int64(demand[sim.GPU]) <= row[len(row)-1]
}

// order is the node's place under the placement rule once it holds the demand.
func (x *nodeIndex) order(node sim.NodeID, demand sim.Vector) index.Key {
	capacity := x.view.Classes()[x.view.Nodes()[node].Class].Capacity
	return index.Key{Rank: x.rule.rank(x.contended, capacity, x.view.Space(node).Free(), demand), Tie: int64(node)}
}

// changed notes that the node may have gained room, or lost it.
func (x *nodeIndex) changed(node sim.NodeID) {
	x.lastShape = -1
	x.stale.add(node)
}

func (x *nodeIndex) refresh() {
	for _, node := range x.stale.drain() {
		if x.rule == firstFit {
			x.inOrder.update(node)
			continue
		}
		tree := x.trees[x.view.Nodes()[node].Class]
		if key := x.order(node, nil); key != x.keys[node] {
			tree.Remove(x.keys[node])
			x.keys[node] = key
		}
		tree.Put(index.Entry{Key: x.keys[node], Item: int32(node)}, x.rowOf(node))
	}
}

// rowOf returns the node's row as it is now. It lasts until the next call.
func (x *nodeIndex) rowOf(node sim.NodeID) index.Row {
	space := x.view.Space(node)
	x.row = appendAmounts(append(x.row[:0], int64(node)), x.contended, space.Free(), 1)
	if x.rule == balanced {
		own := tilt(x.view.Classes()[x.view.Nodes()[node].Class].Capacity, space.Free())
		x.row = append(x.row, own, -own)
	}
	x.row = append(x.row, int64(space.LargestGPU()))
	return x.row
}

// appendAmounts adds a column to the row for each of the resources.
func appendAmounts(row index.Row, resources []int, amounts sim.Vector, times int32) index.Row {
	for _, r := range resources {
		row = append(row, int64(amounts[r])*int64(times))
	}
	return row
}
