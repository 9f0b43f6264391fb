package store

import (
	_ "embed" // for the schema
	"fmt"
	"math"
	"slices"
	"strings"

	"makespanner/internal/policy/yarn"
	"makespanner/internal/sim"
)

//go:embed queues.sql
var queuesSchema string

// sampleColumns are in the order of sampleFields.
const sampleColumns = `used_memory, used_vcores, reserved_memory, reserved_vcores, pending_memory, pending_vcores,
	guaranteed_memory, guaranteed_vcores, maximum_memory, maximum_vcores, ideal_memory, ideal_vcores`

func sampleFields(s *yarn.Sample) [12]*int64 {
	return [...]*int64{
		&s.Used.Memory, &s.Used.Cores, &s.Reserved.Memory, &s.Reserved.Cores, &s.Pending.Memory, &s.Pending.Cores,
		&s.Guaranteed.Memory, &s.Guaranteed.Cores, &s.Maximum.Memory, &s.Maximum.Cores, &s.Ideal.Memory, &s.Ideal.Cores,
	}
}

// measureUnit is how many parts of a yarn.Measure's unit rollups count in.
const measureUnit = 1000

func measured(log *yarn.Log, m yarn.Measure, s *yarn.Sample) int64 {
	return int64(math.Round(min(log.Measure(m, s)*measureUnit, 1<<62)))
}

// queueSeries names a measure in rollups.
func queueSeries(queue, partition int, m yarn.Measure) string {
	return fmt.Sprintf("%d/%d/%s", rowID(queue), rowID(partition), m)
}

func (w *writer) writeQueues(log *yarn.Log, run Window) {
	rows := w.Tree("partitions", "label", "nodes", "memory", "vcores")
	for _, p := range log.Partitions {
		rows.Add(p.Label, int64(p.Nodes), p.Total.Memory, p.Total.Cores)
	}
	rows = w.Tree("queues", "path", "parent_id")
	for _, q := range log.Queues {
		rows.Add(q.Path, orNull(rowID(q.Parent)))
	}
	w.writeQueueSteps(log, run)

	rows = w.Tree("preemptions", "at_us", "queue_id", "job_id", "memory", "vcores", "killed")
	for _, p := range log.Preemptions {
		rows.Add(int64(p.At), rowID(p.Queue), rowID(p.Job), p.Size.Memory, p.Size.Cores, flag(p.Killed))
	}
	w.indexPreemptions(log)
	w.writePlans(log.Plans)
}

func (w *writer) indexPreemptions(log *yarn.Log) {
	keys := make([][3]int64, len(log.Preemptions))
	for i, p := range log.Preemptions {
		keys[i] = [3]int64{rowID(p.Queue), int64(p.At), rowID(i)}
	}
	slices.SortFunc(keys, func(a, b [3]int64) int { return slices.Compare(a[:], b[:]) })
	rows := w.Tree("preemptions_by_queue", "queue_id", "at_us", "rowid")
	for _, key := range keys {
		rows.Add(key[0], key[1], key[2])
	}
}

// histories returns the samples of each queue in each partition. Each history begins
// at start, and has only the last sample of an instant.
func histories(log *yarn.Log, start sim.Time) [][]*yarn.Sample {
	all := make([][]*yarn.Sample, len(log.Queues)*len(log.Partitions))
	for i := range log.Samples {
		s := &log.Samples[i]
		own := &all[int(s.Queue)*len(log.Partitions)+int(s.Partition)]
		if *own == nil {
			*own = []*yarn.Sample{{At: start, Queue: s.Queue, Partition: s.Partition}}
		}
		if last := &(*own)[len(*own)-1]; (*last).At >= s.At {
			*last = s
		} else {
			*own = append(*own, s)
		}
	}
	return all
}

func (w *writer) writeQueueSteps(log *yarn.Log, run Window) {
	columns := strings.Fields(strings.ReplaceAll("queue_id, partition_id, start_us, end_us, "+sampleColumns, ",", ""))
	rows, series := w.Tree("queue_steps", columns...), make([][][]any, len(log.Partitions))
	row, written := make([]int64, len(columns)), 0
	for _, history := range histories(log, run.From) {
		if history == nil {
			continue
		}
		queue, partition := int(history[0].Queue), int(history[0].Partition)
		steps, busy := &sim.Steps{Start: run.From, End: make([]sim.Time, len(history))}, 0.0
		row[0], row[1] = rowID(queue), rowID(partition)
		for i, s := range history {
			if steps.End[i] = max(run.To, s.At); i+1 < len(history) {
				steps.End[i] = history[i+1].At
			}
			row[2], row[3] = int64(s.At), int64(steps.End[i])
			for j, field := range sampleFields(s) {
				row[4+j] = *field
			}
			rows.AddIntegers(row)
			busy += float64(log.Measure(yarn.AbsoluteUsed, s) * (steps.End[i] - s.At).Seconds())
		}
		series[partition] = append(series[partition], []any{row[1], row[0], rowID(written), int64(len(history)), busy})
		written += len(history)
		for _, m := range yarn.Measures {
			w.rollUp(queueSeries(queue, partition, m), steps, func(i int) int64 { return measured(log, m, history[i]) })
		}
	}
	rows = w.Tree("queue_series", "partition_id", "queue_id", "first_id", "steps", "busy")
	for _, row := range slices.Concat(series...) {
		rows.Add(row...)
	}
}

func (w *writer) writePlans(plans []yarn.Planned) {
	rows := w.Tree("reservations", "name", "user", "queue", "refusal")
	blocks := w.Tree("reservation_blocks", "reservation_id", "start_us", "end_us", "memory", "vcores")
	for i, plan := range plans {
		rows.Add(plan.Name, plan.User, plan.Queue, orNull(plan.Refusal))
		for _, b := range plan.Blocks {
			blocks.Add(rowID(i), int64(b.From), int64(b.To), b.Amount.Memory, b.Amount.Cores)
		}
	}
}
