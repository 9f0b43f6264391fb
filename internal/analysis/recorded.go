package analysis

import (
	"cmp"
	"fmt"
	"slices"

	"makespanner/internal/bound"
	"makespanner/internal/quantity"
	"makespanner/internal/sim"
)

// CheckLimits is what a log breaks when a task outruns its time limit. In a
// simulation that is a matter of the rules, and so of CheckDurations.
const CheckLimits = "time limits"

// A Log is what the audit found in a recorded schedule.
type Log struct {
	Findings []Finding `json:"findings"`
}

// A Finding counts the times that a log breaks one rule of the simulation.
type Finding struct {
	Check   string `json:"check"`
	Count   int    `json:"count"`
	Example string `json:"example"` // the first
}

func (f Finding) String() string {
	if f.Count == 1 {
		return fmt.Sprintf("%s, once: %s", f.Check, f.Example)
	}
	return fmt.Sprintf("%s, %s times; first: %s", f.Check, quantity.Count(int64(f.Count)), f.Example)
}

// CheckRecorded says why the workload cannot be shown as recorded, if it cannot.
func CheckRecorded(w *sim.Workload) error {
	var missing int64
	var first sim.TaskID
	for task := sim.TaskID(len(w.Tasks)) - 1; task >= 0; task-- {
		if !w.RecordedStart(task).Known {
			missing, first = missing+1, task
		}
	}
	switch missing {
	case 0:
		return nil
	case int64(len(w.Tasks)):
		return fmt.Errorf("the trace records no start time for any of these %s tasks", quantity.Count(missing))
	}
	return fmt.Errorf("the trace records no start time for %s of these %s tasks, such as %s; keep only jobs that have one",
		quantity.Count(missing), quantity.Count(int64(len(w.Tasks))), w.FullName(first))
}

// Recorded measures the schedule that the trace itself records, on the cluster
// taken as one pool. Each instance runs from its task's recorded start for its
// whole duration. It happened, so whatever the audit finds is a finding on the
// log and no error. Summary.Policy and Summary.Job are left to the caller.
func Recorded(p *sim.Problem, withSteps bool) (*Run, error) {
	if err := CheckRecorded(p.Workload); err != nil {
		return nil, err
	}
	p = p.Pooled()
	result := &sim.Result{Placements: recordedPlacements(p), Outcomes: make([]sim.Outcome, len(p.Tasks))}
	if withSteps {
		result.Steps = DeriveSteps(p, result.Placements)
	}
	s := arrange(p, result.Placements)
	log, lower := auditLog(s)
	run := measure(s, result, lower)
	run.Summary.Audit, run.Summary.Log = []string{}, log
	return run, nil
}

func recordedPlacements(p *sim.Problem) []sim.Placement {
	placements := make([]sim.Placement, 0, p.Instances())
	for id := range sim.TaskID(len(p.Tasks)) {
		task, start := &p.Tasks[id], p.RecordedStart(id).Value
		for instance := range task.Instances {
			placements = append(placements, sim.Placement{
				Start: start, End: start + task.Duration, Task: id, Instance: instance, Slots: p.Shapes[task.Shape].Slots,
			})
		}
	}
	slices.SortFunc(placements, func(a, b sim.Placement) int {
		return cmp.Or(cmp.Compare(a.Start, b.Start), int(a.Task-b.Task), int(a.Instance-b.Instance))
	})
	return placements
}

// auditLog makes the checks that a log without nodes can fail. The lower bound
// is nil unless the log keeps to all that the bound assumes.
func auditLog(s *schedule) (*Log, *bound.Bound) {
	a := &audit{schedule: s, counts: map[string]int{}, pooled: true}
	a.sortByTime()
	a.checkCapacity()
	lengths := make([]sim.Time, len(s.Tasks))
	for id := range sim.TaskID(len(s.Tasks)) {
		task := &s.Tasks[id]
		lengths[id] = task.Duration
		a.explainEarlyStart(&s.placements[s.of(id, 0)[0]])
		if task.Limit != 0 && task.Duration > task.Limit {
			a.fail(CheckLimits, "%s runs for %v s, past its limit of %v s", s.FullName(id), task.Duration, task.Limit)
		}
	}
	log := &Log{Findings: []Finding{}}
	for _, check := range []string{CheckCapacity, CheckPrecedence, CheckSubmit, CheckLimits} {
		if first := slices.IndexFunc(a.failed.Violations, func(v Violation) bool { return v.Check == check }); first >= 0 {
			log.Findings = append(log.Findings, Finding{check, a.counts[check], a.failed.Violations[first].Message})
		}
	}
	if a.failed.Total > a.counts[CheckLimits] {
		return log, nil
	}
	return log, new(bound.Simple(s.Problem, lengths))
}
