package index

import (
	"math"
	"math/bits"
	"sync"
)

// A Trie is a set of entries, each with a Row, that is searched in order of key
// but arranged by row. Each cell knows the first key and the least of each column
// beneath it. The rows in a cell are alike, so that those least values are close
// to a real row: in a Tree they may each come from a different entry, and then
// rule out nothing.
//
// It is a k-d trie. An entry's path is its group, the interleaved bits of its
// leading columns, and its Tie, which must be unique and not negative. There is a
// cell only where paths part.
type Trie struct {
	// Rank, if set, replaces the ranks of the keys, which must then all be equal.
	// It may change between searches. It is also asked about the least values of
	// several rows, and must rank them no higher than any of those.
	Rank func(Row) int64

	width, axes int
	spread      *[256]uint64 // a byte, with its bits axes apart
	root        Cell
	cells       []trieCell // cells[0] stands for no cell
	labels      []trieLabel
	rows        []int64
	unused      []Cell
	frontier    Heap // the cells that a search has yet to open
}

// A Cell is an entry's handle, until it is removed.
type Cell int32

// A trieCell is what a search reads. The rest is apart, to spare the cache.
type trieCell struct {
	first    Key
	lead     Cell // the entry that has the first key
	parent   Cell
	children [2]Cell
}

type trieLabel struct {
	path  path  // that of any entry that is or was beneath
	depth int32 // how many bits the paths beneath have in common
	item  int32
}

type path struct{ high, low uint64 }

const (
	pathBits = 128
	rowBits  = 48 // of a path's high word; the group has the rest
)

func (p path) common(other path) int32 {
	if p.high != other.high {
		return int32(bits.LeadingZeros64(p.high ^ other.high))
	}
	return int32(64 + bits.LeadingZeros64(p.low^other.low))
}

func (p path) bit(depth int32) uint64 {
	if depth < 64 {
		return p.high << depth >> 63
	}
	return p.low << (depth - 64) >> 63
}

// NewTrie returns an empty trie for rows of a width, arranged by the first axes
// columns, which must not be negative.
func NewTrie(width, axes int) *Trie {
	t := &Trie{width: width, axes: min(axes, rowBits), cells: make([]trieCell, 1), labels: make([]trieLabel, 1), rows: make([]int64, width)}
	t.spread = &spreads()[t.axes]
	return t
}

// spreads has Trie.spread for each number of axes.
var spreads = sync.OnceValue(func() *[rowBits + 1][256]uint64 {
	var tables [rowBits + 1][256]uint64
	for axes := range tables {
		for value := 1; value < 256; value++ {
			tables[axes][value] = tables[axes][value>>1]<<axes | uint64(value&1)
		}
	}
	return &tables
})

// Summary returns the first key and the least of each column. There must be an entry.
func (t *Trie) Summary() (Key, Row) { return t.cells[t.root].first, t.row(t.root) }

// Len counts the entries.
func (t *Trie) Len() int { return (len(t.cells) - len(t.unused)) / 2 }

// Item returns the entry's item.
func (t *Trie) Item(at Cell) int32 { return t.labels[at].item }

// Entry returns the entry, under the key that it was given.
func (t *Trie) Entry(at Cell) Entry { return Entry{t.cells[at].first, t.Item(at)} }

// Add copies the row. Entries of one group are kept together, whatever their rows.
func (t *Trie) Add(entry Entry, group uint16, row Row) Cell {
	way := path{uint64(group)<<rowBits | t.interleave(row), uint64(entry.Tie)}
	leaf := t.newCell()
	t.cells[leaf], t.labels[leaf] = trieCell{first: entry.Key, lead: leaf}, trieLabel{way, pathBits, entry.Item}
	copy(t.row(leaf), row)
	if t.root == 0 {
		t.root = leaf
		return leaf
	}
	at := t.root
	for t.labels[at].path.common(way) >= t.labels[at].depth {
		at = t.cells[at].children[way.bit(t.labels[at].depth)]
	}
	fork, depth := t.newCell(), t.labels[at].path.common(way)
	t.cells[fork], t.labels[fork] = trieCell{children: [2]Cell{at, at}}, trieLabel{path: way, depth: depth}
	t.cells[fork].children[way.bit(depth)] = leaf
	t.replace(at, fork)
	t.cells[at].parent, t.cells[leaf].parent = fork, fork
	t.summarize(fork)
	return leaf
}

// Remove takes out an entry. During a search, it must be the one last found.
func (t *Trie) Remove(leaf Cell) {
	t.unused = append(t.unused, leaf)
	fork := t.cells[leaf].parent
	if fork == 0 {
		t.root = 0
		return
	}
	t.unused = append(t.unused, fork)
	t.replace(fork, t.cells[fork].children[0]+t.cells[fork].children[1]-leaf)
	t.summarize(t.cells[fork].parent)
}

// Swap puts another entry with the same row in the place of one. During a search,
// that must be the one last found, and the search goes on to meet the new one.
func (t *Trie) Swap(leaf Cell, entry Entry) {
	t.cells[leaf].first, t.labels[leaf].item = entry.Key, entry.Item
	t.summarize(t.cells[leaf].parent)
	t.frontier.Push(Entry{t.bound(leaf), int32(leaf)})
}

// Front returns the first entry. If Rank is set, it ends a search.
func (t *Trie) Front() (Cell, bool) {
	if t.Rank == nil {
		return t.cells[t.root].lead, t.root != 0
	}
	t.Rewind()
	return t.Next(func(Row) bool { return true })
}

// Any says whether some row is accepted. Accept is also asked about the least
// values of several rows, and must accept those if it accepts one of the rows.
func (t *Trie) Any(accept func(Row) bool) bool { return t.root != 0 && t.any(t.root, accept) }

func (t *Trie) any(at Cell, accept func(Row) bool) bool {
	for ; accept(t.row(at)); at = t.cells[at].children[1] {
		if lower := t.cells[at].children[0]; lower == 0 || t.any(lower, accept) {
			return true
		}
	}
	return false
}

// Rewind begins a search, which lasts until an entry is added.
func (t *Trie) Rewind() {
	if t.frontier = t.frontier[:0]; t.root != 0 {
		t.frontier = append(t.frontier, Entry{Item: int32(t.root)})
	}
}

// Next returns the search's next entry, in order of key, whose row is accepted.
// Accept is as for Any. What it has rejected is not offered again in this search.
func (t *Trie) Next(accept func(Row) bool) (Cell, bool) {
	if len(t.frontier) > 1 && !accept(t.row(t.root)) {
		return 0, false
	}
	for len(t.frontier) > 0 {
		at := Cell(t.frontier.Pop().Item)
		if !accept(t.row(at)) {
			continue
		}
		for at != 0 && t.cells[at].children[0] != 0 {
			at = t.open(at, accept)
		}
		if at != 0 {
			return at, true
		}
	}
	return 0, false
}

// open puts the cell's accepted children on the frontier. If one would be the
// first there, it returns that instead.
func (t *Trie) open(at Cell, accept func(Row) bool) Cell {
	var near Entry
	for _, child := range t.cells[at].children {
		if !accept(t.row(child)) {
			continue
		}
		far := Entry{t.bound(child), int32(child)}
		if near.Item == 0 || far.Less(near.Key) {
			near, far = far, near
		}
		if far.Item != 0 {
			t.frontier.Push(far)
		}
	}
	if near.Item != 0 && len(t.frontier) > 0 && t.frontier[0].Less(near.Key) {
		t.frontier.Push(near)
		return 0
	}
	return Cell(near.Item)
}

// bound is a key that no entry beneath the cell comes before.
func (t *Trie) bound(at Cell) Key {
	if t.Rank == nil {
		return t.cells[at].first
	}
	return Key{t.Rank(t.row(at)), t.cells[at].first.Tie}
}

func (t *Trie) row(at Cell) Row { return t.rows[int(at)*t.width:][:t.width] }

// interleave takes turns among the axes for the leading bits of their values, as
// floats: so cells are split by ratio, and no axis needs a scale.
func (t *Trie) interleave(row Row) (code uint64) {
	const one, floatBits = 127 << 23, 6 + 23 // a float32 from 1 to 2⁶³ has 6 bits of exponent
	for _, value := range row[:t.axes] {
		lead := (math.Float32bits(float32(value|1)) - one) >> (floatBits - min(16, rowBits/t.axes))
		code = code<<1 | t.spread[uint8(lead>>8)]<<(8*t.axes) | t.spread[uint8(lead)]
	}
	return code
}

func (t *Trie) newCell() Cell {
	if last := len(t.unused) - 1; last >= 0 {
		at := t.unused[last]
		t.unused = t.unused[:last]
		return at
	}
	t.cells, t.labels = append(t.cells, trieCell{}), append(t.labels, trieLabel{})
	t.rows = append(t.rows, make([]int64, t.width)...)
	return Cell(len(t.cells) - 1)
}

// replace hangs a cell where another hung.
func (t *Trie) replace(old, with Cell) {
	parent := t.cells[old].parent
	t.cells[with].parent = parent
	switch children := &t.cells[parent].children; {
	case parent == 0:
		t.root = with
	case children[0] == old:
		children[0] = with
	default:
		children[1] = with
	}
}

// summarize works upwards from the cell, for as long as anything changes.
func (t *Trie) summarize(at Cell) {
	for changed := true; changed && at != 0; at = t.cells[at].parent {
		cell := &t.cells[at]
		first, second := &t.cells[cell.children[0]], &t.cells[cell.children[1]]
		if second.first.Less(first.first) {
			first = second
		}
		changed = cell.first != first.first || cell.lead != first.lead
		cell.first, cell.lead = first.first, first.lead
		least, left, right := t.row(at), t.row(cell.children[0]), t.row(cell.children[1])
		for i, was := range least {
			least[i] = min(left[i], right[i])
			changed = changed || least[i] != was
		}
	}
}
