package runner

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"maps"
	"math"
	"slices"

	"makespanner/internal/analysis"
	"makespanner/internal/cluster"
	"makespanner/internal/experiment"
	"makespanner/internal/generate"
	"makespanner/internal/sim"
	"makespanner/internal/spec"
	"makespanner/internal/store"
	"makespanner/internal/trace"
)

// Inputs finds what an experiment names: on disk for the command line, and in the
// catalogue for the dashboard.
type Inputs interface {
	// Trace is asked only for traces that have a Path.
	Trace(context.Context, experiment.Trace) (store.Trace, error)
	Cluster(ctx context.Context, name string) (sim.Cluster, error)
	// File returns the text of an option's file.
	File(ctx context.Context, name string) (string, error)
}

// shortened finds files by the names that ShortenPaths gave them.
type shortened struct {
	Inputs
	paths map[string]string
}

func (s shortened) Cluster(ctx context.Context, name string) (sim.Cluster, error) {
	return s.Inputs.Cluster(ctx, cmp.Or(s.paths[name], name))
}

func (s shortened) File(ctx context.Context, name string) (string, error) {
	return s.Inputs.File(ctx, cmp.Or(s.paths[name], name))
}

// Sweep plans an experiment and queues its runs, or refuses it whole. With an id
// it redefines that experiment, keeping the runs that it has. It returns the id.
func (r *Runner) Sweep(ctx context.Context, id int64, d *experiment.Definition, inputs Inputs) (int64, error) {
	planned, err := r.Plan(ctx, d, shortened{inputs, d.ShortenPaths()})
	if err != nil {
		return 0, err
	}
	return r.SweepPlanned(ctx, id, d, planned)
}

// SweepPlanned is Sweep for runs whose specs are known.
func (r *Runner) SweepPlanned(ctx context.Context, id int64, d *experiment.Definition, planned []store.PlannedRun) (int64, error) {
	defer r.nudge()
	return r.store.SaveExperiment(ctx, id, d, planned)
}

// Plan returns the spec of each point. It adds the traces that it generates.
func (r *Runner) Plan(ctx context.Context, d *experiment.Definition, inputs Inputs) ([]store.PlannedRun, error) {
	if _, err := d.Size(); err != nil {
		return nil, &spec.FieldError{Field: "experiment", Err: err}
	}
	p := planner{Runner: r, Definition: d, inputs: inputs, clusters: map[string]sim.Cluster{}, files: map[string]string{}}
	var planned []store.PlannedRun
	for _, point := range d.Points() {
		s, err := p.specOf(ctx, point)
		if err != nil {
			return nil, fmt.Errorf("%s on %s: %w", point.Variant, point.Trace, err)
		}
		planned = append(planned, store.PlannedRun{Point: point, TraceID: p.record.ID, Spec: s})
	}
	return planned, nil
}

// A planner keeps one trace at a time, as the points of each come together.
type planner struct {
	*Runner
	*experiment.Definition
	inputs   Inputs
	clusters map[string]sim.Cluster // "" is the trace's default
	files    map[string]string

	source *experiment.Trace
	seed   uint64
	record store.Trace
	parsed *trace.Trace
}

func (p *planner) specOf(ctx context.Context, point experiment.Point) (s spec.Spec, err error) {
	if err := cmp.Or(ctx.Err(), p.load(ctx, point)); err != nil {
		return s, err
	}
	s = p.Spec(point)
	s.Trace, s.Reading, s.Options = p.record.Hash, p.record.Reading, maps.Clone(s.Options)
	if s.Cluster, err = p.cluster(ctx, point.Cluster); err != nil {
		return s, &spec.FieldError{Field: "clusters", Err: err}
	}
	kind, err := spec.LookupPolicy(s.Policy)
	if err != nil {
		return s, &spec.FieldError{Field: "policy", Err: err}
	}
	for _, option := range kind.Options {
		if name := s.Options[option.Name]; option.File && name != "" {
			if p.files[name] == "" {
				if p.files[name], err = p.inputs.File(ctx, name); err != nil {
					return s, &spec.FieldError{Field: option.Name, Err: err}
				}
			}
			s.Options[option.Name] = p.files[name]
		}
	}
	s, _, err = Complete(p.parsed, s)
	return s, err
}

func (p *planner) load(ctx context.Context, point experiment.Point) (err error) {
	if p.source != nil && p.source.Label == point.Trace && (p.source.Generator == "" || p.seed == point.Seed) {
		return nil
	}
	p.source = &p.Traces[slices.IndexFunc(p.Traces, func(t experiment.Trace) bool { return t.Label == point.Trace })]
	if p.seed = point.Seed; p.source.Generator == "" {
		p.record, err = p.inputs.Trace(ctx, *p.source)
	} else {
		p.record, err = p.Generate(ctx, *p.source, p.seed)
	}
	if err == nil {
		p.parsed, err = p.Parsed(ctx, p.record)
	}
	delete(p.clusters, "")
	return err
}

// Generate keeps the trace that an experiment's generator makes of a seed.
func (r *Runner) Generate(ctx context.Context, source experiment.Trace, seed uint64) (store.Trace, error) {
	kind, err := generate.Lookup(source.Generator)
	if err != nil {
		return store.Trace{}, &spec.FieldError{Field: "traces", Err: err}
	}
	plan, err := kind.Plan(source.Parameters)
	if err != nil {
		return store.Trace{}, &spec.FieldError{Field: "traces", Err: err}
	}
	return r.addGenerated(ctx, source.Label, plan, seed, true)
}

func (p *planner) cluster(ctx context.Context, name string) (c sim.Cluster, err error) {
	c, known := p.clusters[name]
	switch {
	case known:
	case name == "":
		var policies []string
		for _, policy := range p.Policies {
			policies = append(policies, policy.Name)
		}
		c, _ = DefaultCluster(p.parsed, p.EachJob || p.Job != "", policies)
	case experiment.IsGroups(name):
		c, err = cluster.Parse(experiment.Groups(name))
	default:
		c, err = p.inputs.Cluster(ctx, name)
	}
	p.clusters[name] = c
	return c, err
}

// AddGenerated keeps the workload that the seed gives as a trace, with its cluster.
func (r *Runner) AddGenerated(ctx context.Context, name string, plan *generate.Plan, seed uint64) (store.Trace, error) {
	return r.addGenerated(ctx, name, plan, seed, false)
}

// addGenerated keeps a swept trace out of the lists, unless it was there already.
func (r *Runner) addGenerated(ctx context.Context, name string, plan *generate.Plan, seed uint64, swept bool) (store.Trace, error) {
	content, pipe := io.Pipe()
	defer content.Close()
	go func() { pipe.CloseWithError(plan.WriteWithCluster(ctx, pipe, seed)) }()
	upload, err := r.Receive(ctx, fmt.Sprintf("%s-seed-%d.zip", name, seed), content)
	if err != nil {
		return store.Trace{}, err
	}
	defer r.Release(ctx, upload)
	if known, err := r.store.FindTrace(ctx, upload, trace.Reading{}); err == nil && swept {
		return known, nil
	}
	record, err := r.ReadUpload(ctx, upload, trace.Options{})
	if err != nil {
		return record, err
	}
	return record, r.store.MarkSwept(ctx, record.ID, swept)
}

// SecondsLeft estimates how long an experiment's pending runs will take, or is 0 if it cannot yet.
func (r *Runner) SecondsLeft(ctx context.Context, id int64, pending int) (float64, error) {
	if pending == 0 {
		return 0, nil
	}
	pace, err := r.store.ExperimentPace(ctx, id)
	return math.Ceil(pace * float64(pending) / float64(max(1, min(r.Slots(), pending)))), err
}

// CancelExperiment stops the runs that nothing else wants.
func (r *Runner) CancelExperiment(ctx context.Context, id int64) error {
	running, err := r.store.CancelExperiment(ctx, id)
	for _, run := range running {
		err = cmp.Or(err, r.Cancel(ctx, run))
	}
	return err
}

// RetryExperiment queues its failed and cancelled runs again.
func (r *Runner) RetryExperiment(ctx context.Context, id int64) error {
	defer r.nudge()
	return r.store.RetryExperiment(ctx, id)
}

// Summaries returns a finished point's summary or, if each job ran alone, one for each job.
func (r *Runner) Summaries(ctx context.Context, result experiment.Result) ([]analysis.Summary, error) {
	run, err := r.store.Run(ctx, result.Run)
	if err != nil || !run.Spec.EachJob {
		return []analysis.Summary{*result.Summary}, err
	}
	file, err := r.OpenResult(ctx, run)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return file.JobSummaries(ctx)
}
