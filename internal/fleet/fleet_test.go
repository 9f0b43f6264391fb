package fleet

import (
	"context"
	"encoding/json"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"makespanner/internal/analysis"
	"makespanner/internal/experiment"
	"makespanner/internal/runner"
	"makespanner/internal/sim"
	"makespanner/internal/spec"
	"makespanner/internal/store"
)

const (
	twoJobs   = "job,submit,duration,cpu\na,0,10,1\nb,0,5,1\n"
	testLease = 2 * time.Second
)

var (
	quiet   = slog.New(slog.DiscardHandler)
	oneCore = sim.Cluster{Groups: []sim.NodeGroup{{Nodes: 1, Capacity: map[string]sim.Amount{"cpu": sim.Unit}}}}
)

// A lab is a dispatcher whose data folder holds twoJobs.
type lab struct {
	*Dispatcher
	t     *testing.T
	trace store.Trace
	join  Join
}

func newLab(t *testing.T, localWorkers int, external *Join) *lab {
	l := &lab{t: t}
	data, err := store.Open(t.Context(), t.TempDir())
	l.check(err)
	runs := runner.Start(data, runner.Config{Workers: localWorkers, Log: quiet, Remote: true})
	t.Cleanup(func() { runs.Close(); data.Close() })
	l.Dispatcher, err = StartDispatcher(t.Context(), Config{Store: data, Runner: runs, Log: quiet, Listen: "127.0.0.1:0", External: external, Lease: testLease})
	l.check(err)
	t.Cleanup(l.Close)
	if l.trace, err = runs.AddTrace(t.Context(), "two.csv", strings.NewReader(twoJobs)); external == nil && err == nil {
		l.join, err = ReadJoin(filepath.Join(data.Dir(), JoinFile))
	}
	l.check(err)
	return l
}

func (l *lab) check(err error) {
	l.t.Helper()
	if err != nil {
		l.t.Fatal(err)
	}
}

func (l *lab) eventually(what string, holds func() bool) {
	l.t.Helper()
	for limit := time.Now().Add(time.Minute); !holds(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(limit) {
			l.t.Fatalf("it never happened that %s", what)
		}
	}
}

// hire starts a worker, and returns how to wait for its end.
func (l *lab) hire(memory int64) func() error {
	return l.hireWith(WorkerConfig{Slots: 1, Memory: memory})
}

func (l *lab) hireWith(config WorkerConfig) func() error {
	ctx, stop := context.WithCancel(l.t.Context())
	config.Join, config.Name, config.Cache, config.Log = l.join, "w", l.t.TempDir(), quiet
	ended := make(chan error)
	go func() { ended <- Work(ctx, config) }()
	wait := sync.OnceValue(func() error { return <-ended })
	l.t.Cleanup(func() { stop(); _ = wait() })
	return wait
}

func (l *lab) submit(s spec.Spec) store.Run {
	l.t.Helper()
	submission, err := l.Runner.Submit(l.t.Context(), l.trace.ID, s)
	l.check(err)
	return submission.Run
}

func (l *lab) await(id int64) (run store.Run) {
	l.t.Helper()
	l.eventually("the run ends", func() bool {
		var err error
		run, err = l.Store.Run(l.t.Context(), id)
		return err != nil || !run.Status.Pending()
	})
	return run
}

func (l *lab) awaitEmpty(streams ...jetstream.Stream) {
	l.t.Helper()
	l.eventually("JetStream holds nothing", func() bool {
		return !slices.ContainsFunc(streams, func(stream jetstream.Stream) bool {
			subjects, err := subjectsOf(l.t.Context(), stream)
			return err != nil || len(subjects) > 0
		})
	})
}

// An impostor has a worker's secret, and says what a test tells it to.
type impostor struct {
	*lab
	conn   *nats.Conn
	js     jetstream.JetStream
	denied chan error
}

func (l *lab) impostor() *impostor {
	i := &impostor{lab: l, denied: make(chan error, 100)}
	var err error
	i.conn, err = l.join.connect(nats.CustomInboxPrefix(workerInboxes), nats.ErrorHandler(func(_ *nats.Conn, _ *nats.Subscription, err error) { i.denied <- err }))
	l.check(err)
	l.t.Cleanup(i.conn.Close)
	i.js, err = jetstream.New(i.conn)
	l.check(err)
	return i
}

func (i *impostor) report(engine int) (reply answer) {
	text, _ := json.Marshal(report{ID: "impostor", Name: "impostor", Engine: engine, Protocol: protocol, Slots: 1, Room: 1})
	message, err := i.conn.Request(reportSubject, text, time.Minute)
	i.check(err)
	i.check(json.Unmarshal(message.Data, &reply))
	return reply
}

// take returns the next of people's own runs.
func (i *impostor) take() (o offer, message jetstream.Msg) {
	consumer, err := i.js.Consumer(i.t.Context(), workStream, string(ownLane))
	i.check(err)
	i.eventually("a run is offered", func() bool {
		i.report(spec.Engine)
		message, _ = consumer.Next(jetstream.FetchMaxWait(100 * time.Millisecond))
		return message != nil
	})
	i.check(json.Unmarshal(message.Data(), &o))
	return o, message
}

func (i *impostor) send(o outcome, file []byte) {
	message, err := o.encode(file)
	i.check(err)
	_, err = i.js.Publish(i.t.Context(), returnSubjects+strconv.FormatInt(o.Run, 10), message)
	i.check(err)
}

// resultOf executes a spec here.
func (l *lab) resultOf(s spec.Spec) (*analysis.Summary, []byte) {
	path := filepath.Join(l.t.TempDir(), "result.db")
	summary, err := l.Runner.Carry(l.t.Context(), runner.Order{Spec: s, Trace: l.trace}, path, runner.NewMeter(s))
	l.check(err)
	file, err := os.ReadFile(path)
	l.check(err)
	return &summary, file
}

func TestASpecAndAResultTooLargeForAMessageTravelAsObjects(t *testing.T) {
	t.Parallel()
	l := newLab(t, 0, nil)
	l.hire(1 << 30)
	named := sim.NodeGroup{Nodes: 30_000, Capacity: oneCore.Groups[0].Capacity}
	for i := range named.Nodes {
		named.Names = append(named.Names, fmt.Sprintf("a-node-with-rather-a-long-name-%d", i))
	}
	run := l.await(l.submit(spec.Spec{Policy: "fcfs", Cluster: sim.Cluster{Groups: []sim.NodeGroup{named}}}).ID)
	if info, err := os.Stat(l.Store.ResultPath(run.ID)); err != nil || info.Size() <= mostInline || *run.Summary.Makespan != 10 {
		t.Fatalf("got %v (%s), with the file %v", run.Status, run.Error, err)
	}
	l.awaitEmpty(l.work, l.returns, l.inputs.stream, l.outputs.stream)
}

// sweep queues runs 1 to n, and returns their specs.
func (l *lab) sweep(n uint64) (specs []spec.Spec) {
	var planned []store.PlannedRun
	for seed := range n {
		s, err := spec.Spec{Trace: l.trace.Hash, Policy: "random", Seed: seed, Cluster: oneCore}.Normalize()
		l.check(err)
		specs, planned = append(specs, s), append(planned, store.PlannedRun{TraceID: l.trace.ID, Spec: s})
	}
	_, err := l.Runner.SweepPlanned(l.t.Context(), 0, &experiment.Definition{}, planned)
	l.check(err)
	return specs
}

func (i *impostor) awaitOffer(in lane, run int64) {
	i.t.Helper()
	i.eventually("there is an offer at "+in.subject(run), func() bool {
		i.report(spec.Engine)
		queued, _ := subjectsOf(i.t.Context(), i.work)
		return queued[in.subject(run)] > 0
	})
}

func TestARunOfOnesOwnPassesASweep(t *testing.T) {
	for name, choose := range map[string]func(swept []spec.Spec) spec.Spec{
		"a new one":          func([]spec.Spec) spec.Spec { return spec.Spec{Policy: "fcfs", Cluster: oneCore} },
		"one of the sweep's": func(swept []spec.Spec) spec.Spec { return swept[1] },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			i := newLab(t, 0, nil).impostor()
			swept := i.sweep(2)
			i.awaitOffer(sweptLane, 2)
			own := i.submit(choose(swept))
			i.awaitOffer(ownLane, own.ID)
			returns, err := i.Dispatcher.conn.SubscribeSync(returnSubjects + "*")
			i.check(err)
			i.check(i.Dispatcher.conn.Flush())
			i.hire(1 << 30) // which has one slot, and takes no batch before its first run has ended
			first, err := returns.NextMsg(time.Minute)
			if i.check(err); runOf(first.Subject) != own.ID {
				t.Errorf("the worker began with run %d, and the person's is %d", runOf(first.Subject), own.ID)
			}
		})
	}
}

func TestOnlyTheFirstReturnOfARunCounts(t *testing.T) {
	t.Parallel()
	i := newLab(t, 0, nil).impostor()
	run := i.submit(spec.Spec{Policy: "sjf", Cluster: oneCore})
	o, _ := i.take()
	summary, file := i.resultOf(*o.Spec)
	result := outcome{Run: o.Run, SpecHash: o.SpecHash, Worker: "impostor", Summary: summary}
	i.send(result, file)
	first := i.await(run.ID)
	i.send(result, file)
	i.send(outcome{Run: o.Run, SpecHash: o.SpecHash, Failure: "too late"}, nil)
	i.send(outcome{Run: o.Run, HandedBack: true, past: past{Tries: MostTries}}, nil)
	i.awaitEmpty(i.returns, i.work)

	files, _ := os.ReadDir(filepath.Dir(i.Store.ResultPath(run.ID)))
	if last := i.await(run.ID); last.Status != store.Done || !last.Finished.Equal(*first.Finished) || *last.Summary.MeanJCT != 10 || len(files) != 1 {
		t.Errorf("got %+v, with %d files", last, len(files))
	}
	if done := i.Members()[0].History.Done; done != 1 {
		t.Errorf("the worker is credited with %d runs", done)
	}
}

func TestAnInvalidResultIsNeverStored(t *testing.T) {
	for want, spoil := range map[string]func(i *impostor, o *outcome, file []byte) []byte{
		"is not a database":   func(*impostor, *outcome, []byte) []byte { return []byte(strings.Repeat("text ", 1000)) },
		"damaged":             func(_ *impostor, _ *outcome, file []byte) []byte { clear(file[len(file)-4096:]); return file },
		"has another summary": func(_ *impostor, o *outcome, file []byte) []byte { o.Summary.Makespan = new(1.0); return file },
		"do not add up":       func(_ *impostor, o *outcome, file []byte) []byte { o.Summary.Completed--; return file },
		"it is of another":    func(_ *impostor, o *outcome, file []byte) []byte { o.SpecHash = "other"; return file },
		"its file is of another spec": func(i *impostor, _ *outcome, _ []byte) []byte {
			s, _ := spec.Spec{Trace: i.trace.Hash, Policy: "sjf", Cluster: oneCore, Ties: spec.TiesOneByOne}.Normalize()
			_, file := i.resultOf(s)
			return file
		},
	} {
		t.Run(want, func(t *testing.T) {
			t.Parallel()
			i := newLab(t, 0, nil).impostor()
			run := i.submit(spec.Spec{Policy: "sjf", Cluster: oneCore})
			for range MostTries {
				o, message := i.take()
				summary, file := i.resultOf(*o.Spec)
				result := outcome{Run: o.Run, SpecHash: o.SpecHash, Summary: summary, past: o.past}
				file = spoil(i, &result, file)
				i.send(result, file)
				i.check(message.Ack())
			}
			run = i.await(run.ID)
			files, _ := os.ReadDir(filepath.Dir(i.Store.ResultPath(run.ID)))
			if run.Status != store.Failed || !strings.Contains(run.Error, want) || len(files) > 0 {
				t.Errorf("the run is %s (%s), with %d files", run.Status, run.Error, len(files))
			}
		})
	}
}

func TestARunWhoseMessageIsLostIsOfferedAgain(t *testing.T) {
	t.Parallel()
	i := newLab(t, 0, nil).impostor()
	run := i.submit(spec.Spec{Policy: "fcfs", Cluster: oneCore})
	_, message := i.take()
	i.check(message.Ack())
	if again, _ := i.take(); again.Run != run.ID {
		t.Errorf("run %d is offered", again.Run)
	}
}

func TestARunTooLargeForItsWorkersFailsWithTheReason(t *testing.T) {
	t.Parallel()
	l := newLab(t, 0, nil)
	for range MostTries {
		l.hire(200 << 20)
	}
	if run := l.await(l.submit(spec.Spec{Policy: "fcfs", Cluster: millionNodes}).ID); !strings.Contains(run.Error, "on w, the run is too large") {
		t.Errorf("the run is %s: %s", run.Status, run.Error)
	}
}

func TestAWorkerOfAnotherEngineIsRefused(t *testing.T) {
	t.Parallel()
	i := newLab(t, 0, nil).impostor()
	reply := i.report(spec.Engine + 1)
	err := (&worker{}).obey(reply)
	if want := fmt.Sprintf("version %d of the engine and the server has %d", spec.Engine+1, spec.Engine); err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got %v, want %q", err, want)
	}
	if member := i.Members()[0]; member.State != Refused || member.room != 0 {
		t.Errorf("got %+v", member)
	}
}

func TestAWorkersSecretAllowsNothingElse(t *testing.T) {
	t.Parallel()
	i := newLab(t, 0, nil).impostor()
	checkDenied := func(subject string) {
		select {
		case err := <-i.denied:
			if !strings.Contains(err.Error(), subject) {
				t.Errorf("for %s, got %v", subject, err)
			}
		case <-time.After(time.Minute):
			t.Fatalf("%s was allowed", subject)
		}
	}
	for _, subject := range []string{
		ownLane.subject(1), "$O." + inputBucket + ".C.x", "$JS.API.STREAM.DELETE." + workStream, "$JS.API.STREAM.PURGE." + returnStream,
		"$JS.API.STREAM.CREATE.mine", "$JS.API.CONSUMER.DELETE." + workStream + ".own", "$JS.API.CONSUMER.MSG.NEXT." + returnStream + ".server",
		"$JS.API.CONSUMER.CREATE.OBJ_" + outputBucket + ".mine", "$SYS.REQ.SERVER.PING",
	} {
		i.check(i.conn.Publish(subject, nil))
		checkDenied(subject)
	}
	for _, subject := range []string{">", "_INBOX.>", returnSubjects + "*", reportSubject} {
		_, err := i.conn.SubscribeSync(subject)
		i.check(err)
		checkDenied(subject)
	}
}

func TestReplacingTheSecretTurnsWorkersOut(t *testing.T) {
	t.Parallel()
	l := newLab(t, 0, nil)
	ended := l.hire(1 << 30)
	l.await(l.submit(spec.Spec{Policy: "sjf"}).ID)
	l.check(l.ReplaceSecret())
	if err := ended(); err == nil || !strings.Contains(err.Error(), "refused the secret") {
		t.Errorf("the worker ended with %v", err)
	}
	var err error
	_, path := l.Invitation()
	l.join, err = ReadJoin(path)
	l.check(err)
	l.hire(1 << 30)
	if run := l.await(l.submit(spec.Spec{Policy: "fcfs"}).ID); run.Status != store.Done {
		t.Errorf("the run is %s: %s", run.Status, run.Error)
	}
}

func TestALocalWorkerTakesWhatRemoteOnesLeave(t *testing.T) {
	t.Parallel()
	i := newLab(t, 1, nil).impostor()
	endless := i.submitEndless()
	run := i.submit(spec.Spec{Policy: "fcfs", Cluster: oneCore})
	if o, _ := i.take(); o.Run != run.ID {
		t.Fatalf("run %d is offered", o.Run)
	}
	i.check(i.Runner.Cancel(t.Context(), endless.ID))
	if run = i.await(run.ID); run.Status != store.Done {
		t.Errorf("the run is %s", run.Status)
	}
	i.awaitEmpty(i.work)
}

// hardToPack has no schedule that meets the lower bound, so a search uses its whole budget.
func hardToPack() string {
	text := "duration,cpu\n"
	for i := range 200 {
		text += fmt.Sprintf("%d,0.%d\n", 1+i*i%97, 31+i%37)
	}
	return text
}
