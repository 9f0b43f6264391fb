package policy

import (
	"slices"

	"makespanner/internal/sim"
)

var windowOption = boundOption("window",
	"How many waiting tasks compete, from the front of the queue: 0 for all. It bounds the cost of a long queue.")

// A window shows a policy only the first so many waiting tasks. When the policy
// has started what it will, those behind move up, and it is asked again.
type window struct {
	view   *sim.View
	policy sim.Policy
	size   int

	shown, behind []sim.TaskID
}

func withWindow(view *sim.View, s settings, policy sim.Policy) sim.Policy {
	if size := s.whole(windowOption); size > 0 {
		return &window{view: view, policy: policy, size: size}
	}
	return policy
}

func (w *window) Schedule(round *sim.Round) error {
	released, ended, changed, stranded := round.Released, round.Ended, round.Changed, round.Stranded
	defer func() {
		round.Released, round.Ended, round.Changed, round.Stranded = released, ended, changed, stranded
	}()
	w.behind = append(w.behind, released...)
	for round.Released = w.moveUp(); ; round.Ended, round.Changed, round.Stranded = nil, nil, nil {
		if err := w.policy.Schedule(round); err != nil {
			return err
		}
		if round.Released = w.moveUp(); len(round.Released) == 0 {
			return nil
		}
	}
}

// moveUp fills the window, and returns the tasks that have entered it.
func (w *window) moveUp() []sim.TaskID {
	w.shown = slices.DeleteFunc(w.shown, func(task sim.TaskID) bool { return w.view.Waiting(task) == 0 })
	stayed := len(w.shown)
	for ; len(w.shown) < w.size && len(w.behind) > 0; w.behind = w.behind[1:] {
		if w.view.Waiting(w.behind[0]) > 0 { // not stranded
			w.shown = append(w.shown, w.behind[0])
		}
	}
	return w.shown[stayed:]
}
