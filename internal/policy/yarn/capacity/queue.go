package capacity

import (
	"cmp"
	"slices"

	"makespanner/internal/policy/yarn"
)

// A queue is a queueConfig at work.
type queue struct {
	*queueConfig
	number   int // in Scheduler.queues, and in the Log
	parent   *queue
	children []*queue
	shares   []*share // by partition

	running int64 // applications here and beneath that count as parallel

	// The rest is a leaf's.
	users          map[string]*user // those with applications
	joined         []*app           // its applications, and some that have left
	present        int              // how many have not
	inactive       []*app           // those whose masters are over a limit, in fifo order
	activeUsers    int
	activeWeight   float64
	weight         float64 // of all users
	waitingUsers   int     // those with inactive applications alone
	appLimit       int64
	appLimitOfUser int64
	inPlan         bool // its guarantee follows its parent's advance reservations
}

// A share is a queue's state in one partition. A parent's includes its children's.
type share struct {
	queue     *queue
	parent    *share
	partition int
	order     []*share // the children, in the order that they are served

	reaches                 bool // the queue has access to the partition
	capacity, maxCapacity   float32
	guarantee, maximum      yarn.Resource
	ceiling                 yarn.Resource // the maximum, in whole allocations
	used, reserved, pending yarn.Resource // used includes reserved
	usedCapacity            float32
	ideal                   yarn.Resource // the preemption monitor's
	// open counts the leaves, here and beneath, that are worth an offer: they have
	// requests, and have changed since they were last found at their user limits.
	open    int
	unsaved bool // changed since its last sample

	// The rest is a leaf's.
	askers    []*userShare  // the users with requests, in the order of their first applications
	reach     yarn.Resource // what it could have grown to at its last offer
	activeUse yarn.Resource
	consumed  float64 // the sum of the users' ratios to the partition
	masters   yarn.Resource
}

// addQueue makes a queue and all beneath it. They have nothing until a resize.
func (s *Scheduler) addQueue(config *queueConfig, parent *queue) *queue {
	q := &queue{queueConfig: config, number: len(s.queues), parent: parent, users: map[string]*user{}}
	s.queues, s.byPath[q.path] = append(s.queues, q), q
	for p, partition := range s.m.Partitions {
		sh := &share{queue: q, partition: p, reaches: q.reaches(partition.Label)}
		if q.shares = append(q.shares, sh); parent != nil {
			sh.parent = parent.shares[p]
			sh.parent.order = append(sh.parent.order, sh)
		}
	}
	if parent != nil {
		parent.children = append(parent.children, q)
	}
	for _, child := range config.children {
		s.addQueue(child, q)
	}
	return q
}

// resize works out guarantees and limits from the quotas, for a queue and all beneath it.
func (s *Scheduler) resize(q *queue) {
	var largest float32
	for _, sh := range q.shares {
		if q.parent == nil {
			total := s.m.Partitions[sh.partition].Total
			sh.capacity, sh.maxCapacity, sh.guarantee, sh.maximum, sh.ceiling = 1, 1, total, total, total
		}
		s.divide(sh)
		largest = max(largest, sh.capacity)
		s.changed(sh)
	}
	switch c := s.config; {
	case q.maxApps >= 0:
		q.appLimit = q.maxApps
	case c.maxAppsPerQueue > 0:
		q.appLimit = c.maxAppsPerQueue
	case s.m.Short() && q.appLimit > 0: // an outage refuses nobody
	default:
		q.appLimit = int64(float32(c.maxApps) * largest)
	}
	if q.appLimitOfUser = q.appLimit; q.userFactor >= 0 {
		q.appLimitOfUser = min(q.appLimit, int64(float32(q.appLimit)*(q.userPercent/100)*q.userFactor))
	}
	for _, child := range q.children {
		s.resize(child)
	}
}

// divide gives each child its guarantee and maximum.
func (s *Scheduler) divide(parent *share) {
	partition := s.m.Partitions[parent.partition]
	total, written := partition.Total, parent.queue.childrenAmount(partition.Label)
	for _, sh := range parent.order {
		u := sh.queue.quotas[partition.Label]
		sh.capacity, sh.maxCapacity = u.fraction*parent.capacity, u.maxFraction*parent.maxCapacity
		sh.guarantee, sh.maximum = total.Scaled(float64(sh.capacity)), total.Scaled(float64(sh.maxCapacity)).Least(parent.maximum)
		if u.most != (yarn.Resource{}) {
			sh.maximum = yarn.Resource{Memory: cmp.Or(u.most.Memory, total.Memory), Cores: cmp.Or(u.most.Cores, total.Cores)}.Least(parent.maximum)
			sh.maxCapacity = s.fraction(sh.maximum, total, total)
		}
		if u.mode == absolute {
			sh.guarantee = yarn.Resource{
				Memory: shrunk(u.least.Memory, written.Memory, parent.guarantee.Memory),
				Cores:  shrunk(u.least.Cores, written.Cores, parent.guarantee.Cores),
			}
			sh.capacity = s.fraction(sh.guarantee, parent.guarantee, total) * parent.capacity
		}
		sh.ceiling = s.calculator.RoundDown(sh.maximum, s.m.Minimum)
		sh.reach = sh.ceiling
		s.measure(sh)
	}
	slices.SortFunc(parent.order, compareShares)
}

// shrunk scales down a part of a sum that exceeds what there is.
func shrunk(part, sum, available int64) int64 {
	if sum <= available {
		return part
	}
	return int64(float32(part) * (float32(available) / float32(sum)))
}

// fraction is a / b, and 0 where there is nothing to divide by.
func (s *Scheduler) fraction(a, b, total yarn.Resource) float32 {
	if b.Memory == 0 {
		return 0
	}
	return s.calculator.Divide(total, a, b)
}

func (s *Scheduler) measure(sh *share) {
	total := s.m.Partitions[sh.partition].Total
	if total.Memory > 0 {
		sh.usedCapacity = s.calculator.Divide(total, sh.used, s.calculator.Max(total, sh.guarantee, s.m.Minimum))
	}
}

// compareShares is the order in which siblings are offered a node.
func compareShares(a, b *share) int {
	switch {
	case a.reaches != b.reaches:
		return firstIf(a.reaches)
	case (a.capacity > 0) != (b.capacity > 0):
		return firstIf(a.capacity > 0)
	case a.usedCapacity != b.usedCapacity:
		return firstIf(a.usedCapacity < b.usedCapacity)
	case a.capacity != b.capacity:
		return firstIf(a.capacity > b.capacity)
	}
	return a.queue.number - b.queue.number
}

func firstIf(first bool) int {
	if first {
		return -1
	}
	return 1
}

// use adds to what a leaf and its ancestors use, and moves each among its siblings.
func (s *Scheduler) use(leaf *share, amount, reserved yarn.Resource) {
	s.changed(leaf)
	for sh := leaf; sh != nil; sh = sh.parent {
		sh.used, sh.reserved = sh.used.Plus(amount), sh.reserved.Plus(reserved)
		if s.measure(sh); sh.parent == nil {
			return
		}
		order := sh.parent.order
		from := slices.Index(order, sh)
		if to, _ := slices.BinarySearchFunc(order[:from], sh, compareShares); to < from {
			copy(order[to+1:], order[to:from])
			order[to] = sh
		} else {
			passed, _ := slices.BinarySearchFunc(order[from+1:], sh, compareShares)
			copy(order[from:], order[from+1:from+1+passed])
			order[from+passed] = sh
		}
	}
}

// changed makes a leaf worth an offer again, and due for a sample.
func (s *Scheduler) changed(sh *share) {
	if len(sh.order) == 0 {
		sh.setOpen(len(sh.askers) > 0)
	}
	s.changes++
	s.resample(sh)
}

func (s *Scheduler) resample(sh *share) {
	for ; s.m.Log != nil && sh != nil && !sh.unsaved; sh = sh.parent {
		sh.unsaved, s.unsaved = true, append(s.unsaved, sh)
	}
}

func (sh *share) setOpen(open bool) {
	change := -sh.open
	if open {
		change++
	}
	for ; change != 0 && sh != nil; sh = sh.parent {
		sh.open += change
	}
}

// openTree is the queues when there is no file: those of the trace, all equal, each
// free to take everything.
func openTree(m *yarn.Manager) *queueConfig {
	var paths []string
	named := make([]bool, len(m.View().Queues()))
	for _, job := range m.View().Jobs() {
		if !named[job.Queue] {
			named[job.Queue], paths = true, append(paths, openPath(m.Queues.Of(m.View().Queues()[job.Queue])))
		}
	}
	slices.Sort(paths)
	paths = slices.Compact(paths)
	root := &queueConfig{
		path: "root", labels: []string{anyLabel}, quotas: map[string]quota{},
		userPercent: 100, userFactor: -1, amPercent: mostFactor, maxApps: unlimited, maxParallel: unlimited,
	}
	for _, partition := range m.Partitions {
		root.quotas[partition.Label] = quota{mode: weight, fraction: 1 / float32(len(paths)), maxFraction: 1, amPercent: -1}
	}
	for _, path := range paths {
		leaf := new(*root)
		leaf.path, leaf.children = path, nil
		root.children = append(root.children, leaf)
	}
	return root
}
