package chart

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"

	"makespanner/internal/analysis"
	"makespanner/internal/quantity"
)

func makespanChart(ctx context.Context, r Request) (Figure, error) {
	r.Metric = "makespan"
	return metricChart(ctx, r)
}

// metricChart has a bar for each run. Makespans get their lower bounds.
func metricChart(_ context.Context, r Request) (Figure, error) {
	metric, err := lookupMetric(r.Metric)
	if err != nil {
		return Figure{}, err
	}
	unit, factor := metricUnit(metric)
	values, all := make([]*float64, len(r.Runs)), []float64{}
	for i, run := range r.Runs {
		if v := metric.Of(&run.Summary); v != nil {
			values[i], all = new(*v*factor), append(all, *v*factor)
		}
	}
	if len(all) == 0 {
		return Figure{Title: metric.Name, Empty: metric.Name + " is undefined for these runs."}, nil
	}

	x := linearAxis(metric.Name, unit, slices.Max(all))
	x.Max = max(x.Max, 1.25*slices.Max(all)) // room for the captions
	caption, layout := captioner(x, all), newRows(r.Runs)
	p := layout.panel(x, 20)
	for i, run := range r.Runs {
		bar := Bar{run.Style, layout.row(i), values[i], "undefined"}
		if values[i] != nil {
			bar.Caption = caption(*values[i])
		}
		p.Marks = append(p.Marks, bar)
		if bound := run.Summary.LowerBound; metric.Key == "makespan" && bound != nil {
			p.Marks = append(p.Marks, Reference{run.Style.Label, "Lower bound", bar.Row, *bound})
			entry := Entry{referenceStyle, caption(*bound)}
			entry.Label = "Lower bound"
			if p.Legend != nil && p.Legend[0] != entry {
				entry.Detail = "" // the runs' bounds differ
			}
			p.Legend = []Entry{entry}
		}
	}
	return Figure{Title: metric.Name, Note: comparisonNote(r.Runs), Panels: []Panel{p}}, nil
}

// metricUnit returns the unit in which a metric is drawn, and what its values are multiplied by.
func metricUnit(metric analysis.Metric) (unit Unit, factor float64) {
	switch metric.Unit {
	case analysis.Seconds:
		return seconds, 1
	case analysis.KilowattHours:
		return "kWh", 1
	case analysis.Share:
		return percent, 100
	}
	return "", 1
}

func lookupMetric(key string) (analysis.Metric, error) {
	var keys []string
	for _, metric := range analysis.Metrics {
		if metric.Key == key {
			return metric, nil
		}
		keys = append(keys, metric.Key)
	}
	return analysis.Metric{}, refuse("there is no metric %q; choose from %s", key, strings.Join(keys, ", "))
}

// captioner writes values in the unit of the axis, to three figures, or to more
// if different ones would read alike.
func captioner(x Axis, values []float64) func(float64) string {
	values = slices.Compact(slices.Sorted(slices.Values(values)))
	unit := Unit(x.shown.name)
	caption := func(v float64) string { return unit.after(quantity.Number(v / x.shown.size)) }
	for decimals := 1; decimals <= 4; decimals++ {
		if len(slices.CompactFunc(slices.Clone(values), func(a, b float64) bool { return caption(a) == caption(b) })) == len(values) {
			break
		}
		caption = func(v float64) string { return unit.after(strconv.FormatFloat(v/x.shown.size, 'f', decimals, 64)) }
	}
	return caption
}

func comparisonNote(runs []Run) string {
	var means, unlike string
	for _, run := range runs {
		if run.Spec.EachJob {
			means = "A run of each job alone shows the mean over its jobs."
		}
		if run.Summary.Work != runs[0].Summary.Work {
			unlike = "These runs completed different work."
		}
	}
	return sentences(means, unlike)
}

func makespansChart(ctx context.Context, r Request) (Figure, error) {
	var values spread
	layout := newRows(r.Runs)
	var boxes []Mark
	thinned := ""
	for i, run := range r.Runs {
		jobs, err := run.JobSummaries(ctx)
		if err != nil {
			return Figure{}, err
		}
		box := Box{Style: run.Style, Noun: "job", Row: layout.row(i)}
		for _, job := range jobs {
			if job.Makespan != nil {
				box.Samples = append(box.Samples, Sample{job.Job, *job.Makespan})
				values.add(*job.Makespan)
			}
		}
		slices.SortStableFunc(box.Samples, func(a, b Sample) int { return cmp.Compare(a.Value, b.Value) })
		if len(box.Samples) > 0 {
			boxes = append(boxes, box)
		}
		if len(box.Samples) > maxBoxPoints {
			thinned = "Only some jobs have a point, evenly spaced by rank."
		}
	}
	if len(boxes) == 0 {
		return Figure{Empty: "No job ran."}, nil
	}
	x := values.axis("Makespan", seconds)
	if !x.Log && !values.zero {
		x.startBelow(values.least) // boxes, unlike bars, need no zero
	}
	p := layout.panel(x, 34)
	p.Marks = append(p.Marks, boxes...)
	note := sentences("A point is a job.", boxNote, thinned, p.X.note())
	return Figure{Note: note, Panels: []Panel{p}}, nil
}

func jctChart(ctx context.Context, r Request) (Figure, error) {
	return cdfChart(ctx, r, "Job completion time", seconds, "Jobs", func(d analysis.Distributions) analysis.CDF { return d.JCT })
}

func waitChart(ctx context.Context, r Request) (Figure, error) {
	return cdfChart(ctx, r, "Wait", seconds, "Instances", func(d analysis.Distributions) analysis.CDF { return d.Wait })
}

func slowdownChart(ctx context.Context, r Request) (Figure, error) {
	return cdfChart(ctx, r, "Bounded slowdown", "", "Instances", func(d analysis.Distributions) analysis.CDF { return d.Slowdown })
}

func cdfChart(ctx context.Context, r Request, name string, unit Unit, of string, pick func(analysis.Distributions) analysis.CDF) (Figure, error) {
	p := Panel{Y: linearAxis(of+" at or below", percent, 100), Height: usualHeight}
	var values spread
	for i, run := range r.Runs {
		all, err := run.Distributions(ctx)
		if err != nil {
			return Figure{}, err
		}
		cdf := pick(all)
		if len(cdf.Values) == 0 {
			p.Legend = append(p.Legend, Entry{run.Style, "none completed"})
			continue
		}
		for _, v := range cdf.Values {
			values.add(v)
		}
		p.Marks, p.Legend = append(p.Marks, Distribution{run.Style, cdf, i, len(r.Runs)}), append(p.Legend, Entry{Style: run.Style})
	}
	switch {
	case len(p.Marks) == 0:
		return Figure{Empty: "No " + strings.ToLower(of) + " completed."}, nil
	case values.most == 0:
		return Figure{Empty: name + " is zero for all " + strings.ToLower(of) + "."}, nil
	}
	p.X = values.axis(name, unit)
	return Figure{Note: p.X.note(), Panels: []Panel{p}}, nil
}
