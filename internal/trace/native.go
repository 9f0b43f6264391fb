package trace

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"

	"makespanner/internal/sim"
)

// unsubmitted stands for an empty submit time until the job's earliest is known.
const unsubmitted = sim.MaxTime

var (
	noTaskSubmit = reason{"no-submit", "no submit time, taken as the job's earliest or else 0"}
	totalsRow    = reason{"totals", "the totals of the rows above"}

	errCount = errors.New("is not a possible count; write a whole number from 1 to 2,147,483,647")
	errGang  = errors.New("is neither yes nor no, nor a number of slots")
)

type nativeReader struct {
	*table
	nativeColumns
	builder *sim.Builder

	jobs, tasks nameIndex // numbered as the builder numbers them
	jobFacts    jobFactColumns
	owners      nameIndex // users, queues and reservations
	jobSizes    []int32   // tasks so far, kept if tasks have no names
	taskLines   []int32
	durations   sim.Time // their sum so far
	links       links
	demand      sim.Vector

	// amended is set when a later row completes what an earlier one left empty.
	amended bool
}

func readNative(in *input) (*Trace, error) {
	t := openTable(in, nativeHeader(in.head))
	return readTasks(t, t.next)
}

// readTasks reads a table that has native columns, and whose rows next moves through.
func readTasks(t *table, next func() bool) (*Trace, error) {
	r := &nativeReader{table: t}
	r.bind(r.table)
	r.builder = r.newBuilder()
	r.demand = make(sim.Vector, len(r.demands))
	for next() {
		if r.isTotals() {
			r.report.skip(totalsRow, r.line)
		} else {
			r.readRow()
		}
		if factor := r.ahead.growth(len(r.taskLines)); factor > 0 {
			r.grow(factor)
		}
	}
	if r.checkNotDaySerials(r.submit); r.err != nil {
		return nil, r.err
	}
	if err := r.link(); err != nil {
		return nil, err
	}
	w, err := r.builder.Build()
	if cycle, found := errors.AsType[*sim.CycleError](err); found {
		return nil, &Error{Line: int(r.taskLines[cycle.Tasks[0]]), Column: r.parents.title, Reason: cycle.Error()}
	}
	if err == nil && r.amended {
		w, err = r.amend(w)
	}
	return &Trace{Workload: w}, err
}

func (r *nativeReader) grow(factor float64) {
	r.builder.Grow(factor)
	r.jobs.grow(factor)
	r.tasks.grow(factor)
	r.links.grow(factor)
	r.taskLines, r.jobSizes = sim.Grown(r.taskLines, factor), sim.Grown(r.jobSizes, factor)
	r.jobFacts.user = sim.Grown(r.jobFacts.user, factor)
}

// isTotals tells a spreadsheet's row of sums from a task that is named "total".
func (r *nativeReader) isTotals() bool {
	if len(r.taskLines) == 0 || r.text(r.parents) != "" || !r.saysTotal() {
		return false
	}
	if r.value(r.duration) == "" || strings.HasPrefix(r.text(r.duration), "=") {
		return true
	}
	rounding := r.span(r.duration).Value - r.durations
	return max(rounding, -rounding) <= r.durations/1000
}

func (r *nativeReader) readRow() {
	task := sim.TaskSpec{
		Estimate: r.span(r.estimate).Value, Limit: r.span(r.limit).Value,
		RecordedStart: r.instant(r.recordedStart), Labels: splitLabels(r.value(r.label)), Demand: r.demand,
		CPUUsed:    size(r.table, r.cpuUsed, r.demands[sim.CPU].parse),
		MemoryUsed: size(r.table, r.memoryUsed, r.demands[sim.Memory].parse),
	}
	task.Duration, task.OnLabels = r.readDurations()
	r.durations = min(r.durations+task.Duration, sim.MaxTime)
	r.readDemand()
	submit := r.instant(r.submit)
	if task.Submit = submit.Value; !submit.Known && r.submit.present() {
		task.Submit, r.amended = unsubmitted, true
		r.report.assume(noTaskSubmit, r.line)
	}
	task.Count, task.Gang = r.readCount()
	task.Job, task.Name = r.readNames()
	if r.err != nil {
		return
	}
	id, err := addTask(r.builder, &task, r.line)
	r.err, r.taskLines = err, push(r.taskLines, int32(r.line))
	r.links.add(id, r.text(r.parents), r.value(r.parentBytes))
}

func (r *nativeReader) readDemand() {
	var empty *column
	given := false
	for resource, demand := range r.demands {
		amount := size(r.table, demand.column, demand.parse)
		r.demand[resource], given = amount.Value, given || amount.Known
		if !amount.Known && demand.present() {
			empty = cmp.Or(empty, demand.column)
			r.report.assume(demand.empty, r.line)
		}
	}
	if !given {
		r.missing(empty, "every task needs a demand, if only 0")
	}
}

func (r *nativeReader) readCount() (count int32, gang bool) {
	given := r.whole(r.count)
	if given.Known && (given.Value < 1 || given.Value > math.MaxInt32) {
		r.reject(r.count, errCount)
	}
	text := r.value(r.gang)
	if text == "" {
		return int32(given.Value), false
	}
	if yes, understood := parseYesNo(text); understood {
		return int32(given.Value), yes
	}
	switch slots, err := parseWhole(text); {
	case err != nil || slots < 0 || slots > math.MaxInt32:
		r.reject(r.gang, errGang)
	case slots <= 1:
		return int32(given.Value), slots == 1
	case given.Known && given.Value != slots:
		r.fail(r.gang, fmt.Sprintf("the gang has %d slots, but count is %d; give the slots as count, and write yes here", slots, given.Value))
	default:
		return int32(slots), true
	}
	return 0, false
}

// readNames places the row in its job, and names what the file does not.
func (r *nativeReader) readNames() (sim.JobID, string) {
	jobName, taskName := r.text(r.job), r.text(r.task)
	for _, c := range [...]*column{r.job, r.task} {
		if c.present() && r.text(c) == "" {
			r.missing(c, "every row needs a name here")
		}
	}
	switch {
	case r.job.present():
	case r.parents.present():
		jobName = "1"
	case r.task.present():
		jobName = taskName
	default:
		jobName = strconv.Itoa(len(r.taskLines) + 1)
	}
	job, isNew := r.jobs.add(0, jobName)
	r.readJob(job, jobName, isNew)
	if !r.task.present() {
		if isNew {
			r.jobSizes = push(r.jobSizes, 0)
		}
		r.jobSizes[job]++
		taskName = strconv.Itoa(int(r.jobSizes[job]))
	}
	if r.task.present() || r.parents.present() {
		if first, isNew := r.tasks.add(job, taskName); !isNew {
			r.fail(r.task, fmt.Sprintf("task %s of job %s is repeated from line %d; give each task of a job its own name", quote(taskName), quote(jobName), r.taskLines[first]))
		}
	}
	return sim.JobID(job), taskName
}

func splitLabels(text string) []string {
	if text == "" {
		return nil
	}
	var labels []string
	for label := range strings.SplitSeq(text, "|") {
		if label = strings.TrimSpace(label); label != "" {
			labels = append(labels, label)
		}
	}
	return labels
}
