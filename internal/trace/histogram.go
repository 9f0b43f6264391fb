package trace

import (
	"iter"
	"math"

	"makespanner/internal/quantity"
	"makespanner/internal/sim"
)

// Histograms count a workload's instances.
type Histograms struct {
	Durations Histogram // in seconds
	Resources []sim.Resource
	Sizes     []Histogram // by resource
}

// A Histogram has no bins if all its values are 0.
type Histogram struct {
	Bins []Bin
	// Doubling says that the values range widely, so that each bin is twice as wide as the last.
	Doubling bool
}

// A Bin counts values from From up to, but not including, To. A bin of the one value 0 has both at 0.
type Bin struct{ From, To, Count float64 }

// HistogramsOf goes through the workload's tasks.
func HistogramsOf(w *sim.Workload) Histograms {
	h := Histograms{Resources: w.Resources, Durations: histogramOf(func(yield func(float64, float64) bool) {
		for i := range w.Tasks {
			if !yield(w.Tasks[i].Duration.Seconds(), float64(w.Tasks[i].Instances)) {
				return
			}
		}
	})}
	instances := make([]float64, len(w.Shapes))
	for i := range w.Tasks {
		instances[w.Tasks[i].Shape] += float64(w.Tasks[i].Instances)
	}
	for r := range w.Resources {
		h.Sizes = append(h.Sizes, histogramOf(func(yield func(float64, float64) bool) {
			for shape, count := range instances {
				if count > 0 && !yield(w.Demand(sim.ShapeID(shape))[r].Units()*float64(w.Shapes[shape].Slots), count) {
					return
				}
			}
		}))
	}
	return h
}

// histogramOf bins values, each of which comes with its weight.
func histogramOf(values iter.Seq2[float64, float64]) (h Histogram) {
	least, most, zero, whole := math.Inf(1), 0.0, false, true
	for v := range values {
		if zero, whole = zero || v <= 0, whole && v == math.Trunc(v); v > 0 {
			least, most = min(least, v), max(most, v)
		}
	}
	if most == 0 {
		return h
	}
	if h.Doubling = most > 50*least; h.Doubling {
		if zero {
			h.Bins = []Bin{{}}
		}
		for edge := math.Exp2(math.Floor(math.Log2(least))); edge <= most; edge *= 2 {
			h.Bins = append(h.Bins, Bin{From: edge, To: 2 * edge})
		}
	} else {
		width := max(quantity.RoundStep(most/40), 1e-6)
		if whole {
			width = max(width, 1)
		}
		h.Bins = EvenBins(0, most, width)
	}
	for v, weight := range values {
		i := len(h.Bins) - 1
		for i > 0 && h.Bins[i].From > v {
			i--
		}
		h.Bins[i].Count += weight
	}
	return h
}

// EvenBins covers from and to with empty bins whose edges are multiples of width.
func EvenBins(from, to, width float64) (bins []Bin) {
	edge := func(n float64) float64 { return math.Round(n*width*1e6) / 1e6 }
	for n := math.Floor(from / width); edge(n) <= to; n++ {
		bins = append(bins, Bin{From: edge(n), To: edge(n + 1)})
	}
	return bins
}
