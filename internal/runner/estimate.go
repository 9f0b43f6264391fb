package runner

import (
	"math"

	"makespanner/internal/analysis"
	"makespanner/internal/policy"
	"makespanner/internal/sim"
	"makespanner/internal/spec"
	"makespanner/internal/trace"
)

// Bytes of memory, rounded up from the peaks of real and generated traces.
const (
	// Of a parsed trace.
	perJob, perTask, perEdge = 64, 80, 24
	perRecord                = 48 // a task's recorded start and usage
	// Reading takes this many times the trace that it makes, or the file before the trace is known.
	readingPerTraceByte, readingPerFileByte = 2, 8

	// Of a run, besides its trace.
	perRun, perNode            = 4 << 20, 1000
	perInstance, perPlacement  = 70, 60
	perShape                   = 400
	perStep, perStepOfResource = 20, 10
	perContainer               = 1500 // more, under YARN
	perSummary                 = 1500 // of a job that runs alone

	perReplayItem = 120 // a task or a placement, with what is derived from it
)

func traceBytes(jobs, tasks, edges, recorded int64) int64 {
	return jobs*perJob + tasks*perTask + edges*perEdge + recorded*perRecord
}

func sizeOfFacts(f trace.Facts) int64 { return traceBytes(f.Jobs, f.Tasks, f.Edges, f.RecordedStarts) }

func sizeOfTrace(t *trace.Trace) int64 {
	w, recorded := t.Workload, 0
	if len(w.Tasks) > 0 && w.RecordedStart(0).Known {
		recorded = len(w.Tasks)
	}
	return traceBytes(int64(len(w.Jobs)), int64(len(w.Tasks)), int64(w.Edges()), int64(recorded))
}

func bytesOfReplay(r *analysis.Replay) int64 { return int64(sizeOfReplay(r)) * perReplayItem }

// estimate returns the bytes that a run takes besides its trace.
func estimate(t *trace.Trace, s spec.Spec, recordSteps bool) int64 {
	w := t.Workload
	var nodes float64
	for _, group := range s.Cluster.Groups {
		nodes += float64(group.Nodes)
	}
	each := float64(perInstance)
	if recordSteps { // one as it starts and one as it ends
		each += 2 * float64(perStep+perStepOfResource*len(w.Resources))
	}
	if policy.IsYARN(s.Policy) {
		each += perContainer
	}
	nodesPerCore := nodes / s.Cluster.Total("cpu").Units()

	var all, largest, jobs, tasks float64
	forJobsOf(w, s, func(job sim.JobID) {
		var bytes float64
		for _, id := range w.TasksOf(job) {
			task, spread := &w.Tasks[id], 1.0
			if slots := float64(w.Shapes[task.Shape].Slots); slots > 1 && nodesPerCore > 0 { // a gang has a placement on each node
				spread = min(slots, nodes, 1+slots*w.Demand(task.Shape)[sim.CPU].Units()*nodesPerCore)
			}
			bytes += float64(task.Instances) * (each + spread*perPlacement)
			tasks++
		}
		all, largest, jobs = all+bytes, max(largest, bytes), jobs+1
	})
	if s.EachJob {
		all = largest + jobs*perSummary
	}
	kept := tasks / float64(max(len(w.Tasks), 1))
	return int64(min(math.MaxInt64/4, perRun+nodes*perNode+all+kept*(float64(len(w.Shapes))*perShape+copies(s)*float64(sizeOfTrace(t)))))
}

// forJobsOf visits the jobs that the spec runs. If it is at fault, the run will say so.
func forJobsOf(w *sim.Workload, s spec.Spec, visit func(sim.JobID)) {
	switch {
	case s.Job != "":
		if job, found := w.FindJob(s.Job); found {
			visit(job)
		}
	case s.Transforms.DropsJobs():
		jobs, _ := s.Transforms.Choose(w, s.Seed)
		for _, job := range jobs {
			visit(job)
		}
	default:
		for job := range sim.JobID(len(w.Jobs)) {
			visit(job)
		}
	}
}

// copies is how many times over the transforms hold what they keep of a trace.
func copies(s spec.Spec) (count float64) {
	if s.Transforms.DropsJobs() {
		count += readingPerTraceByte // it is built anew
	}
	if s.Transforms.MovesTimes() || s.Transforms.Estimates != "" {
		count++
	}
	return count
}
