package chart

import (
	"context"
	"strings"
	"testing"

	"makespanner/internal/analysis"
	"makespanner/internal/explain"
	"makespanner/internal/policy/yarn"
	"makespanner/internal/sim"
)

// sampleWaits is of one task that starts after 3 s on an empty node, and runs for 5 s.
func sampleWaits(context.Context) (*explain.Waits, error) {
	b := sim.NewBuilder()
	if _, err := b.AddTask(sim.TaskSpec{Job: b.AddJob(sim.JobSpec{Name: "j"}), Name: "t", Duration: 5 * sim.Second, Demand: sim.Vector{sim.Unit}, Count: 1}); err != nil {
		return nil, err
	}
	w, err := b.Build()
	if err != nil {
		return nil, err
	}
	p, err := sim.NewProblem(w, pool(4))
	if err != nil {
		return nil, err
	}
	result := &sim.Result{Placements: []sim.Placement{{Start: 3 * sim.Second, End: 8 * sim.Second, Slots: 1}}, Outcomes: []sim.Outcome{sim.Completed}}
	return explain.WaitsOf(&analysis.Replay{Problem: p, Result: result}, func() (*yarn.Log, error) { return nil, nil })
}

func TestChartsOfWaitsHoldTheirData(t *testing.T) {
	for name, want := range map[string]string{
		"causes": "A,Behind another job,s,3\n",
		"tasks":  "A,t,Behind another job,0,3\nA,t,Running,3,5\n",
		"chain":  "A,j/t,Waiting,0,3\nA,j/t,Running,3,5\n",
	} {
		if got := write(t, build(t, name, Request{Runs: []Run{sampleRun("A")}, Job: "j"}), "csv"); !strings.HasSuffix(got, want) {
			t.Errorf("%s is\n%s", name, got)
		}
	}
}

func sampleOverview(ctx context.Context) (*explain.Overview, error) {
	w, err := sampleWaits(ctx)
	if err != nil {
		return nil, err
	}
	return w.Overview(), nil
}
