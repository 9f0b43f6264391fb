package runner

import (
	"context"
	"errors"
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
	return r.admitted(ctx, record, &Meter{})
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
