package trace

import (
	"errors"
	"math"
	"slices"
	"strconv"
	"strings"

	"makespanner/internal/sim"
)

var (
	endsBeforeStart = reason{"bad-times", "no start within the trace, or an end before it"}
	noRequest       = reason{"no-request", "no request for resources"}
	beforeWindow    = reason{"started-before-window", "submitted or started before the trace began"}
	afterWindow     = reason{"unfinished", "still running when the trace ended"}
	lostParent      = reason{"dangling-edge", "a parent that is not among the job's usable tasks, so is not waited for"}

	errNotFraction = errors.New("is not a fraction of a machine; write a number from 0 to 1")
)

// columnNames are the columns of a table that is published with a header.
type columnNames []string

// find returns the header, whose names may have lost their capitals or underscores.
func (names columnNames) find(head string) header {
	joined := strings.Fields(strings.ReplaceAll(strings.Join(names, " "), "_", ""))
	index := func(name string) int { return slices.Index(joined, strings.ReplaceAll(name, "_", "")) }
	h := findHeader(strings.Join(firstLines(head, layoutLines), "\n"), func(name string) bool { return index(name) >= 0 })
	for i, c := range h.columns {
		if at := index(c.name); at >= 0 {
			h.columns[i].name = names[at]
		}
	}
	return h
}

// has reports whether the header has all the names.
func (h header) has(names ...string) bool {
	for _, name := range names {
		if !slices.ContainsFunc(h.columns, func(c column) bool { return c.name == name }) {
			return false
		}
	}
	return true
}

// nextRecord is next, but passes over the row of sums that a spreadsheet adds.
func (t *table) nextRecord() bool {
	for t.next() {
		if !t.saysTotal() || !slices.Contains(t.cells, "") {
			return true
		}
		t.report.skip(totalsRow, t.line)
	}
	return false
}

// numeric takes a column of numbers that the format cannot do without.
func (t *table) numeric(name string) *column {
	c := t.take(name)
	if !c.present() {
		t.fail(c, "the header has no such column")
	}
	t.learnNotation(c)
	return c
}

// needed reads a cell that must hold a number of 0 or more.
func needed[T ~int64](t *table, c *column, parse func(string) (T, error)) T {
	n := size(t, c, parse)
	if !n.Known {
		t.missing(c, "every row needs a number here")
	}
	return n.Value
}

// neededName reads a cell that must name something. Pandas may write 7 as 7.0.
func (t *table) neededName(c *column) string {
	if t.text(c) == "" {
		t.missing(c, "every row needs a name here")
	}
	return strings.TrimSuffix(t.text(c), ".0")
}

// parseFraction reads a part of a machine, where 1 is the whole.
func parseFraction(text string) (sim.Amount, error) {
	fraction, err := strconv.ParseFloat(text, 64)
	if err != nil || !(fraction >= 0 && fraction <= 1) {
		return 0, errNotFraction
	}
	return sim.Amount(math.Round(fraction * float64(sim.WholeMachine))), nil
}

// A loneTaskTable is a table in which each row is a job of one task.
type loneTaskTable struct {
	*table
	builder *sim.Builder
	jobs    nameIndex
}

// add adds the row's job, which a column names.
func (t *loneTaskTable) add(name *column, job sim.JobSpec, task *sim.TaskSpec) {
	job.Name = t.neededName(name)
	if _, isNew := t.jobs.add(0, job.Name); !isNew {
		t.fail(name, quote(job.Name)+" is repeated; give each row a name of its own")
	}
	if t.err == nil {
		task.Job, task.Name = t.builder.AddJob(job), "1"
		_, t.err = addTask(t.builder, task, t.line)
	}
}

func (t *loneTaskTable) finish() (*Trace, error) {
	if t.err != nil {
		return nil, t.err
	}
	w, err := t.builder.Build()
	return &Trace{Workload: w}, err
}
