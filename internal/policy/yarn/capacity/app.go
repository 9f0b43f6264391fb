package capacity

import (
	"fmt"
	"slices"

	"makespanner/internal/policy/yarn"
)

// An app is an admitted application. It is held while a limit on parallel
// applications stops it, then inactive while a limit on masters does, then active.
type app struct {
	*yarn.App
	queue           *queue
	user            *user
	held, active    bool
	pending         []yarn.Resource // by partition
	masterPartition int
	rank            int64 // the memory that it uses, under fair ordering
	claims          []*claim
	// homeless says that only shared partitions have nodes for some of its requests.
	homeless bool
	// offersSince is the count of offers at which it began to miss them.
	offersSince int64
}

// Submitted implements yarn.Scheduler.
func (s *Scheduler) Submitted(submitted *yarn.App) error {
	a := &app{App: submitted, pending: make([]yarn.Resource, len(s.m.Partitions))}
	q, err := s.place(a)
	if err == nil {
		a.Queue, a.queue = q.path, q
		err = s.admit(a)
	}
	if err != nil {
		return fmt.Errorf("its application was refused: %w", err)
	}
	s.apps[a.Job] = a
	s.present++
	s.join(a, q)
	return nil
}

func (s *Scheduler) place(a *app) (*queue, error) {
	if name := s.m.View().ReservationOf(a.Job); name != "" {
		return s.planner.placeBooked(name)
	}
	path, err := s.config.place(a.User, a.Wanted)
	return s.planner.placeUnbooked(s.byPath[path]), err
}

// join puts an application in a leaf, with whatever it holds and asks for.
func (s *Scheduler) join(a *app, q *queue) {
	if a.Queue, a.queue, a.user = q.path, q, q.users[a.User]; a.user == nil {
		a.user = &user{weight: q.weightOf(a.User), shares: make([]userShare, len(q.shares))}
		for p := range a.user.shares {
			a.user.shares[p].user = a.user
		}
		q.users[a.User], q.weight = a.user, q.weight+a.user.weight
	}
	q.joined, q.present = append(q.joined, a), q.present+1
	s.recount(q, a.user, 1, 0, 0)
	s.carry(a, 1)
	switch {
	case a.Newest != nil: // it has been moved, and runs on
		s.countParallel(a, 1)
		s.setActive(a, true)
	case s.mayRun(a):
		s.enqueue(a)
	default:
		a.held, s.held = true, append(s.held, a)
	}
}

func (q *queueConfig) weightOf(user string) float64 {
	if weight, has := q.userWeights[user]; has {
		return float64(weight)
	}
	return 1
}

// leave undoes join.
func (s *Scheduler) leave(a *app) {
	q := a.queue
	for len(a.claims) > 0 {
		s.unreserve(a.claims[0].nodes[0])
	}
	if !a.held {
		s.countParallel(a, -1)
	}
	switch {
	case a.held:
		a.held, s.held = false, slices.DeleteFunc(s.held, func(other *app) bool { return other == a })
	case a.active:
		s.setActive(a, false)
	default:
		q.inactive = without(q.inactive, a, compareFIFO)
		s.recount(q, a.user, 0, -1, 0)
	}
	s.carry(a, -1)
	if s.recount(q, a.user, -1, 0, 0); a.user.apps == 0 {
		delete(q.users, a.User)
		q.weight -= a.user.weight
	}
	if a.queue, q.present = nil, q.present-1; len(q.joined) > 2*q.present {
		q.prune()
	}
}

// prune forgets the applications that have left the leaf.
func (q *queue) prune() {
	q.joined = slices.DeleteFunc(q.joined, func(a *app) bool { return a.queue != q })
}

// apps returns a leaf's applications in fifo order, which is seldom needed.
func (q *queue) apps() []*app {
	q.prune()
	slices.SortFunc(q.joined, compareFIFO)
	return q.joined
}

// carry adds an application's containers and requests to its queue's, or takes them away.
func (s *Scheduler) carry(a *app, sign int64) {
	for c := a.Newest; c != nil; c = c.Older {
		s.charge(a, c.Node.Partition, c.Ask.Size.Times(sign), yarn.Resource{})
	}
	for p, pending := range a.pending {
		if pending != (yarn.Resource{}) {
			s.addPending(a.queue.shares[p], pending.Times(sign))
		}
	}
}

// Finished implements yarn.Scheduler.
func (s *Scheduler) Finished(finished *yarn.App) {
	a := s.apps[finished.Job]
	q := a.queue
	s.leave(a)
	s.apps[a.Job] = nil
	s.present--
	s.releaseHeld()
	if s.config.root != nil || a.Master != (yarn.Resource{}) {
		s.activate(q)
	}
}

func (s *Scheduler) releaseHeld() {
	s.held = slices.DeleteFunc(s.held, func(next *app) bool {
		if next.held = !s.mayRun(next); !next.held {
			s.enqueue(next)
		}
		return !next.held
	})
}

// Asked implements yarn.Scheduler.
func (s *Scheduler) Asked(ask *yarn.Ask, change int32) {
	a := s.apps[ask.App.Job]
	p, amount := s.partitionOf(a, ask), ask.Size.Times(int64(change))
	before := a.pending[p]
	a.pending[p] = before.Plus(amount)
	s.addPending(a.queue.shares[p], amount)
	if a.active {
		s.addUserPending(a, p, amount, before == yarn.Resource{} || a.pending[p] == yarn.Resource{})
	}
	if ask.Count == 0 {
		for c := a.claimOf(ask); c != nil && len(c.nodes) > 0; {
			s.unreserve(c.nodes[0])
		}
	}
}

func (s *Scheduler) addPending(leaf *share, amount yarn.Resource) {
	for sh := leaf; sh != nil; sh = sh.parent {
		sh.pending = sh.pending.Plus(amount)
	}
	s.changed(leaf)
}

// addUserPending is for an active application. All says that the amount is its
// first request in the partition, or its last.
func (s *Scheduler) addUserPending(a *app, partition int, amount yarn.Resource, all bool) {
	us := &a.user.shares[partition]
	if us.pending = us.pending.Plus(amount); !all {
		return
	}
	asking := amount.Memory > 0
	s.list(a, partition, asking)
	s.recount(a.queue, a.user, 0, 0, -firstIf(asking))
	if partition == 0 {
		a.offersSince = s.offersAt(0)
	}
}

// Released implements yarn.Scheduler.
func (s *Scheduler) Released(c *yarn.Container) {
	a := s.apps[c.Ask.App.Job]
	s.charge(a, c.Node.Partition, c.Ask.Size.Times(-1), yarn.Resource{})
	s.rerank(a)
	if s.reservations[c.Node.ID] != nil {
		s.due = append(s.due, c.Node.ID)
	}
}

// rerank keeps an application in its place under fair ordering.
func (s *Scheduler) rerank(a *app) {
	if !a.queue.fair {
		return
	}
	list := func(asking bool) {
		for p, pending := range a.pending {
			if a.active && pending != (yarn.Resource{}) {
				s.list(a, p, asking)
			}
		}
	}
	list(false)
	a.rank = a.Used.Memory
	list(true)
}

// partitionOf is where a request belongs. A label that is no node's first names no
// partition, and only narrows the choice of nodes.
func (s *Scheduler) partitionOf(a *app, ask *yarn.Ask) int {
	label := ask.Label
	if label == "" {
		label = a.queue.defaultLabel
	}
	if label == "" {
		return 0
	}
	return max(0, s.m.PartitionOf(label))
}
