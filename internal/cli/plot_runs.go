package cli

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"makespanner/internal/chart"
	"makespanner/internal/explain"
	"makespanner/internal/figures"
	"makespanner/internal/policy/yarn"
	"makespanner/internal/sim"
	"makespanner/internal/store"
)

// runCharts names all that result files can be drawn as.
func runCharts() (names []string) {
	for _, kind := range chart.Kinds {
		names = append(names, kind.Name)
	}
	return append(names, slices.Sorted(maps.Keys(chart.NodeCharts))...)
}

func (c *plotCommand) ofRuns(ctx context.Context) (f chart.Figure, err error) {
	if !slices.Contains(runCharts(), c.Name) {
		return f, fmt.Errorf("result files have no chart %q; choose from %s", c.Name, strings.Join(runCharts(), ", "))
	}
	results := make([]*store.Result, len(c.Files))
	for i, path := range c.Files {
		if results[i], err = openResultFile(ctx, path); err != nil {
			return f, err
		}
		defer results[i].Close()
	}
	request := chart.Request{Window: chart.Window{From: c.From, To: c.To}, Metric: c.Metric, Job: c.Job, Queue: c.Queue, Label: c.Label}
	kind, err := chart.Lookup(c.Name)
	if ofNodes := err != nil; ofNodes || kind.Of == chart.Trace {
		if len(results) > 1 {
			return f, fmt.Errorf("%s is drawn from one result file", c.Name)
		}
		replay, err := results[0].Replay(ctx)
		if err != nil {
			return f, fmt.Errorf("%s: %w", c.Files[0], err)
		}
		if ofNodes {
			return c.ofNodes(chart.NodeRequest{Replay: replay, Used: c.Measure == "used", Window: request.Window})
		}
		request.Workload = replay.Problem.Workload
	} else if request.Runs, err = c.runsOf(results); err != nil {
		return f, err
	}
	return kind.Build(ctx, request)
}

func (c *plotCommand) ofNodes(r chart.NodeRequest) (chart.Figure, error) {
	problem := r.Replay.Problem
	if r.Resource = slices.IndexFunc(problem.Resources, func(one sim.Resource) bool { return one.Name == c.Resource }); r.Resource < 0 {
		return chart.Figure{}, fmt.Errorf("--resource: no task of this run asks for %q", c.Resource)
	}
	for node := range sim.NodeID(len(problem.Nodes)) {
		r.Nodes = append(r.Nodes, node)
	}
	return chart.NodeCharts[c.Name](r), nil
}

func (c *plotCommand) runsOf(results []*store.Result) ([]chart.Run, error) {
	baseline := slices.IndexFunc(c.Files, func(path string) bool { return sameFile(path, c.Baseline) })
	if c.Baseline != "" && baseline < 0 {
		return nil, errors.New("--baseline must be one of the result files")
	}
	// A result holds only the hash of its trace, so the first file of each trace names it.
	subjects, traces := make([]chart.Subject, len(results)), map[string]string{}
	for i, result := range results {
		if traces[result.Spec.Trace] == "" {
			traces[result.Spec.Trace] = strings.TrimSuffix(filepath.Base(c.Files[i]), filepath.Ext(c.Files[i]))
		}
		subjects[i] = chart.Subject{Spec: result.Spec, Trace: traces[result.Spec.Trace]}
	}
	runs := make([]chart.Run, len(results))
	for i, style := range chart.Styles(subjects) {
		result := results[i]
		runs[i] = chart.Run{Style: style, Spec: result.Spec, Summary: result.Summary, Baseline: i == baseline, Detail: figures.Detail(result)}
		runs[i].Waits = func(ctx context.Context) (*explain.Waits, error) {
			replay, err := result.Replay(ctx)
			if err != nil {
				return nil, err
			}
			return explain.WaitsOf(replay, func() (*yarn.Log, error) { return result.QueueLog(ctx) })
		}
		runs[i].Overview = func(ctx context.Context) (*explain.Overview, error) {
			return figures.Overview(ctx, result, runs[i].Waits)
		}
	}
	return runs, nil
}
