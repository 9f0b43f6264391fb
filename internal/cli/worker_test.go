package cli

import (
	"fmt"
	"io"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"

	"makespanner/internal/fleet"
)

const (
	// endless is a run that outlasts any test.
	endless = `{"trace": 1, "policy": "optimize", "options": {"budget": "10000000"}, "cluster": ["cpu=100,memory=100"]}`
	// mixedSweep has results that fit in a message, and results that do not.
	mixedSweep = `{traces: [{generator: arrivals, set: {jobs: 50}, label: small}, {generator: arrivals, set: {jobs: 5000}, label: large}],
		policies: [easy, tetris, random], seeds: 4}`
)

func serveWorkers(t *testing.T, data, address string) *served {
	t.Helper()
	return serve(t, data, "--accept-workers", address, "--workers", "0", "--worker-timeout", "3s")
}

func newFleet(t *testing.T) *served {
	t.Parallel()
	return serveWorkers(t, t.TempDir(), "127.0.0.1:0")
}

func (s *served) joinFile() string { return filepath.Join(s.data, fleet.JoinFile) }

func (s *served) brokerAddress() string {
	join, err := fleet.ReadJoin(s.joinFile())
	if err != nil {
		s.t.Fatal(err)
	}
	return join.Address
}

func hire(t *testing.T, join, name string, flags ...string) *process {
	t.Helper()
	return launch(t, append([]string{"worker", "--join", join, "--name", name, "--workers", "1", "--cache", t.TempDir()}, flags...)...)
}

func (s *served) addGenerated(generator string, settings ...string) string {
	s.t.Helper()
	args := []string{"generate", generator}
	for _, setting := range settings {
		args = append(args, "--set", setting)
	}
	content := succeed(s.t, args...)
	s.must(s.tryUpload(generator+".csv", content))
	return content
}

func (s *served) awaitRunningOn(id int64, worker string) {
	s.t.Helper()
	eventually(s.t, "the run is running on "+worker, func() bool { return s.get("/runs/%d", id).Progress.Worker == worker })
}

// checkStoredOnce makes sure of one whole result file for each run, and of nothing else.
func (s *served) checkStoredOnce(runs int) {
	s.t.Helper()
	eventually(s.t, "no draft is left", func() bool {
		files, _ := os.ReadDir(filepath.Join(s.data, "results"))
		return len(files) == runs
	})
	for id := range runs {
		s.get("/runs/%d/schedule.csv", id+1)
	}
}

// A cable carries a worker's connection, and can hold back what the worker sends past a limit.
type cable struct {
	join     string // the join file that leads through it
	received atomic.Int64
	blocked  atomic.Bool
}

func (s *served) cable(mostSent int64) *cable {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		s.t.Fatal(err)
	}
	s.t.Cleanup(func() { listener.Close() })
	address := s.brokerAddress()
	c := &cable{join: fileWith(s.t, "worker.join", strings.Replace(contentOf(s.t, s.joinFile()), address, listener.Addr().String(), 1))}
	go func() {
		worker, err := listener.Accept()
		if err != nil {
			return
		}
		defer worker.Close()
		server, err := net.Dial("tcp", address)
		if err != nil {
			return
		}
		defer server.Close()
		go func() { _, _ = io.Copy(io.MultiWriter(c, worker), server) }()
		if _, err := io.CopyN(server, worker, mostSent); err == nil {
			c.blocked.Store(true)
			<-s.t.Context().Done()
		}
	}()
	return c
}

func (c *cable) Write(bytes []byte) (int, error) {
	c.received.Add(int64(len(bytes)))
	return len(bytes), nil
}

func digestsAlone(t *testing.T, sweep string) []string {
	alone := serve(t, t.TempDir())
	defer alone.kill()
	return alone.digests(alone.post("/experiments", sweep).ID)
}

func TestTwoWorkersGiveTheDigestsOfOneMachine(t *testing.T) {
	s := newFleet(t)
	if info, err := os.Stat(s.joinFile()); err != nil || info.Mode().Perm() != 0o600 {
		t.Errorf("the join file: %v, %v", info, err)
	}
	cables := []*cable{s.cable(1 << 40), s.cable(1 << 40)}
	for i, c := range cables {
		worker := hire(t, c.join, fmt.Sprint("w", i))
		eventually(t, "the worker joins", func() bool { return strings.Contains(worker.said(), "joined") })
	}
	got := s.digests(s.post("/experiments", mixedSweep).ID)
	if want := digestsAlone(t, mixedSweep); len(want) != 24 || !slices.Equal(got, want) {
		t.Errorf("got digests %v, want %v", got, want)
	}
	s.checkStoredOnce(24)
}

func TestATraceReachesAWorkerOnce(t *testing.T) {
	s := newFleet(t)
	size := int64(len(s.addGenerated("arrivals", "jobs=60000")))
	c := s.cable(1 << 40)
	hire(t, c.join, "w", "--workers", "3")
	s.digests(s.post("/experiments", `{traces: [arrivals.csv], policies: [random], seeds: 6, transforms: {first: 10}}`).ID)
	if got := c.received.Load(); got < size || got > size*3/2 {
		t.Errorf("the worker was sent %d bytes for a trace of %d", got, size)
	}
}

func TestARunSurvivesAWorkerKilledMidUpload(t *testing.T) {
	s := newFleet(t)
	path := fileWith(t, "trace.csv", s.addGenerated("arrivals", "jobs=20000"))
	c := s.cable(2 << 20)
	doomed := hire(t, c.join, "doomed")
	id := s.post("/runs", `{"trace": 1, "policy": "easy"}`).ID
	eventually(t, "part of the result is sent", c.blocked.Load)
	doomed.kill()

	hire(t, s.joinFile(), "heir")
	if run, want := s.awaitStatus(id, "done failed"), summariesOf(t, "run", path, "--policy", "easy")[0]; run.Summary == nil || !run.Summary.Equal(&want) {
		t.Errorf("got %+v, want %+v", run, want)
	}
	s.checkStoredOnce(1)
	eventually(t, "the trace and the pieces of the upload are removed", func() bool {
		var bytes int64
		_ = filepath.WalkDir(filepath.Join(s.data, fleet.Folder), func(_ string, entry fs.DirEntry, _ error) error {
			if info, err := entry.Info(); err == nil && !info.IsDir() {
				bytes += info.Size()
			}
			return nil
		})
		return bytes < 200_000
	})
}

func TestASweepSurvivesKillsOfWorkersAndServer(t *testing.T) {
	s := newFleet(t)
	const sweep = `{traces: [{generator: arrivals, set: {jobs: 3000}}], policies: [easy, tetris, random], seeds: 20}`
	id := s.post("/experiments", sweep).ID
	awaitPending := func(most int) {
		eventually(t, "the sweep goes on", func() bool { return s.get("/experiments/%d", id).Pending <= most })
	}
	doomed := hire(t, s.joinFile(), "doomed")
	awaitPending(55)
	doomed.kill()
	workers := []*process{hire(t, s.joinFile(), "a"), hire(t, s.joinFile(), "b")}
	awaitPending(40)
	s.kill()
	s = serveWorkers(t, s.data, s.brokerAddress())

	if got, want := s.digests(id), digestsAlone(t, sweep); len(want) != 60 || !slices.Equal(got, want) {
		t.Errorf("got digests %v, want %v", got, want)
	}
	s.checkStoredOnce(60)
	if slices.ContainsFunc(workers, (*process).hasExited) {
		t.Error("a worker gave up while the server was away")
	}
}

func TestAWorkerKeepsItsRunOverARestartAndObeysCancel(t *testing.T) {
	s := newFleet(t)
	s.addGenerated("graphs", "jobs=4")
	worker := hire(t, s.joinFile(), "w")
	id := s.post("/runs", endless).ID
	s.awaitRunningOn(id, "w")
	s.kill()
	s = serveWorkers(t, s.data, s.brokerAddress())
	if status := s.get("/runs/%d", id).Status; status != "running" {
		t.Errorf("after the restart the run is %s", status)
	}
	s.awaitRunningOn(id, "w")

	s.post(fmt.Sprintf("/runs/%d/cancel", id), "")
	// It has one slot, so the next run shows that the first has stopped.
	s.awaitStatus(s.post("/runs", `{"trace": 1, "policy": "fcfs"}`).ID, "done")
	if status := s.get("/runs/%d", id).Status; status != "cancelled" || worker.hasExited() {
		t.Errorf("the run is %s", status)
	}
}

func TestARunThatKillsItsWorkersFails(t *testing.T) {
	s := newFleet(t)
	s.addGenerated("graphs", "jobs=4")
	id := s.post("/runs", endless).ID
	for try := range fleet.MostTries {
		name := fmt.Sprint("w", try)
		worker := hire(t, s.joinFile(), name)
		s.awaitRunningOn(id, name)
		worker.kill()
	}
	hire(t, s.joinFile(), "last")
	if run := s.awaitStatus(id, "failed"); !strings.Contains(run.Error, "tried 3 times") {
		t.Errorf("it failed with %q", run.Error)
	}
}

func TestSIGTERMHandsARunBackWithoutCountingATry(t *testing.T) {
	s := newFleet(t)
	s.addGenerated("graphs", "jobs=4")
	id := s.post("/runs", endless).ID
	for try := range fleet.MostTries + 1 {
		name := fmt.Sprint("w", try)
		worker := hire(t, s.joinFile(), name, "--grace", "10ms")
		s.awaitRunningOn(id, name)
		if err := worker.command.Process.Signal(syscall.SIGTERM); err != nil || worker.exitCode() != exitOK {
			t.Fatalf("exit %d, %v", worker.exitCode(), err)
		}
	}
	s.awaitStatus(id, "queued")
}

func TestAnIdleWorkerExitsOnceTheWorkIsDone(t *testing.T) {
	s := newFleet(t)
	s.addGenerated("arrivals", "jobs=10")
	id := s.post("/runs", `{"trace": 1, "policy": "fcfs"}`).ID
	if code := hire(t, s.joinFile(), "w", "--idle", "4s").exitCode(); code != exitOK {
		t.Errorf("exit %d", code)
	}
	s.awaitStatus(id, "done")
}

func TestAWrongSecretOrCertificateIsRefused(t *testing.T) {
	s := newFleet(t)
	own, other := contentOf(t, s.joinFile()), contentOf(t, serveWorkers(t, t.TempDir(), "127.0.0.1:0").joinFile())
	for want, part := range map[string]*regexp.Regexp{
		"refused the secret":              regexp.MustCompile(`secret: .*`),
		"is not the one in the join file": regexp.MustCompile(`(?s)-----BEGIN.*END CERTIFICATE-----`),
	} {
		worker := hire(t, fileWith(t, "worker.join", strings.Replace(own, part.FindString(own), part.FindString(other), 1)), "w")
		if code := worker.exitCode(); code != exitBadInput || !strings.Contains(worker.said(), want) {
			t.Errorf("exit %d with %q, want %q", code, worker.said(), want)
		}
	}
}
