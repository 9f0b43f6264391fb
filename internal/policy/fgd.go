package policy

import (
	"slices"

	"makespanner/internal/sim"
	"makespanner/internal/sim/index"
)

var popularityOption = numberOption("popularity",
	"The percentage of the trace's instances whose shapes, commonest first, make up the target workload.", 95, 1, 100)

var fgdKind = Kind{
	Name: "fgd", Title: "FGD", Family: packing,
	Summary: "Fragmentation gradient descent: puts each task on the node and GPU where it strands the least for the trace's usual tasks.",
	Options: []Option{popularityOption},
	build: func(view *sim.View, s settings) (sim.Policy, error) {
		nodes := newNodeIndex(view, firstFit)
		return &fgd{
			view: view, nodes: nodes, tickets: tickets{rank: byArrival}, waiting: newShapeBacklog(view, nodes),
			target: newTargetWorkload(view, s.number(popularityOption)), states: newNodeStates(view),
		}, nil
	},
}

// fgd starts every task that fits, in order, where it adds the least
// fragmentation (Weng et al., 2023).
type fgd struct {
	view    *sim.View
	nodes   *nodeIndex
	tickets tickets
	waiting *backlog
	target  *targetWorkload
	states  *nodeStates

	ranked index.Heap // by growth, then node; an item may be atLeast
	slices []sim.Slice
	trial  sim.Space
}

// atLeast marks a growth that is only a bound: that of losing all fragmentation.
const atLeast = 1

// A move is the best way to put one slot of a shape on a node.
type move struct {
	growth float64    // of the node's fragmentation
	left   sim.Amount // on the device that takes the fraction of a GPU, before it does
}

func (p *fgd) Schedule(round *sim.Round) error {
	p.nodes.noteEndings(round)
	p.waiting.noteEndings(round)
	eachChangedNode(p.view, round, p.states.update)
	for _, task := range round.Released {
		p.waiting.add(p.tickets.issue(task))
	}
	p.waiting.rewind()
	for cell, found := p.waiting.next(); found; cell, found = p.waiting.next() {
		task := p.waiting.task(cell)
		for shape := p.view.ShapeOf(task); p.view.Waiting(task) > 0 && p.nodes.place(shape, nil) != nil; {
			if err := round.Context().Err(); err != nil {
				return err
			}
			for slice := range p.view.Slices(p.nodes.start(round, task, p.place(shape))) {
				p.states.update(slice.Node)
			}
		}
		if p.view.Waiting(task) == 0 {
			p.waiting.remove(cell)
		}
	}
	return nil
}

// place returns where an instance that fits goes. A gang fills nodes in the
// order that its first slot gives them.
func (p *fgd) place(shape sim.ShapeID) []sim.Slice {
	demand, slots := p.view.Demand(shape), p.view.Shapes()[shape].Slots
	p.rank(shape)
	p.slices = p.slices[:0]
	for missing := slots; missing > 0; {
		best := p.ranked.Pop()
		state, node := p.states.byNode[best.Tie], sim.NodeID(best.Tie)
		if best.Item == atLeast {
			p.ranked.Push(index.Entry{Key: index.Key{Rank: index.Ascending(p.bestMove(state, shape).growth), Tie: best.Tie}})
			continue
		}
		slice := sim.Slice{Node: node, Slots: min(missing, p.view.Space(node).Room(demand))}
		if slots == 1 {
			slice.Device = deviceWith(p.view.Space(node), p.bestMove(state, shape).left)
		}
		p.slices, missing = append(p.slices, slice), missing-slice.Slots
		if next, found := state.after(node); found {
			best.Tie = int64(next)
			p.ranked.Push(best)
		}
	}
	return p.slices
}

// rank lists the first node of each state that holds a slot. On a crowded cluster
// the index finds those sooner than a look at every state.
func (p *fgd) rank(shape sim.ShapeID) {
	list := func(state *nodeState) {
		node := state.first()
		if !state.measured {
			state.measured, state.fragmentation = true, p.target.fragmentation(state.class, p.view.Space(node))
		}
		p.ranked.Push(index.Entry{Key: index.Key{Rank: index.Ascending(-state.fragmentation), Tie: int64(node)}, Item: atLeast})
	}
	p.ranked = p.ranked[:0]
	patience, reached := len(p.states.all), sim.NodeID(0)
	p.nodes.eachWithRoom(shape, func(node sim.NodeID, _ int32) bool {
		if state := p.states.byNode[node]; state.first() == node {
			list(state)
		} else {
			patience -= 4
		}
		reached = node
		return patience > 0
	})
	if patience > 0 {
		return
	}
	for _, state := range p.states.all {
		if node := state.first(); node > reached && holdsSlot(p.view, shape, state.class, p.view.Space(node)) {
			list(state)
		}
	}
}

// bestMove tries each device of a state that holds a slot. Of equals it takes the fullest.
func (p *fgd) bestMove(state *nodeState, shape sim.ShapeID) move {
	const mostRemembered = 512
	if known, found := state.moves[shape]; found {
		return known
	}
	space, demand := p.view.Space(state.first()), p.view.Demand(shape)
	if state.moves == nil || len(state.moves) == mostRemembered {
		state.moves = map[sim.ShapeID]move{}
	}
	var best move
	for i, left := range deviceChoices(space, state.leftovers, demand[sim.GPU]) {
		p.trial.Set(space)
		p.trial.Take(demand, sim.Slice{Slots: 1, Device: deviceWith(space, left)})
		if growth := p.target.fragmentation(state.class, &p.trial) - state.fragmentation; i == 0 || growth < best.growth {
			best = move{growth, left}
		}
	}
	state.moves[shape] = best
	return best
}

// deviceChoices lists, in rising order, what is left on the devices that could
// take the demand's fraction. Without a fraction the one choice is 0.
func deviceChoices(space *sim.Space, leftovers []sim.Amount, gpus sim.Amount) []sim.Amount {
	if gpus%sim.Unit == 0 {
		return []sim.Amount{0}
	}
	from, _ := slices.BinarySearch(leftovers, gpus%sim.Unit)
	choices := slices.Compact(slices.Clone(leftovers[from:]))
	if sim.Amount(space.IdleGPUs()) > gpus/sim.Unit {
		choices = append(choices, sim.Unit)
	}
	return choices
}

// deviceWith returns the first device with so much left, or none for 0.
func deviceWith(space *sim.Space, left sim.Amount) int32 {
	if left == 0 {
		return 0
	}
	if i := slices.Index(space.SharedGPUs(), left); i >= 0 {
		return int32(i + 1)
	}
	return int32(len(space.SharedGPUs()) + 1)
}

// holdsSlot is Room > 0 without its divisions, and with the labels.
func holdsSlot(view *sim.View, shape sim.ShapeID, class *sim.NodeClass, space *sim.Space) bool {
	demand, free := view.Demand(shape), space.Free()
	for r, amount := range demand {
		if amount > free[r] {
			return false
		}
	}
	return class.Accepts(view.Shapes()[shape].Labels) && demand[sim.GPU] <= space.LargestGPU()
}
