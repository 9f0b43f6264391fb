package plan

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"makespanner/internal/policy/dag"
	"makespanner/internal/quantity"
	"makespanner/internal/sim"
	"makespanner/internal/sim/index"
)

// HEFT weighs every node for every task, and looks through all that is planned
// for a gap. These limits keep that to seconds.
const (
	maxInstances = 5_000_000
	maxPairs     = 500_000_000 // of a task and a node
	maxBacklog   = 100_000     // tasks that are planned and have not started, unless a depth is set
)

const useLess = "run a part of the trace, or each job alone, or use cp"

// heft is Heterogeneous Earliest Finish Time (Topcuoglu, Hariri and Wu, 2002). It
// books each task as it arrives, and each node starts its bookings in order.
type heft struct {
	view     *sim.View
	calendar *calendar
	arrivals []arrival // not yet booked, in the order of booking
	backlog  int

	bookings []booking
	first    []int32                 // by task: the first of its bookings, which are adjacent
	running  map[sim.AttemptID]int32 // their bookings
	queues   []index.Heap            // by node: its bookings, by planned start
	alarms   index.Heap              // nodes whose first booking waits for data
	due      []sim.NodeID            // nodes whose first booking may be able to start
}

// An arrival is when a task and all its ancestors have been submitted.
type arrival struct {
	at   sim.Time
	task sim.TaskID
}

// NewHEFT returns the policy, unless the problem is too large for it. It looks
// for gaps among the last depth steps of each node's plan, or with 0 among all.
func NewHEFT(view *sim.View, depth int) (sim.Policy, error) {
	var instances int64
	for _, task := range view.ParentsFirst() {
		instances += int64(view.Instances(task))
	}
	tasks, nodes := int64(len(view.ParentsFirst())), int64(len(view.Nodes()))
	if instances > maxInstances {
		return nil, fmt.Errorf("heft plans at most %s instances, and the trace has %s; %s", quantity.Count(maxInstances), quantity.Count(instances), useLess)
	}
	if tasks*nodes > maxPairs {
		return nil, fmt.Errorf("heft plans at most %s tasks on %s nodes, and the trace has %s; %s",
			quantity.Count(maxPairs/nodes), quantity.Count(nodes), quantity.Count(tasks), useLess)
	}
	return &heft{
		view: view, calendar: newCalendar(view, depth), arrivals: bookingOrder(view),
		first: make([]int32, tasks), running: map[sim.AttemptID]int32{}, queues: make([]index.Heap, nodes),
	}, nil
}

// bookingOrder sorts by arrival, then by falling rank. A parent that ties with
// its child is nearer a root, and so still comes first.
func bookingOrder(view *sim.View) []arrival {
	ranks := upwardRanks(view)
	arrivals, depths := make([]arrival, len(ranks)), make([]int, len(ranks))
	for _, task := range view.ParentsFirst() {
		at := view.Submit(task)
		for _, parent := range view.Parents(task) {
			at = max(at, arrivals[parent].at)
			if ranks[parent] == ranks[task] {
				depths[task] = max(depths[task], depths[parent]+1)
			}
		}
		arrivals[task] = arrival{at, task}
	}
	slices.SortStableFunc(arrivals, func(a, b arrival) int {
		return cmp.Or(cmp.Compare(a.at, b.at), cmp.Compare(ranks[b.task], ranks[a.task]), depths[a.task]-depths[b.task])
	})
	return slices.DeleteFunc(arrivals, func(a arrival) bool { return !view.Schedulable(a.task) })
}

// upwardRanks returns each task's longest remaining path, where a task counts
// for its mean estimate on the nodes that can hold it, and an edge for its transfer.
//
// Ranks are multiplied by the number of nodes, as far as they can be without
// overflow, so that rounding a mean breaks no tie.
func upwardRanks(view *sim.View) []sim.Time {
	nodes, longest := sim.Time(len(view.Nodes())), sim.Microsecond
	for _, path := range dag.LongestPaths(view, view.LongestEstimate, view.TransferTime) {
		longest = max(longest, path)
	}
	scale := max(1, min(nodes, sim.Never/longest))
	meanEstimate := func(task sim.TaskID) sim.Time {
		var sum, count float64
		for class, room := range emptyRooms(view, view.ShapeOf(task)) {
			if like := float64(len(view.Classes()[class].Nodes)); room > 0 {
				sum += float64(like * float64(view.EstimateOn(task, int32(class))))
				count += like
			}
		}
		return sim.Time(math.Round(sum * float64(scale) / count))
	}
	return dag.LongestPaths(view, meanEstimate, func(task sim.TaskID, i int) sim.Time {
		if nodes == 1 {
			return 0
		}
		return scale * view.TransferTime(task, i)
	})
}

func (p *heft) Schedule(round *sim.Round) error {
	for _, attempt := range round.Ended {
		ended := &p.bookings[p.running[attempt]]
		delete(p.running, attempt)
		if len(p.arrivals) > 0 { // or nothing will read the calendar again
			p.calendar.end(ended)
		}
		p.check(ended)
	}
	if err := p.bookArrivals(); err != nil {
		return err
	}
	for _, task := range round.Released {
		for i := range p.view.Instances(task) {
			p.check(&p.bookings[p.first[task]+i])
		}
	}
	for len(p.alarms) > 0 && sim.Time(p.alarms[0].Rank) <= p.view.Now() {
		p.due = append(p.due, sim.NodeID(p.alarms.Pop().Item))
	}
	for i := 0; i < len(p.due); i++ { // a start adds to the list
		p.startFirst(round, p.due[i])
	}
	if p.due = p.due[:0]; len(p.alarms) > 0 {
		round.WakeAt(sim.Time(p.alarms[0].Rank))
	}
	return nil
}

func (p *heft) bookArrivals() error {
	count := 0
	for count < len(p.arrivals) && p.arrivals[count].at <= p.view.Now() {
		count++
	}
	if p.backlog += count; p.backlog > maxBacklog && p.calendar.depth == 0 {
		return fmt.Errorf("heft plans at most %s waiting tasks, and at %v s there are %s; set gap-depth, such as 20, or %s",
			quantity.Count(maxBacklog), p.view.Now(), quantity.Count(int64(p.backlog)), useLess)
	}
	for _, arrived := range p.arrivals[:count] {
		p.first[arrived.task] = int32(len(p.bookings))
		if err := p.calendar.book(arrived.task, p.enqueue); err != nil {
			return err
		}
	}
	p.arrivals = p.arrivals[count:]
	return nil
}

// enqueue gives the booking the same key on all its nodes. Keys also follow the
// graph, so the least of all can always start in the end: there is no deadlock.
func (p *heft) enqueue(b booking) {
	id := len(p.bookings)
	p.bookings = append(p.bookings, b)
	for _, slice := range b.slices {
		p.queues[slice.Node].Push(index.Entry{Key: index.Key{Rank: int64(b.start), Tie: int64(id)}, Item: int32(id)})
	}
}

func (p *heft) check(b *booking) {
	for _, slice := range b.slices {
		p.due = append(p.due, slice.Node)
	}
}

// startFirst starts the node's first booking if it is ready, has its data, and is
// first and fits on all its nodes.
func (p *heft) startFirst(round *sim.Round, node sim.NodeID) {
	if len(p.queues[node]) == 0 {
		return
	}
	id := p.queues[node][0].Item
	b := &p.bookings[id]
	if p.view.Waiting(b.task) == 0 {
		return
	}
	demand, ready := p.view.Demand(p.view.ShapeOf(b.task)), p.view.Now()
	for _, slice := range b.slices {
		if p.queues[slice.Node][0].Item != id || p.view.Space(slice.Node).Room(demand) < slice.Slots {
			return
		}
		ready = max(ready, p.view.DataReady(b.task, slice.Node))
	}
	if ready > p.view.Now() {
		p.alarms.Push(index.Entry{Key: index.Key{Rank: int64(ready), Tie: int64(node)}, Item: int32(node)})
		return
	}
	p.running[round.Start(b.task, b.slices...)] = id
	if p.view.Waiting(b.task) == 0 {
		p.backlog--
	}
	if len(p.arrivals) > 0 {
		p.calendar.begin(b)
	}
	for _, slice := range b.slices {
		p.queues[slice.Node].Pop()
	}
	p.check(b)
}
