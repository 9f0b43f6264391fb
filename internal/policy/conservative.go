package policy

import (
	"slices"

	"makespanner/internal/sim"
	"makespanner/internal/sim/index"
)

var depthOption = wholeOption("depth", "How many waiting instances hold a reservation. The rest wait their turn for one.", 2500, 1, 1_000_000)

var conservativeKind = Kind{
	Name: "conservative", Title: "Conservative", Family: batch,
	Summary: "Backfilling with a reservation for every task: a later one may start early if, by the estimates, none is delayed.",
	Options: []Option{depthOption, placementOption},
	build: func(view *sim.View, s settings) (sim.Policy, error) {
		nodes := newNodeIndex(view, s.placement())
		return &conservative{
			view: view, nodes: nodes, plan: newBookingPlan(view, nodes), depth: s.whole(depthOption),
			running: map[sim.AttemptID]*booking{}, overbooked: map[sim.NodeID]bool{},
		}, nil
	},
}

// conservative is the backfilling of Mu'alem and Feitelson (2001).
type conservative struct {
	view  *sim.View
	nodes *nodeIndex
	plan  *bookingPlan
	depth int

	unbooked []unbookedTask
	parked   []unbookedTask // those that need nodes which are down
	// booked is in queue order. Bookings that have started linger until file.
	booked  []*booking
	byStart index.Heap // the others; an item indexes booked

	running map[sim.AttemptID]*booking
	byEnd   index.Heap // an item is an attempt, which may have ended

	ended      bool                // since the last compression
	overbooked map[sim.NodeID]bool // sites whose bookings cannot all be kept
}

type unbookedTask struct {
	task      sim.TaskID
	instances int32
}

func (p *conservative) Schedule(round *sim.Round) error {
	if p.noteEndings(round); disturbed(p.view, round) {
		p.replan(round)
	}
	for _, task := range round.Released {
		p.unbooked = append(p.unbooked, unbookedTask{task, p.view.Waiting(task)})
	}
	if !p.noteOverruns() {
		return nil
	}
	p.rebook()
	if p.ended {
		p.compress()
	}
	for p.startDue(round); len(p.unbooked) > 0 && len(p.byStart) < p.depth; p.startDue(round) {
		p.bookNext()
	}
	if len(p.byStart) > 0 {
		round.WakeAt(sim.Time(p.byStart[0].Rank))
	}
	return nil
}

func (p *conservative) noteEndings(round *sim.Round) {
	p.nodes.noteEndings(round)
	for _, attempt := range round.Ended {
		b := p.running[attempt]
		delete(p.running, attempt)
		if p.ended = true; p.view.Now() < b.end() {
			p.plan.endAt(b, p.view.Now())
		}
	}
}

// noteOverruns extends the bookings of attempts that have outrun their estimates.
// It returns false if one is only waiting its turn to end at this instant.
func (p *conservative) noteOverruns() bool {
	for len(p.byEnd) > 0 && sim.Time(p.byEnd[0].Rank) <= p.view.Now() {
		attempt := sim.AttemptID(p.byEnd[0].Item)
		b := p.running[attempt]
		if b != nil && !p.view.Running(attempt) {
			return false
		}
		if p.byEnd.Pop(); b == nil {
			continue
		}
		p.expectEnd(attempt, b)
		for _, slice := range b.where {
			if p.plan.sites[slice.Node].overbooked() {
				p.overbooked[slice.Node] = true
			}
		}
	}
	return true
}

// expectEnd ends the attempt's booking at its estimated end.
func (p *conservative) expectEnd(attempt sim.AttemptID, b *booking) {
	p.plan.endAt(b, max(p.view.EstimatedEnd(attempt), p.view.Now()+sim.Microsecond))
	p.byEnd.Push(index.Entry{Key: index.Key{Rank: int64(b.end()), Tie: int64(attempt)}, Item: int32(attempt)})
}

// rebook lifts all waiting bookings from the overbooked sites, and then books
// them again in queue order.
func (p *conservative) rebook() {
	if len(p.overbooked) == 0 {
		return
	}
	var lifted []*booking
	for _, b := range p.booked {
		if !b.started && slices.ContainsFunc(b.where, func(s sim.Slice) bool { return p.overbooked[s.Node] }) {
			p.plan.lift(b)
			lifted = append(lifted, b)
		}
	}
	for _, b := range lifted {
		p.plan.book(b)
	}
	clear(p.overbooked)
	p.file()
}

// compress lets each booking, once and in queue order, move to an earlier start.
func (p *conservative) compress() {
	p.ended = false
	gains := p.plan.gains
	if gains == p.plan.settled {
		return
	}
	p.plan.advance(p.booked)
	if p.plan.settle(gains); p.plan.gains > gains {
		p.file()
	}
}

// file drops the bookings that have started, and sorts the rest by their starts.
func (p *conservative) file() {
	p.booked = slices.DeleteFunc(p.booked, func(b *booking) bool { return b.started })
	p.byStart = p.byStart[:0]
	for i := range p.booked {
		p.fileOne(i)
	}
}

func (p *conservative) fileOne(i int) {
	p.byStart.Push(index.Entry{Key: index.Key{Rank: int64(p.booked[i].start), Tie: int64(i)}, Item: int32(i)})
}

func (p *conservative) bookNext() {
	if len(p.booked) > 2*len(p.byStart) {
		p.file()
	}
	task := p.unbooked[0].task
	if p.unbooked[0].instances--; p.unbooked[0].instances == 0 {
		p.unbooked = p.unbooked[1:]
	}
	b := &booking{task: task, shape: p.view.ShapeOf(task), length: max(longestStay(p.view, task), sim.Microsecond)}
	if !p.plan.couldHold(b) {
		p.parked = append(p.parked, unbookedTask{task, 1})
		return
	}
	p.plan.book(b)
	p.booked = append(p.booked, b)
	p.fileOne(len(p.booked) - 1)
}

func (p *conservative) startDue(round *sim.Round) {
	for len(p.byStart) > 0 && sim.Time(p.byStart[0].Rank) <= p.view.Now() {
		b := p.booked[p.byStart[0].Item]
		where := p.plan.placeNow(b)
		if where == nil {
			for _, slice := range b.where {
				p.overbooked[slice.Node] = true
			}
			p.rebook()
			continue
		}
		p.byStart.Pop()
		attempt := p.nodes.start(round, b.task, where)
		b.started, p.running[attempt] = true, b
		p.expectEnd(attempt, b)
	}
}
