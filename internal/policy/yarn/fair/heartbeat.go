package fair

import (
	"math"

	"makespanner/internal/policy/yarn"
	"makespanner/internal/sim"
)

// An outcome is what came of offering a node.
type outcome int

const (
	declined outcome = iota
	granted
	reserved
)

// heartbeats offers each node in turn. A declined offer shows how much a node must
// have free to be of use, and limits only tighten as a tick goes on: so nodes with
// less are passed over, and the tick ends when nothing could be served anywhere.
func (s *scheduler) heartbeats() {
	for partition := range s.m.Partitions {
		for from := sim.NodeID(0); s.root.asks(); {
			need := s.m.Minimum
			if s.root.needTick == s.tick {
				need = s.root.need
			}
			node := s.m.NextNode(partition, from, need)
			if node == nil {
				break
			}
			s.heartbeat(node)
			from = node.ID + 1
		}
	}
}

func (s *scheduler) heartbeat(node *yarn.Node) {
	if s.serveHolds(node) {
		return
	}
	free := node.Free()
	for count := 1; s.offer(s.root, node, unbounded) == granted && s.AssignMultiple; count++ {
		taken := free.Minus(node.Free())
		if count == s.MaxAssign || s.MaxAssign == 0 && !taken.Within(free.Scaled(0.5)) || !s.m.Minimum.Within(node.Free()) {
			return
		}
	}
}

// offer descends to the first application that takes the node. Room is what the
// maximums above leave. If all decline, it sets the queue's need.
func (s *scheduler) offer(q *queue, node *yarn.Node, room yarn.Resource) outcome {
	if q.needTick == s.tick && !q.need.Within(node.Free()) {
		return declined
	}
	room = room.Least(q.max.Minus(q.used))
	need := unbounded
	if q.spec.isParent {
		for child := range q.waiting.all {
			if result := s.offer(child.queue, node, room); result != declined {
				return result
			}
			need = need.Least(child.queue.need)
		}
	} else if result := s.offerToApps(q, node, room, &need); result != declined {
		return result
	}
	q.need, q.needTick = need, s.tick
	return declined
}

func (s *scheduler) offerToApps(leaf *queue, node *yarn.Node, room yarn.Resource, need *yarn.Resource) outcome {
	a, ask := s.taker(leaf.waiting, node, room, need)
	if len(leaf.unstarted) > 0 {
		other, master := s.taker(leaf.unstarted, node, room.Least(s.masterRoom(leaf)), need)
		if a == nil || other != nil && compare(&other.member, &a.member) < 0 {
			a, ask = other, master
		}
	}
	switch {
	case a == nil:
		return declined
	case s.m.Fits(ask, node):
		s.grant(a, ask, node)
		return granted
	default:
		s.hold(&hold{app: a, ask: ask, node: node})
		return reserved
	}
}

// A gist is what it takes to tell that a stretch of applications declines a node.
type gist struct {
	least, most yarn.Resource // of their asks
	// Of those with a reservable ask, leanest is the least use, and oldest the first start.
	leanest yarn.Resource
	oldest  int64
}

const noneReservable = math.MaxInt64

// taker returns the line's first ask, within the room, that fits on the node or may
// reserve it. It lowers the need to that of those which it passes.
func (s *scheduler) taker(l line, node *yarn.Node, room yarn.Resource, need *yarn.Resource) (*app, *yarn.Ask) {
	for _, part := range l {
		if g := &part.gist; part.hasGist {
			if !g.least.Within(room) {
				continue
			}
			if g.most.Within(room) && !s.m.Calculator.FitsIn(g.least, node.Free()) && !s.anyMayReserve(part) {
				*need = need.Least(g.least)
				continue
			}
		}
		for _, m := range part.members {
			for _, ask := range m.app.Asks {
				switch {
				case !ask.Size.Within(room):
				case s.m.Fits(ask, node):
					return m.app, ask
				case !s.mayReserve(m.app, ask):
					*need = need.Least(ask.Size)
				case s.m.CouldFit(ask, node):
					return m.app, ask
				default:
					*need = s.m.Minimum
				}
			}
		}
		if !part.hasGist {
			part.gist, part.hasGist = s.gistOf(part.members), true
		}
	}
	return nil, nil
}

func (s *scheduler) gistOf(apps []*member) gist {
	g := gist{least: unbounded, leanest: unbounded, oldest: noneReservable}
	for _, m := range apps {
		for _, ask := range m.app.Asks {
			if g.least, g.most = g.least.Least(ask.Size), g.most.Greatest(ask.Size); s.isReservable(m.app, ask) {
				g.leanest, g.oldest = g.leanest.Least(m.used), min(g.oldest, m.start)
			}
		}
	}
	return g
}

// anyMayReserve errs only toward yes.
func (s *scheduler) anyMayReserve(part *stretch) bool {
	if part.gist.oldest == noneReservable {
		return false
	}
	leaf := part.members[0].parent
	return (leaf.spec.policy != byArrival || part.gist.oldest == leaf.apps[0].start) && s.below(leaf, part.gist.leanest, leaf.appShare())
}

func (s *scheduler) grant(a *app, ask *yarn.Ask, node *yarn.Node) {
	if ask.IsMaster {
		a.parent.masters, s.masters = a.parent.masters.Plus(ask.Size), s.masters.Plus(ask.Size)
	}
	s.m.Grant(ask, node)
}
