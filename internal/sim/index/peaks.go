package index

import (
	"math"
	"math/bits"
)

// Absent fills the row of a place that holds nothing. It is below every value.
const Absent = -math.MaxInt64

// Peaks holds a Row at each of a fixed number of places, under a complete binary
// tree in which a vertex has the greatest value of each column beneath it. For
// things that never change their order it is several times as fast as a Tree.
//
// The root is vertex 1, and the children of v are 2v and 2v+1.
type Peaks struct {
	leaves, width int
	rows          []int64 // by vertex
}

// NewPeaks returns so many places, all Absent. The width must be at least 1.
func NewPeaks(places, width int) Peaks {
	leaves := 1 << bits.Len(uint(max(places, 1)-1))
	rows := make([]int64, 2*leaves*width)
	for i := range rows {
		rows[i] = Absent
	}
	return Peaks{leaves, width, rows}
}

// Row returns the vertex's row. Do not write to it.
func (p *Peaks) Row(vertex int) Row { return p.rows[vertex*p.width:][:p.width] }

// IsLeaf says whether the vertex stands for one place.
func (p *Peaks) IsLeaf(vertex int) bool { return vertex >= p.leaves }

// Place returns the first place beneath the vertex.
func (p *Peaks) Place(vertex int) int {
	return vertex<<(bits.Len(uint(p.leaves))-bits.Len(uint(vertex))) - p.leaves
}

// Set copies the row to the place. Each column climbs only as far as it matters.
func (p *Peaks) Set(place int, row Row) {
	rows, width := p.rows, p.width
	for column, peak := range row {
		for vertex := p.leaves + place; vertex > 0 && rows[vertex*width+column] != peak; vertex /= 2 {
			rows[vertex*width+column] = peak
			peak = max(peak, rows[(vertex^1)*width+column])
		}
	}
}

// First returns the first place, not before from, that has at least the need in
// every column. The need must be above Absent.
func (p *Peaks) First(from int, need Row) (place int, found bool) {
	if from >= p.leaves {
		return 0, false
	}
	// The widest subtree that begins at from.
	vertex := p.leaves + from
	vertex >>= bits.TrailingZeros(uint(vertex))
	for {
		switch {
		case !p.Row(vertex).Covers(need):
			// On to the next subtree to the right, of which the last has none.
			if vertex++; vertex&(vertex-1) == 0 {
				return 0, false
			}
			vertex >>= bits.TrailingZeros(uint(vertex))
		case p.IsLeaf(vertex):
			return vertex - p.leaves, true
		default:
			vertex *= 2
		}
	}
}

// Covers says whether the row has at least the need in each of the need's columns.
func (r Row) Covers(need Row) bool {
	for i, least := range need {
		if r[i] < least {
			return false
		}
	}
	return true
}
