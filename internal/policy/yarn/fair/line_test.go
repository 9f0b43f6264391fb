package fair

import (
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"

	"makespanner/internal/policy/yarn"
	"makespanner/internal/sim"
	"makespanner/internal/sim/simtest"
)

// scanned compares, before each tick, what every line would do with every node to a
// plain scan of the leaf's applications.
type scanned struct {
	*scheduler
	t       *testing.T
	longest *int
}

func (s scanned) Tick() sim.Time {
	for _, leaf := range s.queues {
		apps := slices.DeleteFunc(slices.Clone(leaf.apps), func(a *app) bool { return a.left || len(a.Asks) == 0 })
		slices.SortFunc(apps, func(a, b *app) int { return compare(&a.member, &b.member) })
		if !leaf.spec.isParent && !slices.EqualFunc(slices.Collect(merged(leaf.waiting, leaf.unstarted)), apps, func(m *member, a *app) bool { return m.app == a }) {
			s.t.Fatalf("at %v s the lines of %s are not its applications in order", s.m.Now(), leaf.name)
		}
		*s.longest = max(*s.longest, len(leaf.waiting))
		for id := 0; id < len(s.m.Nodes) && !leaf.spec.isParent; id++ {
			node, room, need := &s.m.Nodes[id], leaf.max.Minus(leaf.used), unbounded
			_, got := s.taker(leaf.waiting, node, room, &need)
			if want, wantNeed := s.scan(apps, node, room); got != want || want == nil && need != wantNeed {
				s.t.Fatalf("at %v s node %d goes to %v with a need of %v, want %v and %v", s.m.Now(), id, got, need, want, wantNeed)
			}
		}
	}
	return s.scheduler.Tick()
}

func (s scanned) scan(apps []*app, node *yarn.Node, room yarn.Resource) (*yarn.Ask, yarn.Resource) {
	need := unbounded
	for _, a := range apps {
		for _, ask := range a.Asks {
			if ask.IsMaster || !ask.Size.Within(room) {
				continue
			}
			if s.m.Fits(ask, node) || s.mayReserve(a, ask) && s.m.CouldFit(ask, node) {
				return ask, need
			}
			if need = need.Least(ask.Size); s.mayReserve(a, ask) {
				need = s.m.Minimum
			}
		}
	}
	return nil, need
}

func TestLongLinesAgreeWithAScan(t *testing.T) {
	for seed, settings := range [][]string{
		{"schedulingPolicy", "fair"}, {"schedulingPolicy", "drf"}, {"schedulingPolicy", "fifo"}, {"maxResources", "20480 mb, 14 vcores"},
	} {
		draws, b := rand.New(rand.NewPCG(1, uint64(seed))), sim.NewBuilder()
		for i := range 3 * longestStretch {
			spec, memory := sim.JobSpec{Name: strconv.Itoa(i), Queue: "q"}, gb
			if draws.IntN(100) == 0 {
				spec.Master = sim.Some(sim.Master{CPU: sim.Unit, Memory: gb})
			}
			if draws.IntN(60) == 0 { // few may reserve
				memory *= 4
			}
			if _, err := b.AddTask(sim.TaskSpec{
				Job: b.AddJob(spec), Submit: sim.Time(draws.IntN(20)) * sim.Second, Duration: sim.Time(1+draws.IntN(9)) * sim.Second,
				Demand: sim.Vector{sim.Amount(2+draws.IntN(5)) * sim.Unit, memory}, Count: 1 + draws.Int32N(2),
			}); err != nil {
				t.Fatal(err)
			}
		}
		w, err := b.Build()
		if err != nil {
			t.Fatal(err)
		}
		cluster, config := nodes(3, 16), mustParse(t, allocations(element("defaultQueueSchedulingPolicy", "drf"), queueWith("q", settings...)))
		cluster.Groups[0].Capacity["cpu"] = 7 * sim.Unit
		shared, longest := yarn.Settings{Sizing: config.Sizing()}, 0
		p, err := shared.Prepare(simtest.On(t, w, cluster))
		if err == nil {
			_, err = sim.Run(t.Context(), p, func(view *sim.View) (sim.Policy, error) {
				m := yarn.NewManager(view, shared)
				return m.Run(scanned{New(m, config, Site{}).(*scheduler), t, &longest}), nil
			}, sim.Options{})
		}
		if err != nil || longest < 3 {
			t.Errorf("%v: the longest line had %d stretches; %v", settings, longest, err)
		}
	}
}
