package sim

import (
	"context"
	"iter"
	"slices"
)

// A View is what a policy may know: the cluster, what is free, and the tasks
// with their estimates, but never a true duration. It follows the run as it
// goes. Nothing that it returns may be written to.
type View struct{ e *engine }

// An AttemptID names one attempt to run an instance.
type AttemptID int32

// A Slice is some slots of an attempt on one node.
type Slice struct {
	Node   NodeID
	Slots  int32
	Device int32 // as in Placement
}

// Now returns the clock.
func (v *View) Now() Time { return v.e.now }

// Context is the run's, for a policy that thinks for long before its first round.
func (v *View) Context() context.Context { return v.e.ctx }

// Detailed says whether a Reporter's report is wanted.
func (v *View) Detailed() bool { return v.e.detailed }

// Nodes lists the nodes.
func (v *View) Nodes() []Node { return v.e.Nodes }

// Classes lists the kinds of node.
func (v *View) Classes() []NodeClass { return v.e.Classes }

// Space returns what is free on the node.
func (v *View) Space(node NodeID) *Space { return &v.e.spaces[node] }

// Capacity returns the whole cluster's.
func (v *View) Capacity() Vector { return v.e.Capacity }

// Used returns what all running instances hold.
func (v *View) Used() Vector { return v.e.used }

// Contended lists the resources that tasks can run short of.
func (v *View) Contended() []int { return v.e.contended }

// Waiting counts the task's instances that are ready to start from their beginning.
func (v *View) Waiting(task TaskID) int32 { return v.e.tasks[task].waiting }

// TaskOf returns the task that the attempt runs.
func (v *View) TaskOf(attempt AttemptID) TaskID { return v.e.result.Placements[attempt].Task }

// Slices yields the places that the attempt holds or held.
func (v *View) Slices(attempt AttemptID) iter.Seq[Slice] {
	return func(yield func(Slice) bool) {
		for _, p := range v.e.placementsOf(attempt) {
			if !yield(Slice{p.Node, p.Slots, p.Device}) {
				return
			}
		}
	}
}

// Running says whether the attempt will hold its places beyond this instant.
func (v *View) Running(attempt AttemptID) bool { return v.e.isRunning(attempt) }

// Lost says that an attempt among Round.Ended did not finish, but went down with
// a node. Its instance counts in Waiting again, unless its task is stranded.
func (v *View) Lost(attempt AttemptID) bool {
	return v.e.result.Placements[attempt].Ending.Interrupted()
}

// HasChurn says that nodes may come and go in this run.
func (v *View) HasChurn() bool { return v.e.churn != nil }

// NodesToCome says that some closed node will open, by the script or by repair.
func (v *View) NodesToCome() bool {
	return v.e.churn != nil && slices.ContainsFunc(v.e.churn.nodes, func(life nodeLife) bool {
		return life.state != NodeRunning && (life.returns > 0 || life.scripted == NodeRunning)
	})
}

// StartOf returns when the attempt started.
func (v *View) StartOf(attempt AttemptID) Time { return v.e.result.Placements[attempt].Start }

// Worked returns for how long a running or preempted attempt's instance has
// worked, in all its attempts. Restarting and waiting for data do not count.
func (v *View) Worked(attempt AttemptID) Time {
	if v.e.result.Placements[attempt].Ending == Preempted {
		return v.e.unusual[attempt].before
	}
	return v.e.stintOf(attempt).until(v.e.now).before
}

// EstimatedLeft returns how much longer a running or preempted attempt's instance
// is expected to work. An estimate that has proved too short is doubled as often
// as needed, but not past a limit that will cut the task.
func (v *View) EstimatedLeft(attempt AttemptID) Time {
	p := &v.e.result.Placements[attempt]
	estimate, worked := v.e.Tasks[p.Task].Expected(), v.Worked(attempt)
	if !v.e.Uniform {
		estimate = 0
		for slice := range v.Slices(attempt) {
			estimate = max(estimate, v.EstimateOn(p.Task, v.e.Nodes[slice.Node].Class))
		}
	}
	limit := v.e.limitOf(p.Task)
	for estimate < worked || estimate == worked && p.End > v.e.now && worked > 0 {
		if estimate = max(2*estimate, Microsecond); worked < limit {
			estimate = min(estimate, limit)
		}
	}
	return estimate - worked
}

// EstimatedEnd returns when a running attempt is expected to end.
func (v *View) EstimatedEnd(attempt AttemptID) Time {
	return max(v.e.now, v.e.stintOf(attempt).begin) + v.EstimatedLeft(attempt)
}
