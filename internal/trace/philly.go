package trace

import (
	"cmp"
	"strconv"

	"makespanner/internal/quantity"
	"makespanner/internal/sim"
)

var (
	neverStarted = reason{"never-started", "a job that never started"}
	stillRunning = reason{"unfinished", "a job that had not ended"}
	endsEarly    = reason{"negative-duration", "an end before the start"}
	phillyNoGPUs = reason{"no-gpus", "an attempt that lists no GPUs"}
	lastAttempt  = reason{"last-attempt", "a job of several attempts, of which only the last is run"}
)

type phillyJob struct {
	Name     jsonName        `json:"jobid"`
	User     jsonName        `json:"user"`
	Queue    jsonName        `json:"vc"`
	Submit   string          `json:"submitted_time"`
	Attempts []phillyAttempt `json:"attempts"`
}

type phillyAttempt struct {
	Start   string `json:"start_time"`
	End     string `json:"end_time"`
	Servers []struct {
		GPUs []jsonName `json:"gpus"`
	} `json:"detail"`
}

func detectPhilly(head string) bool {
	return hasJSONKey(head, "submitted_time") && hasJSONKey(head, "attempts")
}

type phillyReader struct {
	builder *sim.Builder
	report  *Report
	jobs    nameIndex
	dates   quantity.DateParser
}

func readPhilly(in *input) (*Trace, error) {
	r := &phillyReader{builder: sim.NewBuilder(), report: in.report}
	s := openJSON(in)
	if err := s.records(decoding(s, r.readJob)); err != nil {
		return nil, err
	}
	r.report.note("Philly's log gives GPUs alone, so jobs ask for no cores or memory. Its dates have no zone, and are read as UTC.")
	w, err := r.builder.Build()
	return &Trace{Workload: w}, err
}

func (r *phillyReader) readJob(job *phillyJob, line int) error {
	r.report.Records++
	var last phillyAttempt
	if len(job.Attempts) > 0 {
		last = job.Attempts[len(job.Attempts)-1]
	}
	var times [3]sim.Time
	for i, field := range [...]struct {
		name, text string
		lacking    reason
	}{{"submitted_time", job.Submit, noSubmit}, {"start_time", last.Start, neverStarted}, {"end_time", last.End, stillRunning}} {
		if meansNothing(field.text) {
			r.report.skip(field.lacking, line)
			return nil
		}
		var err error
		if times[i], err = r.dates.Parse(field.text); err != nil {
			return &Error{Line: line, Column: field.name, Reason: quote(field.text) + " is not a date such as 2017-10-07 09:30:00"}
		}
	}
	slots, each := last.gang()
	task := sim.TaskSpec{
		Name: "1", Submit: times[0], RecordedStart: sim.Some(times[1]), Duration: times[2] - times[1],
		Gang: true, Count: int32(slots), Demand: sim.Vector{sim.GPU: sim.Amount(each) * sim.Unit},
	}
	switch {
	case task.Duration < 0:
		r.report.skip(endsEarly, line)
		return nil
	case slots == 0:
		r.report.skip(phillyNoGPUs, line)
		return nil
	case len(job.Attempts) > 1:
		r.report.assume(lastAttempt, line)
	}
	name := uniqueName(&r.jobs, cmp.Or(string(job.Name), strconv.FormatInt(r.report.Records, 10)))
	task.Job = r.builder.AddJob(sim.JobSpec{Name: name, User: string(job.User), Queue: string(job.Queue)})
	_, err := addTask(r.builder, &task, line)
	return err
}

// gang cuts the attempt into the largest equal slots that make up each server's part.
func (a *phillyAttempt) gang() (slots, gpusEach int) {
	total := 0
	for _, server := range a.Servers {
		total += len(server.GPUs)
		for rest := len(server.GPUs); rest > 0; {
			gpusEach, rest = rest, gpusEach%rest
		}
	}
	return total / max(gpusEach, 1), gpusEach
}
