package policy

import (
	"slices"
	"sort"

	"makespanner/internal/sim"
	"makespanner/internal/sim/index"
)

// A reservation promises one blocked instance the earliest time at which, by
// the estimates, it fits: its shadow time. It pins no nodes. It counts the slots
// that the cluster will have room for then, and lets others take the surplus.
type reservation struct {
	view  *sim.View
	nodes *nodeIndex

	// isPool says that amounts alone decide what fits, so that spare is all there
	// is to know: there is one node, and no GPU is shared.
	isPool bool

	shape   sim.ShapeID
	at      sim.Time
	surplus int64      // slots beyond the instance's own that will fit then
	spare   sim.Vector // what will be free then, less the instance's whole demand

	lacking sim.Vector
	future  []futureNode
	stamp   int64

	present, trial sim.Space
	parts          []sim.Slice
}

// A futureNode is a node at the shadow time. It is copied from the present when
// first needed, which its stamp records.
type futureNode struct {
	space sim.Space
	room  int64 // for slots of the reserved shape
	stamp int64
}

func newReservation(view *sim.View, nodes *nodeIndex) *reservation {
	count := len(view.Nodes())
	r := &reservation{
		view: view, nodes: nodes, isPool: count == 1, spare: make(sim.Vector, len(view.Capacity())),
		lacking: make(sim.Vector, len(view.Capacity())), future: make([]futureNode, count),
	}
	for shape := range sim.ShapeID(len(view.Shapes())) {
		r.isPool = r.isPool && view.Demand(shape)[sim.GPU]%sim.Unit == 0
	}
	return r
}

// reserve replaces the reservation with one for an instance of the shape.
func (r *reservation) reserve(shape sim.ShapeID, running *runningSet) {
	running.noteOverruns()
	r.shape, r.at = shape, r.view.Now()
	slots := r.view.Shapes()[shape].Slots
	for i := range r.spare {
		r.spare[i] = r.view.Capacity()[i] - r.view.Used()[i]
	}
	addSlots(r.spare, r.view.Demand(shape), -slots)
	if r.isPool {
		r.reserveInPool(running)
		return
	}
	r.stamp++
	r.surplus = -int64(slots)
	r.nodes.eachWithRoom(shape, func(_ sim.NodeID, room int32) bool {
		r.surplus += int64(room)
		return true
	})
	for entry := range running.from(index.Start) {
		if r.surplus >= 0 && sim.Time(entry.Rank) > r.at {
			break
		}
		r.at = sim.Time(entry.Rank)
		r.release(sim.AttemptID(entry.Tie), sim.ShapeID(entry.Item))
	}
	if r.surplus < 0 {
		r.at = sim.Never // it needs nodes that are down, and nobody knows for how long
	}
}

func (r *reservation) reserveInPool(running *runningSet) {
	for i, amount := range r.spare {
		r.lacking[i] = -amount
	}
	at, freed := running.whenFreed(r.lacking)
	r.at = at
	addSlots(r.spare, freed, 1)
}

// release counts on the attempt having ended by the shadow time.
func (r *reservation) release(attempt sim.AttemptID, shape sim.ShapeID) {
	demand := r.view.Demand(shape)
	addSlots(r.spare, demand, r.view.Shapes()[shape].Slots)
	if r.isPool {
		return
	}
	for slice := range r.view.Slices(attempt) {
		r.futureOf(slice.Node).space.Give(demand, slice)
		r.recount(slice.Node)
	}
}

// placeBefore places an instance that will have ended by the shadow time.
func (r *reservation) placeBefore(shape sim.ShapeID) []sim.Slice {
	where := r.nodes.place(shape, nil)
	for _, slice := range where {
		r.futureOf(slice.Node) // copy the node before the instance is on it
	}
	return where
}

// placeBeside places an instance that will still run at the shadow time, where
// it leaves room for the reserved one.
func (r *reservation) placeBeside(shape sim.ShapeID) []sim.Slice {
	if r.isPool {
		return r.placeInSpare(shape)
	}
	demand, surplus := r.view.Demand(shape), r.surplus
	where := r.nodes.place(shape, func(slice sim.Slice) int32 {
		lost := r.try(demand, slice)
		if lost > surplus {
			slice.Slots = int32(sort.Search(int(slice.Slots)-1, func(n int) bool {
				return r.try(demand, sim.Slice{Node: slice.Node, Slots: int32(n) + 1}) > surplus
			}))
			lost = r.try(demand, slice)
		}
		surplus -= lost
		return slice.Slots
	})
	for _, slice := range where {
		r.try(demand, slice)
		r.futureOf(slice.Node).space.Set(&r.trial)
		r.recount(slice.Node)
		addSlots(r.spare, demand, -slice.Slots)
	}
	return where
}

func (r *reservation) placeInSpare(shape sim.ShapeID) []sim.Slice {
	demand, slots := r.view.Demand(shape), r.view.Shapes()[shape].Slots
	for i, amount := range demand {
		if amount*sim.Amount(slots) > r.spare[i] {
			return nil
		}
	}
	where := r.nodes.place(shape, nil)
	if where != nil {
		addSlots(r.spare, demand, -slots)
	}
	return where
}

// startedBeside notes an attempt that placeBeside placed. On a fast node it may
// end by the shadow time after all.
func (r *reservation) startedBeside(attempt sim.AttemptID) {
	if r.view.EstimatedEnd(attempt) <= r.at {
		r.release(attempt, r.view.ShapeOf(r.view.TaskOf(attempt)))
	}
}

// leaves returns how much of a resource may stay in use on the node past the
// shadow time, as far as amounts tell.
func (r *reservation) leaves(node sim.NodeID, resource int) sim.Amount {
	future := r.futureOf(node)
	needed := max(future.room-r.surplus, 0)
	return future.space.Free()[resource] - sim.Amount(needed)*r.view.Demand(r.shape)[resource]
}

// spares says whether the node leaves enough for one slot of the demand.
func (r *reservation) spares(node sim.NodeID, demand sim.Vector) bool {
	return !slices.ContainsFunc(r.view.Contended(), func(resource int) bool { return demand[resource] > r.leaves(node, resource) })
}

// try sets trial to the node's future with the slice on it, and returns how many
// of the reserved shape's slots that displaces.
func (r *reservation) try(demand sim.Vector, slice sim.Slice) int64 {
	// The present decides which GPU devices the slice gets.
	r.present.Set(r.view.Space(slice.Node))
	r.parts = r.present.Fill(demand, slice, r.parts[:0])
	future := r.futureOf(slice.Node)
	r.trial.Set(&future.space)
	for _, part := range r.parts {
		r.trial.Take(demand, part)
	}
	return future.room - r.room(slice.Node, &r.trial)
}

func (r *reservation) room(node sim.NodeID, space *sim.Space) int64 {
	if !r.view.Classes()[r.view.Nodes()[node].Class].Accepts(r.view.Shapes()[r.shape].Labels) {
		return 0
	}
	return int64(space.Room(r.view.Demand(r.shape)))
}

func (r *reservation) futureOf(node sim.NodeID) *futureNode {
	future := &r.future[node]
	if future.stamp != r.stamp {
		future.space.Set(r.view.Space(node))
		future.stamp, future.room = r.stamp, r.room(node, &future.space)
	}
	return future
}

// recount follows a change to the node's future space.
func (r *reservation) recount(node sim.NodeID) {
	future := &r.future[node]
	room := r.room(node, &future.space)
	r.surplus, future.room = r.surplus+room-future.room, room
}

// longestStay is how long an instance must be expected to hold its place, as long
// as it may yet get the slowest node, and have to wait there for its data.
func longestStay(view *sim.View, task sim.TaskID) sim.Time {
	var transfer sim.Time
	for i := range view.Parents(task) {
		transfer = max(transfer, view.TransferTime(task, i))
	}
	return transfer + view.LongestEstimate(task)
}
