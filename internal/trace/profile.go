package trace

import (
	"encoding/binary"
	"slices"
	"sort"

	"makespanner/internal/cluster"
	"makespanner/internal/sim"
)

// A Profile is what a trace's page shows beyond its Facts. It is small, so a large trace need not be read to show it.
type Profile struct {
	// Cluster and Origin are the DefaultCluster's, and Load is what the trace offers it, by resource.
	Cluster sim.Cluster
	Origin  string
	Load    map[string]float64
	// Graphs names the first jobs that have dependencies.
	Graphs     []string
	Histograms Histograms
}

// Profile goes through the trace's tasks.
func (t *Trace) Profile() *Profile {
	const mostGraphs = 200
	w := t.Workload
	nodes, origin := t.DefaultCluster(false)
	p := &Profile{Cluster: nodes, Origin: origin, Histograms: HistogramsOf(w)}
	if origin != ClusterOfJobs {
		p.Load = cluster.OfferedLoad(w, nodes)
	}
	hasParents := func(task sim.TaskID) bool { return len(w.Parents(task)) > 0 }
	for job := sim.JobID(0); w.Edges() > 0 && int(job) < len(w.Jobs) && len(p.Graphs) < mostGraphs; job++ {
		if slices.ContainsFunc(w.TasksOf(job), hasParents) {
			p.Graphs = append(p.Graphs, w.JobName(job))
		}
	}
	return p
}

// Arrivals is when jobs were submitted, from the first submit on, in order and in a byte or two each.
type Arrivals struct {
	Last    sim.Time
	Batches []ArrivalBatch
}

// An ArrivalBatch has arrivalBatch times, unless it is the last, as a varint for the gap before each.
type ArrivalBatch struct {
	First sim.Time
	Unit  sim.Time // of the gaps
	Gaps  []byte
}

const arrivalBatch = 4096

// ArrivalsOf goes through the workload's jobs.
func ArrivalsOf(w *sim.Workload) *Arrivals {
	first, times := w.FirstSubmit(), make([]sim.Time, len(w.Jobs))
	for i := range w.Jobs {
		times[i] = w.Jobs[i].Submit - first
	}
	slices.Sort(times)
	a := &Arrivals{}
	for times := range slices.Chunk(times, arrivalBatch) {
		batch := ArrivalBatch{First: times[0], Unit: sim.Millisecond}
		if slices.ContainsFunc(times, func(t sim.Time) bool { return t%sim.Millisecond != 0 }) {
			batch.Unit = sim.Microsecond
		}
		a.Last = batch.First
		for _, t := range times {
			batch.Gaps, a.Last = binary.AppendUvarint(batch.Gaps, uint64((t-a.Last)/batch.Unit)), t
		}
		a.Batches = append(a.Batches, batch)
	}
	return a
}

// Before counts the jobs that arrived less than so many seconds after the first.
func (a *Arrivals) Before(seconds float64) int {
	i := sort.Search(len(a.Batches), func(i int) bool { return a.Batches[i].First.Seconds() >= seconds }) - 1
	if i < 0 {
		return 0
	}
	for count, t, gaps := i*arrivalBatch, a.Batches[i].First, a.Batches[i].Gaps; ; count++ {
		gap, size := binary.Uvarint(gaps)
		if t += sim.Time(gap) * a.Batches[i].Unit; size <= 0 || t.Seconds() >= seconds {
			return count
		}
		gaps = gaps[size:]
	}
}
