package policy

import (
	"makespanner/internal/sim"
	"makespanner/internal/sim/index"
	"makespanner/internal/sim/portable"
)

var orderOption = Option{
	Name:    "order",
	Help:    "The order of the queue: by arrival, estimate, cores, cores × estimate, or the published scores WFP3 and F1.",
	Default: "arrival",
	Choices: []string{"arrival", "shortest", "largest", "smallest-area", "wfp3", "f1"},
}

// fixedOrder returns the ranking of an order that does not change with time.
func fixedOrder(view *sim.View, order string) ranking {
	switch order {
	case "shortest":
		return func(task sim.TaskID) int64 { return int64(view.Estimate(task)) }
	case "largest":
		return func(task sim.TaskID) int64 { return -int64(coresOf(view, task)) }
	case "smallest-area":
		return func(task sim.TaskID) int64 {
			return index.Ascending(float64(coresOf(view, task)) * float64(view.Estimate(task)))
		}
	case "f1":
		origin := firstSubmit(view)
		return func(task sim.TaskID) int64 {
			return index.Ascending(f1Score(view.Estimate(task), coresOf(view, task), view.Submit(task)-origin))
		}
	}
	return byArrival
}

// coresOf returns the size of one instance. A slot that asks for no core counts
// as one, so that a trace without cores still has sizes.
func coresOf(view *sim.View, task sim.TaskID) sim.Amount {
	shape := view.ShapeOf(task)
	cores := view.Demand(shape)[sim.CPU]
	if cores == 0 {
		cores = sim.Unit
	}
	return cores * sim.Amount(view.Shapes()[shape].Slots)
}

func firstSubmit(view *sim.View) sim.Time {
	first := sim.Never
	for _, job := range view.Jobs() {
		first = min(first, job.Submit)
	}
	return first
}

// f1Score is that of Carastan-Santos and de Camargo (2017), lowest first:
//
//	log10(estimate) × cores + 870 × log10(submit)
//
// Its constant was fitted to seconds, on a clock that starts with the trace.
func f1Score(estimate sim.Time, cores sim.Amount, submit sim.Time) float64 {
	logSeconds := func(t sim.Time) float64 { return portable.Log10(float64(max(t, sim.Second)) / float64(sim.Second)) }
	return float64(logSeconds(estimate)*share(cores, sim.Unit)) + float64(870*logSeconds(submit))
}

// wfp3 is the order of Tang et al. (2009), highest first:
//
//	(wait / estimate)³ × cores
type wfp3 struct{ view *sim.View }

func (wfp3) group(sim.TaskID) int64 { return 0 }

func (o wfp3) terms(task sim.TaskID) orderTerms {
	return orderTerms{int64(o.view.Now()), int64(max(o.view.Estimate(task), sim.Microsecond)), -int64(coresOf(o.view, task))}
}

func (o wfp3) rank(terms *orderTerms) int64 {
	joined, estimate, cores := sim.Time(terms[0]), terms[1], -terms[2]
	ratio := float64(o.view.Now()-joined) / float64(estimate)
	return index.Descending(ratio * ratio * ratio * float64(cores))
}
