package chart

import (
	"fmt"
	"math"
	"slices"

	"makespanner/internal/analysis"
	"makespanner/internal/monitor"
	"makespanner/internal/quantity"
	"makespanner/internal/sim"
)

// The most rows, and the columns, of a heatmap: cells stay large enough to point at.
const (
	heatRows    = 48
	heatColumns = 100
)

// A NodeRequest asks for a chart of one resource on some nodes of a run.
type NodeRequest struct {
	Replay   *analysis.Replay
	Nodes    []sim.NodeID
	Resource int
	// Used has a heatmap show what tasks use, in place of what they were allocated.
	Used   bool
	Window Window
	// Rough allows an estimate where exact means would take long.
	Rough bool
}

// NodeCharts holds the charts of the node monitor, by name.
var NodeCharts = map[string]func(NodeRequest) Figure{"heatmap": heatmapChart, "allocation": allocationChart}

// measure returns the rows and the window that they cover. It tells the figure why there are none, or that they are estimates.
func (r NodeRequest) measure(f *Figure, rows, columns int) (heat []monitor.HeatRow, w Window) {
	begin := monitor.IndexOf(r.Replay).Begin
	w, found := r.Window.within(max(r.Replay.Until-begin, 0).Seconds())
	at := func(seconds float64) sim.Time { return begin + sim.Time(math.Round(seconds*float64(sim.Second))) }
	switch {
	case len(r.Nodes) == 0:
		f.Empty = "No node is chosen."
	case !monitor.IndexOf(r.Replay).Demanded[r.Resource]:
		f.Empty = "No task asks for this resource."
	case r.Replay.Until <= begin:
		f.Empty = nothingRan
	case !found || at(w.To) == at(w.From):
		f.Empty = pastTheEnd
	default:
		grid := monitor.Grid{Nodes: r.Nodes, From: at(w.From), To: at(w.To), Rows: rows, Columns: columns, Rough: r.Rough}
		var estimated bool
		if heat, estimated = monitor.Heat(r.Replay, r.Resource, grid); estimated {
			f.Note = "At this zoom the means are estimated from stored sums. Closer in, and in exports, they are exact."
		}
	}
	return heat, w
}

func (r NodeRequest) name() string {
	name := r.Replay.Problem.Resources[r.Resource].Name
	if title, found := resourceNames[name]; found {
		return title
	}
	return name
}

func (r NodeRequest) unlimited() bool {
	p := r.Replay.Problem
	return slices.ContainsFunc(r.Nodes, func(node sim.NodeID) bool {
		return p.Classes[p.Nodes[node].Class].Capacity[r.Resource] == sim.Unlimited
	})
}

func (r NodeRequest) unit() Unit {
	p := r.Replay.Problem
	limited := func(class sim.NodeClass) bool {
		return class.Capacity[r.Resource] > 0 && class.Capacity[r.Resource] != sim.Unlimited
	}
	switch {
	case p.Resources[r.Resource].Share && !slices.ContainsFunc(p.Classes, limited):
		return percentMachine
	case r.Resource == sim.Memory:
		return mebibytes
	case r.Resource == sim.CPU:
		return "cores"
	}
	return ""
}

func (r NodeRequest) measured() bool {
	x := monitor.IndexOf(r.Replay)
	return r.Resource == sim.CPU && x.MeasuredCPU || r.Resource == sim.Memory && x.MeasuredMemory
}

const notMeasured = "The trace does not measure the use of this resource, so it equals the allocation."

// column returns the times of one of a window's equal parts.
func (w Window) column(i, of int) Window {
	edge := func(i int) float64 { return min(w.From+(w.To-w.From)*float64(i)/float64(of), w.To) }
	return Window{edge(i), edge(i + 1)}
}

func allocationChart(r NodeRequest) Figure {
	f := Figure{Title: r.name() + " allocated and used"}
	rows, w := r.measure(&f, 1, maxSteps)
	if f.Empty != "" {
		return f
	}
	curve := func(label string, hue, dash, marker int, of func(monitor.Cell) float64) Curve {
		c := Curve{Style: Style{label, hues[hue], dashes[dash], markers[marker]}}
		for i, cell := range rows[0].Cells {
			part, mean := w.column(i, maxSteps), of(cell)
			c.Buckets = append(c.Buckets, Bucket{part.From, part.To, mean, mean, mean})
		}
		return c
	}
	curves := []Curve{
		curve("Allocated", blue, solidLine, circleMark, func(c monitor.Cell) float64 { return c.Allocated }),
		curve("Used by containers", orange, shortLine, downMark, func(c monitor.Cell) float64 { return c.Used }),
	}
	if !r.unlimited() {
		curves = append(curves, curve("Capacity that is up", green, dottedLine, upMark, func(c monitor.Cell) float64 { return c.Capacity }))
	}
	f.addCurves(linearAxis(r.name(), r.unit(), peak(curves)), w, curves)
	f.Note = sentences("Sums over the chosen nodes, as means over "+seconds.format((w.To-w.From)/maxSteps)+".", f.Note)
	if !r.measured() {
		f.Note = sentences(f.Note, notMeasured)
	}
	return f
}

// A heatmap draws rows of nodes, the first at the top.
type heatmap struct {
	window Window
	unit   Unit
	top    float64 // the value of the fullest colour
	rows   []heatmapRow
}

type heatmapRow struct {
	name   string
	nodes  int
	values []float64
	down   []float64 // numbers of nodes
}

func heatmapChart(r NodeRequest) Figure {
	f := Figure{Title: r.name() + " allocated, by node"}
	if r.Used {
		f.Title = r.name() + " used, by node"
	}
	rows, w := r.measure(&f, heatRows, heatColumns)
	if f.Empty != "" {
		return f
	}
	m := r.heatmap(rows, w)
	rowHeight := min(max(240/len(rows), 7), 28)
	p := Panel{X: timeAxis(w), Y: Axis{Max: float64(len(rows))}, Marks: []Mark{m}, Height: 50 + rowHeight*len(rows)}
	every := (15 + rowHeight) / rowHeight
	for i := len(rows) - 1; i >= 0; i-- {
		if i%every == 0 {
			name := shorten(r.Replay.Problem.NodeName(rows[i].Nodes[0]), 16)
			p.Y.Ticks = append(p.Y.Ticks, Tick{float64(len(rows)-i) - 0.5, name})
		}
	}
	for _, share := range []float64{0, 0.25, 0.5, 0.75, 1} {
		p.Legend = append(p.Legend, Entry{Style: Style{Label: m.unit.format(share * m.top), Color: heatColor(share), Marker: markers[squareMark]}})
	}
	note := "A cell is the mean over " + seconds.format((w.To-w.From)/heatColumns)
	if len(rows) < len(r.Nodes) {
		note += " and about " + quantity.Number(math.Ceil(float64(len(r.Nodes))/heatRows)) + " nodes"
	}
	if m.unit == percent {
		note += ", as a share of the capacity that was up"
	}
	note += "."
	if slices.ContainsFunc(m.rows, func(row heatmapRow) bool { return slices.Max(row.down) > 0 }) {
		p.Legend = append(p.Legend, Entry{Style: Style{Label: "Down", Color: hues[red], Marker: markers[squareMark]}})
		note += " The more of it was down, the higher its red bar."
	}
	if f.Note = sentences(note, f.Note); r.Used && !r.measured() {
		f.Note = sentences(f.Note, notMeasured)
	}
	f.Panels = []Panel{p}
	return f
}

// heatmap has shares of capacity or, if that is unlimited, amounts on a node.
func (r NodeRequest) heatmap(rows []monitor.HeatRow, w Window) heatmap {
	m, unlimited := heatmap{window: w, unit: percent, top: 100}, r.unlimited()
	if unlimited {
		m.unit, m.top = r.unit(), 1
	}
	for _, from := range rows {
		row := heatmapRow{name: clip(r.Replay.Problem.NodeName(from.Nodes[0])), nodes: len(from.Nodes)}
		if row.nodes > 1 {
			row.name += " to " + clip(r.Replay.Problem.NodeName(from.Nodes[row.nodes-1]))
		}
		for _, cell := range from.Cells {
			value := cell.Allocated
			if r.Used {
				value = cell.Used
			}
			switch {
			case unlimited:
				value /= float64(row.nodes)
			case cell.Capacity > 0:
				value *= 100 / cell.Capacity
			default:
				value = math.NaN()
			}
			if value > m.top {
				m.top = value
			}
			row.values, row.down = append(row.values, value), append(row.down, cell.Down)
		}
		m.rows = append(m.rows, row)
	}
	return m
}

// heatColor is one hue, ever more opaque, and so suits a light page and a dark one.
func heatColor(share float64) string { return fmt.Sprintf("%s%02x", hues[blue], int(16+239*share)) }

func (m heatmap) draw(d *drawing) {
	const leastBar = 0.25 // of a row's height, so that one node in hundreds shows
	for i, row := range m.rows {
		low := float64(len(m.rows) - 1 - i)
		for c, value := range row.values {
			part := m.window.column(c, heatColumns)
			tip := fmt.Sprintf("%s: %s\n%s to %s %s", row.name, m.unit.format(value), d.x.label(part.From), d.x.label(part.To), d.x.labelUnit())
			down := min(row.down[c]/float64(row.nodes), 1)
			if down > 0 {
				tip += "\nDown: " + quantity.Percent(down)
			}
			if !math.IsNaN(value) {
				d.blocks = append(d.blocks, block{low: d.at(part.From, low), high: d.at(part.To, low+1), color: heatColor(value / m.top), tip: tip})
			}
			if down > 0 {
				d.blocks = append(d.blocks, block{low: d.at(part.From, low), high: d.at(part.To, low+max(down, leastBar)), color: hues[red], tip: tip})
			}
		}
	}
}

func (m heatmap) table(*Panel) (header []string, rows [][]any) {
	for _, row := range m.rows {
		for c, value := range row.values {
			var mean any = value
			if math.IsNaN(value) {
				mean = ""
			}
			part := m.window.column(c, heatColumns)
			rows = append(rows, []any{row.name, float64(row.nodes), part.From, part.To, string(m.unit), mean, row.down[c]})
		}
	}
	return []string{"row", "nodes", "from (s)", "to (s)", "unit", "mean", "nodes down"}, rows
}
