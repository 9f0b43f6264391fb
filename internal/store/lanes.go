package store

import (
	"bytes"
	"cmp"
	"iter"
	"slices"
	"strconv"
	"strings"

	"makespanner/internal/sim"
)

const (
	// mostLanes is the most nodes that can be told apart on a Gantt chart.
	mostLanes = 256
	// Of more, a sample is drawn, with about as many placements as a chart holds.
	fewestSampled, mostSampled = 8, 48
	sampledPlacements          = 2000
)

// lanes is the nodes of a large cluster that its Gantt chart draws.
type lanes struct {
	Nodes []sim.NodeID `json:"nodes"` // counting from 0; nil for all
	Busy  int          `json:"busy"`  // how many ran anything
}

// Lanes returns the nodes that Placements keeps to, or nil for all. They are those that
// ran anything, of which it also returns the number, or an even sample of them and the last to end.
func (r *Result) Lanes() (nodes []sim.NodeID, busy int) { return r.lanes.Nodes, r.lanes.Busy }

func chooseLanes(nodes int, placements []sim.Placement) lanes {
	if nodes <= mostLanes {
		return lanes{}
	}
	used := make([]bool, nodes)
	for i := range placements {
		used[placements[i].Node] = true
	}
	var busy []sim.NodeID
	for node := range sim.NodeID(nodes) {
		if used[node] {
			busy = append(busy, node)
		}
	}
	if len(busy) <= mostLanes {
		return lanes{busy, len(busy)}
	}
	sample := make([]sim.NodeID, min(max(sampledPlacements*len(busy)/len(placements), fewestSampled), mostSampled))
	for i := range sample {
		sample[i] = busy[i*len(busy)/len(sample)]
	}
	last := slices.MaxFunc(placements, func(a, b sim.Placement) int { return cmp.Compare(a.End, b.End) }).Node
	if i, found := slices.BinarySearch(sample, last); !found {
		sample = slices.Insert(sample, i, last)
	}
	return lanes{sample, len(busy)}
}

func (l lanes) sampled() bool { return len(l.Nodes) < l.Busy }

// condition is true of the placements that are drawn. SQLite uses a partial index
// only for a query that repeats its condition, so the ids are spelled out.
func (l lanes) condition() string {
	if !l.sampled() {
		return "TRUE"
	}
	ids := make([]string, len(l.Nodes))
	for i, node := range l.Nodes {
		ids[i] = strconv.FormatInt(rowID(node), 10)
	}
	return "node_id IN (" + strings.Join(ids, ", ") + ")"
}

// index lets Placements find them.
func (l lanes) index() string {
	index := "CREATE INDEX placements_by_magnitude ON placements (" + magnitude + ", start_us)"
	if l.sampled() {
		index += " WHERE " + l.condition()
	}
	return index + ";"
}

// magnitudesOf gives 0 to the placements that are not drawn.
func (l lanes) magnitudesOf(placements []sim.Placement) []uint8 {
	magnitudes := make([]uint8, len(placements))
	var digits [20]byte
	for i := range placements {
		p := &placements[i]
		if _, drawn := slices.BinarySearch(l.Nodes, p.Node); drawn || !l.sampled() {
			magnitudes[i] = uint8(len(strconv.AppendInt(digits[:0], int64(p.End-p.Start), 10)))
		}
	}
	return magnitudes
}

// inIndexOrder yields the placements from a magnitude on. They are in order of starting, so a pass for each magnitude sorts them.
func inIndexOrder(magnitudes []uint8, least int) iter.Seq[int] {
	return func(yield func(int) bool) {
		for wanted := uint8(least); wanted <= topMagnitude+1; wanted++ {
			for i := 0; ; i++ {
				skipped := bytes.IndexByte(magnitudes[i:], wanted)
				if i += skipped; skipped < 0 {
					break
				}
				if !yield(i) {
					return
				}
			}
		}
	}
}

func (w *writer) writeIndex(placements []sim.Placement, magnitudes []uint8) {
	rows := w.Tree("placements_by_magnitude", "expression", "start_us", "rowid")
	for i := range inIndexOrder(magnitudes, 1) {
		rows.Add(int64(magnitudes[i]), int64(placements[i].Start), rowID(i))
	}
}
