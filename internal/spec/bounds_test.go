package spec

import (
	"maps"
	"testing"

	"makespanner/internal/sim"
)

func TestABoundIsInTheSpecOnlyIfItIsSet(t *testing.T) {
	nodes := sim.Cluster{Groups: []sim.NodeGroup{{Nodes: 1, Capacity: map[string]sim.Amount{"cpu": sim.Unit}}}}
	for given, want := range map[string]map[string]string{"": {}, "0.0": {}, "1e2": {"gap-depth": "100"}} {
		s, err := Spec{Policy: "heft", Cluster: nodes, Options: map[string]string{"gap-depth": given}}.Normalize()
		if err != nil || !maps.Equal(s.Options, want) || s.AllOptions()["gap-depth"] == "" {
			t.Errorf("%q gives %v of %v (%v), want %v", given, s.Options, s.AllOptions(), err, want)
		}
	}
}
