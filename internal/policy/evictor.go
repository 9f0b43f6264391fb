package policy

import (
	"iter"
	"slices"

	"makespanner/internal/sim"
	"makespanner/internal/sim/index"
)

// An evictor chooses the attempts to preempt, so that an instance fits.
type evictor struct {
	view  *sim.View
	nodes *nodeIndex

	// trial holds the spaces of the touched nodes as they would be without the victims.
	trial     []sim.Space
	touched   []sim.NodeID
	isTouched []bool
	victims   []sim.AttemptID
	whole     index.Row

	// A failure shows the most that preemption can free in all, and that the shape
	// is hopeless. No less urgent task fares better, which prunes the rest of the pass.
	pass     int64
	failed   bool
	total    sim.Vector
	failedIn []int64 // by shape: a pass
}

func newEvictor(view *sim.View, nodes *nodeIndex) *evictor {
	count := len(view.Nodes())
	return &evictor{
		view: view, nodes: nodes, trial: make([]sim.Space, count), isTouched: make([]bool, count),
		total: make(sim.Vector, len(view.Capacity())), failedIn: make([]int64, len(view.Shapes())),
	}
}

// forget must be called before a task that is more urgent than the last.
func (e *evictor) forget() { e.pass, e.failed = e.pass+1, false }

func (e *evictor) isHopeless(shape sim.ShapeID) bool { return e.failedIn[shape] == e.pass }

// mayClear says whether preemption might free a whole demand of each contended resource.
func (e *evictor) mayClear(whole index.Row) bool {
	for i, r := range e.view.Contended() {
		if e.failed && sim.Amount(whole[i]) > e.total[r] {
			return false
		}
	}
	return true
}

// chooseAmongAll is choose among the running attempts that are less urgent than the rank.
func (e *evictor) chooseAmongAll(shape sim.ShapeID, running *index.Tree, rank int64) []sim.AttemptID {
	e.whole = appendAmounts(e.whole[:0], e.view.Contended(), e.view.Demand(shape), e.view.Shapes()[shape].Slots)
	if e.isHopeless(shape) || !e.mayClear(e.whole) {
		return nil
	}
	victims := e.choose(shape, func(yield func(index.Entry) bool) {
		entry, found := running.Front(index.Start)
		for found && -entry.Rank > rank && yield(entry) {
			entry, found = running.Front(entry.Next())
		}
	})
	if victims == nil {
		e.noteFailure(shape)
	}
	return victims
}

// choose takes running attempts in order until an instance of the shape would fit.
// It then spares each that is not needed, the last first. It returns nil if all of
// them would not do.
func (e *evictor) choose(shape sim.ShapeID, running iter.Seq[index.Entry]) []sim.AttemptID {
	for _, node := range e.touched {
		e.isTouched[node] = false
	}
	e.touched, e.victims = e.touched[:0], e.victims[:0]
	missing := int64(e.view.Shapes()[shape].Slots)
	e.nodes.eachWithRoom(shape, func(_ sim.NodeID, room int32) bool {
		missing -= int64(room)
		return true
	})
	for entry := range running {
		if attempt := sim.AttemptID(entry.Item); e.view.Running(attempt) {
			e.victims = append(e.victims, attempt)
			if missing -= e.try(shape, attempt, (*sim.Space).Give); missing <= 0 {
				break
			}
		}
	}
	if missing > 0 {
		return nil
	}
	slices.Reverse(e.victims)
	needed := e.victims[:0]
	for _, attempt := range e.victims {
		if missing -= e.try(shape, attempt, (*sim.Space).Take); missing > 0 {
			missing -= e.try(shape, attempt, (*sim.Space).Give)
			needed = append(needed, attempt)
		}
	}
	return needed
}

// try frees or retakes the attempt's places, and returns the slots of the shape gained.
func (e *evictor) try(shape sim.ShapeID, attempt sim.AttemptID, change func(*sim.Space, sim.Vector, sim.Slice)) (gained int64) {
	wanted, held := e.view.Demand(shape), e.view.Demand(e.view.ShapeOf(e.view.TaskOf(attempt)))
	for slice := range e.view.Slices(attempt) {
		space := &e.trial[slice.Node]
		if !e.isTouched[slice.Node] {
			e.isTouched[slice.Node], e.touched = true, append(e.touched, slice.Node)
			space.Set(e.view.Space(slice.Node))
		}
		room := space.Room(wanted)
		change(space, held, slice)
		if e.view.Classes()[e.view.Nodes()[slice.Node].Class].Accepts(e.view.Shapes()[shape].Labels) {
			gained += int64(space.Room(wanted) - room)
		}
	}
	return gained
}

func (e *evictor) noteFailure(shape sim.ShapeID) {
	e.failed, e.failedIn[shape] = true, e.pass
	for _, r := range e.view.Contended() {
		e.total[r] = e.view.Capacity()[r] - e.view.Used()[r]
		for _, node := range e.touched {
			e.total[r] += e.trial[node].Free()[r] - e.view.Space(node).Free()[r]
		}
	}
}
