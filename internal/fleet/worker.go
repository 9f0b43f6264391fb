package fleet

import (
	"context"
	"crypto/rand"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"golang.org/x/sync/semaphore"

	"makespanner/internal/runner"
	"makespanner/internal/spec"
)

// WorkerConfig is what a worker is told.
type WorkerConfig struct {
	Join   Join
	Name   string
	Slots  int   // how many runs execute at once
	Memory int64 // in bytes
	Cache  string
	// Idle, unless it is 0, is how long the worker stays without work.
	Idle time.Duration
	// Grace is how long running runs may go on once the worker is told to stop.
	Grace time.Duration
	Log   *slog.Logger
}

type worker struct {
	WorkerConfig
	id       string
	conn     *nats.Conn
	js       jetstream.JetStream
	lanes    []jetstream.Consumer
	outputs  jetstream.ObjectStore
	cache    *inputCache
	executor *runner.Executor
	slots    *semaphore.Weighted
	jobs     sync.WaitGroup
	uplink   sync.Mutex    // is held for an upload
	freed    chan struct{} // has a token once a job has ended

	mu       sync.Mutex
	held     map[int64]*job
	lease    time.Duration
	meanTook time.Duration // of its latest runs; 0 before the first
	lastBusy time.Time
	resting  time.Time // until when it takes nothing
}

var errIdle = errors.New("there is no work")

// Work takes runs until the context ends, the worker has been idle for long enough, or the server refuses it.
func Work(ctx context.Context, config WorkerConfig) error {
	// Runs outlive the taking of them by the grace, and reports outlive both.
	taking, stopTaking := context.WithCancelCause(ctx)
	running, stopRunning := context.WithCancelCause(context.WithoutCancel(ctx))
	reporting, stopReporting := context.WithCancel(context.WithoutCancel(ctx))
	defer stopReporting()
	abort := func(cause error) { stopTaking(cause); stopRunning(cause) }
	defer abort(nil)

	w := &worker{
		WorkerConfig: config, id: rand.Text(), slots: semaphore.NewWeighted(int64(config.Slots)),
		freed: make(chan struct{}, 1), held: map[int64]*job{}, lastBusy: time.Now(),
	}
	if err := w.join(taking, abort); err != nil {
		if ctx.Err() != nil {
			return nil
		}
		return err
	}
	defer w.conn.Close()
	w.executor = runner.NewExecutor(running, w.Memory, w.cache.pathOf, w.Log)
	w.Log.Info("joined", "server", w.Join.Address, "name", w.Name, "slots", w.Slots)

	var beating sync.WaitGroup
	beating.Go(func() { w.beat(reporting, abort) })
	stopTaking(w.take(taking, running))
	defer time.AfterFunc(w.Grace, func() { stopRunning(errLeaving) }).Stop()
	w.jobs.Wait()
	stopReporting()
	beating.Wait()
	_, _ = w.report(context.WithoutCancel(ctx), true) // else the server finds it silent
	if cause := context.Cause(taking); ctx.Err() == nil && !errors.Is(cause, errIdle) {
		return cause
	}
	w.Log.Info("left")
	return nil
}

// join waits for a server that is not there yet, as one that Slurm starts beside it may not be.
func (w *worker) join(ctx context.Context, abort func(error)) (err error) {
	for said := false; ; said = true {
		if err = w.connect(ctx, abort); !errors.Is(err, errUnreachable) || w.isIdle() {
			return err
		}
		if !said {
			w.Log.Warn("waiting for the server", "error", err)
		}
		if !sleep(ctx, time.Second) {
			return ctx.Err()
		}
	}
}

func (w *worker) connect(ctx context.Context, abort func(error)) (err error) {
	w.conn, err = w.Join.connect(nats.CustomInboxPrefix(workerInboxes),
		nats.ReconnectBufSize(-1), // what cannot be sent is tried again, in its proper order
		nats.ErrorHandler(func(_ *nats.Conn, _ *nats.Subscription, err error) { w.Log.Debug("nats", "error", err) }),
		nats.ReconnectHandler(func(*nats.Conn) { w.Log.Info("the server is back") }),
		nats.DisconnectErrHandler(func(_ *nats.Conn, err error) {
			if err != nil {
				w.Log.Warn("lost the server; going on", "error", err)
			}
		}))
	if err != nil {
		return err
	}
	if err = w.greet(ctx); err != nil {
		w.conn.Close()
		return err
	}
	w.conn.SetClosedHandler(func(conn *nats.Conn) { abort(w.Join.explain(conn.LastError())) })
	return nil
}

func (w *worker) greet(ctx context.Context) (err error) {
	reply, err := w.report(ctx, false)
	if err != nil {
		return fmt.Errorf("the dashboard behind %s %w (%w)", w.Join.Address, errUnreachable, err)
	}
	if err := w.obey(reply); err != nil {
		return err
	}
	if w.js, err = jetstream.New(w.conn); err != nil {
		return err
	}
	inputs, err := w.js.ObjectStore(ctx, inputBucket)
	if err == nil {
		w.outputs, err = w.js.ObjectStore(ctx, outputBucket)
	}
	w.lanes = make([]jetstream.Consumer, len(lanes))
	for i := 0; i < len(lanes) && err == nil; i++ {
		w.lanes[i], err = w.js.Consumer(ctx, workStream, string(lanes[i]))
	}
	if err != nil {
		return fmt.Errorf("JetStream at %s %w (%w)", w.Join.Address, errUnreachable, err)
	}
	w.cache, err = openInputCache(w.Cache, inputs)
	return err
}

// beat tells JetStream and the server that the worker lives, and what it has.
func (w *worker) beat(ctx context.Context, abort func(error)) {
	for sleep(ctx, beatOf(w.currentLease())) {
		w.renew()
		if reply, err := w.report(ctx, false); err == nil {
			if err := w.obey(reply); err != nil {
				abort(err)
			}
		} else if untrusted, is := errors.AsType[*tls.CertificateVerificationError](w.conn.LastError()); is {
			abort(w.Join.explain(untrusted)) // the client would reconnect for ever, and say nothing
		}
	}
}

func (w *worker) report(ctx context.Context, leaving bool) (reply answer, err error) {
	r := report{
		ID: w.id, Name: w.Name, Engine: spec.Engine, Protocol: protocol, Slots: w.Slots, Leaving: leaving,
		Running: map[int64]runner.Progress{}, Vitals: ReadVitals(),
	}
	if w.cache != nil {
		r.Fetched = w.cache.fetched.Load()
	}
	w.mu.Lock()
	r.Room = w.Slots + w.batch()
	for run, j := range w.held {
		if r.Held = append(r.Held, run); j.meter != nil {
			r.Running[run] = w.executor.ProgressOf(j.traceID, j.meter)
		}
	}
	patience := max(w.lease/4, time.Second)
	w.mu.Unlock()
	text, err := json.Marshal(r)
	if err != nil {
		return reply, err
	}
	ctx, cancel := context.WithTimeout(ctx, min(patience, 3*time.Second))
	defer cancel()
	message, err := w.conn.RequestWithContext(ctx, reportSubject, text)
	if err != nil {
		return reply, err
	}
	return reply, json.Unmarshal(message.Data, &reply)
}

func (w *worker) obey(reply answer) error {
	if reply.Refusal != "" {
		return errors.New("the server refused this worker: " + reply.Refusal)
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	w.lease = reply.Lease
	for _, run := range reply.Stop {
		if j := w.held[run]; j != nil {
			j.cancel(errUnwanted)
		}
	}
	return nil
}

// renew keeps JetStream from giving the held runs to another worker.
func (w *worker) renew() {
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, j := range w.held {
		if time.Since(j.renewed) > w.lease/4 && j.message.InProgress() == nil {
			j.renewed = time.Now()
		}
	}
}

func (w *worker) currentLease() time.Duration {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.lease
}

func (w *worker) isIdle() bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.Idle > 0 && len(w.held) == 0 && time.Since(w.lastBusy) > w.Idle
}

// sleep says false if the context ends first.
func sleep(ctx context.Context, d time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(d):
		return true
	}
}
