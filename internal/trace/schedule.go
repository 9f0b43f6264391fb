package trace

import (
	"context"
	"errors"
	"io"
	"math"
	"slices"
	"strings"

	"makespanner/internal/limits"
	"makespanner/internal/sim"
)

// A ScheduleRow is a line of a schedule that some other tool made. Names that
// the file has no column for are empty.
type ScheduleRow struct {
	Line            int
	Job, Task, Node string
	Instance        sim.Maybe[int32]
	Slots, Device   int32 // 0 if not given
	Start, End      sim.Time
	Preempted       bool
}

var scheduleTitles = map[string][]string{
	"job": {"job", "workflow", "job_id"}, "task": {"task", "task_id"}, "instance": {"instance"},
	"node": {"node", "machine", "host"}, "slots": {"slots"}, "device": {"device"}, "ending": {"ending"},
	"start": {"start", "start_time"}, "end": {"end", "end_time", "finish", "finish_time"},
}

var errEnding = errors.New("is not one of finished, cut, preempted")

const onlyYARN = ", and a YARN run's masters and killed attempts cannot be checked from a file; run audits its own schedule as it makes it"

// ReadSchedule reads a table of placements, plain or packed, such as `run
// --schedule` writes. If the fault is the file's, the error wraps an *Error.
func ReadSchedule(ctx context.Context, r io.Reader, o Options) ([]ScheduleRow, error) {
	rows, err := readSource(ctx, r, o, func(from *source) (*[]ScheduleRow, error) {
		in, err := onlyTable(from, "schedule")
		if err != nil {
			return nil, err
		}
		rows, err := readScheduleRows(in)
		return &rows, err
	})
	if err != nil {
		return nil, err
	}
	return *rows, nil
}

// onlyTable opens a file, plain or packed, that is one table.
func onlyTable(from *source, what string) (*input, error) {
	files := newUnpacker(from)
	in, err := files.next()
	if err != nil {
		return nil, err
	}
	if in == nil || files.members > 1 {
		return nil, &Error{Reason: "an archive must hold the " + what + " and nothing else"}
	}
	in.report = &Report{}
	return in, nil
}

func readScheduleRows(in *input) (rows []ScheduleRow, err error) {
	h := findHeader(in.head, func(name string) bool {
		for _, titles := range scheduleTitles {
			if slices.Contains(titles, name) {
				return true
			}
		}
		return false
	})
	const layout = "a schedule needs a header such as job,task,instance,node,start,end"
	if h.known == 0 {
		return nil, &Error{Reason: layout}
	}
	t := openTable(in, h)
	take := func(name string) *column { return t.take(scheduleTitles[name]...) }
	job, task, instance, node := take("job"), take("task"), take("instance"), take("node")
	start, end, slots, device, ending := take("start"), take("end"), take("slots"), take("device"), take("ending")
	if !start.present() || !end.present() || !job.present() && !task.present() {
		t.fail(&column{}, layout)
	}
	t.learnNotation(start, end)
	for t.next() {
		if t.saysTotal() && sumsUp(rows, t.instant(end)) {
			continue
		}
		if len(rows) == limits.Instances.Int() {
			t.fail(&column{}, limits.Instances.Refusal("the schedule has more than %s rows"))
		}
		row := ScheduleRow{
			Line: t.line, Job: t.text(job), Task: t.text(task), Node: t.text(node),
			Instance: t.counter(instance, 0), Slots: t.counter(slots, 1).Value, Device: t.counter(device, 0).Value,
			Start: t.requiredInstant(start), End: t.requiredInstant(end),
		}
		if row.Task == sim.MasterName {
			t.fail(task, "this is an application master"+onlyYARN)
		}
		switch strings.ToLower(t.value(ending)) {
		case "", sim.Finished.String(), sim.CutAtLimit.String():
		case sim.Preempted.String():
			row.Preempted = true
		case sim.Killed.String():
			t.fail(ending, "this attempt was killed"+onlyYARN)
		case sim.Lost.String():
			t.fail(ending, "this attempt was lost with its node, and a file is checked on nodes that stay up; run audits its own schedule as it makes it")
		default:
			t.reject(ending, errEnding)
		}
		rows = push(rows, row)
	}
	if t.err == nil && in.report.SkippedRows() > 0 {
		return nil, &Error{Reason: "some rows of the schedule cannot be used: " + in.report.whySkipped()}
	}
	return rows, t.err
}

// sumsUp tells a spreadsheet's row of sums, by its end, from a job that is named "total".
func sumsUp(rows []ScheduleRow, end sim.Maybe[sim.Time]) bool {
	if !end.Known {
		return true
	}
	rest := end.Value
	for _, row := range rows {
		if rest -= row.End; rest < 0 {
			return false
		}
	}
	return len(rows) > 1 && rest == 0
}

func (t *table) counter(c *column, least int64) sim.Maybe[int32] {
	n := t.whole(c)
	if n.Known && (n.Value < least || n.Value > math.MaxInt32) {
		t.reject(c, errors.New("is out of range"))
	}
	return sim.Maybe[int32]{Value: int32(n.Value), Known: n.Known}
}

func (t *table) requiredInstant(c *column) sim.Time {
	at := t.instant(c)
	if !at.Known {
		t.missing(c, "every row needs a start and an end")
	} else if max(at.Value, -at.Value) > sim.MaxTime {
		t.reject(c, sim.ErrTooLarge)
	}
	return at.Value
}
