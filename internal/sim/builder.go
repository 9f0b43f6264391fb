package sim

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"makespanner/internal/sim/index"
)

// Limits on one task, which keep the engine's sums inside 64 bits.
const (
	// MaxTime is the latest submit time and the longest span: about 3,000 years.
	MaxTime = 100_000_000_000 * Second
	// MaxDemand is the most of a resource that one instance or gang may hold.
	MaxDemand = 1_000_000_000 * Unit
)

// A JobSpec describes a job to a Builder.
type JobSpec struct {
	Name, User, Queue string
	Reservation       string // the advance reservation that it runs in, under YARN
	Priority          int64
	Deadline          Maybe[Time] // an instant, not a span
	Master            Maybe[Master]
	// Cluster is for a job that is a problem of its own, such as a PSPLIB instance.
	Cluster Maybe[*Cluster]
}

// A Master is the demand of a YARN job's application master.
type Master struct{ CPU, Memory Amount }

// A TaskSpec describes a task to a Builder.
type TaskSpec struct {
	Job      JobID
	Name     string
	Submit   Time
	Duration Time
	Estimate Time     // 0 for none
	Limit    Time     // 0 for none
	Demand   Vector   // of one instance, or one slot of a gang; what is left off is 0
	Count    int32    // instances, or slots of a gang; 0 means 1
	Gang     bool     // the Count slots start and stop together
	Labels   []string // the node must have one of these; none for any node
	// OnLabels gives other durations on nodes with certain labels, where speed
	// then plays no part. The first that a node has applies.
	OnLabels []LabelDuration

	// What the trace measured. None of it changes a simulation.
	RecordedStart       Maybe[Time]
	CPUUsed, MemoryUsed Maybe[Amount]
}

// A LabelDuration is how long a task takes on nodes with the label.
type LabelDuration struct {
	Label    string
	Duration Time
}

// Matches ignores letter case, as the label comes from a column's title.
func (d LabelDuration) Matches(label string) bool { return strings.EqualFold(d.Label, label) }

// A CycleError reports tasks that wait for one another.
type CycleError struct {
	// Tasks lists the cycle: each waits for the next, and the last for the first.
	Tasks []TaskID
	names []string
}

func (e *CycleError) Error() string {
	const shown = 12
	names := e.names
	if len(names) > shown {
		names = append(names[:shown:shown], fmt.Sprintf("… (%d more)", len(names)-shown))
	}
	return "tasks wait for one another in a cycle: " + strings.Join(names, " → ") + " → " + e.names[0]
}

// A Builder assembles a Workload. It copies whatever it is given, so a reader
// may reuse its buffers.
type Builder struct {
	w                        *Workload
	jobNames, taskNames      strings.Builder
	users, queues, labelSets map[string]int32
	reservations             map[string]int32
	shapes                   shapeTable
	demand                   Vector // that of the task being added, with every resource
	edges                    []edge
}

type edge struct {
	parent, child TaskID
	bytes         int64
}

// NewBuilder starts a workload with cpu, memory, gpu and the named resources.
func NewBuilder(named ...string) *Builder {
	var resources []Resource
	for _, name := range append([]string{"cpu", "memory", "gpu"}, named...) {
		resources = append(resources, Resource{Name: name})
	}
	return newBuilder(resources)
}

func newBuilder(resources []Resource) *Builder {
	return &Builder{
		w:     &Workload{Resources: resources, Users: []string{""}, Queues: []string{""}, Reservations: []string{""}, LabelSets: [][]string{nil}},
		users: map[string]int32{}, queues: map[string]int32{}, labelSets: map[string]int32{}, reservations: map[string]int32{},
		demand: make(Vector, len(resources)),
	}
}

// Grow makes room for factor times the jobs, tasks and shapes that have been added.
func (b *Builder) Grow(factor float64) {
	w := b.w
	w.Jobs, w.jobNames.ends = Grown(w.Jobs, factor), Grown(w.jobNames.ends, factor)
	w.Tasks, w.taskNames.ends = Grown(w.Tasks, factor), Grown(w.taskNames.ends, factor)
	w.recordedStarts, w.cpuUsed, w.memoryUsed = Grown(w.recordedStarts, factor), Grown(w.cpuUsed, factor), Grown(w.memoryUsed, factor)
	w.Shapes, w.demands = Grown(w.Shapes, factor), Grown(w.demands, factor)
	for _, text := range []*strings.Builder{&b.jobNames, &b.taskNames} {
		text.Grow(int((factor - 1) * float64(text.Len())))
	}
}

// UseShares declares that demands for the resource are parts of WholeMachine.
func (b *Builder) UseShares(resource int) { b.w.Resources[resource].Share = true }

// AddJob adds a job, which must be given at least one task.
func (b *Builder) AddJob(spec JobSpec) JobID {
	w := b.w
	id := JobID(len(w.Jobs))
	w.Jobs = push(w.Jobs, Job{
		Submit: Never, Deadline: spec.Deadline, Priority: spec.Priority,
		User: intern(b.users, &w.Users, spec.User), Queue: intern(b.queues, &w.Queues, spec.Queue),
	})
	b.jobNames.WriteString(spec.Name)
	w.jobNames.ends = push(w.jobNames.ends, uint32(b.jobNames.Len()))
	w.masters.set(int(id), spec.Master)
	w.reserved.set(int(id), Maybe[int32]{Value: intern(b.reservations, &w.Reservations, spec.Reservation), Known: spec.Reservation != ""})
	w.clusters.set(int(id), spec.Cluster)
	return id
}

// AddTask adds a task, or says which of its values is out of range.
func (b *Builder) AddTask(spec TaskSpec) (TaskID, error) {
	w := b.w
	if err := b.checkRanges(&spec); err != nil {
		return 0, err
	}
	if uint64(b.jobNames.Len())+uint64(b.taskNames.Len())+uint64(len(spec.Name)) > math.MaxUint32 {
		return 0, errors.New("the names of jobs and tasks add up to more than 4 GiB; shorten them")
	}
	instances, slots := max(spec.Count, 1), int32(1)
	if spec.Gang {
		instances, slots = 1, instances
	}
	id := TaskID(len(w.Tasks))
	w.Tasks = push(w.Tasks, Task{
		Job: spec.Job, Submit: spec.Submit, Instances: instances,
		Duration: spec.Duration, Estimate: spec.Estimate, Limit: spec.Limit,
		Shape: b.shape(spec.Demand, Shape{slots, b.labelSet(spec.Labels)}),
	})
	w.Jobs[spec.Job].Submit = min(w.Jobs[spec.Job].Submit, spec.Submit)
	b.taskNames.WriteString(spec.Name)
	w.taskNames.ends = push(w.taskNames.ends, uint32(b.taskNames.Len()))
	if len(spec.OnLabels) > 0 {
		w.onLabels.set(int(id), Some(slices.Clone(spec.OnLabels)))
	}
	w.recordedStarts.set(int(id), spec.RecordedStart)
	w.cpuUsed.set(int(id), spec.CPUUsed)
	w.memoryUsed.set(int(id), spec.MemoryUsed)
	return id, nil
}

// AddEdge makes child wait for every instance of parent, and take the given
// bytes from it. Of an edge given twice, the one with more bytes is kept.
func (b *Builder) AddEdge(parent, child TaskID, bytes int64) {
	b.edges = push(b.edges, edge{parent, child, bytes})
}

// Build finishes the workload. It returns a *CycleError if tasks wait for one
// another. The Builder must not be used afterwards.
func (b *Builder) Build() (*Workload, error) {
	w := b.w
	if max(b.jobNames.Len(), b.taskNames.Len()) > math.MaxUint32 {
		return nil, errors.New("the names of jobs or tasks take more than 4 GiB; shorten them")
	}
	w.jobNames.text, w.taskNames.text = b.jobNames.String(), b.taskNames.String()
	for job := range JobID(len(w.Jobs)) {
		if w.Jobs[job].Submit == Never {
			return nil, fmt.Errorf("job %q has no task", w.JobName(job))
		}
	}
	w.jobTasks = groupBy(len(w.Jobs), len(w.Tasks), func(i int) (int, TaskID) {
		return int(w.Tasks[i].Job), TaskID(i)
	})
	w.link(b.edges)
	if err := w.sortParentsFirst(); err != nil {
		return nil, err
	}
	return w, nil
}

func (b *Builder) checkRanges(spec *TaskSpec) error {
	if spec.Submit < -MaxTime || spec.Submit > MaxTime {
		return fmt.Errorf("submit time %v s is beyond %v s; check its unit", spec.Submit, MaxTime)
	}
	for i, span := range [...]Time{spec.Duration, spec.Estimate, spec.Limit} {
		if span < 0 || span > MaxTime {
			name := [...]string{"duration", "estimate", "limit"}[i]
			return fmt.Errorf("%s is %v s, but must be between 0 and %v s", name, span, MaxTime)
		}
	}
	for _, on := range spec.OnLabels {
		if on.Duration < 0 || on.Duration > MaxTime {
			return fmt.Errorf("the duration on %s is %v s, but must be between 0 and %v s", on.Label, on.Duration, MaxTime)
		}
	}
	if spec.Count < 0 {
		return fmt.Errorf("count is %d, but must be positive", spec.Count)
	}
	most := MaxDemand
	if spec.Gang && spec.Count > 1 {
		most /= Amount(spec.Count)
	}
	for resource, amount := range spec.Demand {
		if amount < 0 || amount > most {
			return fmt.Errorf("%s is %v, but must be between 0 and %v", b.w.Resources[resource].Name, amount, most)
		}
	}
	return nil
}

func (b *Builder) labelSet(labels []string) int32 {
	if len(labels) == 0 {
		return 0
	}
	key := strings.Join(slices.Compact(slices.Sorted(slices.Values(labels))), "\x00")
	id, seen := b.labelSets[key]
	if !seen {
		key = strings.Clone(key)
		id = int32(len(b.w.LabelSets))
		b.labelSets[key] = id
		b.w.LabelSets = append(b.w.LabelSets, strings.Split(key, "\x00"))
	}
	return id
}

func intern(ids map[string]int32, list *[]string, name string) int32 {
	if name == "" {
		return 0
	}
	id, seen := ids[name]
	if !seen {
		name = strings.Clone(name)
		id = int32(len(*list))
		ids[name] = id
		*list = append(*list, name)
	}
	return id
}

func (w *Workload) link(edges []edge) {
	edges = distinct(edges)
	w.parents = groupBy(len(w.Tasks), len(edges), func(i int) (int, TaskID) { return int(edges[i].child), edges[i].parent })
	w.children = groupBy(len(w.Tasks), len(edges), func(i int) (int, TaskID) { return int(edges[i].parent), edges[i].child })
	for i, e := range edges {
		if e.bytes > 0 {
			if w.parentBytes == nil {
				w.parentBytes = make([]int64, len(edges))
			}
			w.parentBytes[i] = e.bytes
		}
	}
}

// distinct orders edges by child, then parent, and keeps the largest of each pair.
func distinct(edges []edge) []edge {
	pairs, inOrder := make([]int64, len(edges)), true
	for i, e := range edges {
		pairs[i] = int64(e.child)<<32 | int64(e.parent)
		inOrder = inOrder && (i == 0 || pairs[i-1] < pairs[i])
	}
	if inOrder {
		return edges
	}
	kept := make([]edge, 0, len(edges))
	for _, i := range index.Order(pairs) {
		e := edges[i]
		if last := len(kept) - 1; last >= 0 && kept[last].child == e.child && kept[last].parent == e.parent {
			kept[last].bytes = max(kept[last].bytes, e.bytes)
		} else {
			kept = append(kept, e)
		}
	}
	return kept
}

// sortParentsFirst is Kahn's algorithm.
func (w *Workload) sortParentsFirst() error {
	blockers := make([]int32, len(w.Tasks))
	w.order = make([]TaskID, 0, len(w.Tasks))
	for task := range TaskID(len(w.Tasks)) {
		if blockers[task] = int32(len(w.Parents(task))); blockers[task] == 0 {
			w.order = append(w.order, task)
		}
	}
	for i := 0; i < len(w.order); i++ {
		for _, child := range w.Children(w.order[i]) {
			if blockers[child]--; blockers[child] == 0 {
				w.order = append(w.order, child)
			}
		}
	}
	if len(w.order) < len(w.Tasks) {
		return w.findCycle(blockers)
	}
	return nil
}

// findCycle climbs from a blocked task through blocked parents until one repeats.
func (w *Workload) findCycle(blockers []int32) *CycleError {
	task := TaskID(slices.IndexFunc(blockers, func(n int32) bool { return n > 0 }))
	var path []TaskID
	for seen := map[TaskID]bool{}; !seen[task]; {
		seen[task] = true
		path = append(path, task)
		parents := w.Parents(task)
		task = parents[slices.IndexFunc(parents, func(p TaskID) bool { return blockers[p] > 0 })]
	}
	cycle := &CycleError{Tasks: path[slices.Index(path, task):]}
	for _, member := range cycle.Tasks {
		cycle.names = append(cycle.names, w.FullName(member))
	}
	return cycle
}
