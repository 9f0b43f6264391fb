package store

import (
	"strings"

	"makespanner/internal/sim"
)

// A Gantt chart draws the longest placements, and each needs a page of four tables. In a large file that is
// not in the system's cache, those reads take most of the wait. So it has a copy with all of them side by side.
const longestSchema = `CREATE TABLE longest ( -- a copy, for the Gantt chart, of the placements of the highest magnitudes
    magnitude INTEGER, start_us INTEGER, id INTEGER, end_us INTEGER,
    job TEXT, task TEXT, node TEXT, instance INTEGER, slots INTEGER, device INTEGER, ending TEXT,
    job_id INTEGER, task_id INTEGER, node_id INTEGER, master INTEGER, cpu INTEGER, memory INTEGER, gpu INTEGER,
    PRIMARY KEY (magnitude, start_us, id)
) WITHOUT ROWID;`

var longestColumns = strings.Fields(`magnitude start_us id end_us job task node instance slots device ending
	job_id task_id node_id master cpu memory gpu`)

// writeLongest copies as many whole magnitudes as there is room for, and returns the least of them.
func (w *writer) writeLongest(p *sim.Problem, placements []sim.Placement, magnitudes []uint8) (least int) {
	var counts [topMagnitude + 2]int
	for _, m := range magnitudes {
		counts[m]++
	}
	least = len(counts)
	for room := shortcutSizes.longest; least > 1 && counts[least-1] <= room; least-- {
		room -= counts[least-1]
	}
	rows := w.Tree("longest", longestColumns...)
	for i := range inIndexOrder(magnitudes, least) {
		placed := &placements[i]
		task, slots := &p.Tasks[placed.Task], int64(placed.Slots)
		demand := p.Demand(task.Shape)
		rows.Add(int64(magnitudes[i]), int64(placed.Start), rowID(i), int64(placed.End),
			p.JobName(task.Job), p.TaskName(placed.Task), p.NodeName(placed.Node), int64(placed.Instance), slots, int64(placed.Device), placed.Ending.String(),
			rowID(task.Job), rowID(placed.Task), rowID(placed.Node), flag(p.IsMaster(placed.Task)),
			slots*int64(demand[sim.CPU]), slots*int64(demand[sim.Memory]), slots*int64(demand[sim.GPU]))
	}
	return least
}
