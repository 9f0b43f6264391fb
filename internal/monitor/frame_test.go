package monitor

import (
	"fmt"
	"math"
	"reflect"
	"slices"
	"testing"

	"makespanner/internal/analysis"
	"makespanner/internal/sim"
)

// A stay is a task of its own job, named by its number, on one node.
type stay struct {
	node             sim.NodeID
	from, to         sim.Time // in seconds
	cores, coresUsed sim.Amount
}

// staged returns a replay on nodes of 4 cores. An edge is a parent, a child and bytes.
func staged(t testing.TB, nodes int, stays []stay, edges ...[3]int) *analysis.Replay {
	t.Helper()
	b, r := sim.NewBuilder(), &analysis.Replay{Result: &sim.Result{}}
	for i, s := range stays {
		task, err := b.AddTask(sim.TaskSpec{
			Job: b.AddJob(sim.JobSpec{Name: fmt.Sprint(i)}), Name: "t", Duration: (s.to - s.from) * sim.Second,
			Demand: sim.Vector{s.cores * sim.Unit}, CPUUsed: sim.Maybe[sim.Amount]{Value: s.coresUsed * sim.Unit, Known: s.coresUsed > 0},
		})
		if err != nil {
			t.Fatal(err)
		}
		r.Result.Placements = append(r.Result.Placements, sim.Placement{Start: s.from * sim.Second, End: s.to * sim.Second, Task: task, Node: s.node, Slots: 1})
		r.Until = max(r.Until, s.to*sim.Second)
	}
	for _, e := range edges {
		b.AddEdge(sim.TaskID(e[0]), sim.TaskID(e[1]), int64(e[2]))
	}
	w, err := b.Build()
	if err == nil {
		r.Problem, err = sim.NewProblem(w, sim.Cluster{Groups: []sim.NodeGroup{
			{Nodes: nodes - 1, Capacity: map[string]sim.Amount{"cpu": 4 * sim.Unit}, Rack: "a"},
			{Nodes: 1, Capacity: map[string]sim.Amount{"cpu": 4 * sim.Unit}, Rack: "b", Labels: []string{"last"}},
		}})
	}
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func TestLoadAveragesAreDampedMeansOfCoresInUse(t *testing.T) {
	// Two of four allocated cores are used for a minute: 2(1 − e^(−60/τ)), which then fades by e^(−60/τ) a minute.
	x := IndexOf(staged(t, 2, []stay{{0, 0, 60, 4, 2}}))
	load := x.Loads([]sim.NodeID{0}, 120*sim.Second, 30*sim.Second, 5)[0]
	if want := []float64{2, 2, 0, 0, 0}; !slices.Equal(load.InUse, want) {
		t.Errorf("got %v in use, want %v", load.InUse, want)
	}
	if want := []float64{0, 0.786939, 1.264241, 0.766801, 0.465088}; !slices.Equal(load.Averages[0], want) {
		t.Errorf("got %v over a minute, want %v", load.Averages[0], want)
	}
	for _, step := range []sim.Time{sim.Millisecond, 7 * sim.Second, 1e6 * sim.Second} {
		load := x.Loads([]sim.NodeID{0}, 120*sim.Second, step, 10)[0]
		for i, want := range []float64{0.465088, 0.296821, 0.120667} {
			if got := load.Averages[i][9]; math.Abs(got-want) > 1.5e-6 {
				t.Errorf("sampled every %v s, average %d is %v, want %v", step, i, got, want)
			}
		}
	}
}

func TestALiveLoadDoesNotDropAtTheSnapshot(t *testing.T) {
	r := staged(t, 2, []stay{{0, 0, 60, 3, 0}})
	r.Live = true
	if got := IndexOf(r).Loads([]sim.NodeID{0}, r.Until, sim.Second, 10)[0].InUse[9]; got != 3 {
		t.Errorf("got %v cores in use, want 3", got)
	}
}

func TestNetworkCountsEdgesThatCrossNodes(t *testing.T) {
	r := staged(t, 3, []stay{{0, 0, 10, 1, 0}, {0, 10, 20, 1, 0}, {1, 10, 20, 1, 0}, {2, 20, 30, 1, 0}},
		[3]int{0, 1, 1}, [3]int{0, 2, 20}, [3]int{1, 3, 300}, [3]int{2, 3, 4000})
	// The last task is lost and starts again where its input already is.
	r.Result.Placements[3].Ending = sim.Lost
	r.Result.Placements = append(r.Result.Placements, sim.Placement{Start: 30 * sim.Second, End: 40 * sim.Second, Task: 3, Node: 2, Slots: 1})
	for _, tt := range []struct {
		name         string
		after, until sim.Time
		want         []Traffic
	}{
		{"before any", -1, 9, []Traffic{{Name: "n1"}, {Name: "n2"}, {Name: "n3"}}},
		{"as the first starts", -1, 10, []Traffic{{"n1", Flow{}, Flow{20, 1}}, {"n2", Flow{20, 1}, Flow{}}, {Name: "n3"}}},
		{"all", -1, 40, []Traffic{{"n1", Flow{}, Flow{320, 2}}, {"n2", Flow{20, 1}, Flow{4000, 1}}, {"n3", Flow{4300, 2}, Flow{}}}},
		{"after a reset", 10, 40, []Traffic{{"n1", Flow{}, Flow{300, 1}}, {"n2", Flow{}, Flow{4000, 1}}, {"n3", Flow{4300, 2}, Flow{}}}},
	} {
		for node, want := range tt.want {
			if got := NetworkOf(r).Traffic(sim.NodeID(node), tt.after*sim.Second, tt.until*sim.Second); got != want {
				t.Errorf("%s: got %v, want %v", tt.name, got, want)
			}
		}
	}
}

func TestAParentOnTwoNodesSendsFromTheOtherOne(t *testing.T) {
	r := staged(t, 2, []stay{{1, 0, 10, 1, 0}, {1, 10, 20, 1, 0}}, [3]int{0, 1, 7})
	r.Result.Placements = slices.Insert(r.Result.Placements, 0, sim.Placement{End: 5 * sim.Second, Instance: 1, Slots: 1})
	if got, want := NetworkOf(r).Traffic(0, -1, r.Until), (Traffic{"n1", Flow{}, Flow{7, 1}}); got != want {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestHeatAveragesOverRowsAndColumns(t *testing.T) {
	r := staged(t, 3, []stay{{1, 0, 40, 1, 0}, {0, 5, 25, 4, 2}, {2, 12, 17, 2, 0}})
	r.Result.NodeChanges = []sim.NodeChange{{At: 25 * sim.Second, Node: 2, State: sim.NodeLost}}
	nodes := []sim.NodeID{0, 1, 2}
	for _, tt := range []struct {
		name string
		grid Grid
		want []HeatRow
	}{
		{"three nodes in two rows", Grid{nodes, 0, 40 * sim.Second, 2, 4, false}, []HeatRow{
			{nodes[:1], []Cell{{2, 1, 4, 0}, {4, 2, 4, 0}, {2, 1, 4, 0}, {0, 0, 4, 0}}},
			{nodes[1:], []Cell{{1, 1, 8, 0}, {2, 2, 8, 0}, {1, 1, 6, 0.5}, {1, 1, 4, 1}}},
		}},
		{"one node, zoomed", Grid{nodes[2:], 15 * sim.Second, 31 * sim.Second, 5, 2, false}, []HeatRow{
			{nodes[2:], []Cell{{0.5, 0.5, 4, 0}, {0, 0, 1, 0.75}}},
		}},
	} {
		// Printing to six figures forgives a float's last bits.
		if got, _ := Heat(r, sim.CPU, tt.grid); fmt.Sprintf("%.6v", got) != fmt.Sprintf("%.6v", tt.want) {
			t.Errorf("%s: got %v, want %v", tt.name, got, tt.want)
		}
	}
}

func TestAChoiceMeetsAllItsConditions(t *testing.T) {
	r := staged(t, 4, []stay{{1, 0, 10, 1, 0}})
	r.Result.NodeChanges = []sim.NodeChange{{At: 5 * sim.Second, Node: 2, State: sim.NodeLost}}
	for _, tt := range []struct {
		choice Choice
		want   []sim.NodeID
	}{
		{Choice{}, []sim.NodeID{0, 1, 2, 3}},
		{Choice{Job: " 0"}, []sim.NodeID{1}},
		{Choice{Label: "last"}, []sim.NodeID{3}},
		{Choice{Nodes: "n2-n4", Rack: "a"}, []sim.NodeID{1, 2}},
		{Choice{Nodes: "n[2-4]", States: []string{"RUNNING"}}, []sim.NodeID{1, 3}},
	} {
		if got, err := tt.choice.Choose(r, 5*sim.Second); err != nil || !reflect.DeepEqual(got, tt.want) {
			t.Errorf("%+v: got %v, %v, want %v", tt.choice, got, err, tt.want)
		}
	}
	if _, err := (Choice{Job: "absent"}).Choose(r, 0); err == nil {
		t.Error("a job that is not there was accepted")
	}
}

func BenchmarkMonitorOfAMillionTasks(b *testing.B) {
	const nodes = 5000
	stays, edges := make([]stay, 1_000_000), [][3]int{}
	for i := range stays {
		stays[i] = stay{sim.NodeID(i % nodes), sim.Time(i / 100), sim.Time(i/100 + 50 + i%150), 1, 0}
		if i > 4*nodes {
			edges = append(edges, [3]int{i - 4*nodes - 1, i, 1000})
		}
	}
	r := staged(b, nodes, stays, edges...)
	all, _ := Choice{}.Choose(r, 0)
	NetworkOf(r)
	b.Run("first", func(b *testing.B) {
		for b.Loop() {
			NetworkOf(&analysis.Replay{Problem: r.Problem, Result: r.Result, Until: r.Until})
		}
	})
	b.Run("heatmap", func(b *testing.B) {
		for b.Loop() {
			Heat(r, sim.CPU, Grid{all, 0, r.Until, 48, 100, false})
		}
	})
	b.Run("cursor", func(b *testing.B) {
		for b.Loop() {
			chosen, _ := Choice{}.Choose(r, r.Until/2)
			View{At: r.Until / 2, Nodes: chosen, Page: 1, Refresh: sim.Second, History: 999, Load: true, Memory: true, Network: true}.Frame(r)
		}
	})
}
