package policy

import (
	"math"

	"makespanner/internal/sim"
)

const mostFactorWeight = 1e9

var (
	ageWeightOption      = numberOption("age-weight", "The priority of a task that has waited for max-age.", 1000, 0, mostFactorWeight)
	shareWeightOption    = numberOption("share-weight", "The priority of a user who has used nothing lately.", 10000, 0, mostFactorWeight)
	sizeWeightOption     = numberOption("size-weight", "The priority of a task that needs every core.", 1000, 0, mostFactorWeight)
	priorityWeightOption = numberOption("priority-weight", "The priority of a job that the trace marks most urgent.", 1000, 0, mostFactorWeight)
	maxAgeOption         = spanOption("max-age", "The wait after which a task gains no more priority.", 7*sim.Day, sim.Second)
	halfLifeOption       = spanOption("half-life", "The time in which past usage loses half its weight.", 7*sim.Day, sim.Second)
	updatePeriodOption   = spanOption("period", "How often usage and ages are brought up to date.", 5*sim.Minute, sim.Second)
)

var fairShareKind = Kind{
	Name: "fairshare", Title: "Fair share", Family: batch,
	Summary: "Slurm's multifactor priority, with EASY backfilling: users who have used little lately go first.",
	Options: []Option{
		ageWeightOption, shareWeightOption, sizeWeightOption, priorityWeightOption,
		maxAgeOption, halfLifeOption, updatePeriodOption, placementOption,
	},
	build: func(view *sim.View, s settings) (sim.Policy, error) {
		order := newMultifactor(view, s)
		return &fairShare{easy: newMovingEasy(view, s.placement(), order), usage: order.usage}, nil
	},
}

// fairShare is EASY in multifactor order. It keeps the users' accounts.
type fairShare struct {
	*easy
	usage *usageLedger
}

func (p *fairShare) Schedule(round *sim.Round) error {
	p.usage.setClock(p.view.Now())
	for _, attempt := range round.Ended {
		task := p.view.TaskOf(attempt)
		p.usage.hold(accountOf(p.view, task), -coresOf(p.view, task))
	}
	if err := p.easy.Schedule(round); err != nil {
		return err
	}
	for _, task := range p.started {
		p.usage.hold(accountOf(p.view, task), coresOf(p.view, task))
	}
	// A new order can start only a task that fits and is being held back.
	if p.waiting.anyFits() {
		round.WakeAt(p.usage.updated + p.usage.period)
	}
	return nil
}

func accountOf(view *sim.View, task sim.TaskID) int32 { return view.Jobs()[view.JobOf(task)].User }

// multifactor is the order of Slurm's priority/multifactor: the weighted sum of
// factors from 0 to 1, highest first. A task's terms are
//
//	[when it joined, −points for size and priority, user, −user]
type multifactor struct {
	view                                               *sim.View
	usage                                              *usageLedger
	ageWeight, shareWeight, sizeWeight, priorityWeight float64
	maxAge                                             sim.Time
	leastPriority, mostPriority                        float64
}

func newMultifactor(view *sim.View, s settings) *multifactor {
	o := &multifactor{
		view: view, usage: newUsageLedger(view, s.span(updatePeriodOption), s.span(halfLifeOption)), maxAge: s.span(maxAgeOption),
		ageWeight: s.number(ageWeightOption), shareWeight: s.number(shareWeightOption),
		sizeWeight: s.number(sizeWeightOption), priorityWeight: s.number(priorityWeightOption),
	}
	for _, job := range view.Jobs() {
		o.leastPriority, o.mostPriority = min(o.leastPriority, float64(job.Priority)), max(o.mostPriority, float64(job.Priority))
	}
	return o
}

func (o *multifactor) group(task sim.TaskID) int64 { return int64(accountOf(o.view, task)) }

func (o *multifactor) terms(task sim.TaskID) orderTerms {
	var fixed int64
	if cores := o.view.Capacity()[sim.CPU]; limited(cores) {
		fixed += factorPoints(o.sizeWeight, share(coresOf(o.view, task), cores))
	}
	if span := o.mostPriority - o.leastPriority; span > 0 {
		fixed += factorPoints(o.priorityWeight, (float64(o.view.Jobs()[o.view.JobOf(task)].Priority)-o.leastPriority)/span)
	}
	return orderTerms{int64(o.view.Now()), -fixed, o.group(task), -o.group(task)}
}

func (o *multifactor) rank(terms *orderTerms) int64 {
	age, fixed, firstUser, lastUser := max(o.usage.updated-sim.Time(terms[0]), 0), -terms[1], terms[2], -terms[3]
	fairness := 1.0
	if firstUser == lastUser {
		fairness = o.usage.factor(int32(firstUser))
	}
	return -(fixed + factorPoints(o.ageWeight, float64(age)/float64(o.maxAge)) + factorPoints(o.shareWeight, fairness))
}

// factorPoints counts in whole millionths, so that users of equal usage tie
// however their sums were rounded.
func factorPoints(weight, factor float64) int64 {
	return int64(math.Round(weight * min(factor, 1) * 1e6))
}
