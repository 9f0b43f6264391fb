package store

import (
	"context"
	_ "embed" // for the schema
	"slices"
	"strconv"

	"makespanner/internal/analysis"
	"makespanner/internal/cores"
	"makespanner/internal/policy/yarn"
	"makespanner/internal/sim"
	"makespanner/internal/spec"
)

//go:embed result.sql
var resultSchema string

// WriteResult writes a run, whose steps were recorded, as a result file. The
// file appears whole or not at all, and replaces any that is at the path.
func WriteResult(ctx context.Context, path string, s spec.Spec, run *analysis.Run) error {
	p, steps := run.Problem, &run.Result.Steps
	end, columns := steps.Last(), stepColumns(p, steps)
	drawn := chooseLanes(len(p.Nodes), run.Result.Placements)
	meta := map[string]any{"spec": s, "summary": run.Summary, "start": steps.Start, "end": end}
	if drawn.Nodes != nil {
		meta["lanes"] = drawn
	}
	schema := resultSchema + addStepColumns(columns) + drawn.index()
	copied := len(run.Result.Placements) >= shortcutSizes.large
	if copied {
		schema += longestSchema
	}
	var placedIn []string
	log, _ := run.Result.Report.(*yarn.Log)
	if log != nil {
		meta["vcores_count"], placedIn = log.Dominant, log.JobQueues
		schema += queuesSchema
	}
	return writeFile(ctx, path, schema, meta, func(w *writer) {
		// While this goroutine writes the rows of a large run, others work out all the rest.
		large := len(run.Result.Placements) >= shortcutSizes.aside && cores.Spare()
		classes, timeline := cores.Ahead(large, run.Classes), cores.Ahead(large, run.Timeline)
		jobs := run.Jobs()
		shortcuts := &shortcutWriter{jobs: jobs, placedIn: placedIn}
		// These two stay in sequence, as gob numbers types in the order in which the process meets them.
		// The last of the shortcuts takes much memory, so it comes long after the jobs are let go.
		writeParts := w.partsAhead(ctx, large, func(to partSink) error {
			if err := writeReplay(to, run); err != nil {
				return err
			}
			return shortcuts.write(to, run)
		})
		defer writeParts()

		w.writeResources(p, steps)
		w.writeNodes(p)
		w.writeCapacities(p)
		w.writeNodeChanges(run.Result.NodeChanges)
		refusals := w.writeRefusals(run.Result)
		w.writeJobs(run, jobs, refusals, placedIn)
		w.writeCohorts(run.Cohorts(jobs, placedIn))
		w.writeTasks(run, jobs, refusals)
		w.writeDemands(p)
		w.writePlacements(run.Result.Placements)
		magnitudes := drawn.magnitudesOf(run.Result.Placements)
		if w.writeIndex(run.Result.Placements, magnitudes); copied {
			meta["longest"] = w.writeLongest(p, run.Result.Placements, magnitudes)
		}
		distributions := cores.Ahead(large, run.Distributions) // in the memory that the jobs had
		w.writeSteps(p, steps, columns)
		if log != nil {
			w.writeQueues(log, Window{steps.Start, end})
		}
		w.writeRollups()
		meta["classes"], meta["timeline"], meta["distributions"] = classes(), timeline(), distributions()
	})
}

// rowID turns an index into the id that SQLite gave its row.
func rowID[T ~int | ~int32](index T) int64 { return int64(index) + 1 }

func capacityValue(capacity sim.Amount) any {
	if capacity == sim.Unlimited {
		return nil
	}
	return int64(capacity)
}

// seriesOf names the resource's column in steps, or is "" if it needs none.
// Users' own names stay out of SQL.
func seriesOf(p *sim.Problem, steps *sim.Steps, resource int) string {
	switch {
	case resource <= sim.Memory:
		return p.Resources[resource].Name
	case len(steps.End) == 0 || !slices.ContainsFunc(steps.Used[resource], func(used sim.Amount) bool { return used != 0 }):
		return ""
	case resource == sim.GPU:
		return "gpu"
	}
	return "resource_" + strconv.FormatInt(rowID(resource), 10)
}

func unitOf(p *sim.Problem, resource int) string {
	// Shares become amounts only where some node gives them a scale.
	scaled := slices.ContainsFunc(p.Cluster.Groups, func(group sim.NodeGroup) bool {
		capacity := group.Has(p.Resources[resource].Name)
		return capacity != 0 && capacity != sim.Unlimited
	})
	if p.Resources[resource].Share && !scaled {
		return "% of a machine"
	}
	return [...]string{"cores", "MiB", "GPUs", "units"}[min(resource, sim.GPU+1)]
}

func (w *writer) writeResources(p *sim.Problem, steps *sim.Steps) {
	rows := w.Tree("resources", "name", "unit", "capacity", "series")
	for r, resource := range p.Resources {
		rows.Add(resource.Name, unitOf(p, r), capacityValue(p.Capacity[r]), orNull(seriesOf(p, steps, r)))
	}
}

func (w *writer) writeNodes(p *sim.Problem) {
	rows := w.Tree("nodes", "name", "node_group")
	for id, node := range p.Nodes {
		rows.Add(p.NodeName(sim.NodeID(id)), rowID(node.Group))
	}
}

func (w *writer) writeCapacities(p *sim.Problem) {
	rows := w.Tree("capacities", "node_group", "resource_id", "amount")
	for g, group := range p.Cluster.Groups {
		for r, resource := range p.Resources {
			rows.Add(rowID(g), rowID(r), capacityValue(group.Has(resource.Name)))
		}
	}
}

// writeRefusals returns each task's row of refusals, or 0.
func (w *writer) writeRefusals(result *sim.Result) []int32 {
	rows := w.Tree("refusals", "reason")
	byTask := make([]int32, len(result.Outcomes))
	for i, refusal := range result.Refusals {
		rows.Add(refusal.Reason)
		for _, task := range refusal.Tasks {
			byTask[task] = int32(rowID(i))
		}
	}
	return byTask
}

func (w *writer) writeJobs(run *analysis.Run, results []analysis.JobResult, refusals []int32, placedIn []string) {
	p := run.Problem
	rows := w.Tree("jobs", "name", "user", "queue", "placed_in", "tasks", "submit_us", "start_us", "end_us", "wait_us", "outcome", "refusal_id")
	for i, result := range results {
		id, job := sim.JobID(i), &p.Jobs[i]
		var placed, start, end, wait, refusal any
		if placedIn != nil {
			placed = orNull(placedIn[i])
		}
		if result.Ran {
			start, end, wait = int64(result.Start), int64(result.End), int64(result.Wait)
		}
		tasks := p.TasksOf(id)
		if worst := slices.IndexFunc(tasks, func(task sim.TaskID) bool { return run.Result.Outcomes[task] == result.Outcome }); worst >= 0 {
			refusal = orNull(int64(refusals[tasks[worst]]))
		}
		rows.Add(p.JobName(id), orNull(p.Users[job.User]), orNull(p.Queues[job.Queue]), placed, int64(len(tasks)),
			int64(job.Submit), start, end, wait, result.Outcome.String(), refusal)
	}
}

func (w *writer) writeTasks(run *analysis.Run, jobs []analysis.JobResult, refusals []int32) {
	p := run.Problem
	rows := w.Tree("tasks", "job_id", "name", "submit_us", "duration_us", "instances", "shape", "master", "outcome", "refusal_id")
	for id := range sim.TaskID(len(p.Tasks)) {
		task, outcome := &p.Tasks[id], run.Result.Outcomes[id]
		if job := jobs[task.Job]; p.IsMaster(id) && (job.Outcome == sim.Rejected || !job.Ran) {
			outcome = job.Outcome
		}
		rows.Add(rowID(task.Job), p.TaskName(id), int64(task.Submit), int64(task.Duration),
			int64(task.Instances), rowID(task.Shape), flag(p.IsMaster(id)), outcome.String(), orNull(int64(refusals[id])))
	}
}

func (w *writer) writeDemands(p *sim.Problem) {
	rows := w.Tree("demands", "shape", "resource_id", "amount")
	for shape := range sim.ShapeID(len(p.Shapes)) {
		for r, amount := range p.Demand(shape) {
			if amount != 0 {
				rows.Add(rowID(shape), rowID(r), int64(amount))
			}
		}
	}
}

func (w *writer) writePlacements(placements []sim.Placement) {
	rows := w.Tree("placements", "task_id", "instance", "node_id", "slots", "device", "start_us", "end_us", "ending")
	for _, p := range placements {
		rows.Add(rowID(p.Task), int64(p.Instance), rowID(p.Node), int64(p.Slots), orNull(int64(p.Device)),
			int64(p.Start), int64(p.End), p.Ending.String())
	}
}
