package policy

import (
	"slices"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"makespanner/internal/policy/plan"
	"makespanner/internal/sim"
	"makespanner/internal/sim/simtest"
)

// regrouped puts the tasks, without their edges, in jobs of a size.
func regrouped(t rapid.TB, drawn *sim.Workload, size int) *sim.Workload {
	b := sim.NewBuilder("disk")
	var job sim.JobID
	for id := range len(drawn.Tasks) {
		if id%size == 0 {
			job = b.AddJob(sim.JobSpec{Name: strconv.Itoa(id)})
		}
		task := drawn.TaskSpec(sim.TaskID(id))
		task.Job, task.Name = job, strconv.Itoa(id)
		if _, err := b.AddTask(task); err != nil {
			t.Fatal(err)
		}
	}
	w, err := b.Build()
	if err != nil {
		t.Fatal(err)
	}
	return w
}

// A job's only task has priority 1, which leaves the packing score alone.
func TestGrapheneIsTetrisWithoutGraphs(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		p := simtest.On(t, regrouped(t, simtest.Workload(t), 1), simtest.Cluster(t))
		got, want := simulated(t, p, grapheneKind.Maker(nil, 0), sim.Rules{}), simulated(t, p, tetrisKind.Maker(nil, 0), sim.Rules{})
		if !slices.Equal(got.Placements, want.Placements) {
			t.Fatalf("graphene placed %v, tetris %v", got.Placements, want.Placements)
		}
	})
}

func obviousGraphene(view *sim.View) (sim.Policy, error) {
	planner, err := plan.NewGraphene(view)
	priorities := map[sim.TaskID]float64{}
	for job := range sim.JobID(len(view.Jobs())) {
		if err == nil && slices.ContainsFunc(view.TasksOf(job), view.Schedulable) {
			var order []sim.TaskID
			order, err = planner.Order(job)
			for place, task := range order {
				priorities[task] = float64(len(order)-place) / float64(len(order))
			}
		}
	}
	return &obvious{View: view, rule: spread, decide: func(o *obvious) {
		for {
			// Of tasks of one shape, the higher priority goes first even if neither scores.
			best, bestScore := sim.TaskID(-1), -1.0
			for _, task := range o.queue {
				outranked := func(other sim.TaskID) bool {
					return o.ShapeOf(other) == o.ShapeOf(task) && priorities[other] > priorities[task]
				}
				if where, score := o.aligned(task); where != nil && priorities[task]*score > bestScore && !slices.ContainsFunc(o.queue, outranked) {
					best, bestScore = task, priorities[task]*score
				}
			}
			if best < 0 {
				return
			}
			where, _ := o.aligned(best)
			o.start(best, where)
		}
	}}, err
}

func TestGrapheneMatchesTheObviousOne(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		p, rules := sometimesChurning(t, simtest.Problem(t)), simtest.Rules(t)
		got, want := simulated(t, p, grapheneKind.Maker(nil, 0), rules), simulated(t, p, obviousGraphene, rules)
		if !slices.Equal(got.Placements, want.Placements) {
			t.Fatalf("got  %v\nwant %v", got.Placements, want.Placements)
		}
	})
	for seed := range uint64(8) {
		p := crowded(t, seed, 90, 4+int(seed%3)*7, 6)
		samePlacements(t, simtest.On(t, regrouped(t, p.Workload, 7), p.Cluster), grapheneKind.Maker(nil, 0), obviousGraphene)
	}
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
