package analysis

import (
	"errors"
	"fmt"
	"testing"

	"makespanner/internal/sim"
)

func TestALargeScheduleIsAuditedAndMeasuredAlike(t *testing.T) {
	const each = manyPlacements / 2
	p := problem(t, fmt.Sprintf("job,user,duration,cpu,count\na,ann,1,1,%d\nb,bob,1,1,%d\n", each, each), "nodes=1,cpu=2")
	var placements []sim.Placement
	for i := range int32(2 * each) {
		start := sim.Time(i/2) * sim.Second
		placements = append(placements, sim.Placement{Task: sim.TaskID(i % 2), Instance: i / 2, Slots: 1, Start: start, End: start + sim.Second})
	}
	summary := analyzed(t, p, sim.Rules{}, placements...).Summary
	wantFigure(t, "lower bound", summary.LowerBound, each)
	wantFigure(t, "fairness", summary.Fairness, 1)
	wantFigure(t, "utilization", summary.Utilization["cpu"], 1)

	last := &placements[len(placements)-1]
	last.Start, last.End = 0, sim.Second
	_, err := Analyze(p, sim.Rules{}, &sim.Result{Placements: placements, Outcomes: make([]sim.Outcome, 2)})
	if failed, ok := errors.AsType[*AuditError](err); !ok || failed.Violations[0].Check != CheckCapacity {
		t.Errorf("three instances on two cores gave %v", err)
	}
}

func TestAPanicOnTheSecondCoreReachesTheCaller(t *testing.T) {
	defer func() {
		if fault := recover(); fault != "broken" {
			t.Errorf("recovered %v", fault)
		}
	}()
	s := schedule{placements: make([]sim.Placement, manyPlacements)}
	s.together(func() {}, func() { panic("broken") })
}
