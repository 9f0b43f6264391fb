package policy

import (
	"cmp"
	"slices"

	"makespanner/internal/sim"
)

// A targetWorkload is the tasks for which FGD keeps room.
type targetWorkload struct {
	contended []int
	// scarce is the resource whose fragments count: the GPUs, if tasks use any.
	scarce int
	shapes []popularShape
}

type popularShape struct {
	slots  float64 // how many the trace asks for
	demand sim.Vector
	labels int32
}

// mostTargetShapes bounds the cost of a score where nearly every task has a shape of its own.
const mostTargetShapes = 256

// newTargetWorkload takes the commonest shapes, until they cover the percentage
// of all slots. Gangs that differ only in size are one shape here.
func newTargetWorkload(view *sim.View, percentage float64) *targetWorkload {
	t := &targetWorkload{contended: view.Contended(), scarce: sim.GPU}
	if contended := view.Contended(); len(contended) > 0 && !slices.Contains(contended, sim.GPU) {
		t.scarce = contended[0]
	}
	slots, total := make([]float64, len(view.Shapes())), 0.0
	for _, task := range view.ParentsFirst() {
		if shape := view.ShapeOf(task); view.Schedulable(task) {
			count := float64(int64(view.Instances(task)) * int64(view.Shapes()[shape].Slots))
			slots[shape] += count
			total += count
		}
	}
	places, key := map[string]int{}, []byte(nil)
	for id, shape := range view.Shapes() {
		key = appendKey(key[:0], shape.Labels, view.Demand(sim.ShapeID(id)))
		if place, found := places[string(key)]; found {
			t.shapes[place].slots += slots[id]
		} else {
			places[string(key)] = len(t.shapes)
			t.shapes = append(t.shapes, popularShape{slots[id], view.Demand(sim.ShapeID(id)), shape.Labels})
		}
	}
	slices.SortStableFunc(t.shapes, func(a, b popularShape) int { return cmp.Compare(b.slots, a.slots) })
	kept := 0
	for covered := 0.0; kept < min(len(t.shapes), mostTargetShapes) && 100*covered < percentage*total; kept++ {
		covered += t.shapes[kept].slots
	}
	t.shapes = t.shapes[:kept]
	return t
}

// fragmentation sums, over the target's slots, what each could not use of the
// node's scarce resource: all that is free if the slot does not fit or asks for
// none of it, and otherwise the remains of GPUs that are too small for it.
func (t *targetWorkload) fragmentation(class *sim.NodeClass, space *sim.Space) (sum float64) {
	free := space.Free()[t.scarce]
	if free == 0 || !limited(class.Capacity[t.scarce]) {
		return 0
	}
	amounts, largestGPU := space.Free(), space.LargestGPU()
	for i := range t.shapes {
		popular := &t.shapes[i]
		// Any shortage makes lacking negative. A branch on each would be mispredicted.
		demand := popular.demand
		lacking := (demand[t.scarce] - 1) | (largestGPU - demand[sim.GPU])
		for _, r := range t.contended {
			lacking |= amounts[r] - demand[r]
		}
		if !class.Accepts(popular.labels) {
			lacking = -1
		}
		var stranded sim.Amount
		for _, left := range space.SharedGPUs() {
			if left < cmp.Or(demand[sim.GPU]%sim.Unit, sim.Unit) {
				stranded += left
			}
		}
		if lacking < 0 {
			stranded = free
		}
		sum += float64(popular.slots * float64(stranded))
	}
	return sum
}
