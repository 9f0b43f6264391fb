// Package figures lets charts draw what is stored: result files and experiments.
package figures

import (
	"context"
	"math"

	"makespanner/internal/chart"
	"makespanner/internal/explain"
	"makespanner/internal/sim"
	"makespanner/internal/store"
)

// detail is a result file as a chart.Detail. It converts between the
// trace's clock and seconds since the first submit.
type detail struct{ *store.Result }

// Detail lets charts read a result file.
func Detail(result *store.Result) chart.Detail { return detail{result} }

// Close closes the result files of the runs that have one.
func Close(runs []chart.Run) {
	for _, run := range runs {
		if file, open := run.Detail.(detail); open {
			file.Close()
		}
	}
}

// Overview explains a run as a whole: as its file has it or, failing that, from its waits.
func Overview(ctx context.Context, result *store.Result, waits func(context.Context) (*explain.Waits, error)) (*explain.Overview, error) {
	if stored, err := result.Overview(ctx); stored != nil || err != nil {
		return stored, err
	}
	w, err := waits(ctx)
	if err != nil {
		return nil, err
	}
	return w.Overview(), nil
}

func (d detail) since(t sim.Time) float64 { return (t - d.From).Seconds() }

func (d detail) window(w chart.Window) store.Window {
	at := func(seconds float64) sim.Time { return d.From + sim.Time(math.Round(seconds*float64(sim.Second))) }
	return store.Window{From: at(w.From), To: at(w.To)}
}

func (d detail) Span() float64 { return d.since(d.To) }

func (d detail) Steps(ctx context.Context, w chart.Window) (int, error) {
	return d.CountSteps(ctx, d.window(w))
}

func (d detail) Unit(resource string) chart.Unit {
	for _, r := range d.Resources {
		if r.Name == resource {
			return chart.Unit(r.Unit)
		}
	}
	return ""
}

func (d detail) Usage(ctx context.Context, resource string, w chart.Window, buckets int) ([]chart.Bucket, error) {
	curve, err := d.Result.Usage(ctx, resource, d.window(w), buckets)
	return d.buckets(curve), err
}

func (d detail) Down(ctx context.Context, resource string, w chart.Window, buckets int) ([]chart.Bucket, error) {
	curve, err := d.Result.Down(ctx, resource, d.window(w), buckets)
	return d.buckets(curve), err
}

func (d detail) Utilization(ctx context.Context, resource string, w chart.Window, buckets int) ([]chart.Bucket, error) {
	curve, err := d.Result.Utilization(ctx, resource, d.window(w), buckets)
	return d.buckets(curve), err
}

func (d detail) Waiting(ctx context.Context, w chart.Window, buckets int) ([]chart.Bucket, error) {
	curve, err := d.Result.Waiting(ctx, d.window(w), buckets)
	return d.buckets(curve), err
}

func (d detail) buckets(curve store.Curve) []chart.Bucket {
	buckets := make([]chart.Bucket, len(curve.Points))
	for i, p := range curve.Points {
		buckets[i] = chart.Bucket{From: d.since(p.Start), To: d.since(p.End), Min: p.Min, Mean: p.Mean, Max: p.Max}
	}
	return buckets
}

func (d detail) Attempts(ctx context.Context, w chart.Window, limit int) ([]chart.Attempt, int, error) {
	placements, total, err := d.Placements(ctx, d.window(w), limit)
	attempts := make([]chart.Attempt, len(placements))
	for i, p := range placements {
		attempts[i] = chart.Attempt{
			Job: p.Job, Task: p.Task, Node: p.Node, JobID: p.JobID, TaskID: p.TaskID, NodeID: p.NodeID, Instance: p.Instance,
			From: d.since(p.Start), To: d.since(p.End), CPU: p.CPU, Memory: p.Memory, Ending: p.Ending, Master: p.Master,
		}
	}
	return attempts, total, err
}

func (d detail) Completions(ctx context.Context) ([]chart.JobValue, error) {
	jobs, _, err := d.Jobs(ctx, store.JobQuery{})
	values := make([]chart.JobValue, len(jobs))
	for i, job := range jobs {
		values[i] = chart.JobValue{Job: job.Name, Work: job.Outcome}
		if job.JCT != nil {
			values[i].Value = new(job.JCT.Seconds())
		}
	}
	return values, err
}
