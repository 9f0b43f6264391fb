package cli

import (
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func TestABackupOfABusyServerIsRestored(t *testing.T) {
	t.Parallel()
	s := serve(t, t.TempDir(), "--accept-workers", "127.0.0.1:0")
	c := &client{random: rand.New(rand.NewPCG(3, 3))}
	for range 25 {
		if err := c.act(s); err != nil {
			t.Fatal(err)
		}
	}
	c.audit(s)

	// Another client stores and deletes things of its own throughout.
	stop, stopped := make(chan struct{}), make(chan error)
	go func() {
		other := &client{random: rand.New(rand.NewPCG(4, 4)), sweeps: 100}
		var err error
		for err == nil {
			select {
			case <-stop:
				stopped <- nil
				return
			default:
				err = other.act(s)
			}
		}
		stopped <- err
	}()
	copies := []string{t.TempDir(), filepath.Join(t.TempDir(), "new", "a b?c")}
	for _, folder := range copies {
		if _, stderr, code := invoke(t, "backup", folder, "--data", s.data); code != exitOK || stderr != "" {
			t.Errorf("got exit %d and %q", code, stderr)
		}
	}
	close(stop)
	if err := <-stopped; err != nil {
		t.Fatal(err)
	}
	s.kill()

	for _, folder := range copies {
		var names []string
		entries, _ := os.ReadDir(folder)
		for _, entry := range entries {
			names = append(names, entry.Name())
		}
		if want := []string{"catalog.db", "results", "uploads"}; !slices.Equal(names, want) {
			t.Errorf("the backup holds %v, want %v", names, want)
		}
		restored := serve(t, folder)
		c.audit(restored)
		c.auditResults(restored)
	}
}

func TestABackupOverwritesNothingAndNamesDamage(t *testing.T) {
	t.Parallel()
	s := serve(t, t.TempDir())
	s.must(s.tryUpload("a.csv", "job,duration,cpu\na,5,1\n"))
	s.awaitStatus(s.post("/runs", `{"trace": 1, "policy": "fcfs"}`).ID, "done")
	s.kill()
	file, folder := fileWith(t, "notes.txt", "mine"), filepath.Join(t.TempDir(), "copy")
	for _, tt := range []struct{ destination, data, want string }{
		{file, s.data, "overwrites nothing"},
		{filepath.Dir(file), s.data, "overwrites nothing"},
		{s.data, s.data, "overwrites nothing"},
		{folder, t.TempDir(), "not a data folder"},
	} {
		if _, stderr, code := invoke(t, "backup", tt.destination, "--data", tt.data); code != exitBadInput || !strings.Contains(stderr, tt.want) || contentOf(t, file) != "mine" {
			t.Errorf("to %s: got exit %d and %q, want %q", tt.destination, code, stderr, tt.want)
		}
	}
	if err := os.Truncate(filepath.Join(s.data, "results", "1.db"), 5000); err != nil {
		t.Fatal(err)
	}
	if _, stderr, code := invoke(t, "backup", folder, "--data", s.data); code != exitOK || !strings.Contains(stderr, "1.db is damaged") {
		t.Errorf("got exit %d and %q", code, stderr)
	}
}
