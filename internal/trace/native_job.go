package trace

import (
	"makespanner/internal/quantity"
	"makespanner/internal/sim"
)

// jobFacts are what rows have said of their job. Any row may say it, but all must agree.
type jobFacts struct {
	user, queue, reservation sim.Maybe[int32] // numbers in nativeReader.owners
	priority                 sim.Maybe[int64]
	deadline                 sim.Maybe[sim.Time]
	masterCPU, masterMemory  sim.Maybe[sim.Amount]
}

// jobFactColumns hold the jobFacts of every job. A fact that no row gives takes no space.
type jobFactColumns struct {
	user, queue, reservation byJob[int32]
	priority                 byJob[int64]
	deadline                 byJob[sim.Time]
	masterCPU, masterMemory  byJob[sim.Amount]
}

func (f *jobFactColumns) of(job int32) jobFacts {
	return jobFacts{
		f.user.of(job), f.queue.of(job), f.reservation.of(job), f.priority.of(job), f.deadline.of(job),
		f.masterCPU.of(job), f.masterMemory.of(job),
	}
}

// byJob is one fact of each job, up to the last for which it is known.
type byJob[T comparable] []sim.Maybe[T]

func (facts byJob[T]) of(job int32) (fact sim.Maybe[T]) {
	if int(job) < len(facts) {
		fact = facts[job]
	}
	return fact
}

func (f *jobFacts) spec(name, user, queue, reservation string) sim.JobSpec {
	return sim.JobSpec{
		Name: name, User: user, Queue: queue, Reservation: reservation, Priority: f.priority.Value, Deadline: f.deadline,
		Master: sim.Maybe[sim.Master]{
			Value: sim.Master{CPU: f.masterCPU.Value, Memory: f.masterMemory.Value},
			Known: f.masterCPU.Known || f.masterMemory.Known,
		},
	}
}

// readJob reads the columns that describe the row's job.
func (r *nativeReader) readJob(job int32, name string, isNew bool) {
	if !r.describesJobs {
		if isNew {
			r.builder.AddJob(sim.JobSpec{Name: name})
		}
		return
	}
	row := jobFacts{
		user: r.owner(r.user), queue: r.owner(r.queue), priority: r.whole(r.priority), deadline: r.instant(r.deadline),
		reservation:  r.owner(r.reservation),
		masterCPU:    size(r.table, r.masterCPU, quantity.ParseCores),
		masterMemory: size(r.table, r.masterMemory, quantity.ParseMemory),
	}
	if isNew {
		r.builder.AddJob(row.spec(name, r.text(r.user), r.text(r.queue), r.text(r.reservation)))
	}
	facts := &r.jobFacts
	agree(r, r.user, &facts.user, job, isNew, row.user)
	agree(r, r.queue, &facts.queue, job, isNew, row.queue)
	agree(r, r.reservation, &facts.reservation, job, isNew, row.reservation)
	agree(r, r.priority, &facts.priority, job, isNew, row.priority)
	agree(r, r.deadline, &facts.deadline, job, isNew, row.deadline)
	agree(r, r.masterCPU, &facts.masterCPU, job, isNew, row.masterCPU)
	agree(r, r.masterMemory, &facts.masterMemory, job, isNew, row.masterMemory)
}

func (r *nativeReader) owner(c *column) (number sim.Maybe[int32]) {
	if name := r.text(c); name != "" {
		number.Value, _ = r.owners.add(0, name)
		number.Known = true
	}
	return number
}

// agree keeps what the row says of its job, unless an earlier row said otherwise.
func agree[T comparable](r *nativeReader, c *column, facts *byJob[T], job int32, isNew bool, row sim.Maybe[T]) {
	if !row.Known {
		return
	}
	for len(*facts) <= int(job) {
		*facts = push(*facts, sim.Maybe[T]{})
	}
	if fact := &(*facts)[job]; !fact.Known {
		*fact, r.amended = row, r.amended || !isNew
	} else if row != *fact {
		r.fail(c, quote(r.text(c))+" differs from an earlier row of the same job, and a job has only one "+c.name+
			"; make them agree, or put the rows in different jobs")
	}
}

// amend builds the workload again, with what later rows said of earlier ones.
func (r *nativeReader) amend(w *sim.Workload) (*sim.Workload, error) {
	ownerName := func(number sim.Maybe[int32]) string {
		if !number.Known {
			return ""
		}
		return string(r.owners.names.at(number.Value))
	}
	b := r.newBuilder()
	for job := range sim.JobID(len(w.Jobs)) {
		facts := r.jobFacts.of(int32(job))
		b.AddJob(facts.spec(w.JobName(job), ownerName(facts.user), ownerName(facts.queue), ownerName(facts.reservation)))
	}
	// Among dates, 0 would be the year 1970.
	var start sim.Time
	if r.submit.present() && r.dates[r.submit.place-1].hadDates {
		start = w.FirstSubmit()
	}
	for id := range sim.TaskID(len(w.Tasks)) {
		task := w.TaskSpec(id)
		if task.Submit == unsubmitted {
			task.Submit = w.Jobs[task.Job].Submit
		}
		if task.Submit == unsubmitted {
			task.Submit = start
		}
		if _, err := b.AddTask(task); err != nil {
			return nil, err
		}
		for i, parent := range w.Parents(id) {
			b.AddEdge(parent, id, w.BytesFrom(id, i))
		}
	}
	return b.Build()
}
