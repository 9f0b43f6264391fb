package chart

import (
	"context"
	"fmt"

	"makespanner/internal/explain"
	"makespanner/internal/quantity"
	"makespanner/internal/sim"
)

const squareMarker = "M-5 -5L5 -5L5 5L-5 5Z"

// causeHues leaves blue to running, and grey to parents.
var causeHues = [explain.Short]string{
	explain.Behind: hues[green], explain.Fragmented: hues[violet], explain.Down: "#8c6d46",
	explain.QueueFull: hues[orange], explain.Held: "#9aa81f", explain.Heartbeat: "#5fd0d6",
	explain.Master: "#4f6f8f", explain.Preempted: "#e3c800", explain.Lost: "#a33a2a",
}

func causeColor(c explain.Cause) string {
	if c < explain.Short {
		return shade(causeHues[c], 0.2)
	}
	return shade(hues[[]int{red, pink, wine}[(c-explain.Short)%3]], 0.2)
}

func patch(label, color string) Style { return Style{Label: label, Color: color, Marker: squareMarker} }

var (
	runningStyle = patch("Running", shade(hues[blue], 0.4))
	parentsStyle = patch("Blocked by parents", shade(grey, 0.4))
)

// ofOneRun makes a chart for which draw gives the figure its panel, or says why there is none.
func ofOneRun(draw func(context.Context, *Figure, Request, Run) error) func(context.Context, Request) (Figure, error) {
	return func(ctx context.Context, r Request) (f Figure, err error) {
		if len(r.Runs) > 1 {
			return f, refuse("this chart shows one run at a time")
		}
		for _, run := range r.Runs {
			err = draw(ctx, &f, r, run)
		}
		return f, err
	}
}

func explainJob(w *explain.Waits, name string) (*explain.JobWait, error) {
	job, found := w.FindJob(name)
	if !found {
		return nil, refuse("the run has no job %q; name one, as in job=%s", name, w.JobName(0))
	}
	return w.Job(job), nil
}

// causesChart splits the mean wait of the run, or of one job.
func causesChart(ctx context.Context, f *Figure, r Request, run Run) error {
	if r.Job == "" {
		overview, err := run.Overview(ctx)
		if err == nil {
			f.Title = "Mean wait by cause under " + run.Style.Label
			f.addSplit(run, overview.Sums)
		}
		return err
	}
	w, err := run.Waits(ctx)
	if err != nil {
		return err
	}
	j, err := explainJob(w, r.Job)
	if err == nil {
		f.Title = "Wait of job " + shorten(r.Job, 40) + " by cause"
		f.addSplit(run, j.Split)
	}
	return err
}

func (f *Figure) addSplit(run Run, s explain.Split) {
	if s.Wait == 0 && s.Parents == 0 {
		f.Empty = "Nothing waited."
		return
	}
	layout := rows{labels: []string{"Wait"}}
	if s.Parents > 0 {
		layout.labels = append(layout.labels, "Parents")
		f.Note = "Time blocked by parents is no part of the wait."
	}
	p := layout.panel(linearAxis("Mean time for an instance", seconds, max(s.Wait, s.Parents).Seconds()), 28)
	add := func(style Style, row int, from, length sim.Time, detail string) {
		detail = quantity.DurationBeside(length.Seconds(), s.Wait.Seconds()) + detail
		p.Marks = append(p.Marks, segment{run: run.Style.Label, style: style, row: layout.row(row), from: from.Seconds(), length: length.Seconds(), tip: detail})
		p.Legend = append(p.Legend, Entry{style, detail})
	}
	var from sim.Time
	for _, part := range s.Parts {
		add(patch(part.Title, causeColor(part.Cause)), 0, from, part.Mean, ", "+quantity.Percent(part.Share))
		from += part.Mean
	}
	if s.Parents > 0 {
		add(parentsStyle, 1, 0, s.Parents, "")
	}
	if s.Samples > 0 {
		f.Note = sentences(f.Note, fmt.Sprintf("The split is estimated from %s instants of waiting, drawn with seed %d.", quantity.Count(int64(s.Samples)), explain.SampleSeed))
	}
	f.Panels = append(f.Panels, p)
}

// A segment is a part of a row in one style.
type segment struct {
	run, of      string // of names the task, if there is one
	style        Style
	row          Row
	from, length float64
	tip          string
	job          string // as a block's
}

func (s segment) draw(d *drawing) {
	d.blocks = append(d.blocks, block{
		low: d.at(max(s.from, d.x.Min), s.row.Low), high: d.at(min(s.from+s.length, d.x.Max), s.row.High),
		color: s.style.Color, tip: s.style.Label + "\n" + s.tip, job: s.job,
	})
}

func (s segment) table(p *Panel) ([]string, [][]any) {
	if !p.X.Zoom {
		return valueHeader, [][]any{{s.run, s.style.Label, string(p.X.Unit), s.length}}
	}
	return []string{"run", "task", "state", "from (s)", "for (s)"}, [][]any{{s.run, s.of, s.style.Label, s.from, s.length}}
}
