package policy

import (
	"sort"

	"makespanner/internal/sim"
)

// A reservation promises one blocked instance the earliest time at which, by
// the estimates, it fits: its shadow time. It pins no nodes. It counts the slots
// that the cluster will have room for then, and lets others take the surplus.
type reservation struct {
	view  *sim.View
	nodes *nodeIndex

	shape   sim.ShapeID
	at      sim.Time
	surplus int64      // slots beyond the instance's own that will fit then
	spare   sim.Vector // what will be free then, less the instance's whole demand

	// future holds the nodes' spaces at the shadow time. Each is copied from the
	// present when first needed, which its stamp records.
	future []sim.Space
	stamps []int64
	stamp  int64

	present, trial sim.Space
	lighter        sim.Vector
	parts          []sim.Slice
}

func newReservation(view *sim.View, nodes *nodeIndex) *reservation {
	count := len(view.Nodes())
	return &reservation{
		view: view, nodes: nodes, spare: make(sim.Vector, len(view.Capacity())),
		future: make([]sim.Space, count), stamps: make([]int64, count),
	}
}

// reserve replaces the reservation with one for an instance of the shape.
func (r *reservation) reserve(shape sim.ShapeID, running *runningSet) {
	r.shape, r.at = shape, r.view.Now()
	r.stamp++
	slots := r.view.Shapes()[shape].Slots
	r.surplus = -int64(slots)
	r.nodes.eachWithRoom(shape, func(_ sim.NodeID, room int32) bool {
		r.surplus += int64(room)
		return true
	})
	for i := range r.spare {
		r.spare[i] = r.view.Capacity()[i] - r.view.Used()[i]
	}
	r.addSpare(r.view.Demand(shape), -slots)

	for entry := range running.byEnd() {
		attempt, end := sim.AttemptID(entry.Tie), sim.Time(entry.Rank)
		if r.surplus >= 0 && end > r.at {
			break
		}
		r.at = end
		r.release(attempt)
	}
	if r.surplus < 0 {
		r.at = sim.Never // it needs nodes that are down, and nobody knows for how long
	}
}

// release counts on the attempt having ended by the shadow time.
func (r *reservation) release(attempt sim.AttemptID) {
	demand := r.view.Demand(r.view.ShapeOf(r.view.TaskOf(attempt)))
	for slice := range r.view.Slices(attempt) {
		space := r.futureOf(slice.Node)
		r.surplus -= r.room(slice.Node, space)
		space.Give(demand, slice)
		r.surplus += r.room(slice.Node, space)
		r.addSpare(demand, slice.Slots)
	}
}

// placeBefore places an instance that will have ended by the shadow time.
func (r *reservation) placeBefore(shape sim.ShapeID) []sim.Slice {
	slices := r.nodes.place(shape, nil)
	for _, slice := range slices {
		r.futureOf(slice.Node) // copy the node before the instance is on it
	}
	return slices
}

// placeBeside places an instance that will still run at the shadow time, where
// it leaves room for the reserved one.
func (r *reservation) placeBeside(shape sim.ShapeID) []sim.Slice {
	demand, surplus := r.view.Demand(shape), r.surplus
	slices := r.nodes.place(shape, func(slice sim.Slice) int32 {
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
	for _, slice := range slices {
		r.surplus -= r.try(demand, slice)
		r.futureOf(slice.Node).Set(&r.trial)
		r.addSpare(demand, -slice.Slots)
	}
	return slices
}

// startedBeside notes an attempt that placeBeside placed. On a fast node it may
// end by the shadow time after all.
func (r *reservation) startedBeside(attempt sim.AttemptID) {
	if r.view.EstimatedEnd(attempt) <= r.at {
		r.release(attempt)
	}
}

// spares says whether one slot of the demand may stay on the node, where it fits
// now. It says so of any smaller demand too, so it takes no account of GPUs, of
// which a smaller fraction may spoil another device.
func (r *reservation) spares(node sim.NodeID, demand sim.Vector) bool {
	r.lighter = append(r.lighter[:0], demand...)
	r.lighter[sim.GPU] = 0
	return r.try(r.lighter, sim.Slice{Node: node, Slots: 1}) <= r.surplus
}

// try sets trial to the node's future with the slice on it, and returns how many
// of the reserved shape's slots that displaces.
func (r *reservation) try(demand sim.Vector, slice sim.Slice) int64 {
	// The present decides which GPU devices the slice gets.
	r.present.Set(r.view.Space(slice.Node))
	r.parts = r.present.Fill(demand, slice, r.parts[:0])
	future := r.futureOf(slice.Node)
	r.trial.Set(future)
	for _, part := range r.parts {
		r.trial.Take(demand, part)
	}
	return r.room(slice.Node, future) - r.room(slice.Node, &r.trial)
}

func (r *reservation) room(node sim.NodeID, space *sim.Space) int64 {
	if !r.view.Classes()[r.view.Nodes()[node].Class].Accepts(r.view.Shapes()[r.shape].Labels) {
		return 0
	}
	return int64(space.Room(r.view.Demand(r.shape)))
}

func (r *reservation) futureOf(node sim.NodeID) *sim.Space {
	if r.stamps[node] != r.stamp {
		r.stamps[node] = r.stamp
		r.future[node].Set(r.view.Space(node))
	}
	return &r.future[node]
}

func (r *reservation) addSpare(demand sim.Vector, slots int32) {
	for i, amount := range demand {
		r.spare[i] += amount * sim.Amount(slots)
	}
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
