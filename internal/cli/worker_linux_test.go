package cli

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

func (p *process) sockets() (count int) {
	files, _ := filepath.Glob(fmt.Sprintf("/proc/%d/fd/*", p.command.Process.Pid))
	for _, file := range files {
		if target, _ := os.Readlink(file); strings.HasPrefix(target, "socket:") {
			count++
		}
	}
	return count
}

func TestOnlyAcceptingWorkersOpensASecondPort(t *testing.T) {
	open, alone := newFleet(t), serve(t, t.TempDir())
	if alone.sockets() != 1 || open.sockets() != 2 {
		t.Errorf("%d sockets alone, and %d with --accept-workers", alone.sockets(), open.sockets())
	}
	if _, err := os.Stat(alone.joinFile()); err == nil {
		t.Error("there is a join file")
	}
	second := launch(t, "serve", "--listen", "127.0.0.1:0", "--data", t.TempDir(), "--accept-workers", open.brokerAddress())
	if code := second.exitCode(); code != exitBadInput || !strings.Contains(second.said(), "accept workers on "+open.brokerAddress()) || !strings.Contains(second.said(), "in use") {
		t.Errorf("on a port in use, exit %d with %q", code, second.said())
	}
}

func TestARunSurvivesAWorkerKilledMidRun(t *testing.T) {
	s := newFleet(t)
	content := s.addGenerated("arrivals", "jobs=100")
	// The doomed worker's copy of the trace is a pipe that stays empty, so its run cannot end.
	cache := t.TempDir()
	pipe := filepath.Join(cache, "makespanner-worker", fmt.Sprintf("%x", sha256.Sum256([]byte(content))))
	if err := os.Mkdir(filepath.Dir(pipe), 0o700); err != nil || syscall.Mkfifo(pipe, 0o600) != nil {
		t.Fatal("cannot make the pipe")
	}
	doomed := hire(t, s.joinFile(), "doomed", "--cache", cache)
	id := s.post("/runs", `{"trace": 1, "policy": "easy"}`).ID
	s.awaitRunningOn(id, "doomed")
	doomed.kill()

	hire(t, s.joinFile(), "heir")
	want := summariesOf(t, "run", fileWith(t, "trace.csv", content), "--policy", "easy")[0]
	if run := s.awaitStatus(id, "done failed"); run.Summary == nil || !run.Summary.Equal(&want) {
		t.Errorf("got %+v, want %+v", run, want)
	}
	s.checkStoredOnce(1)
}
