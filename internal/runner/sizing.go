package runner

import (
	"context"
	"errors"
	"math"
	"slices"
	"time"

	"makespanner/internal/cluster"
	"makespanner/internal/experiment"
	"makespanner/internal/sim"
	"makespanner/internal/spec"
	"makespanner/internal/store"
)

// Size starts the search for the smallest cluster on which each variant meets a
// target, and returns the id of its experiment. The variants run the same jobs.
// The search grows by itself as its runs end; asked again, it is resumed.
func (r *Runner) Size(ctx context.Context, d experiment.Definition, variants []store.PlannedRun, question experiment.Sizing) (int64, error) {
	defer r.nudgeSizings()
	record, err := r.store.Trace(ctx, variants[0].TraceID)
	if err != nil {
		return 0, err
	}
	parsed, err := r.Parsed(ctx, record)
	if err != nil {
		return 0, err
	}
	w, err := transform(parsed.Workload, variants[0].Spec)
	if err != nil {
		return 0, err
	}
	size := firstSize(w, question)
	planned := make([]store.PlannedRun, len(variants))
	for i, run := range variants {
		run.Spec.Trace, run.Spec.Reading = record.Hash, record.Reading
		if planned[i], err = resized(run, question, size); err != nil {
			return 0, err
		}
		if planned[i].Spec, _, err = Complete(parsed, planned[i].Spec); err != nil {
			return 0, err
		}
		if !Simulated(planned[i].Spec) {
			return 0, &spec.FieldError{Field: "policy", Err: errors.New(run.Spec.Policy + " is not simulated here, so it cannot be tried on other clusters")}
		}
	}
	if id, err := r.findSizing(ctx, question, planned); id != 0 || err != nil {
		return id, errors.Join(err, r.RetryExperiment(ctx, id))
	}
	d.Name, d.SummariesOnly, d.Clusters, d.Sizing = "How big a cluster? "+d.Name, true, nil, &question
	return r.SweepPlanned(ctx, 0, &d, planned)
}

// firstSize is the least power of two that carries the offered load, as far smaller
// clusters have long queues, which are slow to simulate.
func firstSize(w *sim.Workload, question experiment.Sizing) int {
	size := 1
	one, err := question.Cluster(1)
	if err != nil {
		return size // resized reports it
	}
	for _, load := range cluster.OfferedLoad(w, one) {
		for !math.IsInf(load, 0) && float64(size) < load && size < question.Limit() {
			size *= 2
		}
	}
	return size
}

func resized(run store.PlannedRun, question experiment.Sizing, size int) (_ store.PlannedRun, err error) {
	if run.Spec.Cluster, err = question.Cluster(size); err != nil {
		return run, &spec.FieldError{Field: "node", Err: err}
	}
	run.Size, run.Cluster = size, cluster.Strings(run.Spec.Cluster)[0]
	run.Spec, err = run.Spec.Normalize()
	return run, err
}

// findSizing returns the id of the search that began with these runs, or 0.
func (r *Runner) findSizing(ctx context.Context, question experiment.Sizing, first []store.PlannedRun) (int64, error) {
	sizings, err := r.store.Sizings(ctx)
	for _, e := range sizings {
		if *e.Definition.Sizing != question || len(e.Definition.Policies) != len(first) {
			continue
		}
		results, err := r.store.ExperimentResults(ctx, e.ID)
		if err != nil {
			return 0, err
		}
		began, err := r.PlannedRuns(ctx, results[:min(len(first), len(results))])
		if err != nil {
			return 0, err
		}
		if slices.EqualFunc(began, first, func(a, b store.PlannedRun) bool { return a.TraceID == b.TraceID && a.Spec.Hash() == b.Spec.Hash() }) {
			return e.ID, nil
		}
	}
	return 0, err
}

func (r *Runner) nudgeSizings() { signal(r.ended) }

// growSizings takes every search a step further, at the start and whenever runs have ended.
func (r *Runner) growSizings(ctx context.Context) {
	const rest = 20 * time.Millisecond // so that a sweep of tiny runs does not keep it busy
	answered := map[int64]int{}        // with how many runs; if one is deleted, the search goes on
	for {
		sizings, err := r.store.Sizings(ctx)
		for _, e := range sizings {
			err = errors.Join(err, r.grow(ctx, e, answered))
		}
		if err != nil && ctx.Err() == nil {
			r.log.Error("cannot continue a search for a cluster's size", "error", err)
			time.AfterFunc(retryAfter, r.nudgeSizings)
		}
		select {
		case <-ctx.Done():
			return
		case <-r.ended:
			time.Sleep(rest)
		}
	}
}

// grow queues the next sizes of a search. One with a failed or cancelled run waits
// until that is retried, as saving it would queue the run again.
func (r *Runner) grow(ctx context.Context, e store.Experiment, answered map[int64]int) error {
	counts, err := r.store.ExperimentCounts(ctx, e.ID)
	if err != nil || counts[store.Done] < counts.Total() || counts.Total() == answered[e.ID] {
		return err
	}
	results, err := r.store.ExperimentResults(ctx, e.ID)
	if err != nil {
		return err
	}
	planned, err := r.PlannedRuns(ctx, results)
	if err != nil {
		return err
	}
	question := *e.Definition.Sizing
	for _, search := range question.Searches(results) {
		if search.Next > 0 {
			like := slices.IndexFunc(planned, func(run store.PlannedRun) bool { return run.Variant == search.Variant })
			next, err := resized(planned[like], question, search.Next)
			if err != nil {
				return err
			}
			planned = append(planned, next)
		}
	}
	if len(planned) == len(results) {
		answered[e.ID] = counts.Total()
		return nil
	}
	delete(answered, e.ID)
	defer r.nudgeSizings() // the new runs may all be done already
	_, err = r.SweepPlanned(ctx, e.ID, &e.Definition, planned)
	return err
}
