package policy

import (
	"cmp"
	"context"
	"slices"

	"makespanner/internal/policy/formula"
	"makespanner/internal/sim"
	"makespanner/internal/sim/index"
)

// pairScores starts, again and again, the pair of task and node that a formula
// scores highest.
//
// No pair fits when a round ends, so the next round's must involve a freed node
// or a fresh shape, one that was not waiting. The nodes that may have a pair are
// the leads, in a heap by their best. A start changes the scores on its own node
// alone; elsewhere it can only take pairs away, so the heap holds bounds, and
// only its top is checked. A start that reaches further begins the search anew.
type pairScores struct {
	view    *sim.View
	scope   *formula.Scope
	nodes   *nodeIndex
	states  *nodeStates // nil for a pool
	tickets tickets

	lines          []scoredLine // by shape
	waiting, fresh []sim.ShapeID
	freed          []sim.NodeID
	stale          staleSet[sim.NodeID] // changed since states last filed them
	leads          index.Heap           // an item is a node
	leadOf         []exprLead           // by node

	search int64 // counts the searches, during each of which the clock and the accounts stand still
	starts int64
	scored int // since the context was last asked
	slices []sim.Slice
	err    error
}

// A scoredLine is the waiting tasks of one shape, in queue order.
type scoredLine struct {
	tasks []index.Entry
	// best is its best task in search bestIn, if the formula reads no node.
	best   index.Entry
	bestIn int64
	// gangFits holds while the count of searches and starts is gangAt.
	gangFits bool
	gangAt   int64
}

type exprLead struct {
	task  sim.TaskID // its best
	freed bool
	// standsIn says that the later nodes in its state are left out of the heap.
	standsIn bool
}

func newPairScores(view *sim.View, scope *formula.Scope) *pairScores {
	nodes := newNodeIndex(view, firstFit)
	p := &pairScores{
		view: view, scope: scope, nodes: nodes, tickets: tickets{rank: byArrival},
		lines: make([]scoredLine, len(view.Shapes())), leadOf: make([]exprLead, len(view.Nodes())),
		stale: newStaleSet[sim.NodeID](len(view.Nodes())),
	}
	if len(view.Nodes()) > 1 {
		p.states = newNodeStates(view)
	}
	return p
}

func (p *pairScores) Schedule(round *sim.Round) error {
	p.noteChanges(round)
	ctx := round.Context()
	for p.findLeads(ctx); len(p.leads) > 0 && len(p.waiting) > 0 && p.err == nil; {
		node := sim.NodeID(p.leads.Pop().Item)
		task := p.leadOf[node].task
		shape := p.view.ShapeOf(task)
		if p.view.Waiting(task) == 0 || !p.fits(shape, node) {
			p.addLead(ctx, node)
			continue
		}
		p.start(round, task, node)
		if p.isGang(shape) || p.scope.Reads(formula.Starts) {
			p.findLeads(ctx)
			continue
		}
		if p.leadOf[node].standsIn {
			p.leadOf[node].standsIn = false
			if next, found := p.states.byNode[node].after(node); found {
				p.leadOf[next].standsIn = true
				p.addLead(ctx, next)
			}
		}
		p.addLead(ctx, node)
	}
	return p.err
}

func (p *pairScores) noteChanges(round *sim.Round) {
	p.nodes.noteEndings(round)
	for _, node := range p.freed {
		p.leadOf[node].freed = false
	}
	p.freed, p.fresh = p.freed[:0], p.fresh[:0]
	eachChangedNode(p.view, round, p.noteFreed)
	if len(round.Stranded) > 0 {
		p.waiting = slices.DeleteFunc(p.waiting, func(shape sim.ShapeID) bool {
			p.lines[shape].tasks = withoutStranded(p.view, p.lines[shape].tasks)
			return len(p.lines[shape].tasks) == 0
		})
	}
	// A freed node may complete a gang that scores best on another node.
	p.search++
	for _, shape := range p.waiting {
		if p.isGang(shape) && p.gangFits(shape) {
			p.fresh = append(p.fresh, shape)
		}
	}
	for _, task := range round.Released {
		shape := p.view.ShapeOf(task)
		line := &p.lines[shape]
		if line.tasks = append(line.tasks, p.tickets.issue(task)); len(line.tasks) == 1 {
			p.waiting, p.fresh = append(p.waiting, shape), append(p.fresh, shape)
		}
	}
}

func (p *pairScores) noteFreed(node sim.NodeID) {
	if lead := &p.leadOf[node]; !lead.freed {
		lead.freed, p.freed = true, append(p.freed, node)
		p.stale.add(node)
	}
}

func (p *pairScores) findLeads(ctx context.Context) {
	p.search++
	p.leads = p.leads[:0]
	if len(p.fresh) == 0 {
		for _, node := range p.freed {
			p.leadOf[node].standsIn = false
			p.addLead(ctx, node)
		}
		return
	}
	if p.states == nil {
		p.addLead(ctx, 0)
		return
	}
	for _, node := range p.stale.drain() {
		p.states.update(node)
	}
	for _, state := range p.states.all {
		p.leadOf[state.first()].standsIn = true
		p.addLead(ctx, state.first())
	}
}

// addLead puts the node in the heap under its best pair, if it has any.
func (p *pairScores) addLead(ctx context.Context, node sim.NodeID) {
	shapes := p.fresh
	if p.leadOf[node].freed {
		shapes = p.waiting
	}
	p.scope.On(node)
	best := index.Entry{Key: noFit}
	for _, shape := range shapes {
		if p.fits(shape, node) {
			if task := p.bestOf(ctx, &p.lines[shape]); task.Less(best.Key) {
				best = task
			}
		}
	}
	if best.Key != noFit {
		p.leadOf[node].task = sim.TaskID(best.Item)
		best.Tie |= int64(node)
		p.leads.Push(index.Entry{Key: best.Key, Item: int32(node)})
	}
}

// bestOf returns the line's best task on the scope's node, under a rating without the node.
func (p *pairScores) bestOf(ctx context.Context, line *scoredLine) index.Entry {
	if line.bestIn == p.search && !p.scope.Reads(formula.Node) {
		return line.best
	}
	line.best, line.bestIn = index.Entry{Key: noFit}, p.search
	for _, entry := range line.tasks {
		if rated := rating(p.score(ctx, sim.TaskID(entry.Item)), entry.Tie, 0); rated.Less(line.best.Key) {
			line.best = index.Entry{Key: rated, Item: entry.Item}
		}
		if !p.scope.Reads(formula.Task) || p.err != nil {
			break
		}
	}
	return line.best
}

func (p *pairScores) score(ctx context.Context, task sim.TaskID) (score float64) {
	if p.scored++; p.scored == 1024 {
		p.scored, p.err = 0, cmp.Or(p.err, ctx.Err())
	}
	if p.err == nil {
		score, p.err = p.scope.Score(task)
	}
	return score
}

func (p *pairScores) isGang(shape sim.ShapeID) bool { return p.view.Shapes()[shape].Slots > 1 }

func (p *pairScores) fits(shape sim.ShapeID, node sim.NodeID) bool {
	demand, space := p.view.Demand(shape), p.view.Space(node)
	for r, free := range space.Free() {
		if demand[r] > free {
			return false
		}
	}
	return !space.Closed() && (demand[sim.GPU] == 0 || demand[sim.GPU] <= space.LargestGPU()) &&
		p.view.Classes()[p.view.Nodes()[node].Class].Accepts(p.view.Shapes()[shape].Labels) &&
		(!p.isGang(shape) || p.gangFits(shape))
}

func (p *pairScores) gangFits(shape sim.ShapeID) bool {
	line := &p.lines[shape]
	if now := p.search + p.starts; line.gangAt != now {
		line.gangFits, line.gangAt = p.nodes.place(shape, nil) != nil, now
	}
	return line.gangFits
}

func (p *pairScores) start(round *sim.Round, task sim.TaskID, node sim.NodeID) {
	shape := p.view.ShapeOf(task)
	if p.slices = append(p.slices[:0], sim.Slice{Node: node, Slots: 1}); p.isGang(shape) {
		p.placeGang(round.Context(), task)
	}
	p.nodes.start(round, task, p.slices)
	p.scope.NoteStart(task)
	p.starts++
	for _, slice := range p.slices {
		p.stale.add(slice.Node)
	}
	if p.view.Waiting(task) > 0 {
		return
	}
	line := &p.lines[shape]
	line.bestIn = 0
	if sim.TaskID(line.tasks[0].Item) == task {
		line.tasks = line.tasks[1:]
	} else {
		line.tasks = slices.DeleteFunc(line.tasks, func(entry index.Entry) bool { return sim.TaskID(entry.Item) == task })
	}
	if len(line.tasks) == 0 {
		gone := func(other sim.ShapeID) bool { return other == shape }
		p.waiting, p.fresh = slices.DeleteFunc(p.waiting, gone), slices.DeleteFunc(p.fresh, gone)
	}
}

// placeGang fills nodes in order of the gang's score on them.
func (p *pairScores) placeGang(ctx context.Context, task sim.TaskID) {
	shape := p.view.ShapeOf(task)
	if !p.scope.Reads(formula.Node) {
		p.slices = append(p.slices[:0], p.nodes.place(shape, nil)...)
		return
	}
	var nodes index.Heap // an item is the node's room
	p.nodes.eachWithRoom(shape, func(node sim.NodeID, room int32) bool {
		p.scope.On(node)
		nodes.Push(index.Entry{Key: rating(p.score(ctx, task), 0, int64(node)), Item: room})
		return true
	})
	p.slices = p.slices[:0]
	for missing := p.view.Shapes()[shape].Slots; missing > 0; {
		best := nodes.Pop()
		p.slices = append(p.slices, sim.Slice{Node: sim.NodeID(best.Tie), Slots: min(missing, best.Item)})
		missing -= best.Item
	}
}
