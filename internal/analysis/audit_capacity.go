package analysis

import (
	"math"
	"slices"

	"makespanner/internal/sim"
	"makespanner/internal/sim/index"
)

// A ledger follows what is held on every node as a schedule is replayed.
type ledger struct {
	*audit
	held    []sim.Amount // by node, then resource
	gpus    []sim.Amount // by node: how many devices are taken whole or in part
	devices map[device]sim.Amount
}

type device struct {
	node   sim.NodeID
	number int32
}

// lasts says that the placement takes some time.
func lasts(placed *sim.Placement) bool { return placed.End > placed.Start }

// sortByTime fills in byStart, byEnd and shapes.
func (s *schedule) sortByTime() {
	times, allLast := make([]sim.Time, len(s.placements)), true
	s.shapes = make([]sim.ShapeID, len(s.placements))
	for i := range s.placements {
		placed := &s.placements[i]
		times[i], s.shapes[i], allLast = placed.Start, s.Tasks[placed.Task].Shape, allLast && lasts(placed)
	}
	s.byStart = index.Order(times)
	for i := range s.placements {
		times[i] = s.placements[i].End
	}
	if s.byEnd = index.Order(times); !allLast {
		s.byEnd = slices.DeleteFunc(s.byEnd, func(i int32) bool { return !lasts(&s.placements[i]) })
	}
}

// checkCapacity replays starts and ends in the order of sortByTime. At one instant,
// ends come first, then each placement of no length by itself, then the other starts.
func (a *audit) checkCapacity() {
	placements, starts, ends := a.placements, a.byStart, a.byEnd
	l := ledger{a, make([]sim.Amount, len(a.Nodes)*len(a.Resources)), make([]sim.Amount, len(a.Nodes)), map[device]sim.Amount{}}
	for len(starts) > 0 {
		now, together := placements[starts[0]].Start, 1
		for together < len(starts) && placements[starts[together]].Start == now {
			together++
		}
		for ; len(ends) > 0 && placements[ends[0]].End <= now; ends = ends[1:] {
			l.add(&placements[ends[0]], a.Demand(a.shapes[ends[0]]), -1)
		}
		for _, lasting := range [...]bool{false, true} {
			for _, start := range starts[:together] {
				if placed := &placements[start]; lasts(placed) == lasting {
					l.admit(placed, a.Demand(a.shapes[start]))
				}
			}
		}
		starts = starts[together:]
	}
}

func (l *ledger) admit(placed *sim.Placement, demand sim.Vector) {
	l.add(placed, demand, 1)
	l.checkNode(placed, demand)
	if !lasts(placed) {
		l.add(placed, demand, -1)
	}
}

func (l *ledger) add(placed *sim.Placement, demand sim.Vector, sign sim.Amount) {
	slots := sign * sim.Amount(placed.Slots)
	held := l.held[int(placed.Node)*len(demand):]
	for r, amount := range demand {
		held[r] += amount * slots
	}
	l.gpus[placed.Node] += demand[sim.GPU] / sim.Unit * slots
	if fraction := demand[sim.GPU] % sim.Unit; fraction > 0 {
		shared := device{placed.Node, placed.Device}
		before := l.devices[shared]
		l.devices[shared] += fraction * slots
		if before == 0 || l.devices[shared] == 0 {
			l.gpus[placed.Node] += sign
		}
	}
}

func (l *ledger) checkNode(placed *sim.Placement, demand sim.Vector) {
	capacity := l.Classes[l.Nodes[placed.Node].Class].Capacity
	over := func(what string, held, most sim.Amount) {
		l.fail(CheckCapacity, "when %s starts at %v s, %s holds %v %s of %v",
			l.nameOf(placed.Task, placed.Instance), placed.Start, l.NodeName(placed.Node), held, what, most)
	}
	for r, most := range capacity {
		if held := l.held[int(placed.Node)*len(capacity)+r]; demand[r] > 0 && held > most {
			over(l.Resources[r].Name, held, most)
			return
		}
	}
	if demand[sim.GPU] == 0 || l.pooled {
		return
	}
	if taken := l.gpus[placed.Node] * sim.Unit; taken > capacity[sim.GPU] {
		over("GPU devices", taken, capacity[sim.GPU])
	} else if held := l.devices[device{placed.Node, placed.Device}]; held > sim.Unit {
		over("on one GPU device", held, sim.Unit)
	}
}

// schedulableTasks says which tasks fit on the empty cluster, as do all their
// ancestors.
func schedulableTasks(p *sim.Problem) []bool {
	fits := make([]bool, len(p.Shapes))
	for id, shape := range p.Shapes {
		var slots int64
		for c := range p.Classes {
			class := &p.Classes[c]
			if wanted := p.LabelSets[shape.Labels]; len(wanted) == 0 || hasAny(class.Labels, wanted) {
				slots += slotsOnEmptyNode(class.Capacity, p.Demand(sim.ShapeID(id))) * int64(len(class.Nodes))
			}
		}
		fits[id] = slots >= int64(shape.Slots)
	}
	schedulable := make([]bool, len(p.Tasks))
	for _, task := range p.ParentsFirst() {
		schedulable[task] = fits[p.Tasks[task].Shape]
		for _, parent := range p.Parents(task) {
			schedulable[task] = schedulable[task] && schedulable[parent]
		}
	}
	return schedulable
}

func slotsOnEmptyNode(capacity, demand sim.Vector) int64 {
	slots := sim.Amount(math.MaxInt32)
	for r, amount := range demand {
		if amount > 0 {
			slots = min(slots, capacity[r]/amount)
		}
	}
	if fraction := demand[sim.GPU] % sim.Unit; fraction > 0 {
		// A full set is the slots that share one device, with their whole GPUs.
		whole, sharing := demand[sim.GPU]/sim.Unit, sim.Unit/fraction
		gpus, perSet := capacity[sim.GPU]/sim.Unit, sharing*whole+1
		most := gpus / perSet * sharing
		if rest := gpus % perSet; rest > 0 {
			most += (rest - 1) / whole
		}
		slots = min(slots, most)
	}
	return int64(slots)
}
