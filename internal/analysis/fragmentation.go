package analysis

import (
	"cmp"
	"slices"

	"makespanner/internal/sim"
	"makespanner/internal/sim/index"
)

// maxTypicalShapes bounds the cost of a sample.
const maxTypicalShapes = 32

// A typicalShape is one of the commonest, with its number of instances.
type typicalShape struct {
	shape     sim.ShapeID
	demand    sim.Vector
	instances int64
}

// fragmented names the resource whose fragments count: GPUs if tasks use them.
func (s *schedule) fragmented() int {
	if s.Capacity[sim.GPU] > 0 && s.Demands(sim.GPU) {
		return sim.GPU
	}
	return sim.CPU
}

// fragmentation returns, for the middle of each of the run's intervals, the share
// of capacity that is free but of no use to a typical task, as Weng et al. define
// it. It is nil for one node whose GPUs are never split, and for a resource
// that the scheduler does not enforce.
func (s *schedule) fragmentation() []float64 {
	resource := s.fragmented()
	if len(s.Nodes) == 1 && !s.Demands(sim.GPU) {
		return nil
	}
	typical := s.typicalShapes(resource)
	split := slices.ContainsFunc(typical, func(t typicalShape) bool { return t.demand[sim.GPU]%sim.Unit > 0 })
	if len(typical) == 0 || s.Classes[0].Capacity[resource] == sim.Unlimited || len(s.Nodes) == 1 && !split || s.makespan() <= 0 {
		return nil
	}
	spaces, byClass := make([]sim.Space, len(s.Nodes)), make([][]typicalShape, len(s.Classes))
	for c := range s.Classes {
		class := &s.Classes[c]
		for _, node := range class.Nodes {
			spaces[node] = sim.NewSpace(class.Capacity)
		}
		byClass[c] = slices.DeleteFunc(slices.Clone(typical), func(t typicalShape) bool {
			return !class.Accepts(s.Shapes[t.shape].Labels) || !spaces[class.Nodes[0]].Fits(t.demand)
		})
	}

	// Only nodes that have changed since the last sample are measured again.
	var changed []sim.NodeID
	isChanged, fragments := make([]bool, len(s.Nodes)), make([]sim.Amount, len(s.Nodes))
	take := func(i, sign int32) {
		placed := &s.placements[i]
		spaces[placed.Node].Take(s.Demand(s.shapes[i]), sim.Slice{Slots: sign * placed.Slots, Device: placed.Device})
		if !isChanged[placed.Node] {
			isChanged[placed.Node], changed = true, append(changed, placed.Node)
		}
	}
	var total sim.Amount
	samples, starts, ends, before := make([]float64, intervals), s.byStart, s.byEnd, -sim.Never
	for i := range samples {
		at := s.from + sim.Time(float64(s.makespan())*float64(2*i+1)/(2*intervals))
		// What both starts and ends between two samples is seen by neither.
		for ; len(starts) > 0 && s.placements[starts[0]].Start <= at; starts = starts[1:] {
			if s.placements[starts[0]].End > at {
				take(starts[0], 1)
			}
		}
		for ; len(ends) > 0 && s.placements[ends[0]].End <= at; ends = ends[1:] {
			if s.placements[ends[0]].Start <= before {
				take(ends[0], -1)
			}
		}
		for _, node := range changed {
			fragment := fragmentOf(&spaces[node], resource, byClass[s.Nodes[node].Class])
			total, fragments[node], isChanged[node] = total+fragment-fragments[node], fragment, false
		}
		changed, before, samples[i] = changed[:0], at, float64(total)/float64(s.Capacity[resource])
	}
	return samples
}

// typicalShapes returns the commonest shapes that ran and ask for the resource.
func (s *schedule) typicalShapes(resource int) []typicalShape {
	ranks := make([]int64, len(s.Shapes)) // minus the count, to put the commonest first
	for id := range sim.TaskID(len(s.Tasks)) {
		if task := &s.Tasks[id]; s.ran(id) && s.Demand(task.Shape)[resource] > 0 {
			ranks[task.Shape] -= int64(task.Instances)
		}
	}
	var typical []typicalShape
	for _, shape := range index.Order(ranks)[:min(len(ranks), maxTypicalShapes)] {
		if id := sim.ShapeID(shape); ranks[id] < 0 {
			typical = append(typical, typicalShape{id, s.Demand(id), -ranks[id]})
		}
	}
	return typical
}

// fragmentOf returns what a task cannot use of the node's free resource, on
// average: all of it if a slot does not fit, else what is left of GPUs too full for it.
func fragmentOf(space *sim.Space, resource int, typical []typicalShape) sim.Amount {
	free := space.Free()[resource]
	if free == 0 || len(typical) == 0 {
		return 0
	}
	var sum, instances float64
	for _, t := range typical {
		unusable, demand := free, t.demand
		if space.Fits(demand) {
			unusable = 0
			for _, left := range space.SharedGPUs() {
				if left < cmp.Or(demand[sim.GPU]%sim.Unit, sim.Unit) {
					unusable += left
				}
			}
		}
		sum, instances = sum+float64(float64(unusable)*float64(t.instances)), instances+float64(t.instances)
	}
	return sim.Amount(sum / instances)
}
