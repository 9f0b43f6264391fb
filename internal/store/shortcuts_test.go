package store_test

import (
	"bytes"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"makespanner/internal/analysis"
	"makespanner/internal/explain"
	"makespanner/internal/monitor"
	"makespanner/internal/sim"
	"makespanner/internal/store"
)

// variedJobs has ties in every column, jobs without a user, jobs that cannot run, and measured use.
func variedJobs(count int) *sim.Workload {
	random, b := rand.New(rand.NewPCG(1, 2)), sim.NewBuilder()
	for i := range count {
		job := b.AddJob(sim.JobSpec{
			Name: fmt.Sprint([]string{"Job", "É-", "a b\n"}[i%3], i),
			User: []string{"", "ann", "Bo1", "u12"}[random.IntN(4)], Queue: []string{"", "short", "long"}[random.IntN(3)],
		})
		for task := range 1 + random.IntN(2) {
			must(b.AddTask(sim.TaskSpec{
				Job: job, Name: fmt.Sprint(task), Submit: sim.Time(i/4+random.IntN(3)) * sim.Second, Duration: sim.Time(1+random.IntN(9)) << (18 + random.IntN(9)),
				Demand:  sim.Vector{sim.Amount(1+random.IntN(43)) * sim.Unit / 10, sim.Amount(random.Int64N(int64(900 * sim.Unit)))},
				CPUUsed: sim.Maybe[sim.Amount]{Value: sim.Unit / 7, Known: i%2 == 0},
			}))
		}
	}
	return must(b.Build())
}

func TestTheIndexFindsTheJobsThatSQLDoes(t *testing.T) {
	w, s := variedJobs(300), specOf("firstfit", "nodes=20,cpu=4,memory=2GiB")
	_, plain, _ := stored(t, w, s)
	store.TakeShortcuts(t)
	_, indexed, _ := stored(t, w, s)
	for _, search := range []string{"", "1", "JOB 2", "b", "ann long 7", "É", "é", "unsch", "job297", "nothing"} {
		for _, sort := range []string{"", "job", "user", "queue", "tasks", "outcome", "submit", "start", "end", "wait", "jct"} {
			for i, offset := range []int{0, 0, 5, 10, 70, 70, 298, 298} {
				q := store.JobQuery{Search: search, Page: store.Page{Sort: sort, Descending: i%2 == 1, Offset: offset, Limit: 5}}
				want, wantTotal, err := plain.Jobs(t.Context(), q)
				check(t, err)
				if got, total, err := indexed.Jobs(t.Context(), q); err != nil || total != wantTotal || !reflect.DeepEqual(got, want) {
					t.Fatalf("%+v: got %d, %v (%v), want %d, %v", q, total, got, err, wantTotal, want)
				}
			}
		}
	}
}

func TestTheCopyOfTheLongestGivesTheSameGanttChart(t *testing.T) {
	w, s := variedJobs(300), specOf("firstfit", "nodes=20,cpu=4,memory=2GiB")
	_, plain, _ := stored(t, w, s)
	store.TakeShortcuts(t)
	run, copied, path := stored(t, w, s)
	db := must(sql.Open("sqlite3", path))
	defer db.Close()
	var rows int
	if check(t, db.QueryRow("SELECT count(*) FROM longest").Scan(&rows)); rows == 0 || rows == len(run.Result.Placements) {
		t.Fatalf("%d placements are copied; want some but not all", rows)
	}
	for _, window := range []store.Window{store.Always, {From: 30 * sim.Second, To: 90 * sim.Second}, {From: plain.To / 2, To: plain.To}} {
		for _, limit := range []int{3, 40, 150, 1000} {
			want, wantTotal, err := plain.Placements(t.Context(), window, limit)
			check(t, err)
			if got, total, err := copied.Placements(t.Context(), window, limit); err != nil || total != wantTotal || !reflect.DeepEqual(got, want) {
				t.Errorf("%d in %v: got %d of %d (%v), which are not the %d of %d", limit, window, len(got), total, err, len(want), wantTotal)
			}
		}
	}
}

func TestAFileIsTheSameHoweverManyGoroutinesMakeIt(t *testing.T) {
	store.TakeShortcuts(t)
	run, result, path := stored(t, variedJobs(3000), specOf("firstfit", "nodes=20,cpu=4,memory=2GiB"))
	want := must(os.ReadFile(path))
	store.WriteAside()
	check(t, store.WriteResult(t.Context(), path, result.Spec, run))
	if !bytes.Equal(must(os.ReadFile(path)), want) {
		t.Error("the files differ")
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if err := store.WriteResult(ctx, path+"2", result.Spec, run); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v, want it cancelled", err)
	}
	if files := must(os.ReadDir(filepath.Dir(path))); len(files) != 1 {
		t.Errorf("the folder has %v", files)
	}
}

// expectSameNodes sets the monitor of a run's excerpts against that of its whole replay.
func expectSameNodes(t rapid.TB, excerpts, whole *analysis.Replay, nodes []sim.NodeID, from, to sim.Time) {
	view := monitor.View{At: from, Nodes: nodes, Page: 1, Refresh: sim.Second, History: 20, Load: true, Memory: true}
	if got, want := view.Frame(excerpts), view.Frame(whole); !reflect.DeepEqual(got, want) {
		t.Fatalf("at %v: got %+v, want %+v", from, got, want)
	}
	for resource := range whole.Problem.Resources {
		for _, rows := range []int{1, 2, 48} {
			grid := monitor.Grid{Nodes: nodes, From: from, To: to, Rows: rows, Columns: 10}
			got, _ := monitor.Heat(excerpts, resource, grid)
			want, _ := monitor.Heat(whole, resource, grid)
			for row := range want {
				for c, w := range want[row].Cells {
					// A stored instant may be a microsecond from a column's edge.
					g, near := got[row].Cells[c], func(a, b float64) bool { return math.Abs(a-b) <= 1e-3*(1+b) }
					if !near(g.Allocated, w.Allocated) || !near(g.Used, w.Used) || g.Capacity != w.Capacity || g.Down != w.Down {
						t.Fatalf("resource %d in %+v, row %d, column %d: got %v, want %v", resource, grid, row, c, g, w)
					}
				}
			}
		}
	}
	if err := excerpts.Err(); err != nil {
		t.Fatal(err)
	}
}

func TestShortcutsSayWhatTheReplayDoes(t *testing.T) {
	store.TakeShortcuts(t)
	ctx, path := t.Context(), filepath.Join(t.TempDir(), "run.db")
	rapid.Check(t, func(t *rapid.T) {
		run, s := drawRun(ctx, t)
		if err := store.WriteResult(ctx, path, s, run); err != nil {
			t.Fatal(err)
		}
		file := must(store.OpenResult(ctx, path))
		defer file.Close()
		if len(run.Result.Placements) == 0 || file.From == file.To {
			return
		}
		whole, excerpts := must(file.Replay(ctx)), must(file.Excerpts(ctx))
		all := must(monitor.Choice{}.Choose(excerpts, 0))
		from := rapid.Int64Range(int64(file.From), int64(file.To-1)).Draw(t, "from")
		expectSameNodes(t, excerpts, whole, all, file.From, file.To)
		expectSameNodes(t, excerpts, whole, all[rapid.IntRange(0, len(all)-1).Draw(t, "node"):], sim.Time(from), file.To)

		want := explain.NewWaits(whole.Problem, whole.Result, must(file.QueueLog(ctx))).Overview()
		if got := must(file.Overview(ctx)); !reflect.DeepEqual(got, want) {
			t.Fatalf("got %+v, want %+v", got, want)
		}
	})
}

func TestStoredSumsAreExactOrSayThatTheyAreNot(t *testing.T) {
	store.TakeShortcuts(t)
	_, file, path := stored(t, variedJobs(1000), specOf("firstfit", "nodes=130,cpu=4,memory=2GiB"))
	whole, excerpts := must(file.Replay(t.Context())), must(file.Excerpts(t.Context()))
	all := must(monitor.Choice{}.Choose(excerpts, 0))
	expectSameNodes(t, excerpts, whole, all, file.From, file.To)
	expectSameNodes(t, excerpts, whole, all, file.From+100*sim.Second, file.From+177*sim.Second)
	if means := excerpts.Archive.Means(sim.CPU, file.From, file.To, 48, 10); means == nil || means.Estimated {
		t.Errorf("the whole run has the means %+v, want exact ones", means)
	}

	zoom := monitor.Grid{Nodes: all, From: file.From + 100*sim.Second, To: file.From + 177*sim.Second, Rows: 1, Columns: 3, Rough: true}
	got, estimated := monitor.Heat(excerpts, sim.CPU, zoom)
	want, _ := monitor.Heat(whole, sim.CPU, zoom)
	for c, cell := range got[0].Cells {
		if exact := want[0].Cells[c].Allocated; !estimated || math.Abs(cell.Allocated-exact) > exact/20 {
			t.Errorf("column %d is %v (estimated: %v), want about %v", c, cell.Allocated, estimated, exact)
		}
	}

	execute(t, path, `UPDATE shortcuts SET part = x'0000ff' WHERE length(part) < 60 AND id < (SELECT max(id) FROM shortcuts)`)
	damaged := must(store.OpenResult(t.Context(), path))
	defer damaged.Close()
	excerpts = must(damaged.Excerpts(t.Context()))
	monitor.ReportAt(excerpts, zoom.From, all)
	if err := excerpts.Err(); !errors.Is(err, store.ErrNoResult) || !strings.Contains(err.Error(), "damaged") {
		t.Errorf("a damaged file gives %v", err)
	}
}
