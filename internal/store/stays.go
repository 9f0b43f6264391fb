package store

import (
	"context"
	"iter"

	"makespanner/internal/analysis"
	"makespanner/internal/sim"
)

// Excerpts returns a replay of a large run's nodes alone. In place of tasks and placements it has an Archive, which
// reads from the file while that is open. For a small run it returns nil.
func (r *Result) Excerpts(ctx context.Context) (*analysis.Replay, error) {
	index, err := readHead[stayIndex](ctx, r, staysHead)
	if index == nil {
		return nil, err
	}
	p, err := sim.NewProblem(&sim.Workload{Resources: index.Resources}, *index.Cluster)
	if err != nil {
		return nil, err
	}
	for i, capacity := range index.Capacities[:min(len(index.Capacities), len(p.Classes))] {
		p.Classes[i].Capacity = capacity
	}
	return &analysis.Replay{
		Problem: p, Result: &sim.Result{NodeChanges: index.NodeChanges}, Rules: r.Spec.Rules(), Until: r.To,
		Archive: &archive{ctx: ctx, file: r, index: index, nodes: len(p.Nodes)},
	}, nil
}

// An archive is the analysis.Archive of one request.
type archive struct {
	ctx   context.Context
	file  *Result
	index *stayIndex
	nodes int
	err   error
}

func (a *archive) Outline() analysis.Outline { return a.index.Outline }

func (a *archive) Err() error { return a.err }

func (a *archive) read(row int64, use func([]byte) error) {
	if a.err == nil {
		a.err = a.file.readPart(a.ctx, row, use)
	}
}

func (t tile) overlaps(from, to sim.Time) bool { return t.To > from && t.From <= to }

func (a *archive) Stays(nodes []sim.NodeID, from, to sim.Time) iter.Seq[*analysis.Stay] {
	chosen := make([]bool, a.nodes)
	var wanted [bands]bool
	for _, node := range nodes {
		chosen[node], wanted[bandOf(node, a.nodes)] = true, true
	}
	allocated, used := a.index.kept()
	return func(yield func(*analysis.Stay) bool) {
		stay, more := analysis.NewStay(len(a.index.Resources)), true
		for _, t := range a.index.Tiles {
			if !more || !wanted[t.Band%bands] || !t.overlaps(from, to) {
				continue
			}
			a.read(t.Row, func(part []byte) error {
				in := varints{data: part}
				for stay.Start = t.From; more && len(in.data) > 0; {
					if stay.Start += sim.Time(in.round()); stay.Start > to {
						break
					}
					stay.End = stay.Start + sim.Time(in.round())
					node := in.next()
					stay.Node, stay.Slots = sim.NodeID(node), int32(in.next())
					for _, r := range allocated {
						stay.Allocated[r] = sim.Amount(in.round())
						stay.Used[r] = stay.Allocated[r]
					}
					for _, r := range used {
						stay.Used[r] = sim.Amount(in.round())
					}
					if in.short || node >= uint64(len(chosen)) {
						return errDamagedPart
					}
					more = !chosen[node] || stay.End <= from || yield(stay)
				}
				return nil
			})
		}
	}
}
