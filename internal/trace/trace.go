// Package trace reads workload files, which it recognises by their content.
//
// A format is one file here and one line in Formats. What formats share is
// input (one file's unpacked, decoded bytes, or lines of them), table (separated
// values as people save them), nameIndex and Report.
package trace

import (
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"makespanner/internal/cluster"
	"makespanner/internal/limits"
	"makespanner/internal/sim"
)

// A Trace is a workload, and what was learnt in reading it.
type Trace struct {
	Workload *sim.Workload
	Format   string       // the Name of one of Formats
	Cluster  *sim.Cluster // the trace's own, or nil
	Report   Report
}

// The origins of a run's cluster.
const (
	ClusterGiven    = "given"
	ClusterOfTrace  = "trace"
	ClusterOfJobs   = "jobs" // each job brings its own, and so runs alone
	ClusterProposed = "proposed"
)

// DefaultCluster returns the trace's own cluster, else a proposed one. It has
// no groups if its origin is ClusterOfJobs.
func (t *Trace) DefaultCluster(eachJob bool) (c sim.Cluster, origin string) {
	switch {
	case t.Cluster != nil:
		return *t.Cluster, ClusterOfTrace
	case t.Workload.JobSpec(0).Cluster.Known:
		return c, ClusterOfJobs
	}
	return cluster.Propose(t.Workload, eachJob), ClusterProposed
}

// An Error is a fault of the file, which its owner can mend.
type Error struct {
	Line   int    // counts from 1; 0 if the fault is the whole file's
	Column string // empty if the fault is the whole line's
	Reason string
}

func (e *Error) Error() string {
	switch {
	case e.Line == 0:
		return e.Reason
	case e.Column == "":
		return fmt.Sprintf("line %d: %s", e.Line, e.Reason)
	}
	return fmt.Sprintf("line %d, column %s: %s", e.Line, e.Column, e.Reason)
}

// A Reading is the choices that decide what a file's bytes mean.
type Reading struct {
	// Format names one of Formats. Left out, it is recognised by content.
	Format string `json:"format,omitempty"`
	// Mapping reads the file as a table of no known format.
	Mapping Mapping `json:"mapping,omitempty"`
}

// Options adjust how a file is read.
type Options struct {
	Reading
	// Strict refuses a file with any skipped row.
	Strict bool
	// Name is the file's name, which begins any error message.
	Name string
	// Size is the file's, in bytes, if it is known. Reading then takes less memory.
	Size int64
	// Progress, if set, is told how many bytes of the file have been read.
	Progress func(bytesRead int64)
}

// Read reads a whole trace: plain, compressed, or the files of an archive. If
// the fault is the file's, the error wraps an *Error.
func Read(ctx context.Context, r io.Reader, o Options) (*Trace, error) {
	return readSource(ctx, r, o, func(from *source) (*Trace, error) {
		t, err := readParts(from, o.Reading)
		switch {
		case err != nil:
			return nil, err
		case len(t.Workload.Tasks) == 0:
			return nil, nothingUsable(&t.Report)
		case o.Strict && len(t.Report.Skipped) > 0:
			return nil, &Error{Reason: "strict reading allows no skipped row: " + t.Report.whySkipped()}
		}
		return t, nil
	})
}

// ReadFile is Read for the file or folder at path.
func ReadFile(ctx context.Context, path string, o Options) (*Trace, error) {
	file, size, err := Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	if o.Size = size; o.Name == "" {
		o.Name = filepath.Base(path)
	}
	return Read(ctx, file, o)
}

func nothingUsable(report *Report) error {
	if len(report.Skipped) == 0 {
		return &Error{Reason: "the file has a header but no tasks"}
	}
	return &Error{Reason: "the file has no usable task; every row was skipped: " + report.whySkipped()}
}

// addTask adds the task that a line describes, unless the trace is full.
func addTask(b *sim.Builder, task *sim.TaskSpec, line int) (sim.TaskID, error) {
	id, err := b.AddTask(*task)
	if err == nil && int(id) >= limits.Tasks.Int() {
		err = errors.New(limits.Tasks.Refusal("the trace has more than %s tasks; split it, or give like tasks one row and a count"))
	}
	if err != nil {
		return 0, &Error{Line: line, Reason: err.Error()}
	}
	return id, nil
}

// quote shows the start of a user's text in a message.
func quote(text string) string {
	const shown = 60
	if len(text) > shown {
		text = strings.ToValidUTF8(text[:shown], "") + "…"
	}
	return fmt.Sprintf("%q", text)
}
