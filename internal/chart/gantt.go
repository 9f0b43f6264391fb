package chart

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"hash/crc32"
	"slices"

	"makespanner/internal/quantity"
	"makespanner/internal/sim"
)

// An Attempt is one instance's time on one node.
type Attempt struct {
	Job, Task, Node string
	JobID           sim.JobID
	TaskID          sim.TaskID
	NodeID          sim.NodeID
	Instance        int32
	From, To        float64
	CPU, Memory     sim.Amount // of all its slots on the node
	Ending          string
	Master          bool

	selected bool
}

func (a Attempt) interrupted() bool {
	return a.Ending == sim.Preempted.String() || a.Ending == sim.Killed.String() || a.Ending == sim.Lost.String()
}

// maxRectangles, with names of at most maxNameBytes, keeps a Gantt chart under a megabyte.
const (
	maxRectangles = 3000
	maxNameBytes  = 32
)

// A Rectangle is an attempt, or a slice of one, on a Gantt chart.
type Rectangle struct {
	*Attempt
	Low, High float64
}

// Rectangles draws attempts, in a colour for each job.
type Rectangles struct {
	Run      string
	Attempts []Attempt
	Slices   []Rectangle
	Memory   Unit
	// Brims are the heights of the capacities that the slices pass.
	Brims []float64
	// Total, if some attempts are left out, is the usage of all. It is shaded behind them.
	Total []Bucket

	inRange int // attempts, with those left out
}

// ganttChart has a panel for each run, on one time axis.
func ganttChart(ctx context.Context, r Request) (Figure, error) {
	w, empty := r.window()
	if empty != "" {
		return Figure{Empty: empty}, nil
	}
	var f Figure
	var shown, total int
	var leftOut string
	var interrupted, masters, overfull bool
	marks, err := readEach(r.Runs, func(run Run) (Rectangles, error) { return readRectangles(ctx, run, w, maxRectangles/len(r.Runs)) })
	if err != nil {
		return f, err
	}
	for i, run := range r.Runs {
		nodes, mark := newLanes(run), marks[i]
		leftOut = cmp.Or(leftOut, nodes.note())
		shown, total = shown+len(mark.Attempts), total+mark.inRange
		interrupted = interrupted || slices.ContainsFunc(mark.Attempts, Attempt.interrupted)
		masters = masters || slices.ContainsFunc(mark.Attempts, func(a Attempt) bool { return a.Master })
		overfull = overfull || len(mark.Brims) > 0
		p := Panel{X: timeAxis(w), Y: nodes.axis(mark), Marks: []Mark{mark}, Height: min(max(320, 70+40*len(nodes.drawn)), 720), Run: run.ID}
		if len(r.Runs) > 1 {
			p.Legend = []Entry{{Style: run.Style}}
		} else {
			f.Title = "Schedule of " + run.Style.Label
		}
		f.Panels = append(f.Panels, p)
	}
	if total == 0 {
		return Figure{Title: f.Title, Empty: "Nothing ran in this range of time." + leftOut}, nil
	}
	f.Note = "Colours tell jobs apart, or the tasks of a lone job. Heights show what each holds." + leftOut
	if interrupted {
		f.Note += " A bar ends each attempt that was preempted, or lost with its node."
	}
	if masters {
		f.Note += " Application masters are grey."
	}
	if overfull {
		f.Note += " A dotted line is the capacity of a node that holds more than it has."
	}
	if shown < total {
		f.Note += fmt.Sprintf(" This shows %s of the %s placements in range, the longer ones first, so gaps need not be idle. Zoom in to see all.",
			quantity.Count(int64(shown)), quantity.Count(int64(total)))
	}
	return f, nil
}

// readRectangles returns as many attempts as make at most budget slices.
func readRectangles(ctx context.Context, run Run, w Window, budget int) (m Rectangles, err error) {
	nodes := newLanes(run)
	m = Rectangles{Run: run.Style.Label, Memory: run.Unit("memory")}
	if m.Attempts, m.inRange, err = run.Attempts(ctx, w, budget); err != nil {
		return m, err
	}
	for m.Slices, m.Brims = nodes.stack(m.Attempts); len(m.Slices) > budget; m.Slices, m.Brims = nodes.stack(m.Attempts) {
		m.Attempts = longest(m.Attempts, len(m.Attempts)*2/3)
	}
	if len(m.Attempts) < m.inRange && nodes.count == 1 {
		m.Total, err = run.Usage(ctx, nodes.resource, w, maxBuckets)
	}
	return m, err
}

// longest keeps so many attempts, the selected before all others, in their order.
func longest(attempts []Attempt, count int) (kept []Attempt) {
	places := make([]int, len(attempts))
	for i := range places {
		places[i] = i
	}
	slices.SortFunc(places, func(i, j int) int {
		a, b := &attempts[i], &attempts[j]
		switch {
		case a.selected == b.selected:
			return cmp.Or(cmp.Compare(b.To-b.From, a.To-a.From), i-j)
		case a.selected:
			return -1
		}
		return 1
	})
	for _, i := range slices.Sorted(slices.Values(places[:count])) {
		kept = append(kept, attempts[i])
	}
	return kept
}

func (m Rectangles) draw(d *drawing) {
	if len(m.Total) > 0 {
		outline := []point{d.at(m.Total[0].From, 0)}
		for _, b := range m.Total {
			outline = append(outline, d.at(b.From, b.Mean), d.at(b.To, b.Mean))
		}
		d.areas = append(d.areas, area{append(outline, d.at(m.Total[len(m.Total)-1].To, 0)), Style{Color: grey}, 0.2})
	}
	// Within one job, it is the tasks that labels and colours must tell apart.
	oneJob := !slices.ContainsFunc(m.Attempts, func(a Attempt) bool { return a.JobID != m.Attempts[0].JobID })
	bars := line{width: 0.75}
	for _, r := range m.Slices {
		job, task := clip(r.Job), clip(r.Task)
		label, tip, color := job, "Job "+job, blockColor(uint32(r.JobID))
		if r.Master {
			tip += ", application master"
		} else if task != job {
			tip += ", task " + task
		}
		if oneJob {
			label, color = task, blockColor(crc32.ChecksumIEEE([]byte(r.Task)))
		}
		if r.Master {
			color = shade(grey, 0.3)
		}
		tip += fmt.Sprintf("\nFrom %s %s for %s, %s\nOn %s: CPU %s", d.x.label(r.From), d.x.labelUnit(),
			seconds.format(r.To-r.From), r.Ending, clip(r.Node), quantity.Number(r.CPU.Units()))
		if r.Memory > 0 {
			tip += ", memory " + m.Memory.format(r.Memory.Units())
		}
		b := block{low: d.at(max(r.From, d.x.Min), r.Low), high: d.at(min(r.To, d.x.Max), r.High), color: color, tip: tip, job: fmt.Sprint(r.JobID)}
		if b.high.x-b.low.x > (d.x.Max-d.x.Min)/100 {
			b.label = label
		}
		d.blocks = append(d.blocks, b)
		if r.interrupted() && r.To <= d.x.Max {
			bars.paths = append(bars.paths, []point{{b.high.x, b.low.y}, b.high})
		}
	}
	if len(bars.paths) > 0 {
		d.lines = append(d.lines, bars)
	}
	brims := line{style: referenceStyle, width: 1}
	for _, y := range m.Brims {
		brims.paths = append(brims.paths, []point{d.at(d.x.Min, y), d.at(d.x.Max, y)})
	}
	if len(brims.paths) > 0 {
		d.lines = append(d.lines, brims)
	}
}

func (m Rectangles) table(*Panel) (header []string, rows [][]any) {
	for _, a := range m.Attempts {
		rows = append(rows, []any{m.Run, a.Job, a.Task, float64(a.Instance), a.Node, a.From, a.To, a.CPU.Units(), a.Memory.Units(), a.Ending})
	}
	return []string{"run", "job", "task", "instance", "node", "from (s)", "to (s)", "cpu", "memory", "ending"}, rows
}

// blockColor is light enough to bear a dark label, and never the grey of Total.
func blockColor(key uint32) string {
	count := uint32(len(hues))
	return shade(hues[key%count], []float64{0.35, 0.6, 0.48}[key/count%3])
}

// clip shortens a name until JSON holds it in maxNameBytes.
func clip(name string) string {
	for limit := maxNameBytes; ; limit-- {
		name = shorten(name, limit)
		if encoded, _ := json.Marshal(name); len(encoded) <= maxNameBytes { // a string cannot fail
			return name
		}
	}
}
