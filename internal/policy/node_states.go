package policy

import (
	"cmp"
	"encoding/binary"
	"slices"

	"makespanner/internal/sim"
)

// nodeStates groups the nodes that are of one class and have the same free, so
// that one score serves them all. The closed nodes, where nothing fits, are one group.
type nodeStates struct {
	view   *sim.View
	all    []*nodeState
	byKey  map[string]*nodeState
	byNode []*nodeState

	key       []byte
	leftovers []sim.Amount
}

type nodeState struct {
	key       string
	place     int // in all
	class     *sim.NodeClass
	leftovers []sim.Amount // of the GPUs that are partly used, rising
	nodes     []sim.NodeID // falling, as the earliest comes and goes the most

	// What FGD has worked out so far.
	measured      bool
	fragmentation float64
	moves         map[sim.ShapeID]move
}

func newNodeStates(view *sim.View) *nodeStates {
	s := &nodeStates{view: view, byKey: map[string]*nodeState{}, byNode: make([]*nodeState, len(view.Nodes()))}
	for node := range slices.Backward(view.Nodes()) {
		s.update(sim.NodeID(node))
	}
	return s
}

// update files the node under its present state.
func (s *nodeStates) update(node sim.NodeID) {
	space, class := s.view.Space(node), s.view.Nodes()[node].Class
	s.leftovers = s.leftovers[:0]
	for _, left := range space.SharedGPUs() {
		if left%sim.Unit > 0 {
			s.leftovers = append(s.leftovers, left)
		}
	}
	slices.Sort(s.leftovers)
	if s.key = appendKey(s.key[:0], class, space.Free(), s.leftovers); space.Closed() {
		s.key = appendKey(s.key[:0], -1)
	}
	state := s.byKey[string(s.key)]
	if state == nil {
		state = &nodeState{key: string(s.key), place: len(s.all), class: &s.view.Classes()[class], leftovers: slices.Clone(s.leftovers)}
		s.byKey[state.key], s.all = state, append(s.all, state)
	}
	if old := s.byNode[node]; old != state {
		state.nodes, s.byNode[node] = slices.Insert(state.nodes, state.find(node), node), state
		if old != nil {
			s.leave(old, node)
		}
	}
}

func (s *nodeStates) leave(state *nodeState, node sim.NodeID) {
	at := state.find(node)
	if state.nodes = slices.Delete(state.nodes, at, at+1); len(state.nodes) == 0 {
		last := s.all[len(s.all)-1]
		s.all[state.place], last.place = last, state.place
		s.all = s.all[:len(s.all)-1]
		delete(s.byKey, state.key)
	}
}

func (s *nodeState) find(node sim.NodeID) int {
	at, _ := slices.BinarySearchFunc(s.nodes, node, func(a, b sim.NodeID) int { return cmp.Compare(b, a) })
	return at
}

func (s *nodeState) first() sim.NodeID { return s.nodes[len(s.nodes)-1] }

func (s *nodeState) after(node sim.NodeID) (sim.NodeID, bool) {
	if at := s.find(node); at > 0 {
		return s.nodes[at-1], true
	}
	return 0, false
}

// appendKey spells a number and some amounts as the key of a map.
func appendKey(key []byte, number int32, lists ...[]sim.Amount) []byte {
	key = binary.AppendVarint(key, int64(number))
	for _, amounts := range lists {
		for _, amount := range amounts {
			key = binary.AppendVarint(key, int64(amount))
		}
	}
	return key
}
