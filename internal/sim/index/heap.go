// Package index holds the ordered containers that the engine and the
// policies are built on. None allocates once it has grown.
package index

import "math"

// A Key orders entries: by Rank, then by Tie, lowest first.
type Key struct{ Rank, Tie int64 }

// Start is before every key in use.
var Start = Key{math.MinInt64, math.MinInt64}

// Less says whether k comes before other.
func (k Key) Less(other Key) bool {
	return k.Rank < other.Rank || k.Rank == other.Rank && k.Tie < other.Tie
}

// Next returns the first key after k.
func (k Key) Next() Key { return Key{k.Rank, k.Tie + 1} }

// Ascending returns a rank that orders as the number does.
func Ascending(number float64) int64 {
	rank := int64(math.Float64bits(math.Abs(number)))
	if number < 0 {
		return -rank
	}
	return rank
}

// Descending returns a rank that puts higher numbers first.
func Descending(number float64) int64 { return -Ascending(number) }

// An Entry is an item under its key.
type Entry struct {
	Key
	Item int32
}

// A Heap is a priority queue whose element 0 has the lowest key. It is written
// out because container/heap allocates on every push.
type Heap []Entry

// Push adds the entry.
func (h *Heap) Push(entry Entry) {
	entries := append(*h, entry)
	i := len(entries) - 1
	for i > 0 && entry.Less(entries[(i-1)/2].Key) {
		entries[i] = entries[(i-1)/2]
		i = (i - 1) / 2
	}
	entries[i] = entry
	*h = entries
}

// Pop removes and returns the entry with the lowest key.
func (h *Heap) Pop() Entry {
	top, size := (*h)[0], len(*h)-1
	last, entries := (*h)[size], (*h)[:size]
	*h = entries
	if size == 0 {
		return top
	}
	i := 0
	for child := 1; child < size; i, child = child, 2*child+1 {
		if child+1 < size && entries[child+1].Less(entries[child].Key) {
			child++
		}
		if !entries[child].Less(last.Key) {
			break
		}
		entries[i] = entries[child]
	}
	entries[i] = last
	return top
}
