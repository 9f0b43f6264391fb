package policy

import (
	"math"
	"slices"

	"makespanner/internal/sim"
	"makespanner/internal/sim/index"
)

// A booking is the time and place that a plan holds for one instance.
type booking struct {
	task   sim.TaskID
	shape  sim.ShapeID
	start  sim.Time
	length sim.Time
	where  []sim.Slice // a Node here is a site; empty while the booking is lifted
	// seen is the plan's count of gains when the booking last sought a place.
	seen    int64
	started bool
}

func (b *booking) end() sim.Time { return min(b.start+b.length, sim.Never) }

func (b *booking) isLike(other *booking) bool {
	return b.start == other.start && b.length == other.length && b.shape == other.shape && b.started == other.started
}

// A bookingPlan holds the bookings of running and waiting instances, in a profile
// for each site. A site is a node or, where it cannot matter which nodes an
// instance gets, the whole cluster: a pool.
type bookingPlan struct {
	view  *sim.View
	nodes *nodeIndex
	sites []freeProfile
	needs [][]sim.Amount // by shape: one slot, in the profiles' terms

	// gains counts the times that room was given back. A booking can move only
	// into such room.
	gains    int64
	gainedAt []int64      // by site: the count at its last gain
	gained   []sim.NodeID // the sites with gains that some booking has not seen
	settled  int64        // the count that every booking has seen

	// last is the booking that last sought a place, as it was then. A like one
	// can start no sooner, unless there has been a gain since.
	last booking

	// classOf puts the closed nodes in a class after all others, which holds nothing.
	classOf  []int32
	open     []int64     // by class: how many nodes are in it
	empty    []sim.Space // by class
	rooms    []int32     // by class: the slots of roomsFor that an empty node holds
	roomsFor sim.ShapeID
	found    []sim.Slice
	had      []int32 // found, by node
	rises    index.Heap
}

func newBookingPlan(view *sim.View, nodes *nodeIndex) *bookingPlan {
	p := &bookingPlan{view: view, nodes: nodes, needs: make([][]sim.Amount, len(view.Shapes())), last: booking{seen: -1}}
	for _, class := range view.Classes() {
		p.empty = append(p.empty, sim.NewSpace(class.Capacity))
	}
	p.rooms, p.roomsFor, p.open = make([]int32, len(p.empty)+1), -1, make([]int64, len(p.empty)+1)
	for id, node := range view.Nodes() {
		if view.Space(sim.NodeID(id)).Closed() {
			node.Class = int32(len(p.empty))
		}
		p.classOf = append(p.classOf, node.Class)
		p.open[node.Class]++
	}
	if slotsAreAlike(view) {
		var slots sim.Amount
		for class := range p.empty {
			slots += sim.Amount(p.open[class]) * sim.Amount(p.empty[class].Room(view.Demand(0)))
		}
		p.sites = append(p.sites, newFreeProfile([]sim.Amount{slots}))
		for shape := range p.needs {
			p.needs[shape] = []sim.Amount{1}
		}
	} else {
		for _, node := range view.Nodes() {
			p.sites = append(p.sites, newFreeProfile(p.contendedOf(view.Classes()[node.Class].Capacity)))
		}
		for shape := range p.needs {
			p.needs[shape] = p.contendedOf(view.Demand(sim.ShapeID(shape)))
		}
	}
	p.gainedAt, p.had = make([]int64, len(p.sites)), make([]int32, len(p.sites))
	return p
}

// slotsAreAlike says whether any slot can take the place of any other, as the
// processors of a batch log can.
func slotsAreAlike(view *sim.View) bool {
	for id, shape := range view.Shapes() {
		demand := view.Demand(sim.ShapeID(id))
		if shape.Labels != 0 || demand[sim.GPU]%sim.Unit != 0 ||
			slices.ContainsFunc(view.Contended(), func(r int) bool { return demand[r] != view.Demand(0)[r] }) {
			return false
		}
	}
	return len(view.Shapes()) > 0
}

func (p *bookingPlan) contendedOf(all sim.Vector) (amounts []sim.Amount) {
	for _, r := range p.view.Contended() {
		amounts = append(amounts, all[r])
	}
	return amounts
}

func (p *bookingPlan) isPool() bool { return len(p.sites) == 1 }

// book gives a new or lifted booking the earliest place that fits.
func (p *bookingPlan) book(b *booking) {
	from := p.view.Now()
	if p.followsLast(b) {
		from = max(from, p.last.start)
	}
	if p.isPool() {
		b.start = p.earliestOn(0, b, from, sim.Never, sim.Never, p.slotsOf(b))
		b.where = append(b.where, sim.Slice{Slots: p.slotsOf(b)})
	} else {
		b.start = p.searchNodes(b, from, sim.Never)
		b.where = append(b.where, p.found...)
	}
	p.add(b, b.start, b.end(), -1)
	p.noteSought(b)
}

// advance moves each waiting booking in turn to the earliest place that fits, if
// that is sooner.
func (p *bookingPlan) advance(bookings []*booking) {
	for now := p.view.Now(); len(bookings) > 0; {
		done := 1
		switch b := bookings[0]; {
		case b.started || b.seen == p.gains || b.start <= now:
		case p.isPool():
			done = p.advanceInPool(bookings)
		default:
			p.advanceOnNodes(b)
			b.seen = p.gains
		}
		bookings = bookings[done:]
	}
}

// advanceInPool advances the first booking, and with it those next in line that
// are just like it and would go where it goes. It returns how many it dealt with.
func (p *bookingPlan) advanceInPool(bookings []*booking) (done int) {
	b, from := bookings[0], p.view.Now()
	if p.followsLast(b) && p.last.start <= b.start {
		from = max(from, p.last.start)
	}
	pool, need, slots := &p.sites[0], p.needs[b.shape], p.slotsOf(b)
	old, oldEnd := b.start, b.end()
	start := p.earliestOn(0, b, from, old, old, slots)
	end := min(start+b.length, sim.Never)
	done = 1
	// GPUs go one by one, as devices may come free without a gain.
	if len(bookings) > 1 && bookings[1].isLike(b) && p.view.Demand(b.shape)[sim.GPU] == 0 {
		for most := min(len(bookings), int(math.MaxInt32/slots)); done < most && bookings[done].isLike(b); {
			done++
		}
	}
	if start < old {
		if done > 1 {
			done = int(pool.room(start, min(end, old), need, slots*int32(done)) / slots)
		}
		pool.forget(p.view.Now())
		pool.add(start, min(end, old), need, -slots*int32(done))
		pool.add(max(end, old), oldEnd, need, slots*int32(done))
		p.noteGain(b)
	}
	for _, like := range bookings[:done] {
		like.start, like.seen = start, p.gains
	}
	p.noteSought(b)
	return done
}

func (p *bookingPlan) followsLast(b *booking) bool {
	return p.last.seen == p.gains && p.last.shape == b.shape && p.last.length <= b.length
}

func (p *bookingPlan) noteSought(b *booking) {
	b.seen = p.gains
	p.last.shape, p.last.start, p.last.length, p.last.seen = b.shape, b.start, b.length, b.seen
}

// earliestOn is the site's earliest start for some of the booking's slots.
func (p *bookingPlan) earliestOn(site sim.NodeID, b *booking, from, before, held sim.Time, slots int32) sim.Time {
	profile, now := &p.sites[site], p.view.Now()
	start := profile.earliest(from, before, b.length, held, p.needs[b.shape], slots)
	if start == now && p.lacksDevices(site, b, slots) {
		return profile.earliest(profile.nextChange(now), before, b.length, held, p.needs[b.shape], slots)
	}
	return start
}

// lacksDevices says whether the site's free GPUs, which a profile only adds up,
// are at present too scattered for the slots.
func (p *bookingPlan) lacksDevices(site sim.NodeID, b *booking, slots int32) bool {
	demand := p.view.Demand(b.shape)
	return demand[sim.GPU] > 0 && len(p.sites) == len(p.view.Nodes()) && p.view.Space(site).Room(demand) < slots
}

// placeNow returns the nodes for a booking that is due, or nil if it does not fit.
func (p *bookingPlan) placeNow(b *booking) []sim.Slice {
	if p.isPool() {
		return p.nodes.place(b.shape, nil)
	}
	if slices.ContainsFunc(b.where, func(s sim.Slice) bool { return p.lacksDevices(s.Node, b, s.Slots) }) {
		return nil
	}
	return b.where
}

// endAt changes when a started booking ends.
func (p *bookingPlan) endAt(b *booking, end sim.Time) {
	if end < b.end() {
		p.giveBack(b, end, b.end())
	} else {
		p.add(b, b.end(), end, -1)
	}
	b.length = end - b.start
}

// lift takes a waiting booking out of the plan.
func (p *bookingPlan) lift(b *booking) {
	p.giveBack(b, b.start, b.end())
	b.where = b.where[:0]
}

func (p *bookingPlan) giveBack(b *booking, from, to sim.Time) {
	p.add(b, from, to, +1)
	p.noteGain(b)
}

func (p *bookingPlan) noteGain(b *booking) {
	p.gains++
	for _, slice := range b.where {
		if p.gainedAt[slice.Node] <= p.settled {
			p.gained = append(p.gained, slice.Node)
		}
		p.gainedAt[slice.Node] = p.gains
	}
}

// settle records that every booking has seen so many gains.
func (p *bookingPlan) settle(gains int64) {
	p.settled = gains
	p.gained = slices.DeleteFunc(p.gained, func(site sim.NodeID) bool { return p.gainedAt[site] <= gains })
}

// add frees the booking's place for a time, or takes it if sign is −1.
func (p *bookingPlan) add(b *booking, from, to sim.Time, sign int32) {
	now := p.view.Now()
	for _, slice := range b.where {
		p.sites[slice.Node].forget(now)
		p.sites[slice.Node].add(max(from, now), to, p.needs[b.shape], sign*slice.Slots)
	}
}

func (p *bookingPlan) slotsOf(b *booking) int32 { return p.view.Shapes()[b.shape].Slots }
