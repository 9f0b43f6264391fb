package runner

import (
	"context"
	"errors"
	"fmt"

	"makespanner/internal/memory"
	"makespanner/internal/store"
	"makespanner/internal/trace"
)

// admitted is cached, but waits for the memory to read the trace in.
func (e *Executor) admitted(ctx context.Context, record store.Trace, m *Meter) (*trace.Trace, error) {
	if record.Missing {
		return nil, fmt.Errorf("the trace %s %w", record.Name, store.ErrNoTrace)
	}
	if e.traces.has(record.ID) {
		return e.cached(ctx, record)
	}
	size := sizeOfFacts(record.Facts)
	leave, err := e.admit(ctx, memory.Need{Own: (readingPerTraceByte - 1) * size, Shared: size, Key: record.ID}, m.wait)
	if m.waiting.Store(false); err != nil {
		return nil, err
	}
	reading := e.traces.begin(record.ID, e.loaderOf(record))
	go func() { // the reading outlives a caller who leaves
		<-reading.ready
		leave()
	}()
	return reading.await(ctx)
}

// cached is for callers who are admitted with the trace.
func (e *Executor) cached(ctx context.Context, record store.Trace) (*trace.Trace, error) {
	return e.traces.get(ctx, record.ID, e.loaderOf(record))
}

func (e *Executor) loaderOf(record store.Trace) loader[trace.Trace] {
	return func(ctx context.Context, progress func(int64)) (*trace.Trace, error) {
		return e.read(ctx, e.pathOf(record.File()), trace.Options{Reading: record.Reading, Name: record.Name, Progress: progress})
	}
}

// read gives up once the heap outgrows the memory: a packed file's size says little of what it holds.
func (e *Executor) read(ctx context.Context, path string, options trace.Options) (parsed *trace.Trace, err error) {
	defer e.recoverAs(&err)
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	report := options.Progress
	options.Progress = func(bytesRead int64) {
		if e.live() > e.memory {
			stop(ErrTooLarge)
		}
		if report != nil {
			report(bytesRead)
		}
	}
	if parsed, err = trace.ReadFile(ctx, path, options); err != nil && errors.Is(context.Cause(ctx), ErrTooLarge) {
		err = tooLargeToRead{&trace.Error{Reason: fmt.Sprintf("%s is %v of %s; cut the file, or give the machine more with serve --memory or worker --memory",
			options.Name, ErrTooLarge, inWords(e.memory))}}
	}
	return parsed, err
}

// tooLargeToRead is the file's fault to whoever uploads it, and the machine's to a worker.
type tooLargeToRead struct{ error }

func (e tooLargeToRead) Unwrap() []error { return []error{e.error, ErrTooLarge} }
