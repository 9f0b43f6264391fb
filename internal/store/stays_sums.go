package store

import (
	"encoding/binary"
	"math"
	"slices"
	"sort"

	"makespanner/internal/analysis"
	"makespanner/internal/sim"
)

// sumRows is how many rows of nodes a heatmap has.
const sumRows = 48

// A summer finds how much each row of nodes has held, in amount × time, up to each of some instants. The mean
// between two instants is then a difference.
type summer struct {
	instants []sim.Time
	rowOf    []int32 // by node
	columns  int     // the amounts of a stay
	width    int     // rows × columns
	cells    []sumCell
	started  int // the first instant that is not before the latest start
}

// A sumCell is what changed since the instant before.
type sumCell struct {
	held sim.Amount
	area float64
}

// newSummer spaces instants evenly in time, on which the columns of a whole run's charts fall, and evenly among the starts.
func newSummer(begin sim.Time, result *sim.Result, nodes, columns int) *summer {
	rows, count := min(sumRows, nodes), shortcutSizes.instants
	s := &summer{rowOf: make([]int32, nodes), columns: columns, width: rows * columns}
	for row := range rows {
		for node := row * nodes / rows; node < (row+1)*nodes/rows; node++ {
			s.rowOf[node] = int32(row)
		}
	}
	end := result.Steps.Last()
	for i := range count {
		s.instants = append(s.instants, min(begin+sim.Time(math.Round(float64(end-begin)*float64(i)/float64(count))), end),
			result.Placements[i*len(result.Placements)/count].Start)
	}
	s.instants = append(s.instants, end)
	slices.Sort(s.instants)
	s.instants = slices.Compact(s.instants)
	s.cells = make([]sumCell, len(s.instants)*s.width)
	return s
}

// add takes stays in order of starting.
func (s *summer) add(stay *analysis.Stay, amounts []sim.Amount) {
	for s.instants[s.started] < stay.Start {
		s.started++
	}
	ended := s.started
	for step := 64; step > 0; step /= 8 { // most stays end soon
		for ended+step <= len(s.instants) && s.instants[ended+step-1] < stay.End {
			ended += step
		}
	}
	s.change(s.started, stay.Start, stay.Node, amounts, 1)
	if ended < len(s.instants) {
		s.change(ended, stay.End, stay.Node, amounts, -1)
	}
}

func (s *summer) change(instant int, at sim.Time, node sim.NodeID, amounts []sim.Amount, sign sim.Amount) {
	cells, length := s.cells[instant*s.width+int(s.rowOf[node])*s.columns:], float64(s.instants[instant]-at)
	for c, amount := range amounts {
		cells[c].held += sign * amount
		cells[c].area += float64(float64(sign*amount) * length)
	}
}

// write adds a part for each instant.
func (s *summer) write(to *shortcutWriter) {
	sums, part := make([]sumCell, s.width), []byte{}
	for i, instant := range s.instants {
		length := float64(instant - s.instants[max(i-1, 0)])
		part = part[:0]
		for c, cell := range s.cells[i*s.width:][:s.width] {
			sums[c] = sumCell{sums[c].held + cell.held, sums[c].area + (float64(float64(sums[c].held)*length) + cell.area)}
			part = binary.LittleEndian.AppendUint64(part, math.Float64bits(sums[c].area))
		}
		to.add(part)
	}
}

func (a *archive) Means(resource int, from, to sim.Time, rows, columns int) *analysis.Means {
	storedRows, stays := min(sumRows, a.nodes), 0
	for _, t := range a.index.Tiles {
		if t.overlaps(from, to) {
			stays += t.Count
		}
	}
	allocated, used := a.index.kept()
	first, width := slices.Index(allocated, resource), len(allocated)+len(used)
	if len(a.index.Instants) < 2 || 2*stays < shortcutSizes.huge || first < 0 || rows != 1 && rows != storedRows {
		return nil
	}
	second := first
	if i := slices.Index(used, resource); i >= 0 {
		second = len(allocated) + i
	}

	means, length := &analysis.Means{}, float64(to-from)/float64(columns)
	sums := make([][]float64, columns+1)
	for c := range sums {
		var estimated bool
		sums[c], estimated = a.sumsAt(from, float64(c)*length, storedRows*width)
		means.Estimated = means.Estimated || estimated
	}
	of := func(amount int) [][]float64 {
		values := make([][]float64, rows)
		for row := range values {
			values[row] = make([]float64, columns)
		}
		for row := range storedRows {
			for c := range columns {
				area := sums[c+1][row*width+amount] - sums[c][row*width+amount]
				values[row%rows][c] += max(area, 0) / length / float64(sim.Unit)
			}
		}
		return values
	}
	means.Allocated, means.Used = of(first), of(second)
	return means
}

// sumsAt interpolates between the instants around so many microseconds after from.
func (a *archive) sumsAt(from sim.Time, after float64, count int) (sums []float64, estimated bool) {
	instants := a.index.Instants
	next := 1 + sort.Search(len(instants)-2, func(i int) bool { return float64(instants[i+1]-from) >= after })
	past, length := after-float64(instants[next-1]-from), float64(instants[next]-instants[next-1])
	sums = make([]float64, count)
	for i, weight := range []float64{1, min(past/length, 1)} {
		a.read(a.index.FirstSums+int64(next-1+i), func(part []byte) error {
			if len(part) != 8*count {
				return errDamagedPart
			}
			for c := range sums {
				sums[c] += float64(weight * (math.Float64frombits(binary.LittleEndian.Uint64(part[8*c:])) - sums[c]))
			}
			return nil
		})
	}
	return sums, min(past, length-past) > 1
}
