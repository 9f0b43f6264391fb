package policy

import (
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"

	"makespanner/internal/sim"
	"makespanner/internal/sim/simtest"
)

// crowded draws a problem whose queue grows long, shrinks and grows again, with
// tasks of many sizes. By the seed it has gangs, GPUs, labels and failures.
func crowded(t *testing.T, seed uint64, tasks, nodes int, cores sim.Amount) *sim.Problem {
	r := rand.New(rand.NewPCG(seed, 1))
	amount := func(most int) sim.Amount { return sim.Amount(1+r.IntN(most*10)) * sim.Unit / 10 }
	seconds := func(most int) sim.Time { return sim.Time(r.IntN(most)) * sim.Second }
	gangs, gpus, labels, failures := seed%2 == 1, seed%3 == 1, seed%5 == 2, seed%4 == 3
	b := sim.NewBuilder()
	for i := range tasks {
		task := sim.TaskSpec{
			Job:    b.AddJob(sim.JobSpec{Name: strconv.Itoa(i), User: strconv.Itoa(r.IntN(3)), Priority: r.Int64N(3)}),
			Submit: []sim.Time{0, 0, seconds(200), 300 * sim.Second}[r.IntN(4)], Duration: seconds(60), Estimate: seconds(90),
			Demand: sim.Vector{amount(4), amount(8), 0}, Count: 1,
		}
		if r.IntN(4) == 0 {
			task.Count, task.Gang = 1+r.Int32N(6), gangs
		}
		if gpus && r.IntN(3) == 0 {
			task.Demand[sim.GPU] = amount(2)
		}
		if labels && r.IntN(8) == 0 {
			task.Labels = []string{"a"}
		}
		if _, err := b.AddTask(task); err != nil {
			t.Fatal(err)
		}
	}
	w, err := b.Build()
	if err != nil {
		t.Fatal(err)
	}
	capacity := map[string]sim.Amount{"cpu": cores * sim.Unit, "memory": 2 * cores * sim.Unit, "gpu": 2 * sim.Unit}
	cluster := sim.Cluster{Groups: []sim.NodeGroup{{Nodes: (nodes + 1) / 2, Capacity: capacity, Labels: []string{"a"}}}}
	if nodes > 1 {
		cluster.Groups = append(cluster.Groups, sim.NodeGroup{Nodes: nodes / 2, Capacity: capacity, Speed: sim.Amount(1+seed/6%2) * sim.Unit})
	}
	p := simtest.On(t, w, cluster)
	if failures {
		return p.WithChurn(sim.Churn{MTTF: 600 * sim.Second, MTTR: 20 * sim.Second, Seed: seed})
	}
	return p
}

func samePlacements(t *testing.T, p *sim.Problem, indexed, obvious sim.PolicyMaker) {
	t.Helper()
	got, want := simulated(t, p, indexed, sim.Rules{}).Placements, simulated(t, p, obvious, sim.Rules{}).Placements
	for i := range min(len(got), len(want)) {
		if got[i] != want[i] {
			t.Fatalf("placement %d is %+v, want %+v", i, got[i], want[i])
		}
	}
	if !slices.Equal(got, want) {
		t.Fatalf("got %d placements, want %d", len(got), len(want))
	}
}

// Most rounds here bring one job and end none, and some jobs outrun their estimates.
func TestEasyMatchesObviousOnATrickle(t *testing.T) {
	for seed := range uint64(8) {
		r, b := rand.New(rand.NewPCG(seed, 2)), sim.NewBuilder()
		for i := range 200 {
			duration := sim.Time(r.IntN(80)) * sim.Second
			_, err := b.AddTask(sim.TaskSpec{
				Job: b.AddJob(sim.JobSpec{Name: strconv.Itoa(i)}), Submit: sim.Time(3*i) * sim.Second,
				Duration: duration, Estimate: duration * sim.Time(3+r.IntN(8)) / 4,
				Demand: sim.Vector{sim.Unit}, Count: 1 << r.IntN(6), Gang: r.IntN(8) > 0,
			})
			if err != nil {
				t.Fatal(err)
			}
		}
		w, err := b.Build()
		if err != nil {
			t.Fatal(err)
		}
		p := simtest.On(t, w, sim.Cluster{Groups: []sim.NodeGroup{{Nodes: 1, Capacity: map[string]sim.Amount{"cpu": 50 * sim.Unit}}}})
		samePlacements(t, p, easyKind.Maker(nil, 0), obviousMaker(nil, (*obvious).easy))
	}
}

func TestLongQueuesMatchObviousPolicies(t *testing.T) {
	for kind, decide := range map[*Kind]func(*obvious){&firstFitKind: (*obvious).firstFit, &easyKind: (*obvious).easy} {
		for seed := range uint64(12) {
			t.Run(kind.Name+"/"+strconv.Itoa(int(seed)), func(t *testing.T) {
				samePlacements(t, crowded(t, seed, 150, 6, 8), kind.Maker(nil, 0), obviousMaker(nil, decide))
				samePlacements(t, crowded(t, seed, 200, 1, 200), kind.Maker(nil, 0), obviousMaker(nil, decide))
			})
		}
	}
	t.Run("easy in a window", func(t *testing.T) {
		windowed := easyKind.Maker(map[string]string{"window": "20"}, 0)
		samePlacements(t, crowded(t, 0, 150, 6, 8), windowed, obviousMaker(nil, inWindow(20, (*obvious).easy)))
	})
	t.Run("more roomy nodes than are listed", func(t *testing.T) {
		samePlacements(t, crowded(t, 7, 600, 2*mostRoomyNodes+20, 3), firstFitKind.Maker(nil, 0), obviousMaker(nil, (*obvious).firstFit))
	})
}
