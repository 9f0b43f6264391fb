package store_test

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"makespanner/internal/analysis"
	"makespanner/internal/store"
	"makespanner/internal/trace"
)

func open(t *testing.T, dir string) *store.Store {
	s := must(store.Open(t.Context(), dir))
	t.Cleanup(func() { s.Close() })
	return s
}

func addTrace(t *testing.T, s *store.Store, name, content string) store.Trace {
	file := must(s.Receive(t.Context(), name, strings.NewReader(content)))
	added := must(s.AddTrace(t.Context(), file, trace.Reading{}, trace.Facts{Jobs: 7}))
	if err := s.ReleaseUpload(t.Context(), file); err != nil {
		t.Fatal(err)
	}
	return added
}

func enqueue(t *testing.T, s *store.Store, traceID int64, policy string) store.Run {
	run, _, err := s.Enqueue(t.Context(), traceID, specOf(policy, "cpu=1"))
	check(t, err)
	return run
}

// files lists the uploads and results.
func files(dir string) (names []string) {
	for _, folder := range []string{"uploads", "results"} {
		for _, entry := range must(os.ReadDir(filepath.Join(dir, folder))) {
			names = append(names, entry.Name())
		}
	}
	return names
}

func TestReopeningKeepsRecordsAndClearsStrays(t *testing.T) {
	parent := t.TempDir()
	dir := filepath.Join(parent, "a b?c#d%41é")
	s := open(t, dir)
	added := addTrace(t, s, "a.csv", "content")
	done, interrupted := enqueue(t, s, added.ID, "fcfs"), enqueue(t, s, added.ID, "sjf")
	for range 2 {
		_, _, err := s.Claim(t.Context())
		check(t, err)
	}
	check(t, s.Complete(t.Context(), done.ID, analysis.Summary{Tasks: 3}))
	check(t, s.Close())
	for _, name := range []string{"results/1.db", "results/2.db", "results/notes.txt", "uploads/.makespanner-draft-X", "uploads/" + strings.Repeat("0", 64)} {
		check(t, os.WriteFile(filepath.Join(dir, name), nil, 0o600))
	}

	s = open(t, dir)
	if got, want := files(dir), []string{added.Hash, "1.db", "notes.txt"}; !slices.Equal(got, want) {
		t.Errorf("got files %v, want %v", got, want)
	}
	if got := must(s.Trace(t.Context(), added.ID)); got.Facts.Jobs != 7 || got.Runs != 2 || !got.Created.Equal(added.Created) {
		t.Errorf("got trace %+v", got)
	}
	if got := must(s.Run(t.Context(), done.ID)); got.Status != store.Done || got.Summary.Tasks != 3 {
		t.Errorf("got the finished run %+v", got)
	}
	if got := must(s.Run(t.Context(), interrupted.ID)); got.Status != store.Queued || got.Started != nil {
		t.Errorf("got the interrupted run %+v", got)
	}
	if entries := must(os.ReadDir(parent)); len(entries) != 1 {
		t.Errorf("files were made beside the folder: %v", entries)
	}
}

func TestOpenRefuses(t *testing.T) {
	for want, prepare := range map[string]func(s *store.Store, catalog string){
		"another server": func(*store.Store, string) {},
		"newer version": func(s *store.Store, catalog string) {
			check(t, s.Close())
			execute(t, catalog, `INSERT INTO goose_db_version (version_id, is_applied) VALUES (9999, 1)`)
		},
		"no catalog.db": func(s *store.Store, catalog string) { check(t, errors.Join(s.Close(), os.Remove(catalog))) },
	} {
		dir := t.TempDir()
		catalog := filepath.Join(dir, "catalog.db")
		s := open(t, dir)
		check(t, os.WriteFile(s.ResultPath(1), nil, 0o600))
		prepare(s, catalog)
		before, _ := os.ReadFile(catalog)
		if _, err := store.Open(t.Context(), dir); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error about %q", err, want)
		}
		if after, _ := os.ReadFile(catalog); !bytes.Equal(before, after) || len(files(dir)) != 1 {
			t.Errorf("%s: the folder was changed", want)
		}
	}
}

func TestUploads(t *testing.T) {
	dir := t.TempDir()
	s := open(t, dir)
	first := addTrace(t, s, "a.csv", "abc")
	if again := addTrace(t, s, "b.csv", "abc"); again.ID != first.ID || again.Name != "a.csv" {
		t.Errorf("the same content gave %+v and %+v", first, again)
	}
	other := must(s.AddTrace(t.Context(), first.File(), trace.Reading{Format: "swf"}, trace.Facts{}))
	if err := deleteForGood(t, s, store.KindTrace, other.ID); err != nil || other.ID == first.ID {
		t.Errorf("another reading gave trace %d, and deleting it %v", other.ID, err)
	}
	waiting := must(s.Receive(t.Context(), "c", strings.NewReader("x")))
	for _, age := range []time.Duration{store.UploadLifetime - time.Minute, store.UploadLifetime + time.Minute} {
		err := s.ExpireUploads(t.Context(), time.Now().Add(age))
		if _, gone := s.Upload(t.Context(), waiting.ID); err != nil || errors.Is(gone, store.ErrNotFound) != (age > store.UploadLifetime) {
			t.Errorf("after %v: %v, %v", age, err, gone)
		}
	}
	const hashOfABC = "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad" // from FIPS 180
	if got := files(dir); !slices.Equal(got, []string{hashOfABC}) || string(must(os.ReadFile(s.UploadPath(first.File())))) != "abc" {
		t.Errorf("got files %v", got)
	}
}

func TestDeletingATraceTakesItsRunsAndRetiresTheirIDs(t *testing.T) {
	dir := t.TempDir()
	s := open(t, dir)
	old := addTrace(t, s, "a.csv", "abc")
	run := enqueue(t, s, old.ID, "fcfs")
	check(t, os.WriteFile(s.ResultPath(run.ID), nil, 0o600))
	check(t, deleteForGood(t, s, store.KindTrace, old.ID))
	_, getErr := s.Run(t.Context(), run.ID)
	_, _, queueErr := s.Enqueue(t.Context(), old.ID, run.Spec)
	for _, err := range []error{getErr, queueErr, deleteForGood(t, s, store.KindRun, run.ID), deleteForGood(t, s, store.KindTrace, old.ID)} {
		if !errors.Is(err, store.ErrNotFound) {
			t.Errorf("got %v, want ErrNotFound", err)
		}
	}
	if left := files(dir); len(left) > 0 {
		t.Errorf("files are left: %v", left)
	}
	if again := addTrace(t, s, "a.csv", "abc"); again.ID == old.ID || enqueue(t, s, again.ID, "fcfs").ID == run.ID {
		t.Error("an id was used again")
	}
}

func TestListingRuns(t *testing.T) {
	s := open(t, t.TempDir())
	kth, dag := addTrace(t, s, "KTH.swf", "1"), addTrace(t, s, "dag.csv", "2")
	enqueue(t, s, kth.ID, "fcfs")
	enqueue(t, s, kth.ID, "easy")
	enqueue(t, s, dag.ID, "fcfs")
	check(t, s.Complete(t.Context(), 2, analysis.Summary{Makespan: new(10.0), Utilization: map[string]*float64{"cpu": new(0.2)}}))
	check(t, s.Complete(t.Context(), 3, analysis.Summary{Makespan: new(9.5), Utilization: map[string]*float64{"cpu": new(0.9)}}))
	check(t, s.SetTags(t.Context(), 1, []string{" paper ", "", "paper", "R&D"}))
	for _, tt := range []struct {
		query store.RunQuery
		want  string
	}{
		{store.RunQuery{}, "[3 2 1] of 3"},
		{store.RunQuery{Trace: kth.ID, Status: store.Done}, "[2] of 1"},
		{store.RunQuery{Tag: "paper"}, "[1] of 1"},
		{store.RunQuery{Search: "kth FCFS r&d"}, "[1] of 1"},
		{store.RunQuery{Page: store.Page{Sort: "makespan", Descending: true}}, "[2 3 1] of 3"},
		{store.RunQuery{Page: store.Page{Sort: "utilization.cpu", Limit: 1}}, "[2] of 3"},
	} {
		runs, total, err := s.Runs(t.Context(), tt.query)
		check(t, err)
		var ids []int64
		for _, run := range runs {
			ids = append(ids, run.ID)
		}
		if got := fmt.Sprint(ids, " of ", total); got != tt.want {
			t.Errorf("%+v: got %s, want %s", tt.query, got, tt.want)
		}
	}
}
