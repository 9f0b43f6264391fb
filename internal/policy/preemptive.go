package policy

import (
	"slices"

	"makespanner/internal/sim"
	"makespanner/internal/sim/index"
)

// An urgency ranks instances for a preemptive policy. The lowest rank goes
// first, and may preempt any that is higher. A rank holds until the time given.
type urgency interface {
	unstarted(sim.TaskID) int64
	paused(*begun) (rank int64, until sim.Time)
	running(*begun) (rank int64, until sim.Time)
	// drift is subtracted from running ranks to compare them with waiting ones.
	drift() int64
	// wakes says that a change of rank calls for a round of its own.
	wakes() bool
}

// A begun is an instance that has started.
type begun struct {
	rank     int64
	until    sim.Time // Never once it has ended
	pausedAt sim.Time // Never if this pause is not to count
	waited   sim.Time // in earlier pauses that still count
	forgiven sim.Time // work that no longer counts against it
	attempt  sim.AttemptID
	paused   bool
	blocked  index.Cell // 0 unless it is in that queue
}

// preemptive runs the most urgent instances that fit. Of equal ranks, those that
// have begun go first, in the order in which they began.
type preemptive struct {
	view    *sim.View
	nodes   *nodeIndex
	urgency urgency
	tickets tickets
	evictor *evictor

	begun   []begun
	serials []int32 // by attempt: its place in begun
	// What waits is tasks, and paused instances with their serials as ties. An entry
	// is due until it has been tried, has then failed until the round ends, and is
	// then blocked. One that is outdated or stranded stays until it is met.
	due     index.Heap
	failed  []index.Entry
	blocked *blockedQueue

	running *index.Tree // of attempts, the least urgent first
	reviews index.Heap  // of serials, by until
	// launched instances join running after the round, so that none is preempted
	// in the round that started it, and every round ends.
	launched []int32
	// fleeting says that one of them has no length, so another round follows at once.
	fleeting bool
	// wentBack says that the round has not tried entries in order of rank.
	wentBack bool
}

// firstTicket puts tasks behind the paused instances of their rank.
const firstTicket = 1 << 31

func newPreemptive(view *sim.View, rule placementRule, u urgency) *preemptive {
	nodes := newNodeIndex(view, rule)
	return &preemptive{
		view: view, nodes: nodes, urgency: u, tickets: tickets{rank: u.unstarted, issued: firstTicket}, evictor: newEvictor(view, nodes),
		blocked: newBlockedQueue(view), running: index.NewTree(0, 0),
	}
}

func (p *preemptive) Schedule(round *sim.Round) error {
	p.nodes.noteEndings(round)
	for _, node := range round.Changed {
		p.blocked.loosened.add(node)
	}
	for _, attempt := range round.Ended {
		p.unfile(p.serials[attempt])
		p.begun[p.serials[attempt]].until = sim.Never
	}
	for _, task := range round.Released {
		p.due.Push(p.tickets.issue(task))
	}
	for p.nextReview() <= p.view.Now() {
		serial := p.reviews.Pop().Item
		if in := &p.begun[serial]; !in.paused || p.view.Pending(p.view.TaskOf(in.attempt)) {
			p.unfile(serial)
			p.file(serial)
		}
	}

	p.launched, p.fleeting, p.wentBack = p.launched[:0], false, false
	if err := p.fill(round); err != nil {
		return err
	}
	p.block()
	for _, serial := range p.launched {
		// What failed ahead of it could not have had its place, nor can what came after preempt it.
		in := &p.begun[serial]
		queued := in.rank
		if p.file(serial); p.wentBack || in.rank-p.urgency.drift() > queued {
			p.blocked.loosen(in.attempt)
		}
	}
	if p.urgency.wakes() && p.anyWaits() && p.nextReview() != sim.Never {
		round.WakeAt(p.nextReview())
	}
	return nil
}

// fill goes down the queue, and starts what fits or can be made to.
func (p *preemptive) fill(round *sim.Round) error {
	p.evictor.forget()
	p.blocked.rewind()
	// Every blocked entry up to this key that may be able to start has been made due.
	for reached := index.Start; ; {
		if reached != noFit && (len(p.due) == 0 || reached.Less(p.due[0].Key)) {
			reached = p.unblock()
		}
		if len(p.due) == 0 {
			p.blocked.loosened.drain()
			return nil
		}
		if err := round.Context().Err(); err != nil {
			return err
		}
		entry := p.due[0]
		if !p.waits(entry) {
			p.due.Pop()
			continue
		}
		if p.launch(round, entry) {
			continue
		}
		victims := p.victimsOf(entry, entry.Key == reached)
		if len(victims) == 0 {
			p.failed = append(p.failed, p.due.Pop())
			continue
		}
		if p.fleeting {
			return nil // the next round may have room without them
		}
		p.displace(round, entry, victims)
		p.blocked.rewind()
		reached = index.Start
	}
}

// unblock makes the next promising entry due and returns its key, or noFit.
func (p *preemptive) unblock() index.Key {
	entry, found := p.blocked.next(p.evictor, p.urgency.drift())
	if !found {
		return noFit
	}
	if in := p.pausedOf(entry); in != nil {
		in.blocked = 0
	}
	p.due.Push(entry)
	return entry.Key
}

func (p *preemptive) block() {
	for _, entry := range p.failed {
		if in := p.pausedOf(entry); in == nil {
			p.blocked.add(entry)
		} else if in.blocked == 0 { // a review may have made it due a second time
			in.blocked = p.blocked.add(entry)
		}
	}
	p.failed = p.failed[:0]
}

// waits says that an entry is neither outdated, stranded nor wholly started.
func (p *preemptive) waits(entry index.Entry) bool {
	if in := p.pausedOf(entry); in != nil {
		return in.paused && in.rank == entry.Rank && p.view.Pending(sim.TaskID(entry.Item))
	}
	return p.view.Waiting(sim.TaskID(entry.Item)) > 0
}

func (p *preemptive) anyWaits() bool {
	for trie := p.blocked.trie; trie.Len() > 0; {
		front, _ := trie.Front()
		if p.waits(trie.Entry(front)) {
			return true
		}
		trie.Remove(front)
	}
	return len(p.due) > 0
}

func (p *preemptive) victimsOf(entry index.Entry, wasBlocked bool) []sim.AttemptID {
	shape, rank := p.view.ShapeOf(sim.TaskID(entry.Item)), entry.Rank+p.urgency.drift()
	if wasBlocked && p.view.Shapes()[shape].Slots == 1 {
		return p.evictor.choose(shape, slices.Values(p.blocked.victimsFor(rank)))
	}
	return p.evictor.chooseAmongAll(shape, p.running, rank)
}

// displace starts an instance of the entry in the place of the victims.
func (p *preemptive) displace(round *sim.Round, entry index.Entry, victims []sim.AttemptID) {
	for _, victim := range victims {
		p.unfile(p.serials[victim])
		round.Preempt(victim)
		for slice := range p.view.Slices(victim) {
			p.nodes.changed(slice.Node)
		}
	}
	p.launch(round, entry)
	for _, victim := range victims {
		in := &p.begun[p.serials[victim]]
		in.paused, in.pausedAt = true, p.view.Now()
		// One that was slow where it ran may now rank before those that have failed,
		// and leave them room.
		if p.file(p.serials[victim]).Less(entry.Key) {
			for _, failed := range p.failed {
				p.due.Push(failed)
			}
			p.failed, p.wentBack = p.failed[:0], true
			p.evictor.forget()
		}
	}
}

// launch starts or resumes one instance of the first entry that is due, if there is room.
func (p *preemptive) launch(round *sim.Round, entry index.Entry) bool {
	task, in, serial := sim.TaskID(entry.Item), p.pausedOf(entry), int32(entry.Tie)
	if in == nil || !round.Reprieve(in.attempt) {
		where := p.nodes.place(p.view.ShapeOf(task), nil)
		switch {
		case where == nil:
			return false
		case in == nil:
			serial, p.begun = int32(len(p.begun)), append(p.begun, begun{attempt: round.Start(task, where...)})
			in = &p.begun[serial]
		default:
			in.attempt = round.Resume(in.attempt, where...)
		}
	}
	if in.paused {
		in.waited += max(0, p.view.Now()-in.pausedAt)
	}
	if in.paused || p.view.Waiting(task) == 0 {
		p.due.Pop()
	}
	for len(p.serials) <= int(in.attempt) {
		p.serials = append(p.serials, 0)
	}
	p.serials[in.attempt], in.paused, in.rank = serial, false, entry.Rank
	for slice := range p.view.Slices(in.attempt) {
		p.nodes.changed(slice.Node)
		p.blocked.taken(slice.Node)
	}
	p.launched, p.fleeting = append(p.launched, serial), p.fleeting || !p.view.Running(in.attempt)
	return true
}

// file ranks an instance anew, among the waiting or the running.
func (p *preemptive) file(serial int32) (key index.Key) {
	in := &p.begun[serial]
	if in.paused {
		in.rank, in.until = p.urgency.paused(in)
		key = index.Key{Rank: in.rank, Tie: int64(serial)}
		p.due.Push(index.Entry{Key: key, Item: int32(p.view.TaskOf(in.attempt))})
	} else {
		in.rank, in.until = p.urgency.running(in)
		entry := p.runningEntry(serial)
		key = entry.Key
		p.running.Put(entry, nil)
		p.blocked.list(entry)
	}
	if in.until != sim.Never {
		p.reviews.Push(index.Entry{Key: index.Key{Rank: int64(in.until), Tie: int64(serial)}, Item: serial})
	}
	return key
}

// unfile takes an instance from among the running or the blocked.
func (p *preemptive) unfile(serial int32) {
	if in := &p.begun[serial]; !in.paused {
		p.running.Remove(p.runningEntry(serial).Key)
		p.blocked.unlist(p.runningEntry(serial))
	} else if in.blocked != 0 {
		p.blocked.trie.Remove(in.blocked)
		in.blocked = 0
	}
}

// pausedOf returns nil if the entry is a task's.
func (p *preemptive) pausedOf(entry index.Entry) *begun {
	if entry.Tie >= firstTicket {
		return nil
	}
	return &p.begun[entry.Tie]
}

func (p *preemptive) runningEntry(serial int32) index.Entry {
	in := &p.begun[serial]
	return index.Entry{Key: index.Key{Rank: -in.rank, Tie: -int64(serial)}, Item: int32(in.attempt)}
}

// nextReview first discards the reviews that are no longer wanted.
func (p *preemptive) nextReview() sim.Time {
	for ; len(p.reviews) > 0; p.reviews.Pop() {
		if until := p.begun[p.reviews[0].Item].until; int64(until) == p.reviews[0].Rank {
			return until
		}
	}
	return sim.Never
}
