// Package bulk fills the empty tables and indexes of a SQLite database by writing
// their pages, in order and once each. That is many times faster than INSERT, and
// keeps only one page of each level of a tree in memory. SQLite itself writes the
// schema. The format is that of https://www.sqlite.org/fileformat2.html.
package bulk

import (
	"bufio"
	"context"
	"encoding/binary"
	"io"
	"maps"
	"slices"
)

const (
	pageSize = 4096
	// lockPage holds the bytes at 1 GiB, on which SQLite takes its locks. It stays unused.
	lockPage = 1<<30/pageSize + 1
	// pageCountAt is where the file's header gives its number of pages.
	pageCountAt = 28

	pagesPerWrite = 32
)

// A File is a database that is being filled. After an error it writes nothing
// more, and Finish returns the error. It is not safe for concurrent use.
type File struct {
	ctx    context.Context
	to     io.WriterAt
	tables map[string]*layout
	trees  map[string]*Tree

	head  []byte        // the pages of the schema and the roots, which are written last
	rest  *bufio.Writer // all others
	pages uint32
	err   error
}

// NewFile begins a database with the schema in an empty file.
func NewFile(ctx context.Context, to io.WriterAt, s *Schema) *File {
	return &File{
		ctx: ctx, to: to, tables: s.tables, trees: map[string]*Tree{},
		head: slices.Clone(s.pages), pages: uint32(len(s.pages) / pageSize),
		rest: bufio.NewWriterSize(io.NewOffsetWriter(to, int64(len(s.pages))), pagesPerWrite*pageSize),
	}
}

// Fail gives the file up, unless err is nil.
func (f *File) Fail(err error) {
	if f.err == nil {
		f.err = err
	}
}

// Err returns the first error.
func (f *File) Err() error { return f.err }

// Finish makes the file whole. It neither syncs nor closes it.
func (f *File) Finish() error {
	for _, name := range slices.Sorted(maps.Keys(f.trees)) {
		f.trees[name].finish()
	}
	if f.Fail(f.ctx.Err()); f.err == nil {
		f.err = f.rest.Flush()
	}
	if f.err == nil {
		binary.BigEndian.PutUint32(f.head[pageCountAt:], f.pages)
		_, f.err = f.to.WriteAt(f.head, 0)
	}
	return f.err
}

func pageAfter(number uint32) uint32 {
	if number+1 == lockPage {
		return number + 2
	}
	return number + 1
}

// add appends a page, and returns its number.
func (f *File) add(page *[pageSize]byte) uint32 {
	for next := pageAfter(f.pages); f.pages < next; f.pages++ { // what the lock page holds does not matter
		if f.Fail(f.ctx.Err()); f.err == nil {
			_, f.err = f.rest.Write(page[:])
		}
	}
	return f.pages
}

// spill appends a chain of overflow pages, and returns the number of the first.
func (f *File) spill(payload []byte) uint32 {
	first, page := pageAfter(f.pages), new([pageSize]byte)
	for len(payload) > 0 {
		clear(page[:])
		if payload = payload[copy(page[4:], payload):]; len(payload) > 0 {
			binary.BigEndian.PutUint32(page[:], pageAfter(pageAfter(f.pages)))
		}
		f.add(page)
	}
	return first
}
