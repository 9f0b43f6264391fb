package runner

import (
	"context"
	"errors"

	"makespanner/internal/analysis"
	"makespanner/internal/experiment"
	"makespanner/internal/quantity"
	"makespanner/internal/spec"
	"makespanner/internal/stats"
	"makespanner/internal/store"
)

// mostOpened is how many result files one comparison opens.
const mostOpened = 2000

// Compare works out the statistics of some of an experiment's results. If they cannot
// be grouped as asked, its error is a *spec.FieldError.
func (r *Runner) Compare(ctx context.Context, results experiment.Results, q stats.Query) (report stats.Report, err error) {
	if err := q.Check(results); err != nil {
		return report, &spec.FieldError{Field: "by", Err: err}
	}
	var classes map[int64][]analysis.Class
	if q.IsBreakdown() {
		if classes, err = r.classes(ctx, results, q); err != nil {
			return report, err
		}
	}
	jobs, kept, err := r.jobsAlone(ctx, results)
	if err != nil {
		return report, err
	}
	samples := make(experiment.Results, 0, len(results))
	for _, result := range results {
		if jobs[result.Run] == nil {
			samples = append(samples, result)
		}
		for i := range jobs[result.Run] {
			result.Summary = &jobs[result.Run][i]
			samples = append(samples, result)
		}
	}
	report = stats.Compare(samples, q, classes)
	report.JobsUnpaired = !kept
	return report, nil
}

// jobsAlone returns the jobs' summaries for the runs of each job alone, if all were
// kept and they are not too many to read. It computes nothing again.
func (r *Runner) jobsAlone(ctx context.Context, results experiment.Results) (jobs map[int64][]analysis.Summary, kept bool, err error) {
	alone, together := map[int64]experiment.Result{}, map[[2]string]bool{}
	for _, result := range results {
		// The trace and the cluster settle it, so most runs need not be looked up.
		setting := [2]string{result.Trace, result.Cluster}
		if _, known := alone[result.Run]; known || result.Summary == nil || together[setting] {
			continue
		}
		run, err := r.store.Run(ctx, result.Run)
		if err != nil {
			return nil, false, err
		}
		if together[setting] = !run.Spec.EachJob; run.Spec.EachJob {
			if alone[run.ID] = result; run.SummaryOnly || len(alone) > mostOpened {
				return nil, false, nil
			}
		}
	}
	jobs = map[int64][]analysis.Summary{}
	for id, result := range alone {
		if jobs[id], err = r.Summaries(ctx, result); errors.Is(err, store.ErrDamaged) {
			return nil, false, nil
		} else if err != nil {
			return nil, false, err
		}
	}
	return jobs, true, nil
}

func (r *Runner) classes(ctx context.Context, results experiment.Results, q stats.Query) (map[int64][]analysis.Class, error) {
	refuse := func(reason string) error { return &spec.FieldError{Field: "by", Err: errors.New(reason)} }
	classes := map[int64][]analysis.Class{}
	for _, result := range results {
		if result.Summary != nil {
			classes[result.Run] = nil
		}
	}
	if len(classes) > mostOpened {
		return nil, refuse("a breakdown reads at most " + quantity.Count(mostOpened) + " runs; narrow the results to one trace, cluster or load")
	}
	for id := range classes {
		run, err := r.store.Run(ctx, id)
		switch {
		case err != nil:
			return nil, err
		case run.Spec.EachJob:
			return nil, refuse("where each job runs alone, the jobs are the pairs, and are not put in classes")
		case run.SummaryOnly:
			return nil, refuse("a breakdown needs the runs' details, and only their summaries were kept; sweep with “keep: details”")
		}
		file, err := r.store.OpenResult(ctx, run)
		if errors.Is(err, store.ErrDamaged) {
			continue // like a run that failed, it is in no class
		} else if err != nil {
			return nil, err
		}
		kept, err := file.Classes(ctx)
		if err := errors.Join(err, file.Close()); err != nil {
			return nil, err
		}
		classes[id] = kept[q.By]
	}
	return classes, nil
}
