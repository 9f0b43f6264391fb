package chart

import (
	"context"
	"fmt"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"makespanner/internal/analysis"
	"makespanner/internal/sim"
)

const (
	// maxSteps is the most steps that are drawn one by one.
	maxSteps = 400
	// maxBuckets sums up more than that, coarsely enough for overlaid runs to stay apart.
	maxBuckets = 120
)

const (
	bandNote   = "Lines are means over short intervals; bands span the least and greatest values in each."
	nothingRan = "Nothing ran for any length of time."
	pastTheEnd = "This range of time lies past the end."
)

var resourceNames = map[string]string{"cpu": "CPU", "memory": "Memory", "gpu": "GPU"}

// window returns the part of the request's window that any run covers, or why there is none.
func (r Request) window() (w Window, empty string) {
	span := 0.0
	for _, run := range r.Runs {
		span = max(span, run.Span())
	}
	w, found := r.Window.within(span)
	switch {
	case found:
		return w, ""
	case span == 0:
		return w, nothingRan
	}
	return w, pastTheEnd
}

func readCurve(read func(buckets int) ([]Bucket, error)) ([]Bucket, error) {
	buckets, err := read(maxSteps)
	if err != nil || !(Curve{Buckets: buckets}).banded() {
		return buckets, err
	}
	return read(maxBuckets)
}

// readSteps is readCurve for a series of the run's own steps. Where those are far too many to draw, it tries the coarse curve first.
func (run Run) readSteps(ctx context.Context, w Window, read func(buckets int) ([]Bucket, error)) ([]Bucket, error) {
	steps, err := run.Steps(ctx, w)
	if err != nil {
		return nil, err
	}
	if steps > 10*maxSteps {
		if buckets, err := read(maxBuckets); err != nil || (Curve{Buckets: buckets}).banded() {
			return buckets, err
		}
	}
	return readCurve(read)
}

// readEach reads the runs' files side by side.
func readEach[T any](runs []Run, read func(Run) (T, error)) ([]T, error) {
	values := make([]T, len(runs))
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, run := range runs {
		group.Go(func() (err error) {
			defer func() {
				if cause := recover(); cause != nil { // on this goroutine it would end the server
					err = fmt.Errorf("read run %d: %v", run.ID, cause)
				}
			}()
			values[i], err = read(run)
			return err
		})
	}
	return values, group.Wait()
}

// usageChart has a panel for each resource that any run uses.
func usageChart(resources ...string) func(context.Context, Request) (Figure, error) {
	return func(ctx context.Context, r Request) (Figure, error) {
		w, empty := r.window()
		if empty != "" {
			return Figure{Empty: empty}, nil
		}
		var f Figure
		var unused []string
		var why string
		for _, resource := range resources {
			if !slices.ContainsFunc(r.Runs, func(run Run) bool { return run.uses(resource) }) {
				unused = append(unused, fmt.Sprintf("No task that ran asks for %s.", lowerName(resource)))
				continue
			}
			overcommitted, err := f.addUsage(ctx, r.Runs, resource, w)
			if err != nil {
				return f, err
			}
			if overcommitted {
				why = "CPU passes the dotted line at 100%. " + analysis.OvercommitReason
			}
		}
		if len(f.Panels) == 0 {
			return Figure{Empty: sentences(unused...)}, nil
		}
		if len(resources)-len(unused) == 1 {
			f.Title = f.Panels[0].Y.Name
		}
		if slices.ContainsFunc(r.Runs, func(run Run) bool { return !run.Spec.Churn.IsZero() }) {
			why = sentences(why, upNote)
		}
		f.Note = sentences(append(unused, why, f.Note)...)
		return f, nil
	}
}

func lowerName(resource string) string {
	if resource == "memory" {
		return resource
	}
	return resourceNames[resource]
}

func (run Run) uses(resource string) bool {
	mean := run.Summary.MeanUsage[resource]
	return mean != nil && *mean > 0
}

// addUsage charts shares of capacity or, if any run's capacity is unlimited,
// amounts. Runs that count those in different units get different panels. It says
// whether a simulation passes 100%.
func (f *Figure) addUsage(ctx context.Context, runs []Run, resource string, w Window) (overcommitted bool, err error) {
	unlimited := slices.ContainsFunc(runs, func(run Run) bool { return run.Spec.Cluster.Total(resource) == sim.Unlimited })
	var units []Unit
	curves := map[Unit][]Curve{}
	all, err := readEach(runs, func(run Run) ([]Bucket, error) {
		return run.readSteps(ctx, w, func(n int) ([]Bucket, error) { return run.Usage(ctx, resource, w, n) })
	})
	if err != nil {
		return false, err
	}
	for i, run := range runs {
		buckets := all[i]
		unit, curve := run.Unit(resource), Curve{Style: run.Style, Buckets: buckets}
		if !unlimited {
			capacity := run.Spec.Cluster.Total(resource).Units()
			if capacity == 0 {
				continue
			}
			unit = percent
			for i, b := range buckets {
				buckets[i] = Bucket{b.From, b.To, 100 * b.Min / capacity, 100 * b.Mean / capacity, 100 * b.Max / capacity}
			}
			if !run.Spec.Churn.IsZero() {
				if curve, err = run.overUp(ctx, resource, w, curve); err != nil {
					return false, err
				}
			}
			overcommitted = overcommitted || peak([]Curve{curve}) > 100+1e-9 && !run.Spec.IsRecorded()
		}
		if curves[unit] == nil {
			units = append(units, unit)
		}
		curves[unit] = append(curves[unit], curve)
	}
	for _, unit := range units {
		if unit == percent {
			f.addPercentages(resourceNames[resource]+" utilization", w, curves[unit])
		} else {
			f.addCurves(linearAxis(resourceNames[resource]+" in use", unit, peak(curves[unit])), w, curves[unit])
		}
	}
	return overcommitted, nil
}

func queueChart(ctx context.Context, r Request) (Figure, error) {
	w, empty := r.window()
	if empty != "" {
		return Figure{Empty: empty}, nil
	}
	curves, err := readEach(r.Runs, func(run Run) (Curve, error) {
		buckets, err := run.readSteps(ctx, w, func(n int) ([]Bucket, error) { return run.Waiting(ctx, w, n) })
		return Curve{Style: run.Style, Buckets: buckets}, err
	})
	if err != nil {
		return Figure{}, err
	}
	var f Figure
	f.addCurves(countAxis("Instances waiting", peak(curves)), w, curves)
	return f, nil
}

// addCurves adds a panel of curves, with the mean of each in its legend.
func (f *Figure) addCurves(y Axis, w Window, curves []Curve) {
	p := Panel{X: timeAxis(w), Y: y, Height: usualHeight}
	for i, c := range curves {
		c.Place, c.Of = i, len(curves)
		entry := Entry{c.Style, "ended before this"}
		if len(c.Buckets) > 0 {
			entry.Detail = "mean " + y.Unit.format(c.mean())
		}
		p.Marks, p.Legend = append(p.Marks, c), append(p.Legend, entry)
		if c.banded() {
			f.Note = bandNote
		}
	}
	f.Panels = append(f.Panels, p)
}

// mean is weighted by time.
func (c Curve) mean() float64 {
	if c.Mean != nil {
		return *c.Mean
	}
	area := 0.0
	for _, b := range c.Buckets {
		area += b.Mean * (b.To - b.From)
	}
	return area / (c.Buckets[len(c.Buckets)-1].To - c.Buckets[0].From)
}

func peak(curves []Curve) (top float64) {
	for _, c := range curves {
		for _, b := range c.Buckets {
			top = max(top, b.Max)
		}
	}
	return top
}
