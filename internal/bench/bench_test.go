package bench

import (
	"math"
	"strconv"
	"strings"
	"testing"
)

func TestAFigureShowsTheTargetThatItMisses(t *testing.T) {
	for want, figure := range map[string]Figure{
		"0.123 s":                          {Value: 0.12345, Unit: "s"},
		"300,000 jobs/s":                   {Value: 300_000, Unit: "jobs/s", AtLeast: 300_000},
		"299,000 jobs/s (MISSED: 300,000)": {Value: 298_765, Unit: "jobs/s", AtLeast: 300_000},
		"15 × the time":                    {Value: 15, Unit: "× the time", AtMost: 15},
		"15.1 × the time (MISSED: 15)":     {Value: 15.1, Unit: "× the time", AtMost: 15},
	} {
		if got := figure.String(); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestTheScalingWorkloadsAreAsDescribed(t *testing.T) {
	const tasks, nodes = 50_000, 200
	describe := func(backlog bool) (sizes int, load float64) {
		row, seen := problem{tasks, nodes, backlog}.rows(), map[string]bool{}
		var submit, work float64
		for range tasks {
			cells := strings.Split(row(), ",")
			seen[cells[3]+","+cells[4]] = true
			submit, _ = strconv.ParseFloat(cells[0], 64)
			duration, _ := strconv.ParseFloat(cells[1], 64)
			cpu, _ := strconv.ParseFloat(cells[3], 64)
			work += duration * cpu
		}
		return len(seen), work / (submit * nodes * nodeCores)
	}
	if sizes, load := describe(false); sizes != 48 || math.Abs(load-0.9) > 0.02 {
		t.Errorf("steady has %d sizes at load %v, want 48 at 0.9", sizes, load)
	}
	if sizes, load := describe(true); sizes != tasks || !math.IsInf(load, 1) {
		t.Errorf("the backlog has %d sizes at load %v, want %d, all at once", sizes, load, tasks)
	}
}
