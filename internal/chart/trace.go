package chart

import (
	"cmp"
	"context"
	"fmt"

	"makespanner/internal/quantity"
	"makespanner/internal/trace"
)

// A Histogram draws bins as adjoining columns.
type Histogram []trace.Bin

// histogramHeight is that of each of a trace's charts.
const histogramHeight = 210

func (h Histogram) draw(d *drawing) {
	for _, b := range h {
		if b.Count == 0 {
			continue
		}
		column := block{low: d.at(max(b.From, d.x.Min), 0), high: d.at(min(b.To, d.x.Max), b.Count), color: hues[0]}
		values := d.x.Unit.format(b.From) + " to under " + d.x.Unit.format(b.To)
		switch {
		case b.To == 0:
			values, column.low.x, column.high.x = "0", d.x.place(0)-d.x.zeroGap()/4, d.x.place(0)+d.x.zeroGap()/4
		case d.x.Zoom:
			values = fmt.Sprintf("%s to %s %s", d.x.label(b.From), d.x.label(b.To), d.x.labelUnit())
		}
		column.tip = fmt.Sprintf("%s\n%s: %s", values, d.y.Name, quantity.Count(int64(b.Count)))
		d.blocks = append(d.blocks, column)
	}
}

func (h Histogram) table(p *Panel) (header []string, rows [][]any) {
	for _, b := range h {
		rows = append(rows, []any{p.X.Name, string(p.X.Unit), b.From, b.To, b.Count})
	}
	return []string{"quantity", "unit", "from", "to", "count"}, rows
}

func (h Histogram) panel(x Axis, counted string) Panel {
	top := 0.0
	for _, b := range h {
		top = max(top, b.Count)
	}
	x.Grid = false
	return Panel{X: x, Y: countAxis(counted, top), Marks: []Mark{h}, Height: histogramHeight}
}

// edgeTicks labels the lower edges of up to eight bins.
func (h Histogram) edgeTicks() (ticks []Tick) {
	for i := 0; i < len(h); i += (len(h) + 7) / 8 {
		ticks = append(ticks, Tick{h[i].From, quantity.Number(h[i].From)})
	}
	return ticks
}

// arrivalWidth returns a round length of time that divides a span into at most 100.
func arrivalWidth(span float64) float64 {
	for _, width := range []float64{30, minute, 2 * minute, 5 * minute, 15 * minute, 30 * minute, hour, 2 * hour, 6 * hour, 12 * hour, day, 2 * day, 7 * day} {
		if span > 1000 && span <= 100*width {
			return width
		}
	}
	if span > day {
		return quantity.RoundStep(span/day/100) * day
	}
	return max(quantity.RoundStep(span/100), 1e-6)
}

func arrivalsChart(_ context.Context, r Request) (Figure, error) {
	arrivals := r.Arrivals
	if arrivals == nil {
		arrivals = trace.ArrivalsOf(r.Workload)
	}
	span := arrivals.Last.Seconds()
	if span == 0 {
		return Figure{Empty: "Everything is submitted at once."}, nil
	}
	w, found := r.Window.within(span)
	if !found {
		return Figure{Empty: pastTheEnd}, nil
	}
	width := arrivalWidth(w.To - w.From)
	h := Histogram(trace.EvenBins(w.From, w.To, width))
	w = Window{h[0].From, h[len(h)-1].To}
	for i, b := range h {
		h[i].Count = float64(arrivals.Before(b.To) - arrivals.Before(b.From))
	}
	per := spellTime(width)
	if width < 1 {
		per = seconds.format(width)
	}
	return Figure{Panels: []Panel{h.panel(timeAxis(w), "Jobs per "+per)}}, nil
}

func durationsChart(_ context.Context, r Request) (Figure, error) {
	p, found := histogramPanel("Duration", seconds, r.histograms().Durations)
	if !found {
		return Figure{Empty: "No task takes any time."}, nil
	}
	return Figure{Note: p.X.note(), Panels: []Panel{p}}, nil
}

// sizesChart has a panel for each of the first few resources that any task asks for.
func sizesChart(_ context.Context, r Request) (f Figure, _ error) {
	const mostPanels = 4
	all, units := r.histograms(), map[string]Unit{"cpu": "cores", "memory": mebibytes, "gpu": "GPUs"}
	for resource, kind := range all.Resources {
		unit := cmp.Or(units[kind.Name], "units")
		if kind.Share {
			unit = percentMachine
		}
		p, found := histogramPanel(cmp.Or(resourceNames[kind.Name], kind.Name), unit, all.Sizes[resource])
		if found && len(f.Panels) == mostPanels {
			f.Note = "Further resources are not drawn."
			break
		}
		if found {
			f.Panels = append(f.Panels, p)
		}
	}
	if len(f.Panels) == 0 {
		f.Empty = "No task asks for any resource."
	}
	return f, nil
}

func (r Request) histograms() trace.Histograms {
	if r.Histograms != nil {
		return *r.Histograms
	}
	return trace.HistogramsOf(r.Workload)
}

// histogramPanel finds nothing to show if all values are zero.
func histogramPanel(name string, unit Unit, counted trace.Histogram) (p Panel, found bool) {
	h := Histogram(counted.Bins)
	if len(h) == 0 {
		return p, false
	}
	x := linearAxis(name, unit, h[len(h)-1].To)
	if counted.Doubling {
		var edges spread
		for _, b := range h {
			edges.add(b.From)
			edges.add(b.To)
		}
		if x = edges.logAxis(name, unit); unit != seconds {
			x.Ticks = h.edgeTicks()
		}
	}
	return h.panel(x, "Instances"), true
}
