package fair

import (
	"slices"

	"makespanner/internal/policy/yarn"
)

// Hadoop's defaults for node reservations.
const (
	// reservableSteps is the least container that may reserve, in increments.
	reservableSteps = 2
	// One application may reserve one node in so many.
	nodesPerReservation = 20
)

// A hold keeps a node for one container, which does not fit yet. The node serves
// nothing else meanwhile.
type hold struct {
	app  *app
	ask  *yarn.Ask
	node *yarn.Node
	// preempting says that victims are making room. Otherwise it is a reservation,
	// which is alone on its node.
	preempting bool
}

type nodeState struct {
	holds    []*hold
	listedIn int64 // the last tick that looked for victims here
}

func (n *nodeState) isReserved() bool { return len(n.holds) > 0 && !n.holds[0].preempting }

// mayReserve is for large containers of applications below their share.
func (s *scheduler) mayReserve(a *app, ask *yarn.Ask) bool {
	return s.isReservable(a, ask) && s.below(a.parent, a.used, a.share())
}

// isReservable is the part of mayReserve that other applications have no bearing on.
func (s *scheduler) isReservable(a *app, ask *yarn.Ask) bool {
	if s.below(a.parent, ask.Size, s.m.Step.Times(reservableSteps)) || len(a.holds)*nodesPerReservation >= len(s.nodes) {
		return false
	}
	reservations, preempting := a.holdsFor(ask)
	return reservations+preempting < ask.Count
}

func (a *app) holdsFor(ask *yarn.Ask) (reservations, preempting int32) {
	for _, h := range a.holds {
		if h.ask == ask && h.preempting {
			preempting++
		} else if h.ask == ask {
			reservations++
		}
	}
	return reservations, preempting
}

func (s *scheduler) hold(h *hold) {
	state := &s.nodes[h.node.ID]
	state.holds, h.app.holds = append(state.holds, h), append(h.app.holds, h)
	s.m.SetAside(h.node, false)
	s.countHold(h, h.ask.Size)
}

func (s *scheduler) drop(h *hold) {
	state := &s.nodes[h.node.ID]
	state.holds, h.app.holds = without(state.holds, h), without(h.app.holds, h)
	s.m.SetAside(h.node, false)
	s.countHold(h, h.ask.Size.Times(-1))
}

func (s *scheduler) countHold(h *hold, change yarn.Resource) {
	h.app.changed()
	if h.preempting {
		h.app.promised, h.app.parent.promised = h.app.promised.Plus(change), h.app.parent.promised.Plus(change)
		return
	}
	for q := h.app.parent; q != nil; q = q.parent {
		q.reserved = q.reserved.Plus(change)
		s.resample(q)
	}
}

// trimHolds leaves an ask no more holds than containers to come. Reservations go
// first, and the newest first.
func (s *scheduler) trimHolds(a *app, ask *yarn.Ask) {
	if len(a.holds) <= int(ask.Count) {
		return
	}
	reservations, preempting := a.holdsFor(ask)
	excess := reservations + preempting - ask.Count
	for _, kind := range [...]bool{false, true} {
		for i := len(a.holds) - 1; i >= 0 && excess > 0; i-- {
			if h := a.holds[i]; h.ask == ask && h.preempting == kind {
				s.drop(h)
				excess--
			}
		}
	}
}

// serveHolds fills the holds that now fit, and drops those that a limit forbids. It
// says whether that was the node's heartbeat.
func (s *scheduler) serveHolds(node *yarn.Node) (done bool) {
	state := &s.nodes[node.ID]
	for {
		at := slices.IndexFunc(state.holds, func(h *hold) bool { return !s.allows(h.app, h.ask) || s.m.Fits(h.ask, node) })
		if at < 0 {
			// Unless a limit may end a hold, nothing can happen here before a release.
			if len(state.holds) > 0 && !slices.ContainsFunc(state.holds, s.isLimited) {
				s.m.SetAside(node, true)
			}
			return done || len(state.holds) > 0
		}
		h := state.holds[at]
		if s.drop(h); s.allows(h.app, h.ask) {
			s.grant(h.app, h.ask, node)
			done = true
		}
	}
}

func (s *scheduler) isLimited(h *hold) bool {
	return h.ask.IsMaster || s.ceiling(h.app.parent) != s.m.Total
}

// allows says whether the limits leave room for one more of the ask's containers.
func (s *scheduler) allows(a *app, ask *yarn.Ask) bool {
	for q := a.parent; q != nil; q = q.parent {
		if !ask.Size.Within(q.max.Minus(q.used)) {
			return false
		}
	}
	return !ask.IsMaster || ask.Size.Within(s.masterRoom(a.parent))
}
