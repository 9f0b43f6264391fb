package fleet

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"makespanner/internal/limits"
	"makespanner/internal/runner"
	"makespanner/internal/spec"
	"makespanner/internal/store"
	"makespanner/internal/trace"
)

// A ledger keeps the work queue in step with the catalogue. One goroutine owns it.
type ledger struct {
	*Dispatcher
	offered map[int64]store.OfferedRun
	// inherited were running at the start. Their workers have one lease in which to say so.
	inherited map[int64]store.OfferedRun
	opened    time.Time
	pasts     map[int64]past       // of runs that were handed back, until they are offered again
	specs     map[int64]string     // the objects that hold large specs, by run
	stocked   map[string]time.Time // the inputs, with when each was last needed
	leftovers map[string]sighting
}

func (d *Dispatcher) openLedger(ctx context.Context) (l *ledger, err error) {
	l = &ledger{Dispatcher: d, opened: time.Now(), pasts: map[int64]past{}, specs: map[int64]string{}, stocked: map[string]time.Time{}}
	if l.offered, err = d.Store.Offered(ctx); err != nil {
		return nil, err
	}
	l.inherited = maps.Clone(l.offered)
	d.roster.want(slices.Collect(maps.Keys(l.offered)), true)
	objects, err := d.inputs.List(ctx)
	if err != nil && !errors.Is(err, jetstream.ErrNoObjectsFound) {
		return nil, err
	}
	for _, object := range objects {
		l.stocked[object.Name] = l.opened
	}
	return l, nil
}

func (l *ledger) keep(ctx context.Context) {
	beat := time.NewTicker(beatOf(l.Lease))
	defer beat.Stop()
	for {
		var err error
		select {
		case <-ctx.Done():
			return
		case <-l.Runner.Queued():
		case settlements := <-l.settled:
			err = l.strike(ctx, settlements)
		case <-beat.C:
			err = errors.Join(l.reconcile(ctx), l.clean(ctx))
		}
		if err = errors.Join(err, l.topUp(ctx)); err != nil && ctx.Err() == nil {
			l.Log.Error("cannot keep the workers' queue", "error", err)
		}
	}
}

// topUp keeps each lane twice as long as the workers have room for. The rest of a
// sweep stays in the catalogue, where cancelling it costs nothing.
func (l *ledger) topUp(ctx context.Context) error {
	window, taken := 0, map[bool]int{}
	l.roster.each(func(m *Member) { window += 2 * m.room })
	for _, run := range l.offered {
		taken[run.Swept]++
	}
	for _, swept := range []bool{false, true} {
		// Offering costs a commit, so it waits until it has a good part of the window to fill.
		if free := window - taken[swept]; free > window/4 {
			orders, err := l.Runner.Offer(ctx, swept, free)
			if err = errors.Join(err, l.publish(ctx, swept, orders)); err != nil {
				return err
			}
		}
	}
	return nil
}

// publish does not wait for JetStream's word: what does not arrive, reconcile offers again.
func (l *ledger) publish(ctx context.Context, swept bool, orders []runner.Order) error {
	for _, order := range orders {
		message, err := l.offerOf(ctx, order)
		if unreadable := new(os.PathError); errors.As(err, &unreadable) {
			err = l.Runner.Settle(ctx, []*store.Return{{Run: order.Run, Failure: err.Error()}})
		} else if err == nil {
			l.offered[order.Run] = store.OfferedRun{Trace: order.Trace.Hash, Swept: swept}
			l.roster.want([]int64{order.Run}, false)
			delete(l.pasts, order.Run)
			_, err = l.js.PublishAsync(laneOf(swept).subject(order.Run), message, jetstream.WithStallWait(l.Lease))
		}
		if err != nil {
			return fmt.Errorf("offer run %d: %w", order.Run, err)
		}
	}
	return nil
}

func (l *ledger) offerOf(ctx context.Context, order runner.Order) ([]byte, error) {
	facts := order.Trace.Facts
	o := offer{
		Limits: limits.Changed(),
		Engine: spec.Engine, Protocol: protocol,
		Run: order.Run, Spec: &order.Spec, SpecHash: order.Spec.Hash(), SummaryOnly: order.SummaryOnly, past: l.pasts[order.Run],
		Trace: offeredTrace{order.Trace.Name, order.Trace.Hash, order.Trace.Bytes,
			trace.Facts{Jobs: facts.Jobs, Tasks: facts.Tasks, Edges: facts.Edges, RecordedStarts: facts.RecordedStarts}},
	}
	if err := l.stock(ctx, o.Trace.Hash, func() (io.ReadCloser, error) { return os.Open(l.Store.UploadPath(order.Trace.File())) }); err != nil {
		return nil, err
	}
	message, err := json.Marshal(o)
	if err != nil || len(message) <= mostInline {
		return message, err
	}
	o.Spec, l.specs[o.Run] = nil, o.SpecHash
	if err := l.stock(ctx, o.SpecHash, func() (io.ReadCloser, error) {
		text, err := json.Marshal(order.Spec)
		return io.NopCloser(bytes.NewReader(text)), err
	}); err != nil {
		return nil, err
	}
	return json.Marshal(o)
}

// stock puts an input in the object store, unless it is there.
func (l *ledger) stock(ctx context.Context, hash string, open func() (io.ReadCloser, error)) error {
	if _, there := l.stocked[hash]; !there {
		content, err := open()
		if err != nil {
			return err
		}
		defer content.Close()
		if _, err := l.inputs.Put(ctx, jetstream.ObjectMeta{Name: hash}, content); err != nil {
			return err
		}
	}
	l.stocked[hash] = time.Now()
	return nil
}

// A settlement is a run that has come back: for good, or to be offered again.
type settlement struct {
	run        int64
	handedBack bool
	past       past
}

func (l *ledger) strike(ctx context.Context, settlements []settlement) error {
	var again []int64
	for _, s := range settlements {
		run, offered := l.offered[s.run]
		delete(l.specs, s.run)
		if delete(l.offered, s.run); offered && s.handedBack {
			l.pasts[s.run], again = s.past, append(again, s.run)
			if _, err := l.inputs.GetInfo(ctx, run.Trace); errors.Is(err, jetstream.ErrObjectNotFound) {
				delete(l.stocked, run.Trace) // which may be why it came back
			}
		}
	}
	return l.Runner.Reclaim(ctx, again...)
}
