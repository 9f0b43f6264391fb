// Package monitor looks at a replayed run node by node, as an operator looks at a cluster.
package monitor

import (
	"fmt"
	"hash/crc32"
	"math"

	"makespanner/internal/analysis"
	"makespanner/internal/quantity"
	"makespanner/internal/sim"
)

// PageSize is how many nodes a Frame details.
const PageSize = 24

// playingTime is about how many seconds a run takes to play at its own speed.
const playingTime = 120

// A View is what the monitor's controls are set to.
type View struct {
	At    sim.Time
	Nodes []sim.NodeID
	Page  int // from 1; one past the end means the last
	// Speed is seconds of the run in a real one, or 0 for one that suits the run.
	// Samples are as far apart as the run moves in one Refresh.
	Speed   float64
	Refresh sim.Time
	History int
	// Reset is when the counters were zeroed. It has no effect on an earlier time.
	Reset                 sim.Maybe[sim.Time]
	Load, Memory, Network bool
}

// A Frame is all that the monitor shows at one cursor. Times are seconds since the first submit.
type Frame struct {
	At    float64 `json:"at"`
	Clock string  `json:"clock"` // At on the trace's own clock
	Span  float64 `json:"span"`
	Live  bool    `json:"live"`
	Speed float64 `json:"speed"`
	Step  float64 `json:"step"`

	Chosen int `json:"chosen"`
	// Checksum changes when other nodes are chosen.
	Checksum uint32 `json:"checksum"`
	Page     int    `json:"page"`
	Pages    int    `json:"pages"`

	Loads   []Load `json:"loads,omitempty"`
	Memory  *Table `json:"memory,omitempty"`
	Network *Table `json:"network,omitempty"`
	Report  *Table `json:"report"`
	// Captions say in words what the displays cover.
	Captions map[string]string `json:"captions"`
}

// Frame returns what the view shows of the replay.
func (v View) Frame(r *analysis.Replay) Frame {
	x := IndexOf(r)
	f := Frame{
		At: (v.At - x.Begin).Seconds(), Clock: v.At.String(), Span: max(r.Until-x.Begin, 0).Seconds(), Live: r.Live, Speed: v.Speed,
		Chosen: len(v.Nodes), Checksum: crc32.ChecksumIEEE(fmt.Append(nil, v.Nodes)), Pages: max((len(v.Nodes)+PageSize-1)/PageSize, 1),
	}
	if f.Speed == 0 {
		f.Speed = speedFor(f.Span)
	}
	step := max(sim.Time(math.Round(f.Speed*float64(v.Refresh))), sim.Microsecond)
	f.Step, f.Page = step.Seconds(), min(v.Page, f.Pages)
	page := Page{(f.Page - 1) * PageSize, min(f.Page*PageSize, len(v.Nodes))}

	report := ReportAt(r, v.At, v.Nodes)
	f.Report = report.table(page)
	f.Captions = map[string]string{
		"time":  quantity.Duration(f.At) + " of " + quantity.Duration(f.Span),
		"nodes": quantity.Count(int64(f.Chosen)) + " of " + quantity.Count(int64(len(r.Problem.Nodes))) + " chosen",
		"page":  fmt.Sprintf("Nodes %s to %s", quantity.Count(int64(min(page.From+1, page.To))), quantity.Count(int64(page.To))),
		"load":  fmt.Sprintf("Last %s, a sample every %s", quantity.Duration(f.Step*float64(v.History-1)), quantity.Duration(f.Step)),
		"total": "Total nodes: " + quantity.Count(int64(f.Chosen)),
		"basis": report.Basis() + " By node, it includes the node's own overhead, if the cluster gives one.",
	}
	if v.Load {
		f.Loads = x.Loads(v.Nodes[page.From:page.To], v.At, step, v.History)
	}
	if v.Memory {
		memories := make([]Memory, len(v.Nodes))
		for i, node := range v.Nodes {
			memories[i] = report.Nodes[i].memory(r.Problem.NodeName(node))
		}
		f.Memory = MemoryTable(memories, page)
	}
	if v.Network {
		f.Network, f.Captions["network"] = v.network(r, page)
	}
	return f
}

func (v View) network(r *analysis.Replay, page Page) (table *Table, caption string) {
	after, caption := -sim.Never, "Counted from the start."
	if v.Reset.Known && v.Reset.Value <= v.At {
		after = v.Reset.Value
		caption = "Counted from the reset at " + quantity.Duration((after - IndexOf(r).Begin).Seconds()) + "."
	}
	if IndexOf(r).Edges == 0 {
		caption = "No task of this trace waits for another, so nothing passes between nodes."
	}
	network, traffic := NetworkOf(r), make([]Traffic, len(v.Nodes))
	for i, node := range v.Nodes {
		traffic[i] = network.Traffic(node, after, v.At)
	}
	return NetworkTable(traffic, page), caption
}

// speedFor returns 1, 2 or 5 times a power of ten, so that it seldom changes while a run grows.
func speedFor(span float64) float64 {
	return quantity.RoundStep(max(span/playingTime, 0.001))
}
