package plan

import (
	"cmp"
	"fmt"
	"slices"

	"makespanner/internal/quantity"
	"makespanner/internal/sim"
)

const (
	// grid is how many values each threshold takes: the paper's δ is 0.1.
	grid = 10
	// Graphene lays a job out some hundreds of times, so it must not be huge.
	maxJobTasks = 5_000
	maxJobWaves = 200_000
)

// A stage is a task, with its instances, as Graphene sees it.
type stage struct {
	task   sim.TaskID
	length sim.Time
	links  [2][]int // parents and children within the job, by direction
}

// A direction is that of time while stages are placed. As an index of links, it
// gives those that must be placed first.
type direction int

const (
	forward direction = iota
	backward
)

// A subset is where a stage stands to the troublesome ones.
type subset = byte

const (
	other       subset = 0
	child       subset = 1 << forward  // it has a troublesome ancestor
	parent      subset = 1 << backward // it has a troublesome descendant
	troublesome        = parent | child
)

// Graphene finds the preferred orders of jobs (Grandl et al., 2016).
type Graphene struct {
	view   *sim.View
	stages [][]stage // by job, parents first
}

// NewGraphene refuses a workload with a job that is too large to plan.
func NewGraphene(view *sim.View) (*Graphene, error) {
	g := &Graphene{view, make([][]stage, len(view.Jobs()))}
	places := make([]int, len(view.ParentsFirst()))
	for _, task := range view.ParentsFirst() {
		if !view.Schedulable(task) {
			continue
		}
		job := view.JobOf(task)
		places[task] = len(g.stages[job])
		s := stage{task: task, length: planned(view.Estimate(task))}
		for _, from := range view.Parents(task) {
			if view.JobOf(from) == job {
				s.links[forward] = append(s.links[forward], places[from])
				children := &g.stages[job][places[from]].links[backward]
				*children = append(*children, places[task])
			}
		}
		g.stages[job] = append(g.stages[job], s)
	}
	for job, stages := range g.stages {
		if err := g.checkSize(stages); err != nil {
			return nil, fmt.Errorf("job %s is too large for graphene: %w", view.JobName(sim.JobID(job)), err)
		}
	}
	return g, nil
}

func (g *Graphene) checkSize(stages []stage) error {
	if len(stages) < 2 {
		return nil
	}
	if len(stages) > maxJobTasks {
		return fmt.Errorf("it has %s tasks and the most is %s; use cp or heft", quantity.Count(int64(len(stages))), quantity.Count(maxJobTasks))
	}
	var waves int64
	for _, s := range stages {
		waves += g.waves(s.task)
	}
	if waves > maxJobWaves {
		return fmt.Errorf("its instances take %s waves and the most is %s; use cp, or a larger cluster", quantity.Count(waves), quantity.Count(maxJobWaves))
	}
	return nil
}

// waves counts the rounds in which the task's instances run on an empty cluster.
func (g *Graphene) waves(task sim.TaskID) int64 {
	shape := g.view.ShapeOf(task)
	var room int64
	for class, each := range emptyRooms(g.view, shape) {
		room += int64(each) * int64(len(g.view.Classes()[class].Nodes))
	}
	atOnce := room / int64(g.view.Shapes()[shape].Slots)
	return (int64(g.view.Instances(task)) + atOnce - 1) / atOnce
}

// Order returns the job's tasks by their starts in its shortest layout.
func (g *Graphene) Order(job sim.JobID) ([]sim.TaskID, error) {
	stages := g.stages[job]
	if len(stages) == 1 {
		return []sim.TaskID{stages[0].task}, nil
	}
	var best *layout
	for _, subsets := range g.candidates(stages) {
		found := layOut(g.view, stages, subsets)
		if err := g.view.Context().Err(); err != nil {
			return nil, err // and the layout is unfinished
		}
		if best == nil || found.length() < best.length() {
			best = found
		}
	}
	places := make([]int, len(stages))
	for i := range places {
		places[i] = i
	}
	slices.SortFunc(places, func(a, b int) int {
		return cmp.Or(cmp.Compare(best.spans[a].start, best.spans[b].start), cmp.Compare(stages[a].task, stages[b].task))
	})
	order := make([]sim.TaskID, len(stages))
	for i, place := range places {
		order[i] = stages[place].task
	}
	return order, nil
}

// candidates returns each distinct division of the stages that the grid of
// thresholds gives. A stage is troublesome if it is long, or packs badly.
func (g *Graphene) candidates(stages []stage) [][]subset {
	longest := slices.MaxFunc(stages, func(a, b stage) int { return cmp.Compare(a.length, b.length) }).length
	packing := make([]float64, len(stages))
	for i, s := range stages {
		packing[i] = g.packingScore(s.task)
	}
	var found [][]subset
	seen, subsets := map[string]bool{}, make([]subset, len(stages))
	for long := 1; long <= grid; long++ {
		for packed := 1; packed <= grid; packed++ {
			for i, s := range stages {
				subsets[i] = other
				if float64(s.length)/float64(longest) >= float64(long)/grid || packing[i] <= float64(packed)/grid {
					subsets[i] = troublesome
				}
			}
			if markRelatives(stages, subsets); !seen[string(subsets)] {
				seen[string(subsets)], found = true, append(found, slices.Clone(subsets))
			}
		}
	}
	return found
}

// packingScore is the paper's FragScore: the time that the task's work would
// take if it packed perfectly, over the time that it takes alone.
func (g *Graphene) packingScore(task sim.TaskID) (score float64) {
	shape := g.view.ShapeOf(task)
	slots := float64(g.view.Instances(task)) * float64(g.view.Shapes()[shape].Slots)
	for _, r := range g.view.Contended() {
		if amount := g.view.Demand(shape)[r]; amount > 0 {
			score = max(score, slots*float64(amount)/float64(g.view.Capacity()[r]))
		}
	}
	return score / float64(g.waves(task))
}

// markRelatives marks the ancestors and descendants of troublesome stages. One
// that is both lies between two of them, and so becomes troublesome too.
func markRelatives(stages []stage, subsets []subset) {
	for i, s := range stages {
		for _, from := range s.links[forward] {
			subsets[i] |= subsets[from] & child
		}
	}
	for i, s := range slices.Backward(stages) {
		for _, to := range s.links[backward] {
			subsets[i] |= subsets[to] & parent
		}
	}
}
