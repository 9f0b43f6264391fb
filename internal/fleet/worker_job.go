package fleet

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"makespanner/internal/limits"
	"makespanner/internal/runner"
)

const (
	// longestHold is how long a run may wait for a slot while another worker might have one.
	longestHold = 2 * time.Second
	// partingTime is how long a worker that leaves tries to hand a run back.
	partingTime = 2 * time.Second
	retryAfter  = 250 * time.Millisecond
)

// Why a job is stopped.
var (
	errUnwanted = errors.New("the server no longer wants it")
	errLeaving  = errors.New("the worker is leaving")
	errBusy     = errors.New("the worker has no slot for it")
)

var errStricter = errors.New("whose limits are below the server's")

// A job is a run in a worker's hands. Its fields below the offer need the worker's mu.
type job struct {
	offer
	cancel context.CancelCauseFunc

	message  jetstream.Msg
	sequence uint64
	renewed  time.Time
	meter    *runner.Meter // once it runs
	traceID  int64
}

// isSuspect says that the run is on its last try. It then has its worker to itself, so
// that a run which only shared workers with one that killed them does not fail.
func (j *job) isSuspect() bool { return j.Tries == MostTries-1 }

// do executes a job or hands it back, and acknowledges it once JetStream has the answer.
func (w *worker) do(taking, ctx context.Context, j *job) {
	defer j.cancel(nil)
	o := outcome{Run: j.Run, SpecHash: j.SpecHash, Worker: w.id, past: j.past}
	var err error
	if j.Tries >= MostTries {
		err = errors.New("its worker died, as one does that runs out of memory")
	} else if release, busy := w.awaitSlot(taking, ctx, j); busy != nil {
		err = errBusy
	} else {
		err = w.execute(ctx, j, o)
		if release(); err != nil && ctx.Err() == nil {
			// The fault may be this machine's, so others get the chance.
			w.Log.Warn("cannot execute a run", "run", j.Run, "error", err)
			if !slices.Contains(o.Unfit, w.id) {
				o.Tries++
				if isMachines(err) {
					o.Unfit = append(o.Unfit, w.id)
				}
			}
			o.Unable, err = slices.Contains(o.Unfit, w.id), fmt.Errorf("on %s, %w", w.Name, err)
			// The first to refuse a run need not rest: if there is no other worker, the run fails now.
			if !o.Unable || len(j.Unfit) > 0 {
				w.rest()
			}
		}
	}
	if err != nil && !errors.Is(context.Cause(ctx), errUnwanted) {
		parting, cancel := context.WithTimeout(context.WithoutCancel(ctx), partingTime)
		defer cancel()
		o.HandedBack, o.Trouble = true, err.Error()
		if err := persist(parting, func() error { return w.send(parting, o, "") }); err != nil {
			w.release(j, false) // JetStream delivers it again, after the lease
			return
		}
	}
	w.release(j, true)
}

func (w *worker) awaitSlot(taking, ctx context.Context, j *job) (release func(), err error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(taking, cancel)()
	slots := int64(w.Slots)
	if !j.isSuspect() {
		slots = 1
		// The runs ahead of it are not small after all, so no more are taken in advance.
		defer time.AfterFunc(longestHold, func() { w.learn(longestHold); cancel() }).Stop()
	}
	return func() { w.slots.Release(slots) }, w.slots.Acquire(ctx, slots)
}

// execute returns the run's result or failure to the server. Its error is one that another worker might not have.
func (w *worker) execute(ctx context.Context, j *job, o outcome) error {
	w.watch(j, &runner.Meter{}, 0)
	stricter, err := limits.Adopt(j.Limits)
	if err != nil {
		return err
	}
	order, err := w.cache.orderOf(ctx, j.offer)
	if err != nil {
		return err
	}
	meter, path, began := runner.NewMeter(order.Spec), w.cache.scratchPath(), time.Now()
	defer os.Remove(path)
	w.watch(j, meter, order.Trace.ID)
	summary, err := w.executor.Carry(ctx, order, path, meter)
	o.Took = time.Since(began)

	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case isMachines(err):
		return err
	case err != nil && len(stricter) > 0:
		return fmt.Errorf("%w (--limit %s): %w", errStricter, strings.Join(stricter, ","), err)
	case err != nil:
		o.Failure = err.Error()
	default:
		o.Summary = &summary
	}
	if err != nil || order.SummaryOnly {
		path = ""
	}
	runner.LogEnd(w.Log, o.Run, o.Took, o.Failure)
	defer w.learn(o.Took)
	return persist(ctx, func() error { return w.send(ctx, o, path) })
}

// isMachines says that a run failed for want of this machine's memory or disk, or within its own limits.
func isMachines(err error) bool {
	_, system := errors.AsType[syscall.Errno](err)
	return system || errors.Is(err, runner.ErrTooLarge) || errors.Is(err, errStricter)
}

// send returns an outcome, with the file at the path unless that is "".
func (w *worker) send(ctx context.Context, o outcome, path string) (err error) {
	message, err := o.encode(nil)
	if err == nil && path != "" {
		var inline []byte
		if inline, o.Object, err = w.attach(ctx, path, mostInline-len(message)); err == nil {
			message, err = o.encode(inline)
		}
	}
	if err == nil {
		_, err = w.js.Publish(ctx, returnSubjects+strconv.FormatInt(o.Run, 10), message)
	}
	return err
}

// attach returns a file's content if there is room for it, or uploads it and returns its object.
func (w *worker) attach(ctx context.Context, path string, room int) (inline []byte, object string, err error) {
	if info, err := os.Stat(path); err != nil || info.Size() <= int64(room) {
		inline, err = os.ReadFile(path)
		return inline, "", err
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, "", err
	}
	defer file.Close()
	w.uplink.Lock()
	defer w.uplink.Unlock()
	object = rand.Text()
	_, err = w.outputs.Put(ctx, jetstream.ObjectMeta{Name: object}, &pacedReader{file: file, conn: w.conn})
	return nil, object, err
}

// mostInFlight is how many bytes of an upload may be on their way.
const mostInFlight = 256 << 10

// A pacedReader keeps an upload from running ahead of a slow link. The client gives up on
// a piece that is not acknowledged in five seconds, and reports would queue behind it too.
type pacedReader struct {
	file   io.Reader
	conn   *nats.Conn
	flying int
}

func (p *pacedReader) Read(piece []byte) (int, error) {
	if p.flying >= mostInFlight {
		if err := p.conn.Flush(); err != nil {
			return 0, err
		}
		p.flying = 0
	}
	n, err := p.file.Read(piece)
	p.flying += n
	return n, err
}

// persist tries until the server is there. It gives up on a fault of the disk, or of what is asked for.
func persist(ctx context.Context, try func() error) error {
	for {
		var disk *fs.PathError
		if err := try(); err == nil || errors.As(err, &disk) || errors.Is(err, jetstream.ErrObjectNotFound) || errors.Is(err, nats.ErrMaxPayload) || !sleep(ctx, retryAfter) {
			return err
		}
	}
}

func (w *worker) watch(j *job, meter *runner.Meter, traceID int64) {
	w.mu.Lock()
	defer w.mu.Unlock()
	j.meter, j.traceID = meter, traceID
}

// learn follows the length of runs: at once if they get longer, and slowly if they get shorter.
func (w *worker) learn(took time.Duration) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.meanTook = max(took, (3*w.meanTook+took)/4, time.Microsecond)
}

func (w *worker) rest() {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.resting = time.Now().Add(w.lease)
}

func (w *worker) release(j *job, acknowledge bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if acknowledge {
		_ = j.message.Ack() // else the server withdraws it
	}
	delete(w.held, j.Run)
	w.lastBusy = time.Now()
	select {
	case w.freed <- struct{}{}:
	default:
	}
}
