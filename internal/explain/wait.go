// Package explain says why the jobs of a run waited, and what differs between two runs.
package explain

import (
	"cmp"
	"slices"
	"sync"

	"makespanner/internal/analysis"
	"makespanner/internal/policy/yarn"
	"makespanner/internal/sim"
)

// Waits explains the waiting in a finished run. It judges by what the cluster was
// like at each instant, and so needs nothing of the policy.
type Waits struct {
	*sim.Problem
	result *sim.Result
	queues *queueLog // nil unless the run is YARN's

	// These index the placements. byTask is by task, instance and time, and firsts says where each task's begin.
	byStart, byTask, firsts []int32
	byEnd                   func() []int32 // a run in which nothing waited never needs it
	ends                    []sim.Time     // by task
	spans                   []waitSpan     // of all tasks that are done, by beginning
	budget                  int64          // see exactBudget

	// Sums splits the run's mean wait. Chain returns what set its makespan.
	Sums  func() Split
	Chain func() *Chain
}

// A waitSpan is a time for which an instance was ready but not running.
type waitSpan struct {
	from, to sim.Time
	task     sim.TaskID
	// after is how the attempt before it ended, or Finished if there was none.
	after sim.Ending
}

type cachedWaits struct {
	sync.Mutex
	waits *Waits
}

// WaitsOf returns the replay's Waits, which it makes only once. readLog gives the
// samples and job queues of a YARN run, and nil for any other.
func WaitsOf(r *analysis.Replay, readLog func() (*yarn.Log, error)) (*Waits, error) {
	cached := r.Derived((*cachedWaits)(nil), func() any { return new(cachedWaits) }).(*cachedWaits)
	cached.Lock()
	defer cached.Unlock()
	if cached.waits == nil {
		log, err := readLog()
		if err != nil {
			return nil, err
		}
		cached.waits = NewWaits(r.Problem, r.Result, log)
	}
	return cached.waits, nil
}

// NewWaits indexes a run. The log is nil unless it is YARN's.
func NewWaits(p *sim.Problem, result *sim.Result, log *yarn.Log) *Waits {
	w := &Waits{Problem: p, result: result, budget: exactBudget}
	w.byStart = w.orderBy(func(placed *sim.Placement) sim.Time { return placed.Start })
	w.byEnd = sync.OnceValue(func() []int32 { return w.orderBy(func(placed *sim.Placement) sim.Time { return placed.End }) })
	w.groupByTask()
	for task := range p.OwnTasks() {
		w.spans = w.appendSpans(w.spans, task)
	}
	slices.SortFunc(w.spans, earlierSpan)
	if log != nil {
		w.queues = w.indexLog(log)
	}
	w.Sums = sync.OnceValue(func() Split { return w.split(p.ParentsFirst(), w.spans, nil) })
	w.Chain = sync.OnceValue(w.chain)
	return w
}

// An Overview is what Waits says of the run as a whole.
type Overview struct {
	Sums   Split
	Chain  Chain
	Origin sim.Time // the first submit
}

// Overview works out both the Sums and the Chain.
func (w *Waits) Overview() *Overview { return &Overview{w.Sums(), *w.Chain(), w.FirstSubmit()} }

func earlierSpan(a, b waitSpan) int {
	if a.from != b.from {
		return cmp.Compare(a.from, b.from)
	}
	return cmp.Or(int(a.task-b.task), cmp.Compare(a.to, b.to))
}

func (w *Waits) placed(i int32) *sim.Placement { return &w.result.Placements[i] }

func (w *Waits) orderBy(at func(*sim.Placement) sim.Time) []int32 {
	type keyed struct {
		at sim.Time
		i  int32
	}
	order, sorted := make([]int32, len(w.result.Placements)), true
	for i := range int32(len(order)) {
		order[i], sorted = i, sorted && at(w.placed(max(i-1, 0))) <= at(w.placed(i))
	}
	if sorted {
		return order
	}
	keys := make([]keyed, len(order))
	for i := range int32(len(keys)) {
		keys[i] = keyed{at(w.placed(i)), i}
	}
	slices.SortFunc(keys, func(a, b keyed) int {
		if a.at == b.at {
			return int(a.i - b.i)
		}
		return cmp.Compare(a.at, b.at)
	})
	for i, key := range keys {
		order[i] = key.i
	}
	return order
}

func (w *Waits) groupByTask() {
	w.firsts, w.byTask, w.ends = make([]int32, len(w.Tasks)+1), make([]int32, len(w.byStart)), slices.Repeat([]sim.Time{-sim.Never}, len(w.Tasks))
	for _, placed := range w.result.Placements {
		w.firsts[placed.Task]++
		w.ends[placed.Task] = max(w.ends[placed.Task], placed.End)
	}
	for task := range w.Tasks {
		w.firsts[task+1] += w.firsts[task]
	}
	for _, i := range slices.Backward(w.byStart) {
		first := &w.firsts[w.placed(i).Task]
		*first--
		w.byTask[*first] = i
	}
	for task := range sim.TaskID(len(w.Tasks)) {
		slices.SortStableFunc(w.placementsOf(task), func(i, j int32) int {
			a, b := w.placed(i), w.placed(j)
			return cmp.Or(int(a.Instance-b.Instance), cmp.Compare(a.Start, b.Start), cmp.Compare(a.End, b.End))
		})
	}
}

func (w *Waits) placementsOf(task sim.TaskID) []int32 {
	return w.byTask[w.firsts[task]:w.firsts[task+1]]
}

// counts says that the task's instances count in the mean wait.
func (w *Waits) counts(task sim.TaskID) bool {
	return w.result.Outcomes[task].Done() && len(w.placementsOf(task)) > 0
}

// ready returns when the task was submitted and its parents had ended.
func (w *Waits) ready(task sim.TaskID) sim.Time {
	ready := w.Tasks[task].Submit
	for _, parent := range w.Parents(task) {
		ready = max(ready, w.ends[parent])
	}
	return ready
}

func (w *Waits) appendSpans(spans []waitSpan, task sim.TaskID) []waitSpan {
	if !w.counts(task) {
		return spans
	}
	ready, last := w.ready(task), &sim.Placement{Instance: -1}
	for _, i := range w.placementsOf(task) {
		placed := w.placed(i)
		span := waitSpan{from: ready, to: placed.Start, task: task}
		if placed.Instance == last.Instance {
			span.from, span.after = last.End, last.Ending
		}
		if last = placed; span.from < span.to {
			spans = append(spans, span)
		}
	}
	return spans
}

// split explains the spans, which are those of the tasks. It passes each stretch to also, unless that is nil.
func (w *Waits) split(tasks []sim.TaskID, spans []waitSpan, also func(stretch)) Split {
	var instances int64
	var blocked float64
	for _, task := range tasks {
		if w.counts(task) {
			instances += int64(w.Tasks[task].Instances)
			blocked += float64(float64(w.ready(task)-w.Tasks[task].Submit) * float64(w.Tasks[task].Instances))
		}
	}
	if instances == 0 {
		return Split{}
	}
	s := w.splitSpans(spans, instances, also)
	s.Parents = sim.Time(blocked/float64(instances) + 0.5)
	return s
}

func (w *Waits) splitSpans(spans []waitSpan, instances int64, also func(stretch)) Split {
	mean := func(total float64) sim.Time { return sim.Time(total/float64(instances) + 0.5) }
	waited := lengthOf(spans)
	s, weight := Split{Instances: instances, Wait: mean(waited)}, 1.0
	if len(spans) == 0 {
		return s
	}
	if w.cost(spans) > w.budget {
		spans, s.Samples, weight = sampleOf(spans), sampleSize, waited/sampleSize
	}
	totals := make([]float64, int(Short)+len(w.Resources))
	w.sweep(spans, func(st stretch) {
		st.amount *= weight
		if totals[st.cause] += st.amount; also != nil {
			also(st)
		}
	})

	// Rounding the running sum, rather than each part, loses no microsecond.
	var sum float64
	var given sim.Time
	for cause, total := range totals {
		if sum += total; total > 0 {
			part := Part{Cause(cause), Cause(cause).wording(w.Problem), mean(sum) - given, total / float64(sim.Second), total / waited}
			s.Parts, given = append(s.Parts, part), given+part.Mean
		}
	}
	slices.SortStableFunc(s.Parts, func(a, b Part) int { return cmp.Compare(b.Total, a.Total) })
	if len(s.Parts) > 0 {
		s.Parts[0].Mean += s.Wait - given // what floating point lost
	}
	return s
}

func lengthOf(spans []waitSpan) (total float64) {
	for _, span := range spans {
		total += float64(span.to - span.from)
	}
	return total
}
