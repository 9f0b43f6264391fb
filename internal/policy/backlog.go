package policy

import (
	"math/bits"
	"slices"

	"makespanner/internal/sim"
	"makespanner/internal/sim/index"
)

// A backlog holds waiting tasks for a policy that goes down them once a round,
// while room only shrinks. A pass meets those that may fit, in order, and takes
// little longer for the rest, however many they are and however their sizes
// differ. The other slots of a gang, and labels in a backlog of shapes, are left to the caller.
//
// A task's row is
//
//	[whole demand of each contended resource…, the same for one slot…, estimate, terms…, labels, −labels]
//
// It has the slot only for gangs on several nodes, no estimate in a backlog of
// shapes, terms only in a movingOrder, and labels only if tasks differ in them.
type backlog struct {
	view      *sim.View
	contended []int
	trie      *index.Trie
	roomy     *roomyNodes // nil on a pool
	order     movingOrder // nil if ranks are fixed
	// lines, unless nil, holds the tasks of each shape. Only the first of a line
	// is in the trie: if it does not fit, neither do the others.
	lines []backlogLine

	estimate  int // its column
	labelBits int // how many a set of labels takes; 0 if rows have none
	row       index.Row
	free      []int64 // of each contended resource, in the whole cluster
}

type backlogLine struct {
	tasks index.Heap
	cell  index.Cell
}

// A movingOrder ranks waiting tasks in a way that changes from round to round.
type movingOrder interface {
	// group brings together tasks whose terms are alike, whatever their demands.
	group(sim.TaskID) int64
	// terms is asked once, as the task joins the queue.
	terms(sim.TaskID) orderTerms
	// rank is the present rank, lowest first. Given the least of each term among
	// several tasks, it must be no higher than that of any of them.
	rank(*orderTerms) int64
}

type orderTerms [4]int64

// newBacklog returns a backlog whose passes see every task. The order may be nil.
func newBacklog(view *sim.View, nodes *nodeIndex, order movingOrder) *backlog {
	q := emptyBacklog(view, nodes)
	width := q.estimate + 1
	if q.order = order; order != nil {
		width += len(orderTerms{})
	}
	if q.roomy != nil && view.LabelSets() > 1 {
		q.labelBits, width = min(bits.Len(uint(view.LabelSets()-1)), 16), width+2
	}
	if q.trie = index.NewTrie(width, len(q.contended)); order != nil {
		q.trie.Rank = func(row index.Row) int64 { return order.rank((*orderTerms)(row[q.estimate+1:])) }
	}
	return q
}

// newShapeBacklog returns a backlog whose passes leave a shape at its first task
// that stays.
func newShapeBacklog(view *sim.View, nodes *nodeIndex) *backlog {
	q := emptyBacklog(view, nodes)
	q.trie, q.lines = index.NewTrie(q.estimate, len(q.contended)), make([]backlogLine, len(view.Shapes()))
	return q
}

func emptyBacklog(view *sim.View, nodes *nodeIndex) *backlog {
	width := len(view.Contended())
	q := &backlog{view: view, contended: view.Contended(), estimate: width, free: make([]int64, width)}
	if len(view.Nodes()) > 1 {
		if slices.ContainsFunc(view.Shapes(), func(shape sim.Shape) bool { return shape.Slots > 1 }) {
			q.estimate += width
		}
		q.roomy = newRoomyNodes(view, nodes, q.estimate-width)
	}
	return q
}

// noteEndings must be called at the start of each round.
func (q *backlog) noteEndings(round *sim.Round) {
	if q.roomy != nil {
		q.roomy.noteEndings(round, q.trie)
	}
}

func (q *backlog) isEmpty() bool { return q.trie.Len() == 0 }

// add must not be called during a pass.
func (q *backlog) add(entry index.Entry) {
	if q.lines == nil {
		q.show(entry)
		return
	}
	line := &q.lines[q.view.ShapeOf(sim.TaskID(entry.Item))]
	if line.tasks.Push(entry); len(line.tasks) == 1 {
		line.cell = q.show(entry)
	} else if line.tasks[0] == entry {
		q.trie.Swap(line.cell, entry)
	}
}

// admit notes that a task of the shape joins, and returns the demands of its row.
func (q *backlog) admit(shape sim.ShapeID) index.Row {
	demand := q.view.Demand(shape)
	q.row = appendAmounts(q.row[:0], q.contended, demand, q.view.Shapes()[shape].Slots)
	if len(q.row) < q.estimate {
		q.row = appendAmounts(q.row, q.contended, demand, 1)
	}
	if q.roomy != nil {
		q.roomy.noteArrival(q.row)
	}
	return q.row
}

func (q *backlog) show(entry index.Entry) index.Cell {
	task := sim.TaskID(entry.Item)
	shape := q.view.ShapeOf(task)
	q.row = q.admit(shape)
	if q.lines == nil {
		q.row = append(q.row, int64(q.view.LongestEstimate(task)))
	}
	var group uint16
	if q.order != nil {
		terms := q.order.terms(task)
		q.row, group = append(q.row, terms[:]...), uint16(q.order.group(task))
	}
	if labels := q.view.Shapes()[shape].Labels; q.labelBits > 0 {
		q.row = append(q.row, int64(labels), -int64(labels))
		group = uint16(labels)<<(16-q.labelBits) | group<<q.labelBits>>q.labelBits
	}
	return q.trie.Add(entry, group, q.row)
}

// labelsOf returns the set of labels that all of a row's tasks have, or anyLabel.
func (q *backlog) labelsOf(row index.Row) int32 {
	if last := len(row) - 1; q.labelBits > 0 && row[last-1] == -row[last] {
		return int32(row[last-1])
	}
	return anyLabel
}

func (q *backlog) task(cell index.Cell) sim.TaskID { return sim.TaskID(q.trie.Item(cell)) }

// remove takes out the task that was last found.
func (q *backlog) remove(cell index.Cell) {
	if q.lines != nil {
		line := &q.lines[q.view.ShapeOf(q.task(cell))]
		if line.tasks.Pop(); len(line.tasks) > 0 {
			q.trie.Swap(cell, line.tasks[0])
			return
		}
	}
	q.trie.Remove(cell)
}

// front returns the first task.
func (q *backlog) front() (index.Cell, bool) { return q.trie.Front() }

// anyFits says whether some task may fit now, whatever its labels.
func (q *backlog) anyFits() bool {
	q.measure(nil)
	if len(q.contended) == 1 && q.roomy == nil && !q.isEmpty() {
		_, least := q.trie.Summary() // with one amount to fit, that is a real task's
		return q.mayFit(least)
	}
	return q.trie.Any(q.mayFit)
}

// rewind begins a pass.
func (q *backlog) rewind() { q.trie.Rewind() }

// next returns the pass's next task that may fit now.
func (q *backlog) next() (index.Cell, bool) {
	q.measure(nil)
	return q.trie.Next(q.mayFit)
}

// nextAround is next among the tasks that may start without delaying a reservation.
func (q *backlog) nextAround(head *reservation) (index.Cell, bool) {
	q.measure(head)
	window := int64(head.at - q.view.Now())
	return q.trie.Next(func(row index.Row) bool {
		if !within(row, q.free) {
			return false
		}
		if row[q.estimate] <= window {
			return q.roomy == nil || q.roomy.anyHolds(row, q.labelsOf(row), nil)
		}
		for i, r := range q.contended {
			if sim.Amount(row[i]) > head.spare[r] {
				return false
			}
		}
		return q.roomy == nil || q.roomy.anyHolds(row, q.labelsOf(row), head)
	})
}

func (q *backlog) mayFit(row index.Row) bool {
	return within(row, q.free) && (q.roomy == nil || q.roomy.anyHolds(row, anyLabel, nil))
}

// measure notes what is free, for a search.
func (q *backlog) measure(head *reservation) {
	capacity, used := q.view.Capacity(), q.view.Used()
	for i, r := range q.contended {
		q.free[i] = int64(capacity[r] - used[r])
	}
	if q.roomy != nil {
		q.roomy.measure(head)
	}
}

// within says whether the leading demands are no more than what is free.
func within[T ~int64](demands, free []T) bool {
	for i, amount := range free {
		if demands[i] > amount {
			return false
		}
	}
	return true
}
