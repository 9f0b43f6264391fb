package trace

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"makespanner/internal/quantity"
	"makespanner/internal/sim"
)

// The fields of a line in the Standard Workload Format. A negative one is unknown.
const (
	swfJob = iota
	swfSubmit
	swfWait
	swfRunTime
	swfProcessors
	swfCPUTime
	swfUsedMemory
	swfRequestedProcessors
	swfRequestedTime
	swfRequestedMemory
	swfStatus
	swfUser
	swfGroup
	swfExecutable
	swfQueue
	swfPartition
	swfPrecedingJob
	swfThinkTime
	swfFields
)

// swfMeasures names the fields that must be numbers.
var swfMeasures = [...]string{
	"job number", "submit time", "wait time", "run time", "allocated processors", "average CPU time",
	"used memory", "requested processors", "requested time", "requested memory", "status",
}

var (
	noSubmit     = reason{"no-submit", "no submit time"}
	noRuntime    = reason{"no-runtime", "no run time"}
	noProcessors = reason{"no-procs", "no processors"}
	partOfJob    = reason{"partial-execution", "a part of a job that an earlier line gives whole"}

	allocatedAsRequested = reason{"allocated-procs", "no requested processors, so the allocated ones are used"}
	usedAsRequested      = reason{"used-memory", "no requested memory, so the used memory is asked for"}
	runtimeAsEstimate    = reason{"no-estimate", "no requested time, so policies see the true run time"}
)

// detectSWF looks for a job near the top, or for the header of a log that has none.
func detectSWF(head string) bool {
	const titleLines = 5
	announced, others := false, 0
	for _, text := range headLines(head) {
		switch text = strings.TrimSpace(text); {
		case text == "":
		case isSWFComment(text):
			key, _ := swfHeaderField(text)
			announced = announced || key == "maxprocs" || key == "maxnodes"
		case isSWFJob(text):
			// A wide table of numbers may lie under a native header.
			return others == 0 || !slices.ContainsFunc(nativeHeader(head).columns, func(c column) bool { return c.name == "duration" })
		default:
			if others++; others > titleLines {
				return announced
			}
		}
	}
	return announced
}

// isSWFJob reports whether the line begins with enough numbers to be a job.
func isSWFJob(text string) bool {
	var fields [len(swfMeasures)]string
	splitBlanks(text, fields[:])
	return !slices.ContainsFunc(fields[:], func(field string) bool {
		_, err := sim.ParseAmount(field)
		return err != nil
	})
}

// isSWFTitle recognises a title or the names of the fields, but not a job with a mistyped number.
func isSWFTitle(text string) bool {
	first := strings.Fields(text)[0]
	return !strings.ContainsAny(first[:1], "0123456789+-") && !isSWFJob(text[len(first):])
}

func isSWFComment(text string) bool { return text[0] == ';' || text[0] == '#' }

// swfHeaderField splits a comment such as "; MaxProcs: 100".
func swfHeaderField(comment string) (key, value string) {
	key, value, _ = strings.Cut(strings.TrimLeft(comment, ";#"), ":")
	return strings.ToLower(strings.TrimSpace(key)), strings.TrimSpace(value)
}

type swfReader struct {
	builder *sim.Builder
	report  *Report
	ahead   forecast
	jobs    nameIndex
	sizes   map[string]sim.Amount // from the header

	line   int
	fields [swfFields + 1]string
	values [len(swfMeasures)]sim.Amount
	demand [sim.GPU]sim.Amount

	alea                bool
	overruns, followers int64
}

func readSWF(in *input) (*Trace, error) {
	r := &swfReader{builder: sim.NewBuilder(), report: in.report, ahead: forecast{source: in.source}, sizes: map[string]sim.Amount{}}
	for line, err := range in.lines() {
		if err != nil {
			return nil, err
		}
		switch r.line = line.number; {
		case isSWFComment(line.text):
			r.readComment(line.text)
		case r.report.Records == 0 && isSWFTitle(line.text):
		default:
			if err := r.readJob(line.text); err != nil {
				return nil, err
			}
		}
	}
	r.writeNotes()
	w, err := r.builder.Build()
	return &Trace{Workload: w, Cluster: r.cluster()}, err
}

func (r *swfReader) readComment(text string) {
	if key, value := swfHeaderField(text); key == "maxprocs" || key == "maxnodes" {
		// The sizes of partitions may follow, in brackets.
		value, _, _ = strings.Cut(value, "(")
		value, _, _ = strings.Cut(value, " ")
		if size, err := sim.ParseAmount(value); err == nil && size > 0 && size <= sim.MaxDemand {
			r.sizes[key] = size
		} else {
			r.report.note("Line %d gives no usable size for the machine: %s.", r.line, quote(text))
		}
	}
}

func (r *swfReader) cluster() *sim.Cluster {
	for _, key := range []string{"maxprocs", "maxnodes"} {
		if size := r.sizes[key]; size > 0 {
			return &sim.Cluster{Groups: []sim.NodeGroup{{Nodes: 1, Capacity: map[string]sim.Amount{"cpu": size}}}}
		}
	}
	return nil
}

func (r *swfReader) readJob(text string) error {
	r.report.Records++
	count := splitBlanks(text, r.fields[:])
	if count < swfFields {
		return &Error{Line: r.line, Reason: fmt.Sprintf(
			"the line has %d fields, but the Standard Workload Format has %d; the file may be truncated. Write -1 for what is unknown", count, swfFields)}
	}
	r.alea = r.alea || count > swfFields && r.fields[swfFields][0] == '{'
	for i := range r.values {
		value, err := sim.ParseAmount(r.fields[i])
		if r.values[i] = value; err != nil {
			return r.fault(i, err.Error())
		}
	}
	sized := swfRequestedProcessors
	if r.values[sized] <= 0 {
		sized = swfProcessors
	}
	switch processors := r.values[sized]; {
	case r.values[swfSubmit] < 0:
		r.report.skip(noSubmit, r.line)
	case r.values[swfRunTime] < 0:
		r.report.skip(noRuntime, r.line)
	case processors <= 0:
		r.report.skip(noProcessors, r.line)
	case processors%sim.Unit != 0 || processors/sim.Unit > math.MaxInt32:
		return r.fault(sized, "is not a possible number of processors")
	default:
		return r.addJob(int32(processors / sim.Unit))
	}
	return nil
}

func (r *swfReader) addJob(slots int32) error {
	if _, isNew := r.jobs.add(0, r.fields[swfJob]); !isNew {
		if status := r.values[swfStatus] / sim.Unit; status < 2 || status > 4 {
			return r.fault(swfJob, "is repeated; give each job a number of its own")
		}
		r.report.skip(partOfJob, r.line)
		return nil
	}
	if factor := r.ahead.growth(len(r.jobs.scopes)); factor > 0 {
		r.builder.Grow(factor)
		r.jobs.grow(factor)
	}
	r.demand = [...]sim.Amount{sim.CPU: sim.Unit, sim.Memory: 0}
	task := sim.TaskSpec{
		Name: "1", Gang: true, Count: slots, Demand: r.demand[:],
		Submit: sim.Time(r.values[swfSubmit]), Duration: sim.Time(r.values[swfRunTime]), Limit: sim.Time(max(r.values[swfRequestedTime], 0)),
		Job: r.builder.AddJob(sim.JobSpec{Name: r.fields[swfJob], User: r.name(swfUser), Queue: r.name(swfQueue)}),
	}
	r.addMeasurements(&task)
	if r.values[swfRequestedProcessors] <= 0 {
		r.report.assume(allocatedAsRequested, r.line)
	}
	if task.Limit == 0 {
		r.report.assume(runtimeAsEstimate, r.line)
	} else if task.Duration > task.Limit {
		r.overruns++
	}
	if preceding := r.name(swfPrecedingJob); preceding != "" && r.fields[swfFields] == "" { // longer dialects use the field otherwise
		r.followers++
	}
	_, err := addTask(r.builder, &task, r.line)
	return err
}

// addMeasurements fills in the task's memory, and what the log recorded of its run.
func (r *swfReader) addMeasurements(task *sim.TaskSpec) {
	if wait := sim.Time(r.values[swfWait]); wait >= 0 {
		task.RecordedStart = sim.Some(task.Submit + wait)
	}
	if used := r.values[swfUsedMemory]; used >= 0 && !r.alea {
		task.MemoryUsed = sim.Some((used + 512) / 1024)
	}
	if busy := r.values[swfCPUTime]; busy >= 0 && task.Duration > 0 && !r.alea {
		task.CPUUsed = sim.Some(sim.Amount(min(math.Round(float64(busy)/task.Duration.Seconds()), float64(sim.MaxDemand))))
	}
	switch requested := r.values[swfRequestedMemory]; {
	case requested > 0 && r.alea:
		task.Demand[sim.Memory] = requested / (1 << 20) / sim.Amount(task.Count)
	case requested > 0:
		task.Demand[sim.Memory] = requested / 1024
	case task.MemoryUsed.Value > 0:
		task.Demand[sim.Memory] = task.MemoryUsed.Value
		r.report.assume(usedAsRequested, r.line)
	}
}

func (r *swfReader) writeNotes() {
	if r.alea {
		r.report.note("The log is in Alea's dialect: requested memory is bytes for the whole job, and its measured CPU time and memory are not read.")
	}
	if r.overruns > 0 {
		r.report.note("Jobs that ran for longer than they requested: %s. A run cuts them at that limit, unless it is set to extend overruns.", quantity.Count(r.overruns))
	}
	if r.followers > 0 {
		r.report.note("Jobs that name a preceding job: %s. They arrive at their submit times and do not wait for it.", quantity.Count(r.followers))
	}
}

// name returns a field that identifies something, or "" if it is unknown.
func (r *swfReader) name(field int) string {
	if r.fields[field][0] == '-' {
		return ""
	}
	return r.fields[field]
}

func (r *swfReader) fault(field int, problem string) error {
	return &Error{Line: r.line, Column: fmt.Sprintf("%d (%s)", field+1, swfMeasures[field]), Reason: quote(r.fields[field]) + " " + problem}
}

// splitBlanks is strings.Fields into a fixed array. It stops when that is full.
func splitBlanks(text string, fields []string) (count int) {
	for i := 0; i < len(text) && count < len(fields); i++ {
		if text[i] > ' ' {
			start := i
			for i < len(text) && text[i] > ' ' {
				i++
			}
			fields[count] = text[start:i]
			count++
		}
	}
	return count
}
