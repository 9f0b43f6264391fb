package chart

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"makespanner/internal/analysis"
	"makespanner/internal/explain"
	"makespanner/internal/sim"
	"makespanner/internal/spec"
	"makespanner/internal/trace"
)

// A Kind is a chart that can be asked for by name.
type Kind struct {
	Name, Title string
	Of          Topic
	build       func(context.Context, Request) (Figure, error)
}

// A Topic is what a chart is drawn from.
type Topic int

// The topics of charts.
const (
	Summaries Topic = iota // any runs
	Schedules              // runs of a whole trace or of one job
	EachJob                // runs of each job alone
	Trace                  // a workload
)

// Kinds lists every chart.
var Kinds = []Kind{
	{"usage", "CPU and memory utilization", Schedules, usageChart("cpu", "memory")},
	{"cpu", "CPU utilization", Schedules, usageChart("cpu")},
	{"memory", "Memory utilization", Schedules, usageChart("memory")},
	{"gpu", "GPU utilization", Schedules, usageChart("gpu")},
	{"up", "Capacity that is up", Schedules, upChart},
	{"queue", "Queue length", Schedules, queueChart},
	{"shares", "Dominant share by user", Schedules, sharesChart},
	{"fragmentation", "Fragmentation", Schedules, fragmentationChart},
	{"capacity", "Used capacity by queue", Schedules, ofQueues((*queueView).byQueue)},
	{"labels", "Used capacity by label", Schedules, ofQueues((*queueView).byLabel)},
	{"pending", "Pending demand", Schedules, ofQueues((*queueView).pending)},
	{"ideal", "Ideal and guaranteed share", Schedules, ofQueues((*queueView).ideal)},
	{"plan", "Reservation plan", Schedules, ofQueues((*queueView).plan)},
	{"by-queue", "Change by queue", Schedules, changesChart("queue")},
	{"by-user", "Change by user", Schedules, changesChart("user")},
	{"makespan", "Makespan", Summaries, makespanChart},
	{"metric", "Metric", Summaries, metricChart},
	{"jct", "Job completion time", Schedules, jctChart},
	{"wait", "Wait", Schedules, waitChart},
	{"slowdown", "Bounded slowdown", Schedules, slowdownChart},
	{"gain", "Gain of each job", Schedules, gainChart},
	{"gantt", "Schedule", Schedules, ganttChart},
	{"causes", "Wait by cause", Schedules, ofOneRun(causesChart)},
	{"tasks", "Tasks of a job", Schedules, ofOneRun(livesChart)},
	{"chain", "What set the makespan", Schedules, ofOneRun(chainChart)},
	{"makespans", "Makespan of each job", EachJob, makespansChart},
	{"gains", "Gain of each job", EachJob, gainsChart},
	{"arrivals", "Arrivals", Trace, arrivalsChart},
	{"sizes", "Task sizes", Trace, sizesChart},
	{"durations", "Task durations", Trace, durationsChart},
	{"graph", "Task graph", Trace, graphChart},
}

// A Request holds what a chart is drawn from: a workload, or finished runs.
type Request struct {
	Workload *sim.Workload
	// Arrivals and Histograms, where they are given, spare the charts of their names the Workload.
	Arrivals   *trace.Arrivals
	Histograms *trace.Histograms

	Runs   []Run
	Window Window // of a chart over time
	Metric string // the Key of an analysis.Metric
	Job    string // whose graph, wait or tasks to draw
	// Queue and Label choose the parent queue and the partition in a chart of queues.
	Queue, Label string
}

// A Window is a range of seconds since the first submit. If To is 0, it runs to the end.
type Window struct{ From, To float64 }

// within returns the part of the window that a span from 0 covers, if any.
func (w Window) within(span float64) (Window, bool) {
	if w.To == 0 || w.To > span {
		w.To = span
	}
	return w, w.To-w.From >= sim.Microsecond.Seconds()/2
}

// A Run is a finished run.
type Run struct {
	ID      int64
	Style   Style
	Spec    spec.Spec
	Summary analysis.Summary
	// Baseline marks the run that others are set against. If none is, the first is.
	Baseline bool
	// Overview explains the run, and Waits each job. They may be slow, so only the charts that need them call them.
	Overview func(context.Context) (*explain.Overview, error)
	Waits    func(context.Context) (*explain.Waits, error)
	Detail   // not needed by charts of Summaries
}

// Detail reads a run's result. Its times are seconds since the first submit.
type Detail interface {
	// Span is the end of the last step.
	Span() float64
	// Steps counts those that end in the window.
	Steps(ctx context.Context, w Window) (int, error)
	// Unit is what Usage counts the resource in.
	Unit(resource string) Unit
	// Usage and Waiting return at most that many buckets: the steps themselves, if they are so few.
	Usage(ctx context.Context, resource string, w Window, buckets int) ([]Bucket, error)
	Waiting(ctx context.Context, w Window, buckets int) ([]Bucket, error)
	// Down and Utilization are for runs with churn: the capacity that was down, and the percent in use of the rest.
	Down(ctx context.Context, resource string, w Window, buckets int) ([]Bucket, error)
	Utilization(ctx context.Context, resource string, w Window, buckets int) ([]Bucket, error)
	// Attempts returns those in the window in order of starting, or the longest
	// of them if there are more than limit, and how many there are.
	Attempts(ctx context.Context, w Window, limit int) (shown []Attempt, total int, err error)
	// Lanes returns the nodes that Attempts keeps to, in order, or nil for all; and how many ran anything.
	Lanes() (nodes []sim.NodeID, busy int)
	Distributions(context.Context) (analysis.Distributions, error)
	Timeline(context.Context) (analysis.Timeline, error)
	JobSummaries(context.Context) ([]analysis.Summary, error)
	// Completions returns every job's completion time, in the trace's order.
	Completions(context.Context) ([]JobValue, error)
	Cohorts(context.Context) ([]analysis.Cohort, error)
	// Queues is nil for a run that has none.
	Queues(context.Context) (Queues, error)
}

// A RequestError says what is wrong with what was asked for.
type RequestError struct{ Reason string }

func (e *RequestError) Error() string { return e.Reason }

func refuse(format string, args ...any) error { return &RequestError{fmt.Sprintf(format, args...)} }

// Lookup finds a chart by name.
func Lookup(name string) (Kind, error) {
	var names []string
	for _, kind := range Kinds {
		if kind.Name == name {
			return kind, nil
		}
		names = append(names, kind.Name)
	}
	return Kind{}, refuse("there is no chart %q; choose from %s", name, strings.Join(names, ", "))
}

// Build returns the figure. It leaves out runs that the chart cannot show, and says so.
func (k Kind) Build(ctx context.Context, r Request) (Figure, error) {
	given := len(r.Runs)
	r.Runs = slices.DeleteFunc(slices.Clone(r.Runs), func(run Run) bool {
		return k.Of != Summaries && run.Spec.EachJob != (k.Of == EachJob)
	})
	leftOut := ""
	if len(r.Runs) < given {
		leftOut = "This chart leaves out runs of each job alone."
		if k.Of == EachJob {
			leftOut = "This chart shows only runs of each job alone."
		}
	}
	f, err := k.build(ctx, r)
	if k.Of != Trace && len(r.Runs) == 0 {
		f = Figure{Title: f.Title, Empty: cmp.Or(leftOut, "No run has finished yet.")}
	} else {
		f.Note = sentences(f.Note, leftOut)
	}
	f.Title = cmp.Or(f.Title, k.Title)
	return f, err
}

func sentences(all ...string) string {
	return strings.Join(slices.DeleteFunc(all, func(s string) bool { return s == "" }), " ")
}

// formats holds the ways of writing a figure, by file extension.
var formats = map[string]Format{
	"json":  {"application/json", func(f *Figure, w io.Writer, _ PrintOptions) error { return f.WriteJSON(w) }, false},
	"csv":   {"text/csv; charset=utf-8", func(f *Figure, w io.Writer, _ PrintOptions) error { return f.WriteCSV(w) }, false},
	"parts": {"application/json", (*Figure).writeParts, false},
	"svg":   {"image/svg+xml", (*Figure).WriteSVG, true},
	"png":   {"image/png", (*Figure).WritePNG, true},
	"pdf":   {"application/pdf", (*Figure).WritePDF, true},
}

// A Format is one way of writing a figure.
type Format struct {
	MediaType string
	Write     func(*Figure, io.Writer, PrintOptions) error
	// Printed says that PrintOptions, and a figure's Warning, apply.
	Printed bool
}

// LookupFormat finds a format by its file extension.
func LookupFormat(extension string) (Format, error) {
	format, found := formats[extension]
	if !found {
		return format, refuse("there is no format %q; choose from %s", extension, strings.Join(slices.Sorted(maps.Keys(formats)), ", "))
	}
	return format, nil
}
