package policy

import "makespanner/internal/sim"

var firstFitKind = Kind{
	Name: "firstfit", Title: "First fit", Family: packing,
	Summary: "Starts tasks in queue order, skipping those that do not fit.",
	Options: []Option{placementOption},
	build: func(view *sim.View, s settings) (sim.Policy, error) {
		return newSkippingOrder(view, s.placement(), byArrival), nil
	},
}

// skippingOrder starts every task that fits, in order.
type skippingOrder struct {
	nodes   *nodeIndex
	tickets tickets
	waiting *backlog
}

func newSkippingOrder(view *sim.View, rule placementRule, rank ranking) *skippingOrder {
	nodes := newNodeIndex(view, rule)
	return &skippingOrder{nodes: nodes, tickets: tickets{rank: rank}, waiting: newShapeBacklog(view, nodes)}
}

func (p *skippingOrder) Schedule(round *sim.Round) error {
	p.nodes.noteEndings(round)
	p.waiting.noteEndings(round)
	for _, task := range round.Released {
		// A task that has no rival and fits need not be filed.
		if entry := p.tickets.issue(task); len(round.Released) > 1 || !p.waiting.isEmpty() || !p.nodes.startAll(round, task) {
			p.waiting.add(entry)
		}
	}
	p.waiting.rewind()
	for cell, found := p.waiting.next(); found; cell, found = p.waiting.next() {
		if p.nodes.startAll(round, p.waiting.task(cell)) {
			p.waiting.remove(cell)
		}
	}
	return nil
}
