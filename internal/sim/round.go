package sim

import (
	"context"
	"fmt"
)

// A Policy decides what starts, and where.
type Policy interface {
	// Schedule is called once a round. The policy starts what it will; to
	// return is to wait.
	Schedule(*Round) error
}

// A Reporter is a policy that has more to tell than its schedule.
type Reporter interface{ Report() any }

// A PolicyMaker makes the policy for one run.
type PolicyMaker func(*View) (Policy, error)

// A Round is one chance to start tasks. It says what has changed since the last,
// so that a policy can keep its own indexes and never rescan.
type Round struct {
	// Released lists, in file order, the tasks that have become ready, or that
	// had no instance waiting until one was lost.
	Released []TaskID
	// Ended lists the attempts that have freed their places, by finishing or by
	// being lost with a node: see View.Lost.
	Ended []AttemptID
	// Changed lists the nodes whose Space has been closed or opened.
	Changed []NodeID
	// Stranded lists the tasks that the engine has given up on. None of their
	// instances waits or runs any more, and a preempted one must not be resumed.
	Stranded []TaskID

	e     *engine
	taken []Slice
	// stopped has the attempts preempted in this round, and how each would have ended.
	stopped map[AttemptID]Ending
}

// Context is the run's. A policy that thinks for long should heed it.
func (r *Round) Context() context.Context { return r.e.ctx }

// Start starts one waiting instance of the task. A gang's slots are split among
// the slices, which name different nodes; any other task has one slice of one
// slot. Asking for what cannot be done is a fault in the policy, and panics.
func (r *Round) Start(task TaskID, slices ...Slice) AttemptID {
	state := &r.e.tasks[task]
	if state.waiting == 0 {
		panic(fmt.Sprintf("the policy started %s, which is not waiting", r.e.FullName(task)))
	}
	state.waiting--
	if len(r.e.retries) > 0 {
		if killed := r.e.retries[task]; len(killed) > 0 {
			if r.e.retries[task] = killed[1:]; len(killed) == 1 {
				delete(r.e.retries, task)
			}
			return r.launch(task, killed[0].instance, killed[0].saved, slices)
		}
	}
	return r.launch(task, r.e.Tasks[task].Instances-state.waiting-1, nil, slices)
}

// Preempt stops a running attempt and frees its places at once. The instance
// keeps the work it has done, and waits until the policy resumes it. It does not
// count in View.Waiting, nor appear in Ended.
func (r *Round) Preempt(attempt AttemptID) {
	rest := r.e.stintOf(attempt).until(r.e.now)
	r.stopped[attempt] = r.e.result.Placements[attempt].Ending
	r.e.interrupt(attempt, Preempted)
	r.e.unusual[attempt] = rest
}

// Kill is Preempt, but the work is lost: the instance counts in View.Waiting
// again, to be started like any other.
func (r *Round) Kill(attempt AttemptID) {
	e := r.e
	p := e.interrupt(attempt, Killed)
	delete(e.unusual, attempt)
	e.retries[p.Task] = append(e.retries[p.Task], retry{instance: p.Instance})
	e.tasks[p.Task].waiting++
}

func (e *engine) interrupt(attempt AttemptID, why Ending) *Placement {
	if !e.isRunning(attempt) {
		panic(fmt.Sprintf("the policy stopped %s, which is not running", e.FullName(e.result.Placements[attempt].Task)))
	}
	placements := e.vacate(attempt)
	for i := range placements {
		placements[i].End, placements[i].Ending = e.now, why
	}
	e.cancelled++
	e.waiting++
	return &placements[0]
}

// Reject gives up on whatever the job has not finished, and on all that waits for
// that. None of it may be running. It returns those tasks.
func (r *Round) Reject(job JobID, reason string) []TaskID {
	return r.e.giveUp(r.e.TasksOf(job), Rejected, reason)
}

// Idle says that nothing is running and nothing more will arrive: unless the
// policy acts, nothing will happen again.
func (r *Round) Idle() bool {
	e := r.e
	for len(e.arrivals) > 0 && !e.result.Outcomes[e.arrivals[0]].Done() {
		e.arrivals = e.arrivals[1:]
	}
	return e.running == 0 && len(e.arrivals) == 0
}

// Resume starts a new attempt of a preempted instance, on any nodes.
func (r *Round) Resume(preempted AttemptID, slices ...Slice) AttemptID {
	earlier, found := r.e.unusual[preempted]
	p := r.e.result.Placements[preempted]
	if !found || p.Ending != Preempted {
		panic(fmt.Sprintf("the policy resumed %s, which is not preempted", r.e.FullName(p.Task)))
	}
	delete(r.e.unusual, preempted)
	return r.launch(p.Task, p.Instance, &earlier, slices)
}

// WakeAt asks for a round at a later time, even if nothing happens by then. The
// request lapses at the next round, whenever that is.
func (r *Round) WakeAt(at Time) {
	if at <= r.e.now {
		panic(fmt.Sprintf("at %v s the policy asked to be woken at %v s", r.e.now, at))
	}
	r.e.alarm = min(r.e.alarm, at)
}

func (r *Round) launch(task TaskID, instance int32, earlier *stint, slices []Slice) AttemptID {
	e := r.e
	r.take(task, slices)
	attempt := AttemptID(len(e.result.Placements))
	work, ending := e.newStint(task, slices, earlier)
	if earlier != nil || work.begin > e.now {
		e.unusual[attempt] = work
	}
	placement := Placement{Task: task, Instance: instance, Start: e.now, End: work.begin + work.left, Ending: ending}
	for _, slice := range r.taken {
		placement.Node, placement.Slots, placement.Device = slice.Node, slice.Slots, slice.Device
		e.result.Placements = push(e.result.Placements, placement)
	}
	e.churn.noteStart(attempt)
	e.endings.add(attempt, len(r.taken), placement.End)
	e.waiting--
	e.running++
	return attempt
}

// take holds the slices, and lists them in taken with their GPU devices.
func (r *Round) take(task TaskID, slices []Slice) {
	e := r.e
	shape, demand := e.Shapes[e.Tasks[task].Shape], e.Demand(e.Tasks[task].Shape)
	r.taken = r.taken[:0]
	var slots int32
	for _, slice := range slices {
		space, class := &e.spaces[slice.Node], &e.Classes[e.Nodes[slice.Node].Class]
		if slice.Slots < 1 || !space.Fits(demand) || slice.Slots > 1 && space.Room(demand) < slice.Slots || !class.Accepts(shape.Labels) {
			panic(fmt.Sprintf("the policy started %s on %s, where it does not fit", e.FullName(task), e.NodeName(slice.Node)))
		}
		r.taken = space.Fill(demand, slice, r.taken)
		slots += slice.Slots
	}
	if slots != shape.Slots {
		panic(fmt.Sprintf("the policy gave %s %d slots, not %d", e.FullName(task), slots, shape.Slots))
	}
	e.account(demand, slots)
}

// isRunning cannot tell an attempt that is due now from one that has just ended,
// and calls neither running.
func (e *engine) isRunning(attempt AttemptID) bool { return e.result.Placements[attempt].End > e.now }
