package sim

import (
	"context"
	"fmt"
	"slices"

	"makespanner/internal/sim/index"
)

// Rules are the choices that a run leaves to the user.
type Rules struct {
	// OneByOne ends one instance a round, even if more are due at that instant.
	OneByOne bool
	// IgnoreLimits lets a task finish although it outruns its time limit.
	IgnoreLimits bool
	// RestartCost is how long a preempted instance holds its new place before it
	// gets on with its work.
	RestartCost Time
}

// Options are the rules of a run, and what to report of it.
type Options struct {
	Rules
	RecordSteps bool
	// Progress, if set, is called now and then with counts of instances.
	Progress func(done, total int64)
	// Watch is a buffered channel. Between rounds, each function in it is called with a snapshot.
	Watch <-chan func(Snapshot)
}

// roundsPerCheck spaces out progress reports and checks for cancellation.
const roundsPerCheck = 256

type engine struct {
	*Problem
	ctx       context.Context
	rules     Rules
	detailed  bool
	gangs     bool // some shape has several slots
	contended []int
	demanded  []int // the resources that some task asks for, if steps are recorded
	result    Result
	round     Round

	now       Time
	arrivals  []TaskID // those still to come, by submit time
	endings   agenda   // of the running attempts
	cancelled int      // how many of those were interrupted
	alarm     Time     // when the policy asked for a round, or Never
	tasks     []taskState
	// unusual holds the running attempts that did not simply begin their whole
	// work as they started, and the preempted ones that have not resumed.
	unusual map[AttemptID]stint
	// retries holds the killed and lost instances of a task, which start before its others.
	retries map[TaskID][]retry
	reasons map[string]int // indexes result.Refusals
	homes   []home         // by task, if data takes time to pass
	spaces  []Space
	churn   *churning // nil unless nodes come and go
	used    Vector

	waiting, running int32 // instances
	done, total      int64
}

// A retry is an instance that starts again, from a checkpoint if it has one.
type retry struct {
	instance int32
	saved    *stint
}

type taskState struct {
	blockers   int32 // parents that have not ended, and 1 until it is submitted
	waiting    int32 // instances that are ready to start from their beginning
	unfinished int32
}

// Run simulates the problem under a policy, until every task has an outcome.
//
// A round is: the endings that are due, then what happens to nodes, then the
// arrivals, then scheduling. An instance of no length ends in a new round at the same instant.
func Run(ctx context.Context, p *Problem, makePolicy PolicyMaker, options Options) (*Result, error) {
	e := newEngine(p, options)
	e.ctx = ctx
	policy, err := makePolicy(&View{e})
	if err != nil {
		return nil, err
	}
	for rounds := 0; e.done < e.total; rounds++ {
		next := e.nextEvent()
		if e.churn != nil && e.churn.isHopeless(next) {
			e.strandAll()
			if err := policy.Schedule(&e.round); err != nil {
				return nil, err
			}
			break
		}
		if e.churn != nil && e.churn.mishaps > mostMishaps {
			return nil, fmt.Errorf("by %v s the run has passed the limit of %d million node changes and lost attempts; let nodes fail less often", e.now, mostMishaps/1_000_000)
		}
		if next == Never {
			return nil, fmt.Errorf("at %v s the policy left %d instances waiting on an idle cluster", e.now, e.waiting)
		}
		if len(options.Watch) > 0 {
			(<-options.Watch)(e.snapshot(next))
		}
		if options.RecordSteps && (rounds > 0 || next > e.now) {
			e.recordStep(next)
		}
		e.beginRound(next)
		if err := policy.Schedule(&e.round); err != nil {
			return nil, err
		}
		if rounds%roundsPerCheck == 0 || e.done == e.total {
			if options.Progress != nil {
				options.Progress(e.done, e.total)
			}
			if err := ctx.Err(); err != nil {
				return nil, err
			}
		}
	}
	if reporter, ok := policy.(Reporter); ok && options.RecordSteps {
		e.result.Report = reporter.Report()
	}
	if options.RecordSteps {
		e.finishSteps()
	}
	result := e.result // a copy, which lets go of the engine
	return &result, nil
}

func newEngine(p *Problem, options Options) *engine {
	e := &engine{
		Problem: p, rules: options.Rules, detailed: options.RecordSteps, contended: p.Contended(), now: p.FirstSubmit(),
		tasks:  make([]taskState, len(p.Tasks)),
		spaces: make([]Space, len(p.Nodes)), used: make(Vector, len(p.Resources)),
	}
	e.round.e, e.alarm, e.unusual, e.retries = e, Never, map[AttemptID]stint{}, map[TaskID][]retry{}
	e.round.stopped = map[AttemptID]Ending{}
	e.reasons = map[string]int{}
	e.gangs = slices.ContainsFunc(p.Shapes, func(shape Shape) bool { return shape.Slots > 1 })
	if p.Cluster.Bandwidth > 0 && p.parentBytes != nil {
		e.homes = make([]home, len(p.Tasks))
	}
	e.result.Outcomes, e.result.Refusals = FindUnschedulable(p)
	submits := make([]Time, len(p.Tasks))
	for id := range TaskID(len(p.Tasks)) {
		task := &p.Tasks[id]
		e.tasks[id], submits[id] = taskState{blockers: int32(len(p.Parents(id))) + 1, unfinished: task.Instances}, task.Submit
	}
	e.arrivals = make([]TaskID, 0, len(p.Tasks))
	for _, i := range index.Order(submits) {
		if id := TaskID(i); e.result.Outcomes[id] != Unschedulable && !p.IsMaster(id) {
			e.arrivals = append(e.arrivals, id)
			e.total += int64(e.tasks[id].unfinished)
		}
	}
	for id, node := range p.Nodes {
		e.spaces[id] = NewSpace(p.Classes[node.Class].Capacity)
	}
	e.result.Placements = make([]Placement, 0, e.total)
	if options.RecordSteps {
		e.beginSteps()
	}
	if p.Churn != nil {
		e.churn = newChurning(e)
	}
	return e
}

func (e *engine) nextEvent() Time {
	next := min(e.alarm, e.nextEnding(), e.nextNodeEvent())
	if len(e.arrivals) > 0 {
		next = min(next, e.Tasks[e.arrivals[0]].Submit)
	}
	return next
}

// nextEnding first discards the endings of attempts that were interrupted.
func (e *engine) nextEnding() Time {
	for {
		attempt, end := e.endings.first()
		if e.cancelled == 0 || !e.result.Placements[attempt].Ending.Interrupted() {
			return end
		}
		e.endings.dropFirst(len(e.placementsOf(attempt)))
		e.cancelled--
	}
}

func (e *engine) beginRound(now Time) {
	e.now, e.alarm = now, Never
	if len(e.round.stopped) > 0 {
		clear(e.round.stopped)
	}
	e.round.Changed, e.round.Stranded = e.round.Changed[:0], e.round.Stranded[:0]
	e.round.Released, e.round.Ended = e.round.Released[:0], e.round.Ended[:0]
	for e.nextEnding() == now {
		e.endFirst()
		if e.rules.OneByOne && e.nextNodeEvent() > now {
			break
		}
	}
	if e.churn != nil {
		e.churn.advance()
	}
	for len(e.arrivals) > 0 && e.Tasks[e.arrivals[0]].Submit == now {
		e.unblock(e.arrivals[0])
		e.arrivals = e.arrivals[1:]
	}
	if len(e.round.Released) > 1 {
		slices.Sort(e.round.Released)
	}
	if e.churn != nil {
		e.round.Released = slices.DeleteFunc(e.round.Released, func(task TaskID) bool { return e.tasks[task].waiting == 0 })
	}
}

func (e *engine) endFirst() {
	attempt, _ := e.endings.first()
	placements := e.vacate(attempt)
	e.endings.dropFirst(len(placements))
	id := placements[0].Task
	e.round.Ended = append(e.round.Ended, attempt)
	e.done++
	if len(e.unusual) > 0 {
		delete(e.unusual, attempt)
	}
	if placements[0].Ending == CutAtLimit {
		e.result.Outcomes[id] = Cut
	}
	if e.homes != nil {
		e.homes[id].add(placements)
	}
	if e.tasks[id].unfinished--; e.tasks[id].unfinished == 0 {
		for _, child := range e.Children(id) {
			e.unblock(child)
		}
	}
}

// vacate frees the attempt's places, and returns its placements.
func (e *engine) vacate(attempt AttemptID) []Placement {
	placements := e.placementsOf(attempt)
	demand := e.Demand(e.Tasks[placements[0].Task].Shape)
	for _, p := range placements {
		e.spaces[p.Node].Give(demand, Slice{p.Node, p.Slots, p.Device})
		e.account(demand, -p.Slots)
	}
	if !e.IsMaster(placements[0].Task) {
		e.running--
	}
	return placements
}

func (e *engine) unblock(id TaskID) {
	state := &e.tasks[id]
	if state.blockers--; state.blockers == 0 {
		state.waiting = e.Tasks[id].Instances
		e.waiting += state.waiting
		e.round.Released = append(e.round.Released, id)
	}
}

func (e *engine) account(demand Vector, slots int32) {
	for r, amount := range demand {
		e.used[r] += amount * Amount(slots)
	}
}

// placementsOf returns the attempt's placements. Its id is the place of the first.
func (e *engine) placementsOf(attempt AttemptID) []Placement {
	rest := e.result.Placements[attempt:]
	if !e.gangs {
		return rest[:1]
	}
	n := 0
	for missing := e.Shapes[e.Tasks[rest[0].Task].Shape].Slots; missing > 0; n++ {
		missing -= rest[n].Slots
	}
	return rest[:n]
}
