package policy

import (
	"math"

	"makespanner/internal/sim"
	"makespanner/internal/sim/index"
)

// alignedNodes indexes the nodes of each class for Tetris. A node's row is
//
//	[free amount of each contended resource…, largest GPU demand that fits, blends…]
//
// The alignment with the peaks of some nodes is a bound on that with each. It is a
// loose one where some have cpu free and others memory, as Tetris leaves them. So
// the row also has blends of the first two resources' free shares, in even steps
// from all of one to all of the other. A demand weighs those two as some blend
// does, whose peak is at most what a line between its neighbours' peaks gives.
type alignedNodes struct {
	view    *sim.View
	classes []alignedClass // made at the first search
	place   []int32        // by node, in its class
	stale   staleSet[sim.NodeID]
	row     index.Row

	// What is being rated: the row that holds it, and its terms on the class.
	shape sim.ShapeID
	class *alignedClass
	need  index.Row
	terms []term
	// Its first two terms are at most weights times the blends from a column on.
	column  int
	weights [2]float64
}

const blendSteps = 4

type alignedClass struct {
	nodes []sim.NodeID
	free  index.Peaks
}

func (x *alignedNodes) noteEndings(round *sim.Round) {
	if x.classes != nil {
		eachChangedNode(x.view, round, x.stale.add)
	}
}

// started must be told of each start.
func (x *alignedNodes) started(where []sim.Slice) {
	if x.classes != nil {
		for _, slice := range where {
			x.stale.add(slice.Node)
		}
	}
}

func (x *alignedNodes) build() {
	nodes := x.view.Nodes()
	x.classes, x.place, x.stale = make([]alignedClass, len(x.view.Classes())), make([]int32, len(nodes)), newStaleSet[sim.NodeID](len(nodes))
	for node := range sim.NodeID(len(nodes)) {
		class := &x.classes[nodes[node].Class]
		x.place[node], class.nodes = int32(len(class.nodes)), append(class.nodes, node)
		x.stale.add(node)
	}
	for i := range x.classes {
		x.classes[i].free = index.NewPeaks(len(x.classes[i].nodes), len(x.view.Contended())+1+blendSteps+1)
	}
}

func (x *alignedNodes) refresh() {
	if x.classes == nil {
		x.build()
	}
	for _, node := range x.stale.drain() {
		space := x.view.Space(node)
		x.row = append(appendAmounts(x.row[:0], x.view.Contended(), space.Free(), 1), int64(space.LargestGPU()))
		class := x.view.Nodes()[node].Class
		x.classes[class].free.Set(int(x.place[node]), x.appendBlends(space.Free(), x.view.Classes()[class].Capacity))
	}
}

func (x *alignedNodes) appendBlends(free, capacity sim.Vector) index.Row {
	if contended := x.view.Contended(); len(contended) >= 2 {
		first, second := newTerm(free[contended[0]], capacity[contended[0]]), newTerm(free[contended[1]], capacity[contended[1]])
		for step := range blendSteps + 1 {
			x.row = append(x.row, int64(math.Float64bits(first.share*float64(blendSteps-step)+second.share*float64(step))))
		}
	}
	return x.row
}

// aim prepares to rate the shape's whole demand on the class's nodes that hold a slot of it.
func (x *alignedNodes) aim(shape sim.ShapeID, class int32) {
	if x.shape == shape && x.class == &x.classes[class] {
		return
	}
	demand, slots := x.view.Demand(shape), sim.Amount(x.view.Shapes()[shape].Slots)
	x.shape, x.class, x.terms = shape, &x.classes[class], x.terms[:0]
	x.need = append(appendAmounts(x.need[:0], x.view.Contended(), demand, 1), int64(demand[sim.GPU]))
	for _, r := range x.view.Contended() {
		x.terms = append(x.terms, newTerm(demand[r]*slots, x.view.Classes()[class].Capacity[r]))
	}
	if x.column = 0; len(x.terms) >= 2 && x.terms[0].share > 0 && x.terms[1].share > 0 {
		sum := x.terms[0].share + x.terms[1].share
		steps := blendSteps * x.terms[1].share / sum
		below := min(int(steps), blendSteps-1)
		const margin = 1e-12 // for rounding
		upper := steps - float64(below)
		x.column, x.weights = len(x.need)+below, [2]float64{(1 - upper + margin) * sum / blendSteps, (upper + margin) * sum / blendSteps}
	}
}

// rate returns the vertex under a rating, without a ticket, that no node beneath it betters.
func (x *alignedNodes) rate(vertex int) index.Entry {
	row := x.class.free.Row(vertex)
	if !row.Covers(x.need) {
		return index.Entry{Key: noFit}
	}
	var score float64
	for i, term := range x.terms {
		if score += term.with(row[i]); i == 1 && x.column > 0 {
			blends := row[x.column:][:2]
			score = min(score, x.weights[0]*math.Float64frombits(uint64(blends[0]))+x.weights[1]*math.Float64frombits(uint64(blends[1])))
		}
	}
	return index.Entry{Key: rating(score, 0, int64(x.class.nodes[x.class.free.Place(vertex)])), Item: int32(vertex)}
}

// A shortlist finds the node that aligns best with one shape, again and again
// during one round. As scores only fall in a round, what it has learnt holds: each
// search goes on from where the last one stopped.
type shortlist struct {
	shape sim.ShapeID
	begun bool
	// The vertex last found, and the others by their last ratings, cover every node with room.
	found    index.Entry
	frontier index.Heap
}

func (s *shortlist) reset(shape sim.ShapeID) { *s = shortlist{shape: shape, frontier: s.frontier[:0]} }

// best returns the rating of the best node, whose Tie is that node, or noFit.
func (s *shortlist) best(x *alignedNodes) index.Key {
	if x.refresh(); !s.begun {
		s.begun = true
		for class := range int32(len(x.classes)) {
			if x.view.Classes()[class].Accepts(x.view.Shapes()[s.shape].Labels) {
				x.aim(s.shape, class)
				s.keep(x.rate(1))
			}
		}
	}
	top := s.found
	for s.found = (index.Entry{}); top.Item != 0 || len(s.frontier) > 0; top.Item = 0 {
		if top.Item == 0 {
			top = s.frontier.Pop()
		}
		x.aim(s.shape, x.view.Nodes()[top.Tie].Class)
		if x.class.free.IsLeaf(int(top.Item)) {
			top = x.rate(int(top.Item))
		}
		for s.leads(top) && !x.class.free.IsLeaf(int(top.Item)) {
			other := x.rate(2*int(top.Item) + 1)
			if top = x.rate(2 * int(top.Item)); other.Less(top.Key) {
				top, other = other, top
			}
			s.keep(other)
		}
		if s.leads(top) {
			s.found = top
			return top.Key
		}
		s.keep(top)
	}
	return noFit
}

func (s *shortlist) leads(vertex index.Entry) bool {
	return vertex.Key != noFit && (len(s.frontier) == 0 || !s.frontier[0].Less(vertex.Key))
}

func (s *shortlist) keep(vertex index.Entry) {
	if vertex.Key != noFit {
		s.frontier.Push(vertex)
	}
}
