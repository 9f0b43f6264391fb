package chart

import (
	"bytes"
	"context"
	"testing"

	"makespanner/internal/analysis"
	"makespanner/internal/sim"
	"makespanner/internal/spec"
)

// fakeDetail answers every question about a run from its fields.
type fakeDetail struct {
	Detail   // for what only runs with churn are asked
	buckets  []Bucket
	attempts []Attempt
	cdf      analysis.CDF
	jobs     []analysis.Summary
	cohorts  []analysis.Cohort
}

func (d fakeDetail) Steps(context.Context, Window) (int, error) { return len(d.buckets), nil }

func (d fakeDetail) Span() float64 { return d.buckets[len(d.buckets)-1].To }

func (fakeDetail) Unit(resource string) Unit {
	return map[string]Unit{"cpu": "cores", "memory": mebibytes}[resource]
}

func (d fakeDetail) Usage(ctx context.Context, _ string, w Window, n int) ([]Bucket, error) {
	return d.Waiting(ctx, w, n)
}

func (d fakeDetail) Waiting(_ context.Context, w Window, _ int) (within []Bucket, _ error) {
	for _, b := range d.buckets {
		if b.From, b.To = max(b.From, w.From), min(b.To, w.To); b.From < b.To {
			within = append(within, b)
		}
	}
	return within, nil
}

func (d fakeDetail) Attempts(_ context.Context, _ Window, limit int) ([]Attempt, int, error) {
	return d.attempts[:min(limit, len(d.attempts))], len(d.attempts), nil
}

func (fakeDetail) Lanes() ([]sim.NodeID, int) { return nil, 0 }

func (d fakeDetail) Distributions(context.Context) (analysis.Distributions, error) {
	return analysis.Distributions{JCT: d.cdf, Wait: d.cdf, Slowdown: d.cdf}, nil
}

func (d fakeDetail) JobSummaries(context.Context) ([]analysis.Summary, error) { return d.jobs, nil }

func pool(cores sim.Amount) sim.Cluster {
	return sim.Cluster{Groups: []sim.NodeGroup{{Nodes: 1, Capacity: map[string]sim.Amount{"cpu": cores * sim.Unit}}}}
}

// sampleDetail uses 4 of everything for 10 s, then 1 for 30 s.
func sampleDetail() fakeDetail {
	return fakeDetail{
		buckets: []Bucket{{0, 10, 4, 4, 4}, {10, 40, 1, 1, 1}},
		attempts: []Attempt{
			{Job: "a", Task: "a", Node: "n1", To: 10, CPU: 3 * sim.Unit},
			{Job: "b", Task: "b", Node: "n1", JobID: 1, To: 40, CPU: sim.Unit},
		},
		cdf:  analysis.CDF{N: 4, Values: []float64{0, 1, 1000}, Shares: []float64{0.5, 0.75, 1}},
		jobs: []analysis.Summary{{Job: "a", Makespan: new(10.0)}, {Job: "b", Makespan: new(40.0)}},
	}
}

// sampleRun is sampleDetail on four cores and unlimited memory.
func sampleRun(label string) Run {
	style := lookOf(spec.Spec{Policy: "fcfs"}, 0)
	style.Label = label
	return Run{
		Style: style, Spec: spec.Spec{Cluster: pool(4)}, Detail: sampleDetail(), Waits: sampleWaits, Overview: sampleOverview,
		Summary: analysis.Summary{
			Makespan: new(40.0), LowerBound: new(17.5),
			MeanUsage: map[string]*float64{"cpu": new(1.75), "memory": new(1.75)},
		},
	}
}

// chain is one job whose tasks each wait for the one before.
func chain(t testing.TB, durations ...sim.Time) *sim.Workload {
	b := sim.NewBuilder()
	job := b.AddJob(sim.JobSpec{Name: "j"})
	for i, d := range durations {
		id, err := b.AddTask(sim.TaskSpec{Job: job, Name: string(rune('a' + i)), Duration: d, Demand: sim.Vector{sim.Unit}})
		if err != nil {
			t.Fatal(err)
		}
		if i > 0 {
			b.AddEdge(id-1, id, 0)
		}
	}
	w, err := b.Build()
	if err != nil {
		t.Fatal(err)
	}
	return w
}

func build(t testing.TB, name string, r Request) *Figure {
	t.Helper()
	kind, err := Lookup(name)
	if err != nil {
		t.Fatal(err)
	}
	f, err := kind.Build(t.Context(), r)
	if err != nil {
		t.Fatal(err)
	}
	return &f
}

func write(t testing.TB, f *Figure, extension string) string {
	t.Helper()
	var file bytes.Buffer
	if err := formats[extension].Write(f, &file, PrintOptions{}); err != nil {
		t.Fatal(err)
	}
	return file.String()
}
