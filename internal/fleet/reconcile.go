package fleet

import (
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"makespanner/internal/runner"
)

// reconcile mends every difference between the catalogue and JetStream, whatever made it:
// a run that was cancelled, deleted or taken by a local worker; a message that was lost.
//
// A worker returns a run before it acknowledges the offer, and the server commits before
// it acknowledges the return. So, read in this order, a run on its way is always seen.
func (l *ledger) reconcile(ctx context.Context) error {
	select {
	case <-l.js.PublishAsyncComplete():
	case <-time.After(beatOf(l.Lease)):
	}
	queued, err := subjectsOf(ctx, l.work)
	if err != nil {
		return err
	}
	returned, err := subjectsOf(ctx, l.returns)
	if err != nil {
		return err
	}
	offered, err := l.Store.Offered(ctx)
	if err != nil {
		return err
	}
	l.offered = offered
	l.roster.want(slices.Collect(maps.Keys(offered)), true)

	lost := maps.Clone(offered)
	for subject := range returned {
		delete(lost, runOf(subject))
	}
	running, held, slots := map[int64]runner.Progress{}, map[int64]bool{}, 0
	for id, run := range l.inherited {
		if run.Running && time.Since(l.opened) < l.Lease {
			running[id] = runner.Progress{Stage: runner.Simulating, Worker: "a worker"}
		}
	}
	for subject := range returned { // such a run has left its worker, but is not back in the queue
		if last := l.Runner.Progress(runOf(subject)); last != nil && last.Worker != "" {
			running[runOf(subject)] = runner.Progress{Stage: runner.Storing, Worker: last.Worker}
		}
	}
	l.roster.each(func(m *Member) {
		slots += min(m.Slots, m.room)
		for _, id := range m.held {
			delete(lost, id)
			held[id] = true
		}
		for id, progress := range m.Running {
			progress.Worker = m.Name
			running[id] = progress
		}
	})
	for subject := range queued {
		// A sweep's run that a person has since asked for changes lanes, unless a worker has it.
		id := runOf(subject)
		if run, wanted := offered[id]; wanted && (subject == laneOf(run.Swept).subject(id) || run.Running || held[id]) {
			delete(lost, id)
		} else if err := l.work.Purge(ctx, jetstream.WithPurgeSubject(subject)); err != nil {
			return err
		}
	}
	return errors.Join(l.Runner.Reclaim(ctx, slices.Collect(maps.Keys(lost))...), l.Runner.NoteRemote(ctx, running, slots))
}

// A sighting is how many messages a subject has had, and since when.
type sighting struct {
	messages uint64
	since    time.Time
}

// clean removes the objects that have been of no use for a lease, and the pieces of unfinished ones.
func (l *ledger) clean(ctx context.Context) error {
	for id, run := range l.offered {
		for _, hash := range []string{run.Trace, l.specs[id]} {
			if _, there := l.stocked[hash]; there {
				l.stocked[hash] = time.Now()
			}
		}
	}
	for hash, needed := range l.stocked {
		if time.Since(needed) > l.Lease {
			if err := l.inputs.Delete(ctx, hash); err != nil && !errors.Is(err, jetstream.ErrObjectNotFound) {
				return err
			}
			delete(l.stocked, hash)
		}
	}
	if len(l.stocked) == 0 {
		if left, err := subjectsOf(ctx, l.inputs.stream); len(left) > 0 || err != nil {
			return errors.Join(err, l.inputs.stream.Purge(ctx))
		}
	}
	return l.cleanOutputs(ctx)
}

// cleanOutputs takes a subject that has not grown for a lease, while no return waits, as abandoned.
func (l *ledger) cleanOutputs(ctx context.Context) error {
	subjects, err := subjectsOf(ctx, l.outputs.stream)
	if err != nil {
		return err
	}
	waiting, err := subjectsOf(ctx, l.returns)
	seen := l.leftovers
	l.leftovers = map[string]sighting{}
	for subject, messages := range subjects {
		switch last := seen[subject]; {
		case last.messages != messages:
			l.leftovers[subject] = sighting{messages, time.Now()}
		case err != nil || len(waiting) > 0 || time.Since(last.since) < l.Lease:
			l.leftovers[subject] = last
		default:
			err = l.outputs.stream.Purge(ctx, jetstream.WithPurgeSubject(subject))
		}
	}
	return err
}
