package trace

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"makespanner/internal/quantity"
	"makespanner/internal/sim"
)

// slurmDumps are the --format lists of tools that run sacct with --noheader.
var slurmDumps = []struct {
	tool, format string
	lastOptional bool
}{
	{"Open XDMoD", "JobID,JobIDRaw,Cluster,Partition,QOS,Account,Group,GID,User,UID,Submit,Eligible,Start,End,Elapsed," +
		"ExitCode,State,NNodes,NCPUS,ReqCPUS,ReqMem,ReqTRES,AllocTRES,Timelimit,NodeList,JobName", false},
	{"AWS's HPC Cost Simulator", "State,JobID,ReqCPUS,ReqMem,ReqNodes,Constraints,Submit,Eligible,Start,Elapsed,Suspended,End," +
		"ExitCode,DerivedExitCode,AllocNodes,NCPUS,MaxDiskRead,MaxDiskWrite,MaxPages,MaxRSS,MaxVMSize,CPUTime,UserCPU,SystemCPU,TotalCPU,Partition", true},
}

// findHeaderlessSlurm looks below any title for a row with a job's state.
func findHeaderlessSlurm(lines []string) *slurmLayout {
	const titleLines = 10
	for i, text := range lines[:min(len(lines), titleLines)] {
		for _, delimiter := range []string{"|", ",", ";", "\t"} {
			if count := strings.Count(text, delimiter); count < 3 || count > 2*mostStraySeparators {
				continue
			}
			l := &slurmLayout{delimiter: delimiter}
			cells := l.split(text, nil)
			if !slices.ContainsFunc(cells, isSlurmState) {
				continue
			}
			if l.line = i; slices.ContainsFunc(lines[i:min(len(lines), i+titleLines)], l.matchDump) {
				return l
			}
			// Any table may have states and dates, but only sacct's has bars and no header.
			if delimiter == "|" && !strings.Contains(strings.Join(lines[:i], ""), "|") && slices.ContainsFunc(cells, isSlurmID) {
				l.infer(lines[i:])
				return l
			}
			return nil
		}
	}
	return nil
}

func (l *slurmLayout) matchDump(row string) bool {
	cells := l.split(row, nil)
	for _, dump := range slurmDumps {
		for _, index := range []string{"", ","} { // pandas numbers the rows
			l.setColumns(strings.Split(index+dump.format, ","))
			l.lastOptional = dump.lastOptional
			if aligned, _ := l.align(cells); aligned != nil && l.fits(aligned) {
				l.note = "The file has no header; its rows match the columns that " + dump.tool + " asks of sacct."
				return true
			}
		}
	}
	l.lastOptional = false
	return false
}

// A slurmSample is the first rows of a dump whose columns have no names.
type slurmSample [][]string

// infer names the columns that their content proves: Start, End and Elapsed by
// their arithmetic, Submit as the earliest date, and the others by their shapes.
func (l *slurmLayout) infer(lines []string) {
	var rows slurmSample
	for _, text := range lines[:min(len(lines), headerLines)] {
		if cells := l.split(text, nil); len(rows) == 0 || len(cells) == len(rows[0]) {
			rows = append(rows, cells)
		}
	}
	titles := make([]string, len(rows[0]))
	var doubts []string
	name := func(title string, candidates []int) {
		switch {
		case len(candidates) == 0:
			doubts = append(doubts, "no column is recognisable as "+title)
		case slices.ContainsFunc(candidates, func(c int) bool { return !rows.all(func(row []string) bool { return row[c] == row[candidates[0]] }) }):
			doubts = append(doubts, "columns "+listPlaces(candidates)+" could each be "+title)
		default:
			titles[candidates[0]] = title
		}
	}
	dates := rows.columns(isSlurmInstant, func(cell string) bool { return !isSlurmNever(cell) })
	starts, ends, spans := rows.runs(dates, rows.columns(isSlurmSpan, isSlurmSpan))
	name("Start", starts)
	name("End", ends)
	name("Elapsed", spans)
	name("Submit", rows.earliest(slices.DeleteFunc(dates, func(c int) bool { return titles[c] != "" })))
	name("State", rows.columns(isSlurmState, isSlurmState))
	name("JobID", rows.ids())
	lists, numbers := rows.columns(isTRES, func(cell string) bool { return strings.Contains(cell, "cpu=") }), rows.columns(isSlurmNumber, isSlurmNumber)
	if numbers = slices.DeleteFunc(numbers, func(c int) bool { return titles[c] != "" }); len(lists) == 0 && len(numbers) > 0 {
		doubts = append(doubts, "NCPUS cannot be told from other counts (column "+listPlaces(numbers)+")")
	} else {
		name("AllocTRES", lists)
	}
	if l.setColumns(titles); len(doubts) > 0 {
		l.problem = &Error{Reason: "this looks like the output of sacct without a header, and " + strings.Join(doubts, "; ") +
			". Add a first line with the names given to sacct --format, separated by |, or give a mapping of the columns"}
	}
	l.note = fmt.Sprintf("The file has no header, so its columns were inferred as %s. Add a header line to have the others read, such as Timelimit.", strings.Join(titles, "|"))
}

func listPlaces(columns []int) string {
	var places []string
	for _, c := range columns {
		places = append(places, strconv.Itoa(c+1))
	}
	return strings.Join(places, ", ")
}

func (s slurmSample) all(holds func(row []string) bool) bool {
	return !slices.ContainsFunc(s, func(row []string) bool { return !holds(row) })
}

// columns returns those in which every cell has one shape, and some cell the other.
func (s slurmSample) columns(every, some slurmShape) (found []int) {
	for c := range s[0] {
		if s.all(func(row []string) bool { return every(row[c]) }) && !s.all(func(row []string) bool { return !some(row[c]) }) {
			found = append(found, c)
		}
	}
	return found
}

// ids returns the columns with steps or arrays or, failing that, with no number twice.
func (s slurmSample) ids() []int {
	if marked := s.columns(isSlurmID, func(cell string) bool { return strings.ContainsAny(cell, "._+") }); len(marked) > 0 {
		return marked
	}
	return slices.DeleteFunc(s.columns(isSlurmID, func(cell string) bool { return !isSlurmEpoch(cell) }), func(c int) bool {
		seen := map[string]bool{}
		for _, row := range s {
			seen[row[c]] = true
		}
		return len(seen) < len(s)
	})
}

// runs returns the columns for which end - start = span in every row that ran.
func (s slurmSample) runs(dates, spans []int) (starts, ends, elapsed []int) {
	const mostDates = 4 // Submit, Eligible, Start and End
	dates = dates[:min(len(dates), mostDates)]
	for _, span := range spans {
		for _, start := range dates {
			for _, end := range dates {
				ran := false
				if s.all(func(row []string) bool {
					from, to := sampleInstant(row[start]), sampleInstant(row[end])
					length, _ := parseSlurmSpan(row[span])
					ran = ran || from.Known && to.Known && length > 0
					return !from.Known || !to.Known || to.Value-from.Value == length
				}) && ran {
					starts, ends, elapsed = append(starts, start), append(ends, end), append(elapsed, span)
				}
			}
		}
	}
	return starts, ends, elapsed
}

// earliest returns the columns that no other precedes in any row.
func (s slurmSample) earliest(dates []int) []int {
	return slices.DeleteFunc(slices.Clone(dates), func(c int) bool {
		return !s.all(func(row []string) bool {
			return !slices.ContainsFunc(dates, func(other int) bool {
				at := sampleInstant(row[other])
				return at.Known && at.Value < sampleInstant(row[c]).Value
			})
		})
	})
}

func sampleInstant(cell string) sim.Maybe[sim.Time] {
	at, err := sim.ParseTime(cell)
	if quantity.IsDate(cell) {
		var dates quantity.DateParser
		at, err = dates.Parse(cell)
	}
	return sim.Maybe[sim.Time]{Value: at, Known: err == nil}
}
