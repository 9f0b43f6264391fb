package fuzz

import (
	"bytes"
	"strings"
	"testing"

	"makespanner/internal/analysis"
	"makespanner/internal/cluster"
	"makespanner/internal/protocol"
	"makespanner/internal/sim"
	"makespanner/internal/sim/simtest"
	"makespanner/internal/trace"
)

func smallProblem(t testing.TB) *sim.Problem {
	read, err := trace.Read(t.Context(), strings.NewReader("job,task,duration,cpu,count,gang,parents\nj,a,7,3,1,,\nj,b,2,1,2,true,a\nk,c,1,1,3,,\n"), trace.Options{})
	must(t, err)
	nodes, err := cluster.Parse([]string{"nodes=2,cpu=4"})
	must(t, err)
	return simtest.On(t, read.Workload, nodes)
}

// FuzzProtocol requires that no program can make a schedule that fails the audit.
func FuzzProtocol(f *testing.F) {
	const game = `{"type":"reset"}
{"type":"start","task":0,"node":1}
{"type":"wait","until":3}
{"type":"wait"}
{"type":"start","task":1,"places":[{"node":0,"slots":1},{"node":1,"slots":1}]}
{"type":"start","task":2}
{"type":"start","task":2}
{"type":"start","task":2}
{"type":"wait"}
{"type":"wait"}
{"type":"report"}
`
	problem := smallProblem(f)
	play := func(t testing.TB, lines string) error {
		return protocol.Serve(strings.NewReader(lines), &bytes.Buffer{}, protocol.Episodes{Run: func(_ string, maker sim.PolicyMaker) (*analysis.Run, error) {
			result, err := sim.Run(t.Context(), problem, maker, sim.Options{})
			if err != nil {
				return nil, err
			}
			run, err := analysis.Analyze(problem, sim.Rules{}, result)
			must(t, err)
			return run, nil
		}})
	}
	must(f, play(f, game))
	f.Add(game)
	f.Fuzz(func(t *testing.T, lines string) { _ = play(t, lines) })
}

func FuzzReplay(f *testing.F) {
	for _, placements := range []int{1, 9000} { // the second is packed by columns
		var packed bytes.Buffer
		must(f, sim.Pack(&packed, smallProblem(f), &sim.Result{Placements: make([]sim.Placement, placements)}))
		f.Add(packed.Bytes())
	}
	f.Fuzz(func(t *testing.T, packed []byte) {
		if problem, result, err := sim.Unpack(bytes.NewReader(packed)); err == nil {
			must(t, sim.Pack(&bytes.Buffer{}, problem, result))
		}
	})
}
