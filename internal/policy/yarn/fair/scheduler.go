package fair

import (
	"slices"

	"makespanner/internal/policy/yarn"
	"makespanner/internal/sim"
)

// Site is what Hadoop reads from yarn-site.xml.
type Site struct {
	Preemption bool
	// UtilizationThreshold is the part of the cluster that must be allocated before
	// anything is preempted.
	UtilizationThreshold float64
	WaitBeforeKill       sim.Time
	// AssignMultiple lets a heartbeat grant up to MaxAssign containers or, if that
	// is 0, until more than half of what the node had free is gone.
	AssignMultiple bool
	MaxAssign      int
}

type scheduler struct {
	Site
	m      *yarn.Manager
	config *Config

	root    *queue
	queues  []*queue // parents first
	paths   map[string]*queue
	byName  map[string][]*queue // the file's leaves
	apps    []*app              // by job
	nodes   []nodeState
	tick    int64
	masters yarn.Resource // what those of all queues use
	admission
	preemptor

	unsampled []*queue
	reshared  bool // since the last sample
}

type queue struct {
	member
	spec     *queueSpec
	index    int32
	children []*queue
	apps     []*app // a leaf's runnable ones, oldest first, and after the first some that have left
	running  int    // runnable applications, in or below it

	max               yarn.Resource
	pending, reserved yarn.Resource
	wanted            yarn.Resource // the sum of its members' demands
	masters           yarn.Resource // what those of a leaf use
	shares            [2]sharing

	// Applications that wait for a master stand apart, so that maxAMShare can hold
	// them all back at once.
	waiting, unstarted line
	// need is the least that a node must have free to be of use, as found in needTick.
	need     yarn.Resource
	needTick int64

	watchedShare yarn.Resource // the appShare when starvation was last looked at
	watchedFirst *app
	sample       yarn.Sample
	isUnsampled  bool
}

type app struct {
	member
	*yarn.App
	runnable, left bool
	holds          []*hold
	warned         yarn.Resource
}

// New returns the scheduler for a manager.
func New(m *yarn.Manager, config *Config, site Site) yarn.Scheduler {
	s := &scheduler{
		Site: site, m: m, config: config, paths: map[string]*queue{}, byName: map[string][]*queue{},
		apps: make([]*app, len(m.View().Jobs())), nodes: make([]nodeState, len(m.Nodes)),
		admission: admission{runningOf: map[string]int{}, backlogOf: map[backlogKey]*backlog{}},
		preemptor: preemptor{warned: map[*yarn.Container]bool{}},
	}
	s.root = s.addQueue(nil, config.root)
	s.root.shares[steady].own, s.root.shares[instantaneous].own = m.Total, m.Total
	s.indexQueues()
	if m.Log != nil { // labels make no partitions here
		m.Log.Partitions = []yarn.Partition{{Total: m.Total, Nodes: len(m.Nodes)}}
	}
	return s
}

func (s *scheduler) addQueue(parent *queue, spec *queueSpec) *queue {
	q := &queue{spec: spec, index: int32(len(s.queues)), max: spec.max.on(s.m.Total).Greatest(spec.min)}
	q.member = member{parent: parent, queue: q, name: spec.path, weight: spec.weight, min: spec.min}
	s.queues, s.paths[spec.path], s.reshared = append(s.queues, q), q, true
	info := yarn.QueueInfo{Path: spec.path, Parent: -1}
	if parent != nil {
		parent.children, parent.shares[steady].fresh, info.Parent = append(parent.children, q), false, int(parent.index)
	}
	if s.m.Log != nil {
		s.m.Log.Queues = append(s.m.Log.Queues, info)
	}
	for _, child := range spec.children {
		s.addQueue(q, child)
	}
	return q
}

func (s *scheduler) Asked(ask *yarn.Ask, change int32) {
	a := s.apps[ask.App.Job]
	if len(a.holds) > 0 {
		s.trimHolds(a, ask)
	}
	s.account(a, ask.Size.Times(int64(change)))
}

func (s *scheduler) Released(c *yarn.Container) {
	a := s.apps[c.Ask.App.Job]
	if c.Ask.IsMaster {
		a.parent.masters, s.masters = a.parent.masters.Minus(c.Ask.Size), s.masters.Minus(c.Ask.Size)
	}
	s.m.SetAside(c.Node, false)
	s.noteRelease(a, c)
	s.account(a, yarn.Resource{})
}

// account carries a change in what an application uses or asks for up to the root,
// and moves each member on the way to its new place.
func (s *scheduler) account(a *app, asked yarn.Resource) {
	used, demand := a.Used.Minus(a.used), a.Used.Plus(a.Pending).Minus(a.demand)
	a.used, a.demand = a.Used, a.demand.Plus(demand)
	var in *line
	if a.runnable && len(a.Asks) > 0 {
		if in = &a.parent.waiting; a.Asks[0].IsMaster {
			in = &a.parent.unstarted
		}
	}
	a.stand(in, a.parent.spec.policy.rank(&a.member, s.m.Total))
	s.touch(a)
	for q := a.parent; q != nil; q = q.parent {
		q.used, q.pending, q.wanted = q.used.Plus(used), q.pending.Plus(asked), q.wanted.Plus(demand)
		capped := q.wanted.Least(q.max)
		q.demand, demand = capped, capped.Minus(q.demand)
		if s.resample(q); q.parent == nil {
			break
		}
		if q.asks() {
			q.stand(&q.parent.waiting, q.parent.spec.policy.rank(&q.member, s.m.Total))
		} else {
			q.stand(nil, rank{})
		}
	}
}

func (q *queue) asks() bool { return len(q.waiting)+len(q.unstarted) > 0 }

func (s *scheduler) Tick() sim.Time {
	s.tick++
	s.killDue()
	s.heartbeats()
	if !s.Preemption {
		return sim.Never
	}
	return s.preempt()
}

func (s *scheduler) resample(q *queue) {
	if s.m.Log != nil && !q.isUnsampled {
		q.isUnsampled, s.unsampled = true, append(s.unsampled, q)
	}
}

func (s *scheduler) Sample(log *yarn.Log) {
	queues := s.unsampled
	if s.reshared {
		queues = s.queues
	}
	for _, q := range queues {
		sample := yarn.Sample{
			Queue: q.index, Used: q.used.Plus(q.reserved), Reserved: q.reserved, Pending: q.pending,
			Guaranteed: q.share(steady), Ideal: q.share(instantaneous), Maximum: s.ceiling(q),
		}
		if q.isUnsampled = false; sample != q.sample {
			q.sample = sample
			sample.At = s.m.Now()
			log.Samples = append(log.Samples, sample)
		}
	}
	s.unsampled, s.reshared = s.unsampled[:0], false
}

// ceiling is the most that a queue could ever use.
func (s *scheduler) ceiling(q *queue) yarn.Resource {
	most := s.m.Total
	for ; q != nil; q = q.parent {
		most = most.Least(q.max)
	}
	return most
}

func without[T comparable](list []T, item T) []T {
	at := slices.Index(list, item)
	return slices.Delete(list, at, at+1)
}
