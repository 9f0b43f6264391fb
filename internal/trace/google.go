package trace

import (
	"errors"
	"math"
	"regexp"
	"strconv"
	"strings"

	"makespanner/internal/limits"
	"makespanner/internal/sim"
)

// The types of task event that matter here. Those between them end an attempt
// without finishing the task, or change its request.
const (
	googleSubmit    = 0
	googleSchedule  = 1
	googleFinish    = 4
	googleLastEvent = 8
)

// googleAfterTrace is the time of what happened after the trace; 0 is before it.
const googleAfterTrace = math.MaxInt64

var (
	googleTaskEvents = layout{
		{"time", looksNumber}, {"missing_info", looksNumberOrEmpty}, {"job_id", looksNumber}, {"task_index", looksNumber},
		{"machine_id", looksNumberOrEmpty}, {"event_type", regexp.MustCompile(`^[0-8]([.,]0+)?$`)},
		{"user", regexp.MustCompile(`^[A-Za-z0-9+/]{20,}=*$`)}, {"scheduling_class", looksNumberOrEmpty}, {"priority", looksNumber},
		{"cpu_request", looksNumberOrEmpty}, {"memory_request", looksNumberOrEmpty}, {"disk_space_request", looksNumberOrEmpty},
		{"different_machines_restriction", looksAny},
	}

	noFinish = reason{"no-finish", "a task with no finish event: killed, failed, or running on past these parts"}

	errNotID    = errors.New("is not a whole number in full; a spreadsheet may have rounded it")
	errNotEvent = errors.New("is not an event type of the 2011 trace, which are 0 to 8")
)

// A googleKey is a task's job, by its place in googleReader.jobs, and its index.
type googleKey struct{ job, index int32 }

// A googleTask is what the events so far say of a task. The whole trace has
// tens of millions, so it is small and has no pointers.
type googleTask struct {
	submit, schedule, latest sim.Time // 0 for none
	googleKey
	origin      origin // of its first event
	cpu, memory int32  // as sim.Amount; a whole machine fits

	submitted, scheduled, requested, finished bool
}

type googleReader struct {
	partedTable
	time, job, index, event, user, priority, cpu, memory *column

	jobs       []sim.JobSpec
	jobNumbers map[int64]int32
	tasks      []googleTask
	places     map[googleKey]int32 // in tasks
}

func readGoogle(in *input) (*Trace, error) {
	r := &googleReader{jobNumbers: map[int64]int32{}, places: map[googleKey]int32{}}
	if err := r.readAll(in, googleTaskEvents, r.bind, r.readEvent); err != nil {
		return nil, err
	}
	r.places = nil
	return r.build()
}

func (r *googleReader) bind() {
	r.job, r.index, r.event = r.take("job_id"), r.take("task_index"), r.take("event_type")
	r.user, r.priority = r.take("user"), r.take("priority")
	r.time, r.cpu, r.memory = r.numeric("time"), r.numeric("cpu_request"), r.numeric("memory_request")
}

func (r *googleReader) readEvent() {
	at, event := needed(r.table, r.time, parseMicroseconds), needed(r.table, r.event, parseID)
	if event > googleLastEvent {
		r.reject(r.event, errNotEvent)
	}
	task := r.findTask()
	if r.err != nil || at == googleAfterTrace {
		return
	}
	if at < task.latest {
		r.fail(r.time, "the event is earlier than one above it of the same task; put the rows and the parts in order of time")
	}
	if task.finished {
		return
	}
	switch task.latest = at; event {
	case googleSubmit:
		if !task.submitted {
			task.submit, task.submitted = at, true
		}
	case googleSchedule:
		cpu, memory := number(r.table, r.cpu, parseFraction), number(r.table, r.memory, parseFraction)
		task.schedule, task.scheduled = at, true
		task.cpu, task.memory, task.requested = int32(cpu.Value), int32(memory.Value), cpu.Known && memory.Known
	case googleFinish:
		task.finished = true
	}
}

// findTask returns the row's task, which it adds if this is its first event.
func (r *googleReader) findTask() *googleTask {
	id, index := needed(r.table, r.job, parseID), needed(r.table, r.index, parseID)
	if index > math.MaxInt32 {
		r.reject(r.index, sim.ErrTooLarge)
	}
	job, seen := r.jobNumbers[id]
	if !seen {
		job = int32(len(r.jobs))
		r.jobNumbers[id] = job
		r.jobs = push(r.jobs, sim.JobSpec{Name: strconv.FormatInt(id, 10), Priority: r.whole(r.priority).Value})
	}
	if r.jobs[job].User == "" {
		r.jobs[job].User = strings.Clone(r.value(r.user))
	}
	key := googleKey{job, int32(index)}
	place, seen := r.places[key]
	if !seen {
		if len(r.tasks) == limits.Tasks.Int() {
			r.fail(&column{}, limits.Tasks.Refusal("the events are of more than %s tasks; use fewer parts"))
		}
		place = int32(len(r.tasks))
		r.places[key] = place
		r.tasks = push(r.tasks, googleTask{googleKey: key, origin: r.origin()})
	}
	return &r.tasks[place]
}

func (r *googleReader) build() (*Trace, error) {
	b := sim.NewBuilder()
	b.UseShares(sim.CPU)
	b.UseShares(sim.Memory)
	jobs := make([]sim.Maybe[sim.JobID], len(r.jobs))
	for i := range r.tasks {
		task := &r.tasks[i]
		switch r.returnTo(task.origin); {
		case !task.finished:
			r.report.skip(noFinish, r.line)
		case task.submit == 0 || !task.scheduled:
			r.report.skip(beforeWindow, r.line)
		case !task.requested:
			r.report.skip(noRequest, r.line)
		default:
			if !jobs[task.job].Known {
				jobs[task.job] = sim.Some(b.AddJob(r.jobs[task.job]))
			}
			if _, err := addTask(b, &sim.TaskSpec{
				Job: jobs[task.job].Value, Name: strconv.Itoa(int(task.index)), Submit: task.submit, Duration: task.latest - task.schedule,
				Demand: sim.Vector{sim.Amount(task.cpu), sim.Amount(task.memory)}, RecordedStart: sim.Some(task.schedule),
			}, r.line); err != nil {
				return nil, err
			}
		}
	}
	r.report.note("CPU and memory are fractions of the trace's largest machine, and are scaled to the cluster's largest node. Disk and placement constraints are not simulated.")
	r.report.note("Rows are events, and skips count tasks. Only tasks submitted and finished within the parts given are kept, so few parts keep only short tasks. A task lasts as long as its last attempt.")
	w, err := b.Build()
	return &Trace{Workload: w}, err
}

// parseID reads a whole number, too long for parseWhole to be sure of.
func parseID(text string) (int64, error) {
	if whole, decimals, hasPoint := strings.Cut(text, "."); hasPoint && strings.Trim(decimals, "0") == "" {
		text = whole
	}
	id, err := strconv.ParseInt(text, 10, 64)
	if err != nil {
		return 0, errNotID
	}
	return id, nil
}

// parseMicroseconds knows googleAfterTrace also as a float has rounded it.
func parseMicroseconds(text string) (sim.Time, error) {
	at, err := parseID(text)
	if err != nil {
		if rounded, _ := strconv.ParseFloat(text, 64); rounded > 9.2e18 {
			return googleAfterTrace, nil
		}
	}
	return sim.Time(at), err
}
