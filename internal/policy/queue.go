package policy

import (
	"makespanner/internal/sim"
	"makespanner/internal/sim/index"
)

// A ranking orders waiting tasks: the lowest rank goes first. It is asked once,
// as a task joins the queue.
type ranking func(sim.TaskID) int64

func byArrival(sim.TaskID) int64 { return 0 }

// tickets gives tasks their keys in a queue. Of equal ranks, the task that
// joined first goes first.
type tickets struct {
	rank   ranking
	issued int64
}

func (t *tickets) issue(task sim.TaskID) index.Entry {
	t.issued++
	return index.Entry{Key: index.Key{Rank: t.rank(task), Tie: t.issued}, Item: int32(task)}
}

// A queue holds waiting tasks in order, and finds the first that fits without
// visiting those that do not. A task's row is
//
//	[estimate, whole demand of each contended resource…, the same for one slot…]
type queue struct {
	view  *sim.View
	nodes *nodeIndex
	tree  *index.Tree
	// lines, unless nil, holds the tasks of each shape. Only the first of a line
	// is in the tree: if it does not fit, neither do the others.
	lines []index.Heap

	row  index.Row
	slot sim.Vector
}

// newQueue returns a queue whose searches see every task.
func newQueue(view *sim.View, nodes *nodeIndex) *queue {
	return &queue{
		view: view, nodes: nodes, tree: index.NewTree(1+2*len(view.Contended()), 0),
		slot: make(sim.Vector, len(view.Capacity())),
	}
}

// newShapeQueue returns a queue whose searches see the first task of each shape.
func newShapeQueue(view *sim.View, nodes *nodeIndex) *queue {
	q := newQueue(view, nodes)
	q.lines = make([]index.Heap, len(view.Shapes()))
	return q
}

func (q *queue) add(entry index.Entry) {
	if q.lines != nil {
		line := &q.lines[q.view.ShapeOf(sim.TaskID(entry.Item))]
		if len(*line) > 0 && entry.Less((*line)[0].Key) {
			q.tree.Remove((*line)[0].Key)
		}
		if line.Push(entry); (*line)[0] != entry {
			return
		}
	}
	q.show(entry)
}

// remove takes out a task that a search returned.
func (q *queue) remove(entry index.Entry) {
	q.tree.Remove(entry.Key)
	if q.lines != nil {
		line := &q.lines[q.view.ShapeOf(sim.TaskID(entry.Item))]
		if line.Pop(); len(*line) > 0 {
			q.show((*line)[0])
		}
	}
}

// dropStranded is for a queue of shapes.
func (q *queue) dropStranded(round *sim.Round) {
	for _, shape := range strandedShapes(q.view, round) {
		if line := &q.lines[shape]; len(*line) > 0 {
			q.tree.Remove((*line)[0].Key)
			if *line = withoutStranded(q.view, *line); len(*line) > 0 {
				q.show((*line)[0])
			}
		}
	}
}

func (q *queue) show(entry index.Entry) { q.tree.Put(entry, q.rowOf(sim.TaskID(entry.Item))) }

// rowOf returns the task's row. It lasts until the next call.
func (q *queue) rowOf(task sim.TaskID) index.Row {
	shape, contended := q.view.ShapeOf(task), q.view.Contended()
	q.row = append(q.row[:0], int64(q.view.LongestEstimate(task)))
	q.row = appendAmounts(q.row, contended, q.view.Demand(shape), q.view.Shapes()[shape].Slots)
	q.row = appendAmounts(q.row, contended, q.view.Demand(shape), 1)
	return q.row
}

// next returns the first task, from the key on, that may fit now. It misses none
// that does, but labels and the other slots of a gang are left to the caller.
func (q *queue) next(from index.Key) (index.Entry, bool) { return q.tree.First(from, q.mayFit) }

func (q *queue) mayFit(row index.Row) bool {
	capacity, used, contended := q.view.Capacity(), q.view.Used(), q.view.Contended()
	for i, r := range contended {
		if sim.Amount(row[1+i]) > capacity[r]-used[r] {
			return false
		}
		q.slot[r] = sim.Amount(row[1+len(contended)+i])
	}
	return len(q.view.Nodes()) == 1 || q.nodes.anyHolds(q.slot, nil)
}
