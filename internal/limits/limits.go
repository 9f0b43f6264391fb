// Package limits is the table of the limits that an operator may adjust. Like
// those of the operating system, they hold for the whole process.
package limits

import (
	"fmt"
	"sync/atomic"
)

// The limits. A ceiling is what the program's integers, or a library's, can carry.
var (
	Upload    = &Limit{Name: "upload", Of: "One upload, and a bundle's traces together", Default: 8 << 30, Ceiling: 1 << 50, bytes: true}
	Unpacked  = &Limit{Name: "unpacked", Of: "What a packed file holds, over all its layers", Default: 32 << 30, Ceiling: 1 << 50, bytes: true}
	Ratio     = &Limit{Name: "ratio", Of: "Unpacked size over packed size, past the first 64 MiB", Default: 500, Ceiling: 1e9}
	Layers    = &Limit{Name: "layers", Of: "Layers of compression and archives", Default: 6, Ceiling: 100}
	Files     = &Limit{Name: "files", Of: "Files in an archive", Default: 100_000, Ceiling: 1e9}
	Workbook  = &Limit{Name: "workbook", Of: "An Excel workbook, unpacked", Default: 2 << 30, Ceiling: 1 << 50, bytes: true}
	Manifest  = &Limit{Name: "manifest", Of: "A bundle's manifest, unpacked", Default: 512 << 20, Ceiling: 1 << 40, bytes: true}
	Line      = &Limit{Name: "line", Of: "A line, a table's row, or one value of a JSON or XML trace", Default: 16 << 20, Ceiling: 1 << 30, bytes: true}
	Nesting   = &Limit{Name: "nesting", Of: "Levels of JSON, YAML and XML", Default: 100, Ceiling: 5000}
	Tasks     = &Limit{Name: "tasks", Of: "Tasks in a trace, whatever their counts", Default: 50e6, Ceiling: 1e9}
	Instances = &Limit{Name: "instances", Of: "Instances in a run, and rows in a schedule", Default: 100e6, Ceiling: 1e9}
	Nodes     = &Limit{Name: "nodes", Of: "Nodes in a cluster or a list of hosts", Default: 1e6, Ceiling: 100e6}
	Sweep     = &Limit{Name: "sweep", Of: "Runs in an experiment or a bundle", Default: 200_000, Ceiling: 100e6}
)

// All lists the limits, for --help and the docs.
var All = []*Limit{Upload, Unpacked, Ratio, Layers, Files, Workbook, Manifest, Line, Nesting, Tasks, Instances, Nodes, Sweep}

// A Limit is the most of something that is accepted.
type Limit struct {
	Name, Of         string
	Default, Ceiling int64

	bytes bool
	// Each is 0 unless it is set, and the first outranks the second.
	own, adopted atomic.Int64
}

// Value returns the limit that is in force.
func (l *Limit) Value() int64 {
	if own := l.own.Load(); own != 0 {
		return own
	}
	if adopted := l.adopted.Load(); adopted != 0 {
		return adopted
	}
	return l.Default
}

// Int is Value, for a count or a length.
func (l *Limit) Int() int { return int(l.Value()) }

// Refusal words the passing of the limit, and how to raise it. In complaint, %s
// stands for the value: "the trace has more than %s tasks; split it".
func (l *Limit) Refusal(complaint string) string {
	value := l.Value()
	said := fmt.Sprintf(complaint, l.inWords(value))
	if value == l.Ceiling {
		return said + " (the limit " + l.Name + " can go no higher)"
	}
	return said + " (to raise the limit, start Makespanner with --limit " + l.setting(min(2*value, l.Ceiling)) + " or more)"
}

// IsBomb says whether data has grown by more than Ratio. Little data is harmless at any ratio.
func IsBomb(packed, unpacked uint64) bool {
	const harmless = 64 << 20
	return unpacked > harmless && unpacked/uint64(Ratio.Value()) > packed
}
