// Package sim is the simulator: workloads, clusters, the clock and the event
// loop. It does no I/O and never reads the wall clock, so a run depends on its
// inputs alone.
package sim

import "slices"

// Dense ids, in file order.
type (
	// JobID indexes Workload.Jobs.
	JobID int32
	// TaskID indexes Workload.Tasks.
	TaskID int32
	// ShapeID indexes Workload.Shapes.
	ShapeID int32
)

// Every workload has these three resources first; named ones follow.
const (
	CPU = iota
	Memory
	GPU
)

// A Resource is something that tasks hold while they run.
type Resource struct {
	Name string `json:"name"`
	// Share says that demands are percentages of a machine, not cores or MiB.
	Share bool `json:"share,omitempty"`
}

// A Vector holds an amount for each resource of a workload.
type Vector []Amount

// A Job groups the tasks that one user submitted together.
type Job struct {
	Submit   Time // that of its earliest task
	Deadline Maybe[Time]
	Priority int64 // higher is more urgent
	User     int32 // indexes Workload.Users
	Queue    int32 // indexes Workload.Queues
}

// A Task is a count of like instances. A gang is one instance of many slots.
type Task struct {
	Submit    Time
	Duration  Time
	Estimate  Time // 0 if the trace gives none
	Limit     Time // 0 if there is none
	Job       JobID
	Shape     ShapeID
	Instances int32
}

// Expected is the duration that policies plan with: the estimate, else the
// limit, else the duration.
func (t *Task) Expected() Time {
	switch {
	case t.Estimate > 0:
		return t.Estimate
	case t.Limit > 0:
		return t.Limit
	}
	return t.Duration
}

// A Shape is what an instance asks of the cluster. Tasks of one shape fit in
// the same places. Its demand is kept apart: see Workload.Demand.
type Shape struct {
	Slots  int32 // above 1 for a gang
	Labels int32 // indexes Workload.LabelSets
}

// A Workload is an immutable set of jobs, safe to share between runs.
// Make one with a Builder.
type Workload struct {
	Resources []Resource
	Jobs      []Job
	Tasks     []Task
	Shapes    []Shape
	// Users, Queues and Reservations begin with "", for jobs that name none.
	Users, Queues, Reservations []string
	// LabelSets lists the node labels that tasks accept: a node needs any one
	// of a set. The first set is empty and accepts every node.
	LabelSets [][]string

	demands             []Amount // by shape, then resource
	jobNames, taskNames names
	jobTasks            adjacency
	parents, children   adjacency
	parentBytes         []int64 // parallel to parents.items; nil if all are 0
	order               []TaskID
	onLabels            column[[]LabelDuration]
	recordedStarts      column[Time]
	cpuUsed, memoryUsed column[Amount]
	masters             column[Master]
	reserved            column[int32] // by job: indexes Reservations
	masterTasks         []TaskID      // by job, where masters run; see AsContainers
	clusters            column[*Cluster]
}

// Demand returns what one slot of the shape holds, as the trace gives it.
func (w *Workload) Demand(shape ShapeID) Vector {
	width := len(w.Resources)
	return w.demands[int(shape)*width : (int(shape)+1)*width]
}

// JobName returns the job's id in the trace.
func (w *Workload) JobName(job JobID) string { return w.jobNames.at(int(job)) }

// TaskName returns the task's id within its job.
func (w *Workload) TaskName(task TaskID) string {
	if w.IsMaster(task) {
		return MasterName
	}
	return w.taskNames.at(int(task))
}

// FullName returns "job/task", which names a task in messages.
func (w *Workload) FullName(task TaskID) string {
	return w.JobName(w.Tasks[task].Job) + "/" + w.TaskName(task)
}

// FindJob returns the job with the name.
func (w *Workload) FindJob(name string) (JobID, bool) {
	for job := range JobID(len(w.Jobs)) {
		if w.JobName(job) == name {
			return job, true
		}
	}
	return 0, false
}

// TasksOf returns the job's tasks, in file order.
func (w *Workload) TasksOf(job JobID) []TaskID { return w.jobTasks.at(int(job)) }

// Parents returns the tasks that must end before this one starts.
func (w *Workload) Parents(task TaskID) []TaskID { return w.parents.at(int(task)) }

// Children returns the tasks that wait for this one, in file order.
func (w *Workload) Children(task TaskID) []TaskID { return w.children.at(int(task)) }

// BytesFrom returns the data that a task takes from its i-th parent.
func (w *Workload) BytesFrom(task TaskID, i int) int64 {
	if w.parentBytes == nil {
		return 0
	}
	return w.parentBytes[int(w.parents.starts[task])+i]
}

// OnLabels returns the task's durations on labelled nodes, if it has any.
func (w *Workload) OnLabels(task TaskID) []LabelDuration { return w.onLabels.at(int(task)).Value }

// Edges counts the distinct pairs of parent and child.
func (w *Workload) Edges() int { return len(w.parents.items) }

// ParentsFirst returns every task, each after all its parents.
func (w *Workload) ParentsFirst() []TaskID { return w.order }

// Instances counts the instances of all tasks.
func (w *Workload) Instances() int64 {
	var total int64
	for i := range w.Tasks {
		total += int64(w.Tasks[i].Instances)
	}
	return total
}

// FirstSubmit returns the time at which a run of the workload begins.
func (w *Workload) FirstSubmit() Time {
	if len(w.Jobs) == 0 {
		return 0
	}
	first := Never
	for i := range w.Jobs {
		first = min(first, w.Jobs[i].Submit)
	}
	return first
}

// JobSpec returns the job as it was given to the Builder.
func (w *Workload) JobSpec(id JobID) JobSpec {
	job := &w.Jobs[id]
	return JobSpec{
		Name: w.JobName(id), User: w.Users[job.User], Queue: w.Queues[job.Queue], Reservation: w.ReservationOf(id),
		Priority: job.Priority, Deadline: job.Deadline,
		Master: w.masters.at(int(id)), Cluster: w.clusters.at(int(id)),
	}
}

// ReservationOf returns the name of the job's advance reservation, or "".
func (w *Workload) ReservationOf(id JobID) string {
	return w.Reservations[w.reserved.at(int(id)).Value]
}

// TaskSpec returns the task as it was given to the Builder. Its slices are the
// workload's own: replace them, do not write to them.
func (w *Workload) TaskSpec(id TaskID) TaskSpec {
	task := &w.Tasks[id]
	shape := w.Shapes[task.Shape]
	return TaskSpec{
		Job: task.Job, Name: w.TaskName(id), Submit: task.Submit,
		Duration: task.Duration, Estimate: task.Estimate, Limit: task.Limit,
		Demand: w.Demand(task.Shape), Labels: w.LabelSets[shape.Labels],
		Count: max(task.Instances, shape.Slots), Gang: shape.Slots > 1,
		OnLabels:      w.OnLabels(id),
		RecordedStart: w.recordedStarts.at(int(id)),
		CPUUsed:       w.cpuUsed.at(int(id)), MemoryUsed: w.memoryUsed.at(int(id)),
	}
}

// Select returns a workload of the given jobs alone, with their tasks in file
// order, each passed through edit unless that is nil. Edges from other jobs are
// dropped. It takes time in proportion to what it keeps.
func (w *Workload) Select(jobs []JobID, edit func(TaskID, *TaskSpec)) (*Workload, error) {
	b := newBuilder(slices.Clone(w.Resources))
	jobs = slices.Sorted(slices.Values(jobs))
	var tasks []TaskID
	for _, job := range jobs {
		b.AddJob(w.JobSpec(job))
		tasks = append(tasks, w.TasksOf(job)...)
	}
	slices.Sort(tasks)
	b.w.Tasks, b.w.taskNames.ends = make([]Task, 0, len(tasks)), make([]uint32, 0, len(tasks))
	var task TaskSpec // escapes to edit, so one serves for all
	for child, old := range tasks {
		task = w.TaskSpec(old)
		if edit != nil {
			edit(old, &task)
		}
		job, _ := slices.BinarySearch(jobs, w.Tasks[old].Job)
		task.Job = JobID(job)
		if _, err := b.AddTask(task); err != nil {
			return nil, err
		}
		for i, oldParent := range w.Parents(old) {
			if parent, kept := slices.BinarySearch(tasks, oldParent); kept {
				b.AddEdge(TaskID(parent), TaskID(child), w.BytesFrom(old, i))
			}
		}
	}
	return b.Build()
}
