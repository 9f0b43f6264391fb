package runner

import (
	"context"
	"errors"
	"fmt"
	"io"
	"path"
	"strings"
	"sync"
	"unicode"

	"makespanner/internal/memory"
	"makespanner/internal/store"
	"makespanner/internal/trace"
)

// AddTrace reads a file and keeps it. The same content twice is one trace,
// under its first name. What is wrong with the file is a *trace.Error.
func (r *Runner) AddTrace(ctx context.Context, fileName string, content io.Reader) (store.Trace, error) {
	upload, err := r.Receive(ctx, fileName, content)
	if err != nil {
		return store.Trace{}, err
	}
	defer r.Release(ctx, upload)
	return r.ReadUpload(ctx, upload, trace.Options{})
}

// ReadUpload makes a trace of a file. Each way to read it is one trace.
func (r *Runner) ReadUpload(ctx context.Context, file store.Upload, options trace.Options) (record store.Trace, err error) {
	options.Name, options.Format = file.Name, strings.ToLower(options.Format)
	if options.Mapping, err = options.Mapping.Normalize(); err != nil {
		return record, err
	}
	record, err = r.store.FindTrace(ctx, file, options.Reading)
	// A strict reading that must fail is done again, to say why.
	if mustFail := options.Strict && record.Facts.Skipped > 0; !mustFail && !errors.Is(err, store.ErrNotFound) {
		return record, err
	}
	leave, err := r.admit(ctx, memory.Need{Own: file.Bytes * readingPerFileByte}, nil)
	if err != nil {
		return store.Trace{}, err
	}
	leave = sync.OnceFunc(leave)
	defer leave()
	parsed, err := r.read(ctx, r.store.UploadPath(file), options)
	if err != nil {
		return store.Trace{}, err
	}
	if record, err = r.store.AddTrace(ctx, file, options.Reading, parsed.Facts()); err == nil {
		r.traces.put(record.ID, parsed)
		leave() // the profile may have to be admitted itself
		r.profileIfLarge(ctx, record)
	}
	return record, err
}

// Parsed returns the trace as it reads, which callers share and must not change.
func (r *Runner) Parsed(ctx context.Context, record store.Trace) (*trace.Trace, error) {
	return r.admitted(ctx, record, &meter{})
}

// admitted is cached, but waits for the memory to read the trace in.
func (r *Runner) admitted(ctx context.Context, record store.Trace, m *meter) (*trace.Trace, error) {
	if record.Missing {
		return nil, fmt.Errorf("the trace %s %w", record.Name, store.ErrNoTrace)
	}
	if r.traces.has(record.ID) {
		return r.cached(ctx, record)
	}
	size := sizeOfFacts(record.Facts)
	leave, err := r.admit(ctx, memory.Need{Own: (readingPerTraceByte - 1) * size, Shared: size, Key: record.ID}, m.wait)
	if m.waiting.Store(false); err != nil {
		return nil, err
	}
	e := r.traces.begin(record.ID, r.loaderOf(record))
	go func() { // the reading outlives a caller who leaves
		<-e.ready
		leave()
	}()
	return e.await(ctx)
}

// cached is for callers who are admitted with the trace.
func (r *Runner) cached(ctx context.Context, record store.Trace) (*trace.Trace, error) {
	return r.traces.get(ctx, record.ID, r.loaderOf(record))
}

func (r *Runner) loaderOf(record store.Trace) loader[trace.Trace] {
	return func(ctx context.Context, progress func(int64)) (*trace.Trace, error) {
		return r.read(ctx, r.store.UploadPath(record.File()), trace.Options{Reading: record.Reading, Name: record.Name, Progress: progress})
	}
}

// read gives up once the heap outgrows the memory: a packed file's size says little of what it holds.
func (r *Runner) read(ctx context.Context, path string, options trace.Options) (parsed *trace.Trace, err error) {
	defer r.recoverAs(&err)
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	report := options.Progress
	options.Progress = func(bytesRead int64) {
		if r.live() > r.memory {
			stop(ErrTooLarge)
		}
		if report != nil {
			report(bytesRead)
		}
	}
	if parsed, err = trace.ReadFile(ctx, path, options); err != nil && errors.Is(context.Cause(ctx), ErrTooLarge) {
		err = &trace.Error{Reason: fmt.Sprintf("%s is %v of %s; cut the file, or give the server more with serve --memory",
			options.Name, ErrTooLarge, inWords(r.memory))}
	}
	return parsed, err
}

// CleanName returns the last part of a file's name, as text of a sane length.
func CleanName(fileName string) string {
	const longest = 200
	name := []rune(strings.TrimSpace(strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return -1
		}
		return r
	}, path.Base(strings.ReplaceAll(fileName, `\`, "/")))))
	if strings.Trim(string(name), "./") == "" {
		return "trace"
	}
	return string(name[max(0, len(name)-longest):])
}
