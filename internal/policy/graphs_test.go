package policy

import (
	"slices"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"makespanner/internal/sim"
	"makespanner/internal/sim/simtest"
)

// A job's only task has priority 1, which leaves the packing score alone.
func TestGrapheneIsTetrisWithoutGraphs(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		drawn, b := simtest.Workload(t), sim.NewBuilder("disk")
		for id := range sim.TaskID(len(drawn.Tasks)) {
			task := drawn.TaskSpec(id)
			task.Job = b.AddJob(sim.JobSpec{Name: strconv.Itoa(int(id))})
			if _, err := b.AddTask(task); err != nil {
				t.Fatal(err)
			}
		}
		w, err := b.Build()
		if err != nil {
			t.Fatal(err)
		}
		p := simtest.On(t, w, simtest.Cluster(t))
		got, want := simulated(t, p, grapheneKind.Maker(nil, 0), sim.Rules{}), simulated(t, p, tetrisKind.Maker(nil, 0), sim.Rules{})
		if !slices.Equal(got.Placements, want.Placements) {
			t.Fatalf("graphene placed %v, tetris %v", got.Placements, want.Placements)
		}
	})
}

func TestPlannersRefuseWhatIsTooLarge(t *testing.T) {
	for _, tt := range []struct {
		kind         *Kind
		tasks, nodes int
		count        int32
		want         string
	}{
		{&heftKind, 1, 1, 5_000_001, "at most 5,000,000 instances"},
		{&heftKind, 20_001, 25_000, 1, "at most 20,000 tasks on 25,000 nodes"},
		{&heftKind, 100_001, 1, 1, "at most 100,000 waiting tasks"},
		{&grapheneKind, 5_001, 1, 1, "it has 5,001 tasks"},
		{&grapheneKind, 2, 1, 100_001, "take 200,002 waves"},
	} {
		b := sim.NewBuilder()
		job := b.AddJob(sim.JobSpec{Name: "j"})
		for i := range tt.tasks {
			if _, err := b.AddTask(sim.TaskSpec{Job: job, Name: strconv.Itoa(i), Count: tt.count, Demand: sim.Vector{sim.Unit}}); err != nil {
				t.Fatal(err)
			}
		}
		w, err := b.Build()
		if err != nil {
			t.Fatal(err)
		}
		p := simtest.On(t, w, sim.Cluster{Groups: []sim.NodeGroup{{Nodes: tt.nodes, Capacity: map[string]sim.Amount{"cpu": sim.Unit}}}})
		if _, err := sim.Run(t.Context(), p, tt.kind.Maker(nil, 0), sim.Options{}); err == nil || !strings.Contains(err.Error(), tt.want) {
			t.Errorf("%s: got %v, want %q", tt.kind.Name, err, tt.want)
		}
	}
}
