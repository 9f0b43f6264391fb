package trace

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"makespanner/internal/limits"
	"makespanner/internal/quantity"
)

// A source is the file's own bytes. It reports progress, heeds cancelling, and
// remembers why reading stopped, if it did.
type source struct {
	ctx        context.Context
	r          io.Reader
	progress   func(int64)
	size, done int64
	unpacked   int64
	cleanups   []func()

	err    error // a failure that is not the file's fault
	broken error // the file's: its packing is damaged, or holds too much
}

// readSource calls read on the file, cleans up, and names the file in any error.
func readSource[T any](ctx context.Context, r io.Reader, o Options, read func(*source) (*T, error)) (*T, error) {
	from := &source{ctx: ctx, r: r, progress: o.Progress, size: o.Size}
	defer from.cleanUp()
	result, err := read(from)
	if err == nil {
		_, _ = io.Copy(io.Discard, from) // a caller may be hashing what is read
	}
	// What a format made of half a line matters less than why it got half.
	switch {
	case from.err != nil:
		err = from.err
	case from.broken != nil:
		err = from.broken
	case err == nil:
		return result, nil
	}
	if o.Name != "" {
		err = fmt.Errorf("%s: %w", o.Name, err)
	}
	return nil, err
}

func (s *source) cleanUp() {
	for _, cleanup := range s.cleanups {
		cleanup()
	}
}

func (s *source) Read(p []byte) (n int, err error) {
	if err = s.ctx.Err(); err == nil {
		n, err = s.r.Read(p)
	}
	if err != nil && !errors.Is(err, io.EOF) {
		s.err = err
	}
	if s.done += int64(n); s.progress != nil {
		s.progress(s.done)
	}
	return n, err
}

// damaged records that a layer of packing, such as "gzip", cannot be undone.
func (s *source) damaged(layer string, cause error) error {
	reason := "the " + layer + " data is damaged (" + cause.Error() + ")"
	if errors.Is(cause, io.ErrUnexpectedEOF) {
		reason = "the " + layer + " data is truncated after " + quantity.Count(s.done) + " bytes"
	}
	if s.broken == nil {
		s.broken = &Error{Reason: reason + "; download or copy the file again"}
	}
	return s.broken
}

// A layer is the output of a decompressor or an archive's member.
type layer struct {
	io.Reader
	name   string
	source *source
}

func (l *layer) Read(p []byte) (int, error) {
	s := l.source
	if s.err = errors.Join(s.err, s.ctx.Err()); s.err != nil {
		return 0, s.err
	}
	n, err := l.Reader.Read(p)
	s.unpacked += int64(n)
	if refusal := checkGrowth(max(s.size, s.done), s.unpacked); refusal != nil {
		s.broken = refusal
		return 0, refusal
	}
	if err != nil && !errors.Is(err, io.EOF) {
		err = s.damaged(l.name, err)
	}
	return n, err
}

// checkGrowth refuses a file that unpacks to too much.
func checkGrowth(packed, unpacked int64) error {
	switch {
	case unpacked > limits.Unpacked.Value():
		return &Error{Reason: limits.Unpacked.Refusal("the file unpacks to more than %s; use a part of it")}
	case limits.IsBomb(uint64(packed), uint64(unpacked)):
		return &Error{Reason: limits.Ratio.Refusal("the file unpacks to more than %s times its size; if it is a trace, unpack it first")}
	}
	return nil
}

// spool copies content to a temporary file, for formats that are read out of
// order, such as zip and Parquet. The file lasts until the reading ends.
func (s *source) spool(content io.Reader) (*io.SectionReader, error) {
	file, err := os.CreateTemp("", "makespanner-*")
	if err != nil {
		return nil, err
	}
	_ = os.Remove(file.Name()) // where an open file can go, not even a crash leaves it behind
	s.cleanups = append(s.cleanups, func() {
		_ = file.Close()
		_ = os.Remove(file.Name())
	})
	size, err := io.Copy(file, content)
	return io.NewSectionReader(file, 0, size), err
}
