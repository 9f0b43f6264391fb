package sim

import (
	"iter"

	"makespanner/internal/sim/index"
)

// An agenda holds attempts by their end, then by order of starting.
//
// Like instances start one after another and end together, so an entry stands for
// a whole stretch of placements: Rank is their end, Tie the first of them, and
// Item the one after the last.
type agenda struct {
	heap   index.Heap
	latest index.Entry // kept out of the heap while it may grow
}

// add takes an attempt that has the given number of placements.
func (a *agenda) add(attempt AttemptID, placements int, end Time) {
	if a.latest.Rank != int64(end) || a.latest.Item != int32(attempt) {
		a.close()
		a.latest.Key = index.Key{Rank: int64(end), Tie: int64(attempt)}
	}
	a.latest.Item = int32(attempt) + int32(placements)
}

func (a *agenda) close() {
	if a.latest.Tie < int64(a.latest.Item) {
		a.heap.Push(a.latest)
		a.latest.Tie = int64(a.latest.Item)
	}
}

// first returns the attempt that ends first. Its end is Never if there is none.
func (a *agenda) first() (AttemptID, Time) {
	if a.close(); len(a.heap) == 0 {
		return 0, Never
	}
	return AttemptID(a.heap[0].Tie), Time(a.heap[0].Rank)
}

// dropFirst removes the attempt that first returned, given how many placements it has.
func (a *agenda) dropFirst(placements int) {
	if a.heap[0].Tie += int64(placements); a.heap[0].Tie == int64(a.heap[0].Item) {
		a.heap.Pop()
	}
}

// awaited yields the attempts on the agenda, in no particular order.
func (e *engine) awaited() iter.Seq[AttemptID] {
	return func(yield func(AttemptID) bool) {
		e.endings.close()
		for _, stretch := range e.endings.heap {
			for attempt := AttemptID(stretch.Tie); attempt < AttemptID(stretch.Item); attempt += AttemptID(len(e.placementsOf(attempt))) {
				if !yield(attempt) {
					return
				}
			}
		}
	}
}
