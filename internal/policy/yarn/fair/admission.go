package fair

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"makespanner/internal/policy/yarn"
)

// admission holds back the applications beyond a limit on running ones.
type admission struct {
	runningOf map[string]int // by user
	backlogs  []*backlog
	backlogOf map[backlogKey]*backlog
}

// A backlog is applications under the same limits, oldest first.
type backlog struct {
	backlogKey
	apps []*app
}

type backlogKey struct {
	leaf *queue
	user string
}

func (s *scheduler) Submitted(submitted *yarn.App) error {
	leaf, err := s.place(submitted)
	if err == nil {
		submitted.Queue = leaf.name
		err = s.whyNever(submitted, leaf)
	}
	if err != nil {
		return fmt.Errorf("its application was refused: %w", err)
	}
	a := &app{App: submitted}
	a.member = member{parent: leaf, app: a, start: int64(a.Number), priority: a.Priority, weight: 1}
	s.apps[a.Job] = a
	key := backlogKey{leaf, a.User}
	if s.hasRoom(key) {
		s.run(a)
		return nil
	}
	b := s.backlogOf[key]
	if b == nil {
		b = &backlog{backlogKey: key}
		s.backlogOf[key], s.backlogs = b, append(s.backlogs, b)
	}
	b.apps = append(b.apps, a)
	return nil
}

// whyNever finds what would keep an application waiting for ever.
func (s *scheduler) whyNever(a *yarn.App, leaf *queue) error {
	if s.mostAppsOf(a.User) <= 0 {
		return fmt.Errorf("maxRunningApps lets user %q run none", a.User)
	}
	most := s.m.Total
	for q := leaf; q != nil; q = q.parent {
		if most = most.Greatest(q.min); q.spec.maxApps <= 0 {
			return fmt.Errorf("maxRunningApps lets %s run none", q.name)
		}
	}
	for ask := range s.m.Needs(a) {
		switch {
		case !ask.Size.Within(leaf.spec.maxContainer):
			return fmt.Errorf("a container of %v is more than maxContainerAllocation allows in %s", ask.Size, leaf.name)
		case s.m.Short():
		case !ask.Size.Within(s.ceiling(leaf)):
			return fmt.Errorf("a container of %v is more than maxResources allows in %s", ask.Size, leaf.name)
		case ask.IsMaster && !ask.Size.Within(leaf.masterLimit(most.Least(leaf.max))):
			return fmt.Errorf("its master (%v) is more than maxAMShare ever allows in %s", ask.Size, leaf.name)
		}
	}
	return nil
}

// masterLimit is what a leaf's masters may use, given its share.
func (q *queue) masterLimit(share yarn.Resource) yarn.Resource {
	part := q.spec.masterShare
	if part == anyMasters {
		return unbounded
	}
	scale := func(amount int64) int64 { return int64(math.Ceil(float64(amount) * float64(part))) }
	return yarn.Resource{Memory: scale(share.Memory), Cores: scale(share.Cores)}
}

// masterRoom is what maxAMShare leaves. Where a leaf has no share of a resource, as
// of vcores under the fair policy, what the cluster has free stands in for it.
func (s *scheduler) masterRoom(leaf *queue) yarn.Resource {
	if s.config.noFile {
		return s.m.MasterRoom(s.masters)
	}
	if leaf.spec.masterShare == anyMasters {
		return unbounded
	}
	share, free := leaf.share(instantaneous), s.m.Total.Minus(s.root.used).Least(leaf.max)
	share = yarn.Resource{Memory: cmp.Or(share.Memory, free.Memory), Cores: cmp.Or(share.Cores, free.Cores)}
	return leaf.masterLimit(share).Minus(leaf.masters)
}

func (s *scheduler) mostAppsOf(user string) int {
	if most, listed := s.config.userApps[user]; listed {
		return most
	}
	return s.config.anyUserApps
}

func (s *scheduler) hasRoom(key backlogKey) bool {
	for q := key.leaf; q != nil; q = q.parent {
		if q.running >= q.spec.maxApps {
			return false
		}
	}
	return s.runningOf[key.user] < s.mostAppsOf(key.user)
}

func (s *scheduler) run(a *app) {
	a.runnable = true
	a.parent.apps = slices.Insert(a.parent.apps, a.parent.placeOf(a), a)
	s.count(a, 1)
	s.account(a, yarn.Resource{})
}

func (q *queue) placeOf(a *app) int {
	at, _ := slices.BinarySearchFunc(q.apps, a.Number, func(other *app, number int) int { return other.Number - number })
	return at
}

func (s *scheduler) count(a *app, change int) {
	s.runningOf[a.User] += change
	s.recounted = true
	for q := a.parent; q != nil; q = q.parent {
		wasActive := q.running > 0
		if q.running += change; q.parent != nil && wasActive != (q.running > 0) {
			q.parent.shares[instantaneous].fresh, s.reshared = false, true
		}
	}
}

func (s *scheduler) Finished(finished *yarn.App) {
	a := s.apps[finished.Job]
	if s.apps[a.Job], a.left = nil, true; !a.runnable {
		return
	}
	leaf := a.parent
	wasFull := !s.hasRoom(backlogKey{leaf, a.User})
	a.runnable = false
	s.count(a, -1)
	for len(leaf.apps) > 0 && leaf.apps[0].left {
		leaf.apps = leaf.apps[1:]
	}
	if len(leaf.apps) > 2*leaf.running {
		leaf.apps = slices.DeleteFunc(leaf.apps, func(other *app) bool { return other.left })
	}
	for more := wasFull; more; {
		more = s.admitOldest()
	}
}

// admitOldest runs the oldest waiting application for which there is room, if any.
func (s *scheduler) admitOldest() bool {
	var oldest *backlog
	s.backlogs = slices.DeleteFunc(s.backlogs, func(b *backlog) bool {
		for len(b.apps) > 0 && b.apps[0].left {
			b.apps = b.apps[1:]
		}
		if len(b.apps) == 0 {
			delete(s.backlogOf, b.backlogKey)
			return true
		}
		if (oldest == nil || b.apps[0].Number < oldest.apps[0].Number) && s.hasRoom(b.backlogKey) {
			oldest = b
		}
		return false
	})
	if oldest != nil {
		s.run(oldest.apps[0])
		oldest.apps = oldest.apps[1:]
	}
	return oldest != nil
}
