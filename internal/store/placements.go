package store

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"makespanner/internal/sheet"
	"makespanner/internal/sim"
)

// magnitude is the number of digits in a placement's length. It is indexed with
// the start, so that those which overlap a window are found by a range for each
// magnitude: one of d digits began less than 10^d microseconds before.
const (
	magnitude    = "length(end_us - start_us)"
	topMagnitude = 18 // of sim.MaxTime
)

const (
	placementColumns = `jobs.name, tasks.name, nodes.name, instance, slots, coalesce(device, 0), p.start_us, p.end_us, ending`
	placementJoins   = ` p CROSS JOIN tasks ON tasks.id = task_id CROSS JOIN jobs ON jobs.id = job_id CROSS JOIN nodes ON nodes.id = node_id`
)

func placementFields(p *sheet.Placement) []any {
	return []any{&p.Job, &p.Task, &p.Node, &p.Instance, &p.Slots, &p.Device, (*int64)(&p.Start), (*int64)(&p.End), &p.Ending}
}

// Schedule returns every placement, to be written before the file is closed.
func (r *Result) Schedule(ctx context.Context) sheet.Schedule {
	return sheet.Schedule(each(ctx, r.db, func(row scanner) (p sheet.Placement, err error) {
		err = row.Scan(placementFields(&p)...)
		return p, err
	}, `SELECT `+placementColumns+` FROM placements`+placementJoins+` ORDER BY p.id`))
}

// A Placement is a row of the schedule, with what a Gantt chart needs besides.
type Placement struct {
	sheet.Placement
	JobID  sim.JobID
	TaskID sim.TaskID
	NodeID sim.NodeID
	Master bool
	// CPU, Memory and GPU are what all its slots hold together.
	CPU, Memory, GPU sim.Amount

	id int64
}

func scanPlacement(row scanner) (p Placement, err error) {
	err = row.Scan(append(placementFields(&p.Placement), &p.id, &p.JobID, &p.TaskID, &p.NodeID, &p.Master, &p.CPU, &p.Memory, &p.GPU)...)
	return p, err
}

func held(resource int) string {
	return fmt.Sprintf("slots * coalesce((SELECT amount FROM demands WHERE shape = tasks.shape AND resource_id = %d), 0)", rowID(resource))
}

// placementQueries returns the clauses that find the placements of a magnitude in a window, and the query for a sample of them.
func (r *Result) placementQueries(digits int) (overlapping, sampling string) {
	const inWindow = ` = ?1 AND start_us BETWEEN ?2 AND ?3 AND (start_us >= ?4 OR end_us > ?4)`
	// Multiples of the golden ratio spread evenly over any run of ids, and fall in step with no pattern of nodes.
	const sampled = ` AND id * 2654435769 % 4294967296 < ?5 LIMIT ?6`
	if digits >= r.longest {
		overlapping = ` FROM longest WHERE magnitude` + inWindow
		return overlapping, `SELECT job, task, node, instance, slots, device, start_us, end_us, ending,
			id, job_id - 1, task_id - 1, node_id - 1, master, cpu, memory, gpu` + overlapping + sampled
	}
	overlapping = ` FROM placements WHERE ` + r.lanes.condition() + ` AND ` + magnitude + inWindow
	return overlapping, `SELECT ` + placementColumns + `, p.id, job_id - 1, task_id - 1, node_id - 1, master, ` +
		held(sim.CPU) + `, ` + held(sim.Memory) + `, ` + held(sim.GPU) + ` FROM (SELECT *` + overlapping + sampled + `)` + placementJoins
}

// Placements returns those on the Lanes that start within the window or run into it, in
// order of starting, and how many they are. Of more than limit it returns the
// longest, by powers of ten; of the last power that has room, an even sample.
func (r *Result) Placements(ctx context.Context, window Window, limit int) (shown []Placement, total int, err error) {
	window = Window{max(window.From, r.From), min(window.To, r.To)}
	if window.From > window.To {
		return nil, 0, nil
	}
	// Those that start in the window are counted by bisecting, unless they are a sample; the rest, by the index.
	uncounted := window.To
	if !r.lanes.sampled() {
		before, err := r.countBefore(ctx, r.placements, "start_us", window.From)
		if err != nil {
			return nil, 0, err
		}
		if total, err = r.countBefore(ctx, r.placements, "start_us", window.To+1); err != nil {
			return nil, 0, err
		}
		total, uncounted = total-before, window.From-1
	}

	room := limit
	for digits := topMagnitude; digits > 0; digits-- {
		overlapping, sampling := r.placementQueries(digits)
		earliest := window.From - sim.Time(math.Pow10(digits))
		count := func(latest sim.Time) (n int, err error) {
			err = r.db.QueryRowContext(ctx, `SELECT count(*)`+overlapping, digits, earliest, latest, window.From).Scan(&n)
			return n, err
		}
		more, err := count(uncounted)
		if err != nil {
			return nil, 0, err
		}
		if total += more; room <= 0 {
			continue
		}
		found := more
		if uncounted != window.To {
			if found, err = count(window.To); err != nil {
				return nil, 0, err
			}
		}
		if found == 0 {
			continue
		}
		sample, err := all(ctx, r.db, scanPlacement, sampling,
			digits, earliest, window.To, window.From, int64(min(room, found))<<32/int64(found), room)
		if err != nil {
			return nil, 0, err
		}
		shown, room = append(shown, sample...), room-found
	}
	slices.SortFunc(shown, func(a, b Placement) int { return cmp.Compare(a.id, b.id) })
	return shown, total, nil
}
