package policy

import (
	"cmp"
	"math"
	"slices"

	"makespanner/internal/sim"
	"makespanner/internal/sim/index"
)

var (
	remainingWorkOption = numberOption("remaining-work",
		"How much to favour jobs with little work left: 0 not at all, 1 as much as alignment.", 0, 0, 1000)
	fairnessOption = numberOption("fairness",
		"The share of the jobs, those that hold the most, that is passed over: 0 packs best, 1 is fairest.", 0, 0, 1)
)

// jobTetris is Tetris with the terms that depend on a task's job. The score is
//
//	alignment − weight × (mean alignment / mean remaining work) × remaining work
//
// and only the ⌈(1 − fairness) × jobs⌉ jobs that hold the least compete. Each
// start moves the means and the order, so each rates all the tasks that fit.
type jobTetris struct {
	view             *sim.View
	weight, fairness float64
	nodes            *nodeIndex
	aligned          alignedNodes
	tickets          tickets
	shapes           *queue          // a task for each line that is not empty
	lines            [][]index.Entry // by shape; tasks that have started leave it when it next fits
	latest           []int64         // by task: its ticket while it waits, for one that was lost may be in its line twice

	work []float64    // by job: that of the instances that are yet to start, or to start again
	held []sim.Amount // by job, then resource

	fitting    []index.Entry
	contenders []contender
	offers     []offer // by shape
	turn       int     // rises whenever what is free changes
}

// A contender is a job with tasks that fit.
type contender struct {
	job   sim.JobID
	share float64       // its dominant share of the cluster
	tasks []index.Entry // in queue order
}

// An offer is a shape's best node at one turn.
type offer struct {
	shortlist
	turn      int
	fits      bool
	node      sim.NodeID
	alignment float64
}

func newJobTetris(view *sim.View, weight, fairness float64) *jobTetris {
	nodes := newNodeIndex(view, spread)
	p := &jobTetris{
		view: view, weight: weight, fairness: fairness,
		nodes: nodes, aligned: alignedNodes{view: view}, tickets: tickets{rank: byArrival},
		shapes: newQueue(view, nodes), lines: make([][]index.Entry, len(view.Shapes())),
		work: make([]float64, len(view.Jobs())), held: make([]sim.Amount, len(view.Jobs())*len(view.Capacity())),
		offers: make([]offer, len(view.Shapes())), latest: make([]int64, len(view.ParentsFirst())),
	}
	for _, task := range view.ParentsFirst() {
		if view.Schedulable(task) {
			p.work[view.JobOf(task)] += float64(instanceWork(view, task) * float64(view.Instances(task)))
		}
	}
	return p
}

// instanceWork is the estimate times the sum of the shares of the cluster. It is
// a whole number, so that taking it from a job's total leaves no residue.
func instanceWork(view *sim.View, task sim.TaskID) float64 {
	shape := view.ShapeOf(task)
	var shares float64
	for r, capacity := range view.Capacity() {
		if limited(capacity) {
			shares += share(view.Demand(shape)[r]*sim.Amount(view.Shapes()[shape].Slots), capacity)
		}
	}
	return math.Ceil(shares * float64(view.Estimate(task)))
}

func (p *jobTetris) Schedule(round *sim.Round) error {
	p.nodes.noteEndings(round)
	p.aligned.noteEndings(round)
	for _, attempt := range round.Ended {
		task := p.view.TaskOf(attempt)
		if p.hold(task, -1); p.view.Lost(attempt) {
			p.work[p.view.JobOf(task)] += instanceWork(p.view, task)
		}
	}
	for _, task := range round.Stranded {
		p.work[p.view.JobOf(task)] -= float64(instanceWork(p.view, task) * float64(p.view.Unfinished(task)))
	}
	for _, task := range round.Released {
		entry, line := p.tickets.issue(task), &p.lines[p.view.ShapeOf(task)]
		p.latest[task] = entry.Tie
		if *line = append(*line, entry); len(*line) == 1 {
			p.shapes.add(entry)
		}
	}
	p.gather()
	for p.narrow(); len(p.contenders) > 0; p.narrow() {
		if err := round.Context().Err(); err != nil {
			return err
		}
		p.start(round, p.choose())
	}
	return nil
}

// gather groups the tasks that fit by job.
func (p *jobTetris) gather() {
	p.fitting, p.contenders = p.fitting[:0], p.contenders[:0]
	p.turn++
	for entry, found := p.shapes.next(index.Start); found; entry, found = p.shapes.next(entry.Next()) {
		shape := p.view.ShapeOf(sim.TaskID(entry.Item))
		if p.offers[shape].reset(shape); !p.offerFor(entry).fits {
			continue
		}
		if p.lines[shape] = slices.DeleteFunc(p.lines[shape], p.started); len(p.lines[shape]) == 0 {
			p.shapes.remove(entry)
		}
		p.fitting = append(p.fitting, p.lines[shape]...)
	}
	jobOf := func(entry index.Entry) sim.JobID { return p.view.JobOf(sim.TaskID(entry.Item)) }
	slices.SortFunc(p.fitting, func(a, b index.Entry) int {
		return cmp.Or(cmp.Compare(jobOf(a), jobOf(b)), cmp.Compare(a.Tie, b.Tie))
	})
	from := 0
	for i, entry := range p.fitting {
		if job := jobOf(entry); i+1 == len(p.fitting) || jobOf(p.fitting[i+1]) != job {
			p.contenders = append(p.contenders, contender{job, p.dominantShare(job), p.fitting[from : i+1]})
			from = i + 1
		}
	}
}

// narrow drops what has started or no longer fits, and puts
// the jobs that hold the least first.
func (p *jobTetris) narrow() {
	kept := p.contenders[:0]
	for _, c := range p.contenders {
		c.tasks = slices.DeleteFunc(c.tasks, func(entry index.Entry) bool {
			return p.started(entry) || !p.offerFor(entry).fits
		})
		if len(c.tasks) > 0 {
			kept = append(kept, c)
		}
	}
	slices.SortFunc(kept, func(a, b contender) int {
		return cmp.Or(cmp.Compare(a.share, b.share), cmp.Compare(a.tasks[0].Tie, b.tasks[0].Tie))
	})
	p.contenders = kept
}

func (p *jobTetris) started(entry index.Entry) bool {
	return p.view.Waiting(sim.TaskID(entry.Item)) == 0 || p.latest[entry.Item] != entry.Tie
}

func (p *jobTetris) offerFor(entry index.Entry) *offer {
	shape := p.view.ShapeOf(sim.TaskID(entry.Item))
	o := &p.offers[shape]
	if o.turn != p.turn {
		best := o.best(&p.aligned)
		o.turn, o.node = p.turn, sim.NodeID(best.Tie)
		o.fits = best != noFit && (p.view.Shapes()[shape].Slots == 1 || p.nodes.place(shape, nil) != nil)
		o.alignment = scoreOf(best)
	}
	return o
}

// choose returns the task with the best score.
func (p *jobTetris) choose() index.Entry {
	// The margin keeps a product such as 0.29 × 100 from falling short of 29.
	passedOver := int(float64(p.fairness*float64(len(p.contenders))) + 1e-9)
	eligible := p.contenders[:max(1, len(p.contenders)-passedOver)]
	var alignments, works, epsilon float64
	for _, c := range eligible {
		for _, entry := range c.tasks {
			alignments += p.offerFor(entry).alignment
			works += p.work[c.job]
		}
	}
	if works > 0 {
		epsilon = p.weight * alignments / works
	}
	best, bestRating := index.Entry{}, noFit
	for _, c := range eligible {
		for _, entry := range c.tasks {
			if rated := rating(p.offerFor(entry).alignment-float64(epsilon*p.work[c.job]), entry.Tie, 0); rated.Less(bestRating) {
				best, bestRating = entry, rated
			}
		}
	}
	return best
}

func (p *jobTetris) start(round *sim.Round, entry index.Entry) {
	task := sim.TaskID(entry.Item)
	where := []sim.Slice{{Node: p.offerFor(entry).node, Slots: 1}}
	if shape := p.view.ShapeOf(task); p.view.Shapes()[shape].Slots > 1 {
		where = p.nodes.place(shape, nil)
	}
	p.nodes.start(round, task, where)
	if p.aligned.started(where); p.view.Waiting(task) == 0 {
		p.latest[task] = 0
	}
	p.turn++
	job := p.view.JobOf(task)
	p.work[job] -= instanceWork(p.view, task)
	p.hold(task, 1)
	p.contenders[slices.IndexFunc(p.contenders, func(c contender) bool { return c.job == job })].share = p.dominantShare(job)
}

func (p *jobTetris) heldBy(job sim.JobID) sim.Vector {
	resources := len(p.view.Capacity())
	return p.held[int(job)*resources:][:resources]
}

func (p *jobTetris) hold(task sim.TaskID, instances sim.Amount) {
	shape, held := p.view.ShapeOf(task), p.heldBy(p.view.JobOf(task))
	for r, amount := range p.view.Demand(shape) {
		held[r] += amount * sim.Amount(p.view.Shapes()[shape].Slots) * instances
	}
}

func (p *jobTetris) dominantShare(job sim.JobID) (dominant float64) {
	for r, capacity := range p.view.Capacity() {
		if limited(capacity) {
			dominant = max(dominant, share(p.heldBy(job)[r], capacity))
		}
	}
	return dominant
}
