package index

import (
	"cmp"
	"slices"
	"testing"

	"pgregory.net/rapid"
)

func TestTrieMatchesASortedList(t *testing.T) {
	type held struct {
		Entry
		row Row
	}
	value := rapid.SampledFrom([]int64{0, 1, 2, 3, 5, 8, 1000, 1001, 1 << 40, 1<<63 - 1})
	rapid.Check(t, func(t *rapid.T) {
		trie, moving := NewTrie(3, rapid.IntRange(0, 3).Draw(t, "axes")), rapid.Bool().Draw(t, "moving")
		if moving {
			trie.Rank = func(row Row) int64 { return row[0]/2 + row[2]/2 }
		}
		var list []held
		var issued int32
		for range 6 {
			for range rapid.IntRange(0, 20).Draw(t, "added") {
				issued++
				h := held{Entry{Key{Tie: int64(issued)}, issued}, rapid.SliceOfN(value, 3, 3).Draw(t, "row")}
				if !moving {
					h.Rank = value.Draw(t, "rank")
				}
				if trie.Add(h.Entry, uint16(issued%2), h.row); moving {
					h.Rank = trie.Rank(h.row)
				}
				list = append(list, h)
			}
			slices.SortFunc(list, func(a, b held) int { return cmp.Or(cmp.Compare(a.Rank, b.Rank), cmp.Compare(a.Tie, b.Tie)) })
			if front, found := trie.Front(); trie.Len() != len(list) || found != (len(list) > 0) || found && trie.Item(front) != list[0].Item {
				t.Fatalf("%d entries, led by %d; want %v", trie.Len(), trie.Item(front), list)
			}
			most := rapid.SliceOfN(value, 2, 2).Draw(t, "most")
			accept := func(row Row) bool { return row[0] <= most[0] && row[1] <= most[1] }
			if want := slices.ContainsFunc(list, func(h held) bool { return accept(h.row) }); trie.Any(accept) != want {
				t.Fatalf("Any is not %v", want)
			}
			trie.Rewind()
			list = slices.DeleteFunc(list, func(h held) bool {
				if !accept(h.row) {
					return false
				}
				cell, found := trie.Next(accept)
				if !found || trie.Item(cell) != h.Item {
					t.Fatalf("found %d, %v; want %d", trie.Item(cell), found, h.Item)
				}
				remove := rapid.Bool().Draw(t, "remove")
				if remove {
					trie.Remove(cell)
				}
				return remove
			})
			if cell, found := trie.Next(accept); found {
				t.Fatalf("found %d after the last", trie.Item(cell))
			}
		}
	})
}
