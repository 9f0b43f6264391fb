package policy

import (
	"makespanner/internal/policy/plan"
	"makespanner/internal/sim"
)

var gapDepthOption = boundOption("gap-depth",
	"How far from the end of a node's plan, in starts and ends, a task may be put into a gap. 0 is anywhere, which is slow if many wait.")

var heftKind = Kind{
	Name: "heft", Title: "HEFT", Family: graphs,
	Summary: "Plans tasks by upward rank, each on the node where it would finish first, given speeds and transfers.",
	Options: []Option{gapDepthOption},
	build: fragile(func(view *sim.View, s settings) (sim.Policy, error) {
		return plan.NewHEFT(view, s.whole(gapDepthOption))
	}),
}
