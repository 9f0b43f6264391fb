package explain

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"makespanner/internal/analysis"
	"makespanner/internal/cluster"
	"makespanner/internal/policy"
	"makespanner/internal/policy/yarn"
	_ "makespanner/internal/sharedtest/seeded"
	"makespanner/internal/sim"
	"makespanner/internal/sim/simtest"
	"makespanner/internal/trace"
)

func waitsUnder(t rapid.TB, p *sim.Problem, name string, options map[string]string, rules sim.Rules) *Waits {
	t.Helper()
	kind, err := policy.Lookup(name)
	if err == nil {
		p, err = kind.Prepare(p, options)
	}
	if err != nil {
		t.Fatal(err)
	}
	result, err := sim.Run(context.Background(), p, kind.Maker(options, 0), sim.Options{Rules: rules, RecordSteps: true})
	if err != nil {
		t.Fatal(err)
	}
	log, _ := result.Report.(*yarn.Log)
	return NewWaits(p, result, log)
}

func typedProblem(t testing.TB, csv, nodes string) *sim.Problem {
	t.Helper()
	read, readErr := trace.Read(t.Context(), strings.NewReader(strings.ReplaceAll(csv, "|", "\n")), trace.Options{})
	c, err := cluster.Parse(strings.Fields(nodes))
	if err = cmp.Or(readErr, err); err != nil {
		t.Fatal(err)
	}
	return simtest.On(t, read.Workload, c)
}

func capacityFile(properties ...string) map[string]string {
	text := "<configuration>"
	for _, property := range append(properties, "root.queues=a,b", "root.a.capacity=50", "root.b.capacity=50") {
		name, value, _ := strings.Cut(property, "=")
		text += "<property><name>yarn.scheduler.capacity." + name + "</name><value>" + value + "</value></property>"
	}
	return map[string]string{"config": text + "</configuration>"}
}

func TestWorkedWaits(t *testing.T) {
	// On one node, YARN starts a at 0 s or 1 s and could start x a heartbeat later; x arrives when that is over.
	const inQueue = "job,queue,submit,duration,cpu,memory|a,a,0,100,1,2048|x,a,10,1,1,2048"
	away := []sim.NodeEvent{{At: 3 * sim.Second, Action: sim.Lose}, {At: 8 * sim.Second, Action: sim.Return}}
	tests := []struct {
		name, policy, nodes, csv string
		options                  map[string]string
		events                   []sim.NodeEvent
		want                     string // of job x
	}{
		{name: "too little cpu", policy: "fcfs", nodes: "cpu=2", csv: "job,duration,cpu|a,10,2|x,1,1", want: "short:cpu 10"},
		{name: "the scarcer resource", policy: "fcfs", nodes: "cpu=4,memory=8", csv: "job,duration,cpu,memory|a,10,3,7|x,1,2,4", want: "short:memory 10"},
		{name: "only nodes with its label count", policy: "fcfs", nodes: "cpu=1,label=p cpu=8", csv: "job,duration,cpu,label|a,10,1,p|x,1,1,p", want: "short:cpu 10"},
		{name: "fragmented", policy: "fcfs", nodes: "nodes=2,cpu=3", csv: "job,duration,cpu|a,10,2|b,10,2|x,1,2", want: "fragmented 10"},
		{name: "split GPUs", policy: "fcfs", nodes: "cpu=8,gpu=2", csv: "job,duration,cpu,gpu|a,10,1,0.6|b,10,1,0.6|x,1,1,0.6", want: "fragmented 10"},
		{name: "behind the head of the queue", policy: "fcfs", nodes: "cpu=2", csv: "job,duration,cpu|a,10,1|b,4,2|x,1,1", want: "behind 10, short:cpu 4, after b 10"},
		{name: "behind a reservation", policy: "easy", nodes: "cpu=2", csv: "job,duration,cpu|a,10,1|b,4,2|c,3,1|x,20,1", want: "behind 7, short:cpu 7, after b 7"},
		{name: "parents are beside the wait", policy: "fcfs", nodes: "cpu=1", csv: "job,task,duration,cpu,count,parents|x,p,6,1,1,|x,c,3,1,2,p", want: "short:cpu 1, parents 4"},
		{name: "preempted", policy: "srpt", nodes: "cpu=1", csv: "job,submit,duration,cpu|x,0,100,1|a,5,2,1", want: "preempted 2"},
		{name: "lost", policy: "fcfs", nodes: "cpu=1", csv: "job,duration,cpu|x,10,1", events: away, want: "lost 5"},
		{name: "down", policy: "fcfs", nodes: "cpu=1", csv: "job,submit,duration,cpu|a,0,1,1|x,4,1,1", events: away, want: "down 4"},
		{name: "heartbeats", policy: "capacity", nodes: "cpu=8,memory=8GiB", csv: "job,duration,cpu,memory,count|x,100,1,1024,3", want: "heartbeat 1"},
		{name: "a queue's maximum", policy: "capacity", nodes: "cpu=4,memory=4GiB", csv: inQueue, options: capacityFile("root.a.maximum-capacity=50", "root.a.user-limit-factor=9"), want: "queue 90"},
		{name: "a user's limit", policy: "capacity", nodes: "cpu=4,memory=4GiB", csv: inQueue, options: capacityFile("root.a.user-limit-factor=0.5"), want: "limit 89, heartbeat 1"},
		{name: "its master", policy: "capacity", nodes: "cpu=4,memory=2GiB", csv: "job,submit,duration,cpu,memory|a,0,20,1,1024|x,10,1,1,1024", options: map[string]string{"master": "1GB/1"}, want: "master 11, heartbeat 1"},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			p := typedProblem(t, tt.csv, tt.nodes)
			if tt.events != nil {
				p = p.WithChurn(sim.Churn{Events: tt.events})
			}
			w := waitsUnder(t, p, tt.policy, tt.options, sim.Rules{})
			job, _ := w.FindJob("x")
			j, got := w.Job(job), []string{}
			for _, part := range j.Parts {
				got = append(got, fmt.Sprint(part.Key, " ", part.Mean))
			}
			for _, rival := range j.Ahead {
				got = append(got, fmt.Sprint("after ", rival.Name, " ", rival.Mean))
			}
			if j.Parents > 0 {
				got = append(got, fmt.Sprint("parents ", j.Parents))
			}
			if got := strings.Join(got, ", "); got != tt.want {
				t.Errorf("got %s, want %s, in %v", got, tt.want, w.result.Placements)
			}
		})
	}
}

func TestWorkedChain(t *testing.T) {
	const csv = "job,task,submit,duration,cpu,parents|early,t,0,1,1,|a,t,5,10,2,|x,p,6,4,1,|x,c,6,3,1,p|x,aside,6,1,1,"
	w := waitsUnder(t, typedProblem(t, csv, "cpu=2"), "fcfs", nil, sim.Rules{})
	c := w.Chain()
	got := fmt.Sprint(c.Lead, " ", c.Running)
	for _, link := range c.Links {
		got += fmt.Sprint(", ", link.After, " ", w.FullName(link.Task), " ", link.Start)
	}
	if want := "5 17, submit a/t 5, ending x/p 15, parent x/c 19"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func drawWaits(t *rapid.T, names ...string) (*Waits, sim.Rules) {
	name, nodes, options := rapid.SampledFrom(names).Draw(t, "policy"), simtest.Cluster(t), map[string]string{}
	switch name {
	case "capacity", "fair":
		nodes, options["min-allocation"] = simtest.WithMemory(nodes), "1MB/1"
		if rapid.Bool().Draw(t, "masters") {
			options["master"] = "1MB/1"
		}
	case "mcts", "optimize":
		options["budget"] = "1"
	}
	p, rules := simtest.On(t, simtest.Workload(t), nodes), simtest.Rules(t)
	if rapid.Bool().Draw(t, "churn") {
		p = simtest.Churning(t, p)
	}
	return waitsUnder(t, p, name, options, rules), rules
}

func TestCausesAddUpToTheWaitOfTheJobsTable(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		w, rules := drawWaits(t, policy.Names()...)
		run, err := analysis.Analyze(w.Problem, rules, w.result)
		if err != nil {
			t.Fatal(err)
		}
		// Totals come straight from the sweep, so no rounding can make them agree.
		addsUp := func(s Split, want sim.Time) {
			var means sim.Time
			var total float64
			for _, part := range s.Parts {
				means, total = means+part.Mean, total+part.Total
			}
			if s.Wait != want || means != want || math.Abs(total/float64(max(s.Instances, 1))-want.Seconds()) > 1e-6 {
				t.Fatalf("%+v is not a split of %v", s, want)
			}
		}
		for job, want := range run.Jobs() {
			addsUp(w.Job(sim.JobID(job)).Split, want.Wait)
		}
		if mean := run.Summary.MeanWait; mean != nil {
			if addsUp(w.Sums(), w.Sums().Wait); math.Abs(w.Sums().Wait.Seconds()-*mean) > 1e-6 {
				t.Fatalf("the run's wait is %v, want %v", w.Sums().Wait, *mean)
			}
		}
		if c := w.Chain(); run.Summary.Makespan != nil && (c.Lead+c.Running+c.Waiting.Wait).Seconds() != *run.Summary.Makespan {
			t.Fatalf("%+v does not make %v", c, *run.Summary.Makespan)
		}
	})
}

// obviousCause works out the cluster's state from nothing, and judges an instance by it.
func obviousCause(w *Waits, task sim.TaskID, instance int32, now sim.Time) (cause Cause, waits bool) {
	ready, later := w.Tasks[task].Submit, false
	var last *sim.Placement
	for _, placed := range w.result.Placements {
		if slices.Contains(w.Parents(task), placed.Task) {
			ready = max(ready, placed.End)
		}
		if placed.Task == task && placed.Instance == instance {
			if later = later || placed.Start > now; placed.Start <= now {
				last = &placed
			}
		}
	}
	switch {
	case now < ready || !later || last != nil && last.End > now:
		return 0, false
	case last != nil && last.Ending == sim.Lost:
		return Lost, true
	case last != nil:
		return Preempted, true
	}
	shape, demand := w.Shapes[w.Tasks[task].Shape], w.Demand(w.Tasks[task].Shape)
	room, free := map[bool]int64{}, make([]float64, len(demand))
	for node := range sim.NodeID(len(w.Nodes)) {
		if !w.classOf(node).Accepts(shape.Labels) {
			continue
		}
		space, open := sim.NewSpace(w.classOf(node).Capacity), true
		for _, placed := range w.result.Placements {
			if placed.Node == node && placed.Start <= now && now < placed.End {
				space.Take(w.Demand(w.Tasks[placed.Task].Shape), sim.Slice{Slots: placed.Slots, Device: placed.Device})
			}
		}
		for _, change := range w.result.NodeChanges {
			if change.Node == node && change.At <= now {
				open = change.State == sim.NodeRunning
			}
		}
		room[open] += int64(space.Room(demand))
		for r, amount := range space.Free() {
			if open {
				free[r] += float64(amount)
			}
		}
	}
	if room[true] >= int64(shape.Slots) {
		return Behind, true
	} else if room[true]+room[false] >= int64(shape.Slots) {
		return Down, true
	}
	for r := range free {
		if free[r] /= float64(demand[r]) * float64(shape.Slots); demand[r] == 0 {
			free[r] = 1
		}
	}
	if least := slices.Min(free); least < 1 {
		return Short + Cause(slices.Index(free, least)), true
	}
	return Fragmented, true
}

func TestCausesMatchObviousOnes(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		w, _ := drawWaits(t, "fcfs", "easy", "sjf", "tetris", "srpt", "heft")
		var instants []sim.Time
		for _, placed := range w.result.Placements {
			instants = append(instants, placed.Start, placed.End, w.Tasks[placed.Task].Submit)
		}
		for _, change := range w.result.NodeChanges {
			instants = append(instants, change.At)
		}
		if instants = slices.Compact(slices.Sorted(slices.Values(instants))); len(instants) > 300 {
			t.Skip("too long to do slowly")
		}
		matches := func(s Split, tasks []sim.TaskID) {
			want := map[Cause]sim.Time{}
			for _, task := range tasks {
				for instance := range w.Tasks[task].Instances {
					for i, now := range instants {
						if cause, waits := obviousCause(w, task, instance, now); waits && w.result.Outcomes[task].Done() {
							want[cause] += instants[i+1] - now
						}
					}
				}
			}
			if len(s.Parts) != len(want) || slices.ContainsFunc(s.Parts, func(p Part) bool { return p.Total != want[p.Cause].Seconds() }) {
				t.Fatalf("got %+v, want %v", s.Parts, want)
			}
		}
		matches(w.Sums(), w.ParentsFirst())
		for job := range sim.JobID(len(w.Jobs)) {
			matches(w.Job(job).Split, w.TasksOf(job))
		}
	})
}

func busyProblem(t testing.TB, jobs int, nodes string) *sim.Problem {
	var csv strings.Builder
	csv.WriteString("submit,duration,cpu,memory")
	for i := range jobs {
		fmt.Fprintf(&csv, "|%d,%d,%d,%d", i/100, 10+i*7919%600, 1+i*31%7, 1+i*17%11)
	}
	return typedProblem(t, csv.String(), nodes)
}

func TestASampleIsCloseToTheExactSplit(t *testing.T) {
	w := waitsUnder(t, busyProblem(t, 500, "nodes=4,cpu=8,memory=16"), "fcfs", nil, sim.Rules{})
	exact := w.Sums()
	w.budget = 0
	sampled := w.split(w.ParentsFirst(), w.spans, nil)
	if exact.Samples != 0 || sampled.Samples != sampleSize || sampled.Wait != exact.Wait || len(exact.Parts) < 3 {
		t.Fatalf("exact %+v, sampled %+v", exact, sampled)
	}
	for i, part := range exact.Parts[:3] {
		if got := sampled.Parts[i]; got.Cause != part.Cause || math.Abs(got.Share-part.Share) > 0.024 { // three standard errors
			t.Errorf("got %+v, want %+v", got, part)
		}
	}
}

func BenchmarkWaits(b *testing.B) {
	w := waitsUnder(b, busyProblem(b, 1_000_000, "nodes=5000,cpu=16,memory=32"), "fcfs", nil, sim.Rules{})
	measure := func(name string, work func()) {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				work()
			}
		})
	}
	measure("index", func() { NewWaits(w.Problem, w.result, nil) })
	measure("sums", func() { w.split(w.ParentsFirst(), w.spans, nil) })
	measure("job", func() { w.Job(500_000) })
	measure("chain", func() { w.chain() })
}
