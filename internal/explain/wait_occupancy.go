package explain

import "makespanner/internal/sim"

// An occupancy is what is free on each node, as the run is played forward.
type occupancy struct {
	*Waits
	starts, ends []int32 // what is still to come
	changes      []sim.NodeChange

	// before holds the changed nodes as they were before the last advance; the rest are as in nodes.
	nodes, before []vacancy
	changed       []sim.NodeID
	// free is the total on open nodes, by label set and resource. Those with no limit are counted in unlimited instead.
	free, unlimited [][]sim.Amount
}

type vacancy struct {
	sim.Space
	closed, changed bool
}

func newOccupancy(w *Waits) *occupancy {
	o := &occupancy{
		Waits: w, starts: w.byStart, ends: w.byEnd(), changes: w.result.NodeChanges,
		nodes: make([]vacancy, len(w.Nodes)), before: make([]vacancy, len(w.Nodes)),
	}
	for range w.LabelSets {
		o.free, o.unlimited = append(o.free, make([]sim.Amount, len(w.Resources))), append(o.unlimited, make([]sim.Amount, len(w.Resources)))
	}
	for node := range sim.NodeID(len(w.Nodes)) {
		o.nodes[node].Space = sim.NewSpace(o.classOf(node).Capacity)
		o.addUp(node, &o.nodes[node], 1)
	}
	return o
}

func (w *Waits) classOf(node sim.NodeID) *sim.NodeClass { return &w.Classes[w.Nodes[node].Class] }

// advance applies all that happens up to and at now, and returns when something next does.
func (o *occupancy) advance(now sim.Time) (next sim.Time) {
	o.changed = o.changed[:0]
	for ; len(o.starts) > 0 && o.placed(o.starts[0]).Start <= now; o.starts = o.starts[1:] {
		o.hold(o.placed(o.starts[0]), 1)
	}
	for ; len(o.ends) > 0 && o.placed(o.ends[0]).End <= now; o.ends = o.ends[1:] {
		o.hold(o.placed(o.ends[0]), -1)
	}
	for ; len(o.changes) > 0 && o.changes[0].At <= now; o.changes = o.changes[1:] {
		o.touch(o.changes[0].Node).closed = o.changes[0].State != sim.NodeRunning
	}
	for _, node := range o.changed {
		o.nodes[node].changed = false
		o.addUp(node, &o.before[node], -1)
		o.addUp(node, &o.nodes[node], 1)
	}

	next = sim.Never
	if len(o.starts) > 0 {
		next = o.placed(o.starts[0]).Start
	}
	if len(o.ends) > 0 {
		next = min(next, o.placed(o.ends[0]).End)
	}
	if len(o.changes) > 0 {
		next = min(next, o.changes[0].At)
	}
	return next
}

func (o *occupancy) hold(placed *sim.Placement, sign int32) {
	o.touch(placed.Node).Take(o.Demand(o.Tasks[placed.Task].Shape), sim.Slice{Slots: sign * placed.Slots, Device: placed.Device})
}

func (o *occupancy) touch(node sim.NodeID) *vacancy {
	v := &o.nodes[node]
	if !v.changed {
		o.before[node].Set(&v.Space)
		o.before[node].closed, v.changed, o.changed = v.closed, true, append(o.changed, node)
	}
	return v
}

func (o *occupancy) addUp(node sim.NodeID, v *vacancy, sign sim.Amount) {
	class := o.classOf(node)
	for set := range o.free {
		if v.closed || !class.Accepts(int32(set)) {
			continue
		}
		for r, free := range v.Free() {
			if class.Capacity[r] == sim.Unlimited {
				o.unlimited[set][r] += sign
			} else {
				o.free[set][r] += sign * max(free, 0) // a log may hold more than there is
			}
		}
	}
}

// judge says why the crowd's shape does not fit, or Behind if it does. For as long
// as the crowd waits, it must be called once after each advance.
func (o *occupancy) judge(c *crowd) Cause {
	shape, demand := o.Shapes[c.shape], o.Demand(c.shape)
	count := func(node sim.NodeID, v *vacancy, sign int64) {
		switch {
		case !o.classOf(node).Accepts(shape.Labels):
		case v.closed:
			c.closed += sign * int64(v.Room(demand))
		default:
			c.open += sign * int64(v.Room(demand))
		}
	}
	if c.counted && 2*len(o.changed) < len(o.nodes) {
		for _, node := range o.changed {
			count(node, &o.before[node], -1)
			count(node, &o.nodes[node], 1)
		}
	} else {
		c.open, c.closed, c.counted = 0, 0, true
		for node := range o.nodes {
			count(sim.NodeID(node), &o.nodes[node], 1)
		}
	}

	switch slots := int64(shape.Slots); {
	case c.open >= slots:
		return Behind
	case c.open+c.closed >= slots:
		return Down
	}
	cause, least := Fragmented, 1.0
	for r, amount := range demand {
		if amount > 0 && o.unlimited[shape.Labels][r] == 0 {
			if had := float64(o.free[shape.Labels][r]) / (float64(amount) * float64(shape.Slots)); had < least {
				cause, least = Short+Cause(r), had
			}
		}
	}
	return cause
}
