package store_test

import (
	"bytes"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"makespanner/internal/analysis"
	"makespanner/internal/cluster"
	"makespanner/internal/runner"
	"makespanner/internal/sharedtest"
	"makespanner/internal/sheet"
	"makespanner/internal/sim"
	"makespanner/internal/spec"
	"makespanner/internal/store"
	"makespanner/internal/trace"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func specOf(policy string, groups ...string) spec.Spec {
	return must(spec.Spec{Policy: policy, Cluster: must(cluster.Parse(groups))}.Normalize())
}

func workloadOf(t testing.TB, csv string) *sim.Workload {
	return must(trace.Read(t.Context(), strings.NewReader(csv), trace.Options{})).Workload
}

// stored runs the spec, writes its result file and opens that.
func stored(t testing.TB, w *sim.Workload, s spec.Spec) (*analysis.Run, *store.Result, string) {
	run := must(runner.Execute(t.Context(), w, s, runner.ExecuteOptions{RecordSteps: true}))
	path := filepath.Join(t.TempDir(), "run.db")
	check(t, store.WriteResult(t.Context(), path, s, run))
	db := must(sql.Open("sqlite3", path))
	defer db.Close()
	var verdict string
	if check(t, db.QueryRow("PRAGMA integrity_check").Scan(&verdict)); verdict != "ok" {
		t.Fatal(verdict)
	}
	result := must(store.OpenResult(t.Context(), path))
	t.Cleanup(func() { result.Close() })
	return run, result, path
}

func written(t testing.TB, write func(io.Writer) error) string {
	var text strings.Builder
	check(t, write(&text))
	return text.String()
}

// On 4 cores under FCFS, =a runs from 10 to 20, b from 20 to 25.5, and huge never.
const threeJobs = `job,task,user,submit,duration,cpu,memory,gpu,res:disk
=a,t,ann,10,10,3,100,0,0
b,t,bob,12,5.5,2,50,0.5,7
huge,t,ann,13,1,9,1,0,0
`

const smallCluster = "cpu=4,memory=200,gpu=1,res:disk=10"

func TestViewsAnswerInNamesAndSeconds(t *testing.T) {
	_, _, path := stored(t, workloadOf(t, threeJobs), specOf("fcfs", smallCluster))
	db := must(sql.Open("sqlite3", path))
	defer db.Close()
	for query, want := range map[string]string{
		`SELECT concat_ws(' ', job, node, start, end, cpu, memory, gpu, device) AS line FROM schedule`:       "=a n1 10.0 20.0 3.0 100.0 0.0|b n1 20.0 25.5 2.0 50.0 0.5 1",
		`SELECT concat_ws(' ', job, user, outcome, wait, jct) AS line FROM job_times`:                        "=a ann completed 0.0 10.0|b bob completed 8.0 13.5|huge ann unschedulable",
		`SELECT concat_ws(' ', name, capacity, unit, series) AS line FROM resources`:                         "cpu 4000000 cores cpu|memory 200000000 MiB memory|gpu 1000000 GPUs gpu|disk 10000000 units resource_4",
		`SELECT concat_ws(' ', sum((end - start) * cpu), max(cpu_percent), max(waiting)) AS line FROM usage`: "41.0 75.0 1",
		`SELECT integrity_check AS line FROM pragma_integrity_check`:                                         "ok",
		`SELECT count(*) AS line FROM pragma_foreign_key_check`:                                              "0",
	} {
		var got string
		check(t, db.QueryRow(`SELECT group_concat(line, '|') FROM (`+query+`)`).Scan(&got))
		if got != want {
			t.Errorf("%s\ngot  %s\nwant %s", query, got, want)
		}
	}
}

func TestAResultFileGivesBackTheRun(t *testing.T) {
	s := specOf("fcfs", smallCluster)
	run, result, _ := stored(t, workloadOf(t, threeJobs), s)
	if result.Spec.Hash() != s.Hash() || !reflect.DeepEqual(result.Summary, run.Summary) {
		t.Errorf("got %+v and %+v, want %+v and %+v", result.Spec, result.Summary, s, run.Summary)
	}
	if got := must(result.Distributions(t.Context())); !reflect.DeepEqual(got, run.Distributions()) {
		t.Errorf("got distributions %+v, want %+v", got, run.Distributions())
	}
	const want = "job,task,instance,node,start,end,slots,device,ending\n'=a,t,0,n1,10,20,1,,finished\nb,t,0,n1,20,25.5,1,1,finished\n"
	for _, schedule := range []sheet.Schedule{result.Schedule(t.Context()), sheet.ScheduleOf(run.Problem, run.Result)} {
		if got := written(t, schedule.WriteCSV); got != want {
			t.Errorf("got\n%swant\n%s", got, want)
		}
	}
	disk := must(result.Usage(t.Context(), "disk", store.Window{From: 19 * sim.Second, To: sim.Never}, 100))
	if want := []store.Point{{Start: 19e6, End: 20e6}, {Start: 20e6, End: 25.5e6, Min: 7, Mean: 7, Max: 7}}; !reflect.DeepEqual(disk.Points, want) {
		t.Errorf("got disk usage %v, want %v", disk.Points, want)
	}
}

func TestUsageSheetsMatchTheBenchmark(t *testing.T) {
	for size := 10; size <= 50; size += 10 {
		w := must(trace.ReadFile(t.Context(), sharedtest.Path(t, fmt.Sprintf("traces/workflows/dag%d.csv", size)), trace.Options{})).Workload
		s := specOf("tetris", "cpu=100,memory=100")
		s.Job, s.Ties = "0", spec.TiesOneByOne
		run, result, _ := stored(t, w, s)
		want := string(must(os.ReadFile(sharedtest.Path(t, fmt.Sprintf("traces/workflows/usage-dag%d-0.csv", size)))))
		for _, usage := range []sheet.Usage{result.UsageSheet(t.Context()), sheet.UsageOf(run.Problem, run.Result)} {
			if got := written(t, usage.WriteCSV); got != want {
				t.Errorf("dag%d: got\n%swant\n%s", size, got, want)
			}
		}
	}
}

func TestARunInWhichNothingRan(t *testing.T) {
	_, result, _ := stored(t, workloadOf(t, "submit,duration,cpu\n5,1,9\n"), specOf("fcfs", "cpu=1"))
	curve := must(result.Usage(t.Context(), "cpu", store.Always, 100))
	placements, total, err := result.Placements(t.Context(), store.Always, 100)
	if len(curve.Points)+len(placements)+total != 0 || err != nil {
		t.Errorf("got %v, %v of %d and %v, want nothing", curve, placements, total, err)
	}
	if got, want := written(t, result.UsageSheet(t.Context()).WriteCSV), "time,CPU usage(%),Memory usage(%)\n5,0.00,\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestJobsTable(t *testing.T) {
	_, result, _ := stored(t, workloadOf(t, threeJobs), specOf("fcfs", smallCluster))
	for want, query := range map[string]store.JobQuery{
		"=a b huge of 3": {},
		"b =a huge of 3": {Page: store.Page{Sort: "jct", Descending: true}},
		"b of 3":         {Page: store.Page{Sort: "wait", Offset: 1, Limit: 1}},
		"=a huge of 2":   {Search: "ANN", Page: store.Page{Sort: "no such key"}},
		"huge of 1":      {Search: "ann unsched"},
		"of 0":           {Search: "%"},
	} {
		jobs, total, err := result.Jobs(t.Context(), query)
		check(t, err)
		got := ""
		for _, job := range jobs {
			got += job.Name + " "
			if (job.JCT == nil) != (job.Name == "huge") {
				t.Errorf("job %s has JCT %v", job.Name, job.JCT)
			}
		}
		if got += fmt.Sprint("of ", total); got != want {
			t.Errorf("%+v: got %q, want %q", query, got, want)
		}
	}
}

func TestEachJobResultKeepsEveryMetric(t *testing.T) {
	s := specOf("fcfs", smallCluster)
	s.EachJob = true
	jobs := must(runner.ExecuteEachJob(t.Context(), workloadOf(t, threeJobs), s, runner.ExecuteOptions{}))
	path := filepath.Join(t.TempDir(), "run.db")
	check(t, store.WriteEachJobResult(t.Context(), path, s, jobs))
	result := must(store.OpenResult(t.Context(), path))
	defer result.Close()
	table := func(jobs []analysis.Summary) string {
		return written(t, func(w io.Writer) error { return sheet.WriteJobsCSV(w, jobs) })
	}
	got := table(must(result.JobSummaries(t.Context())))
	if got != table(jobs) || !strings.Contains(got, "\nb,fcfs,1,1,0,0,0,0,,5.5,5.5,") {
		t.Errorf("got\n%swant\n%s", got, table(jobs))
	}
}

func TestForeignResultFilesAreRefused(t *testing.T) {
	_, _, path := stored(t, workloadOf(t, threeJobs), specOf("fcfs", smallCluster))
	execute(t, path, `PRAGMA user_version = 99`)
	if _, err := store.OpenResult(t.Context(), path); !errors.Is(err, store.ErrNewer) {
		t.Errorf("a newer file gave %v", err)
	}
	execute(t, path, `PRAGMA application_id = 0`)
	if _, err := store.OpenResult(t.Context(), path); err == nil || !strings.Contains(err.Error(), "not a result") {
		t.Errorf("another program's file gave %v", err)
	}
}

func execute(t testing.TB, path, statement string) {
	db := must(sql.Open("sqlite3", path))
	must(db.Exec(statement))
	check(t, db.Close())
}

func TestAFailedWriteLeavesTheOldFile(t *testing.T) {
	run, result, path := stored(t, workloadOf(t, threeJobs), specOf("fcfs", smallCluster))
	before := must(os.ReadFile(path))
	stopped, stop := context.WithCancel(t.Context())
	stop()
	if err := store.WriteResult(stopped, path, specOf("sjf", smallCluster), run); !errors.Is(err, context.Canceled) {
		t.Errorf("a cancelled write gave %v", err)
	}
	if err := store.WriteResult(t.Context(), filepath.Dir(path), result.Spec, run); err == nil || !strings.Contains(err.Error(), "folder") {
		t.Errorf("writing to a folder gave %v", err)
	}
	if entries := must(os.ReadDir(filepath.Dir(path))); len(entries) != 1 || !bytes.Equal(before, must(os.ReadFile(path))) {
		t.Errorf("the folder has changed: %v", entries)
	}
	check(t, store.WriteResult(t.Context(), path, result.Spec, run))
	if !bytes.Equal(before, must(os.ReadFile(path))) {
		t.Error("the same run gave other bytes")
	}
}
