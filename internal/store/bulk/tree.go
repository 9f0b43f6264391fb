package bulk

import (
	"encoding/binary"
	"fmt"
	"slices"
)

// A Tree takes the rows of a table or an index. Those of a table with rowids get
// the ids 1, 2, 3 and so on. All others must come in the order of their keys, which
// are integers or text.
type Tree struct {
	layout
	file   *File
	name   string
	rows   int
	levels []*page // the last page of each, from the leaves up

	header, body, cell, lastKey, spareKey []byte
}

// Tree returns the table or the index of that name. The columns must be all of them,
// as it stores them: without an INTEGER PRIMARY KEY, and with any other primary key
// first. In an index, an expression is called "expression", and "rowid" comes last.
// Nothing checks that an index agrees with its table.
func (f *File) Tree(name string, columns ...string) *Tree {
	t := f.trees[name]
	if t == nil {
		t = &Tree{file: f, name: name}
		known := f.tables[name]
		if known == nil {
			f.Fail(fmt.Errorf("the schema has no %s", name))
			return t
		}
		t.layout, f.trees[name] = *known, t
	}
	if !slices.Equal(columns, t.columns) {
		f.Fail(fmt.Errorf("the columns of %s are %q, not %q", name, t.columns, columns))
	}
	return t
}

// Add takes an int64, float64, string, []byte or nil for each column. It converts
// none to its column's type.
func (t *Tree) Add(row ...any) {
	f := t.file
	if t.begin(len(row)) {
		f.err = t.encode(row)
	}
	if f.err == nil && t.keys > 0 {
		f.err = t.advance(row[:t.keys])
	}
	if f.err == nil {
		t.end()
	}
}

// AddIntegers is Add for a row of integers in a table with rowids. Where a loop
// fills the row, it spares putting each on the heap.
func (t *Tree) AddIntegers(row []int64) {
	if t.keys > 0 {
		t.file.Fail(fmt.Errorf("%s has no rowids", t.name))
	}
	if t.begin(len(row)) {
		for _, value := range row {
			t.putInteger(value)
		}
		t.end()
	}
}

// begin starts a record of so many values, and says whether to go on.
func (t *Tree) begin(values int) bool {
	if values != len(t.columns) {
		t.file.Fail(fmt.Errorf("a row of %s has %d values, not %d", t.name, values, len(t.columns)))
	}
	if t.header, t.body = t.header[:0], t.body[:0]; t.alias {
		t.header = append(t.header, serialNull)
	}
	return t.file.err == nil
}

func (t *Tree) end() {
	t.push(0, t.leafCell())
	t.rows++
}

// leafCell frames the encoded row, and spills what a page does not keep of it.
func (t *Tree) leafCell() []byte {
	headerSize := len(t.header) + varintSize(len(t.header)+varintSize(len(t.header))) // which counts itself
	size := headerSize + len(t.body)
	cell := appendVarint(t.cell[:0], size)
	if t.keys == 0 {
		cell = appendVarint(cell, t.rows+1)
	}
	end := len(cell) + t.localSize(size)
	t.cell = append(append(appendVarint(cell, headerSize), t.header...), t.body...)
	if end < len(t.cell) {
		t.cell = binary.BigEndian.AppendUint32(t.cell[:end], t.file.spill(t.cell[end:]))
	}
	return t.cell
}

// localSize is how much of a record its cell holds. The format leaves no choice.
func (t *Tree) localSize(size int) int {
	const least = (pageSize-12)*32/255 - 23
	most := pageSize - 35
	if t.keys > 0 {
		most = (pageSize-12)*64/255 - 23
	}
	if size <= most {
		return size
	}
	if local := least + (size-least)%(pageSize-4); local <= most {
		return local
	}
	return least
}

// push adds a cell to a level. A page that has no room for it is written first,
// and its parent gets a cell with its number and its greatest key.
func (t *Tree) push(level int, cell []byte) {
	if level == len(t.levels) {
		t.levels = append(t.levels, newPage(level == 0, t.keys > 0))
	}
	p := t.levels[level]
	if !p.fits(cell) {
		up := make([]byte, childSize, 2*childSize)
		switch {
		case level > 0:
			last := p.pop()
			p.setLastChild(binary.BigEndian.Uint32(last))
			up = append(up, last[childSize:]...)
		case t.keys > 0: // an index keeps each row once, in a leaf or above
			up = append(up, p.pop()...)
		default:
			up = appendVarint(up, t.rows)
		}
		binary.BigEndian.PutUint32(up, t.file.add(p.seal()))
		t.push(level+1, up)
		p.empty()
	}
	p.add(cell)
}

// finish writes the last page of each level. The highest is the root, whose place the schema fixes.
func (t *Tree) finish() {
	for level, p := range t.levels {
		if level+1 < len(t.levels) {
			t.levels[level+1].setLastChild(t.file.add(p.seal()))
		} else {
			copy(t.file.head[(t.root-1)*pageSize:], p.seal()[:])
		}
	}
}
