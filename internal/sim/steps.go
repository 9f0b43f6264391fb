package sim

// beginSteps makes room for a step at each arrival and each ending, so that the
// columns seldom have to be copied. Room that is never written takes no memory.
func (e *engine) beginSteps() {
	most := len(e.arrivals) + int(e.total)
	e.result.Steps = Steps{
		Start: e.now, End: make([]Time, 0, most), Used: make([][]Amount, len(e.Resources)),
		Waiting: make([]int32, 0, most), Running: make([]int32, 0, most),
	}
	for r := range e.Resources {
		if e.Demands(r) {
			e.demanded, e.result.Steps.Used[r] = append(e.demanded, r), make([]Amount, 0, most)
		}
	}
}

func (e *engine) recordStep(end Time) {
	steps := &e.result.Steps
	steps.End = push(steps.End, end)
	steps.Waiting, steps.Running = push(steps.Waiting, e.waiting), push(steps.Running, e.running)
	for _, r := range e.demanded {
		steps.Used[r] = push(steps.Used[r], e.used[r])
	}
	if e.churn != nil {
		for r, up := range e.churn.up {
			steps.Up[r] = push(steps.Up[r], up)
		}
	}
}

// finishSteps gives zeros to the resources that no task asks for.
func (e *engine) finishSteps() {
	steps := &e.result.Steps
	for r, used := range steps.Used {
		if used == nil {
			steps.Used[r] = make([]Amount, len(steps.End))
		}
	}
}
