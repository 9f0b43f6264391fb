package cluster

import (
	"maps"
	"math"
	"slices"

	"makespanner/internal/limits"
	"makespanner/internal/sim"
)

const (
	targetLoad = 0.8
	// mostNodes is the size past which a group gets larger nodes instead of more.
	mostNodes = 10_000
	// mostCapacity keeps a group's total, in units, within what a cluster may have.
	mostCapacity = 1e11
)

// WholeMachine is the node on which shares become amounts, and the least size of the
// nodes into which a cluster is divided.
var WholeMachine = map[string]sim.Amount{"cpu": 64 * sim.Unit, "memory": 256 * gibibyte, "gpu": 8 * sim.Unit}

// Propose returns a cluster that holds the largest task, at about 80% offered
// load or, where everything arrives at once, at half the average parallelism
// (work over critical path). With eachJob, it suits the median job alone. Each
// label that tasks need gets a group of nodes. A batch log gets one pool, and so
// does work that all arrives at once, which is how workflows are studied.
func Propose(w *sim.Workload, eachJob bool) sim.Cluster {
	classes, work := classify(w)
	wanted := wantedCapacity(w, work, eachJob)
	if isBatchLog(w) {
		cores := roundUp(max(wanted[sim.CPU], classes[""].widest[sim.CPU]))
		return sim.Cluster{Groups: []sim.NodeGroup{{Nodes: 1, Capacity: map[string]sim.Amount{"cpu": cores}}}}
	}
	limit := max(1, mostNodes/len(classes))
	if (eachJob || arrivalSpan(w) == 0) && !w.Resources[sim.CPU].Share && !w.Resources[sim.Memory].Share {
		limit = 1
	}
	var c sim.Cluster
	for _, label := range slices.Sorted(maps.Keys(classes)) {
		class := classes[label]
		need := slices.Clone(class.widest)
		for r := range need {
			if work[r] > 0 {
				need[r] = max(need[r], min(wanted[r]*(class.work[r]/work[r]), class.total[r], mostCapacity))
			}
		}
		group := class.group(w, need, limit)
		if label != "" {
			group.Labels = []string{label}
		}
		c.Groups = append(c.Groups, group)
	}
	return c
}

// A class sums up the tasks that one group of nodes is sized for. Its slices
// are by resource, in cores, MiB, GPUs or percent of a machine.
type class struct {
	shapes  []sim.ShapeID
	work    []float64
	total   []float64 // if everything ran at once
	largest []float64 // of one slot
	widest  []float64 // of one instance or gang
}

// classify sorts tasks by the first label that they accept, and sums all work.
func classify(w *sim.Workload) (classes map[string]*class, work []float64) {
	vector := func() []float64 { return make([]float64, len(w.Resources)) }
	classes, work = map[string]*class{}, vector()
	byShape := make([]*class, len(w.Shapes))
	for id, shape := range w.Shapes {
		label := ""
		if labels := w.LabelSets[shape.Labels]; len(labels) > 0 {
			label = labels[0]
		}
		if classes[label] == nil {
			classes[label] = &class{work: vector(), total: vector(), largest: vector(), widest: vector()}
		}
		c := classes[label]
		byShape[id], c.shapes = c, append(c.shapes, sim.ShapeID(id))
		for r, amount := range w.Demand(sim.ShapeID(id)) {
			c.largest[r] = max(c.largest[r], amount.Units())
			c.widest[r] = max(c.widest[r], (amount * sim.Amount(shape.Slots)).Units())
		}
	}
	for i := range w.Tasks {
		task := &w.Tasks[i]
		c := byShape[task.Shape]
		slots := float64(task.Instances) * float64(w.Shapes[task.Shape].Slots)
		seconds := runTime(task) * slots
		for r, amount := range w.Demand(task.Shape) {
			units := amount.Units()
			own := float64(units * seconds) // the conversions forbid a fused multiply-add
			c.total[r], c.work[r], work[r] = c.total[r]+float64(units*slots), c.work[r]+own, work[r]+own
		}
	}
	return classes, work
}

// group divides the capacity that the class needs among at most limit nodes.
func (c *class) group(w *sim.Workload, need []float64, limit int) sim.NodeGroup {
	// The first resource in use sets the number of nodes, unless a share needs more.
	nodes := 1.0
	if r := slices.IndexFunc(need[:sim.GPU+1], func(units float64) bool { return units > 0 }); r >= 0 && !w.Resources[r].Share {
		nodes = max(1, math.Floor(need[r]/max(c.largest[r], WholeMachine[w.Resources[r].Name].Units())))
	}
	for r, resource := range w.Resources {
		if resource.Share {
			nodes = max(nodes, math.Round(need[r]/sim.WholeMachine.Units()))
		}
	}
	group := sim.NodeGroup{Nodes: int(min(nodes, float64(limit))), Capacity: map[string]sim.Amount{}}
	room := make(sim.Vector, len(need)) // of one node, in the units of demands
	for r, resource := range w.Resources {
		if resource.Share {
			room[r], group.Capacity[resource.Name] = sim.WholeMachine, WholeMachine[resource.Name]
		} else if need[r] > 0 {
			room[r] = roundUp(max(c.largest[r], need[r]/float64(group.Nodes)))
			if r == sim.CPU && w.Resources[sim.Memory].Share {
				room[r] = max(room[r], WholeMachine[resource.Name]) // shares are of a whole machine
			}
			if r == sim.Memory && room[r] > 8*gibibyte {
				room[r] = (room[r] + gibibyte - 1) / gibibyte * gibibyte
			}
			group.Capacity[resource.Name] = room[r]
		}
	}
	if len(group.Capacity) == 0 {
		group.Capacity["cpu"] = sim.Unit
	}
	// A gang's slots do not fill nodes exactly, so it may need a few more.
	for _, shape := range c.shapes {
		slots := sim.Amount(w.Shapes[shape].Slots)
		for r, amount := range w.Demand(shape) {
			if amount > 0 && amount <= room[r] {
				each := room[r] / amount
				group.Nodes = max(group.Nodes, int(min((slots+each-1)/each, sim.Amount(limits.Nodes.Default))))
			}
		}
	}
	return group
}

// wantedCapacity returns the whole cluster's size by resource, before any task's size is considered.
func wantedCapacity(w *sim.Workload, work []float64, eachJob bool) []float64 {
	if eachJob {
		return medianJobCapacity(w)
	}
	seconds := targetLoad * arrivalSpan(w)
	if seconds == 0 {
		seconds = 2 * slices.Max(criticalPaths(w, true))
	}
	wanted := make([]float64, len(work))
	for r := range work {
		if seconds > 0 {
			wanted[r] = work[r] / seconds
		}
	}
	return wanted
}

func medianJobCapacity(w *sim.Workload) []float64 {
	work := make([]float64, len(w.Resources))
	samples := make([][]float64, len(w.Resources))
	for job, path := range criticalPaths(w, false) {
		clear(work)
		for _, task := range w.TasksOf(sim.JobID(job)) {
			addDemand(work, w, &w.Tasks[task], runTime(&w.Tasks[task]))
		}
		for r := range work {
			if work[r] > 0 {
				samples[r] = append(samples[r], work[r]/path/2)
			}
		}
	}
	medians := make([]float64, len(samples))
	for r, sample := range samples {
		if slices.Sort(sample); len(sample) > 0 {
			medians[r] = sample[len(sample)/2]
		}
	}
	return medians
}

// criticalPaths returns the seconds of the longest chain that ends in each job.
func criticalPaths(w *sim.Workload, acrossJobs bool) []float64 {
	paths, ends := make([]float64, len(w.Jobs)), make([]float64, len(w.Tasks))
	for _, id := range w.ParentsFirst() {
		task := &w.Tasks[id]
		for _, parent := range w.Parents(id) {
			if acrossJobs || w.Tasks[parent].Job == task.Job {
				ends[id] = max(ends[id], ends[parent])
			}
		}
		ends[id] += runTime(task)
		paths[task.Job] = max(paths[task.Job], ends[id])
	}
	return paths
}

// isBatchLog reports whether the workload is gangs of one-core slots, which
// are scheduled by their number of cores alone.
func isBatchLog(w *sim.Workload) bool {
	if w.Resources[sim.CPU].Share || len(w.LabelSets) > 1 {
		return false
	}
	hasGang := false
	for id, shape := range w.Shapes {
		demand := w.Demand(sim.ShapeID(id))
		if demand[sim.CPU] != sim.Unit || slices.Max(demand[sim.GPU:]) > 0 {
			return false
		}
		hasGang = hasGang || shape.Slots > 1
	}
	return hasGang && !w.Resources[sim.Memory].Share
}

func roundUp(units float64) sim.Amount {
	return sim.Amount(math.Ceil(min(units, mostCapacity))) * sim.Unit
}
