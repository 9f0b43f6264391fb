package fair

import (
	"container/heap"

	"makespanner/internal/policy/yarn"
	"makespanner/internal/sim"
)

// recheckDelay is how long after the kills Hadoop leaves a starved application
// alone: four heartbeats, and its waitTimeBeforeNextStarvationCheck.
const recheckDelay = 4*yarn.Heartbeat + 10*sim.Second

// hunger is how an application stands to its fair share, or a leaf to its minimum.
type hunger struct {
	starved, touched bool
	due              sim.Time      // when it may next preempt
	rested           sim.Time      // the earliest that could be, counted from the first heartbeat
	place            int           // in the timers, from 1; or 0
	promised         yarn.Resource // what victims are making room for
}

type preemptor struct {
	touched   []*member
	recounted bool // some leaf's runnable applications have changed
	timers    timers
	// tried is the starved members that have looked for victims since the last
	// change, and so need no timer.
	tried    []*member
	warnings []warning // oldest first
	warned   map[*yarn.Container]bool
	killing  bool
}

func (s *scheduler) touch(a *app) {
	if !s.Preemption {
		return
	}
	for _, m := range [...]*member{&a.member, &a.parent.member} {
		if !m.touched {
			m.touched, s.touched = true, append(s.touched, m)
		}
	}
}

// preempt finds victims for those whose timeouts have expired, and returns when it
// next has something to do.
func (s *scheduler) preempt() sim.Time {
	s.watch()
	next := sim.Never
	if float64(yarn.Dominant.Ratio(s.root.used, s.m.Total)) > float64(float32(s.UtilizationThreshold)) {
		search := victimSearch{scheduler: s}
		for len(s.timers) > 0 && s.timers[0].due <= s.m.Now() {
			m := heap.Pop(&s.timers).(*member)
			search.feed(m)
			m.due = s.m.Now() + s.WaitBeforeKill + recheckDelay
			m.rested, s.tried = m.due-s.m.Origin(), append(s.tried, m)
		}
		if len(s.timers) > 0 {
			next = s.timers[0].due
		}
		if search.promisedAny { // the room may be there already
			next = s.m.Now()
		}
	}
	for len(s.warnings) > 0 && s.warnings[0].container.Gone {
		s.warnings = s.warnings[1:]
	}
	if len(s.warnings) > 0 {
		next = min(next, s.warnings[0].due)
	}
	return next
}

// watch starts and stops the timers of those whose use, demand or share has changed.
func (s *scheduler) watch() {
	if len(s.touched) == 0 && !s.recounted {
		return
	}
	for _, m := range s.tried {
		if m.starved && m.place == 0 {
			heap.Push(&s.timers, m)
		}
	}
	for _, m := range s.touched {
		m.touched = false
		s.watchMember(m)
	}
	if s.recounted {
		s.watchShares(s.root)
	}
	s.tried, s.touched, s.recounted = s.tried[:0], s.touched[:0], false
}

func (s *scheduler) watchShares(q *queue) {
	if q.spec.isParent {
		for _, child := range q.children {
			if child.running > 0 {
				s.watchShares(child)
			}
		}
		return
	}
	if q.spec.fairTimeout == sim.Never {
		return
	}
	// A fifo leaf's share passes from one application to the next.
	if first := q.apps[0]; q.spec.policy == byArrival {
		if q.watchedFirst != nil {
			s.watchMember(&q.watchedFirst.member)
		}
		q.watchedFirst = first
		s.watchMember(&first.member)
	} else if share := q.appShare(); share != q.watchedShare {
		q.watchedShare = share
		for m := range merged(q.waiting, q.unstarted) {
			s.watchMember(m)
		}
	}
}

func (s *scheduler) watchMember(m *member) {
	leaf, timeout := m.leafAndTimeout()
	if timeout == sim.Never {
		return
	}
	starved := m.line != nil && s.below(leaf, m.used, m.owed())
	if starved && !m.starved {
		m.due = max(s.m.Now()+timeout, s.m.Origin()+m.rested)
		heap.Push(&s.timers, m)
	} else if !starved && m.place > 0 {
		heap.Remove(&s.timers, m.place-1)
	}
	m.starved = starved
}

func (m *member) leafAndTimeout() (*queue, sim.Time) {
	if m.app != nil {
		return m.parent, m.parent.spec.fairTimeout
	}
	return m.queue, m.queue.spec.minTimeout
}

// owed is what a member is starved below.
func (m *member) owed() yarn.Resource {
	if m.app != nil {
		return m.app.share().Scaled(float64(m.parent.spec.threshold)).Least(m.demand)
	}
	return m.min.Least(m.demand)
}

// timers is a heap of starved members. On a tie applications come first, since a
// leaf makes up only for what they have not.
type timers []*member

func (t timers) Len() int { return len(t) }

func (t timers) Less(i, j int) bool {
	a, b := t[i], t[j]
	switch {
	case a.due != b.due:
		return a.due < b.due
	case a.name != b.name: // an application has none
		return a.name < b.name
	}
	return a.start < b.start
}

func (t timers) Swap(i, j int) {
	t[i], t[j] = t[j], t[i]
	t[i].place, t[j].place = i+1, j+1
}

func (t *timers) Push(m any) {
	*t = append(*t, m.(*member))
	m.(*member).place = len(*t)
}

func (t *timers) Pop() any {
	m := (*t)[len(*t)-1]
	*t, m.place = (*t)[:len(*t)-1], 0
	return m
}
