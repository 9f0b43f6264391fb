package monitor

import (
	"math"

	"makespanner/internal/sim"
)

// loadPeriods are the time constants of the three load averages.
var loadPeriods = [3]sim.Time{60 * sim.Second, 300 * sim.Second, 900 * sim.Second}

// forgotten is the age at which work weighs less than 1e-17 in every average.
const forgotten = 40 * 900 * sim.Second

// A Load is one machine's graph: evenly spaced samples, the latest last.
type Load struct {
	Name string `json:"name"`
	// State is empty for a machine that is running as usual.
	State string    `json:"state"`
	Cores float64   `json:"cores"`
	InUse []float64 `json:"in_use"`
	// Averages are those over 1, 5 and 15 minutes.
	Averages [3][]float64 `json:"averages"`
}

// Loads samples each node count times, a step apart, up to the time.
func (x *Index) Loads(nodes []sim.NodeID, at, step sim.Time, count int) []Load {
	p, last := x.replay.Problem, x.known(at)
	first, samplers := last-step*sim.Time(count-1), make([]*sampler, len(p.Nodes))
	for _, node := range nodes {
		samplers[node] = &sampler{first, step, make([]sim.Amount, count), make([][3]float64, count)}
	}
	for stay := range x.stays(nodes, first-forgotten, last) {
		samplers[stay.Node].book(stay.Start, stay.Used[sim.CPU])
		if stay.End <= last {
			samplers[stay.Node].book(stay.End, -stay.Used[sim.CPU])
		}
	}
	loads := make([]Load, len(nodes))
	for i, node := range nodes {
		load := samplers[node].load()
		// A class's cores are unlimited under a scheduler that grants by memory alone.
		load.Name, load.Cores = p.NodeName(node), p.Cluster.Groups[p.Nodes[node].Group].Has("cpu").Units()
		if state, _ := x.State(node, at); state != sim.NodeRunning {
			load.State = state.String()
		}
		loads[i] = load
	}
	return loads
}

// A sampler finds one node's load at evenly spaced times.
//
// A load average is the exponentially damped mean of the cores u that tasks use:
// L(t) = ∫ u(s) e^(−(t−s)/τ) ds / τ. As u moves in steps, that is exactly u(t)
// less Σ Δ e^(−(t−s)/τ) over each change Δ at a time s, whatever the sampling.
type sampler struct {
	first, step sim.Time
	changes     []sim.Amount
	lags        [][3]float64
}

// book gives a change to the first sample that sees it.
func (s *sampler) book(when sim.Time, change sim.Amount) {
	sample := (max(when-s.first, 0) + s.step - 1) / s.step
	s.changes[sample] += change
	if age := s.first + sample*s.step - when; age < forgotten {
		for i, period := range loadPeriods {
			s.lags[sample][i] += float64(change.Units() * damping(age, period))
		}
	}
}

func (s *sampler) load() (load Load) {
	var inUse sim.Amount
	for _, change := range s.changes {
		inUse += change
		load.InUse = append(load.InUse, inUse.Units())
	}
	for i, period := range loadPeriods {
		lag, kept := 0.0, damping(s.step, period)
		for sample, cores := range load.InUse {
			lag = float64(lag*kept) + s.lags[sample][i]
			load.Averages[i] = append(load.Averages[i], toMillionths(max(cores-lag, 0)))
		}
	}
	return load
}

func damping(age, period sim.Time) float64 { return math.Exp(-float64(age) / float64(period)) }

func toMillionths(cores float64) float64 { return math.Round(cores*1e6) / 1e6 }
