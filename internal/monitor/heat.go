package monitor

import (
	"slices"

	"makespanner/internal/analysis"
	"makespanner/internal/sim"
)

// A Grid divides nodes into rows, and a range of time into columns, all as equal as can be.
type Grid struct {
	Nodes         []sim.NodeID
	From, To      sim.Time
	Rows, Columns int // there are fewer rows if there are fewer nodes
	// Rough allows an estimate where exact means would take long.
	Rough bool
}

// A HeatRow is some neighbouring nodes over time.
type HeatRow struct {
	Nodes []sim.NodeID
	Cells []Cell
}

// A Cell holds sums over a row's nodes, as means over a column's time.
type Cell struct {
	Allocated, Used float64
	// Capacity is that of the nodes that were up. Unlimited ones add nothing to it.
	Capacity float64
	// Down is a number of nodes.
	Down float64
}

// Heat measures one resource in every cell of the grid, and says whether it has estimated.
func Heat(r *analysis.Replay, resource int, g Grid) (rows []HeatRow, estimated bool) {
	p, x := r.Problem, IndexOf(r)
	rows = make([]HeatRow, min(g.Rows, len(g.Nodes)))
	type sums struct{ allocated, used, capacity, down means }
	all, ofNode := make([]sums, len(rows)), make([]*sums, len(p.Nodes))
	for i := range rows {
		rows[i].Nodes = g.Nodes[i*len(g.Nodes)/len(rows) : (i+1)*len(g.Nodes)/len(rows)]
		all[i] = sums{g.newMeans(), g.newMeans(), g.newMeans(), g.newMeans()}
		for _, node := range rows[i].Nodes {
			ofNode[node] = &all[i]
			capacity := p.Classes[p.Nodes[node].Class].Capacity[resource]
			last := sim.NodeChange{At: g.From}
			for _, next := range append(slices.Clone(x.Changes(node)), sim.NodeChange{At: g.To}) {
				if !last.State.Up() {
					all[i].down.add(g.cover(last.At, next.At), sim.Unit)
				} else if capacity != sim.Unlimited {
					all[i].capacity.add(g.cover(last.At, next.At), capacity)
				}
				last = next
			}
		}
	}
	stored := g.storedMeans(r, resource, len(rows))
	if stored == nil {
		for stay := range x.stays(g.Nodes, g.From, g.To) {
			row, covered := ofNode[stay.Node], g.cover(stay.Start, stay.End)
			row.allocated.add(covered, stay.Allocated[resource])
			row.used.add(covered, stay.Used[resource])
		}
	}
	for i, row := range all {
		allocated, used, capacity, down := row.allocated.values(), row.used.values(), row.capacity.values(), row.down.values()
		if stored != nil {
			allocated, used = stored.Allocated[i], stored.Used[i]
		}
		for c := range g.Columns {
			rows[i].Cells = append(rows[i].Cells, Cell{allocated[c], used[c], capacity[c], down[c]})
		}
	}
	return rows, stored != nil && stored.Estimated
}

// storedMeans returns nil unless the replay has sums that serve the grid.
func (g *Grid) storedMeans(r *analysis.Replay, resource, rows int) *analysis.Means {
	if r.Archive == nil || len(g.Nodes) < len(r.Problem.Nodes) {
		return nil
	}
	stored := r.Archive.Means(resource, g.From, g.To, rows, g.Columns)
	if stored != nil && stored.Estimated && !g.Rough {
		return nil
	}
	return stored
}

// A stretch is a range of time, counted in columns.
type stretch struct{ from, to float64 }

func (g *Grid) cover(from, to sim.Time) stretch {
	columns, span := float64(g.Columns), float64(g.To-g.From)
	place := func(t sim.Time) float64 {
		return min(float64(max(min(t, g.To), g.From)-g.From)*columns/span, columns)
	}
	return stretch{place(from), place(to)}
}

// means averages a sum of amounts in each column. Adding one takes the same time however long it is held.
type means []struct {
	part   float64    // of those held for part of the column
	change sim.Amount // in those held for all of it
}

func (g *Grid) newMeans() means { return make(means, g.Columns+1) }

func (m means) add(s stretch, amount sim.Amount) {
	first, last := int(s.from), int(s.to)
	switch {
	case s.from >= s.to:
	case first == last:
		m[first].part += float64(float64(amount) * (s.to - s.from))
	default:
		m[first].part += float64(float64(amount) * (float64(first+1) - s.from))
		m[last].part += float64(float64(amount) * (s.to - float64(last)))
		m[first+1].change += amount
		m[last].change -= amount
	}
}

func (m means) values() []float64 {
	values := make([]float64, len(m)-1)
	var held sim.Amount
	for c := range values {
		held += m[c].change
		values[c] = (float64(held) + m[c].part) / float64(sim.Unit)
	}
	return values
}
