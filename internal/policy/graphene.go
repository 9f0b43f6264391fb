package policy

import (
	"makespanner/internal/policy/plan"
	"makespanner/internal/sim"
)

var grapheneKind = Kind{
	Name: "graphene", Title: "Graphene", Family: graphs,
	Summary: "Plans each job around its long and hard-to-pack tasks, then weighs that order against how well a task packs.",
	build: func(view *sim.View, _ settings) (sim.Policy, error) {
		planner, err := plan.NewGraphene(view)
		if err != nil {
			return nil, err
		}
		priorities := make(taskWeights, len(view.ParentsFirst()))
		return &graphene{newTetris(view, priorities), planner}, nil
	},
}

// graphene is the online part of Grandl et al. (2016): Tetris, with each alignment
// weighted by a priority that falls from 1 toward 0 along the job's preferred order.
type graphene struct {
	*tetris
	planner *plan.Graphene
}

func (p *graphene) Schedule(round *sim.Round) error {
	for _, task := range round.Released {
		if p.weights[task] > 0 {
			continue
		}
		order, err := p.planner.Order(p.view.JobOf(task))
		if err != nil {
			return err
		}
		for place, planned := range order {
			p.weights[planned] = float64(len(order)-place) / float64(len(order))
		}
	}
	return p.tetris.Schedule(round)
}
