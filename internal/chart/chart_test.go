package chart

import (
	"slices"
	"strings"
	"testing"

	"makespanner/internal/analysis"
	"makespanner/internal/sim"
)

func TestChartData(t *testing.T) {
	runs := []Run{sampleRun("A")}
	tests := []struct {
		name, chart string
		request     Request
		want        string // the CSV, without its header
	}{
		{"CPU is a share, and unlimited memory is MiB", "usage", Request{Runs: runs}, `
A,CPU utilization,%,0,10,100,100,100
A,CPU utilization,%,10,40,25,25,25
A,Memory in use,MiB,0,10,4,4,4
A,Memory in use,MiB,10,40,1,1,1`},
		{"a window cuts the curve", "queue", Request{Runs: runs, Window: Window{5, 8}}, `
A,Instances waiting,,5,8,4,4,4`},
		{"makespan comes with its bound", "makespan", Request{Runs: runs}, `
A,Makespan,s,40
A,Lower bound,s,17.5`},
		{"a zero wait stays zero", "wait", Request{Runs: runs}, `
A,Wait,s,0,0.5
A,Wait,s,1,0.75
A,Wait,s,1000,1`},
		{"wide durations are binned by doublings", "durations", Request{Workload: chain(t, 0, sim.Second, 4*sim.Second, 7*sim.Second, 64*sim.Second)}, `
Duration,s,0,0,1
Duration,s,1,2,1
Duration,s,2,4,0
Duration,s,4,8,2
Duration,s,8,16,0
Duration,s,16,32,0
Duration,s,32,64,0
Duration,s,64,128,1`},
		{"a graph has layers", "graph", Request{Workload: chain(t, sim.Second, 2*sim.Second)}, `
a,0,1,1,
b,1,2,1,a`},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			_, got, _ := strings.Cut(write(t, build(t, tt.chart, tt.request), "csv"), "\n")
			if want := tt.want[1:] + "\n"; got != want {
				t.Errorf("got\n%swant\n%s", got, want)
			}
		})
	}
}

func TestLegendMeanIsWeightedByTime(t *testing.T) {
	// 100% for 10 s and 25% for 30 s make 43.75%; up to 20 s, 62.5%.
	for window, want := range map[Window]string{{}: "mean 43.8%", {0, 20}: "mean 62.5%"} {
		f := build(t, "cpu", Request{Runs: []Run{sampleRun("A")}, Window: window})
		if got := f.Panels[0].Legend[0].Detail; got != want {
			t.Errorf("in %v: got %q, want %q", window, got, want)
		}
	}
}

func TestCurvesAreStepsThatKeepPeaks(t *testing.T) {
	run, detail := sampleRun("A"), sampleDetail()
	detail.buckets[1] = Bucket{10, 40, 0, 1, 90}
	run.Detail = detail
	f := build(t, "queue", Request{Runs: []Run{run}})
	d := f.Panels[0].drawing()
	if got, want := corners(d.lines[0].paths[0]), []point{{0, 4}, {10, 4}, {10, 1}, {40, 1}}; !slices.Equal(got, want) {
		t.Errorf("the line is %v, want %v", got, want)
	}
	if !slices.Contains(d.areas[0].outline, point{10, 90}) || d.y.Max < 90 {
		t.Errorf("the peak of 90 is not in the band %v, under %v", d.areas[0].outline, d.y.Max)
	}
	if !strings.Contains(write(t, f, "json"), `"step":"end"`) {
		t.Error("the screen's curve is not a step curve")
	}
}

func TestNothingToDrawGivesASentence(t *testing.T) {
	idle, alone := sampleRun("idle"), sampleRun("alone")
	idle.Summary, idle.Detail = analysis.Summary{}, fakeDetail{buckets: []Bucket{{}}}
	alone.Spec.EachJob = true
	tests := []struct {
		chart   string
		request Request
		want    string
	}{
		{"gantt", Request{}, "No run has finished yet."},
		{"cpu", Request{Runs: []Run{idle}}, nothingRan},
		{"makespan", Request{Runs: []Run{idle}}, "Makespan is undefined for these runs."},
		{"jct", Request{Runs: []Run{idle}}, "No jobs completed."},
		{"gpu", Request{Runs: []Run{sampleRun("A")}}, "No task that ran asks for GPU."},
		{"cpu", Request{Runs: []Run{sampleRun("A")}, Window: Window{50, 60}}, pastTheEnd},
		{"cpu", Request{Runs: []Run{alone}}, "This chart leaves out runs of each job alone."},
		{"arrivals", Request{Workload: chain(t, 1)}, "Everything is submitted at once."},
		{"graph", Request{Workload: chain(t, 1)}, "No task waits for another."},
	}
	for _, tt := range tests {
		f := build(t, tt.chart, tt.request)
		if f.Empty != tt.want || len(f.Panels) > 0 || !strings.Contains(write(t, f, "svg"), tt.want) {
			t.Errorf("%s: got %q and %d panels, want %q alone", tt.chart, f.Empty, len(f.Panels), tt.want)
		}
	}
}

func TestCloseValuesGetDistinctCaptions(t *testing.T) {
	values := []float64{340 * day, 340.04 * day}
	caption := captioner(linearAxis("Makespan", seconds, values[1]), values)
	if a, b := caption(values[0]), caption(values[1]); a != "340.00 d" || b != "340.04 d" {
		t.Errorf("got %q and %q", a, b)
	}
}

func TestCaptionsShareTheUnitOfTheirAxis(t *testing.T) {
	values := []float64{324, 45 * minute, 6 * hour}
	caption := captioner(linearAxis("Mean wait", seconds, values[2]), values)
	for i, want := range []string{"0.09 h", "0.75 h", "6 h"} {
		if got := caption(values[i]); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestQuartiles(t *testing.T) {
	box := Box{Samples: []Sample{{"", 1}, {"", 2}, {"", 4}, {"", 8}}}
	for q, want := range map[float64]float64{0: 1, 0.25: 1.75, 0.5: 3, 0.75: 5, 1: 8} {
		if got := box.quantile(q); got != want {
			t.Errorf("quantile %v: got %v, want %v", q, got, want)
		}
	}
}

func TestLargeGraphIsCutAndSaysSo(t *testing.T) {
	f := build(t, "graph", Request{Workload: chain(t, make([]sim.Time, 1000)...)})
	if got := len(f.Panels[0].drawing().blocks); got != maxNodes || !strings.Contains(f.Note, "of its 1,000 tasks") {
		t.Errorf("got %d nodes and the note %q", got, f.Note)
	}
}
