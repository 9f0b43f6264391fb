package store

import (
	"bufio"
	"context"
	"io"
	"math"
	"slices"

	"makespanner/internal/cores"
)

// A partSink takes the rows of the tables shortcuts and replay, which are a blob each. The caller may use the bytes again.
type partSink func(table string, part []byte) error

func (w *writer) addPart(table string, part []byte) error {
	w.Tree(table, "part").Add(part)
	return w.Err()
}

// partsAhead is cores.Ahead for work that makes parts. They wait on disk until write is called, so they take no memory,
// and the file's pages come in one order however fast each goroutine is.
func (w *writer) partsAhead(ctx context.Context, now bool, work func(partSink) error) (write func()) {
	if !now {
		return func() { w.Fail(work(w.addPart)) }
	}
	file, err := newDraft(w.folder)
	if err != nil {
		return func() { w.Fail(err) }
	}
	s := &spool{ctx: ctx, file: file, buffer: bufio.NewWriterSize(file, spoolBuffer)}
	made := cores.Ahead(true, func() error { return work(s.add) })
	return func() {
		defer file.discard()
		if w.Fail(made()); w.Err() == nil {
			w.Fail(s.drain(w.addPart))
		}
	}
}

const spoolBuffer = 1 << 17

// A spool keeps parts in a file of its own, in order.
type spool struct {
	ctx    context.Context
	file   draft
	buffer *bufio.Writer
	parts  []spooled
}

type spooled struct {
	table string
	size  int
}

func (s *spool) add(table string, part []byte) error {
	if err := s.ctx.Err(); err != nil {
		return err
	}
	s.parts = append(s.parts, spooled{table, len(part)})
	_, err := s.buffer.Write(part)
	return err
}

func (s *spool) drain(to partSink) error {
	if err := s.buffer.Flush(); err != nil {
		return err
	}
	from, part := bufio.NewReaderSize(io.NewSectionReader(s.file, 0, math.MaxInt64), spoolBuffer), []byte{}
	for _, p := range s.parts {
		part = slices.Grow(part[:0], p.size)[:p.size]
		if _, err := io.ReadFull(from, part); err != nil {
			return err
		}
		if err := to(p.table, part); err != nil {
			return err
		}
	}
	return nil
}
