package policy

import (
	"makespanner/internal/sim"
	"makespanner/internal/sim/index"
)

var easyKind = Kind{
	Name: "easy", Title: "EASY", Family: batch,
	Summary: "FCFS with backfilling: a later task may start early if, by the estimates, the first in the queue is not delayed.",
	Options: []Option{orderOption, windowOption, placementOption},
	build: func(view *sim.View, s settings) (sim.Policy, error) {
		if order := s.text(orderOption); order != "wfp3" {
			return withWindow(view, s, newEasy(view, s.placement(), fixedOrder(view, order))), nil
		}
		return withWindow(view, s, newMovingEasy(view, s.placement(), wfp3{view})), nil
	},
}

// easy is the backfilling of Lifka's Extensible Argonne Scheduling sYstem.
type easy struct {
	view    *sim.View
	nodes   *nodeIndex
	tickets tickets
	waiting *backlog
	running *runningSet
	head    *reservation
	// started lists the tasks of the attempts that the last round started.
	started []sim.TaskID
}

func newEasy(view *sim.View, rule placementRule, rank ranking) *easy {
	nodes := newNodeIndex(view, rule)
	return &easy{
		view: view, nodes: nodes, tickets: tickets{rank: rank},
		waiting: newBacklog(view, nodes, nil), running: newRunningSet(view), head: newReservation(view, nodes),
	}
}

func newMovingEasy(view *sim.View, rule placementRule, order movingOrder) *easy {
	p := newEasy(view, rule, byArrival)
	p.waiting = newBacklog(view, p.nodes, order)
	return p
}

func (p *easy) Schedule(round *sim.Round) error {
	p.started = p.started[:0]
	p.nodes.noteEndings(round)
	p.waiting.noteEndings(round)
	for _, attempt := range round.Ended {
		p.running.remove(attempt)
	}
	if len(round.Released) == 1 && p.waiting.isEmpty() && p.startAll(round, round.Released[0], p.place, nil) {
		return nil // with no rival, it need not be filed
	}
	if len(round.Released) == 1 && p.isSettled(round) {
		entry := p.tickets.issue(round.Released[0])
		if head, _ := p.waiting.front(); p.waiting.trie.Entry(head).Less(entry.Key) {
			p.joinBehind(round, p.waiting.task(head), entry)
			return nil
		}
	}
	for _, task := range round.Released {
		p.waiting.add(p.tickets.issue(task))
	}
	for head, found := p.waiting.front(); found; head, found = p.waiting.front() {
		if !p.startAll(round, p.waiting.task(head), p.place, nil) {
			p.backfill(round, p.waiting.task(head))
			break
		}
		p.waiting.remove(head)
	}
	return nil
}

// isSettled says that tasks wait, and none can start now since none could in the
// last round: the pool, their order and the shadow time are all as they were.
func (p *easy) isSettled(round *sim.Round) bool {
	quiet := len(round.Ended)+len(round.Changed)+len(round.Stranded) == 0 && !p.running.anyDue()
	return quiet && p.head.isPool && p.waiting.order == nil && !p.waiting.isEmpty()
}

// joinBehind backfills a newcomer to a settled queue, or else files it.
func (p *easy) joinBehind(round *sim.Round, head sim.TaskID, newcomer index.Entry) {
	if task := sim.TaskID(newcomer.Item); p.place(p.view.ShapeOf(task)) != nil {
		if p.head.reserve(p.view.ShapeOf(head), p.running); p.startAround(round, task) {
			return
		}
	}
	p.waiting.add(newcomer)
}

func (p *easy) place(shape sim.ShapeID) []sim.Slice { return p.nodes.place(shape, nil) }

func (p *easy) backfill(round *sim.Round, head sim.TaskID) {
	// Most rounds have nothing that fits, and so need no reservation.
	if !p.waiting.anyFits() {
		return
	}
	p.head.reserve(p.view.ShapeOf(head), p.running)
	p.waiting.rewind()
	for cell, found := p.waiting.nextAround(p.head); found; cell, found = p.waiting.nextAround(p.head) {
		if task := p.waiting.task(cell); task != head && p.startAround(round, task) {
			p.waiting.remove(cell)
		}
	}
}

// startAround is startAll for the instances that do not delay the reservation.
func (p *easy) startAround(round *sim.Round, task sim.TaskID) bool {
	if longestStay(p.view, task) <= p.head.at-p.view.Now() {
		return p.startAll(round, task, p.head.placeBefore, nil)
	}
	return p.startAll(round, task, p.head.placeBeside, p.head.startedBeside)
}

// startAll starts the instances for which place finds room, and says whether
// that was all of them. Then, unless nil, is told of each.
func (p *easy) startAll(round *sim.Round, task sim.TaskID, place func(sim.ShapeID) []sim.Slice, then func(sim.AttemptID)) bool {
	for p.view.Waiting(task) > 0 {
		slices := place(p.view.ShapeOf(task))
		if slices == nil {
			return false
		}
		attempt := p.nodes.start(round, task, slices)
		p.running.add(attempt)
		p.started = append(p.started, task)
		if then != nil {
			then(attempt)
		}
	}
	return true
}
