package chart

import (
	"maps"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"makespanner/internal/policy"
	"makespanner/internal/spec"
)

func TestLabelsShowOnlyWhatDiffers(t *testing.T) {
	run := func(name, placement string, seed uint64) Subject {
		return Subject{Spec: spec.Spec{Policy: name, Options: map[string]string{"placement": placement}, Seed: seed, Cluster: pool(4)}, Trace: "t.csv"}
	}
	larger := run("sjf", "first", 0)
	larger.Spec.Cluster = pool(8)
	tests := []struct {
		runs []Subject
		want []string
	}{
		{[]Subject{run("fcfs", "first", 0), run("random", "first", 7)}, []string{"FCFS", "Random"}},
		{[]Subject{run("sjf", "first", 0), run("sjf", "best", 0), run("fcfs", "first", 0)},
			[]string{"SJF · placement first", "SJF · placement best", "FCFS"}},
		{[]Subject{run("random", "first", 1), run("random", "first", 2)}, []string{"Random · seed 1", "Random · seed 2"}},
		{[]Subject{run("sjf", "first", 0), larger}, []string{"SJF · one pool of 4 cores", "SJF · one pool of 8 cores"}},
		{[]Subject{larger, larger}, []string{"SJF", "SJF (2)"}},
	}
	for _, tt := range tests {
		if got := labels(tt.runs); !slices.Equal(got, tt.want) {
			t.Errorf("got %q, want %q", got, tt.want)
		}
	}
}

func TestPoliciesKeepTheirLookAndRunsDiffer(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var runs []Subject
		for _, kind := range rapid.SliceOfN(rapid.SampledFrom(policy.Kinds), 1, MaxRuns).Draw(t, "policies") {
			runs = append(runs, Subject{Spec: spec.Spec{Policy: kind.Name, Cluster: pool(1)}})
		}
		looks, policies := map[Style]bool{}, map[string]bool{}
		for i, style := range Styles(runs) {
			alone := Styles(runs[i : i+1])[0]
			style.Label, alone.Label = "", ""
			if looks[style] || !policies[runs[i].Spec.Policy] && style != alone {
				t.Fatalf("run %d looks like %v; alone, like %v", i, style, alone)
			}
			looks[style], policies[runs[i].Spec.Policy] = true, true
		}
	})
}

func TestPoliciesDifferWithoutColor(t *testing.T) {
	seen := map[[2]string]string{}
	for _, name := range append(slices.Sorted(maps.Keys(policyLooks)), spec.Recorded, "my-scheduler.csv") {
		style := lookOf(spec.Spec{Policy: name}, 0)
		if other, found := seen[[2]string{style.Dash, style.Marker}]; found {
			t.Errorf("%s and %s have one dash and marker", other, name)
		}
		if (style.Color == grey) != (name == spec.Recorded) {
			t.Errorf("%s is %s", name, style.Color)
		}
		seen[[2]string{style.Dash, style.Marker}] = name
	}
}

func TestPoliciesThatAreComparedShareNothing(t *testing.T) {
	isYardstick := func(k *policy.Kind) bool { return slices.Contains([]string{"fcfs", "sjf", "tetris"}, k.Name) }
	for i, one := range policy.Kinds {
		a, listed := policyLooks[one.Name]
		if !listed {
			t.Errorf("%s needs a line in policyLooks", one.Name)
		}
		for _, other := range policy.Kinds[:i] {
			compared := one.Family == other.Family || isYardstick(one) || isYardstick(other)
			if b := policyLook(other.Name); compared && (a.hue == b.hue || a.dash == b.dash || a.marker == b.marker) {
				t.Errorf("%s looks like %v, and %s like %v", one.Name, a, other.Name, b)
			}
		}
	}
}

func TestFormulasAreLabelledByWhatTellsThemApart(t *testing.T) {
	const long = "task.cpu_share * free.cpu_share - task.estimate / 1000"
	scored := func(score string) Subject {
		return Subject{Spec: spec.Spec{Policy: "expr", Options: map[string]string{"score": score}}}
	}
	bounded := scored("task.cpu")
	bounded.Spec.Options["window"] = "100"
	for want, runs := range map[string][]Subject{
		"Formula|Tetris": {scored(long), {Spec: spec.Spec{Policy: "tetris"}}},
		"Formula · task.cpu_share * free.…k.estimate / 1000|Formula · 1": {scored(long), scored("1")},
		"Formula · task.cpu|Formula · task.cpu · window 100":             {scored("task.cpu"), bounded},
	} {
		if got := labels(runs); got[0]+"|"+got[1] != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
