package index

import (
	"slices"
	"testing"

	"pgregory.net/rapid"
)

func TestPeaksMatchAScan(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		places, width := rapid.IntRange(1, 40).Draw(t, "places"), rapid.IntRange(1, 3).Draw(t, "width")
		peaks, rows := NewPeaks(places, width), make([]Row, places)
		anyRow := rapid.SliceOfN(rapid.Int64Range(0, 5), width, width)
		for range 60 {
			place := rapid.IntRange(0, places-1).Draw(t, "place")
			rows[place] = anyRow.Draw(t, "row")
			peaks.Set(place, rows[place])

			from, need := rapid.IntRange(0, places).Draw(t, "from"), anyRow.Draw(t, "need")
			want := slices.IndexFunc(rows[from:], func(row Row) bool { return row != nil && row.Covers(need) })
			if got, found := peaks.First(from, need); found != (want >= 0) || found && got != from+want {
				t.Fatalf("from %d, %v in %v: got %d, %t", from, need, rows, got, found)
			}
		}
	})
}
