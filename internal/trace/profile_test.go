package trace

import (
	"math/rand/v2"
	"strconv"
	"testing"

	"makespanner/internal/sim"
)

func TestArrivalsCountTheJobsBeforeAnyTime(t *testing.T) {
	random, b := rand.New(rand.NewPCG(1, 1)), sim.NewBuilder()
	var atSecond [50]int
	for i := range 3*arrivalBatch + 7 { // in no order, and with ties across batches
		second := random.IntN(len(atSecond))
		atSecond[second]++
		job := b.AddJob(sim.JobSpec{Name: strconv.Itoa(i)})
		if _, err := b.AddTask(sim.TaskSpec{Job: job, Submit: sim.Time(100+second) * sim.Second, Demand: sim.Vector{sim.Unit}}); err != nil {
			t.Fatal(err)
		}
	}
	w, err := b.Build()
	if err != nil {
		t.Fatal(err)
	}
	arrivals, before := ArrivalsOf(w), 0
	if arrivals.Last != 49*sim.Second {
		t.Errorf("the last arrives at %v, want 49", arrivals.Last)
	}
	for second, jobs := range atSecond {
		if at, after := arrivals.Before(float64(second)), arrivals.Before(float64(second)+0.5); at != before || after != before+jobs {
			t.Errorf("before %d s and half a second later: got %d and %d, want %d and %d", second, at, after, before, before+jobs)
		}
		before += jobs
	}
}
