package plan

import (
	"slices"

	"makespanner/internal/sim"
	"makespanner/internal/sim/index"
)

// A booking is where and when one instance is expected to run.
type booking struct {
	task       sim.TaskID
	start, end sim.Time
	slices     []sim.Slice
}

// A calendar books each instance where it finishes first, in any gap that holds it.
type calendar struct {
	view    *sim.View
	depth   int // how many steps from the end of a node's plan a gap may lie; 0 for any
	nodes   []timeline
	pool    *timeline // all nodes together, to skip times at which no gang fits; nil without gangs
	outputs []output  // by task
	offers  index.Heap
}

// An output is when and where a booked task leaves its data.
type output struct {
	end  sim.Time
	node sim.NodeID
}

const severalNodes sim.NodeID = -1

func newCalendar(view *sim.View, depth int) *calendar {
	c := &calendar{view: view, depth: depth, outputs: make([]output, len(view.ParentsFirst()))}
	for _, node := range view.Nodes() {
		c.nodes = append(c.nodes, newTimeline(view.Contended(), view.Classes()[node.Class].Capacity))
	}
	if len(c.nodes) > 1 && slices.ContainsFunc(view.Shapes(), func(shape sim.Shape) bool { return shape.Slots > 1 }) {
		c.pool = new(newTimeline(view.Contended(), view.Capacity()))
	}
	return c
}

// book plans every instance of a task whose parents are booked.
func (c *calendar) book(task sim.TaskID, booked func(booking)) error {
	gang := c.pool != nil && c.view.Shapes()[c.view.ShapeOf(task)].Slots > 1
	if !gang {
		c.gatherOffers(task)
	}
	out := &c.outputs[task]
	for instance := range c.view.Instances(task) {
		if err := c.view.Context().Err(); err != nil {
			return err
		}
		var b booking
		if gang {
			b = c.bestNodes(task)
		} else {
			b = c.bestNode(task)
		}
		if instance == 0 {
			*out = output{b.end, b.slices[0].Node}
		}
		if out.end = max(out.end, b.end); len(b.slices) > 1 || b.slices[0].Node != out.node {
			out.node = severalNodes
		}
		c.hold(&b, 1)
		booked(b)
	}
	return nil
}

// begin moves a booking to the present, as its instance starts.
func (c *calendar) begin(b *booking) {
	if now := c.view.Now(); b.start != now {
		c.hold(b, -1)
		b.start, b.end = now, now+b.end-b.start
		c.hold(b, 1)
	}
}

// end frees what is left of a booking whose instance has ended.
func (c *calendar) end(b *booking) {
	if c.hold(b, -1); c.view.Unfinished(b.task) == 0 {
		c.outputs[b.task].end = c.view.Now()
	}
}

func (c *calendar) hold(b *booking, sign int32) {
	shape, now := c.view.ShapeOf(b.task), c.view.Now()
	holdOn := func(t *timeline, slots int32) {
		t.forget(now)
		t.hold(max(b.start, now), b.end, c.view.Demand(shape), sign*slots)
	}
	for _, slice := range b.slices {
		holdOn(&c.nodes[slice.Node], slice.Slots)
	}
	if c.pool != nil {
		holdOn(c.pool, c.view.Shapes()[shape].Slots)
	}
}

// dataReady returns when the task's data will be on the node, and from which node
// the last of it comes.
func (c *calendar) dataReady(task sim.TaskID, node sim.NodeID) output {
	last := output{c.view.Now(), severalNodes}
	for i, parent := range c.view.Parents(task) {
		from := c.outputs[parent]
		if from.node != node || node == severalNodes {
			from.end += c.view.TransferTime(task, i)
		}
		if from.end > last.end {
			last = from
		}
	}
	return last
}

// gatherOffers lists nodes by times before which the task cannot finish on them. The
// best is true. A task of one instance needs no other.
func (c *calendar) gatherOffers(task sim.TaskID) {
	shape, several := c.view.ShapeOf(task), c.view.Instances(task) > 1
	demand, slots := c.view.Demand(shape), c.view.Shapes()[shape].Slots
	best, now := index.Key{Rank: int64(sim.Never)}, c.view.Now()
	c.offers = c.offers[:0]
	consider := func(node sim.NodeID, ready, length sim.Time) {
		line := &c.nodes[node]
		line.forget(now)
		end := length + line.earliestBy(max(ready, line.tail(c.depth)), sim.Time(best.Rank)-length, length, demand, slots)
		if key := (index.Key{Rank: int64(end), Tie: int64(node)}); key.Less(best) {
			best = key
		}
		if several {
			c.offer(node, end)
		}
	}
	// Only the node that sends the last data can have it all sooner than the others.
	last := c.dataReady(task, severalNodes)
	for class, room := range emptyRooms(c.view, shape) {
		if room == 0 {
			continue
		}
		length := planned(c.view.EstimateOn(task, int32(class)))
		if last.node != severalNodes && int(c.view.Nodes()[last.node].Class) == class {
			consider(last.node, c.dataReady(task, last.node).end, length)
		}
		for _, node := range c.view.Classes()[class].Nodes {
			if !several && best.Less(index.Key{Rank: int64(last.end + length), Tie: int64(node)}) {
				break
			}
			if node != last.node {
				consider(node, last.end, length)
			}
		}
	}
	if !several {
		c.offer(sim.NodeID(best.Tie), sim.Time(best.Rank))
	}
}

func (c *calendar) offer(node sim.NodeID, end sim.Time) {
	c.offers.Push(index.Entry{Key: index.Key{Rank: int64(end), Tie: int64(node)}, Item: int32(node)})
}

// bestNode corrects the best offer until it is true. Offers only ever get worse.
func (c *calendar) bestNode(task sim.TaskID) booking {
	shape := c.view.ShapeOf(task)
	slots := c.view.Shapes()[shape].Slots
	for {
		node, end := sim.NodeID(c.offers[0].Item), sim.Time(c.offers[0].Rank)
		length := planned(c.view.EstimateOn(task, c.view.Nodes()[node].Class))
		start := c.nodes[node].earliest(end-length, length, c.view.Demand(shape), slots)
		if start+length == end {
			return booking{task, start, end, []sim.Slice{{Node: node, Slots: slots}}}
		}
		c.offers.Pop()
		c.offer(node, start+length)
	}
}

// bestNodes books a gang. It goes at the pace of its slowest node, so each pace
// is tried with the nodes that keep it.
func (c *calendar) bestNodes(task sim.TaskID) booking {
	rooms := emptyRooms(c.view, c.view.ShapeOf(task))
	lengths := make([]sim.Time, len(rooms))
	for class := range lengths {
		lengths[class] = planned(c.view.EstimateOn(task, int32(class)))
	}
	best := booking{end: sim.Never}
	for _, length := range slices.Compact(slices.Sorted(slices.Values(lengths))) {
		usable := slices.Clone(rooms)
		for class := range usable {
			if lengths[class] > length {
				usable[class] = 0
			}
		}
		if b := c.earliestGang(task, length, usable); b.end < best.end {
			best = b
		}
	}
	return best
}

// earliestGang fills nodes in order, each up to the room of its class. The booking
// ends at Never if they cannot hold the gang.
func (c *calendar) earliestGang(task sim.TaskID, length sim.Time, rooms []int32) booking {
	shape := c.view.ShapeOf(task)
	demand, slots := c.view.Demand(shape), c.view.Shapes()[shape].Slots
	var where []sim.Slice
	for start := max(c.dataReady(task, severalNodes).end, c.pool.tail(c.depth*len(c.nodes))); start != sim.Never; {
		start, where = c.pool.earliest(start, length, demand, slots), where[:0]
		missing, next := slots, sim.Never
		for id, node := range c.view.Nodes() {
			room, retry := c.nodes[id].room(start, length, demand, min(rooms[node.Class], slots))
			if next = min(next, retry); room == 0 {
				continue
			}
			where = append(where, sim.Slice{Node: sim.NodeID(id), Slots: min(room, missing)})
			if missing -= room; missing <= 0 {
				return booking{task, start, start + length, where}
			}
		}
		start = next
	}
	return booking{end: sim.Never}
}
