package policy

import (
	"makespanner/internal/sim"
	"makespanner/internal/sim/index"
)

// tenantQueues holds each tenant's waiting tasks, and the tenants in order. All
// are tries, with the rows of a backlog of shapes.
type tenantQueues struct {
	view *sim.View
	// order has the tenants with waiting tasks. A row is the least of their queue's.
	order  *backlog
	queues []*index.Trie // by tenant; nil if nothing waits
	unused []*index.Trie

	// A tenant's tasks of one shape form a line. Only the first is in its queue:
	// if that does not fit, neither do the others.
	lastInLine map[tenantShape]sim.TaskID
	behind     []taskLink // by task
}

type tenantShape struct {
	tenant int32
	shape  sim.ShapeID
}

func newTenantQueues(view *sim.View, nodes *nodeIndex, tenants int) *tenantQueues {
	order := emptyBacklog(view, nodes)
	order.trie = index.NewTrie(order.estimate, len(order.contended))
	return &tenantQueues{
		view: view, order: order, queues: make([]*index.Trie, tenants),
		lastInLine: map[tenantShape]sim.TaskID{}, behind: make([]taskLink, len(view.ParentsFirst())),
	}
}

// noteEndings must be called at the start of each round.
func (q *tenantQueues) noteEndings(round *sim.Round) {
	if q.order.roomy != nil {
		q.order.roomy.noteEndings(round, q)
	}
}

// Len counts the lines.
func (q *tenantQueues) Len() int { return len(q.lastInLine) }

// Any says whether some task's row is accepted. It ends a pass over the tenants.
func (q *tenantQueues) Any(accept func(index.Row) bool) bool {
	tenants := q.order.trie
	tenants.Rewind()
	for cell, found := tenants.Next(accept); found; cell, found = tenants.Next(accept) {
		if q.queues[tenants.Item(cell)].Any(accept) {
			return true
		}
	}
	return false
}

// add says whether the task is the first of its line.
func (q *tenantQueues) add(tenant int32, entry index.Entry) bool {
	task := sim.TaskID(entry.Item)
	line := tenantShape{tenant, q.view.ShapeOf(task)}
	last, queued := q.lastInLine[line]
	if q.lastInLine[line], q.behind[task] = task, (taskLink{}); queued {
		q.behind[last] = taskLink{entry.Tie, task}
		return false
	}
	if spare := len(q.unused) - 1; q.queues[tenant] == nil && spare >= 0 {
		q.queues[tenant], q.unused = q.unused[spare], q.unused[:spare]
	} else if q.queues[tenant] == nil {
		q.queues[tenant] = index.NewTrie(q.order.estimate, len(q.order.contended))
	}
	q.queues[tenant].Add(entry, 0, q.order.admit(line.shape))
	return true
}

// next returns the next task, in a pass over the tenant's queue, that may fit now.
func (q *tenantQueues) next(tenant int32) (index.Cell, bool) {
	q.order.measure(nil)
	return q.queues[tenant].Next(q.order.mayFit)
}

// remove takes out the task that was last found.
func (q *tenantQueues) remove(tenant int32, cell index.Cell) {
	queue := q.queues[tenant]
	task := sim.TaskID(queue.Item(cell))
	next := q.behind[task]
	for next.ticket != 0 && q.view.Waiting(next.task) == 0 { // stranded
		next = q.behind[next.task]
	}
	if next.ticket != 0 {
		queue.Swap(cell, index.Entry{Key: index.Key{Tie: next.ticket}, Item: int32(next.task)})
		return
	}
	queue.Remove(cell)
	delete(q.lastInLine, tenantShape{tenant, q.view.ShapeOf(task)})
}

// dropStranded clears the fronts of the tenant's lines, and leaves the rest to remove.
func (q *tenantQueues) dropStranded(tenant int32) {
	queue, all := q.queues[tenant], func(index.Row) bool { return true }
	queue.Rewind()
	for cell, found := queue.Next(all); found; cell, found = queue.Next(all) {
		if q.view.Waiting(sim.TaskID(queue.Item(cell))) == 0 {
			q.remove(tenant, cell)
		}
	}
}

// release keeps the memory of a queue that is empty for another tenant.
func (q *tenantQueues) release(tenant int32) {
	q.unused, q.queues[tenant] = append(q.unused, q.queues[tenant]), nil
}
