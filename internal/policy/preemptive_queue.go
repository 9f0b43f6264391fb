package policy

import (
	"slices"

	"makespanner/internal/sim"
	"makespanner/internal/sim/index"
)

// blockedQueue holds what waits under a preemptive policy because no preemption
// would make room for it. That stays so until a node gains room, or something on it
// becomes less urgent. So a pass asks only such nodes, the loosened ones, and meets
// only the entries of which one could hold a slot. An entry's row is
//
//	[whole demand of each contended resource…, rank, the same for one slot…, labels, −labels, shape, −shape]
type blockedQueue struct {
	view    *sim.View
	columns roomColumns
	trie    *index.Trie
	// onNode has each node's attempts that may be preempted, the least urgent first.
	onNode   [][]index.Entry
	loosened staleSet[sim.NodeID]

	// steps has, for each loosened node, the room that it has now and then after giving
	// up each rank in turn. A step is [that rank, as in the queue, room…].
	steps    []index.Row
	measured []bool // by loosened node: its steps are right

	row     index.Row
	space   sim.Space
	victims []index.Entry
}

func newBlockedQueue(view *sim.View) *blockedQueue {
	columns, nodes := newRoomColumns(view), len(view.Nodes())
	return &blockedQueue{
		view: view, columns: columns, trie: index.NewTrie(2*len(columns)+5, len(columns)+1),
		onNode: make([][]index.Entry, nodes), loosened: newStaleSet[sim.NodeID](nodes),
	}
}

// add must not be called during a pass.
func (q *blockedQueue) add(entry index.Entry) index.Cell {
	id := q.view.ShapeOf(sim.TaskID(entry.Item))
	shape, demand := q.view.Shapes()[id], q.view.Demand(id)
	q.row = append(appendAmounts(q.row[:0], q.columns, demand, shape.Slots), entry.Rank)
	q.row = append(appendAmounts(q.row, q.columns, demand, 1), int64(shape.Labels), -int64(shape.Labels), int64(id), -int64(id))
	// Where ranks are few and small, each is kept apart.
	return q.trie.Add(entry, uint16(shape.Labels)<<4|uint16(min(entry.Rank, 15)), q.row)
}

// list notes that an attempt, under its running key, may be preempted.
func (q *blockedQueue) list(running index.Entry) {
	for slice := range q.view.Slices(sim.AttemptID(running.Item)) {
		if at, listed := slices.BinarySearchFunc(q.onNode[slice.Node], running, compareEntries); !listed {
			q.onNode[slice.Node] = slices.Insert(q.onNode[slice.Node], at, running)
		}
	}
}

// loosen notes the attempt's nodes.
func (q *blockedQueue) loosen(attempt sim.AttemptID) {
	for slice := range q.view.Slices(attempt) {
		q.loosened.add(slice.Node)
	}
}

// unlist undoes list, and loosens.
func (q *blockedQueue) unlist(running index.Entry) {
	for slice := range q.view.Slices(sim.AttemptID(running.Item)) {
		if at, listed := slices.BinarySearchFunc(q.onNode[slice.Node], running, compareEntries); listed {
			q.onNode[slice.Node] = slices.Delete(q.onNode[slice.Node], at, at+1)
		}
		q.loosened.add(slice.Node)
	}
}

// rewind begins a pass, which must begin again when a node has gained room.
func (q *blockedQueue) rewind() {
	q.trie.Rewind()
	q.measured = q.measured[:0]
}

// taken notes that a node has lost room.
func (q *blockedQueue) taken(node sim.NodeID) {
	if at := slices.Index(q.loosened.ids[:len(q.measured)], node); at >= 0 {
		q.measured[at] = false
	}
}

// next takes out the pass's next entry that may be able to start.
func (q *blockedQueue) next(e *evictor, drift int64) (index.Entry, bool) {
	cell, found := q.trie.Next(func(row index.Row) bool {
		shape := row[len(row)-2:]
		if e.failed && (!e.mayClear(row) || shape[0] == -shape[1] && e.isHopeless(sim.ShapeID(shape[0]))) {
			return false
		}
		return q.anyHolds(row[len(q.columns):], drift)
	})
	if !found {
		return index.Entry{}, false
	}
	entry := q.trie.Entry(cell)
	q.trie.Remove(cell)
	return entry, true
}

// anyHolds says whether a loosened node would hold a slot without the less urgent.
// The row begins with the rank.
func (q *blockedQueue) anyHolds(row index.Row, drift int64) bool {
	width := len(q.columns)
	rank, slot, labels := row[0], row[1:][:width], row[1+width:]
	for i, node := range q.loosened.ids {
		if i >= len(q.measured) || !q.measured[i] {
			q.measure(i, drift)
		}
		steps := q.steps[i]
		at := 0
		for at+width+1 < len(steps) && steps[at+width+1] > rank {
			at += width + 1
		}
		if steps[at+1:].Covers(slot) && (labels[0] != -labels[1] || q.view.Classes()[q.view.Nodes()[node].Class].Accepts(int32(labels[0]))) {
			return true
		}
	}
	return false
}

func (q *blockedQueue) measure(i int, drift int64) {
	for len(q.measured) <= i {
		if q.measured = append(q.measured, false); len(q.steps) < len(q.measured) {
			q.steps = append(q.steps, nil)
		}
	}
	node := q.loosened.ids[i]
	front, _ := q.trie.Front()
	q.space.Set(q.view.Space(node))
	steps, attempts := q.columns.appendRoom(append(q.steps[i][:0], 0), &q.space), lessUrgent(q.onNode[node], q.trie.Entry(front).Rank+drift)
	for j, running := range attempts {
		attempt := sim.AttemptID(running.Item)
		for slice := range q.view.Slices(attempt) {
			if slice.Node == node {
				q.space.Give(q.view.Demand(q.view.ShapeOf(q.view.TaskOf(attempt))), slice)
			}
		}
		if j+1 == len(attempts) || attempts[j+1].Rank != running.Rank {
			steps = q.columns.appendRoom(append(steps, -running.Rank-drift), &q.space)
		}
	}
	q.steps[i], q.measured[i] = steps, true
}

// victimsFor lists, in order, the attempts on loosened nodes that are less urgent than
// a running rank. No others are of use to an entry of one slot.
func (q *blockedQueue) victimsFor(rank int64) []index.Entry {
	q.victims = q.victims[:0]
	for _, node := range q.loosened.ids {
		q.victims = append(q.victims, lessUrgent(q.onNode[node], rank)...)
	}
	slices.SortFunc(q.victims, compareEntries)
	return slices.Compact(q.victims)
}

func lessUrgent(running []index.Entry, rank int64) []index.Entry {
	count := 0
	for count < len(running) && -running[count].Rank > rank {
		count++
	}
	return running[:count]
}
