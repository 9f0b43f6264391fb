package store

import (
	"cmp"
	"slices"

	"makespanner/internal/sim"
)

// fanOut is how many steps make a block of level 1, and how many blocks make
// one of the next level.
const fanOut = 16

// A span sums up a series over an interval. One that takes no time is empty.
type span struct {
	start, end sim.Time
	min, max   int64
	mean       float64
}

func stepSpan(start, end sim.Time, value int64) span {
	return span{start, end, value, value, float64(value)}
}

func (s span) length() sim.Time { return s.end - s.start }

// join returns the span of s and the one that follows it.
func (s span) join(next span) span {
	if next.length() == 0 {
		return s
	}
	if s.length() == 0 {
		return next
	}
	weight := float64(next.length()) / float64(next.end-s.start)
	// The conversion keeps the compiler from fusing the multiply and the add.
	return span{s.start, next.end, min(s.min, next.min), max(s.max, next.max), s.mean + float64(weight*(next.mean-s.mean))}
}

// topLevel is the lowest level that has at most fanOut blocks. Steps are level 0.
func topLevel(steps int) (level int) {
	for ; steps > fanOut; level++ {
		steps = (steps + fanOut - 1) / fanOut
	}
	return level
}

// A rollup is a series that is yet to be summed up.
type rollup struct {
	series string
	steps  *sim.Steps
	value  func(step int) int64
}

// rollUp notes a series for writeRollups.
func (w *writer) rollUp(series string, steps *sim.Steps, value func(step int) int64) {
	w.rollups = append(w.rollups, rollup{series, steps, value})
}

func (w *writer) writeRollups() {
	slices.SortFunc(w.rollups, func(a, b rollup) int { return cmp.Compare(a.series, b.series) })
	var blocks []span
	for _, r := range w.rollups {
		blocks = w.writeRollup(r, blocks)
	}
}

// writeRollup builds each level in place of the last, in a buffer that it returns for the next series.
func (w *writer) writeRollup(r rollup, blocks []span) []span {
	rows := w.Tree("rollups", "series", "level", "block", "start_us", "end_us", "min", "mean", "max")
	steps, value := r.steps, r.value
	count := len(steps.End)
	part := func(step int) span {
		if step == 0 {
			return stepSpan(steps.Start, steps.End[0], value(0))
		}
		return stepSpan(steps.End[step-1], steps.End[step], value(step))
	}
	for level := range topLevel(len(steps.End)) {
		size := (count + fanOut - 1) / fanOut
		blocks = slices.Grow(blocks[:0], size)[:size]
		for i := range blocks {
			var b span
			for j := i * fanOut; j < min((i+1)*fanOut, count); j++ {
				b = b.join(part(j))
			}
			if blocks[i] = b; b.length() > 0 {
				rows.Add(r.series, int64(level+1), int64(i), int64(b.start), int64(b.end), b.min, b.mean, b.max)
			}
		}
		below := blocks
		count, part = size, func(i int) span { return below[i] }
	}
	return blocks
}
