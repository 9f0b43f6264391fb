package cluster

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"makespanner/internal/limits"
	"makespanner/internal/sim"
)

// By resource, in cores and MiB: Hadoop's smallest container, an ordinary
// application master, and the node into which a cluster for containers is divided.
var (
	containerStep = [...]float64{sim.CPU: 1, sim.Memory: 1024}
	usualMaster   = [...]float64{sim.CPU: 1, sim.Memory: 2048}
	usualNode     = [...]float64{sim.CPU: 16, sim.Memory: 65536}
)

// heartbeatsPerGrant leaves room for bursts, since a node grants one container a second.
const heartbeatsPerGrant = 2

// ProposeForContainers is Propose for YARN's schedulers. It counts demands as the
// containers that they become, and gives real nodes with memory: each holds the
// largest container beside an application master, and there are enough of them
// for their heartbeats to keep up with the requests.
func ProposeForContainers(w *sim.Workload, eachJob bool) sim.Cluster {
	classes, asked := classify(w)
	pace := 0.0 // the part of all the work that is to be done each second
	for r, wanted := range wantedCapacity(w, asked, eachJob) {
		if asked[r] > 0 {
			pace = max(pace, wanted/asked[r])
		}
	}
	counts, seconds := make([]float64, len(w.Shapes)), make([]float64, len(w.Shapes))
	for i := range w.Tasks {
		task := &w.Tasks[i]
		count := float64(float64(task.Instances) * float64(w.Shapes[task.Shape].Slots))
		counts[task.Shape] += count
		seconds[task.Shape] += float64(count * runTime(task))
	}
	master, masters := mastersOf(w, eachJob)
	if classes[""] == nil && masters > 0 {
		classes[""] = &class{} // masters ask for no label
	}
	var c sim.Cluster
	for _, label := range slices.Sorted(maps.Keys(classes)) {
		need, largest, grants := make([]float64, len(w.Resources)), make([]float64, len(w.Resources)), 0.0
		for _, shape := range classes[label].shapes {
			grants += float64(counts[shape] * min(1, pace))
			for r, size := range container(w, shape) {
				need[r] += float64(size * min(seconds[shape]*pace, counts[shape]))
				largest[r] = max(largest[r], size)
			}
		}
		for r := range need {
			need[r] = max(need[r], widest(w, classes[label].shapes, r))
		}
		for r, size := range master {
			if largest[r] += size; label == "" {
				need[r] += float64(size * masters)
			}
		}
		group := containerNodes(w, need, largest, heartbeatsPerGrant*grants, max(1, mostNodes/len(classes)))
		if holdGangs(w, &group, classes[label].shapes); label != "" {
			group.Labels = []string{label}
		}
		c.Groups = append(c.Groups, group)
	}
	return c
}

// container returns what one slot of the shape holds once it is rounded up.
func container(w *sim.Workload, shape sim.ShapeID) []float64 {
	size := make([]float64, len(w.Resources))
	for r, amount := range w.Demand(shape) {
		if size[r] = amount.Units(); w.Resources[r].Share {
			size[r] *= WholeMachine[w.Resources[r].Name].Units() / sim.WholeMachine.Units()
		}
		size[r] = inSteps(r, size[r])
	}
	return size
}

func inSteps(resource int, units float64) float64 {
	if resource >= len(containerStep) {
		return units
	}
	return float64(max(1, math.Ceil(units/containerStep[resource])) * containerStep[resource])
}

// widest returns the most of a resource that one instance or gang holds.
func widest(w *sim.Workload, shapes []sim.ShapeID, resource int) (most float64) {
	for _, shape := range shapes {
		most = max(most, container(w, shape)[resource]*float64(w.Shapes[shape].Slots))
	}
	return most
}

// mastersOf returns the largest application master, and the most that run at
// once if no job waits.
func mastersOf(w *sim.Workload, eachJob bool) (largest [2]float64, most float64) {
	type change struct{ time, by float64 }
	var changes []change
	largest = usualMaster
	for job, path := range criticalPaths(w, false) {
		if master := w.JobSpec(sim.JobID(job)).Master; master.Known {
			largest[sim.CPU] = max(largest[sim.CPU], inSteps(sim.CPU, master.Value.CPU.Units()))
			largest[sim.Memory] = max(largest[sim.Memory], inSteps(sim.Memory, master.Value.Memory.Units()))
			submit := w.Jobs[job].Submit.Seconds()
			changes = append(changes, change{submit, 1}, change{submit + path + 1, -1})
		}
	}
	slices.SortStableFunc(changes, func(a, b change) int { return cmp.Compare(a.time, b.time) })
	running := 0.0
	for _, c := range changes {
		running += c.by
		most = max(most, running)
	}
	if eachJob {
		most = min(most, 1)
	}
	return largest, most
}

// containerNodes divides what is needed among at least so many nodes, and at most limit.
func containerNodes(w *sim.Workload, need, largest []float64, least float64, limit int) sim.NodeGroup {
	nodes := max(1, math.Ceil(least))
	for r, resource := range w.Resources {
		if resource.Share {
			nodes = max(nodes, 2, math.Ceil(need[r]/WholeMachine[resource.Name].Units())) // a task may take a whole node
		} else if r < len(usualNode) {
			nodes = max(nodes, math.Ceil(need[r]/max(usualNode[r], largest[r])))
		}
	}
	group := sim.NodeGroup{Nodes: int(min(nodes, float64(limit))), Capacity: map[string]sim.Amount{}}
	for r, resource := range w.Resources {
		if resource.Share {
			group.Capacity[resource.Name] = WholeMachine[resource.Name]
		} else if largest[r] > 0 {
			group.Capacity[resource.Name] = roundUp(inSteps(r, max(largest[r], min(need[r], mostCapacity)/float64(group.Nodes))))
		}
	}
	return group
}

// holdGangs adds nodes until every gang fits with a node to spare for its master.
func holdGangs(w *sim.Workload, group *sim.NodeGroup, shapes []sim.ShapeID) {
	for _, shape := range shapes {
		slots := float64(w.Shapes[shape].Slots)
		for r, size := range container(w, shape) {
			if room := group.Capacity[w.Resources[r].Name].Units(); slots > 1 && size > 0 && size <= room {
				group.Nodes = max(group.Nodes, int(min(math.Ceil(slots/math.Floor(room/size))+1, float64(limits.Nodes.Default))))
			}
		}
	}
}
