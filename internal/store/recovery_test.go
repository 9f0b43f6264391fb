package store_test

import (
	"slices"
	"strings"
	"testing"

	"makespanner/internal/store"
)

func TestOnlyTheHundredAndFiftiethKillFailsARun(t *testing.T) {
	dir := t.TempDir()
	s := open(t, dir)
	id := enqueue(t, s, addTrace(t, s, "a.csv", "content").ID, "fcfs").ID
	for kills := range 150 {
		if _, found, err := s.Claim(t.Context()); !found {
			t.Fatalf("after %d kills the run is not queued (%v)", kills, err)
		}
		check(t, s.Close())
		s = open(t, dir)
	}
	if run := must(s.Run(t.Context(), id)); run.Status != store.Failed {
		t.Errorf("the run is %s", run.Status)
	}
}

func TestOnlyAHeldUploadOutlastsTheServer(t *testing.T) {
	dir := t.TempDir()
	s := open(t, dir)
	must(s.Receive(t.Context(), "cut.csv", strings.NewReader("being read")))
	held := must(s.Receive(t.Context(), "table.csv", strings.NewReader("waits for a mapping")))
	check(t, s.HoldUpload(t.Context(), held))
	check(t, s.Close())
	if got := must(open(t, dir).Uploads(t.Context())); !slices.Equal(got, []store.Upload{held}) || !slices.Equal(files(dir), []string{held.Hash}) {
		t.Errorf("got the uploads %v and the files %v", got, files(dir))
	}
}
