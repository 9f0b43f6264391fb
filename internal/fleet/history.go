package fleet

import (
	"math"
	"slices"
	"time"

	"makespanner/internal/monitor"
)

// A History has up to HistorySamples samples, a HistoryStep apart.
const (
	HistoryStep    = 2 * time.Second
	HistorySamples = 61
)

// A History is a machine's latest readings. A copy is unaffected by what is added later.
type History struct {
	Done   int // runs, since it joined
	Latest Vitals

	samples []sample // replaced, never changed
	step    int64    // of the last sample
}

type sample struct {
	busy float64
	load [3]float64
	done int
}

func stepOf(t time.Time) int64 { return t.UnixMilli() / HistoryStep.Milliseconds() }

// Add takes a reading. The first in each step is sampled, and a step without one repeats the last.
func (h *History) Add(at time.Time, v Vitals) {
	h.Latest = v.bounded()
	step := stepOf(at)
	if step == h.step {
		return
	}
	var missed []sample
	if n := len(h.samples); n > 0 {
		missed = slices.Repeat(h.samples[n-1:], int(upTo(step-h.step-1, HistorySamples)))
	}
	all := slices.Concat(h.samples, missed, []sample{{h.Latest.Busy, h.Latest.Load, h.Done}})
	h.samples, h.step = all[max(len(all)-HistorySamples, 0):], step
}

// LastMinute counts the runs that were done in the minute before now, to within a step.
func (h *History) LastMinute(now time.Time) int {
	switch i := int64(len(h.samples)-1) - (h.step - stepOf(now.Add(-time.Minute))); {
	case i < 0:
		return h.Done
	case i >= int64(len(h.samples)):
		return 0
	default:
		return h.Done - h.samples[i].done
	}
}

// Load returns the samples as the node monitor draws them.
func (h *History) Load(name string) monitor.Load {
	load := monitor.Load{Name: name, Cores: float64(h.Latest.Cores)}
	for _, s := range h.samples {
		load.InUse = append(load.InUse, math.Round(s.busy*100)/100)
		for i, average := range s.load {
			load.Averages[i] = append(load.Averages[i], average)
		}
	}
	return load
}
