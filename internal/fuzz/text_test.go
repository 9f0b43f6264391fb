package fuzz

import (
	"reflect"
	"strings"
	"testing"

	"makespanner/internal/cluster"
	"makespanner/internal/experiment"
	"makespanner/internal/policy/formula"
	"makespanner/internal/policy/yarn/capacity"
	"makespanner/internal/policy/yarn/fair"
	"makespanner/internal/policy/yarn/queuefile"
	"makespanner/internal/policy/yarn/reservation"
	"makespanner/internal/quantity"
	"makespanner/internal/sim"
	"makespanner/internal/trace"
	"makespanner/internal/yamlwalk"
)

func FuzzQuantities(f *testing.F) {
	for _, text := range []string{"1-02:03:04.5", "2 days 1h 30m", "1.5GiB", "500m", "1e3", "12%", "25Gbit/s", "1.234,5 MB", "2024-03-01T12:00:00+01:00", "31/12/24 1:05 PM", "Mar 1, 2024"} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		// Bare seconds may pass the longest time, for their reader to rescale or refuse.
		if span, _ := quantity.ParseSpan(text); max(span, -span) <= sim.MaxTime {
			exactly(t, text, quantity.ParseSpan, quantity.Span)
		}
		exactly(t, text, quantity.ParseBandwidth, quantity.Bandwidth)
		exactly(t, text, quantity.ParseMemory, sim.Amount.String)
		exactly(t, text, quantity.ParseCores, sim.Amount.String)
		exactly(t, text, quantity.ParsePercent, sim.Amount.String)
		_, _ = quantity.ParseBytes(text)
		var notation quantity.Notation
		notation.Observe(text)
		_, _ = notation.Plain(text)
		dates := quantity.DateParser{Notation: &notation}
		if first, err := dates.Parse(text); err == nil {
			if second, err := dates.Parse(text); err != nil || second != first {
				t.Fatalf("the date is %v, and with its layout remembered %v (%v)", first, second, err)
			}
		}
		for _, typed := range []trace.TypedTransforms{{From: text}, {Sample: text}, {Load: text}, {First: text}, {Estimates: text}} {
			if parsed, err := typed.Parse(); err == nil {
				if back, err := parsed.Typed().Parse(); err != nil || !reflect.DeepEqual(back, parsed) {
					t.Fatalf("%+v came back as %+v (%v)", parsed, back, err)
				}
			}
		}
	})
}

func exactly[T comparable](t *testing.T, text string, parse func(string) (T, error), write func(T) string) {
	t.Helper()
	if value, err := parse(text); err == nil {
		if back, err := parse(write(value)); err != nil || back != value {
			t.Fatalf("%v is written %q, and came back as %v (%v)", value, write(value), back, err)
		}
	}
}

func FuzzClusterText(f *testing.F) {
	for _, text := range []string{"nodes=4,cpu=96,memory=512GiB,gpu=8,speed=1.5,label=a100,rack=r1 cpu=1,res:licence=2,bandwidth=1GB/s", "g[08-10,12],r[1-2]n[1-2]", "n1-n3", clusterYAML} {
		f.Add(text)
	}
	problem := smallProblem(f)
	f.Fuzz(func(t *testing.T, text string) {
		if c, err := cluster.Parse(strings.Fields(text)); err == nil {
			write := surely(func(c sim.Cluster) string { return strings.Join(cluster.Strings(c), " ") })
			sameAgain(t, c, write, func(text string) (sim.Cluster, error) { return cluster.Parse(strings.Fields(text)) })
			checkClusterYAML(t, c)
		}
		if c, err := cluster.ParseYAML([]byte(text)); !refused[*yamlwalk.Error](t, err) {
			checkClusterYAML(t, c)
		}
		_, _ = cluster.ExpandHostlist(text)
		checkSelection(t, problem, text)
	})
}

func checkSelection(t *testing.T, p *sim.Problem, text string) {
	nodes, _ := cluster.SelectNodes(p, text)
	for i, node := range nodes {
		if int(node) >= len(p.Nodes) || i > 0 && node <= nodes[i-1] {
			t.Fatalf("%q selects %v", text, nodes)
		}
	}
}

func FuzzExperiment(f *testing.F) {
	for _, text := range []string{
		experimentYAML,
		"traces: [{path: a.csv, mapping: {cpu: =1, duration: d}}]\npolicies: [{policy: expr, options: {score: [task.cpu]}, label: x}]\neach_job: true\nseeds: 2\n",
		"traces: a\npolicies: [sjf]\nfailures: {mttf: 1d, mttr: 1h}\ntrim: {warmup: 5%}\n",
	} {
		f.Add(accepted(f, []byte(text), experiment.Parse))
	}
	f.Fuzz(func(t *testing.T, text string) {
		if d, err := experiment.Parse([]byte(text)); !refused[*yamlwalk.Error](t, err) {
			sameAgain(t, d, (*experiment.Definition).YAML, experiment.Parse)
		}
	})
}

func FuzzFormula(f *testing.F) {
	f.Add(accepted(f, "task.cpu > 1 && !(free.cpu < 2) ? max(task.memory, 1) / node.memory : -log(2) * 1e3", formula.Compile))
	for _, example := range formula.Examples {
		f.Add(example.Score)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if standard, err := formula.Standard(text); !refused[*formula.Error](t, err) {
			sameAgain(t, standard, surely(func(text string) string { return text }), formula.Standard)
		}
	})
}

func FuzzYARN(f *testing.F) {
	f.Add(accepted(f, capacityXML, capacity.Parse))
	f.Add(accepted(f, fairXML, fair.Parse))
	f.Add(accepted(f, reservationsYAML, reservation.Parse))
	f.Fuzz(func(t *testing.T, text string) {
		_, _ = reservation.Parse(text)
		_, _ = capacity.Parse(text)
		_, _ = fair.Parse(text)
		if d, err := capacity.ReadDocument(text); err == nil {
			d.Set("added", "<1>")
			sameAgain(t, d, surely((*capacity.Document).String), capacity.ReadDocument)
		}
		if d, err := fair.ReadDocument(text); err == nil {
			sameAgain(t, d, surely((*fair.Document).String), fair.ReadDocument)
		}
		if scheduler, err := queuefile.SchedulerOf(text); err == nil {
			_, _ = queuefile.Read(scheduler, text)
		}
	})
}
