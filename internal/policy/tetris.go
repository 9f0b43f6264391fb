package policy

import (
	"math"
	"slices"

	"makespanner/internal/sim"
	"makespanner/internal/sim/index"
)

var tetrisKind = Kind{
	Name: "tetris", Title: "Tetris", Family: packing,
	Summary: "Starts the fitting task whose demands line up best with what a node has free.",
	Options: []Option{remainingWorkOption, fairnessOption, windowOption},
	build: func(view *sim.View, s settings) (sim.Policy, error) {
		if weight, fairness := s.number(remainingWorkOption), s.number(fairnessOption); weight > 0 || fairness > 0 {
			return withWindow(view, s, newJobTetris(view, weight, fairness)), nil
		}
		return withWindow(view, s, newTetris(view, nil)), nil
	},
}

// tetris starts, again and again, the pair of task and node with the highest
// alignment (Grandl et al., 2014):
//
//	Σ (demand / capacity) × (free / capacity)
//
// Two facts spare it a scan of all pairs. No pair fits when a round ends, so
// the next round's must involve a freed node or a newly waiting shape: a lead.
// And scores only fall during a round, so a lead's last rating is a bound, and
// only the top of a heap of leads has to be rated again.
type tetris struct {
	view    *sim.View
	aligned alignedNodes
	weights taskWeights
	tickets tickets
	singles shapeIndex
	// These two are nil if the trace has no gangs.
	gangs     *queue
	gangNodes *nodeIndex

	leads     index.Heap // an item indexes newLeads, or is ^node
	nodeLeads []nodeLead // by node
	newLeads  []shortlist
	recheck   shortlist
	single    [1]sim.Slice
}

// taskWeights multiply the tasks' scores. Nil stands for 1 each.
type taskWeights []float64

// rank orders the tasks of one shape.
func (w taskWeights) rank(task sim.TaskID) int64 {
	if w == nil {
		return 0
	}
	return index.Descending(w[task])
}

// Of node leads that have the same free, the earliest wins every pair. The others
// wait behind it, out of the heap, or each start would have them all rated again.
type nodeLead struct {
	active bool
	taken  bool       // it has started something since it was last rated
	behind sim.NodeID // 0 for none, as no node is before that one
}

// A pair is the first waiting task of a shape, on a node.
type pair struct {
	shape  sim.ShapeID
	node   sim.NodeID
	rating index.Key
}

// noFit is worse than any rating.
var noFit = index.Key{Rank: math.MaxInt64}

const nodeBits = 31

// rating puts a higher score first, then the earlier task, then the earlier node.
func rating(score float64, ticket, node int64) index.Key {
	return index.Key{Rank: index.Descending(score), Tie: ticket<<nodeBits | node}
}

// scoreOf returns the score, not below 0, from which a rating was made.
func scoreOf(rated index.Key) float64 { return math.Float64frombits(uint64(-rated.Rank)) }

// A term is one resource's part of the score, with either the demand or the free
// amount fixed.
type term struct{ share, capacity float64 }

func newTerm(fixed, capacity sim.Amount) term {
	if !limited(capacity) {
		return term{0, 1}
	}
	return term{share(fixed, capacity), float64(capacity)}
}

// with takes the other amount. The conversion keeps the product from being fused
// with the caller's sum.
func (t term) with(other int64) float64 { return float64(t.share * (float64(other) / t.capacity)) }

func newTetris(view *sim.View, weights taskWeights) *tetris {
	p := &tetris{
		view: view, aligned: alignedNodes{view: view}, weights: weights, tickets: tickets{rank: weights.rank},
		singles: newShapeIndex(view, weights), nodeLeads: make([]nodeLead, len(view.Nodes())),
	}
	if slices.ContainsFunc(view.Shapes(), func(shape sim.Shape) bool { return shape.Slots > 1 }) {
		p.gangNodes = newNodeIndex(view, spread)
		p.gangs = newShapeQueue(view, p.gangNodes)
	}
	return p
}

func (p *tetris) Schedule(round *sim.Round) error {
	p.aligned.noteEndings(round)
	p.singles.dropStranded(round)
	if p.gangs != nil {
		p.gangNodes.noteEndings(round)
		p.gangs.dropStranded(round)
	}
	p.findLeads(round)
	for len(p.leads) > 0 {
		lead := p.leads.Pop()
		best := p.follow(lead)
		if best.rating == noFit {
			continue
		}
		if len(p.leads) == 0 || !p.leads[0].Less(best.rating) {
			p.start(round, best)
		}
		p.leads.Push(index.Entry{Key: best.rating, Item: lead.Item})
	}
	return nil
}

func (p *tetris) findLeads(round *sim.Round) {
	if len(p.singles.waiting) > 0 {
		eachChangedNode(p.view, round, p.addNodeLead)
	}
	p.newLeads = p.newLeads[:0]
	old := len(p.singles.waiting)
	for _, task := range round.Released {
		if entry := p.tickets.issue(task); p.isGang(p.view.ShapeOf(task)) {
			p.gangs.add(entry)
		} else {
			p.singles.add(entry)
		}
	}
	// All nodes cover the same pairs as the new shapes, and may be fewer.
	if fresh := p.singles.waiting[old:]; len(fresh) < len(p.nodeLeads) {
		for _, shape := range fresh {
			p.addShapeLead(shape)
		}
	} else {
		for node := range sim.NodeID(len(p.nodeLeads)) {
			p.addNodeLead(node)
		}
	}
	if p.gangs == nil {
		return
	}
	// A freed node may complete a gang that scores best on another node.
	for entry, found := p.gangs.next(index.Start); found; entry, found = p.gangs.next(entry.Next()) {
		p.addShapeLead(p.view.ShapeOf(sim.TaskID(entry.Item)))
	}
}

func (p *tetris) addNodeLead(node sim.NodeID) {
	if lead := &p.nodeLeads[node]; !lead.active {
		lead.active = true
		p.leads.Push(index.Entry{Key: index.Key{Rank: index.Start.Rank, Tie: int64(node)}, Item: ^int32(node)})
	}
}

func (p *tetris) addShapeLead(shape sim.ShapeID) {
	i := len(p.newLeads)
	p.newLeads = slices.Grow(p.newLeads, 1)[:i+1] // with the memory of an earlier round's
	p.newLeads[i].reset(shape)
	p.leads.Push(index.Entry{Key: index.Start, Item: int32(i)})
}

// follow returns the best pair of a lead that has just left the heap.
func (p *tetris) follow(lead index.Entry) pair {
	if lead.Item < 0 {
		return p.followNode(sim.NodeID(^lead.Item), lead.Key)
	}
	nodes := &p.newLeads[lead.Item]
	shape := nodes.shape
	task, ticket := p.singles.lines[shape].first, p.singles.lines[shape].ticket
	if p.isGang(shape) && len(p.gangs.lines[shape]) > 0 && p.gangNodes.place(shape, nil) != nil {
		task, ticket = sim.TaskID(p.gangs.lines[shape][0].Item), p.gangs.lines[shape][0].Tie
	}
	if ticket == 0 {
		return pair{rating: noFit}
	}
	best := nodes.best(&p.aligned)
	node := sim.NodeID(best.Tie)
	if best != noFit {
		best.Tie |= ticket << nodeBits
		if p.weights != nil {
			best.Rank = index.Descending(p.weights[task] * scoreOf(best))
		}
	}
	return pair{shape, node, best}
}

func (p *tetris) followNode(node sim.NodeID, bound index.Key) pair {
	lead := &p.nodeLeads[node]
	if lead.taken && lead.behind != 0 {
		p.leads.Push(index.Entry{Key: bound, Item: ^int32(lead.behind)})
		lead.behind = 0
	}
	lead.taken = false
	best := p.singles.bestFor(node)
	if best.rating == noFit {
		for more := true; more; more = node != 0 {
			next := p.nodeLeads[node].behind
			p.nodeLeads[node], node = nodeLead{}, next
		}
	} else if lead.behind == 0 {
		p.lineUpBehind(node)
	}
	return best
}

// lineUpBehind takes the later nodes that have the same free off the top of the heap.
func (p *tetris) lineUpBehind(last sim.NodeID) {
	for len(p.leads) > 0 {
		next := sim.NodeID(^p.leads[0].Item) // negative for a shape
		if next <= last || p.nodeLeads[next].behind != 0 || !p.alike(last, next) {
			return
		}
		p.leads.Pop()
		p.nodeLeads[last].behind, last = next, next
	}
}

func (p *tetris) alike(a, b sim.NodeID) bool {
	one, other := p.view.Space(a), p.view.Space(b)
	return slices.Equal(one.Free(), other.Free()) && one.LargestGPU() == other.LargestGPU() && p.view.Nodes()[a].Class == p.view.Nodes()[b].Class
}

func (p *tetris) start(round *sim.Round, best pair) {
	if p.isGang(best.shape) {
		entry := p.gangs.lines[best.shape][0]
		p.startOn(round, sim.TaskID(entry.Item), p.gangNodes.place(best.shape, nil))
		p.gangs.remove(entry)
		return
	}
	task := p.singles.lines[best.shape].first
	if p.weights != nil && p.weights[task] != 1 {
		// Rounding the product may have tied a node with one that aligns better.
		p.recheck.reset(best.shape)
		best.node = sim.NodeID(p.recheck.best(&p.aligned).Tie)
	}
	p.single[0] = sim.Slice{Node: best.node, Slots: 1}
	if p.startOn(round, task, p.single[:]); p.view.Waiting(task) == 0 {
		p.singles.removeFirst(best.shape)
	}
}

func (p *tetris) startOn(round *sim.Round, task sim.TaskID, where []sim.Slice) {
	for _, slice := range where {
		p.nodeLeads[slice.Node].taken = true
	}
	if p.aligned.started(where); p.gangs != nil {
		p.gangNodes.start(round, task, where)
	} else {
		round.Start(task, where...)
	}
}

func (p *tetris) isGang(shape sim.ShapeID) bool { return p.view.Shapes()[shape].Slots > 1 }
