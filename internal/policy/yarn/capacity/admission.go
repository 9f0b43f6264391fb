package capacity

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"makespanner/internal/policy/yarn"
)

// admit says why the application's queue will not take it, or could never serve it.
func (s *Scheduler) admit(a *app) error {
	q := a.queue
	switch u := q.users[a.User]; {
	case q.stopped:
		return fmt.Errorf("queue %s is stopped", q.path)
	case s.present >= s.config.maxApps:
		return fmt.Errorf("the cluster already has its maximum-applications, %d", s.config.maxApps)
	case int64(q.present) >= q.appLimit:
		return fmt.Errorf("queue %s already has its maximum-applications, %d", q.path, q.appLimit)
	case q.appLimitOfUser == 0 || u != nil && int64(u.apps) >= q.appLimitOfUser:
		return fmt.Errorf("its user already has the %d applications that queue %s allows each", q.appLimitOfUser, q.path)
	}
	for ask := range s.m.Needs(a.App) {
		if err := s.whyNever(a, ask); err != nil {
			return err
		}
	}
	return nil
}

func (s *Scheduler) whyNever(a *app, ask *yarn.Ask) error {
	q, p := a.queue, s.partitionOf(a, ask)
	leaf, label := q.shares[p], s.m.Partitions[p].Label
	if ask.IsMaster {
		a.masterPartition = p
	}
	switch {
	case exceeds(ask.Size, q.maxAllocation):
		return fmt.Errorf("it asks for a container above the maximum-allocation of queue %s", q.path)
	case !leaf.reaches:
		return fmt.Errorf("queue %s has no access to the label %s", q.path, label)
	case ask.Label == "" && label != q.defaultLabel:
		return fmt.Errorf("no node has the label %s, the default of queue %s", q.defaultLabel, q.path)
	}
	// All but the last of the containers that it must hold at once have to stay within the user limit.
	need := ask.Size.Times(int64(s.m.Slots(ask)))
	if !ask.IsMaster && a.masterPartition == p {
		need = need.Plus(a.Master)
	}
	limit := s.weighted(s.calculator.RoundUp(s.userCap(leaf.widest()), s.m.Minimum), &user{weight: q.weightOf(a.User)})
	var err error
	switch {
	case !s.couldFit(ask, p):
		err = errors.New("no node of its partition can hold one of its containers")
	case s.m.Short():
	case !s.calculator.FitsIn(need, leaf.ceiling):
		err = fmt.Errorf("it needs more at once than the maximum-capacity of queue %s", q.path)
	case s.calculator.Compare(s.m.Partitions[p].Total, need.Minus(ask.Size), limit) > 0:
		err = fmt.Errorf("it needs more at once than the user-limit-factor of queue %s allows", q.path)
	}
	if err != nil && p == 0 && s.mayBorrow(ask) && slices.ContainsFunc(s.shared, func(p int) bool { return s.couldFit(ask, p) }) {
		a.homeless = true
		return nil
	}
	return err
}

func (s *Scheduler) couldFit(ask *yarn.Ask, partition int) bool {
	return slices.ContainsFunc(s.partitions[partition].samples, func(node *yarn.Node) bool { return s.m.CouldFit(ask, node) })
}

// mayBorrow keeps masters off shared partitions, as Hadoop does, unless there is
// no file to give them a label.
func (s *Scheduler) mayBorrow(ask *yarn.Ask) bool { return !ask.IsMaster || s.config.root == nil }

// mayRun checks the limits on parallel applications.
func (s *Scheduler) mayRun(a *app) bool {
	for q := a.queue; q != nil; q = q.parent {
		if q.running >= q.maxParallel {
			return false
		}
	}
	limit, has := s.config.userMaxParallel[a.User]
	if !has {
		limit = s.config.maxParallel
	}
	return s.running[a.User] < limit
}

func (s *Scheduler) countParallel(a *app, change int64) {
	s.running[a.User] += change
	for q := a.queue; q != nil; q = q.parent {
		q.running += change
	}
}

// enqueue is for an application that mayRun.
func (s *Scheduler) enqueue(a *app) {
	s.countParallel(a, 1)
	if a.Master == (yarn.Resource{}) {
		s.setActive(a, true)
		return
	}
	a.queue.inactive = with(a.queue.inactive, a, compareFIFO)
	s.recount(a.queue, a.user, 0, 1, 0)
	s.activate(a.queue)
}

// activate starts the applications whose masters are within the queue's limit and
// their user's. The first of a queue, and of a user, always is.
func (s *Scheduler) activate(q *queue) {
	if s.config.root == nil {
		s.activateOpen()
		return
	}
	var leaf *share
	var limit yarn.Resource
	q.inactive = slices.DeleteFunc(q.inactive, func(a *app) bool {
		if leaf != q.shares[a.masterPartition] {
			leaf = q.shares[a.masterPartition]
			limit = s.masterLimit(leaf)
		}
		own := a.user.shares[a.masterPartition].masters
		if leaf.masters.Memory > 0 && !s.calculator.FitsIn(leaf.masters.Plus(a.Master), limit) ||
			own.Memory > 0 && !s.calculator.FitsIn(own.Plus(a.Master), limit.Least(s.userMasterLimit(leaf, a.user))) {
			return false
		}
		s.recount(q, a.user, 0, -1, 0)
		s.setActive(a, true)
		return true
	})
}

// activateOpen is activate when there is no file. All queues share one limit, and
// the one whose masters hold the least goes first.
func (s *Scheduler) activateOpen() {
	held := func(a *app) int64 { return a.queue.shares[a.masterPartition].masters.Memory }
	for {
		var next *app
		for _, q := range s.queues {
			if len(q.inactive) > 0 && (next == nil || cmp.Or(cmp.Compare(held(q.inactive[0]), held(next)), q.inactive[0].Number-next.Number) < 0) {
				next = q.inactive[0]
			}
		}
		if next == nil || !s.calculator.FitsIn(next.Master, s.m.MasterRoom(s.masters)) {
			return
		}
		next.queue.inactive = next.queue.inactive[1:]
		s.recount(next.queue, next.user, 0, -1, 0)
		s.setActive(next, true)
	}
}

func (s *Scheduler) setActive(a *app, active bool) {
	sign := int64(-firstIf(active))
	leaf, us := a.queue.shares[a.masterPartition], &a.user.shares[a.masterPartition]
	a.active, leaf.masters, us.masters = active, leaf.masters.Plus(a.Master.Times(sign)), us.masters.Plus(a.Master.Times(sign))
	s.masters = s.masters.Plus(a.Master.Times(sign))
	for p, pending := range a.pending {
		if pending != (yarn.Resource{}) {
			s.addUserPending(a, p, pending.Times(sign), true)
		}
	}
}

func (s *Scheduler) masterPercent(leaf *share) float32 {
	if u, has := leaf.queue.quotas[s.m.Partitions[leaf.partition].Label]; has && u.amPercent >= 0 {
		return u.amPercent
	}
	return leaf.queue.amPercent
}

// masterLimit is a part of what the queue could last reach, or with a label, of its guarantee.
func (s *Scheduler) masterLimit(leaf *share) yarn.Resource {
	base := leaf.guarantee
	if leaf.partition == 0 {
		base = s.calculator.Max(s.m.Partitions[0].Total, leaf.reach, base)
	}
	return s.calculator.ScaleUp(base, float64(s.masterPercent(leaf)), s.m.Minimum)
}

func (s *Scheduler) userMasterLimit(leaf *share, u *user) yarn.Resource {
	q, part := leaf.queue, s.masterPercent(leaf)
	if q.userFactor >= 0 {
		each := max(q.userPercent/100, 1/float32(max(1, q.activeUsers+q.waitingUsers)))
		part = part * min(1, each*float32(u.weight)) * q.userFactor
	}
	return s.calculator.ScaleUp(leaf.guarantee, float64(part), s.m.Minimum)
}
