package analysis

import (
	"cmp"
	"slices"

	"makespanner/internal/bound"
	"makespanner/internal/sim"
)

// slowdownFloor keeps very short tasks from dominating the mean slowdown.
const slowdownFloor = 10 * sim.Second

// maxRefusals is how many reasons for unschedulable tasks a Summary keeps.
const maxRefusals = 10

// A Run is a schedule that has passed the audit, or that a log records, and its figures.
type Run struct {
	Problem *sim.Problem
	Result  *sim.Result
	Summary Summary

	schedule      *schedule
	fragmentation []float64
	trimmed       []bool // by JobID, or nil
}

// Analyze audits and measures a result. If the audit fails it returns an
// *AuditError. Summary.Policy and Summary.Job are left to the caller.
func Analyze(p *sim.Problem, rules sim.Rules, result *sim.Result) (*Run, error) {
	return newAudit(rules).analyze(p, result)
}

func (a *audit) analyze(p *sim.Problem, result *sim.Result) (*Run, error) {
	s, lower, err := a.run(p, result)
	if err != nil {
		return nil, err
	}
	r := measure(s, result, &lower)
	r.measurePreemption(a.rules.RestartCost)
	r.fragmentation = s.fragmentation()
	r.Summary.Fragmentation = mean(r.fragmentation)
	s.byStart, s.byEnd, s.shapes = nil, nil, nil // large, and no longer needed
	r.Summary.LostWork = max(0, r.Summary.LostWork-a.saved.Seconds())
	if r.Summary.Audit = allChecks; p.Churn != nil {
		r.Summary.Audit = append(slices.Clip(allChecks), CheckNodes)
	}
	return r, nil
}

// measure takes a nil bound where none holds.
func measure(s *schedule, result *sim.Result, lower *bound.Bound) *Run {
	r := &Run{Problem: s.Problem, Result: result, schedule: s}
	summary := &r.Summary
	r.countOutcomes()
	var makespan sim.Time
	if len(result.Placements) > 0 {
		makespan = s.makespan()
		summary.Makespan = new(makespan.Seconds())
		if lower != nil {
			summary.LowerBound, summary.BoundReason = new(lower.Makespan.Seconds()), lower.Reason
		}
	}
	s.together(func() { summary.Fairness = s.fairness() }, func() {
		summary.Digest, summary.Work = s.digest(), workDigest(result.Outcomes[:s.OwnTasks()])
		r.measureUsage(makespan)
		r.measureEnergy(makespan)
		r.countDeadlines()
	})
	r.measureJobs() // by itself, as it and fairness each need much memory
	return r
}

func (r *Run) measureJobs() {
	summary := &r.Summary
	samples := r.completionTimes(r.roomForSamples())
	summary.MeanJCT, summary.P95JCT = mean(samples), percentile(samples, 95)
	samples = r.overInstances(samples, waitInSeconds)
	summary.MeanWait, summary.P95Wait, summary.MaxWait = mean(samples), percentile(samples, 95), percentile(samples, 100)
	summary.MeanBoundedSlowdown = mean(r.overInstances(samples, boundedSlowdown))
}

// roomForSamples holds a figure for every instance. One list serves for each figure in turn.
func (r *Run) roomForSamples() []float64 { return make([]float64, 0, len(r.schedule.starts)) }

// Jobs returns how each job fared, by JobID.
func (r *Run) Jobs() []JobResult {
	s := r.schedule
	jobs := make([]JobResult, len(s.Jobs))
	for id := range jobs {
		job := JobResult{Start: sim.Never, End: -sim.Never}
		var waited, instances float64
		for _, task := range s.TasksOf(sim.JobID(id)) {
			job.Outcome = max(job.Outcome, r.Result.Outcomes[task])
			s.eachInstance(task, func(start, wait, _ sim.Time) {
				job.Start, job.End = min(job.Start, start), max(job.End, s.ends[task])
				waited += float64(wait)
				instances++
			})
		}
		if instances == 0 {
			job = JobResult{Outcome: job.Outcome}
		} else {
			job.Ran, job.Wait = true, sim.Time(waited/instances+0.5)
		}
		jobs[id] = job
	}
	return jobs
}

// Distributions returns the spread of completion times, waits and slowdowns.
func (r *Run) Distributions() Distributions {
	samples := r.roomForSamples()
	return Distributions{
		JCT: NewCDF(r.completionTimes(samples)), Wait: NewCDF(r.overInstances(samples, waitInSeconds)),
		Slowdown: NewCDF(r.overInstances(samples, boundedSlowdown)),
	}
}

func (r *Run) countOutcomes() {
	summary := &r.Summary
	summary.Tasks = int(r.Problem.OwnTasks())
	for _, outcome := range r.Result.Outcomes[:summary.Tasks] {
		switch outcome {
		case sim.Completed:
			summary.Completed++
		case sim.Cut:
			summary.Completed++
			summary.Cut++
		case sim.Unschedulable:
			summary.Unschedulable++
		case sim.Rejected:
			summary.Rejected++
		case sim.Stranded:
			summary.Stranded++
		}
	}
	for _, refusal := range r.Result.Refusals {
		first := slices.Min(refusal.Tasks)
		summary.Refusals = append(summary.Refusals,
			Refusal{refusal.Reason, len(refusal.Tasks), r.Problem.FullName(first), r.Result.Outcomes[first] == sim.Rejected, r.Result.Outcomes[first] == sim.Stranded})
	}
	summary.Refusals = commonest(summary.Refusals)
}

func commonest(refusals []Refusal) []Refusal {
	slices.SortStableFunc(refusals, func(a, b Refusal) int { return cmp.Compare(b.Tasks, a.Tasks) })
	return refusals[:min(len(refusals), maxRefusals)]
}

func (r *Run) measureUsage(makespan sim.Time) {
	s := r.schedule
	work := make([]float64, len(s.Resources))
	for _, i := range s.order {
		placed := &s.placements[i]
		slotSeconds := (placed.End - placed.Start).Seconds() * float64(placed.Slots)
		for resource, amount := range s.Demand(s.Tasks[placed.Task].Shape) {
			work[resource] += float64(slotSeconds * float64(amount))
		}
	}
	r.Summary.Utilization, r.Summary.MeanUsage = map[string]*float64{}, map[string]*float64{}
	for i, resource := range s.Resources {
		if i > sim.Memory && !s.Demands(i) {
			continue
		}
		var usage, utilization *float64
		if makespan > 0 {
			held := work[i] / makespan.Seconds()
			usage = new(held / float64(sim.Unit))
			if up := s.meanCapacity(i, r.Result.NodeChanges); up > 0 && s.Capacity[i] != sim.Unlimited {
				utilization = new(held / up)
			}
		}
		r.Summary.MeanUsage[resource.Name], r.Summary.Utilization[resource.Name] = usage, utilization
	}
}

// completionTimes refills times with the JCT of each measured job whose tasks all ran.
func (r *Run) completionTimes(times []float64) []float64 {
	s := r.schedule
	times = times[:0]
	for job := range sim.JobID(len(s.Jobs)) {
		if time, complete := s.completionTime(job); complete && r.measures(job) {
			times = append(times, time.Seconds())
		}
	}
	return times
}

func (s *schedule) completionTime(job sim.JobID) (time sim.Time, complete bool) {
	end := -sim.Never
	for _, task := range s.TasksOf(job) {
		if !s.done(task) {
			return 0, false
		}
		end = max(end, s.ends[task])
	}
	return end - s.Jobs[job].Submit, true
}

func boundedSlowdown(wait, run sim.Time) float64 {
	return max(1, float64(wait+run)/float64(max(run, slowdownFloor)))
}

func waitInSeconds(wait, _ sim.Time) float64 { return wait.Seconds() }

// overInstances refills samples with a figure of each instance of the measured jobs.
func (r *Run) overInstances(samples []float64, figure func(wait, run sim.Time) float64) []float64 {
	s := r.schedule
	samples = samples[:0]
	for task := range sim.TaskID(len(s.Tasks)) {
		if r.measures(s.Tasks[task].Job) {
			s.eachInstance(task, func(_, wait, run sim.Time) { samples = append(samples, figure(wait, run)) })
		}
	}
	return samples
}

// eachInstance visits the instances of a task that ran. One that a log starts
// before it is ready has not waited.
func (s *schedule) eachInstance(task sim.TaskID, visit func(start, wait, run sim.Time)) {
	if !s.done(task) {
		return
	}
	ready := s.ready(task)
	for instance := range s.Tasks[task].Instances {
		own := s.of(task, instance)
		first := &s.placements[own[0]]
		run := first.End - first.Start
		if s.interrupted {
			run = 0
			for attempt := range s.attempts(own) {
				run += s.placements[attempt[0]].End - s.placements[attempt[0]].Start
			}
		}
		visit(first.Start, max(0, s.placements[own[len(own)-1]].End-ready-run), run)
	}
}
