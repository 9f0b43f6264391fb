package sim

import "slices"

// lose ends an attempt whose node went down, and lets its instance wait again.
func (c *churning) lose(attempt AttemptID) {
	e := c.e
	if !e.isRunning(attempt) {
		return
	}
	e.round.Ended = append(e.round.Ended, attempt)
	task := e.result.Placements[attempt].Task
	if e.IsMaster(task) {
		e.round.Dismiss(attempt, Lost)
		return
	}
	again := retry{instance: e.result.Placements[attempt].Instance}
	if every := e.Churn.Checkpoint; every > 0 {
		began := e.stintOf(attempt)
		saved := began.until(e.now)
		unsaved := min(saved.before%every, saved.before-began.before)
		saved.left, saved.before, again.saved = saved.left+unsaved, saved.before-unsaved, &saved
	}
	e.interrupt(attempt, Lost)
	delete(e.unusual, attempt)
	e.retries[task] = append(e.retries[task], again)
	if e.tasks[task].waiting++; e.tasks[task].waiting == 1 {
		e.round.Released = append(e.round.Released, task)
	}
	if c.losses[task]++; c.losses[task] >= MostLosses*int64(e.Tasks[task].Instances) {
		c.doomed = append(c.doomed, task)
	}
}

// strandDoomed gives up on the tasks that were lost too often.
func (c *churning) strandDoomed() {
	for _, task := range c.doomed {
		c.strand([]TaskID{task}, "was lost with its nodes again and again; checkpoints would let it finish")
	}
	c.doomed = c.doomed[:0]
}

// strandMisfits gives up on the tasks that the remaining nodes cannot hold.
func (c *churning) strandMisfits() {
	e := c.e
	empty := make([]Space, len(e.Classes))
	for i, class := range e.Classes {
		empty[i] = NewSpace(class.Capacity)
	}
	var misfits []ShapeID
	for id, shape := range e.Shapes {
		var room int64
		for i := range e.Classes {
			if e.Classes[i].Accepts(shape.Labels) {
				room += int64(empty[i].Room(e.Demand(ShapeID(id)))) * c.remaining[i]
			}
		}
		if room < int64(shape.Slots) && !c.misfit[id] {
			c.misfit[id], misfits = true, append(misfits, ShapeID(id))
		}
	}
	if len(misfits) == 0 {
		return
	}
	var tasks []TaskID
	for task := range e.OwnTasks() {
		if _, found := slices.BinarySearch(misfits, e.Tasks[task].Shape); found {
			tasks = append(tasks, task)
		}
	}
	c.strand(tasks, "needs nodes that went down and never came back")
}

// strand first ends whatever of the tasks still runs.
func (c *churning) strand(tasks []TaskID, reason string) {
	e := c.e
	var running []AttemptID
	for attempt := range e.awaited() {
		if _, found := slices.BinarySearch(tasks, e.result.Placements[attempt].Task); found && e.isRunning(attempt) {
			running = append(running, attempt)
		}
	}
	slices.Sort(running)
	for _, attempt := range running {
		e.interrupt(attempt, Killed)
		e.round.Ended = append(e.round.Ended, attempt)
	}
	e.round.Stranded = append(e.round.Stranded, e.giveUp(tasks, Stranded, reason)...)
}

// isHopeless says that the work which waits will never run, given the next event.
func (c *churning) isHopeless(next Time) bool {
	if !c.e.round.Idle() || c.nextScripted() != Never {
		c.idleFailures = 0
		return false
	}
	return next == Never && len(c.e.result.NodeChanges) > 0 || c.idleFailures > mostIdleFailures*len(c.units)
}

// strandAll begins the last round of a hopeless run.
func (e *engine) strandAll() {
	r := &e.round
	r.Released, r.Ended, r.Changed = nil, nil, nil
	r.Stranded = e.giveUp(e.ParentsFirst(), Stranded, "never found enough nodes up")
}
