package reservation

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"makespanner/internal/policy/yarn"
	"makespanner/internal/quantity"
	"makespanner/internal/sim"
)

// step is the grain of a plan.
const step = sim.Second

// Settings are the properties of a reservable queue.
type Settings struct {
	// A user may hold Instantaneous of the plan at any time, and Average of it over
	// any Window. Both are fractions.
	Instantaneous, Average float32
	Window                 sim.Time
	// Late places requests against their deadlines: favor-early-allocation is false.
	Late bool
}

// Defaults are Hadoop's.
var Defaults = Settings{Instantaneous: 1, Average: 1, Window: sim.Day}

// A Plan is the capacity that a queue has committed, over time. One that is Late
// keeps its time backwards, so that the same agent serves for both.
type Plan struct {
	Settings
	sizing    yarn.Sizing
	total     yarn.Resource
	committed profile
	users     map[string]profile
}

// NewPlan returns an empty plan of a queue's guarantee.
func NewPlan(total yarn.Resource, sizing yarn.Sizing, settings Settings) *Plan {
	return &Plan{Settings: settings, sizing: sizing, total: total, users: map[string]profile{}}
}

// Admit commits all that the request needs, and returns it in order of time. Or it
// commits nothing, and says why.
func (p *Plan) Admit(r Request) ([]yarn.Block, error) {
	for i, stage := range r.Stages {
		if !p.sizing.Allows(stage.Size) {
			return nil, fmt.Errorf("stage %d asks for a container above the maximum allocation", i+1)
		}
	}
	if p.Late {
		r.Arrival, r.Deadline = -r.Deadline, -r.Arrival
	}
	quota := p.total.Scaled(float64(p.Instantaneous))
	placed, err := p.place(r, quota)
	if err != nil {
		if _, withoutQuota := p.place(r, p.total); withoutQuota == nil {
			return nil, fmt.Errorf("its user would hold more than instantaneous-max-capacity, %s of the plan", quantity.Percent(float64(p.Instantaneous)))
		}
		return nil, err
	}
	blocks, held := placed.blocks(), p.users[r.User]
	for _, block := range blocks {
		held.add(block)
	}
	if p.aboveAverage(held, blocks[0].From, blocks[len(blocks)-1].To) {
		for _, block := range blocks {
			block.Amount = block.Amount.Times(-1)
			held.add(block)
		}
		p.users[r.User] = held
		return nil, fmt.Errorf("its user would hold more than average-capacity, %s of the plan over %s",
			quantity.Percent(float64(p.Average)), quantity.Duration(p.Window.Seconds()))
	}
	p.users[r.User] = held
	for i, block := range blocks {
		if p.committed.add(block); p.Late {
			blocks[i].From, blocks[i].To = -block.To, -block.From
		}
	}
	if p.Late {
		slices.Reverse(blocks)
	}
	return blocks, nil
}

func (p *Plan) aboveAverage(held profile, from, to sim.Time) bool {
	above := func(part func(yarn.Resource) int64) bool {
		return held.area(part, p.Window, from, to) > float64(part(p.total.Scaled(float64(p.Average))))*p.Window.Seconds()
	}
	return p.Average < 1 && (above(func(r yarn.Resource) int64 { return r.Memory }) ||
		p.sizing.Calculator == yarn.Dominant && above(func(r yarn.Resource) int64 { return r.Cores }))
}

// place is the greedy agent: it takes the stages in turn, and never goes back.
func (p *Plan) place(r Request, quota yarn.Resource) (profile, error) {
	a := agent{Plan: p, quota: quota, held: p.users[r.User]}
	from, deadline := roundUp(r.Arrival), -roundUp(-r.Deadline)
	for i := range r.Stages {
		if p.Late {
			i = len(r.Stages) - 1 - i
		}
		end, fits := a.placeStage(r.Stages[i], from, deadline)
		switch {
		case !fits && r.Interpreter == Any:
			a.placed = nil
		case !fits:
			return nil, fmt.Errorf("the plan has no room for stage %d between arrival and deadline", i+1)
		case r.Interpreter == Any:
			return a.placed, nil
		case r.Interpreter == OrderedNoGap && len(a.placed.blocks()) < len(a.placed)-1:
			return nil, fmt.Errorf("the plan has no room for stage %d without a gap", i+1)
		case r.Interpreter != All:
			from = end
		}
	}
	if len(a.placed) == 0 {
		return nil, errors.New("the plan has no room for any of its stages between arrival and deadline")
	}
	return a.placed, nil
}

func roundUp(t sim.Time) sim.Time { return t + (step-t%step)%step }

// An agent places one request.
type agent struct {
	*Plan
	quota        yarn.Resource
	held, placed profile // by the request's user before it, and for it so far
	near         [3]int  // where committed, held and placed were last read
}

// placeStage puts as many gangs as fit into a window of the stage's duration, then
// slides the window past its tightest point, and so on.
func (a *agent) placeStage(stage Stage, from, deadline sim.Time) (end sim.Time, fits bool) {
	gang, duration := a.sizing.Rounded(stage.Size).Times(stage.Concurrency), roundUp(stage.Duration)
	left := stage.Containers / stage.Concurrency
	for left > 0 && from+duration <= deadline {
		end = from + duration
		gangs, next := a.tightest(gang, from, end)
		if gangs = min(gangs, left); gangs > 0 {
			a.placed.add(yarn.Block{From: from, To: end, Amount: gang.Times(gangs)})
			left, next = left-gangs, min(next, end)
		}
		from = min(next, deadline)
	}
	return end, left == 0
}

// tightest returns how many gangs fit throughout a window, and the end of the last
// stretch in which no more would. It looks from the window's end, as a stretch with
// room for none makes those before it irrelevant.
func (a *agent) tightest(gang yarn.Resource, from, to sim.Time) (gangs int64, until sim.Time) {
	gangs = math.MaxInt64
	for at := to - 1; at >= from && gangs > 0; {
		committed, held, placed := a.committed.at(at, &a.near[0]), a.held.at(at, &a.near[1]), a.placed.at(at, &a.near[2])
		free := a.total.Minus(committed.Amount).Least(a.quota.Minus(held.Amount)).Minus(placed.Amount)
		if fit := a.sizing.Calculator.Containers(free, gang); fit < gangs {
			gangs, until = fit, min(committed.To, held.To, placed.To)
		}
		at = max(committed.From, held.From, placed.From) - 1
	}
	return gangs, until
}
