package capacity

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"makespanner/internal/policy/yarn"
	"makespanner/internal/policy/yarn/reservation"
	"makespanner/internal/sim"
)

// readPlan returns a leaf's settings for advance reservations, or nil if it takes none.
func (q *queueConfig) readPlan(r *reader) *reservation.Settings {
	const system = "yarn.resourcemanager.reservation-system."
	if !r.flag(q.key("reservable"), false) {
		return nil
	}
	r.simulated[system+"enable"] = true // a list of requests is what turns it on
	usual := reservation.Defaults
	return &reservation.Settings{
		Instantaneous: r.number(q.key("instantaneous-max-capacity"), 100*usual.Instantaneous, 0, 100) / 100,
		Average:       r.number(q.key("average-capacity"), 100*usual.Average, 0, 100) / 100,
		Window:        r.span(q.key("reservation-window"), usual.Window, 1),
		Late:          !r.flag(system+"favor-early-allocation", !usual.Late),
	}
}

// A planner admits the requests before the run, and then follows the plans.
type planner struct {
	s        *Scheduler
	plans    map[*queue]*plan
	bookings []*booking // by request
	byName   map[string]*booking
	follower reservation.Follower
}

// A plan is that of a reservable queue. Once it admits a request the queue is a
// parent, whose default child has whatever is not reserved.
type plan struct {
	*reservation.Plan
	queue, rest *queue
}

// A booking is a request's fate, and how far it has got.
type booking struct {
	name    string
	refusal error
	plan    *plan
	queue   *queue // from its start, or its first application, until it expires
	expired bool
}

func (s *Scheduler) startPlanner() {
	p := &planner{s: s, plans: map[*queue]*plan{}, byName: map[string]*booking{}}
	var planned []yarn.Planned
	for _, request := range s.config.Requests {
		if s.m.View().Context().Err() != nil {
			break // and the engine stops after its first round
		}
		b, fate := &booking{name: request.Name}, yarn.Planned{Name: request.Name, User: request.User, Queue: request.Queue}
		if b.plan, b.refusal = p.planOf(request.Queue); b.refusal == nil {
			fate.Queue = b.plan.queue.path
			fate.Blocks, b.refusal = b.plan.Admit(request)
		}
		if b.refusal != nil {
			fate.Refusal = b.refusal.Error()
		} else if q := b.plan.queue; b.plan.rest == nil {
			b.plan.rest = p.addChild(q, q.path[strings.LastIndexByte(q.path, '.')+1:]+"-default", 1)
		}
		planned, p.bookings, p.byName[b.name] = append(planned, fate), append(p.bookings, b), b
	}
	if s.planner, p.follower = p, reservation.Follow(planned); len(p.follower) > 0 {
		s.steps = append(s.steps, p.follow)
	}
	if s.m.Log != nil {
		s.m.Log.Plans = planned
	}
}

// planOf takes every queue for reservable when there is no file.
func (p *planner) planOf(name string) (*plan, error) {
	q, settings := p.s.byPath[openPath(name)], &reservation.Defaults
	if p.s.config.root != nil {
		leaf, err := p.s.config.leaf(name)
		if err != nil {
			return nil, err
		}
		q, settings = p.s.byPath[leaf.path], leaf.plan
	}
	switch {
	case q == nil:
		return nil, fmt.Errorf("there is no queue %.100q; without a configuration file, the queues are those of the trace", name)
	case settings == nil:
		return nil, fmt.Errorf("queue %s takes no reservations; set %s to true", q.path, q.key("reservable"))
	case p.plans[q] == nil:
		p.plans[q] = &plan{Plan: reservation.NewPlan(q.shares[0].guarantee, p.s.m.Sizing, *settings), queue: q}
	}
	return p.plans[q], nil
}

// addChild gives a plan's queue a leaf with the same limits, and a fraction of its guarantee.
func (p *planner) addChild(parent *queue, name string, fraction float32) *queue {
	config := new(*parent.queueConfig)
	config.path, config.maxApps, config.quotas = parent.path+"."+name, parent.appLimit, maps.Clone(parent.quotas)
	for label, u := range config.quotas {
		config.quotas[label] = quota{mode: percent, fraction: fraction, maxFraction: 1, amPercent: u.amPercent}
	}
	namesake := p.s.byPath[config.path]
	q := p.s.addQueue(config, parent)
	q.inPlan, p.s.byPath[q.path] = true, namesake // no job gets into it by its path
	p.s.resize(parent)
	return q
}

// queueOf returns the leaf for a booking's applications. Until the booking starts,
// that lets none of them run.
func (p *planner) queueOf(b *booking) *queue {
	if b.expired {
		return b.plan.rest
	}
	if b.queue == nil {
		b.queue = p.addChild(b.plan.queue, b.name, 0)
		b.queue.maxParallel = 0
	}
	return b.queue
}

// placeBooked returns the leaf for an application that names a reservation.
func (p *planner) placeBooked(name string) (*queue, error) {
	switch b := p.byName[name]; {
	case b == nil:
		return nil, fmt.Errorf("there is no reservation %.100q among the policy's reservations", name)
	case b.refusal != nil:
		return nil, fmt.Errorf("its reservation %.100q was not admitted: %w", name, b.refusal)
	default:
		return p.queueOf(b), nil
	}
}

// placeUnbooked returns the leaf for any other application that comes to the queue.
func (p *planner) placeUnbooked(q *queue) *queue {
	if plan := p.plans[q]; plan != nil && plan.rest != nil {
		return plan.rest
	}
	return q
}

// follow is the plan follower.
func (p *planner) follow() sim.Time {
	changes := p.follower.Due(p.s.m.Now())
	for _, change := range changes {
		b := p.bookings[change.Reservation]
		q := p.queueOf(b)
		q.maxParallel = unlimited
		q.setFraction(p.s.fraction(change.Amount, b.plan.queue.shares[0].guarantee, p.s.m.Partitions[0].Total))
		if change.Expired {
			p.expire(b)
		}
		p.divide(b.plan)
	}
	if len(changes) > 0 {
		p.s.releaseHeld()
	}
	return p.follower.Next()
}

func (q *queue) setFraction(fraction float32) {
	u := q.quotas[""]
	u.fraction = fraction
	q.quotas[""] = u
}

// divide leaves the default child what the others do not have.
func (p *planner) divide(plan *plan) {
	rest := float32(1)
	for _, q := range plan.queue.children {
		if q != plan.rest {
			rest -= q.quotas[""].fraction
		}
	}
	plan.rest.setFraction(max(0, rest))
	p.s.resize(plan.queue)
	for _, q := range plan.queue.children {
		p.s.activate(q)
	}
}

// expire moves a booking's applications to the default child, and removes its leaf.
func (p *planner) expire(b *booking) {
	q, parent := b.queue, b.plan.queue
	for _, a := range slices.Clone(q.apps()) {
		p.s.leave(a)
		p.s.join(a, b.plan.rest)
	}
	parent.children = slices.DeleteFunc(parent.children, func(child *queue) bool { return child == q })
	for _, sh := range q.shares {
		sh.parent.order = slices.DeleteFunc(sh.parent.order, func(child *share) bool { return child == sh })
		sh.guarantee, sh.maximum, sh.ideal = yarn.Resource{}, yarn.Resource{}, yarn.Resource{}
		p.s.resample(sh)
	}
	b.queue, b.expired = nil, true
}

// widest is the share whose guarantee bounds this one's, at any time.
func (sh *share) widest() *share {
	if sh.queue.inPlan {
		return sh.parent
	}
	return sh
}
