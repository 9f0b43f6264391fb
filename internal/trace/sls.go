package trace

import (
	"cmp"
	"math"
	"strconv"

	"makespanner/internal/limits"
	"makespanner/internal/sim"
)

var (
	defaultContainer = reason{"default-container", "no vcores or no memory, so SLS's default of 1 core or 1,024 MiB is asked for"}
	noJobStart       = reason{"no-submit", "no job.start.ms, taken as 0"}
)

// An slsObject is a job, or the size of the cluster.
type slsObject struct {
	name, user, queue                              jsonName
	nodes, start, count, masterCores, masterMemory jsonNumber
	tasks                                          []mapReduceTask
}

type slsTask struct {
	Count       jsonNumber `json:"count"`
	Start       jsonNumber `json:"container.start.ms"`
	End         jsonNumber `json:"container.end.ms"`
	Duration    jsonNumber `json:"container.duration.ms"`
	OldDuration jsonNumber `json:"duration.ms"`
	Delay       jsonNumber `json:"container.request.delay"`
	Cores       jsonNumber `json:"container.vcores"`
	Memory      jsonNumber `json:"container.memory-mb"`
	GPUs        jsonNumber `json:"container.yarn.io/gpu"`
}

// detectSLS also claims SYNTH files, so that reading can say why they are no trace.
func detectSLS(head string) bool { return hasJSONKey(head, "job.tasks", "job.start.ms", "job_classes") }

type slsReader struct {
	*jsonStream
	report  *Report
	builder mapReduceBuilder
	cluster *sim.Cluster
	jobs    int
}

func readSLS(in *input) (*Trace, error) {
	if hasJSONKey(in.head, "job_classes") {
		return nil, &Error{Reason: "this is a SYNTH file of the YARN Scheduler Load Simulator, which holds distributions and no jobs; " +
			"give an SLS or Rumen trace, or use makespanner generate"}
	}
	r := &slsReader{jsonStream: openJSON(in), report: in.report, builder: mapReduceBuilder{Builder: sim.NewBuilder()}}
	if err := r.records(r.readObject); err != nil {
		return nil, err
	}
	r.report.note("Each job's application master is kept beside its tasks, and is not counted among them. The file has no dependencies, so reduces do not wait for maps, as they would in SLS.")
	w, err := r.builder.Build()
	return &Trace{Workload: w, Cluster: r.cluster}, err
}

func (r *slsReader) readObject() error {
	var o slsObject
	line := r.line()
	fields := map[string]any{
		"num.nodes": &o.nodes, "job.id": &o.name, "job.user": &o.user, "job.queue.name": &o.queue,
		"job.start.ms": &o.start, "job.count": &o.count, "am.vcores": &o.masterCores, "am.memory-mb": &o.masterMemory,
	}
	err := r.object(func(name string) error {
		if name != "job.tasks" {
			return r.decodeOrSkip(fields[name])
		}
		return r.array(decoding(r.jsonStream, func(task *slsTask, line int) error { return r.readTask(&o, task, line) }))
	})
	switch {
	case err != nil:
		return err
	case len(o.tasks) == 0 && !o.nodes.Known:
		return &Error{Line: line, Column: "job.tasks", Reason: "the job has no tasks; add one, or remove the job"}
	case o.nodes.Known:
		if o.nodes.Value > float64(limits.Nodes.Value()) {
			return tooManyNodes(line)
		}
		nodes, err := o.nodes.count(math.MaxInt32, line, "num.nodes")
		if err != nil {
			return err
		}
		capacity := map[string]sim.Amount{"cpu": slsNodeCores * sim.Unit, "memory": slsNodeMemory * sim.Unit}
		r.cluster = &sim.Cluster{Groups: []sim.NodeGroup{{Nodes: int(nodes), Capacity: capacity}}}
		r.report.note("The file gives the number of nodes alone; each has SLS's default of 10 cores and 10 GiB.")
	}
	return r.addJobs(&o, line)
}

func (r *slsReader) readTask(job *slsObject, task *slsTask, line int) error {
	r.report.Records++
	duration := task.Duration
	if !duration.Known {
		duration = task.OldDuration
	}
	if task.Start.Known && task.End.Known {
		duration = duration.or(task.End.Value - task.Start.Value)
	}
	if !duration.Known {
		return &Error{Line: line, Reason: "the task has no duration; give container.duration.ms, or container.start.ms and container.end.ms"}
	}
	if !task.Cores.Known || !task.Memory.Known {
		r.report.assume(defaultContainer, line)
	}
	count, err := task.Count.or(1).count(math.MaxInt32, line, "count")
	job.tasks = append(job.tasks, mapReduceTask{line: line, TaskSpec: sim.TaskSpec{
		Name: strconv.Itoa(len(job.tasks) + 1), Count: count, Duration: duration.time(sim.Millisecond),
		Submit:        max(task.Delay.time(sim.Millisecond), 0), // until the job's start is known
		Demand:        sim.Vector{task.Cores.or(slsContainerCores).amount(), task.Memory.or(slsContainerMemory).amount(), task.GPUs.amount()},
		RecordedStart: sim.Maybe[sim.Time]{Value: task.Start.time(sim.Millisecond), Known: task.Start.Known},
	}})
	return err
}

// addJobs adds job.count copies. As in SLS, copies and jobs without an id are numbered from 0.
func (r *slsReader) addJobs(o *slsObject, line int) error {
	if len(o.tasks) == 0 {
		return nil
	}
	if o.count.Value = max(o.count.Value, 1); o.count.Value*float64(len(o.tasks)) > float64(limits.Tasks.Value()) {
		return &Error{Line: line, Column: "job.count", Reason: limits.Tasks.Refusal("the copies would have more than %s tasks")}
	}
	copies, err := o.count.count(math.MaxInt32, line, "job.count")
	if !o.start.Known {
		r.report.assume(noJobStart, line)
	}
	for i := range o.tasks {
		o.tasks[i].Submit += o.start.time(sim.Millisecond)
	}
	master := sim.Master{CPU: o.masterCores.or(slsContainerCores).amount(), Memory: o.masterMemory.or(slsContainerMemory).amount()}
	if min(master.CPU, master.Memory) < 0 || max(master.CPU, master.Memory) > sim.MaxDemand {
		return &Error{Line: line, Reason: "am.vcores or am.memory-mb is negative or too large"}
	}
	job := sim.JobSpec{Name: string(o.name), User: string(cmp.Or(o.user, "default")), Queue: string(o.queue), Master: sim.Some(master)}
	for ; err == nil && copies > 0; copies-- {
		if o.name == "" || o.count.Value > 1 {
			job.Name = strconv.Itoa(r.jobs)
		}
		r.jobs++
		err = r.builder.add(job, o.tasks, line)
	}
	return err
}
