package fair

import (
	"cmp"
	"math"
	"slices"

	"makespanner/internal/policy/yarn"
	"makespanner/internal/sim"
)

type warning struct {
	container *yarn.Container
	due       sim.Time
}

// A victimSearch lasts for one tick, in which victims only become scarcer.
type victimSearch struct {
	*scheduler
	// candidates is the nodes on which an application has more than its share, and
	// hopeless how many of the first ones have failed a wish.
	candidates  []*yarn.Node
	hopeless    map[wish]int
	promisedAny bool
	// What is yet to be listed.
	next       *yarn.Container
	nextApps   []*app
	nextQueues []*queue
}

// A wish is for room, at the cost of at most so many masters.
type wish struct {
	size    yarn.Resource
	masters int
}

// feed makes room for as many whole containers as a member is starved of.
func (v *victimSearch) feed(m *member) {
	if v.hopeless == nil {
		v.hopeless, v.nextQueues = map[wish]int{}, v.queues
	}
	if v.candidate(0) == nil {
		return
	}
	lack := m.owed().Minus(m.used).Minus(m.promised).Memory
	if m.app != nil {
		v.feedApp(m.app, lack)
		return
	}
	for m := range merged(m.queue.waiting, m.queue.unstarted) {
		if lack = v.feedApp(m.app, lack); lack < v.m.Minimum.Memory {
			return
		}
	}
}

// feedApp returns the memory that is still lacking.
func (v *victimSearch) feedApp(a *app, lack int64) int64 {
	for _, ask := range a.Asks {
		if ask.IsMaster && !v.allows(a, ask) {
			continue
		}
		for _, count := a.holdsFor(ask); count < ask.Count && ask.Size.Memory <= lack && v.makeRoom(a, ask); count++ {
			lack -= ask.Size.Memory
		}
	}
	return lack
}

// candidate returns nil past the last one. It lists no more than it must, for the
// first few usually do.
func (v *victimSearch) candidate(at int) *yarn.Node {
	for at == len(v.candidates) {
		switch {
		case v.next != nil:
			if state := &v.nodes[v.next.Node.ID]; state.listedIn != v.tick {
				state.listedIn, v.candidates = v.tick, append(v.candidates, v.next.Node)
			}
			v.next = v.next.Older
		case len(v.nextApps) > 0:
			if a := v.nextApps[0]; a.Newest != nil && v.canSpare(a, v.m.Minimum) {
				v.next = a.Newest
			}
			v.nextApps = v.nextApps[1:]
		case len(v.nextQueues) > 0:
			if q := v.nextQueues[0]; !q.spec.protected && q.used != (yarn.Resource{}) {
				v.nextApps = q.apps
			}
			v.nextQueues = v.nextQueues[1:]
		default:
			return nil
		}
	}
	return v.candidates[at]
}

// canSpare says whether an application would still have its share without so much.
func (s *scheduler) canSpare(a *app, size yarn.Resource) bool {
	return !a.parent.spec.protected && !s.below(a.parent, a.used.Minus(a.warned).Minus(size), a.share())
}

// makeRoom warns enough victims on one node for one container, and holds the node.
// It passes over nodes that others have reserved.
func (v *victimSearch) makeRoom(a *app, ask *yarn.Ask) bool {
	for _, masters := range [...]int{0, 1, math.MaxInt} {
		w := wish{ask.Size, masters}
		for _, h := range a.holds {
			if !h.preempting && h.ask == ask && v.clear(a, ask, h.node, w) {
				return true
			}
		}
		first := v.hopeless[w]
		at, isSkipping := first, true
		for ; v.candidate(at) != nil; at++ {
			node := v.candidates[at]
			if !v.m.CouldFit(ask, node) {
				isSkipping = false // it may suit another ask of this size
			} else if !node.Closed && !v.nodes[node.ID].isReserved() && v.clear(a, ask, node, w) {
				break
			} else if isSkipping {
				first = at + 1
			}
		}
		if v.hopeless[w] = first; at < len(v.candidates) {
			return true
		}
	}
	return false
}

func (v *victimSearch) clear(a *app, ask *yarn.Ask, node *yarn.Node, w wish) bool {
	victims, enough := v.victimsOn(node, a, w)
	if !enough {
		return false
	}
	for _, c := range victims {
		owner := v.apps[c.Ask.App.Job]
		owner.warned, v.warned[c] = owner.warned.Plus(c.Ask.Size), true
		v.warnings = append(v.warnings, warning{c, v.m.Now() + v.WaitBeforeKill})
		v.logPreemption(owner, c, false)
	}
	if state := &v.nodes[node.ID]; state.isReserved() {
		v.drop(state.holds[0])
	}
	v.hold(&hold{app: a, ask: ask, node: node, preempting: true})
	v.trimHolds(a, ask)
	v.promisedAny = true
	return true
}

// victimsOn takes the newest containers first, and masters last.
func (v *victimSearch) victimsOn(node *yarn.Node, starved *app, w wish) (victims []*yarn.Container, enough bool) {
	room := node.Free()
	for _, h := range v.nodes[node.ID].holds {
		if h.preempting {
			room = room.Minus(h.ask.Size)
		}
	}
	var spare []*yarn.Container
	for _, c := range node.Containers {
		if owner := v.apps[c.Ask.App.Job]; v.warned[c] {
			room = room.Plus(c.Ask.Size)
		} else if owner != starved && v.canSpare(owner, c.Ask.Size) {
			spare = append(spare, c)
		}
	}
	slices.SortFunc(spare, func(a, b *yarn.Container) int { return cmp.Compare(b.Number, a.Number) })
	for _, isMaster := range [...]bool{false, true} {
		for _, c := range spare {
			if c.Ask.IsMaster != isMaster || w.size.Within(room) || isMaster && w.masters == 0 {
				continue
			}
			loss := c.Ask.Size
			for _, other := range victims {
				if other.Ask.App == c.Ask.App {
					loss = loss.Plus(other.Ask.Size)
				}
			}
			if v.canSpare(v.apps[c.Ask.App.Job], loss) {
				if victims, room = append(victims, c), room.Plus(c.Ask.Size); isMaster {
					w.masters--
				}
			}
		}
	}
	return victims, w.size.Within(room)
}

func (s *scheduler) killDue() {
	s.killing = true
	for ; len(s.warnings) > 0 && s.warnings[0].due <= s.m.Now(); s.warnings = s.warnings[1:] {
		c := s.warnings[0].container
		s.m.Kill(c)
		s.unwarn(c) // the manager may have spared it
	}
	s.killing = false
}

// noteRelease counts as killed whatever goes with a victim: the rest of its gang,
// or of its master's application.
func (s *scheduler) noteRelease(a *app, c *yarn.Container) {
	if s.unwarn(c); s.killing {
		s.logPreemption(a, c, true)
	}
}

func (s *scheduler) unwarn(c *yarn.Container) {
	if s.warned[c] {
		a := s.apps[c.Ask.App.Job]
		a.warned = a.warned.Minus(c.Ask.Size)
		delete(s.warned, c)
	}
}

func (s *scheduler) logPreemption(a *app, c *yarn.Container, killed bool) {
	if log := s.m.Log; log != nil {
		log.Preemptions = append(log.Preemptions, yarn.Preemption{At: s.m.Now(), Queue: a.parent.index, Job: a.Job, Size: c.Ask.Size, Killed: killed})
	}
}
