package monitor

import (
	"iter"
	"sort"

	"makespanner/internal/analysis"
	"makespanner/internal/sim"
)

// blockSize is how many placements a search for those that are running can skip at once.
const blockSize = 16

// An Index finds what each node of a replay was doing at any time.
type Index struct {
	analysis.Outline

	replay  *analysis.Replay
	order   []int32 // the placements, by node and then by start
	starts  []int32 // where each node's begin in order; one more than there are nodes
	blocks  []span  // from the first start to the last end of each block of order
	changes [][]sim.NodeChange
}

type span struct{ from, to sim.Time }

type indexKey struct{}

// IndexOf returns the replay's index, which is built once.
func IndexOf(r *analysis.Replay) *Index {
	return r.Derived(indexKey{}, func() any { return newIndex(r) }).(*Index)
}

func newIndex(r *analysis.Replay) *Index {
	p, placements := r.Problem, r.Result.Placements
	x := &Index{
		replay: r, order: make([]int32, len(placements)), starts: make([]int32, len(p.Nodes)+1),
		blocks: make([]span, len(placements)/blockSize+1), changes: make([][]sim.NodeChange, len(p.Nodes)),
	}
	for i := range placements {
		x.starts[placements[i].Node]++
	}
	for node := range p.Nodes {
		x.starts[node+1] += x.starts[node]
	}
	for i := range x.blocks {
		x.blocks[i] = span{sim.Never, -sim.Never}
	}
	for i := len(placements) - 1; i >= 0; i-- {
		placed := &placements[i]
		x.starts[placed.Node]--
		x.order[x.starts[placed.Node]] = int32(i)
		block := &x.blocks[x.starts[placed.Node]/blockSize]
		*block = span{min(block.from, placed.Start), max(block.to, placed.End)}
	}
	for _, change := range r.Result.NodeChanges {
		x.changes[change.Node] = append(x.changes[change.Node], change)
	}
	if r.Archive != nil {
		x.Outline = r.Archive.Outline()
	} else {
		x.Outline = analysis.OutlineOf(p)
	}
	return x
}

// Placements returns the node's, as indexes of Result.Placements, in order of starting.
func (x *Index) Placements(node sim.NodeID) []int32 { return x.order[x.starts[node]:x.starts[node+1]] }

// Changes returns the node's changes of state, in order of time.
func (x *Index) Changes(node sim.NodeID) []sim.NodeChange { return x.changes[node] }

// stays yields those on the nodes that end after from and have started by to. Each overwrites the last.
func (x *Index) stays(nodes []sim.NodeID, from, to sim.Time) iter.Seq[*analysis.Stay] {
	if x.replay.Archive != nil {
		return x.replay.Archive.Stays(nodes, from, to)
	}
	p, placements := x.replay.Problem, x.replay.Result.Placements
	return func(yield func(*analysis.Stay) bool) {
		stay := analysis.NewStay(len(p.Resources))
		offer := func(placed *sim.Placement) (more bool) {
			if placed.End <= from {
				return true
			}
			stay.Set(p, placed)
			return yield(stay)
		}
		if from < to && len(nodes) > len(p.Nodes)/8 { // in the order of memory, it is quicker to pass over the others
			chosen := make([]bool, len(p.Nodes))
			for _, node := range nodes {
				chosen[node] = true
			}
			for i := 0; i < len(placements) && placements[i].Start <= to; i++ {
				if chosen[placements[i].Node] && !offer(&placements[i]) {
					break
				}
			}
			return
		}
		for _, node := range nodes {
			for i := x.starts[node]; i < x.starts[node+1]; i++ {
				if block := x.blocks[i/blockSize]; to < block.from || from >= block.to {
					i += blockSize - 1 - i%blockSize
					continue
				}
				if placed := &placements[x.order[i]]; placed.Start > to {
					break
				} else if !offer(placed) {
					return
				}
			}
		}
	}
}

// known keeps the time before the end of a live run's snapshot, where what is running seems to end.
func (x *Index) known(at sim.Time) sim.Time {
	if x.replay.Live {
		return min(at, x.replay.Until-1)
	}
	return at
}

// State returns the node's state at the time, and since when it has been in it.
func (x *Index) State(node sim.NodeID, at sim.Time) (state sim.NodeState, since sim.Time) {
	changes, at := x.changes[node], max(x.known(at), x.Begin)
	later := sort.Search(len(changes), func(i int) bool { return changes[i].At > at })
	if later == 0 {
		return sim.NodeRunning, x.Begin
	}
	return changes[later-1].State, changes[later-1].At
}
