package analysis

import (
	"iter"

	"makespanner/internal/sim"
)

// A Stay is what a placement held on its node, in all its slots.
type Stay struct {
	Start, End sim.Time
	Node       sim.NodeID
	Slots      int32
	// Used is as the trace measured it or, failing that, as allocated.
	Allocated, Used sim.Vector
}

// NewStay has room for so many resources.
func NewStay(resources int) *Stay {
	return &Stay{Allocated: make(sim.Vector, resources), Used: make(sim.Vector, resources)}
}

// Set makes the stay that of a placement.
func (s *Stay) Set(p *sim.Problem, placed *sim.Placement) {
	s.Start, s.End, s.Node, s.Slots = placed.Start, placed.End, placed.Node, placed.Slots
	slots := sim.Amount(placed.Slots)
	for r, amount := range p.Demand(p.Tasks[placed.Task].Shape) {
		s.Allocated[r], s.Used[r] = amount*slots, amount*slots
	}
	cpu, memory := p.Measured(placed.Task)
	if cpu.Known {
		s.Used[sim.CPU] = cpu.Value * slots
	}
	if memory.Known {
		s.Used[sim.Memory] = memory.Value * slots
	}
}

// An Outline is what a look at a run's nodes must know of its tasks as a whole.
type Outline struct {
	Begin sim.Time // the first submit
	// MeasuredCPU and MeasuredMemory say that the trace has the real usage of some task.
	MeasuredCPU, MeasuredMemory bool
	Demanded                    []bool // by resource
	Edges                       int
}

// OutlineOf goes through the problem's tasks.
func OutlineOf(p *sim.Problem) Outline {
	o := Outline{Begin: p.FirstSubmit(), Edges: p.Edges()}
	for task := range p.OwnTasks() {
		cpu, memory := p.Measured(task)
		o.MeasuredCPU, o.MeasuredMemory = o.MeasuredCPU || cpu.Known, o.MeasuredMemory || memory.Known
	}
	for r := range p.Resources {
		o.Demanded = append(o.Demanded, p.Demands(r))
	}
	return o
}

// An Archive reads the parts of a large run that are asked for. Once a read fails it gives nothing more.
type Archive interface {
	Outline() Outline
	// Stays yields, in no order, those on the nodes that end after from and have started by to. Each overwrites the last.
	Stays(nodes []sim.NodeID, from, to sim.Time) iter.Seq[*Stay]
	// Means divides all nodes into equal rows, and a range of time into equal columns. It returns nil
	// where it has no such rows, or where reading the stays is quick enough.
	Means(resource int, from, to sim.Time, rows, columns int) *Means
	// Err returns the failure, if there was one.
	Err() error
}

// Means holds sums over each row's nodes, as means over each column's time.
type Means struct {
	Allocated, Used [][]float64 // by row, then column
	// Estimated says that some columns' edges fell between the stored instants.
	Estimated bool
}
