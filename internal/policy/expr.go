package policy

import (
	"cmp"

	"makespanner/internal/policy/formula"
	"makespanner/internal/sim"
	"makespanner/internal/sim/index"
)

// The names of the policy that runs a formula, and of the option that holds it.
const (
	Expr      = "expr"
	ExprScore = "score"
)

var scoreOption = Option{
	Name: ExprScore, Help: "The formula that scores a task on a node: see docs/formulas.md.",
	Default: formula.Examples[0].Score, standard: formula.Standard,
}

var exprKind = Kind{
	Name: Expr, Title: "Formula", Family: yourOwn,
	Summary: "Your own score: of all pairs of a waiting task and a node on which it fits, the highest starts.",
	Options: []Option{scoreOption, windowOption},
	build: func(view *sim.View, s settings) (sim.Policy, error) {
		compiled, err := formula.Compile(s.text(scoreOption))
		if err != nil {
			return nil, err
		}
		scope, err := compiled.In(view)
		switch {
		case err != nil:
			return nil, err
		case scope.Reads(formula.Node | formula.Clock | formula.Starts):
			return scoped{scope, withWindow(view, s, newPairScores(view, scope))}, nil
		}
		return withWindow(view, s, newFixedScores(view, scope)), nil
	},
}

// scoped keeps a formula's accounts, of the tasks behind a window too.
type scoped struct {
	scope  *formula.Scope
	policy sim.Policy
}

func (p scoped) Schedule(round *sim.Round) error {
	p.scope.NoteRound(round)
	return p.policy.Schedule(round)
}

// fixedScores runs a formula that gives a task one score for good, which is
// just an order for the queue.
type fixedScores struct {
	queue sim.Policy
	err   error
}

func newFixedScores(view *sim.View, scope *formula.Scope) *fixedScores {
	p := &fixedScores{}
	p.queue = newSkippingOrder(view, firstFit, func(task sim.TaskID) int64 {
		if p.err != nil {
			return 0
		}
		var score float64
		score, p.err = scope.Score(task)
		return index.Descending(score)
	})
	return p
}

func (p *fixedScores) Schedule(round *sim.Round) error {
	err := p.queue.Schedule(round)
	return cmp.Or(p.err, err)
}
