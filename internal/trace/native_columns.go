package trace

import (
	"slices"
	"strconv"
	"strings"

	"makespanner/internal/quantity"
	"makespanner/internal/sim"
)

const (
	namedResourcePrefix = "res:"
	maxNamedResources   = 64
)

// nativeColumns are the columns of a native CSV file, present or not.
type nativeColumns struct {
	job, task, parents, parentBytes, label *column
	submit, duration, estimate, limit      *column
	cpu, memory, gpu, count, gang          *column
	cpuShare, memoryShare                  *column
	recordedStart, cpuUsed, memoryUsed     *column
	user, queue, priority, deadline        *column
	reservation, masterCPU, masterMemory   *column

	describesJobs bool // the file has a column of jobFacts

	onLabels []labelColumn
	demands  []demandColumn // by resource
	named    []string       // the resources after gpu
}

type demandColumn struct {
	*column
	parse func(string) (sim.Amount, error)
	empty reason
}

// A nativeColumn is a column's name, then other names for it.
type nativeColumn struct {
	place   **column
	numeric bool
	names   []string
}

func (c *nativeColumns) list() []nativeColumn {
	text := func(place **column, names ...string) nativeColumn { return nativeColumn{place, false, names} }
	numeric := func(place **column, names ...string) nativeColumn { return nativeColumn{place, true, names} }
	return []nativeColumn{
		text(&c.job, "job", "workflow", "job_id", "jobid", "workflow_id", "job_name"),
		text(&c.task, "task", "task_id", "taskid", "task_name"),
		text(&c.parents, "parents", "parent", "dependencies", "depends_on"),
		text(&c.parentBytes, "parent_bytes"),
		text(&c.label, "label", "labels"),
		text(&c.user, "user", "user_id"),
		text(&c.queue, "queue"),
		text(&c.reservation, "reservation"),
		numeric(&c.submit, "submit", "submit_time", "arrival", "arrival_time"),
		numeric(&c.duration, "duration", "runtime", "run_time"),
		numeric(&c.estimate, "estimate"),
		numeric(&c.limit, "limit", "time_limit"),
		numeric(&c.cpu, "cpu", "cpus", "cores"),
		numeric(&c.memory, "memory", "mem"),
		numeric(&c.gpu, "gpu", "gpus"),
		numeric(&c.cpuShare, "cpu_share"),
		numeric(&c.memoryShare, "memory_share"),
		numeric(&c.count, "count", "instances"),
		numeric(&c.gang, "gang"),
		numeric(&c.priority, "priority"),
		numeric(&c.deadline, "deadline"),
		numeric(&c.recordedStart, "recorded_start"),
		numeric(&c.cpuUsed, "cpu_used"),
		numeric(&c.memoryUsed, "memory_used"),
		numeric(&c.masterCPU, "am_cpu"),
		numeric(&c.masterMemory, "am_memory"),
	}
}

func nativeHeader(head string) header {
	columns := new(nativeColumns).list()
	return findHeader(head, func(name string) bool {
		return strings.HasPrefix(name, namedResourcePrefix) || isLabelDuration(name) ||
			slices.ContainsFunc(columns, func(c nativeColumn) bool { return slices.Contains(c.names, name) })
	})
}

// detectNative accepts a header that lacks something, so that reading can say what.
func detectNative(head string) bool {
	h := nativeHeader(head)
	return (h.known >= 2 || h.known == 1 && h.line == 1) && !listsNodes(head, h)
}

// bind finds the columns in the table.
func (c *nativeColumns) bind(t *table) {
	var numeric []*column
	for _, spec := range c.list() {
		if *spec.place = t.take(spec.names...); spec.numeric {
			numeric = append(numeric, *spec.place)
		}
	}
	c.describesJobs = slices.ContainsFunc([]*column{c.user, c.queue, c.priority, c.deadline, c.reservation, c.masterCPU, c.masterMemory}, (*column).present)
	c.onLabels = takeLabelColumns(t)
	for _, on := range c.onLabels {
		numeric = append(numeric, on.column)
	}
	c.addDemand(t, "cpu", c.cpu, c.cpuShare, quantity.ParseCores)
	c.addDemand(t, "memory", c.memory, c.memoryShare, quantity.ParseMemory)
	c.addDemand(t, "gpu", c.gpu, &column{}, sim.ParseAmount)
	var namedColumns []*column
	for _, found := range t.columns {
		if !strings.HasPrefix(found.name, namedResourcePrefix) {
			continue
		}
		_, name, _ := strings.Cut(strings.ToLower(found.title), ":")
		name, _, _ = strings.Cut(name, "(")
		if name = strings.TrimSpace(name); slices.Contains([]string{"", "cpu", "memory", "gpu"}, name) {
			t.fail(&found, "res: must be followed by the name of a resource other than cpu, memory and gpu")
		}
		if len(c.named) == maxNamedResources {
			t.fail(&found, "a trace may have at most "+strconv.Itoa(maxNamedResources)+" named resources")
			break
		}
		resource := t.take(found.name)
		c.named, namedColumns = append(c.named, name), append(namedColumns, resource)
		c.addDemand(t, name, resource, &column{}, sim.ParseAmount)
	}
	c.require(t)
	t.readUnitsRow(c.anyDuration())
	// These are counted, whatever their titles say in brackets.
	for _, counted := range append(namedColumns, c.gpu, c.count, c.priority) {
		counted.unit = ""
	}
	t.learnNotation(append(numeric, namedColumns...)...)
	t.noteUnread()
}

// newBuilder starts a workload with the file's resources.
func (c *nativeColumns) newBuilder() *sim.Builder {
	b := sim.NewBuilder(c.named...)
	for resource, share := range []*column{sim.CPU: c.cpuShare, sim.Memory: c.memoryShare} {
		if share.present() {
			b.UseShares(resource)
		}
	}
	return b
}

// addDemand adds the next resource, which a file gives as amounts or as shares.
func (c *nativeColumns) addDemand(t *table, name string, amount, share *column, parse func(string) (sim.Amount, error)) {
	demand := demandColumn{amount, parse, reason{"no-" + name, "no " + name + ", taken as 0"}}
	if share.present() {
		if amount.present() {
			t.fail(share, "the file also has "+amount.title+"; keep one of the two")
		}
		demand.column, demand.parse = share, quantity.ParsePercent
	}
	c.demands = append(c.demands, demand)
}

func (c *nativeColumns) require(t *table) {
	if !c.anyDuration().present() {
		t.fail(c.duration, "the header has no such column; add one with each task's run time in seconds")
	}
	if !slices.ContainsFunc(c.demands, func(d demandColumn) bool { return d.present() }) {
		t.fail(&column{}, "the header has no demand; add a column cpu, memory, gpu or res:NAME")
	}
}
