package explain

import (
	"math/rand/v2"
	"slices"
	"sort"

	"makespanner/internal/sim"
)

const (
	// exactBudget is the most times that an exact sweep may set a shape against a node: a few seconds' work.
	exactBudget = 150_000_000
	// sampleSize keeps the standard error of any share under 0.8 points.
	sampleSize = 4000
	// SampleSeed seeds every sample.
	SampleSeed = 1
)

// cost estimates the work of sweeping the spans: for as long as a kind of instance
// waits it follows every start and end, and first it looks at every node.
func (w *Waits) cost(spans []waitSpan) (cost int64) {
	events := func(until sim.Time) int64 {
		return int64(sort.Search(len(w.byStart), func(i int) bool { return w.placed(w.byStart[i]).Start >= until }) + w.endedBy(until-1))
	}
	followed := map[waiter]sim.Time{}
	for _, span := range spans {
		kind := w.waiterOf(span.task)
		from, known := followed[kind]
		if !known || from < span.from {
			from, cost = span.from, cost+int64(len(w.Nodes))
		}
		if from < span.to {
			followed[kind], cost = span.to, cost+events(span.to)-events(from)
		}
		if cost > w.budget {
			break
		}
	}
	return cost
}

// endedBy counts the placements that end at or before t.
func (w *Waits) endedBy(t sim.Time) int {
	byEnd := w.byEnd()
	return sort.Search(len(byEnd), func(i int) bool { return w.placed(byEnd[i]).End > t })
}

// sampleOf lays the spans end to end, cuts them into equal parts, and draws a microsecond from each.
func sampleOf(spans []waitSpan) []waitSpan {
	random, part := rand.NewPCG(SampleSeed, 0), lengthOf(spans)/sampleSize
	sample, passed := make([]waitSpan, sampleSize), 0.0
	for i := range sample {
		at := float64((float64(i) + float64(random.Uint64()>>11)/(1<<53)) * part)
		for len(spans) > 1 && passed+lengthOf(spans[:1]) <= at {
			passed, spans = passed+lengthOf(spans[:1]), spans[1:]
		}
		span := spans[0]
		span.from = min(span.from+sim.Time(at-passed), span.to-1)
		span.to = span.from + 1
		sample[i] = span
	}
	slices.SortFunc(sample, earlierSpan)
	return sample
}
