package sim

import (
	"cmp"
	"slices"
	"testing"

	"pgregory.net/rapid"
)

func TestAgendaGivesAttemptsByEndThenStart(t *testing.T) {
	type attempt struct {
		id         AttemptID
		placements int
		end        Time
	}
	rapid.Check(t, func(t *rapid.T) {
		var a agenda
		var want []attempt
		var next AttemptID
		for range 100 {
			if rapid.IntRange(0, 2).Draw(t, "action") > 0 {
				// A master's placement leaves a gap.
				next += rapid.SampledFrom([]AttemptID{0, 0, 0, 1}).Draw(t, "gap")
				added := attempt{next, rapid.IntRange(1, 3).Draw(t, "placements"), Time(rapid.IntRange(0, 2).Draw(t, "end"))}
				a.add(added.id, added.placements, added.end)
				want, next = append(want, added), next+AttemptID(added.placements)
				continue
			}
			slices.SortStableFunc(want, func(a, b attempt) int { return cmp.Compare(a.end, b.end) })
			switch id, end := a.first(); {
			case len(want) == 0 && end != Never:
				t.Fatalf("an empty agenda has an ending at %v s", end)
			case len(want) == 0:
			case id != want[0].id || end != want[0].end:
				t.Fatalf("got attempt %d at %v s, want %+v", id, end, want[0])
			default:
				a.dropFirst(want[0].placements)
				want = want[1:]
			}
		}
	})
}
