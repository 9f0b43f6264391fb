package store_test

import (
	"database/sql"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"makespanner/internal/analysis"
	"makespanner/internal/experiment"
	"makespanner/internal/store"
	"makespanner/internal/trace"
)

func deleteForGood(t *testing.T, s *store.Store, kind store.Kind, id int64) error {
	deletion, err := s.Delete(t.Context(), kind, id)
	if err != nil {
		return err
	}
	return s.Purge(t.Context(), deletion.ID)
}

// finish gives a run a result file of so many bytes.
func finish(t *testing.T, s *store.Store, id int64, bytes int) {
	check(t, os.WriteFile(s.ResultPath(id), make([]byte, bytes), 0o600))
	check(t, s.Complete(t.Context(), id, analysis.Summary{Tasks: bytes}))
}

// sweep saves an experiment with a point for each count of cores.
func sweep(t testing.TB, s *store.Store, id int64, name string, traceID int64, cores ...int) int64 {
	var planned []store.PlannedRun
	for _, n := range cores {
		planned = append(planned, store.PlannedRun{Point: experiment.Point{Size: n}, TraceID: traceID, Spec: specOf("fcfs", fmt.Sprint("cpu=", n))})
	}
	return must(s.SaveExperiment(t.Context(), id, &experiment.Definition{Name: name}, planned))
}

func runsOf(t *testing.T, s *store.Store, experimentID int64) (runs []int64) {
	for _, result := range must(s.ExperimentResults(t.Context(), experimentID)) {
		runs = append(runs, result.Run)
	}
	return runs
}

func catalogOf(t *testing.T, s *store.Store) *sql.DB {
	db := must(sql.Open("sqlite3", filepath.Join(s.Dir(), "catalog.db")))
	t.Cleanup(func() { db.Close() })
	return db
}

func column(db *sql.DB, query string, args ...any) (values []string) {
	rows := must(db.Query(query, args...))
	defer rows.Close()
	for rows.Next() {
		values = append(values, "")
		must(0, rows.Scan(&values[len(values)-1]))
	}
	return must(values, rows.Err())
}

func columnsOf(db *sql.DB, table string) []string {
	return column(db, `SELECT name FROM pragma_table_info(?)`, table)
}

// dump returns every row of the catalogue, with its values' types, and the names of the files.
func dump(db *sql.DB, dir string) []string {
	all := files(dir)
	for _, table := range column(db, `SELECT name FROM sqlite_schema WHERE type = 'table' AND name NOT IN ('sqlite_sequence', 'goose_db_version')`) {
		all = append(all, column(db, `SELECT concat_ws(' ', '`+table+`', quote(`+strings.Join(columnsOf(db, table), `), quote(`)+`)) FROM `+table)...)
	}
	slices.Sort(all)
	return all
}

func TestMigrationsKeepDeletedTablesLikeTheirOriginals(t *testing.T) {
	db := catalogOf(t, open(t, t.TempDir()))
	moved := []string{"points"}
	for _, kind := range store.Kinds {
		moved = append(moved, string(kind)+"s")
	}
	for _, table := range moved {
		if got, want := columnsOf(db, "deleted_"+table), columnsOf(db, table); !slices.Equal(got, want) {
			t.Errorf("deleted_%s has the columns %v, want %v", table, got, want)
		}
		for _, child := range column(db, `SELECT name FROM sqlite_schema, pragma_foreign_key_list(name) WHERE "table" = ?`, table) {
			if !slices.Contains(moved, child) && child != "profiles" {
				t.Errorf("rows of %s would be lost with those of %s", child, table)
			}
		}
	}
}

func TestUndoingDeletionsInAnyOrderLeavesTheCatalogueAsItWas(t *testing.T) {
	ctx, s := t.Context(), open(t, t.TempDir())
	own, generated := addTrace(t, s, "own.csv", "1"), addTrace(t, s, "generated.zip", "2")
	must(s.AddTrace(ctx, own.File(), trace.Reading{Format: "swf"}, trace.Facts{}))
	check(t, s.MarkSwept(ctx, generated.ID, true))
	enqueue(t, s, own.ID, "fcfs")
	sweep(t, s, 0, "a", own.ID, 1, 2, 3, 3)
	sweep(t, s, 0, "b", own.ID, 3, 4)
	sweep(t, s, 0, "c", generated.ID, 4, 5)
	for _, id := range []int64{1, 3, 5} {
		finish(t, s, id, 10)
	}
	check(t, errors.Join(s.SetTags(ctx, 2, []string{"paper"}), s.Fail(ctx, 4, "no"), s.SaveMapping(ctx, store.SavedMapping{Name: "007"})))
	must(s.SaveCluster(ctx, store.Cluster{Name: "1e3", ClusterFile: trace.ClusterFile{Cluster: specOf("fcfs", "cpu=1").Cluster}}))
	must(s.SaveFormula(ctx, store.Formula{Name: "one", Score: "1"}, false))
	must(s.SaveConfiguration(ctx, store.Configuration{Name: "queues", Kind: "fair", Text: "<allocations/>"}))
	db := catalogOf(t, s)
	want := dump(db, s.Dir())

	rapid.Check(t, func(t *rapid.T) {
		var deletions []int64
		for range rapid.IntRange(1, 4).Draw(t, "deletions") {
			kind := rapid.SampledFrom(slices.Concat(store.Kinds[:3], store.Kinds)).Draw(t, "kind")
			var there []int64
			for _, id := range column(db, `SELECT id FROM `+string(kind)+`s ORDER BY id`) {
				there = append(there, must(strconv.ParseInt(id, 10, 64)))
			}
			if len(there) == 0 {
				continue
			}
			ids := rapid.SliceOfN(rapid.SampledFrom(there), 1, 3).Draw(t, "ids")
			if kind != store.KindRun {
				ids = ids[:1]
			}
			foretold, deletion := must(s.LossOf(ctx, kind, ids...)), must(s.Delete(ctx, kind, ids...))
			if _, err := s.LossOf(ctx, kind, ids...); !errors.Is(err, store.ErrNotFound) || !reflect.DeepEqual(foretold, deletion.Loss) {
				t.Errorf("%+v was to go, %+v went, and then came %v", foretold, deletion.Loss, err)
			}
			deletions = append(deletions, deletion.ID)
		}
		for _, id := range rapid.Permutation(deletions).Draw(t, "order") {
			must(s.Undo(ctx, id))
		}
		if got := dump(db, s.Dir()); !slices.Equal(got, want) {
			t.Fatalf("got\n%s\nwant\n%s", strings.Join(got, "\n"), strings.Join(want, "\n"))
		}
	})

	for _, kind := range slices.Backward(store.Kinds) {
		for _, id := range column(db, `SELECT id FROM `+string(kind)+`s`) {
			must(s.Delete(ctx, kind, must(strconv.ParseInt(id, 10, 64))))
		}
	}
	check(t, s.PurgeAll(ctx))
	if left := dump(db, s.Dir()); len(left) > 0 {
		t.Errorf("deleting everything for good left %q", left)
	}
}

func TestDeletedFilesStayUntilTheirTimeIsUp(t *testing.T) {
	ctx, dir := t.Context(), t.TempDir()
	s := open(t, dir)
	gone, kept := addTrace(t, s, "a.csv", "12345"), addTrace(t, s, "b.csv", "12")
	sweep(t, s, 0, "loses", gone.ID, 1, 2, 2)
	sweep(t, s, 0, "keeps", kept.ID, 1, 1)
	finish(t, s, 1, 100)
	finish(t, s, 3, 30)
	deletion := must(s.Delete(ctx, store.KindTrace, gone.ID))
	want := store.Loss{Kind: store.KindTrace, Name: "a.csv", Traces: 1, Runs: 2, Pending: 1, Bytes: 105, Experiments: []store.LostPoints{{ID: 1, Name: "loses", Points: 3}}}
	if !reflect.DeepEqual(deletion.Loss, want) {
		t.Errorf("got %+v, want %+v", deletion.Loss, want)
	}
	check(t, s.ReleaseUpload(ctx, must(s.Receive(ctx, "same.csv", strings.NewReader("12345")))))
	check(t, s.Close())

	s = open(t, dir)
	for _, tt := range []struct {
		after time.Duration
		want  int64
	}{{-time.Second, 105}, {time.Second, 0}} {
		check(t, s.ExpireDeletions(ctx, deletion.Expires.Add(tt.after)))
		use := must(s.DiskUse(ctx))
		if use.Deleted != tt.want || use.Results != 30 || use.Traces != 2 || use.Other != 0 || use.Total != use.Catalog+32+tt.want || use.Disk.Free <= 0 ||
			fmt.Sprint(use.LargestTraces, use.LargestExperiments) != "[{2 b.csv 1 32}] [{2 keeps 1 30}]" {
			t.Errorf("%v after it expires: got %+v, want %d deleted bytes", tt.after, use, tt.want)
		}
	}
	if _, err := s.Undo(ctx, deletion.ID); !errors.Is(err, store.ErrNotFound) {
		t.Errorf("undoing it too late gives %v", err)
	}
}

func TestUndoAfterOtherChanges(t *testing.T) {
	// Each begins with trace 1, and experiment 1 of the finished runs 1 and 2.
	for name, test := range map[string]func(*testing.T, *store.Store){
		"the file is uploaded and run again": func(t *testing.T, s *store.Store) {
			first, second := must(s.Delete(t.Context(), store.KindRun, 1)), must(s.Delete(t.Context(), store.KindTrace, 1))
			again := addTrace(t, s, "again.csv", "abc")
			equal := enqueue(t, s, again.ID, "fcfs")
			must(s.Undo(t.Context(), first.ID))
			restored := must(s.Undo(t.Context(), second.ID))
			if traces := must(s.Traces(t.Context())); len(traces) != 1 || traces[0].Runs != 3 || !slices.Equal(restored.IDs, []int64{again.ID}) {
				t.Errorf("got %+v and the traces %+v", restored, traces)
			}
			if got := enqueue(t, s, again.ID, "fcfs"); got.ID != equal.ID {
				t.Errorf("the spec is answered by run %d, want %d", got.ID, equal.ID)
			}
		},
		"the run's trace is deleted for good": func(t *testing.T, s *store.Store) {
			runs := must(s.Delete(t.Context(), store.KindRun, 1, 2, 99))
			check(t, deleteForGood(t, s, store.KindTrace, 1))
			must(s.Undo(t.Context(), runs.ID))
		},
		"an experiment that shared its runs is deleted for good": func(t *testing.T, s *store.Store) {
			other := sweep(t, s, 0, "other", 1, 1, 2, 3)
			first := must(s.Delete(t.Context(), store.KindExperiment, 1))
			check(t, deleteForGood(t, s, store.KindExperiment, other))
			must(s.Undo(t.Context(), first.ID))
		},
		"the experiment is redefined": func(t *testing.T, s *store.Store) {
			run := must(s.Delete(t.Context(), store.KindRun, 2))
			sweep(t, s, 1, "e", 1, 1, 5)
			must(s.Undo(t.Context(), run.ID))
			if got := runsOf(t, s, 1); !slices.Equal(got, []int64{1, 3}) {
				t.Errorf("it has the runs %v", got)
			}
			must(s.Run(t.Context(), 2))
			check(t, deleteForGood(t, s, store.KindRun, 3))
			sweep(t, s, 1, "e", 1, 1, 2)
		},
		"its name is taken": func(t *testing.T, s *store.Store) {
			old := must(s.SaveFormula(t.Context(), store.Formula{Name: "best", Score: "1"}, false))
			deletion := must(s.Delete(t.Context(), store.KindFormula, old.ID))
			must(s.SaveFormula(t.Context(), store.Formula{Name: "BEST", Score: "2"}, false))
			restored := must(s.Undo(t.Context(), deletion.ID))
			if got := fmt.Sprint(must(s.Formulas(t.Context()))); got != "[{2 BEST 2} {1 best (2) 1}]" || restored.Name != "best (2)" {
				t.Errorf("got %s, and %+v", got, restored)
			}
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := open(t, t.TempDir())
			added := addTrace(t, s, "a.csv", "abc")
			sweep(t, s, 0, "e", added.ID, 1, 2)
			finish(t, s, 1, 10)
			finish(t, s, 2, 10)
			test(t, s)
			if got, want := files(s.Dir()), []string{added.Hash, "1.db", "2.db"}; !slices.Equal(got, want) {
				t.Errorf("got the files %v, want %v", got, want)
			}
			if got, run := runsOf(t, s, 1), must(s.Run(t.Context(), 1)); !slices.Equal(got, []int64{1, 2}) || run.Status != store.Done {
				t.Errorf("the experiment has the runs %v, and the first is %+v", got, run)
			}
		})
	}
}

func BenchmarkDeleteAndUndoALargeExperiment(b *testing.B) {
	ctx, s := b.Context(), must(store.Open(b.Context(), b.TempDir()))
	defer s.Close()
	added := must(s.AddTrace(ctx, must(s.Receive(ctx, "a", strings.NewReader("a"))), trace.Reading{}, trace.Facts{}))
	cores := make([]int, 10_000)
	for i := range cores {
		cores[i] = i + 1
	}
	id := sweep(b, s, 0, "large", added.ID, cores...)
	execute(b, filepath.Join(s.Dir(), "catalog.db"), `UPDATE runs SET status = 'done', summary = json_object('digest', hex(randomblob(1000)))`)
	for b.Loop() {
		must(s.Undo(ctx, must(s.Delete(ctx, store.KindExperiment, id)).ID))
	}
}
