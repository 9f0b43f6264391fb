package analysis

import (
	"errors"
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"makespanner/internal/cluster"
	_ "makespanner/internal/sharedtest/seeded"
	"makespanner/internal/sim"
	"makespanner/internal/sim/simtest"
	"makespanner/internal/trace"
)

const s = sim.Second

func problem(t *testing.T, csv string, groups ...string) *sim.Problem {
	t.Helper()
	read, err := trace.Read(t.Context(), strings.NewReader(csv), trace.Options{})
	if err != nil {
		t.Fatal(err)
	}
	nodes, err := cluster.Parse(groups)
	if err != nil {
		t.Fatal(err)
	}
	return simtest.On(t, read.Workload, nodes)
}

// worked is a valid schedule with something for every check to look at.
func worked(t *testing.T) (*sim.Problem, *sim.Result) {
	p := problem(t, `job,task,submit,duration,limit,cpu,gpu,count,gang,label,parents
j,a,100,10,,2,,,,,
j,b,100,20,,1,0.6,2,,fast,a
gang,a,105,99,30,1,,4,yes,,
wide,a,100,1,,9,,,,,
zero,a,100,0,,2,,,,,
`, "cpu=4,gpu=2,label=fast", "cpu=4,gpu=2")
	return p, &sim.Result{
		Placements: []sim.Placement{
			{Task: 0, Node: 0, Slots: 1, Start: 100 * s, End: 110 * s},
			{Task: 1, Node: 0, Slots: 1, Start: 110 * s, End: 130 * s, Device: 1},
			{Task: 1, Node: 0, Slots: 1, Start: 120 * s, End: 140 * s, Device: 2, Instance: 1},
			{Task: 2, Node: 0, Slots: 1, Start: 120 * s, End: 150 * s, Ending: sim.CutAtLimit},
			{Task: 2, Node: 1, Slots: 3, Start: 120 * s, End: 150 * s, Ending: sim.CutAtLimit},
			{Task: 4, Node: 1, Slots: 1, Start: 120 * s, End: 120 * s},
		},
		Outcomes: []sim.Outcome{sim.Completed, sim.Completed, sim.Cut, sim.Unschedulable, sim.Completed},
		Refusals: []sim.Refusal{{Reason: "too wide", Tasks: []sim.TaskID{3}}},
	}
}

func TestFiguresOfAWorkedSchedule(t *testing.T) {
	p, result := worked(t)
	run, err := Analyze(p, sim.Rules{}, result)
	if err != nil {
		t.Fatal(err)
	}
	got := run.Summary
	// Waits are 0, 0, 10, 15 and 20 s; completion times 40, 45 and 20 s.
	for name, figure := range map[string]struct {
		got  *float64
		want float64
	}{
		"makespan":    {got.Makespan, 50},
		"lower bound": {got.LowerBound, 35},
		"mean JCT":    {got.MeanJCT, 35},
		"p95 JCT":     {got.P95JCT, 45},
		"mean wait":   {got.MeanWait, 9},
		"p95 wait":    {got.P95Wait, 20},
		"slowdown":    {got.MeanBoundedSlowdown, (1 + 1 + 1.5 + 1.5 + 2) / 5},
		"cpu":         {got.Utilization["cpu"], (20 + 40 + 120) / (8 * 50.0)},
		"gpu":         {got.Utilization["gpu"], 24 / (4 * 50.0)},
	} {
		if figure.got == nil || math.Abs(*figure.got-figure.want) > 1e-12 {
			t.Errorf("%s is %v, want %v", name, figure.got, figure.want)
		}
	}
	if got.Utilization["memory"] != nil {
		t.Errorf("unlimited memory has a utilization of %v", *got.Utilization["memory"])
	}
	if counts := [...]int{got.Tasks, got.Completed, got.Cut, got.Unschedulable}; counts != [...]int{5, 4, 1, 1} {
		t.Errorf("counts are %v", counts)
	}
	wantJobs := []JobResult{
		{100 * s, 140 * s, 3_333_333, true, sim.Completed}, {120 * s, 150 * s, 15 * s, true, sim.Cut},
		{Outcome: sim.Unschedulable}, {120 * s, 120 * s, 20 * s, true, sim.Completed},
	}
	if jobs := run.Jobs(); !reflect.DeepEqual(jobs, wantJobs) {
		t.Errorf("jobs are %v, want %v", jobs, wantJobs)
	}

	slices.Reverse(result.Placements)
	if again, err := Analyze(p, sim.Rules{}, result); err != nil || again.Summary.Digest != got.Digest {
		t.Errorf("the digest depends on the order of placements: %v", err)
	}
	result.Placements[0].Node = 0
	if moved, err := Analyze(p, sim.Rules{}, result); err != nil || moved.Summary.Digest == got.Digest {
		t.Errorf("the digest ignores a placement's node: %v", err)
	}
}

func TestNothingRanLeavesFiguresUndefined(t *testing.T) {
	p := problem(t, "duration,cpu\n1,2\n", "cpu=1")
	run, err := Analyze(p, sim.Rules{}, &sim.Result{Outcomes: []sim.Outcome{sim.Unschedulable}})
	if err != nil {
		t.Fatal(err)
	}
	for _, metric := range Metrics {
		if value := metric.Of(&run.Summary); value != nil {
			t.Errorf("%s is %v", metric.Name, *value)
		}
	}
}

func TestTheAuditCatchesPlantedFaults(t *testing.T) {
	move := func(i int, by sim.Time) func(*sim.Result) {
		return func(r *sim.Result) { r.Placements[i].Start += by; r.Placements[i].End += by }
	}
	nodeIs := func(state sim.NodeState, at sim.Time) func(*sim.Result) {
		return func(r *sim.Result) { r.NodeChanges = []sim.NodeChange{{At: at, State: state}} }
	}
	preempt := func(at, again, end sim.Time) func(*sim.Result) {
		return func(r *sim.Result) {
			r.Placements = append(r.Placements, sim.Placement{Slots: 1, Start: again, End: end})
			r.Placements[0].End, r.Placements[0].Ending = at, sim.Preempted
		}
	}
	tests := []struct {
		check, message string
		plant          func(*sim.Result)
	}{
		{CheckPresence, "instance 1 of j/b never runs", func(r *sim.Result) { r.Placements = slices.Delete(r.Placements, 2, 3) }},
		{CheckPresence, "j/a runs 2 times", func(r *sim.Result) { r.Placements = append(r.Placements, r.Placements[0]) }},
		{CheckPresence, "wide/a ran", func(r *sim.Result) { r.Placements[5].Task = 3 }},
		{CheckPresence, "zero/a is counted as unschedulable", func(r *sim.Result) { r.Outcomes[4] = sim.Unschedulable }},
		{CheckPresence, "placement 1 names", func(r *sim.Result) { r.Placements[0].Node = 2 }},
		{CheckCapacity, "n1 holds 5 cpu of 4", func(r *sim.Result) { r.Placements[3].Slots, r.Placements[4].Slots = 3, 1 }},
		{CheckCapacity, "zero/a starts at 121 s, n2 holds 5 cpu of 4", move(5, s)},
		{CheckCapacity, "1.2 on one GPU device", func(r *sim.Result) { r.Placements[2].Device = 1 }},
		{CheckLabels, "runs on n2, which is not labelled fast", func(r *sim.Result) { r.Placements[1].Node = 1 }},
		{CheckPrecedence, "before its parent j/a ends at 110 s", move(1, -1)},
		{CheckSubmit, "before it is submitted at 100 s", move(0, -1)},
		{CheckGangs, "gang/a has 3 slots, not 4", func(r *sim.Result) { r.Placements[4].Slots = 2 }},
		{CheckGangs, "do not start and end together", move(4, s)},
		{CheckDurations, "j/a runs for 9.999999 s, not 10 s", func(r *sim.Result) { r.Placements[0].End-- }},
		{CheckDurations, "j/a is marked cut", func(r *sim.Result) { r.Placements[0].Ending = sim.CutAtLimit }},
		{CheckPresence, "j/a is preempted and never resumes", func(r *sim.Result) { r.Placements[0].Ending = sim.Preempted }},
		{CheckPresence, "j/a starts again at 103 s, while it runs until 104 s", preempt(104*s, 103*s, 109*s)},
		{CheckDurations, "j/a runs for 5 s, not 6 s", preempt(104*s, 105*s, 110*s)},
		{CheckNodes, "j/a starts at 100 s on n1, which is NEW", nodeIs(sim.NodeNew, 100*s)},
		{CheckNodes, "j/a runs on n1 until 110 s, although that is LOST from 105 s", nodeIs(sim.NodeLost, 105*s)},
		{CheckNodes, "j/a is lost at 110 s, when none of its nodes goes down", func(r *sim.Result) { r.Placements[0].Ending = sim.Lost }},
		{CheckBound, "30 s is under the lower bound of 35 s", func(r *sim.Result) { r.Placements = r.Placements[:2] }},
	}
	for _, tt := range tests {
		p, result := worked(t)
		tt.plant(result)
		_, err := Analyze(p.WithChurn(sim.Churn{}), sim.Rules{}, result)
		failed, _ := errors.AsType[*AuditError](err)
		if failed == nil || !slices.ContainsFunc(failed.Violations, func(v Violation) bool {
			return v.Check == tt.check && strings.Contains(v.Message, tt.message)
		}) {
			t.Errorf("want %s: %s; got %+v", tt.check, tt.message, failed)
		}
	}
}

func TestPercentilesAndCDFsAgreeWithCounting(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		samples := make([]float64, rapid.SampledFrom([]int{1, 2, 20, 999, 4000}).Draw(t, "n"))
		spread, step := rapid.IntRange(1, 5000).Draw(t, "spread"), rapid.IntRange(1, 97).Draw(t, "step")
		for i := range samples {
			samples[i] = float64(i * step % spread)
		}
		shareUpTo := func(value float64) float64 {
			return float64(len(slices.DeleteFunc(slices.Clone(samples), func(v float64) bool { return v > value }))) / float64(len(samples))
		}
		if p95 := *percentile(samples, 95); shareUpTo(p95) < 0.95 || shareUpTo(p95-0.5) >= 0.95 {
			t.Fatalf("p95 is %v, with a share of %v up to it", p95, shareUpTo(p95))
		}
		cdf := NewCDF(slices.Clone(samples))
		last := len(cdf.Values) - 1
		if cdf.Values[0] != slices.Min(samples) || cdf.Values[last] != slices.Max(samples) || last > 600 {
			t.Fatalf("%d points, from %v to %v", last+1, cdf.Values[0], cdf.Values[last])
		}
		if i := rapid.IntRange(0, last).Draw(t, "point"); cdf.Shares[i] != shareUpTo(cdf.Values[i]) {
			t.Fatalf("the share up to %v is %v, want %v", cdf.Values[i], cdf.Shares[i], shareUpTo(cdf.Values[i]))
		}
	})
}

func TestLowerBounds(t *testing.T) {
	tests := []struct {
		name, csv string
		starts    []sim.Time
		want      float64
		reason    string
	}{
		{"a chain after a late submit", "job,task,submit,duration,cpu,parents\nx,a,0,1,1,\ny,a,5,2,1,\ny,b,5,3,1,a\n", []sim.Time{0, 5, 7}, 10, "critical path"},
		{"work that arrives late", "submit,duration,cpu\n0,1,1\n10,4,2\n10,4,2\n", []sim.Time{0, 10, 15}, 18, "cpu work over capacity"},
		{"tasks that do not fit together", "submit,duration,cpu\n0,1,1\n10,4,2\n10,4,1\n", []sim.Time{0, 10, 14}, 18, "a complete search of schedules without preemption"},
	}
	for _, tt := range tests {
		p := problem(t, tt.csv, "cpu=2")
		result := &sim.Result{Outcomes: make([]sim.Outcome, len(p.Tasks))}
		for i, start := range tt.starts {
			result.Placements = append(result.Placements, sim.Placement{Task: sim.TaskID(i), Slots: 1, Start: start * s, End: start*s + p.Tasks[i].Duration})
		}
		run, err := Analyze(p, sim.Rules{}, result)
		if err != nil {
			t.Fatal(err)
		}
		if got := run.Summary; *got.LowerBound != tt.want || got.BoundReason != tt.reason {
			t.Errorf("%s: got %v (%s), want %v (%s)", tt.name, *got.LowerBound, got.BoundReason, tt.want, tt.reason)
		}
	}
}
