package trace

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"makespanner/internal/cluster"
	"makespanner/internal/limits"
	"makespanner/internal/quantity"
	"makespanner/internal/sim"
)

const (
	sinfoCommand = `sinfo -N -o "%N %P %T %c %m %G %f"`
	// sinfoMostMentions of each node that a cluster may have bounds the work on rows that each name very many.
	sinfoMostMentions = 10
)

var (
	sinfoNoNodes = reason{"no-nodes", "a partition without nodes"}
	sinfoOut     = reason{"out-of-service", "a row of nodes that are down, drained, failing or not yet installed"}
	sinfoNoCores = reason{"no-cpus", "no CPUS column, so one core a node"}
	sinfoNoSize  = reason{"no-memory", "no MEMORY column, so unlimited memory"}
	sinfoAtLeast = reason{"at-least", "an amount such as 32+, the least among unlike nodes, taken for them all; sinfo -N gives each its own"}

	sinfoOutOfService = regexp.MustCompile(`(?i)^(down|drain|drng|fail|fut|inval)`)
	sinfoBanner       = regexp.MustCompile("^(CLUSTER: |#|```|(Mon|Tue|Wed|Thu|Fri|Sat|Sun) [A-Z][a-z]{2} )")
	sinfoTitles       = strings.Fields(`NODELIST HOSTNAMES NODES NODES(A/I) NODES(A/I/O/T) PARTITION AVAIL STATE TIMELIMIT CPUS CPUS(A/I/O/T)
		S:C:T SOCKETS CORES THREADS MEMORY FREE_MEM TMP_DISK WEIGHT GRES AVAIL_FE AVAIL_FEATURES ACTIVE_FEATURES FEATURES REASON CPU_LOAD`)
)

// A sinfoHeader names the columns, which sinfo separates by blanks or by what its format string has.
type sinfoHeader struct {
	line      int
	separator rune // 0 for blanks
	titles    []string
}

func findSinfoHeader(head string) (h sinfoHeader, found bool) {
	lines := headLines(head)
	for i, text := range lines[:min(len(lines), layoutLines)] {
		h = sinfoHeader{line: i + 1}
		if at := strings.IndexAny(text, "|;,"); at >= 0 {
			h.separator = rune(text[at])
		}
		h.titles = h.split(strings.ToUpper(text))
		has := func(title string) bool { return slices.Contains(h.titles, title) }
		allKnown := !slices.ContainsFunc(h.titles, func(title string) bool { return !slices.Contains(sinfoTitles, title) })
		named, asPrinted := has("NODELIST") || has("HOSTNAMES"), text == strings.ToUpper(text)
		counted := has("NODES") || has("NODES(A/I/O/T)")
		if len(h.titles) > 1 && !slices.ContainsFunc(h.titles, titleOfJobs.MatchString) && (named && (allKnown || asPrinted) || counted && allKnown && asPrinted) {
			return h, true
		}
	}
	return h, false
}

func (h *sinfoHeader) split(text string) []string {
	if h.separator == 0 {
		return strings.Fields(text)
	}
	cells := cluster.SplitOutsideBrackets(strings.TrimRight(text, " \r"+string(h.separator)), h.separator)
	for i := range cells {
		cells[i] = strings.Trim(cells[i], "\" \t")
	}
	return cells
}

func detectSinfo(head string) bool {
	_, found := findSinfoHeader(head)
	return found
}

type sinfoReader struct {
	sinfoHeader
	*nodeList
	unnamed  sim.Cluster
	mentions int

	row   line
	cells []string
	err   error
}

func readSinfo(in *input) (sim.Cluster, error) {
	r := sinfoReader{nodeList: newNodeList(in)}
	r.sinfoHeader, _ = findSinfoHeader(in.head)
	for l, err := range in.lines() {
		if err != nil {
			return sim.Cluster{}, err
		}
		r.row, r.cells = l, r.split(l.text)
		if l.number <= r.line || sinfoBanner.MatchString(l.text) || strings.Join(r.cells, "") == "" || slices.EqualFunc(r.cells, r.titles, strings.EqualFold) {
			continue
		}
		if r.readRow(); r.err != nil {
			return sim.Cluster{}, r.err
		}
	}
	in.report.note("A node's partitions, features and GPU types are its labels.")
	if !slices.Contains(r.titles, "GRES") {
		in.report.note("This output has no GRES column, so the nodes have no GPUs. For cores, memory and GPUs, run %s.", sinfoCommand)
	}
	if slices.Contains(r.titles, "AVAIL_FE") {
		in.report.note("sinfo -N -l cuts features short, so they are left out. It also cuts memory to six digits: check any node of 1,000,000 MB or more.")
	}
	if len(r.unnamed.Groups) > 0 {
		in.report.note("This output names no nodes, so one that is in several partitions counts several times. To avoid that, run %s.", sinfoCommand)
		return r.unnamed, nil
	}
	return r.cluster()
}

func (r *sinfoReader) fail(title, problem string) {
	if r.err == nil {
		r.err = &Error{Line: r.row.number, Column: title, Reason: problem}
	}
}

// text returns the row's cell under a title, or "" if there is none.
func (r *sinfoReader) text(title string) string {
	if i := slices.Index(r.titles, title); i >= 0 && i < len(r.cells) && r.cells[i] != "(null)" {
		return r.cells[i]
	}
	return ""
}

// amount reads a cell, or the total in "allocated/idle/other/total". It is 0 if there is none.
func (r *sinfoReader) amount(title string, parse func(string) (sim.Amount, error)) sim.Amount {
	text := r.text(title)
	if text == "" {
		return 0
	}
	number, isLeast := strings.CutSuffix(text[strings.LastIndex(text, "/")+1:], "+")
	if isLeast {
		r.report.assume(sinfoAtLeast, r.row.number)
	}
	amount, err := parse(number)
	if err != nil {
		r.fail(title, quote(text)+" "+err.Error())
	}
	return amount
}

// fitCells gives a REASON all its words, and checks that no cell is missing.
func (r *sinfoReader) fitCells() {
	at, surplus := slices.Index(r.titles, "REASON"), len(r.cells)-len(r.titles)
	switch {
	case at >= 0 && surplus > 0:
		r.cells = slices.Delete(r.cells, at, at+surplus)
	case surplus != 0 && (surplus != -1 || at != len(r.cells)):
		r.fail("", fmt.Sprintf("the row has %d values, but the header has %d; it may be truncated, or a value may contain the separator", len(r.cells), len(r.titles)))
	}
}

func (r *sinfoReader) readRow() {
	r.report.Records++
	if r.text("NODES") == "0" || r.text("NODES(A/I/O/T)") == "0/0/0/0" {
		r.report.skip(sinfoNoNodes, r.row.number)
		return
	}
	if r.fitCells(); sinfoOutOfService.MatchString(r.text("STATE")) {
		r.report.skip(sinfoOut, r.row.number)
		return
	}
	hosts, count := r.hosts()
	group := r.group(count)
	if r.err == nil && hosts == nil {
		r.err = addGroup(&r.unnamed, group, r.row.number)
	}
	for i := 0; r.err == nil && i < len(hosts); i++ {
		var node *listedNode
		if node, r.err = r.named(hosts[i], r.row.number); r.err == nil {
			node.labels = labelSet(append(node.labels, group.Labels...))
			// Each partition's row gives a lower bound, so the largest is the best.
			for name, amount := range group.Capacity {
				if known, has := node.capacity[name]; !has || amount > known {
					node.capacity[name] = amount
				}
			}
		}
	}
}

// hosts returns the row's nodes, which it may count without naming.
func (r *sinfoReader) hosts() (names []string, count int) {
	count = int(cmp.Or(r.amount("NODES", sim.ParseAmount), r.amount("NODES(A/I/O/T)", sim.ParseAmount)) / sim.Unit)
	title := "NODELIST"
	if !slices.Contains(r.titles, title) {
		title = "HOSTNAMES"
	}
	if !slices.Contains(r.titles, title) {
		return nil, count
	}
	names, err := cluster.ExpandHostlist(r.text(title))
	if errors.Is(err, cluster.ErrHostlist) {
		err = fmt.Errorf("%w; if sinfo cut it short, give %%N no width", err)
	}
	switch r.mentions += len(names); {
	case err != nil:
		r.fail(title, quote(r.text(title))+" "+err.Error())
	case count != 0 && count != len(names):
		r.fail(title, fmt.Sprintf("%s names %d nodes, but the row counts %d; if sinfo cut it short, give %%N no width", quote(r.text(title)), len(names), count))
	case r.mentions > sinfoMostMentions*limits.Nodes.Int():
		r.err = tooManyNodes(r.row.number)
	}
	return names, len(names)
}

func (r *sinfoReader) group(nodes int) sim.NodeGroup {
	group := sim.NodeGroup{Nodes: nodes, Capacity: map[string]sim.Amount{"cpu": r.cores(nodes)}}
	if r.text("MEMORY") != "" {
		group.Capacity["memory"] = r.amount("MEMORY", quantity.ParseMemory)
	} else {
		r.report.assume(sinfoNoSize, r.row.number)
	}
	features := cmp.Or(r.text("AVAIL_FEATURES"), r.text("FEATURES"), r.text("ACTIVE_FEATURES"))
	group.Labels = append(strings.Split(features, ","), strings.TrimSuffix(r.text("PARTITION"), "*"))
	if gres := r.text("GRES"); gres != "" {
		for _, entry := range cluster.SplitOutsideBrackets(gres, ',') {
			r.addGres(&group, entry)
		}
	}
	group.Labels = labelSet(group.Labels)
	return group
}

func (r *sinfoReader) cores(nodes int) sim.Amount {
	const total = "CPUS(A/I/O/T)" // of all the row's nodes
	switch {
	case r.text("CPUS") != "":
		return r.amount("CPUS", sim.ParseAmount)
	case r.text(total) != "" && nodes > 0:
		all := r.amount(total, sim.ParseAmount)
		if all%(sim.Amount(nodes)*sim.Unit) != 0 {
			r.fail(total, "the row's nodes differ in size; list each with "+sinfoCommand)
		}
		return all / sim.Amount(nodes)
	}
	parts := cmp.Or(r.text("S:C:T"), r.text("SOCKETS")+":"+r.text("CORES")+":"+cmp.Or(r.text("THREADS"), "1"))
	var sockets, cores, threads int16
	if _, err := fmt.Sscanf(strings.ReplaceAll(parts, "+", ""), "%d:%d:%d", &sockets, &cores, &threads); err != nil {
		r.report.assume(sinfoNoCores, r.row.number)
		return sim.Unit
	}
	if strings.Contains(parts, "+") {
		r.report.assume(sinfoAtLeast, r.row.number)
	}
	return sim.Amount(sockets) * sim.Amount(cores) * sim.Amount(threads) * sim.Unit
}

// addGres reads name[:type][:no_consume]:count, and passes over the sockets in brackets after it.
func (r *sinfoReader) addGres(group *sim.NodeGroup, entry string) {
	bare, _, _ := strings.Cut(entry, "(")
	parts := strings.Split(bare, ":")
	name, last := strings.ToLower(parts[0]), parts[len(parts)-1]
	if len(parts) == 1 {
		last = "1"
	}
	count, err := quantity.ParseBytes(last) // K, M and G multiply by 1,024 here too
	if err != nil || name == "" {
		r.fail("GRES", quote(entry)+" is not of the form gpu:4 or gpu:a100:4; if sinfo cut it short, give %G no width")
		return
	}
	if name == "gpu" && len(parts) > 2 && parts[1] != "no_consume" {
		group.Labels = append(group.Labels, parts[1])
	}
	// What nothing uses up needs no count, and one in bytes would overflow the cluster's total.
	const mostCounted = 1 << 20
	if slices.Contains(parts, "no_consume") || count > mostCounted {
		r.report.note("The generic resource %s is left out.", strconv.Quote(name))
		return
	}
	group.Capacity[name] += sim.Amount(count) * sim.Unit
}
