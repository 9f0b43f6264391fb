package fleet

import (
	"encoding/json"
	"io"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"makespanner/internal/runner"
	"makespanner/internal/sim"
	"makespanner/internal/spec"
	"makespanner/internal/store"
	"makespanner/internal/trace"
)

var millionNodes = sim.Cluster{Groups: []sim.NodeGroup{{Nodes: 1_000_000, Capacity: oneCore.Groups[0].Capacity}}}

func (l *lab) submitEndless() store.Run {
	busy, err := l.Runner.AddTrace(l.t.Context(), "hard.csv", strings.NewReader(hardToPack()))
	l.check(err)
	endless, err := l.Runner.Submit(l.t.Context(), busy.ID, spec.Spec{Policy: "optimize", Options: map[string]string{"budget": "10000000"}, Cluster: oneCore})
	l.check(err)
	return endless.Run
}

func (l *lab) awaitMember(what string, holds func(Member) bool) {
	l.t.Helper()
	l.eventually(what, func() bool { return slices.ContainsFunc(l.Members(), holds) })
}

func (l *lab) awaitRunning(id int64) {
	l.t.Helper()
	l.awaitMember("a worker has begun the run", func(m Member) bool { return m.Running[id].Stage == runner.Simulating })
}

func (l *lab) expectDone(id int64) store.Run {
	l.t.Helper()
	run := l.await(id)
	if run.Status != store.Done {
		l.t.Fatalf("run %d is %s: %s", id, run.Status, run.Error)
	}
	return run
}

func TestEachKindOfRunGivesOnAWorkerWhatItGivesHere(t *testing.T) {
	t.Parallel()
	l := newLab(t, 0, nil)
	l.hire(1 << 30)
	const odd = "x,y,z,w,began\n0,10,3,1,0\n1,5,7,1,10\n"
	mapped := func(duration string) trace.Reading {
		return trace.Reading{Mapping: trace.Mapping{"submit": "x", "duration": duration, "cpu": "w"}}
	}
	const swf = "; MaxProcs: 2\n1 0 0 10 1 -1 -1 1 20 -1 1 1 1 1 1 1 -1 -1\n2 1 9 5 2 -1 -1 2 20 -1 1 1 1 1 1 1 -1 -1\n"
	for _, c := range []struct {
		name, content string
		reading       trace.Reading
		spec          spec.Spec
	}{
		{"each.csv", twoJobs, trace.Reading{}, spec.Spec{Policy: "fcfs", Cluster: oneCore, EachJob: true}},
		{"recorded.swf", swf, trace.Reading{}, spec.Spec{Policy: "recorded"}},
		{"mapped.csv", odd, mapped("y"), spec.Spec{Policy: "fcfs", Cluster: oneCore}},
		{"mapped-otherwise.csv", odd, mapped("z"), spec.Spec{Policy: "fcfs", Cluster: oneCore}},
	} {
		file, err := l.Runner.Receive(t.Context(), c.name, strings.NewReader(c.content))
		l.check(err)
		l.trace, err = l.Runner.ReadUpload(t.Context(), file, trace.Options{Reading: c.reading})
		l.check(err)
		run := l.expectDone(l.submit(c.spec).ID)
		if want, _ := l.resultOf(run.Spec); !run.Summary.Equal(want) {
			t.Errorf("%s: got %+v, want %+v", c.name, run.Summary, want)
		}
	}
}

func TestAnUnfitWorkerLeavesARunToOneThatIsBusy(t *testing.T) {
	t.Parallel()
	busy := newLab(t, 0, nil).impostor()
	returns, err := busy.Dispatcher.conn.SubscribeSync(returnSubjects + "*")
	busy.check(err)
	busy.report(spec.Engine)
	busy.hire(200 << 20)
	busy.submit(spec.Spec{Policy: "fcfs", Cluster: millionNodes})
	for range 2 {
		var o outcome
		busy.eventually("the run is handed back", func() bool {
			busy.report(spec.Engine)
			message, err := returns.NextMsg(50 * time.Millisecond)
			if err == nil {
				o, _, _ = decodeOutcome(message.Data)
			}
			return err == nil
		})
		if !o.HandedBack || o.Tries != 1 {
			t.Fatalf("got %+v", o)
		}
	}
}

// restart replaces the dispatcher with one at the same address.
func (l *lab) restart(lease time.Duration) {
	l.Close()
	config := l.Config
	config.Listen, config.Lease = l.join.Address, lease
	var err error
	l.Dispatcher, err = StartDispatcher(l.t.Context(), config)
	l.check(err)
	l.t.Cleanup(l.Close)
}

func TestARunThatNoWorkerCanHoldFailsAtOnceAndDelaysNoOther(t *testing.T) {
	t.Parallel()
	l := newLab(t, 0, nil)
	l.restart(time.Hour)
	l.hire(200 << 20)
	if run := l.await(l.submit(spec.Spec{Policy: "fcfs", Cluster: millionNodes}).ID); !strings.HasPrefix(run.Error, "no worker can execute it; on w, the run is too large") {
		t.Errorf("the run is %s: %s", run.Status, run.Error)
	}
	l.expectDone(l.submit(spec.Spec{Policy: "fcfs"}).ID)
}

func TestAResultThatCannotBeWrittenIsTheMachinesFault(t *testing.T) {
	t.Parallel()
	l := newLab(t, 0, nil)
	s := l.submit(spec.Spec{Policy: "fcfs", Cluster: oneCore}).Spec
	_, err := l.Runner.Carry(t.Context(), runner.Order{Spec: s, Trace: l.trace}, filepath.Join(t.TempDir(), "gone", "result.db"), runner.NewMeter(s))
	if !isMachines(err) {
		t.Errorf("the run is blamed for %v", err)
	}
}

func TestAWorkersCacheMayBeDeleted(t *testing.T) {
	t.Parallel()
	l := newLab(t, 0, nil)
	l.hire(1 << 30)
	l.expectDone(l.submit(spec.Spec{Policy: "fcfs"}).ID)
	caches, _ := filepath.Glob(filepath.Join(filepath.Dir(l.Store.Dir()), "*", "makespanner-worker"))
	l.check(os.RemoveAll(caches[0]))
	l.expectDone(l.submit(spec.Spec{Policy: "sjf"}).ID)
}

func TestAWorkerTakesNoBatchBehindALongRun(t *testing.T) {
	t.Parallel()
	l := newLab(t, 0, nil)
	l.hire(1 << 30)
	for seed := uint64(0); len(l.Members()) == 0 || l.Members()[0].room == 1; seed++ {
		l.expectDone(l.submit(spec.Spec{Policy: "random", Seed: seed}).ID)
	}
	l.awaitRunning(l.submitEndless().ID)
	waiting := l.submit(spec.Spec{Policy: "fcfs"})
	l.awaitMember("the worker asks for no more than its slot", func(m Member) bool { return m.room == 1 })
	if o, _ := l.impostor().take(); o.Run != waiting.ID || o.Tries != 0 {
		t.Errorf("got %+v", o)
	}
}

func (l *lab) offer(o offer) {
	text, err := json.Marshal(o)
	l.check(err)
	_, err = l.js.Publish(l.t.Context(), ownLane.subject(o.Run), text)
	l.check(err)
}

func TestAWorkerLeavesTheOffersOfAnotherEngine(t *testing.T) {
	t.Parallel()
	i := newLab(t, 0, nil).impostor()
	i.submit(spec.Spec{Policy: "fcfs"})
	o, message := i.take()
	o.Engine, o.Spec.Engine = spec.Engine+1, spec.Engine+1
	i.offer(o)
	i.check(message.Ack())
	i.hire(1 << 30)
	i.expectDone(o.Run)
}

func TestAWorkerDropsARunWhoseNumberHasGoneToAnother(t *testing.T) {
	t.Parallel()
	i := newLab(t, 0, nil).impostor()
	run := i.submit(spec.Spec{Policy: "fcfs"})
	o, message := i.take()
	// This is what the number stood for before a backup was restored.
	endless := i.submitEndless()
	before, other := i.take()
	before.Run = run.ID
	i.offer(before)
	i.offer(o)
	i.check(i.Runner.Cancel(t.Context(), endless.ID))
	i.check(message.Ack())
	i.check(other.Term())
	i.hireWith(WorkerConfig{Slots: 2, Memory: 1 << 30})
	i.expectDone(run.ID)
}

func TestAWorkerWithoutAQueueDoesNotSpin(t *testing.T) {
	t.Parallel()
	l := newLab(t, 0, nil)
	l.hire(1 << 30)
	l.expectDone(l.submit(spec.Spec{Policy: "fcfs"}).ID)
	asked := func() int64 {
		state, err := l.broker.server.Varz(nil)
		l.check(err)
		return state.InMsgs
	}
	l.check(l.js.DeleteStream(t.Context(), workStream))
	before, began := asked(), time.Now()
	time.Sleep(time.Second)
	if rate := float64(asked()-before) / time.Since(began).Seconds(); rate > 200 {
		t.Errorf("%.0f messages a second", rate)
	}
}

func TestAWorkerSaysThatTheCertificateHasChanged(t *testing.T) {
	t.Parallel()
	l := newLab(t, 0, nil)
	ended := l.hire(1 << 30)
	l.expectDone(l.submit(spec.Spec{Policy: "fcfs"}).ID)
	l.check(os.Remove(filepath.Join(l.Store.Dir(), Folder, "broker.pem")))
	l.restart(testLease)
	if err := ended(); err == nil || !strings.Contains(err.Error(), "is not the one in the join file") {
		t.Errorf("the worker ended with %v", err)
	}
}

// The link takes whatever it is given, as a tunnel does, and passes on a part of it.
func TestAnUploadDoesNotRunAheadOfItsLink(t *testing.T) {
	t.Parallel()
	l := newLab(t, 0, nil)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	l.check(err)
	defer listener.Close()
	server, err := net.Dial("tcp", l.join.Address)
	l.check(err)
	defer server.Close()
	ahead := make(chan int64, 1)
	go func() {
		if worker, err := listener.Accept(); err == nil {
			defer worker.Close()
			go func() { _, _ = io.Copy(worker, server) }()
			_, _ = io.CopyN(server, worker, 100_000)
			_ = worker.SetReadDeadline(time.Now().Add(time.Second))
			n, _ := io.Copy(io.Discard, worker)
			ahead <- n
		}
	}()
	l.join.Address = listener.Addr().String()
	w := &worker{WorkerConfig: WorkerConfig{Join: l.join, Cache: t.TempDir(), Log: quiet}}
	l.check(w.join(t.Context(), func(error) {}))
	defer w.conn.Close()
	path := filepath.Join(t.TempDir(), "result.db")
	l.check(os.WriteFile(path, make([]byte, 8<<20), 0o600))
	go func() { _, _, _ = w.attach(t.Context(), path, 0) }()
	if n := <-ahead; n > mostInFlight {
		t.Errorf("%d bytes were on their way", n)
	}
}

func TestALongSummaryAndItsFileDoNotOverfillAMessage(t *testing.T) {
	t.Parallel()
	l := newLab(t, 0, nil)
	w := &worker{WorkerConfig: WorkerConfig{Join: l.join, Cache: t.TempDir(), Log: quiet}}
	l.check(w.join(t.Context(), func(error) {}))
	defer w.conn.Close()
	path := filepath.Join(t.TempDir(), "result.db")
	l.check(os.WriteFile(path, make([]byte, mostInline), 0o600))
	l.check(w.send(t.Context(), outcome{Run: 1, Trouble: strings.Repeat("x", 200<<10)}, path))
}

func TestAJoinFileSurvivesBeingCopied(t *testing.T) {
	t.Parallel()
	l := newLab(t, 0, nil)
	_, path := l.Invitation()
	content, err := os.ReadFile(path)
	l.check(err)
	text := string(content)
	for name, copied := range map[string]string{
		"CRLF":     strings.ReplaceAll(text, "\n", "\r\n"),
		"BOM":      "\ufeff" + text,
		"indented": "\n    " + strings.ReplaceAll(text, "\n", "\n    "),
		"padded":   strings.ReplaceAll(text, "\n", "  \n"),
	} {
		path := filepath.Join(t.TempDir(), JoinFile)
		l.check(os.WriteFile(path, []byte(copied), 0o600))
		if join, err := ReadJoin(path); err != nil {
			t.Errorf("%s: %v", name, err)
		} else if conn, err := join.connect(); err != nil {
			t.Errorf("%s: %v", name, err)
		} else {
			conn.Close()
		}
	}
}
