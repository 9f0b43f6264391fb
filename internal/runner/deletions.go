package runner

import (
	"context"
	"errors"

	"makespanner/internal/store"
)

// Delete is the store's Delete, and stops the runs that go.
func (r *Runner) Delete(ctx context.Context, kind store.Kind, ids ...int64) (store.Deletion, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	deletion, err := r.store.Delete(ctx, kind, ids...)
	if err != nil {
		return deletion, err
	}
	for id, a := range r.active {
		if _, err := r.store.Run(context.WithoutCancel(ctx), id); errors.Is(err, store.ErrNotFound) {
			a.deleted = true
			a.cancel(errCancelled)
		}
	}
	for _, id := range deletion.IDs {
		switch kind {
		case store.KindRun:
			r.replays.forget(id)
		case store.KindTrace:
			r.traces.forget(id)
		}
	}
	r.nudgeSizings()
	return deletion, nil
}

// Undo is the store's Undo. It first lets deleted runs stop, as their ending
// would otherwise be taken for that of the runs that come back.
func (r *Runner) Undo(ctx context.Context, id int64) (store.Deletion, error) {
	r.mu.Lock()
	for a := r.stopping(); a != nil; a = r.stopping() {
		r.mu.Unlock()
		select {
		case <-a.ended:
		case <-ctx.Done():
			return store.Deletion{}, ctx.Err()
		}
		r.mu.Lock()
	}
	defer r.mu.Unlock()
	defer r.nudgeSizings()
	defer r.nudge()
	return r.store.Undo(ctx, id)
}

// stopping returns an attempt whose run was deleted, or nil. It needs r.mu locked.
func (r *Runner) stopping() *attempt {
	for _, a := range r.active {
		if a.deleted {
			return a
		}
	}
	return nil
}
