package policy

import (
	"cmp"
	"math"
	"math/bits"
	"slices"

	"makespanner/internal/sim"
	"makespanner/internal/sim/index"
)

// A shapeIndex finds the waiting task, of one slot, that aligns best with a node.
//
// A few waiting shapes are simply scanned. For more, each set of labels has a k-d
// tree over all its shapes, so that those beneath a vertex are alike and its
// bounds are tight. The row of a shape that has a task waiting is
//
//	[each contended demand…, their negatives…, −ticket of its first task]
//
// If tasks have weights, that task's comes before the ticket.
type shapeIndex struct {
	view    *sim.View
	lines   []shapeLine   // by shape
	links   []taskLink    // by task
	waiting []sim.ShapeID // those whose lines are not empty

	// With weights a line goes by those, and all but its first task are in a heap.
	weights taskWeights
	behind  []index.Heap // by shape

	trees []shapeTree // by label set; made when first needed
	stale staleSet[sim.ShapeID]
	row   index.Row

	// The search for one node.
	terms []term
	room  index.Row // its largest demands
	best  pair
}

// mostScanned is how many waiting shapes take less time to scan than to index.
const mostScanned = 24

// A shapeLine is the waiting tasks of a shape, in order of arrival.
type shapeLine struct {
	ticket      int64 // of its first task; 0 if it has none
	first, last sim.TaskID
	listed      int32 // its place in waiting
	place       int32 // in its tree
}

// A taskLink names the next task in a line.
type taskLink struct {
	ticket int64 // 0 if there is none
	task   sim.TaskID
}

type shapeTree struct {
	shapes []sim.ShapeID // by place
	rows   index.Peaks
}

func newShapeIndex(view *sim.View, weights taskWeights) shapeIndex {
	x := shapeIndex{
		view: view, lines: make([]shapeLine, len(view.Shapes())), links: make([]taskLink, len(view.ParentsFirst())),
		waiting: make([]sim.ShapeID, 0, mostScanned),
		terms:   make([]term, len(view.Contended())), room: make(index.Row, len(view.Contended())),
	}
	if weights != nil {
		x.weights, x.behind = weights, make([]index.Heap, len(x.lines))
	}
	return x
}

// add puts a task in its line. A shape that was not waiting goes to the
// back of those that are.
func (x *shapeIndex) add(entry index.Entry) {
	task, ticket := sim.TaskID(entry.Item), entry.Tie
	shape := x.view.ShapeOf(task)
	line := &x.lines[shape]
	if line.ticket != 0 && x.weights != nil {
		if first := (index.Entry{Key: index.Key{Rank: x.weights.rank(line.first), Tie: line.ticket}, Item: int32(line.first)}); entry.Less(first.Key) {
			line.first, line.ticket, entry = task, ticket, first
			x.changed(shape)
		}
		x.behind[shape].Push(entry)
		return
	}
	x.links[task] = taskLink{}
	if line.ticket != 0 {
		x.links[line.last], line.last = taskLink{ticket, task}, task
		return
	}
	line.ticket, line.first, line.last, line.listed = ticket, task, task, int32(len(x.waiting))
	x.waiting = append(x.waiting, shape)
	x.changed(shape)
}

func (x *shapeIndex) removeFirst(shape sim.ShapeID) {
	line := &x.lines[shape]
	next := x.after(shape, line.first)
	for next.ticket != 0 && !x.view.Pending(next.task) { // stranded
		next = x.after(shape, next.task)
	}
	if line.ticket, line.first = next.ticket, next.task; line.ticket == 0 {
		last := x.waiting[len(x.waiting)-1]
		x.waiting[line.listed], x.lines[last].listed = last, line.listed
		x.waiting = x.waiting[:len(x.waiting)-1]
	}
	x.changed(shape)
}

// after returns what follows a task that leaves the front of its line.
func (x *shapeIndex) after(shape sim.ShapeID, task sim.TaskID) taskLink {
	if x.weights == nil {
		return x.links[task]
	}
	if len(x.behind[shape]) == 0 {
		return taskLink{}
	}
	next := x.behind[shape].Pop()
	return taskLink{next.Tie, sim.TaskID(next.Item)}
}

// dropStranded clears the fronts of the lines, and leaves the rest to removeFirst.
func (x *shapeIndex) dropStranded(round *sim.Round) {
	for _, task := range round.Stranded {
		if shape := x.view.ShapeOf(task); x.lines[shape].ticket != 0 && x.lines[shape].first == task {
			x.removeFirst(shape)
		}
	}
}

func (x *shapeIndex) changed(shape sim.ShapeID) {
	if x.trees != nil {
		x.stale.add(shape)
	}
}

func (x *shapeIndex) bestFor(node sim.NodeID) pair {
	class, space := &x.view.Classes()[x.view.Nodes()[node].Class], x.view.Space(node)
	x.best = pair{node: node, rating: noFit}
	if space.Closed() {
		return x.best
	}
	for i, r := range x.view.Contended() {
		x.terms[i] = newTerm(space.Free()[r], class.Capacity[r])
	}
	x.room = roomColumns(x.view.Contended()).appendRoom(x.room[:0], space)
	if len(x.waiting) <= mostScanned {
		x.scan(class)
		return x.best
	}
	x.refresh()
	for labels := range x.trees {
		if tree := &x.trees[labels]; class.Accepts(int32(labels)) {
			x.search(tree, 1, x.rate(tree.rows.Row(1)))
		}
	}
	return x.best
}

func (x *shapeIndex) scan(class *sim.NodeClass) {
	contended := x.view.Contended()
shapes:
	for _, shape := range x.waiting {
		demand, score := x.view.Demand(shape), 0.0
		for i, r := range contended {
			if int64(demand[r]) > x.room[i] {
				continue shapes
			}
			score += x.terms[i].with(int64(demand[r]))
		}
		if x.weights != nil {
			score *= x.weights[x.lines[shape].first]
		}
		rated := rating(score, x.lines[shape].ticket, int64(x.best.node))
		if rated.Less(x.best.rating) && class.Accepts(x.view.Shapes()[shape].Labels) {
			x.best.shape, x.best.rating = shape, rated
		}
	}
}

// search is branch and bound, trying the more promising child first.
func (x *shapeIndex) search(tree *shapeTree, vertex int, bound index.Key) {
	for bound.Less(x.best.rating) {
		if tree.rows.IsLeaf(vertex) {
			x.best.shape, x.best.rating = tree.shapes[tree.rows.Place(vertex)], bound
			return
		}
		near, far := 2*vertex, 2*vertex+1
		nearBound, farBound := x.rate(tree.rows.Row(near)), x.rate(tree.rows.Row(far))
		if farBound.Less(nearBound) {
			near, far, nearBound, farBound = far, near, farBound, nearBound
		}
		x.search(tree, near, nearBound)
		vertex, bound = far, farBound
	}
}

// rate returns a rating that no shape under the row betters.
func (x *shapeIndex) rate(row index.Row) index.Key {
	ticket, score := row[len(row)-1], 0.0
	if ticket == index.Absent {
		return noFit
	}
	for i, room := range x.room {
		if -row[len(x.room)+i] > room {
			return noFit
		}
		score += x.terms[i].with(min(row[i], room))
	}
	if x.weights != nil {
		score *= math.Float64frombits(uint64(row[len(row)-2]))
	}
	return rating(score, -ticket, int64(x.best.node))
}

func (x *shapeIndex) refresh() {
	if x.trees == nil {
		x.build()
	}
	for _, shape := range x.stale.drain() {
		line := &x.lines[shape]
		x.row = appendAmounts(x.row[:0], x.view.Contended(), x.view.Demand(shape), 1)
		if x.row = appendAmounts(x.row, x.view.Contended(), x.view.Demand(shape), -1); x.weights != nil {
			x.row = append(x.row, index.Ascending(x.weights[line.first]))
		}
		x.row = append(x.row, -line.ticket)
		if line.ticket == 0 {
			for i := range x.row {
				x.row[i] = index.Absent
			}
		}
		x.trees[x.view.Shapes()[shape].Labels].rows.Set(int(line.place), x.row)
	}
}

func (x *shapeIndex) build() {
	x.trees, x.stale = make([]shapeTree, x.view.LabelSets()), newStaleSet[sim.ShapeID](len(x.lines))
	for id, shape := range x.view.Shapes() {
		if tree := &x.trees[shape.Labels]; shape.Slots == 1 {
			tree.shapes = append(tree.shapes, sim.ShapeID(id))
		}
	}
	width := 2*len(x.view.Contended()) + 1
	if x.weights != nil {
		width++
	}
	for i := range x.trees {
		tree := &x.trees[i]
		tree.rows = index.NewPeaks(len(tree.shapes), width)
		x.arrange(tree.shapes, make([]shapeAmount, len(tree.shapes)))
		for place, shape := range tree.shapes {
			x.lines[shape].place = int32(place)
		}
	}
	for _, shape := range x.waiting {
		x.stale.add(shape)
	}
}

type shapeAmount struct {
	shape  sim.ShapeID
	amount sim.Amount
}

// arrange puts the shapes in the order of a k-d tree. It sorts them by the
// resource in which they differ the most, and cuts them in four as Peaks does.
func (x *shapeIndex) arrange(shapes []sim.ShapeID, scratch []shapeAmount) {
	if len(shapes) <= 2 {
		return
	}
	widest, spread := sim.CPU, 0.0
	for _, r := range x.view.Contended() {
		least, most := sim.Unlimited, sim.Amount(0)
		for _, shape := range shapes {
			least, most = min(least, x.view.Demand(shape)[r]), max(most, x.view.Demand(shape)[r])
		}
		if own := share(most-least, x.view.Capacity()[r]+1); own > spread {
			widest, spread = r, own
		}
	}
	for i, shape := range shapes {
		scratch[i] = shapeAmount{shape, x.view.Demand(shape)[widest]}
	}
	slices.SortFunc(scratch[:len(shapes)], func(a, b shapeAmount) int { return cmp.Compare(a.amount, b.amount) })
	for i := range shapes {
		shapes[i] = scratch[i].shape
	}
	for part := range slices.Chunk(shapes, 1<<(bits.Len(uint(len(shapes)-1))-2)) {
		x.arrange(part, scratch)
	}
}
