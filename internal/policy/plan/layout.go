package plan

import (
	"cmp"
	"slices"

	"makespanner/internal/sim"
	"makespanner/internal/sim/index"
)

// A layout is some of a job's stages in Graphene's virtual space: the empty
// cluster as one pool, with time open at both ends.
type layout struct {
	view    *sim.View
	stages  []stage
	subsets []subset

	space timeline
	spans []span // by stage; empty until it is placed
	whole span
}

type span struct{ start, end sim.Time }

func (s span) placed() bool   { return s.end > s.start }
func (s span) mirrored() span { return span{-s.end, -s.start} }

func (s span) with(more span) span {
	if !s.placed() {
		return more
	}
	return span{min(s.start, more.start), max(s.end, more.end)}
}

// layOut places the troublesome stages, and then the rest in the best of the four
// orders in which no stage finds both a parent and a child already placed.
func layOut(view *sim.View, stages []stage, subsets []subset) *layout {
	empty := &layout{
		view: view, stages: stages, subsets: subsets,
		space: newTimeline(view.Contended(), view.Capacity()), spans: make([]span, len(stages)),
	}
	core := empty.eitherWay(troublesome)
	withOthers := core.eitherWay(other)
	return shortest(
		withOthers.place(parent, backward).place(child, forward),
		withOthers.place(child, forward).place(parent, backward),
		core.place(child, forward).place(other, backward).place(parent, backward),
		core.place(parent, backward).place(other, forward).place(child, forward),
	)
}

func (l *layout) length() sim.Time { return l.whole.end - l.whole.start }

// shortest returns the first of the shortest.
func shortest(layouts ...*layout) *layout {
	return slices.MinFunc(layouts, func(a, b *layout) int { return cmp.Compare(a.length(), b.length()) })
}

func (l *layout) eitherWay(which subset) *layout {
	return shortest(l.place(which, forward), l.place(which, backward))
}

// place returns the layout with a subset added. Backward is forward in a mirror.
func (l *layout) place(which subset, way direction) *layout {
	if !slices.Contains(l.subsets, which) {
		return l
	}
	next := *l
	next.space, next.spans = l.space.clone(), slices.Clone(l.spans)
	if way == backward {
		next.mirror()
		defer next.mirror()
	}
	next.placeLongestFirst(which, way)
	return &next
}

func (l *layout) mirror() {
	l.space.mirror()
	l.whole = l.whole.mirrored()
	for i := range l.spans {
		l.spans[i] = l.spans[i].mirrored()
	}
}

// placeLongestFirst takes, again and again, the longest stage of the subset that
// follows none still to be placed.
func (l *layout) placeLongestFirst(which subset, way direction) {
	var ready index.Heap
	blockers := make([]int, len(l.stages))
	offer := func(i int) {
		if l.subsets[i] == which && blockers[i] == 0 {
			ready.Push(index.Entry{Key: index.Key{Rank: -int64(l.stages[i].length), Tie: int64(l.stages[i].task)}, Item: int32(i)})
		}
	}
	for i, s := range l.stages {
		for _, before := range s.links[way] {
			if l.subsets[before] == which {
				blockers[i]++
			}
		}
		offer(i)
	}
	for len(ready) > 0 && l.view.Context().Err() == nil {
		i := int(ready.Pop().Item)
		l.placeEarliest(i, way)
		for _, after := range l.stages[i].links[1-way] {
			blockers[after]--
			offer(after)
		}
	}
}

// placeEarliest places the stage's instances in waves, each as early as it fits.
func (l *layout) placeEarliest(i int, way direction) {
	s, start := &l.stages[i], l.whole.start
	for _, before := range s.links[way] {
		if l.spans[before].placed() {
			start = max(start, l.spans[before].end)
		}
	}
	shape := l.view.ShapeOf(s.task)
	demand, slots := l.view.Demand(shape), l.view.Shapes()[shape].Slots
	for left := l.view.Instances(s.task); left > 0; {
		start = l.space.earliest(start, s.length, demand, slots)
		wave := int32(1)
		if left > 1 { // a gang is one instance, so these have one slot each
			wave, _ = l.space.room(start, s.length, demand, left)
		}
		l.space.hold(start, start+s.length, demand, wave*slots)
		l.spans[i] = l.spans[i].with(span{start, start + s.length})
		left -= wave
	}
	l.whole = l.whole.with(l.spans[i])
}
