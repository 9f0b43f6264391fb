package analysis

import (
	"fmt"
	"slices"
	"strings"

	"makespanner/internal/bound"
	"makespanner/internal/sim"
)

// The checks of the audit.
const (
	CheckPresence   = "presence"
	CheckCapacity   = "capacity"
	CheckLabels     = "labels"
	CheckPrecedence = "precedence"
	CheckSubmit     = "submit times"
	CheckGangs      = "gangs"
	CheckDurations  = "durations"
	CheckBound      = "lower bound"
	CheckNodes      = "nodes up" // only where nodes come and go
)

var allChecks = []string{
	CheckPresence, CheckCapacity, CheckLabels, CheckPrecedence, CheckSubmit, CheckGangs, CheckDurations, CheckBound,
}

// maxViolations is how many violations of each check an AuditError spells out.
const maxViolations = 100

// A Violation is one way in which a schedule breaks the rules.
type Violation struct {
	Check   string `json:"check"`
	Message string `json:"message"`
}

// An AuditError reports a schedule that could not have happened.
type AuditError struct {
	Violations []Violation
	Total      int // including those not spelled out
}

func (e *AuditError) Error() string {
	first := e.Violations[0]
	text := fmt.Sprintf("the schedule failed its audit (%s): %s", first.Check, first.Message)
	if e.Total > 1 {
		text += fmt.Sprintf("; and %d more", e.Total-1)
	}
	return text
}

// An audit replays a schedule against its problem. On purpose it shares no logic
// with the engine, so that one mistake cannot hide in both.
type audit struct {
	*schedule
	rules  sim.Rules
	failed AuditError
	saved  sim.Time // the work of lost attempts that checkpoints kept
	// marking says to mark what is cut at its limit, rather than check the marks.
	marking bool
	counts  map[string]int
	homes   []sim.NodeID // see homeOf
	pooled  bool         // GPUs are one amount, as no placement names a device
}

func (a *audit) fail(check, format string, args ...any) {
	a.failed.Total++
	if a.counts[check]++; a.counts[check] <= maxViolations {
		a.failed.Violations = append(a.failed.Violations, Violation{check, fmt.Sprintf(format, args...)})
	}
}

func newAudit(rules sim.Rules) *audit { return &audit{rules: rules, counts: map[string]int{}} }

// run returns the schedule arranged and its lower bound, or an *AuditError.
func (a *audit) run(p *sim.Problem, result *sim.Result) (*schedule, bound.Bound, error) {
	a.schedule = arrange(p, a.wellFormed(p, result.Placements))
	a.outcomes = result.Outcomes
	var lengths []sim.Time
	a.together(func() { lengths = a.checkTasks() }, a.sortByTime)
	a.checkMasters()
	a.checkNodeStates(result.NodeChanges)
	var lower bound.Bound
	a.together(a.checkCapacity, func() { lower = a.lowerBound(lengths) })
	if len(a.placements) > 0 && a.makespan() < lower.Makespan {
		a.fail(CheckBound, "the makespan of %v s is under the lower bound of %v s (%s)", a.makespan(), lower.Makespan, lower.Reason)
	}
	if a.failed.Total > 0 {
		return nil, lower, &a.failed
	}
	return a.schedule, lower, nil
}

// checkTasks returns the least length of each task, for the lower bound.
func (a *audit) checkTasks() []sim.Time {
	schedulable := schedulableTasks(a.Problem)
	lengths := make([]sim.Time, len(a.Tasks))
	for task := range a.OwnTasks() {
		outcome := sim.Unschedulable
		lengths[task] = bound.Absent
		switch {
		case schedulable[task] && a.gaveUp(task):
			a.checkTask(task)
			outcome = a.outcomes[task]
		case schedulable[task]:
			lengths[task], outcome = a.leastLength(task), a.checkTask(task)
		case a.ran(task):
			a.fail(CheckPresence, "%s ran, but it or an ancestor fits nowhere on this cluster", a.FullName(task))
		}
		if a.marking {
			a.outcomes[task] = outcome
		} else if a.outcomes[task] != outcome {
			a.fail(CheckPresence, "%s is counted as %v, but is %v", a.FullName(task), a.outcomes[task], outcome)
		}
	}
	return lengths
}

func (a *audit) lowerBound(lengths []sim.Time) bound.Bound {
	lower := bound.Simple(a.Problem, lengths)
	if len(a.placements) == 0 || a.makespan() <= lower.Makespan {
		return lower
	}
	preemptive := a.interrupted && slices.ContainsFunc(a.placements, func(placed sim.Placement) bool { return a.keepsWork(placed.Ending) })
	return bound.Tighten(lower, a.Problem, lengths, preemptive)
}

// wellFormed returns the placements that refer to things that exist.
func (a *audit) wellFormed(p *sim.Problem, placements []sim.Placement) []sim.Placement {
	malformed := func(placed *sim.Placement) bool {
		return placed.Task < 0 || int(placed.Task) >= len(p.Tasks) || placed.Node < 0 || int(placed.Node) >= len(p.Nodes) ||
			placed.Instance < 0 || placed.Instance >= p.Tasks[placed.Task].Instances || placed.Slots < 1
	}
	for i := range placements {
		if malformed(&placements[i]) {
			a.fail(CheckPresence, "placement %d names a task, instance or node that does not exist, or no slots", i+1)
		}
	}
	if a.failed.Total == 0 {
		return placements
	}
	return slices.DeleteFunc(slices.Clone(placements), func(placed sim.Placement) bool { return malformed(&placed) })
}

// checkTask returns the outcome that the task's placements amount to.
func (a *audit) checkTask(id sim.TaskID) sim.Outcome {
	task, ready, outcome := &a.Tasks[id], a.ready(id), sim.Completed
	shape, gaveUp := a.Shapes[task.Shape], a.gaveUp(id)
	if i := slices.IndexFunc(a.Parents(id), a.gaveUp); i >= 0 && a.ran(id) {
		a.fail(CheckPrecedence, "%s runs, although its parent %s never finishes", a.FullName(id), a.FullName(a.Parents(id)[i]))
	}
	for instance := range task.Instances {
		own := a.of(id, instance)
		if len(own) == 0 {
			if !gaveUp {
				a.fail(CheckPresence, "%s never runs", a.nameOf(id, instance))
			}
			continue
		}
		if first := &a.placements[own[0]]; first.Start < ready {
			a.explainEarlyStart(first)
		}
		if wanted := a.LabelSets[shape.Labels]; len(wanted) > 0 {
			a.checkLabels(own, wanted)
		}
		var progress progress
		for attempt := range a.attempts(own) {
			a.checkSlots(&a.placements[attempt[0]], attempt, shape.Slots)
			a.checkDuration(attempt, &progress)
		}
		if last := a.placements[own[len(own)-1]].Ending; last.Interrupted() && !gaveUp {
			a.fail(CheckPresence, "%s is %v and never resumes", a.nameOf(id, instance), last)
		} else if progress.cut {
			outcome = sim.Cut
		}
	}
	return outcome
}

func (a *audit) checkSlots(first *sim.Placement, own []int32, want int32) {
	var slots int64
	together := true
	for _, i := range own {
		placed := &a.placements[i]
		slots += int64(placed.Slots)
		together = together && placed.Start == first.Start && placed.End == first.End
	}
	switch {
	case want == 1 && slots > 1:
		a.fail(CheckPresence, "%s runs %d times", a.nameOf(first.Task, first.Instance), slots)
	case slots != int64(want):
		a.fail(CheckGangs, "%s has %d slots, not %d", a.nameOf(first.Task, first.Instance), slots, want)
	case !together:
		a.fail(CheckGangs, "the slots of %s do not start and end together", a.nameOf(first.Task, first.Instance))
	}
}

func (a *audit) explainEarlyStart(placed *sim.Placement) {
	name := a.nameOf(placed.Task, placed.Instance)
	if submit := a.Tasks[placed.Task].Submit; placed.Start < submit {
		a.fail(CheckSubmit, "%s starts at %v s, before it is submitted at %v s", name, placed.Start, submit)
	}
	for _, parent := range a.Parents(placed.Task) {
		if placed.Start < a.ends[parent] {
			a.fail(CheckPrecedence, "%s starts at %v s, before its parent %s ends at %v s", name, placed.Start, a.FullName(parent), a.ends[parent])
		}
	}
}

func (a *audit) checkLabels(own []int32, wanted []string) {
	for _, i := range own {
		placed := &a.placements[i]
		if !hasAny(a.Cluster.Groups[a.Nodes[placed.Node].Group].Labels, wanted) {
			a.fail(CheckLabels, "%s runs on %s, which is not labelled %s",
				a.nameOf(placed.Task, placed.Instance), a.NodeName(placed.Node), strings.Join(wanted, " or "))
		}
	}
}

func (a *audit) nameOf(task sim.TaskID, instance int32) string {
	if a.Tasks[task].Instances == 1 {
		return a.FullName(task)
	}
	return fmt.Sprintf("instance %d of %s", instance, a.FullName(task))
}

func hasAny(labels, wanted []string) bool {
	return slices.ContainsFunc(labels, func(label string) bool { return slices.Contains(wanted, label) })
}
