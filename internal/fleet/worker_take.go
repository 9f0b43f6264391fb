package fleet

import (
	"context"
	"encoding/json"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"makespanner/internal/spec"
)

const (
	// A worker takes ahead as many small runs as keep each slot busy for batchTime.
	batchTime        = 200 * time.Millisecond
	mostBatchPerSlot = 16

	// An idle worker waits on the lane of people's own runs, and looks at the other between waits.
	leastWait = 20 * time.Millisecond
	mostWait  = time.Second
)

// batch is how many runs the worker takes beyond its slots. It needs w.mu.
func (w *worker) batch() int {
	if w.meanTook == 0 {
		return 0
	}
	return w.Slots * int(min(batchTime/w.meanTook, mostBatchPerSlot))
}

// room is how many runs to ask for now.
func (w *worker) room() int {
	w.mu.Lock()
	defer w.mu.Unlock()
	room := w.Slots + w.batch() - len(w.held)
	if room <= w.batch()/2 || time.Now().Before(w.resting) || w.holdsSuspect() {
		return 0
	}
	return room
}

// holdsSuspect needs w.mu.
func (w *worker) holdsSuspect() bool {
	for _, j := range w.held {
		if j.isSuspect() {
			return true
		}
	}
	return false
}

// take fetches runs until taking ends, or the worker is idle.
func (w *worker) take(taking, running context.Context) error {
	for wait := leastWait; taking.Err() == nil; {
		if w.isIdle() {
			return errIdle
		}
		room := w.room()
		if room == 0 {
			select {
			case <-w.freed:
			case <-taking.Done():
			case <-time.After(mostWait):
			}
			continue
		}
		hold := func(batch jetstream.MessageBatch, err error) (taken int) {
			if err == nil {
				for message := range batch.Messages() {
					w.hold(taking, running, message)
					taken++
				}
				err = batch.Error()
			}
			if err != nil {
				sleep(taking, wait) // the server, or its JetStream, is out of reach
			}
			return taken
		}
		taken := 0
		for i := 0; i < len(w.lanes) && taken < room; i++ {
			taken += hold(w.lanes[i].FetchNoWait(room - taken))
		}
		if taken == 0 {
			taken, wait = hold(w.lanes[0].Fetch(1, jetstream.FetchMaxWait(wait))), min(2*wait, mostWait)
		}
		if taken > 0 {
			wait = leastWait
		}
	}
	return nil
}

// hold starts a job for a message, unless the worker has its run already.
func (w *worker) hold(taking, running context.Context, message jetstream.Msg) {
	j := &job{message: message, renewed: time.Now()}
	metadata, err := message.Metadata()
	if err != nil || json.Unmarshal(message.Data(), &j.offer) != nil || j.Engine != spec.Engine || j.Protocol != protocol {
		_ = message.Term() // the server offers it anew, if it is one of its runs
		return
	}
	j.Tries += int(metadata.NumDelivered) - 1

	w.mu.Lock()
	defer w.mu.Unlock()
	if earlier := w.held[j.Run]; earlier != nil {
		if earlier.message.Subject() != message.Subject() || earlier.sequence != metadata.Sequence.Stream {
			_ = earlier.message.Term()
		}
		earlier.message, earlier.sequence = message, metadata.Sequence.Stream
		if earlier.SpecHash != j.SpecHash { // a restored catalogue has given its number to another run, which the server will offer again
			earlier.cancel(errUnwanted)
		}
		return
	}
	ctx, cancel := context.WithCancelCause(running)
	if j.cancel, j.sequence = cancel, metadata.Sequence.Stream; j.isSuspect() && w.holdsSuspect() {
		cancel(errBusy) // it could be blamed for the other
	}
	w.held[j.Run] = j
	w.jobs.Go(func() { w.do(taking, ctx, j) })
}
