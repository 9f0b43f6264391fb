package policy

import "makespanner/internal/sim"

// A staleSet lists what an index has to file anew. That is put off until a search
// needs it, which is often after several changes.
type staleSet[ID ~int32] struct {
	ids []ID
	has []bool // by id
}

func newStaleSet[ID ~int32](size int) staleSet[ID] { return staleSet[ID]{has: make([]bool, size)} }

func (s *staleSet[ID]) add(id ID) {
	if !s.has[id] {
		s.has[id], s.ids = true, append(s.ids, id)
	}
}

// drain empties the set. The result lasts until the next add.
func (s *staleSet[ID]) drain() []ID {
	ids := s.ids
	for _, id := range ids {
		s.has[id] = false
	}
	s.ids = ids[:0]
	return ids
}

// eachChangedNode visits, perhaps several times, each node that has been freed,
// opened or closed since the last round.
func eachChangedNode(view *sim.View, round *sim.Round, visit func(sim.NodeID)) {
	for _, attempt := range round.Ended {
		for slice := range view.Slices(attempt) {
			visit(slice.Node)
		}
	}
	for _, node := range round.Changed {
		visit(node)
	}
}
