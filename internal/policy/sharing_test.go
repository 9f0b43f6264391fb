package policy

import (
	"cmp"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"makespanner/internal/sim"
	"makespanner/internal/sim/index"
	"makespanner/internal/sim/simtest"
)

func (o *obvious) drf(byJob bool) {
	tenant := func(task sim.TaskID) int {
		if user := o.Jobs()[o.JobOf(task)].User; user != 0 && !byJob {
			return -int(user)
		}
		return int(o.JobOf(task))
	}
	dominant := func(task sim.TaskID) (most float64) {
		for r, capacity := range o.Capacity() {
			var held sim.Amount
			for _, attempt := range o.running {
				if demand, shape := o.shape(o.TaskOf(attempt)); tenant(o.TaskOf(attempt)) == tenant(task) {
					held += demand[r] * sim.Amount(shape.Slots)
				}
			}
			if limited(capacity) {
				most = max(most, float64(held)/float64(capacity))
			}
		}
		return most
	}
	earliest := func(task sim.TaskID) int {
		return slices.IndexFunc(o.queue, func(other sim.TaskID) bool { return tenant(other) == tenant(task) })
	}
	for {
		fitting := slices.DeleteFunc(slices.Clone(o.queue), func(task sim.TaskID) bool { return o.place(task, nil) == nil })
		if len(fitting) == 0 {
			return
		}
		task := slices.MinFunc(fitting, func(a, b sim.TaskID) int {
			return cmp.Or(cmp.Compare(dominant(a), dominant(b)), earliest(a)-earliest(b))
		})
		o.start(task, o.place(task, nil))
	}
}

func TestDRFMatchesTheObviousOne(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		p, rules, options := sometimesChurning(t, simtest.Problem(t)), simtest.Rules(t), drawOptions(t, &drfKind)
		got := simulated(t, p, drfKind.Maker(options, 0), rules)
		want := simulated(t, p, obviousMaker(options, func(o *obvious) { o.drf(options["by"] == "job") }), rules)
		if !slices.Equal(got.Placements, want.Placements) {
			t.Fatalf("got  %v\nwant %v", got.Placements, want.Placements)
		}
	})
}

// watched checks after each round, by plain scans, that nothing waits which
// would fit in the place of the less urgent instances.
type watched struct {
	*preemptive
	t *rapid.T
}

func (w watched) Schedule(round *sim.Round) error {
	if err := w.preemptive.Schedule(round); err != nil || w.fleeting {
		return err
	}
	o := obvious{View: w.view}
	for _, entry := range blockedEntries(w.preemptive) {
		if !w.waits(entry) {
			continue
		}
		_, shape := o.shape(sim.TaskID(entry.Item))
		for node := range sim.NodeID(len(o.Nodes())) {
			space := w.without(node, entry)
			shape.Slots -= o.room(sim.TaskID(entry.Item), node, &space)
		}
		if shape.Slots <= 0 {
			w.t.Fatalf("at %v s task %d waits, but could run", o.Now(), entry.Item)
		}
	}
	return nil
}

func blockedEntries(p *preemptive) (entries []index.Entry) {
	p.blocked.rewind()
	for {
		cell, found := p.blocked.trie.Next(func(index.Row) bool { return true })
		if !found {
			return entries
		}
		entries = append(entries, p.blocked.trie.Entry(cell))
	}
}

// exhaustive tries every waiting entry in every round, against all that runs.
type exhaustive struct{ *preemptive }

func (e exhaustive) Schedule(round *sim.Round) error {
	for _, entry := range blockedEntries(e.preemptive) {
		if e.due.Push(entry); e.pausedOf(entry) != nil {
			e.pausedOf(entry).blocked = 0
		}
	}
	e.blocked.trie = newBlockedQueue(e.view).trie
	return e.preemptive.Schedule(round)
}

func (w watched) without(node sim.NodeID, entry index.Entry) (space sim.Space) {
	space.Set(w.view.Space(node))
	for serial, in := range w.begun {
		if w.view.Running(in.attempt) && in.rank-w.urgency.drift() > entry.Rank && !slices.Contains(w.launched, int32(serial)) {
			for slice := range w.view.Slices(in.attempt) {
				if slice.Node == node {
					space.Give(w.view.Demand(w.view.ShapeOf(w.view.TaskOf(in.attempt))), slice)
				}
			}
		}
	}
	return space
}

func TestPreemptivePoliciesLeaveNothingUrgentWaiting(t *testing.T) {
	for _, kind := range []*Kind{&srptKind, &lasKind} {
		t.Run(kind.Name, rapid.MakeCheck(func(t *rapid.T) {
			p, rules, options := sometimesChurning(t, simtest.Problem(t)), simtest.Rules(t), drawOptions(t, kind)
			restarts := []string{"0", "1", "1000"}
			if p.Churn != nil && p.Churn.MTTF > 0 {
				restarts = restarts[:2] // the last would outlast a thousand failures, each with its scans
			}
			options["restart"] = rapid.SampledFrom(restarts).Draw(t, "restart")
			if rules.RestartCost = RestartCost(options); kind == &lasKind {
				options["thresholds"] = rapid.SampledFrom([]string{"2", "1,5,20"}).Draw(t, "thresholds")
				options["promote"] = rapid.SampledFrom([]string{"0", "0.5", "2"}).Draw(t, "promote")
			}
			got := audited(t, p, func(view *sim.View) (sim.Policy, error) {
				policy, err := kind.Maker(options, 0)(view)
				return watched{policy.(*preemptive), t}, err
			}, rules).Result
			want := simulated(t, p, func(view *sim.View) (sim.Policy, error) {
				policy, err := kind.Maker(options, 0)(view)
				return exhaustive{policy.(*preemptive)}, err
			}, rules)
			if !slices.Equal(got.Placements, want.Placements) {
				t.Fatalf("got  %v\nwant %v", got.Placements, want.Placements)
			}
		}))
	}
}

func TestListsOfWeightsAndThresholds(t *testing.T) {
	for _, tt := range []struct {
		option      Option
		typed, want string
	}{
		{tenantWeightsOption, " bob = 1.50 ; ann:2, ", "ann=2,bob=1.5"},
		{tenantWeightsOption, "ann", "is not a name and a weight"},
		{tenantWeightsOption, "ann=0", "is not a name and a weight"},
		{tenantWeightsOption, "ann=1,ann=2", "has two weights"},
		{thresholdsOption, "10h, 3600", "1h,10h"},
		{thresholdsOption, "0", "is not a time"},
		{thresholdsOption, ",", "at least one"},
	} {
		got, err := tt.option.resolve(tt.typed)
		if err == nil && got != tt.want || err != nil && !strings.Contains(err.Error(), tt.want) {
			t.Errorf("%q: got %q, %v; want %q", tt.typed, got, err, tt.want)
		}
	}
}
