package store

import (
	"encoding/binary"
	"math/bits"

	"makespanner/internal/analysis"
	"makespanner/internal/sim"
)

// A tile holds stays of about one length on one band of neighbouring nodes, in order of starting. So few
// tiles reach over any instant, however long some tasks run, and few hold any node.
const (
	bands         = 128
	lengthClasses = 32 // by powers of 4
)

type tile struct {
	Row      int64
	Band     int
	Count    int
	From, To sim.Time // the first start and the last end
}

// A stayIndex is the head of the stays, with all of the run that is not about tasks.
type stayIndex struct {
	Outline     analysis.Outline
	Resources   []sim.Resource
	Cluster     *sim.Cluster
	Capacities  []sim.Vector // by class, as the policy enforced them
	NodeChanges []sim.NodeChange
	Tiles       []tile
	// Instants has the times of the sums, which are in the rows from FirstSums on.
	Instants  []sim.Time
	FirstSums int64
}

func bandOf(node sim.NodeID, nodes int) int { return int(node) * bands / nodes }

// kept lists the resources whose allocation is stored, and those whose use is. The rest are 0, and as allocated.
func (x *stayIndex) kept() (allocated, used []int) {
	for r, demanded := range x.Outline.Demanded {
		if demanded {
			allocated = append(allocated, r)
		}
	}
	if x.Outline.MeasuredCPU {
		used = append(used, sim.CPU)
	}
	if x.Outline.MeasuredMemory {
		used = append(used, sim.Memory)
	}
	return allocated, used
}

type openTile struct {
	tile
	latest sim.Time // of the starts
	data   []byte
}

func (s *shortcutWriter) indexStays(p *sim.Problem, result *sim.Result) *stayIndex {
	x := &stayIndex{Outline: analysis.OutlineOf(p), Resources: p.Resources, Cluster: &p.Cluster, NodeChanges: result.NodeChanges}
	for _, class := range p.Classes {
		x.Capacities = append(x.Capacities, class.Capacity)
	}
	allocated, used := x.kept()
	var sums *summer
	if len(result.Placements) >= shortcutSizes.huge {
		sums = newSummer(x.Outline.Begin, result, len(p.Nodes), len(allocated)+len(used))
	}
	tiles := make([]openTile, bands*lengthClasses)
	finish := func(t *openTile) {
		t.Row = s.add(t.data)
		x.Tiles = append(x.Tiles, t.tile)
		*t = openTile{data: t.data[:0]}
	}
	stay, amounts := analysis.NewStay(len(p.Resources)), make([]sim.Amount, len(allocated)+len(used))
	for i := range result.Placements {
		stay.Set(p, &result.Placements[i])
		for c, r := range allocated {
			amounts[c] = stay.Allocated[r]
		}
		for c, r := range used {
			amounts[len(allocated)+c] = stay.Used[r]
		}
		band := bandOf(stay.Node, len(p.Nodes))
		t := &tiles[band*lengthClasses+bits.Len64(uint64(stay.End-stay.Start))/2]
		if t.add(band, stay, amounts); t.Count == shortcutSizes.tile {
			finish(t)
		}
		if sums != nil {
			sums.add(stay, amounts)
		}
	}
	for i := range tiles {
		if tiles[i].Count > 0 {
			finish(&tiles[i])
		}
	}
	if sums != nil {
		x.Instants, x.FirstSums = sums.instants, s.count+1
		sums.write(s)
	}
	return x
}

func (t *openTile) add(band int, stay *analysis.Stay, amounts []sim.Amount) {
	if t.Count == 0 {
		t.Band, t.From, t.To, t.latest = band, stay.Start, stay.End, stay.Start
	}
	data := appendRound(t.data, int64(stay.Start-t.latest))
	data = appendRound(data, int64(stay.End-stay.Start))
	data = binary.AppendUvarint(data, uint64(stay.Node))
	data = binary.AppendUvarint(data, uint64(stay.Slots))
	for _, amount := range amounts {
		data = appendRound(data, int64(amount))
	}
	t.data, t.latest, t.To, t.Count = data, stay.Start, max(t.To, stay.End), t.Count+1
}

// Times and amounts are millionths, and mostly round. The two lowest bits of one that is stored choose its factor.
var roundFactors = [4]int64{1, 1e3, 1e5, 1e6}

func appendRound(data []byte, v int64) []byte {
	switch {
	case v%1e3 != 0:
		return binary.AppendUvarint(data, uint64(v)<<2)
	case v%1e5 != 0:
		return binary.AppendUvarint(data, uint64(v/1e3)<<2|1)
	case v%1e6 != 0:
		return binary.AppendUvarint(data, uint64(v/1e5)<<2|2)
	}
	return binary.AppendUvarint(data, uint64(v/1e6)<<2|3)
}

// varints reads numbers from a part. Past its end they are 0, and it is short.
type varints struct {
	data  []byte
	short bool
}

func (v *varints) next() uint64 {
	value, size := binary.Uvarint(v.data)
	if size <= 0 {
		v.short = true
		return 0
	}
	v.data = v.data[size:]
	return value
}

func (v *varints) round() int64 {
	stored := v.next()
	return int64(stored>>2) * roundFactors[stored&3]
}
