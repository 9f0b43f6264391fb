package trace

import (
	"cmp"
	"fmt"
	"hash/fnv"
	"math"
	"slices"
	"strings"

	"makespanner/internal/quantity"
	"makespanner/internal/sim"
)

// Apply returns the transformed workload, which shares with w all that is
// unchanged. It is a pure function, with the same result on any machine. It is
// an error if no job is left.
func (t Transforms) Apply(w *sim.Workload, seed uint64) (*sim.Workload, error) {
	jobs, err := t.Choose(w, seed)
	if err == nil && len(jobs) < len(w.Jobs) {
		w, err = w.Select(jobs, nil)
	}
	if err == nil && (t.Load != 0 || t.AtOnce) {
		w, err = w.WithSubmits(t.arrivals(w.FirstSubmit()))
	}
	if err == nil && t.Estimates != "" {
		w = w.WithEstimates(t.estimates(w, seed))
	}
	if err == nil && t.Jitter != 0 {
		w, err = jitter(w, t.Jitter, cmp.Or(uint64(t.JitterSeed), seed))
	}
	return w, err
}

// Choose returns the jobs that the transforms keep.
func (t Transforms) Choose(w *sim.Workload, seed uint64) ([]sim.JobID, error) {
	jobs, last := make([]sim.JobID, 0, len(w.Jobs)), -sim.Never
	for id := range sim.JobID(len(w.Jobs)) {
		submit := w.Jobs[id].Submit
		if last = max(last, submit); (t.From == nil || submit >= *t.From) && (t.To == nil || submit < *t.To) {
			jobs = append(jobs, id)
		}
	}
	if len(jobs) == 0 {
		return nil, fmt.Errorf("no job is submitted in the time window; this trace's jobs arrive from %v s to %v s", w.FirstSubmit(), last)
	}
	if t.First != 0 {
		jobs = lowest(jobs, t.First, func(job sim.JobID) sim.Time { return w.Jobs[job].Submit })
	}
	if t.Sample != 0 {
		size := int(math.Round(t.Sample * float64(len(jobs))))
		if size == 0 {
			return nil, fmt.Errorf("a sample of %s has no job, as there are only %s; take a larger one", percentText(t.Sample), quantity.Count(int64(len(jobs))))
		}
		jobs = lowest(jobs, size, func(job sim.JobID) float64 { return draw(seed, "sample", w.JobName(job)) })
	}
	jobs, err := filter(jobs, "user", t.Users, w.Users, func(job sim.JobID) int32 { return w.Jobs[job].User })
	if err != nil {
		return nil, err
	}
	return filter(jobs, "queue", t.Queues, w.Queues, func(job sim.JobID) int32 { return w.Jobs[job].Queue })
}

// lowest returns the n jobs with the lowest keys. Ties go to the earlier in the file.
func lowest[K cmp.Ordered](jobs []sim.JobID, n int, key func(sim.JobID) K) []sim.JobID {
	if n >= len(jobs) {
		return jobs
	}
	type keyed struct {
		key K
		job sim.JobID
	}
	ranked := make([]keyed, len(jobs))
	for i, job := range jobs {
		ranked[i] = keyed{key(job), job}
	}
	slices.SortFunc(ranked, func(a, b keyed) int { return cmp.Or(cmp.Compare(a.key, b.key), int(a.job-b.job)) })
	for i := range n {
		jobs[i] = ranked[i].job
	}
	return jobs[:n]
}

// filter keeps the jobs of the wanted users or queues. A name that the trace
// lacks is an error, so that a slip cannot pass for a smaller workload.
func filter(jobs []sim.JobID, kind string, wanted, known []string, of func(sim.JobID) int32) ([]sim.JobID, error) {
	if len(wanted) == 0 {
		return jobs, nil
	}
	if len(known) == 1 {
		return nil, fmt.Errorf("this trace names no %ss to filter by", kind)
	}
	keep := make([]bool, len(known))
	for _, name := range wanted {
		id := slices.Index(known, name)
		if id < 0 {
			const shown = 8
			return nil, fmt.Errorf("this trace has no %s %s; its %ss include %s", kind, quote(name), kind, strings.Join(known[1:min(len(known), 1+shown)], ", "))
		}
		keep[id] = true
	}
	if jobs = slices.DeleteFunc(jobs, func(job sim.JobID) bool { return !keep[of(job)] }); len(jobs) == 0 {
		return nil, fmt.Errorf("no job of %s %s is left after the transforms before that filter; widen them", kind, strings.Join(wanted, " or "))
	}
	return jobs, nil
}

func (t Transforms) arrivals(first sim.Time) func(sim.JobID, sim.Time) sim.Time {
	if t.AtOnce {
		return func(sim.JobID, sim.Time) sim.Time { return first }
	}
	return func(_ sim.JobID, submit sim.Time) sim.Time { return first + roundTime(float64(submit-first)/t.Load) }
}

func (t Transforms) estimates(w *sim.Workload, seed uint64) func(sim.TaskID) sim.Time {
	return func(id sim.TaskID) sim.Time {
		task := &w.Tasks[id]
		estimate := task.Duration
		if t.Estimates == EstimatesNoisy {
			excess := (t.Noise - 1) * draw(seed, "estimate", w.JobName(task.Job), w.TaskName(id))
			estimate += roundTime(excess * float64(task.Duration))
		}
		if task.Limit > 0 {
			return max(estimate, sim.Microsecond) // 0 would mean none, and policies would plan with the limit
		}
		return estimate
	}
}

// jitter delays each job by up to a share of the mean time between arrivals, and
// lengthens each estimate by up to that share, so that none becomes too short.
func jitter(w *sim.Workload, share float64, seed uint64) (*sim.Workload, error) {
	first, span := w.FirstSubmit(), sim.Time(0)
	for i := range w.Jobs {
		span = max(span, w.Jobs[i].Submit-first)
	}
	longestDelay := share * float64(span) / float64(max(len(w.Jobs)-1, 1))
	return w.WithEstimates(func(id sim.TaskID) sim.Time {
		task := &w.Tasks[id]
		excess := share * draw(seed, "jitter estimate", w.JobName(task.Job), w.TaskName(id))
		return task.Expected() + roundTime(excess*float64(task.Expected()))
	}).WithSubmits(func(job sim.JobID, submit sim.Time) sim.Time {
		return submit + roundTime(longestDelay*draw(seed, "jitter arrival", w.JobName(job)))
	})
}

func roundTime(microseconds float64) sim.Time {
	return sim.Time(math.Round(min(microseconds, float64(sim.Never))))
}

// draw returns a number in [0, 1) that the seed and the names alone decide, so
// a job draws the same whichever others are kept. It mixes as SplitMix64 does.
func draw(seed uint64, names ...string) float64 {
	hash := fnv.New64a()
	for _, name := range names {
		_, _ = hash.Write([]byte(name)) // a hash cannot fail
		_, _ = hash.Write([]byte{0})
	}
	x := hash.Sum64() + seed*0x9e3779b97f4a7c15
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return float64((x^x>>31)>>11) / (1 << 53)
}
