package fleet

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"slices"

	"github.com/nats-io/nats.go/jetstream"

	"makespanner/internal/store"
)

const (
	// receivers is how many results are checked and written at once, so that a large one holds up no others.
	receivers = 8
	// mostSettled is how many returns share one commit.
	mostSettled = 128
)

// A delivery is a return on its way into the catalogue.
type delivery struct {
	outcome
	message jetstream.Msg
	ended   *store.Return // nil if the run is to be offered again, or is not wanted
}

// collect starts to take the workers' returns.
func (d *Dispatcher) collect(ctx context.Context) error {
	messages, err := d.returned.Messages(jetstream.PullMaxMessages(mostSettled))
	if err != nil {
		return err
	}
	context.AfterFunc(ctx, messages.Stop)
	arrived, received := make(chan jetstream.Msg), make(chan *delivery, mostSettled)
	d.loops.Go(func() {
		defer close(arrived)
		for {
			if message, err := messages.Next(); err == nil {
				arrived <- message
			} else if errors.Is(err, jetstream.ErrMsgIteratorClosed) {
				return
			}
		}
	})
	for range receivers {
		d.loops.Go(func() {
			for message := range arrived {
				select {
				case received <- d.receive(ctx, message):
				case <-ctx.Done():
				}
			}
		})
	}
	d.loops.Go(func() {
		for {
			select {
			case <-ctx.Done():
				return
			case first := <-received:
				batch := []*delivery{first}
				for len(batch) < mostSettled && len(received) > 0 {
					batch = append(batch, <-received)
				}
				d.settle(ctx, batch)
			}
		}
	})
	return nil
}

// receive decides what becomes of a return.
func (d *Dispatcher) receive(ctx context.Context, message jetstream.Msg) *delivery {
	o, file, err := decodeOutcome(message.Data())
	got := &delivery{outcome: o, message: message}
	if err != nil || o.Run != runOf(message.Subject()) {
		got.outcome = outcome{}
		return got
	}
	worker := d.roster.nameOf(o.Worker)
	if !o.HandedBack {
		got.ended = &store.Return{Run: o.Run, Summary: o.Summary, Failure: o.Failure, Took: max(o.Took, 0)}
		var own *fs.PathError
		switch err := d.receiveResult(ctx, got, file); {
		case err == nil:
		case errors.Is(err, store.ErrNotFound) || ctx.Err() != nil: // a server that stops commits nothing more
			got.ended = nil
		case errors.As(err, &own):
			got.ended = &store.Return{Run: o.Run, Failure: "its result could not be saved; check the free space of the data folder, and run it again (" + own.Err.Error() + ")"}
		default:
			d.Log.Warn("result refused", "run", o.Run, "worker", worker, "error", err)
			got.ended, got.HandedBack, got.Tries, got.Trouble = nil, true, max(o.Tries, 0)+1, "from "+worker+", "+err.Error()
		}
	}
	switch {
	case got.HandedBack && d.roster.holds(o.Run, o.Worker): // its first worker was only out of reach
		got.outcome = outcome{}
	case got.HandedBack && got.Tries >= MostTries:
		got.HandedBack, got.ended = false, &store.Return{Run: o.Run, Failure: fmt.Sprintf("it was tried %d times on workers; the last time, %s", MostTries, got.Trouble)}
	case got.HandedBack && got.Unable && !d.hasWorkerBeyond(got.Unfit):
		got.HandedBack, got.ended = false, &store.Return{Run: o.Run, Failure: "no worker can execute it; " + got.Trouble}
	}
	return got
}

func (d *Dispatcher) hasWorkerBeyond(ids []string) (found bool) {
	d.roster.each(func(m *Member) { found = found || m.State == Working && !slices.Contains(ids, m.ID) })
	return found || d.Runner.Width() > 0
}

func (d *Dispatcher) receiveResult(ctx context.Context, got *delivery, inline []byte) error {
	if (got.Summary == nil) == (got.Failure == "") {
		return fmt.Errorf("%w: it needs a summary or a failure", store.ErrInvalid)
	}
	var file io.Reader = bytes.NewReader(inline)
	if got.Object != "" {
		object, err := download(ctx, d.outputs, got.Object)
		if err != nil {
			return err
		}
		defer object.Close()
		file = object
	}
	return d.Runner.ReceiveReturn(ctx, got.ended, got.SpecHash, file)
}

// settle commits a batch, and only then lets JetStream forget it.
func (d *Dispatcher) settle(ctx context.Context, batch []*delivery) {
	var ended []*store.Return
	var settlements []settlement
	for _, got := range batch {
		if got.ended != nil {
			ended = append(ended, got.ended)
		}
		settlements = append(settlements, settlement{got.Run, got.HandedBack, got.past})
	}
	if err := d.Runner.Settle(ctx, ended); err != nil {
		if ctx.Err() == nil {
			d.Log.Error("cannot record what workers returned", "error", err)
			for _, got := range batch {
				_ = got.message.NakWithDelay(d.Lease) // else it comes again later
			}
		}
		return
	}
	select {
	case d.settled <- settlements:
	case <-ctx.Done():
		return
	}
	for _, got := range batch {
		if got.ended != nil && got.ended.Kept && got.ended.Summary != nil {
			d.roster.credit(got.Worker)
		}
		if got.Object != "" {
			_ = d.outputs.Delete(ctx, got.Object) // else clean does
		}
		_ = got.message.Ack() // a return that comes again changes nothing
	}
}
