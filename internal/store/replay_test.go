package store_test

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"reflect"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"makespanner/internal/analysis"
	"makespanner/internal/policy"
	"makespanner/internal/sim"
	"makespanner/internal/sim/simtest"
	"makespanner/internal/spec"
	"makespanner/internal/store"
)

// spelled prints every field, exported or not, of a problem and a result without steps.
func spelled(p *sim.Problem, result *sim.Result) string {
	problem, rest := *p, *result
	problem.Workload, problem.Churn, rest.Steps, rest.Report = nil, nil, sim.Steps{}, nil
	return fmt.Sprintf("%+v\n%+v\n%+v\n%+v", *p.Workload, problem, p.Churn, rest)
}

func expectReplay(t rapid.TB, replay *analysis.Replay, run *analysis.Run, rules sim.Rules) {
	t.Helper()
	if got, want := spelled(replay.Problem, replay.Result), spelled(run.Problem, run.Result); got != want {
		t.Fatalf("read\n%s\nbut ran\n%s", got, want)
	}
	if replay.Live || replay.Rules != rules || replay.Until != run.Result.Steps.Last() {
		t.Fatalf("got live %v, rules %+v, until %v", replay.Live, replay.Rules, replay.Until)
	}
}

func drawRun(ctx context.Context, t *rapid.T) (*analysis.Run, spec.Spec) {
	s := spec.Spec{Policy: rapid.SampledFrom([]string{"fcfs", "capacity"}).Draw(t, "policy"), Cluster: simtest.Cluster(t)}
	if s.Policy == "capacity" {
		s.Cluster = simtest.WithMemory(s.Cluster)
		for _, group := range s.Cluster.Groups {
			group.Capacity["memory"] *= 1024 // room for containers of YARN's sizes
		}
	}
	s = must(s.Normalize())
	kind := must(policy.Lookup(s.Policy))
	p := must(kind.Prepare(simtest.On(t, simtest.Workload(t), s.Cluster), s.Options))
	if s.Policy == "fcfs" && rapid.Bool().Draw(t, "churn") {
		p = simtest.Churning(t, p)
	}
	result := must(sim.Run(ctx, p, kind.Maker(s.Options, 0), sim.Options{Rules: s.Rules(), RecordSteps: true}))
	return must(analysis.Analyze(p, s.Rules(), result)), s
}

func TestWhatIsReplayedIsWhatRan(t *testing.T) {
	ctx, path := t.Context(), filepath.Join(t.TempDir(), "run.db")
	rapid.Check(t, func(t *rapid.T) {
		run, s := drawRun(ctx, t)
		if err := store.WriteResult(ctx, path, s, run); err != nil {
			t.Fatal(err)
		}
		file := must(store.OpenResult(ctx, path))
		defer file.Close()
		expectReplay(t, must(file.Replay(ctx)), run, s.Rules())
	})
}

func TestEveryKindOfRunIsReplayed(t *testing.T) {
	b := sim.NewBuilder()
	b.UseShares(sim.Memory)
	for i, name := range []string{"a", "b"} {
		job := b.AddJob(sim.JobSpec{Name: name, Reservation: "r", Master: sim.Some(sim.Master{CPU: sim.Unit, Memory: 1500 * sim.Unit})})
		must(b.AddTask(sim.TaskSpec{
			Job: job, Duration: 10 * sim.Second, Demand: sim.Vector{sim.Unit / 2, sim.WholeMachine / 10},
			RecordedStart: sim.Some(sim.Time(i) * sim.Minute), CPUUsed: sim.Some[sim.Amount](0), MemoryUsed: sim.Some(sim.WholeMachine / 20),
		}))
	}
	w, alone := must(b.Build()), specOf("fcfs", "nodes=2,cpu=4,memory=8000")
	alone.Job = "b"
	for _, s := range []spec.Spec{alone, specOf("recorded", "nodes=2,cpu=4,memory=8000"), specOf("fair", "nodes=2,cpu=4,memory=8000")} {
		run, result, _ := stored(t, w, s)
		replay := must(result.Replay(t.Context()))
		expectReplay(t, replay, run, s.Rules())
		if cpu, memory := replay.Problem.Measured(0); cpu != sim.Some[sim.Amount](0) || memory != sim.Some(400*sim.Unit) {
			t.Errorf("%s: got a usage of %v and %v, want 0 and a twentieth of 8000", s.Policy, cpu, memory)
		}
	}
}

func TestADamagedReplayIsRefused(t *testing.T) {
	_, _, path := stored(t, workloadOf(t, threeJobs), specOf("fcfs", smallCluster))
	db := must(sql.Open("sqlite3", path))
	defer db.Close()
	var part []byte
	check(t, db.QueryRow(`SELECT part FROM replay`).Scan(&part))
	part[len(part)/2] ^= 1
	must(db.Exec(`UPDATE replay SET part = ?`, part))
	result := must(store.OpenResult(t.Context(), path))
	defer result.Close()
	if _, err := result.Replay(t.Context()); !errors.Is(err, store.ErrNoResult) {
		t.Errorf("got %v, want ErrNoResult", err)
	}
}

func TestALargeClusterHasFewLanes(t *testing.T) {
	// Each node holds one instance at a time. Of 1,202, the second node has the one that ends last.
	for _, tt := range []struct{ count, lanes, busy, total int }{{3, 3, 3, 3}, {1200, 48, 600, 96}, {1202, 49, 600, 100}} {
		w := workloadOf(t, fmt.Sprintf("duration,cpu,count\n10,1,%d\n%d,1,1\n", tt.count-1, 10+tt.count%10))
		_, result, _ := stored(t, w, specOf("fcfs", "nodes=600,cpu=1"))
		lanes, busy := result.Lanes()
		shown, total, err := result.Placements(t.Context(), store.Always, 3000)
		check(t, err)
		var nodes []sim.NodeID
		for _, p := range shown {
			nodes = append(nodes, p.NodeID)
		}
		slices.Sort(nodes)
		if len(lanes) != tt.lanes || busy != tt.busy || total != tt.total || len(shown) != total || !reflect.DeepEqual(slices.Compact(nodes), lanes) {
			t.Errorf("%+v: got lanes %v of %d, and %d placements of %d", tt, lanes, busy, len(shown), total)
		}
	}
}

func BenchmarkMillionTasks(b *testing.B) {
	builder := sim.NewBuilder()
	for i := range sim.Time(1_000_000) {
		must(builder.AddTask(sim.TaskSpec{
			Job: builder.AddJob(sim.JobSpec{Name: fmt.Sprint(int(i))}), Submit: i * 20 * sim.Millisecond,
			Duration: (1 + i*7919%700) * sim.Second, Demand: sim.Vector{sim.Amount(1+i%15) * sim.Unit},
		}))
	}
	run, result, _ := stored(b, must(builder.Build()), specOf("fcfs", "nodes=5000,cpu=32"))
	b.Run("pack", func(b *testing.B) {
		for b.Loop() {
			check(b, sim.Pack(io.Discard, run.Problem, run.Result))
		}
	})
	b.Run("replay", func(b *testing.B) {
		for b.Loop() {
			must(result.Replay(b.Context()))
		}
	})
	b.Run("Gantt", func(b *testing.B) {
		for b.Loop() {
			_, _, err := result.Placements(b.Context(), store.Always, 3000)
			check(b, err)
		}
	})
}
