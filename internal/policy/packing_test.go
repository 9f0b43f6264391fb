package policy

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"testing"

	"pgregory.net/rapid"

	"makespanner/internal/sim"
	"makespanner/internal/sim/simtest"
)

func TestPackersMatchObviousOnes(t *testing.T) {
	for kind, decide := range map[*Kind]func(*obvious, settings){&tetrisKind: (*obvious).tetris, &fgdKind: (*obvious).fgd} {
		t.Run(kind.Name, rapid.MakeCheck(func(t *rapid.T) {
			p, rules, options := sometimesChurning(t, simtest.Problem(t)), simtest.Rules(t), drawOptions(t, kind)
			got := simulated(t, p, kind.Maker(options, 0), rules)
			want := simulated(t, p, obviousMaker(options, func(o *obvious) { decide(o, settings{values: options}) }), rules)
			if !slices.Equal(got.Placements, want.Placements) {
				t.Fatalf("got  %v\nwant %v", got.Placements, want.Placements)
			}
		}))
	}
}

func (o *obvious) kubernetes() {
	priority := func(task sim.TaskID) int64 { return o.Jobs()[o.JobOf(task)].Priority }
	slices.SortStableFunc(o.queue, func(a, b sim.TaskID) int { return cmp.Compare(priority(b), priority(a)) })
	o.firstFit()
}

// aligned returns where Tetris would put the task, or nil, and its alignment.
func (o *obvious) aligned(task sim.TaskID) ([]sim.Slice, float64) {
	demand, shape := o.shape(task)
	where, best := o.place(task, nil), -1.0
	for node := range sim.NodeID(len(o.Nodes())) {
		if where == nil || o.room(task, node, o.Space(node)) == 0 {
			continue
		}
		score := 0.0
		for r, capacity := range o.class(node).Capacity {
			if capacity > 0 && capacity != sim.Unlimited {
				whole, free := float64(demand[r]*sim.Amount(shape.Slots)), float64(o.Space(node).Free()[r])
				score += float64(whole / float64(capacity) * (free / float64(capacity)))
			}
		}
		if score > best {
			if best = score; shape.Slots == 1 {
				where = []sim.Slice{{Node: node, Slots: 1}}
			}
		}
	}
	return where, best
}

// standing returns the job's dominant share, and its work that has not started.
func (o *obvious) standing(job sim.JobID) (dominant, work float64) {
	held := make(sim.Vector, len(o.Capacity()))
	for _, task := range o.TasksOf(job) {
		demand, shape := o.shape(task)
		unstarted := o.Unfinished(task)
		for _, attempt := range o.running {
			if o.TaskOf(attempt) == task {
				unstarted--
				for r := range held {
					held[r] += demand[r] * sim.Amount(shape.Slots)
				}
			}
		}
		if o.Pending(task) {
			work += float64(float64(unstarted) * instanceWork(o.View, task))
		}
	}
	for r, capacity := range o.Capacity() {
		if limited(capacity) {
			dominant = max(dominant, share(held[r], capacity))
		}
	}
	return dominant, work
}

func (o *obvious) tetris(s settings) {
	o.rule = spread
	for {
		var jobs []sim.JobID
		fitting, alignment := map[sim.JobID][]sim.TaskID{}, map[sim.TaskID]float64{}
		held, work := map[sim.JobID]float64{}, map[sim.JobID]float64{}
		for _, task := range o.queue {
			if where, score := o.aligned(task); where != nil {
				job := o.JobOf(task)
				if fitting[job] == nil {
					jobs = append(jobs, job)
					held[job], work[job] = o.standing(job)
				}
				fitting[job], alignment[task] = append(fitting[job], task), score
			}
		}
		if jobs == nil {
			return
		}
		slices.SortStableFunc(jobs, func(a, b sim.JobID) int { return cmp.Compare(held[a], held[b]) })
		jobs = jobs[:max(1, int(math.Ceil((1-s.number(fairnessOption))*float64(len(jobs)))))]
		var alignments, works, epsilon float64
		for _, job := range jobs {
			for _, task := range fitting[job] {
				alignments, works = alignments+alignment[task], works+work[job]
			}
		}
		if works > 0 {
			epsilon = s.number(remainingWorkOption) * alignments / works
		}
		best, bestScore := sim.TaskID(0), math.Inf(-1)
		for _, task := range o.queue {
			a, fits := alignment[task]
			if score := a - float64(epsilon*work[o.JobOf(task)]); fits && slices.Contains(jobs, o.JobOf(task)) && score > bestScore {
				best, bestScore = task, score
			}
		}
		where, _ := o.aligned(best)
		o.start(best, where)
	}
}

// fgd tries every device of every node. The hand-worked cases check the measure itself.
func (o *obvious) fgd(s settings) {
	target := newTargetWorkload(o.View, s.number(popularityOption))
	for _, task := range slices.Clone(o.queue) {
		demand, shape := o.shape(task)
		for o.Waiting(task) > 0 && o.place(task, nil) != nil {
			type try struct {
				sim.Slice
				move
			}
			var tries []try
			for node := range sim.NodeID(len(o.Nodes())) {
				space, fraction := o.Space(node), demand[sim.GPU]%sim.Unit
				for device, left := range slices.Concat([]sim.Amount{0}, space.SharedGPUs(), []sim.Amount{sim.Unit}) {
					if o.room(task, node, space) == 0 || (device == 0) != (fraction == 0) || left < fraction {
						continue
					}
					var after sim.Space
					after.Set(space)
					if after.Take(demand, sim.Slice{Slots: 1, Device: int32(device)}); after.IdleGPUs() >= 0 {
						growth := target.fragmentation(o.class(node), &after) - target.fragmentation(o.class(node), space)
						tries = append(tries, try{sim.Slice{Node: node, Slots: 1, Device: int32(device)}, move{growth, left}})
					}
				}
			}
			slices.SortStableFunc(tries, func(a, b try) int {
				return cmp.Or(cmp.Compare(a.growth, b.growth), cmp.Compare(a.Node, b.Node), cmp.Compare(a.left, b.left))
			})
			if shape.Slots == 1 {
				o.start(task, []sim.Slice{tries[0].Slice})
				continue
			}
			var where []sim.Slice
			missing := shape.Slots
			for _, try := range tries {
				if missing > 0 && !slices.ContainsFunc(where, func(s sim.Slice) bool { return s.Node == try.Node }) {
					slots := min(missing, o.room(task, try.Node, o.Space(try.Node)))
					where, missing = append(where, sim.Slice{Node: try.Node, Slots: slots}), missing-slots
				}
			}
			o.start(task, where)
		}
	}
}

// inWindow lets the decision see only the front of the queue, until that stays the same.
func inWindow(size int, decide func(*obvious)) func(*obvious) {
	return func(o *obvious) {
		for {
			behind := slices.Clone(o.queue[min(size, len(o.queue)):])
			o.queue = o.queue[:len(o.queue)-len(behind)]
			decide(o)
			full := len(o.queue) == size
			if o.queue = append(o.queue, behind...); full || len(behind) == 0 {
				return
			}
		}
	}
}

// Only long queues of many sizes, and many nodes that are alike, reach all of the indexes.
func TestPackersMatchObviousOnesWhenCrowded(t *testing.T) {
	tetris := func(o *obvious) { o.tetris(settings{}) }
	fair := map[string]string{"fairness": "0.5", "window": "7"}
	for _, tt := range []struct {
		name    string
		kind    *Kind
		options map[string]string
		decide  func(*obvious)
	}{
		{"tetris", &tetrisKind, nil, tetris},
		{"tetris in a window", &tetrisKind, map[string]string{"window": "5"}, inWindow(5, tetris)},
		{"fair tetris in a window", &tetrisKind, fair, inWindow(7, func(o *obvious) { o.tetris(settings{values: fair}) })},
		{"formula in a window", &exprKind, map[string]string{"score": "task.wait", "window": "1"}, (*obvious).fcfs},
		{"drf", &drfKind, nil, func(o *obvious) { o.drf(false) }},
		{"drf by job", &drfKind, map[string]string{"by": "job"}, func(o *obvious) { o.drf(true) }},
		{"fgd", &fgdKind, nil, func(o *obvious) { o.fgd(settings{values: map[string]string{"popularity": "95"}}) }},
	} {
		for seed := range uint64(8) {
			t.Run(tt.name+"/"+strconv.Itoa(int(seed)), func(t *testing.T) {
				p := crowded(t, seed, 90, 4+int(seed%3)*7, 6)
				samePlacements(t, p, tt.kind.Maker(tt.options, 0), obviousMaker(nil, tt.decide))
			})
		}
	}
}
