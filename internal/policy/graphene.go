package policy

import (
	"makespanner/internal/policy/plan"
	"makespanner/internal/sim"
	"makespanner/internal/sim/index"
)

var grapheneKind = Kind{
	Name: "graphene", Title: "Graphene", Family: graphs,
	Summary: "Plans each job around its long and hard-to-pack tasks, then weighs that order against how well a task packs.",
	build:   newGraphene,
}

// graphene is the online part of Grandl et al. (2016). It starts, again and again,
// the pair of task and node with the highest priority × alignment. A task's
// priority falls from 1 toward 0 along its job's preferred order.
//
// Scores only fall during a round, so a shape's last rating is a bound, and only
// the top of the heap has to be rated again.
type graphene struct {
	view       *sim.View
	planner    *plan.Graphene
	priorities []float64 // by task; 0 until its job is planned
	nodes      *nodeIndex
	aligned    alignedNodes
	tickets    tickets
	waiting    *queue

	leads      index.Heap // an item indexes shortlists
	shortlists []shortlist
}

func newGraphene(view *sim.View, _ settings) (sim.Policy, error) {
	planner, err := plan.NewGraphene(view)
	if err != nil {
		return nil, err
	}
	p := &graphene{view: view, planner: planner, priorities: make([]float64, len(view.ParentsFirst())), nodes: newNodeIndex(view, spread)}
	p.waiting, p.aligned = newShapeQueue(view, p.nodes), alignedNodes{view: view}
	p.tickets.rank = func(task sim.TaskID) int64 { return index.Descending(p.priorities[task]) }
	return p, nil
}

func (p *graphene) Schedule(round *sim.Round) error {
	p.nodes.noteEndings(round)
	p.aligned.noteEndings(round)
	p.waiting.dropStranded(round)
	for _, task := range round.Released {
		if p.priorities[task] == 0 {
			order, err := p.planner.Order(p.view.JobOf(task))
			if err != nil {
				return err
			}
			for place, planned := range order {
				p.priorities[planned] = float64(len(order)-place) / float64(len(order))
			}
		}
		p.waiting.add(p.tickets.issue(task))
	}
	for entry, found := p.waiting.next(index.Start); found; entry, found = p.waiting.next(entry.Next()) {
		lead := len(p.leads)
		if lead == len(p.shortlists) {
			p.shortlists = append(p.shortlists, shortlist{})
		}
		p.shortlists[lead].reset(p.view.ShapeOf(sim.TaskID(entry.Item)))
		p.leads.Push(index.Entry{Key: index.Start, Item: int32(lead)})
	}
	for len(p.leads) > 0 {
		p.follow(round, p.leads.Pop().Item)
	}
	return nil
}

// follow rates the first task of the lead's shape, and starts an instance of it
// if no other lead can do better.
func (p *graphene) follow(round *sim.Round, lead int32) {
	shape := p.shortlists[lead].shape
	line := p.waiting.lines[shape]
	if len(line) == 0 {
		return
	}
	entry, task := line[0], sim.TaskID(line[0].Item)
	best := p.shortlists[lead].best(&p.aligned)
	if best == noFit {
		return
	}
	node, slots := sim.NodeID(best.Tie), p.view.Shapes()[shape].Slots
	where := []sim.Slice{{Node: node, Slots: 1}}
	if slots > 1 {
		if where = p.nodes.place(shape, nil); where == nil {
			return
		}
	}
	rated := index.Key{Rank: index.Descending(p.priorities[task] * scoreOf(best)), Tie: entry.Tie}
	if len(p.leads) == 0 || !p.leads[0].Less(rated) {
		p.aligned.started(where)
		if p.nodes.start(round, task, where); p.view.Waiting(task) == 0 {
			p.waiting.remove(entry)
		}
	}
	p.leads.Push(index.Entry{Key: rated, Item: lead})
}
