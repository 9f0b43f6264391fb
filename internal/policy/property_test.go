package policy

import (
	"context"
	"reflect"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"makespanner/internal/analysis"
	"makespanner/internal/policy/yarn/capacity"
	"makespanner/internal/sim"
	"makespanner/internal/sim/simtest"
)

func simulated(t rapid.TB, p *sim.Problem, maker sim.PolicyMaker, rules sim.Rules) *sim.Result {
	t.Helper()
	result, err := sim.Run(context.Background(), p, maker, sim.Options{Rules: rules, RecordSteps: true})
	if err != nil {
		t.Fatal(err)
	}
	return result
}

// audited runs the policy and fails the test unless the schedule passes the audit.
func audited(t rapid.TB, p *sim.Problem, maker sim.PolicyMaker, rules sim.Rules) *analysis.Run {
	t.Helper()
	run, err := analysis.Analyze(p, rules, simulated(t, p, maker, rules))
	if err != nil {
		t.Fatal(err)
	}
	return run
}

// typedOptions gives values to try for options that have no choices, by
// "policy.option". Searches get small budgets here.
var typedOptions = map[string][]string{
	"optimize.budget": {"1", "10"}, "mcts.budget": {"1", "10"},
	"tetris.remaining-work": {"0", "0", "1"},
	"tetris.fairness":       {"0", "0", "0.25", "1"},
	"expr.window":           {"0", "1", "3"},
	"fgd.popularity":        {"50", "95", "100"},
	"conservative.depth":    {"1", "3", "10000"},
	"heft.gap-depth":        {"0", "0", "1", "3"},
	"fairshare.period":      {"1s", "5min"},
	"fairshare.half-life":   {"1s", "7d"},

	"capacity.config":        {"", smallCapacityFile},
	"capacity.shared-labels": {"", "a"},
	"fair.increment":         {"1MB/1", "2MB/1"},
	"fair.wait-before-kill":  {"0", "1s"},
	"fair.config":            {"", "<allocations><defaultFairSharePreemptionTimeout>1</defaultFairSharePreemptionTimeout></allocations>"},
}

// yarnValues are for both of YARN's schedulers, on nodes of a few MB.
var yarnValues = map[string][]string{
	"min-allocation": {"1MB/1", "2MB/1"}, "master": {"", "", "1MB/1"}, "gang-timeout": {"3s", "1min"},
}

var smallCapacityFile = func() string {
	d, _ := capacity.ReadDocument("")
	for _, pair := range strings.Fields(`resource-calculator=org.apache.hadoop.yarn.util.resource.DominantResourceCalculator
		root.queues=default,p root.default.capacity=60 root.default.ordering-policy=fair root.default.minimum-user-limit-percent=30
		root.default.accessible-node-labels.a.capacity=100 root.p.capacity=40 root.p.maximum-capacity=80 root.p.queues=u,v
		root.p.u.capacity=1w root.p.v.capacity=2w root.p.v.max-parallel-apps=1 user-limit-factor=2 queue-mappings=u:%user:p.%user`) {
		name, value, _ := strings.Cut(pair, "=")
		d.Set(capacity.Prefix+name, value)
	}
	d.Set("yarn.resourcemanager.scheduler.monitor.enable", "true")
	d.Set("yarn.resourcemanager.monitor.capacity.preemption.max_wait_before_kill", "1000")
	d.Set("yarn.resourcemanager.monitor.capacity.preemption.total_preemption_per_round", "1")
	return d.String()
}()

func drawOptions(t *rapid.T, kind *Kind) map[string]string {
	options := map[string]string{}
	for _, option := range kind.Options {
		if choices := slices.Concat(option.Choices, typedOptions[kind.Name+"."+option.Name], yarnValues[option.Name]); len(choices) > 0 {
			options[option.Name] = rapid.SampledFrom(choices).Draw(t, option.Name)
		}
	}
	return options
}

func TestProperties(t *testing.T) {
	for _, kind := range Kinds {
		t.Run(kind.Name, rapid.MakeCheck(func(t *rapid.T) {
			w, cluster, rules, options := simtest.Workload(t), simtest.Cluster(t), simtest.Rules(t), drawOptions(t, kind)
			if kind.Family == hadoop {
				cluster = simtest.WithMemory(cluster)
			}
			churn := sometimesChurning(t, simtest.On(t, w, cluster)).Churn
			prepared := func(w *sim.Workload, shift sim.Time) *sim.Problem {
				p, err := kind.Prepare(withShiftedChurn(simtest.On(t, w, cluster), churn, shift), options)
				if err != nil {
					t.Fatal(err)
				}
				return p
			}
			p, maker := prepared(w, 0), kind.Maker(options, rapid.Uint64().Draw(t, "seed"))
			run := audited(t, p, maker, rules)
			outcomesAddUp(t, run)
			onlyMisfitsAreStranded(t, p, run.Result)
			stepsHoldTheWorkThatRan(t, p, run.Result)
			if again := simulated(t, p, maker, rules); !reflect.DeepEqual(again, run.Result) {
				t.Fatalf("the first run placed %v, the second %v", run.Result.Placements, again.Placements)
			}

			shift := rapid.SampledFrom([]sim.Time{1, -7 * sim.Second, 1_700_000_000 * sim.Second}).Draw(t, "shift")
			moved := simulated(t, prepared(shifted(t, w, shift), shift), maker, rules).Placements
			for i := range moved {
				moved[i].Start -= shift
				moved[i].End -= shift
			}
			if !slices.Equal(moved, run.Result.Placements) {
				t.Fatalf("shifting the clock changed %v to %v", run.Result.Placements, moved)
			}
		}))
	}
}

func outcomesAddUp(t *rapid.T, run *analysis.Run) {
	s, refused := run.Summary, 0
	for _, refusal := range run.Result.Refusals {
		refused += len(refusal.Tasks)
	}
	if s.Tasks != int(run.Problem.OwnTasks()) || s.Completed+s.Unschedulable+s.Rejected+s.Stranded != s.Tasks || s.Cut > s.Completed || refused != s.Unschedulable+s.Rejected+s.Stranded {
		t.Fatalf("%d tasks, %d with a reason for refusal, but summary is %+v", run.Problem.OwnTasks(), refused, s)
	}
}

func stepsHoldTheWorkThatRan(t *rapid.T, p *sim.Problem, result *sim.Result) {
	from := result.Steps.Start
	for i, to := range result.Steps.End {
		want := make(sim.Vector, len(p.Resources))
		for _, placed := range result.Placements {
			if placed.Start <= from && to <= placed.End {
				for r, amount := range p.Demand(p.Tasks[placed.Task].Shape) {
					want[r] += amount * sim.Amount(placed.Slots)
				}
			}
		}
		for r := range want {
			if got := result.Steps.Used[r][i]; to > from && got != want[r] {
				t.Fatalf("from %v to %v the step holds %v %s, the placements %v", from, to, got, p.Resources[r].Name, want[r])
			}
		}
		from = to
	}
}

func shifted(t *rapid.T, w *sim.Workload, shift sim.Time) *sim.Workload {
	b := sim.NewBuilder("disk")
	for id := range sim.JobID(len(w.Jobs)) {
		job := w.JobSpec(id)
		job.Deadline.Value += shift
		b.AddJob(job)
	}
	for id := range sim.TaskID(len(w.Tasks)) {
		task := w.TaskSpec(id)
		task.Submit += shift
		if _, err := b.AddTask(task); err != nil {
			t.Fatal(err)
		}
		for i, parent := range w.Parents(id) {
			b.AddEdge(parent, id, w.BytesFrom(id, i))
		}
	}
	moved, err := b.Build()
	if err != nil {
		t.Fatal(err)
	}
	return moved
}

// A batch log's gangs may take any cores, so cutting its pool into nodes must
// not move a start.
func TestNodesOfOneCoreActAsAPool(t *testing.T) {
	for _, kind := range []*Kind{&fcfsKind, &easyKind, &conservativeKind, &sjfKind, &firstFitKind} {
		t.Run(kind.Name, rapid.MakeCheck(func(t *rapid.T) {
			w := simtest.Workload(t)
			var jobs []sim.JobID
			for job := range sim.JobID(len(w.Jobs)) {
				jobs = append(jobs, job)
			}
			w, err := w.Select(jobs, func(_ sim.TaskID, task *sim.TaskSpec) {
				task.Demand, task.Labels, task.Gang = sim.Vector{sim.Unit}, nil, true
			})
			if err != nil {
				t.Fatal(err)
			}
			starts := func(nodes int, cores sim.Amount) map[sim.TaskID]sim.Time {
				cluster := sim.Cluster{Groups: []sim.NodeGroup{{Nodes: nodes, Capacity: map[string]sim.Amount{"cpu": cores * sim.Unit}}}}
				starts := map[sim.TaskID]sim.Time{}
				for _, placed := range simulated(t, simtest.On(t, w, cluster), kind.Maker(nil, 0), sim.Rules{}).Placements {
					starts[placed.Task] = placed.Start
				}
				return starts
			}
			pool := starts(1, 6)
			if small, large := starts(6, 1), starts(2, 3); !reflect.DeepEqual(pool, small) || !reflect.DeepEqual(pool, large) {
				t.Fatalf("starts on a pool %v, on 6 nodes %v, on 2 nodes %v", pool, small, large)
			}
		}))
	}
}
