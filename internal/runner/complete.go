package runner

import (
	"fmt"

	"makespanner/internal/analysis"
	"makespanner/internal/sim"
	"makespanner/internal/spec"
	"makespanner/internal/trace"
)

// Complete checks a spec against its trace, fills in a cluster that was left
// out, and normalizes it. It also returns the cluster's origin, one of those of
// package trace. The cluster is that of the whole trace, whatever the transforms:
// one fitted to a scaled load would undo the scaling. A proposed one also suits the
// policies that run beside this one. Its errors are *spec.FieldError.
func Complete(t *trace.Trace, s spec.Spec, beside ...string) (spec.Spec, string, error) {
	origin := trace.ClusterGiven
	if len(s.Cluster.Groups) == 0 {
		s.Cluster, origin = DefaultCluster(t, s.EachJob || s.Job != "", append([]string{s.Policy}, beside...))
	}
	if s.Job != "" {
		job, err := findJob(t.Workload, s.Job)
		if err != nil {
			return s, origin, err
		}
		if origin == trace.ClusterOfJobs {
			s.Cluster, origin = *t.Workload.JobSpec(job).Cluster.Value, trace.ClusterOfTrace
		}
	}
	s.EachJob = s.EachJob || origin == trace.ClusterOfJobs
	s, err := s.Normalize()
	if err == nil {
		err = checkMemory(t.Workload, s)
	}
	if err != nil {
		return s, origin, err
	}
	return s, origin, checkWorkload(t.Workload, s)
}

// checkWorkload makes sure that the transforms leave what the spec needs.
// Copying a large workload takes seconds and memory, so if only the transforms
// themselves could fail, that is left for the run to find.
func checkWorkload(w *sim.Workload, s spec.Spec) error {
	const mostCopied = 1_000_000
	if len(w.Tasks) > mostCopied && !s.IsRecorded() && s.Job == "" && s.Churn.IsZero() {
		return nil
	}
	w, err := transform(w, s)
	if err != nil {
		return err
	}
	if s.IsRecorded() {
		if err := analysis.CheckRecorded(w); err != nil {
			return &spec.FieldError{Field: "policy", Err: err}
		}
	}
	if _, kept := w.FindJob(s.Job); s.Job != "" && !kept {
		return &spec.FieldError{Field: "job", Err: fmt.Errorf("the transforms leave out job %q", s.Job)}
	}
	if err := CheckChurn(w, s); err != nil {
		return &spec.FieldError{Field: "churn", Err: err}
	}
	return nil
}

// CheckChurn makes sure that a spec's churn suits its cluster and its transformed
// workload. Where each job runs alone, it tries the first.
func CheckChurn(w *sim.Workload, s spec.Spec) (err error) {
	if s.Churn.IsZero() {
		return nil
	}
	if job, named := w.FindJob(s.Job); named || s.EachJob {
		if w, s, err = alone(w, max(job, 0), s); err != nil {
			return err
		}
	}
	problem, err := sim.NewProblem(w, s.Cluster)
	if err == nil {
		_, err = s.Churn.Apply(problem, s.Seed)
	}
	return err
}

func transform(w *sim.Workload, s spec.Spec) (*sim.Workload, error) {
	w, err := s.Transforms.Apply(w, s.Seed)
	if err != nil {
		return nil, &spec.FieldError{Field: "transforms", Err: err}
	}
	return w, nil
}

func findJob(w *sim.Workload, name string) (sim.JobID, error) {
	job, found := w.FindJob(name)
	if !found {
		return 0, &spec.FieldError{Field: "job", Err: fmt.Errorf("the trace has no job %q; its first is %q", name, w.JobName(0))}
	}
	return job, nil
}
