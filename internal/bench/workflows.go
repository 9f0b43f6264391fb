package bench

import (
	"context"
	"fmt"
	"path/filepath"
	"time"

	"makespanner/internal/policy"
	"makespanner/internal/runner"
	"makespanner/internal/sim"
	"makespanner/internal/spec"
	"makespanner/internal/trace"
)

var workflowMachine = sim.Cluster{Groups: []sim.NodeGroup{{Nodes: 1, Capacity: map[string]sim.Amount{"cpu": 100 * sim.Unit, "memory": 100 * sim.Unit}}}}

// workflows times the 250 runs in this process, as starting one would take longer than they do.
func (s *Suite) workflows(ctx context.Context) error {
	const passes = 10
	var tasks int64
	var whole, simulating time.Duration
	for range s.size(passes) {
		for size := 10; size <= 50; size += 10 {
			began := ownCPU()
			t, err := trace.ReadFile(ctx, filepath.Join(s.Traces, "workflows", fmt.Sprintf("dag%d.csv", size)), trace.Options{})
			if err != nil {
				return err
			}
			alone, _, err := runner.Complete(t, spec.Spec{Policy: "tetris", Cluster: workflowMachine, EachJob: true})
			if err != nil {
				return err
			}
			if _, err := runner.ExecuteEachJob(ctx, t.Workload, alone, runner.ExecuteOptions{}); err != nil {
				return err
			}
			between := ownCPU()
			if err := simulateEachJob(ctx, t.Workload, alone); err != nil {
				return err
			}
			tasks, whole, simulating = tasks+int64(len(t.Workload.Tasks)), whole+between-began, simulating+ownCPU()-between
		}
	}
	s.report("tetris, 250 workflows", rate(tasks, "tasks", whole).atLeast(500_000))
	s.report("the same without reading, audit and bound", rate(tasks, "tasks", simulating))
	return nil
}

func simulateEachJob(ctx context.Context, w *sim.Workload, s spec.Spec) error {
	kind, err := policy.Lookup(s.Policy)
	if err != nil {
		return err
	}
	for job := range sim.JobID(len(w.Jobs)) {
		alone, err := w.Select([]sim.JobID{job}, nil)
		if err != nil {
			return err
		}
		problem, err := sim.NewProblem(alone, s.Cluster)
		if err != nil {
			return err
		}
		if _, err := sim.Run(ctx, problem, kind.Maker(s.Options, s.Seed), sim.Options{}); err != nil {
			return err
		}
	}
	return nil
}
