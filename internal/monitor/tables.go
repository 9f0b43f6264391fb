package monitor

import (
	"cmp"
	"math"
	"strconv"
	"strings"

	"makespanner/internal/quantity"
	"makespanner/internal/sim"
)

// A Table is text, ready to show. The first column names the rows.
type Table struct {
	Columns []Column   `json:"columns"`
	Rows    [][]string `json:"rows"`
	// Total is a last row, if the table has one.
	Total []string `json:"total,omitempty"`
}

// A Column has a key by which an address can choose it.
type Column struct {
	Key    string `json:"key"`
	Title  string `json:"title"`
	Number bool   `json:"number"`
}

// Retitled gives some of the columns other titles, by key, and returns the table.
func (t *Table) Retitled(titles map[string]string) *Table {
	for i, column := range t.Columns {
		t.Columns[i].Title = cmp.Or(titles[column.Key], column.Title)
	}
	return t
}

var nodeColumn = Column{"node", "Node", false}

// A Page is a range of a list.
type Page struct{ From, To int }

// tabulate has a row for each machine on the page, and the total if there are several in all.
func tabulate[T any](columns []Column, machines []T, page Page, total T, row func(T) []string) *Table {
	t := &Table{Columns: columns, Rows: [][]string{}}
	for _, machine := range machines[page.From:page.To] {
		t.Rows = append(t.Rows, row(machine))
	}
	if len(machines) > 1 {
		t.Total = row(total)
	}
	return t
}

func allOf(machines int) string { return "All " + quantity.Count(int64(machines)) }

// Memory is a machine's memory in MiB. Its Total is infinite if it has no limit.
type Memory struct {
	Name                   string
	Total, Allocated, Used float64
}

// MemoryTable shows a page of the machines, and the sum of all.
func MemoryTable(machines []Memory, page Page) *Table {
	total := Memory{Name: allOf(len(machines))}
	for _, m := range machines {
		total.Total, total.Allocated, total.Used = total.Total+m.Total, total.Allocated+m.Allocated, total.Used+m.Used
	}
	columns := []Column{
		nodeColumn, {"total", "Total", true}, {"allocated", "Allocated", true}, {"free", "Free", true},
		{"used", "Used", true}, {"share", "Used (%)", true},
	}
	return tabulate(columns, machines, page, total, func(m Memory) []string {
		if math.IsInf(m.Total, 1) {
			return []string{m.Name, "unlimited", quantity.Memory(m.Allocated), "unlimited", quantity.Memory(m.Used), quantity.Percent(math.NaN())}
		}
		return []string{
			m.Name, quantity.Memory(m.Total), quantity.Memory(m.Allocated), quantity.Memory(max(m.Total-m.Allocated, 0)),
			quantity.Memory(m.Used), quantity.Percent(m.Used / m.Total),
		}
	})
}

// NetworkTable shows a page of the machines, and the sum of all.
func NetworkTable(machines []Traffic, page Page) *Table {
	total := Traffic{Name: allOf(len(machines))}
	for _, m := range machines {
		total.In.add(m.In)
		total.Out.add(m.Out)
	}
	columns := []Column{
		nodeColumn, {"bytes-in", "Bytes in", true}, {"bytes-out", "Bytes out", true},
		{"transfers-in", "Transfers in", true}, {"transfers-out", "Transfers out", true},
	}
	return tabulate(columns, machines, page, total, func(m Traffic) []string {
		return []string{m.Name, m.In.size(), m.Out.size(), quantity.Count(m.In.Transfers), quantity.Count(m.Out.Transfers)}
	})
}

func (f Flow) size() string {
	if f.Bytes < 1<<10 {
		return quantity.Number(f.Bytes) + " B"
	}
	return quantity.Memory(f.Bytes / (1 << 20))
}

// memory gives a node that is down none at all.
func (n *NodeReport) memory(name string) Memory {
	if !n.State.Up() {
		return Memory{Name: name}
	}
	m := Memory{name, n.Configured[sim.Memory].Units(), n.allocated(sim.Memory).Units(), n.ByNode.PMem.Units()}
	if n.Configured[sim.Memory] == sim.Unlimited {
		m.Total = math.Inf(1)
	}
	return m
}

func (r Report) table(page Page) *Table {
	t := &Table{Rows: [][]string{}, Columns: []Column{
		nodeColumn, {"state", "State", false}, {"address", "Address", false}, {"containers", "Containers", true},
		{"configured", "Configured", false}, {"allocated", "Allocated", false},
		{"by-node", "Used by node: PMem, VMem, VCores", false}, {"by-containers", "By containers", false}, {"labels", "Labels", false},
	}}
	for _, n := range r.Nodes[page.From:page.To] {
		t.Rows = append(t.Rows, []string{
			n.ID, n.State.String(), n.Address, strconv.FormatInt(n.Containers, 10), r.ResourceText(n.Configured), r.ResourceText(n.Allocated),
			n.ByNode.brief(), n.ByContainers.brief(), strings.Join(n.Labels, ", "),
		})
	}
	return t
}

func (u *Utilization) brief() string {
	if u == nil {
		return ""
	}
	return quantity.Memory(u.PMem.Units()) + ", " + quantity.Memory(u.VMem.Units()) + ", " + quantity.Number(u.VCores.Units())
}
