package sim

import "testing"

func TestLikeDemandsShareAShape(t *testing.T) {
	const distinct = 1000
	b := NewBuilder()
	job := b.AddJob(JobSpec{Name: "1"})
	for i := range 2 * distinct {
		n := i % distinct
		task := TaskSpec{Job: job, Demand: Vector{Amount(n % 10), Amount(n / 10 % 10)}, Gang: true, Count: int32(1 + n/100)}
		if i >= distinct {
			task.Demand = append(task.Demand, 0) // the same, written in full
		}
		if _, err := b.AddTask(task); err != nil {
			t.Fatal(err)
		}
	}
	w, err := b.Build()
	if err != nil {
		t.Fatal(err)
	}
	for i, task := range w.Tasks {
		if want := ShapeID(i % distinct); task.Shape != want {
			t.Fatalf("task %d has shape %d, want %d", i, task.Shape, want)
		}
	}
}
