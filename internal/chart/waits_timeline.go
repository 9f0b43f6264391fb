package chart

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sort"

	"makespanner/internal/explain"
	"makespanner/internal/quantity"
	"makespanner/internal/sim"
)

// Limits that keep a timeline legible and small.
const (
	maxTimelineRows = 30
	maxRowPeriods   = 150
	maxChainLinks   = 1000
)

var waitingStyle = patch("Waiting", shade(hues[orange], 0.2))

// A timeline is rows of tasks over a part of a run.
type timeline struct {
	Panel
	layout   rows
	run      string
	origin   sim.Time
	from, to sim.Time
}

// zoomed returns the part of from..to, on the trace's clock, that the window chooses.
func zoomed(w Window, origin, from, to sim.Time) (sim.Time, sim.Time) {
	at := func(seconds float64) sim.Time {
		return origin + sim.Time(min(seconds, (to-origin).Seconds())*float64(sim.Second))
	}
	if w.To > 0 {
		return max(from, at(w.From)), at(w.To)
	}
	return max(from, at(w.From)), to
}

func newTimeline(run Run, labels []string, origin, from, to sim.Time) *timeline {
	t := &timeline{layout: rows{labels: labels}, run: run.Style.Label, origin: origin, from: from, to: to}
	t.Panel = t.layout.panel(timeAxis(Window{(from - origin).Seconds(), (to - origin).Seconds()}), min(24, max(10, 120/len(labels))))
	return t
}

func (t *timeline) add(row int, task string, style Style, from, to sim.Time, job string) {
	if to <= max(from, t.from) || from >= t.to {
		return
	}
	t.Marks = append(t.Marks, segment{
		run: t.run, of: task, style: style, row: t.layout.row(row).scaled(1.3), from: (from - t.origin).Seconds(), length: (to - from).Seconds(),
		tip: clip(task) + ", for " + quantity.Duration((to - from).Seconds()), job: job,
	})
	if entry := (Entry{Style: style}); !slices.Contains(t.Legend, entry) {
		t.Legend = append(t.Legend, entry)
	}
}

// thin returns the periods in view or, if they are many, what held in the middle of equal parts of them.
func (t *timeline) thin(periods []explain.Period) (shown []explain.Period, thinned bool) {
	periods = slices.DeleteFunc(periods, func(p explain.Period) bool { return p.To <= t.from || p.From >= t.to })
	if len(periods) <= maxRowPeriods {
		return periods, false
	}
	first, last := max(periods[0].From, t.from), min(periods[len(periods)-1].To, t.to)
	edge := func(i int) sim.Time { return first + sim.Time(float64(last-first)*float64(i)/maxRowPeriods) }
	for i := range maxRowPeriods {
		middle := (edge(i) + edge(i+1)) / 2
		p := periods[sort.Search(len(periods)-1, func(j int) bool { return periods[j].To > middle })]
		switch n := len(shown) - 1; {
		case p.From > middle:
		case n >= 0 && shown[n].Cause == p.Cause && shown[n].To == edge(i):
			shown[n].To = edge(i + 1)
		default:
			shown = append(shown, explain.Period{From: edge(i), To: edge(i + 1), Cause: p.Cause})
		}
	}
	return shown, true
}

// livesChart has a row for each instance of a job, from its submit to its end.
func livesChart(ctx context.Context, f *Figure, r Request, run Run) error {
	w, err := run.Waits(ctx)
	if err != nil {
		return err
	}
	j, err := explainJob(w, cmp.Or(r.Job, w.JobName(0)))
	if err != nil {
		return err
	}
	f.Title = "Tasks of job " + shorten(j.Name, 40)
	lives, total := w.Lives(j, maxTimelineRows)
	labels, end := make([]string, len(lives)), -sim.Never
	for i, life := range lives {
		if labels[i], end = w.TaskName(life.Task), max(end, life.Attempts[len(life.Attempts)-1].End); w.Tasks[life.Task].Instances > 1 {
			labels[i] += fmt.Sprint(" #", life.Instance)
		}
	}
	from, to := zoomed(r.Window, w.FirstSubmit(), w.Jobs[j.Job].Submit, max(end, w.Jobs[j.Job].Submit))
	if from >= to {
		f.Empty = "Nothing of the job ran in this range of time."
		return nil
	}
	t := newTimeline(run, labels, w.FirstSubmit(), from, to)
	for i, life := range lives {
		t.add(i, labels[i], parentsStyle, life.Submit, min(life.Ready, life.Attempts[0].Start), "")
		if j.Samples > 0 {
			t.add(i, labels[i], waitingStyle, life.Ready, life.Attempts[0].Start, "")
		}
		periods, thinned := t.thin(life.Waits)
		if thinned {
			f.Note = "Causes that alternate quickly are thinned. Zoom in to see all."
		}
		for _, p := range periods {
			t.add(i, labels[i], patch(w.Title(p.Cause), causeColor(p.Cause)), p.From, p.To, "")
		}
		for _, attempt := range life.Attempts {
			t.add(i, labels[i], runningStyle, attempt.Start, attempt.End, "")
		}
	}
	if len(lives) < total {
		f.Note = sentences(fmt.Sprintf("This shows %d of its %s instances, evenly spaced in order of starting.", len(lives), quantity.Count(int64(total))), f.Note)
	}
	f.Panels = []Panel{t.Panel}
	return nil
}

// chainChart draws the chain that set the makespan as a staircase.
func chainChart(ctx context.Context, f *Figure, r Request, run Run) error {
	overview, err := run.Overview(ctx)
	if err != nil {
		return err
	}
	links := overview.Chain.Links
	if len(links) == 0 {
		f.Empty = nothingRan
		return nil
	}
	from, to := zoomed(r.Window, overview.Origin, links[0].Since, links[len(links)-1].End)
	links = slices.DeleteFunc(slices.Clone(links), func(l explain.Link) bool { return l.End < from || l.Since > to })
	if from >= to || len(links) == 0 {
		f.Empty = "The chain takes no time in this range."
		return nil
	}
	f.Note = "Each task could start once the one above had ended. Click one to see its job."
	if len(links) > maxTimelineRows {
		f.Note = fmt.Sprintf("The %s links in range share rows, in order. Zoom in to tell them apart, and click one to see its job.", quantity.Count(int64(len(links))))
	}
	if len(links) > maxChainLinks {
		f.Note += fmt.Sprintf(" Only the longest %s are drawn.", quantity.Count(maxChainLinks))
		links = explain.LongestLinks(links, maxChainLinks)
	}
	labels := make([]string, min(len(links), maxTimelineRows))
	for i, link := range links {
		if len(links) == len(labels) {
			labels[i] = link.FullName()
		}
	}
	t := newTimeline(run, labels, overview.Origin, from, to)
	for i, link := range links {
		row, name, job := i*len(labels)/len(links), link.FullName(), fmt.Sprint(link.Job)
		t.add(row, name, waitingStyle, link.Since, link.Start, job)
		t.add(row, name, runningStyle, link.Start, link.End, job)
	}
	t.Run, f.Title = run.ID, "What set the makespan under "+run.Style.Label
	f.Panels = []Panel{t.Panel}
	return nil
}
