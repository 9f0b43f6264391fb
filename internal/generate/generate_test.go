package generate

import (
	"context"
	"errors"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"makespanner/internal/cluster"
	"makespanner/internal/sharedtest"
	_ "makespanner/internal/sharedtest/seeded"
	"makespanner/internal/sim"
	"makespanner/internal/trace"
)

func written(t rapid.TB, kind *Kind, seed uint64, given map[string]string) (string, *Plan) {
	plan, err := kind.Plan(given)
	if err != nil {
		t.Fatal(err)
	}
	var text strings.Builder
	if err := plan.Write(context.Background(), &text, seed); err != nil {
		t.Fatal(err)
	}
	return text.String(), plan
}

func generated(t rapid.TB, kind *Kind, seed uint64, given map[string]string) (*sim.Workload, sim.Cluster) {
	text, plan := written(t, kind, seed, given)
	read, err := trace.Read(context.Background(), strings.NewReader(text), trace.Options{Strict: true})
	if err != nil {
		t.Fatal(err)
	}
	return read.Workload, plan.Cluster
}

func TestTheSeedFixesTheFile(t *testing.T) {
	for _, kind := range Kinds {
		small := map[string]string{"jobs": "20"}
		first, _ := written(t, kind, 7, small)
		again, _ := written(t, kind, 7, small)
		other, _ := written(t, kind, 8, small)
		if first != again || first == other {
			t.Errorf("%s: the same seed repeats: %v; another differs: %v", kind.Name, first == again, first != other)
		}
	}
}

func TestGraphsHaveTheirParameters(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		tasks, maxOut := rapid.IntRange(1, 60).Draw(t, "tasks"), rapid.IntRange(1, 6).Draw(t, "max_out")
		alpha := rapid.SampledFrom([]float64{0.01, 0.5, 1, 20}).Draw(t, "alpha")
		w, _ := generated(t, &graphsKind, rapid.Uint64().Draw(t, "seed"), map[string]string{
			"jobs": "1", "tasks": strconv.Itoa(tasks), "max_out": strconv.Itoa(maxOut), "alpha": strconv.FormatFloat(alpha, 'f', -1, 64), "beta": "5",
		})
		// Every task but the last layer's has a child, so the longest chain crosses all layers.
		depths := make([]int, len(w.Tasks))
		for _, task := range slices.Backward(w.ParentsFirst()) {
			if children := w.Children(task); len(children) > maxOut {
				t.Fatalf("a task has %d children", len(children))
			} else if len(children) > 0 {
				depths[task] = depths[children[0]] + 1
			}
		}
		layers := min(max(int(math.Sqrt(float64(tasks))/alpha), 1), tasks)
		if len(w.Tasks) != tasks || slices.Max(depths)+1 != layers {
			t.Fatalf("%d tasks in %d layers, want %d in %d", len(w.Tasks), slices.Max(depths)+1, tasks, layers)
		}
	})
}

func TestGraphsResembleTheBenchmarks(t *testing.T) {
	published, err := trace.ReadFile(t.Context(), sharedtest.Path(t, "traces/workflows/dag50.csv"), trace.Options{})
	if err != nil {
		t.Fatal(err)
	}
	means := func(w *sim.Workload) map[string]float64 {
		sums := map[string]float64{"edges": float64(w.Edges())}
		for job := range sim.JobID(len(w.Jobs)) {
			alone, _ := w.Select([]sim.JobID{job}, nil)
			sums["longest chain"] += longestChain(alone).Seconds()
		}
		for _, task := range w.Tasks {
			sums["work"] += task.Duration.Seconds() * w.Demand(task.Shape)[sim.CPU].Units()
		}
		for name := range sums {
			sums[name] /= float64(len(w.Jobs))
		}
		return sums
	}
	ours, _ := generated(t, &graphsKind, 1, map[string]string{"jobs": "500", "tasks": "50"})
	got := means(ours)
	// About three standard errors of a mean of 50 graphs.
	tolerances := map[string]float64{"edges": 0.16, "longest chain": 0.18, "work": 0.04}
	for name, want := range means(published.Workload) {
		if math.Abs(got[name]/want-1) > tolerances[name] {
			t.Errorf("%s: our mean is %.1f, the benchmark's %.1f", name, got[name], want)
		}
	}
}

func TestArrivalsMeetTheirLoadAndFit(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		given := map[string]string{"jobs": "200", "load": "1.25", "cluster": rapid.SampledFrom([]string{"cpu=1", "nodes=3,cpu=8,memory=10,gpu=2 cpu=2,memory=4"}).Draw(t, "cluster")}
		for _, parameter := range arrivalsKind.Parameters {
			if parameter.Choices != nil {
				given[parameter.Name] = rapid.SampledFrom(parameter.Choices).Draw(t, parameter.Name)
			}
		}
		w, nodes := generated(t, &arrivalsKind, rapid.Uint64().Draw(t, "seed"), given)
		if loads := cluster.OfferedLoad(w, nodes); math.Abs(slices.Max(slices.Collect(maps.Values(loads)))-1.25) > 1e-3 {
			t.Fatalf("offered loads are %v", loads)
		}
		for _, demand := range (&trace.Trace{Workload: w}).Facts().Demands {
			if demand.Largest > nodes.Groups[0].Has(demand.Name) {
				t.Fatalf("a task asks for %v %s", demand.Largest, demand.Name)
			}
		}
	})
}

// An exponential gap has a coefficient of variation of 1; gaps between bursts of
// mean size b have about √(2b − 1).
func TestBurstsSpreadTheGaps(t *testing.T) {
	for pattern, want := range map[string]float64{"poisson": 1, "bursty": math.Sqrt(39)} {
		w, _ := generated(t, &arrivalsKind, 1, map[string]string{"jobs": "20000", "pattern": pattern})
		var sum, squares float64
		for i := 1; i < len(w.Tasks); i++ {
			gap := (w.Tasks[i].Submit - w.Tasks[i-1].Submit).Seconds()
			sum, squares = sum+gap, squares+gap*gap
		}
		if got := math.Sqrt(squares*float64(len(w.Tasks)-1)/(sum*sum) - 1); math.Abs(got/want-1) > 0.1 {
			t.Errorf("%s: the gaps vary by %.2f, want %.2f", pattern, got, want)
		}
	}
}

func TestBadParametersAreNamed(t *testing.T) {
	for name, value := range map[string]string{"jobs": "0", "load": "NaN", "pattern": "wavy", "mean": "soon", "cluster": "cpu=x", "colour": "red"} {
		_, err := arrivalsKind.Plan(map[string]string{name: value})
		if bad, _ := errors.AsType[*ParameterError](err); bad == nil || bad.Name != name {
			t.Errorf("%s=%s: got %v", name, value, err)
		}
	}
}

// longestChain returns the longest chain of durations, ignoring submit times.
func longestChain(w *sim.Workload) sim.Time {
	var longest sim.Time
	ends := make([]sim.Time, len(w.Tasks))
	for _, task := range w.ParentsFirst() {
		for _, parent := range w.Parents(task) {
			ends[task] = max(ends[task], ends[parent])
		}
		ends[task] += w.Tasks[task].Duration
		longest = max(longest, ends[task])
	}
	return longest
}
