package runner

import (
	"context"
	"errors"
	"fmt"

	"makespanner/internal/spec"
	"makespanner/internal/store"
)

// RunAgain queues a run, under its own id, if it failed, was cancelled or has lost its result file.
// Any other stays as it is.
func (r *Runner) RunAgain(ctx context.Context, run store.Run) error {
	if run.Status == store.Failed || run.Status == store.Cancelled {
		_, err := r.Submit(ctx, run.TraceID, run.Spec)
		return err
	}
	if err := r.store.VerifyResult(ctx, run); !errors.Is(err, store.ErrDamaged) {
		return err
	}
	record, err := r.store.Trace(ctx, run.TraceID)
	if err != nil {
		return err
	}
	// Its figures are given up only if they can be had again.
	refuse := func(reason string) error { return fmt.Errorf("run %d %w, and %s", run.ID, store.ErrDamaged, reason) }
	switch {
	case run.Spec.Schedule != "":
		return refuse(errNotKept.Error())
	case run.Spec.Engine != spec.Engine:
		return refuse("another version of the engine made it; clone it to run it anew")
	case r.store.VerifyUpload(record.File()) != nil:
		return refuse("so is the file of its trace; upload " + record.Name + " again first")
	}
	defer r.nudge()
	return r.store.Redo(ctx, run)
}
