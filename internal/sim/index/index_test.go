package index

import (
	"cmp"
	"math"
	"slices"
	"testing"

	"pgregory.net/rapid"

	_ "makespanner/internal/sharedtest/seeded"
)

func byKey(a, b Entry) int { return cmp.Or(cmp.Compare(a.Rank, b.Rank), cmp.Compare(a.Tie, b.Tie)) }

func drawKey(t *rapid.T) Key {
	return Key{rapid.Int64Range(-5, 5).Draw(t, "rank"), rapid.Int64Range(0, 5).Draw(t, "tie")}
}

func TestHeapPopsInOrder(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var heap Heap
		var want []Entry
		for range rapid.IntRange(0, 60).Draw(t, "entries") {
			want = append(want, Entry{Key: drawKey(t)})
			heap.Push(want[len(want)-1])
		}
		slices.SortFunc(want, byKey)
		for _, entry := range want {
			if got := heap.Pop(); got != entry {
				t.Fatalf("got %v, want %v", got, entry)
			}
		}
	})
}

func TestTreeAgreesWithAScan(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		tree, rows := NewTree(1, 1), map[Key]Row{}
		digit := rapid.Int64Range(0, 9)
		for range 80 {
			if key := drawKey(t); digit.Draw(t, "action") < 7 {
				rows[key] = Row{digit.Draw(t, "low"), digit.Draw(t, "high")}
				tree.Put(Entry{Key: key}, rows[key])
			} else {
				delete(rows, key)
				tree.Remove(key)
			}

			from, most, least := drawKey(t), digit.Draw(t, "most"), digit.Draw(t, "least")
			accept := func(row Row) bool { return row[0] <= most && row[1] >= least }
			rate := func(row Row) Key { return Key{Rank: row[0] - row[1]} }
			none := Key{Rank: 99}
			front, first, best := none, none, none
			for key, row := range rows {
				if !key.Less(from) && key.Less(front) {
					front = key
				}
				if !key.Less(from) && key.Less(first) && accept(row) {
					first = key
				}
				best.Rank = min(best.Rank, rate(row).Rank)
			}
			if got, found := tree.Front(from); found != (front != none) || found && got.Key != front {
				t.Fatalf("Front is %v, %v; want %v", got, found, front)
			}
			if got, found := tree.First(from, accept); found != (first != none) || found && got.Key != first {
				t.Fatalf("First is %v, %v; want %v", got, found, first)
			}
			if got, rating, found := tree.Best(none, rate); rating != best || found && rate(rows[got.Key]) != best {
				t.Fatalf("Best is %v rated %v; want %v", got, rating, best)
			}
		}
	})
}

func TestRanksOrderAsNumbers(t *testing.T) {
	numbers := []float64{math.Inf(-1), -3, -0.5, 0, 1e-300, 2, math.Inf(1)}
	for i := 1; i < len(numbers); i++ {
		if Ascending(numbers[i-1]) >= Ascending(numbers[i]) || Descending(numbers[i-1]) <= Descending(numbers[i]) {
			t.Errorf("%v and %v are out of order", numbers[i-1], numbers[i])
		}
	}
}
