package runner

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	"makespanner/internal/cluster"
	"makespanner/internal/experiment"
	"makespanner/internal/limits"
	"makespanner/internal/spec"
	"makespanner/internal/store"
)

// How often a ranking is rerun, and with how much jitter.
const (
	Reruns      = 20
	RerunJitter = 0.05
)

// Simulated says that this program can run the spec again, on other jobs or nodes.
func Simulated(s spec.Spec) bool {
	kind, err := spec.LookupPolicy(s.Policy)
	return err == nil && kind.Family != "" && !s.IsRecorded() && s.Policy != spec.External && s.Schedule == "" && s.Engine == spec.Engine
}

// AsExperiment describes runs of the same jobs, each with its label, as the variants
// of one setting. The definition has the first one's rules, and the cluster if they share it.
func AsExperiment(runs []store.Run, labels []string) (d experiment.Definition, points []store.PlannedRun) {
	first := runs[0].Spec
	d = experiment.Definition{
		Name:   runs[0].TraceName,
		Traces: []experiment.Trace{{Path: runs[0].TraceName, Label: runs[0].TraceName, Reading: first.Reading}},
		Job:    first.Job, EachJob: first.EachJob, Ties: first.Ties, Overrun: first.Overrun, Transforms: first.Transforms,
	}
	shared := !slices.ContainsFunc(runs, func(run store.Run) bool { return !cluster.Equal(run.Spec.Cluster, first.Cluster) })
	if groups := cluster.Strings(first.Cluster); shared && len(groups) > 0 {
		d.Clusters = []string{strings.Join(groups, " ")}
	}
	for i, run := range runs {
		policy := experiment.Policy{Name: run.Spec.Policy, Label: labels[i]}
		kind, err := spec.LookupPolicy(run.Spec.Policy)
		for _, name := range slices.Sorted(maps.Keys(run.Spec.Options)) {
			if value := run.Spec.Options[name]; err == nil && value != "" && kind.Option(name) != nil && !kind.Option(name).File {
				policy.Options = append(policy.Options, experiment.Option{Name: name, Values: []string{value}})
			}
		}
		d.Policies = append(d.Policies, policy)
	}
	for i, point := range d.Points() {
		points = append(points, store.PlannedRun{Point: point, TraceID: runs[i].TraceID, Spec: runs[i].Spec})
	}
	return d, points
}

// PlannedRuns returns the runs behind results, as they were planned.
func (r *Runner) PlannedRuns(ctx context.Context, results experiment.Results) ([]store.PlannedRun, error) {
	planned := make([]store.PlannedRun, len(results))
	for i, result := range results {
		run, err := r.store.Run(ctx, result.Run)
		if err != nil {
			return nil, err
		}
		planned[i] = store.PlannedRun{Point: result.Point, TraceID: run.TraceID, Spec: run.Spec}
	}
	return planned, nil
}

// RerunShifted starts the experiment that reruns each setting of another with jitter,
// and returns its id. Where a setting has several seeds, the reruns take them in turn.
func (r *Runner) RerunShifted(ctx context.Context, d experiment.Definition, unshifted []store.PlannedRun) (int64, error) {
	refuse := func(err error) (int64, error) { return 0, &spec.FieldError{Field: "ranking", Err: err} }
	if d.Transforms.Jitter != 0 || d.Sizing != nil {
		return refuse(errors.New("ask this of runs that have no jitter, and are no search for a size"))
	}
	var planned []store.PlannedRun
	for _, bySeed := range settingsOf(unshifted) {
		for seed := range Reruns {
			if variants := bySeed[seed%len(bySeed)]; len(variants) > 1 {
				planned = append(planned, shifted(variants, seed+1)...)
			}
		}
		if len(planned) > limits.Sweep.Int() {
			return refuse(errors.New(limits.Sweep.Refusal("that takes more than %s runs; ask it of a smaller experiment")))
		}
	}
	if len(planned) == 0 {
		return refuse(errors.New("it takes two or more policies that this version of Makespanner simulated on the same jobs"))
	}
	d.Name, d.SummariesOnly, d.Transforms.Jitter, d.Seeds = "Does the ranking hold? "+d.Name, true, RerunJitter, nil
	d.Policies = slices.DeleteFunc(slices.Clone(d.Policies), func(p experiment.Policy) bool { return p.Name == spec.Recorded })
	for seed := range uint64(Reruns) {
		d.Seeds = append(d.Seeds, seed+1)
	}
	return r.SweepPlanned(ctx, 0, &d, planned)
}

// settingsOf groups the simulated runs by trace, cluster and load, and then by seed.
func settingsOf(runs []store.PlannedRun) (settings [][][]store.PlannedRun) {
	places := map[[3]string]int{}
	for _, run := range runs {
		if !Simulated(run.Spec) {
			continue
		}
		key := [3]string{run.Trace, run.Cluster, run.Level(experiment.FactorLoad)}
		if _, known := places[key]; !known {
			places[key], settings = len(settings), append(settings, nil)
		}
		bySeed := &settings[places[key]]
		if last := len(*bySeed) - 1; last >= 0 && (*bySeed)[last][0].Seed == run.Seed {
			(*bySeed)[last] = append((*bySeed)[last], run)
		} else {
			*bySeed = append(*bySeed, []store.PlannedRun{run})
		}
	}
	return settings
}

// shifted adds jitter. If anything else is random, it keeps its seed, so that the
// jitter is all that differs.
func shifted(variants []store.PlannedRun, seed int) []store.PlannedRun {
	seeded := slices.ContainsFunc(variants, func(run store.PlannedRun) bool { return run.Spec.Seeded() })
	variants = slices.Clone(variants)
	for i := range variants {
		run := &variants[i]
		run.Unshifted, run.Seed = run.Spec.Hash(), uint64(seed)
		if run.Spec.Transforms.Jitter = RerunJitter; seeded {
			run.Spec.Transforms.JitterSeed = seed
		} else {
			run.Spec.Seed = run.Seed
		}
	}
	return variants
}
