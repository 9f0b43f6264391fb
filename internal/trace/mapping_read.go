package trace

import (
	"cmp"
	"errors"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

var (
	rowNeverStarted = reason{"never-started", "no start time, so it never ran"}
	rowUnfinished   = reason{"unfinished", "no end time"}
	rowEndsEarly    = reason{"ends-before-start", "an end before its start"}
	rowNoDuration   = reason{"no-runtime", "no duration"}
	rowNoSubmit     = reason{"no-submit", "no submit time"}
	rowNoName       = reason{"no-name", "no job or task name"}
	rowNoDemand     = reason{"no-demand", "no demand for any resource"}
	rowNoInstances  = reason{"no-instances", "a count of 0"}
	rowTooWide      = reason{"wrong-field-count", "more cells than the table has columns"}
	rowIsStep       = reason{"step", "a Slurm step of the job above"}

	slurmStepName = regexp.MustCompile(`^(\d[\d_+]*)\.(batch|extern|interactive|\d+)$`)
	decimalNumber = regexp.MustCompile(`^([-+]?)(\d*)\.?(\d*)(?:[eE]([-+]?\d{1,3}))?$`)

	// unitPowers are the units that are a power of ten of the native one.
	unitPowers = map[string]int{"ms": -3, "us": -6, "ns": -9, "millicores": -3, "thousandths": -3, "percent": -2}
)

// A mappedTable turns each row of a file into a row of native CSV, which the
// native reader then reads.
type mappedTable struct {
	file, native *table
	fields       []mappedField // by column of native

	job, task, submit, duration, start, end, count *column
	demands                                        []*column
	fromEnds                                       bool // the duration is end − start
	lastJob                                        string
}

type mappedField struct {
	Source
	from    *column
	numeric bool
}

func (m Mapping) read(in *input) (*Trace, error) {
	h, isTable := guessHeader(in.head)
	if !isTable {
		return nil, &Error{Reason: "a mapping needs a table, and the file has no rows of values separated by commas, semicolons, tabs or |"}
	}
	t := &mappedTable{file: openTable(in, h), native: &table{header: header{separator: ','}, report: in.report, ahead: forecast{source: in.source}}}
	if err := t.bind(m); err != nil {
		return nil, err
	}
	return readTasks(t.native, t.next)
}

// columnCalled returns the index of the column with a title or number, or -1.
func (h *header) columnCalled(text string) int {
	if i := slices.IndexFunc(h.columns, func(c column) bool { return c.title == text }); i >= 0 {
		return i
	}
	like := newColumn(0, text) // "CPU Request" is cpu_request
	if i := slices.IndexFunc(h.columns, func(c column) bool {
		return strings.EqualFold(c.title, text) || c.name == like.name && strings.EqualFold(c.unit, like.unit)
	}); i >= 0 {
		return i
	}
	if number, err := strconv.Atoi(text); err == nil && number >= 1 && number <= len(h.columns) {
		return number - 1
	}
	return -1
}

func (m Mapping) fits(h header) bool {
	return !slices.ContainsFunc(m.Names(), func(name string) bool {
		title := m.Source(name).Column
		return title != "" && h.columnCalled(title) < 0
	})
}

func (t *mappedTable) bind(m Mapping) error {
	if i := t.file.columnCalled(m.Source("duration").Column); m["duration"] != "" && i >= 0 {
		t.file.readUnitsRow(&t.file.columns[i])
	}
	for _, name := range m.Names() {
		if err := t.addField(name, m.Source(name)); err != nil {
			return err
		}
	}
	if t.fromEnds = m["duration"] == ""; t.fromEnds {
		if m["start"] == "" || m["end"] == "" {
			return &FieldError{"duration", "is missing; give it a column, or give both start and end"}
		}
		t.fields = append(t.fields, mappedField{from: &column{}})
		t.native.columns = append(t.native.columns, column{place: len(t.fields), title: m.Source("end").Column, name: "duration"})
	}
	n := t.native
	n.taken, n.dates, n.cells = make([]bool, len(t.fields)), make([]dateColumn, len(t.fields)), make([]string, len(t.fields))
	t.job, t.task, t.submit, t.duration = n.take("job"), n.take("task"), n.take("submit"), n.take("duration")
	t.start, t.end, t.count = n.take("recorded_start"), n.take("end"), n.take("count")
	var numeric []*column
	for i, c := range n.columns {
		if c.name == "cpu" || c.name == "memory" || c.name == "gpu" || strings.HasPrefix(c.name, namedResourcePrefix) {
			t.demands = append(t.demands, &n.columns[i])
		}
		if t.fields[i].numeric {
			numeric = append(numeric, t.fields[i].from)
		}
	}
	if len(t.demands) == 0 {
		return &FieldError{"cpu", "is missing, as are memory and gpu; give one of them a column, or a constant such as 1"}
	}
	t.file.learnNotation(numeric...)
	n.notation = t.file.notation
	t.file.noteUnread()
	return nil
}

func (t *mappedTable) addField(name string, source Source) error {
	field, _ := lookupField(name)
	isResource := strings.HasPrefix(name, namedResourcePrefix)
	f := mappedField{Source: source, from: &column{}, numeric: field.Units != nil || isResource || name == "count" || name == "priority"}
	if source.Column != "" {
		i := t.file.columnCalled(source.Column)
		if i < 0 {
			reason := "names the column " + quote(source.Column) + ", which the table lacks"
			if strings.Contains(source.Column, ":") && field.Units != nil {
				reason += "; its units are " + strings.Join(field.Units, ", ")
			}
			return &FieldError{name, reason}
		}
		f.from, t.file.taken[i] = &t.file.columns[i], true
	} else {
		t.file.report.note("Every task's %s is %s, as the mapping says.", name, source.Constant)
	}
	c := column{place: len(t.fields) + 1, title: cmp.Or(f.from.title, name), name: name, unit: source.Unit}
	if source.Unit == "" && field.Units != nil {
		c.unit = f.from.unit
		f.Unit = field.unitCalled(c.unit)
	}
	if _, scaled := unitPowers[f.Unit]; scaled || f.Unit == "date" || strings.Contains(f.Unit, ":") {
		c.unit = ""
	}
	if name == "start" {
		c.name = "recorded_start"
	} else if isResource {
		c.title = name // the native reader names the resource by it
	}
	t.fields, t.native.columns = append(t.fields, f), append(t.native.columns, c)
	return nil
}

// next moves to the next row that makes a task.
func (t *mappedTable) next() bool {
	n := t.native
	for n.err == nil && t.nextOfFile() {
		n.line = t.file.line
		for i := range t.fields {
			n.cells[i] = t.cell(&t.fields[i])
		}
		why := t.completeRow()
		if why == (reason{}) {
			return n.err == nil
		}
		n.report.skip(why, n.line)
	}
	n.checkNotDaySerials(t.end)
	n.err = cmp.Or(n.err, t.file.err)
	return false
}

// nextOfFile passes over rows with too many cells, which dumps have wherever a
// name holds the separator.
func (t *mappedTable) nextOfFile() bool {
	f := t.file
	for !f.next() {
		if fault, _ := errors.AsType[*Error](f.err); fault == nil || fault.Line != f.line || fault.Column != "" || len(f.cells) <= len(f.columns) {
			return false
		}
		f.err = nil
		f.report.skip(rowTooWide, f.line)
	}
	return true
}

// cell returns a field's value in a form that the native reader understands.
func (t *mappedTable) cell(f *mappedField) string {
	text := cmp.Or(f.Constant, t.file.text(f.from))
	switch power, scaled := unitPowers[f.Unit]; {
	case !f.numeric:
	case isUnset(text):
		return ""
	case scaled:
		plain, err := t.file.notation.Plain(strings.TrimSuffix(text, "%"))
		if parts := decimalNumber.FindStringSubmatch(plain); err == nil && parts != nil && parts[2]+parts[3] != "" {
			exponent, _ := strconv.Atoi(parts[4])
			return parts[1] + timesTenTo(parts[2]+parts[3], exponent+power-len(parts[3]))
		}
	case f.Unit == "h:mm" && strings.Count(text, ":") == 1:
		return text + ":00"
	case f.Unit == "mm:ss" && strings.Count(text, ":") == 1:
		return strings.Replace(text, ":", "m ", 1) + "s"
	case f.Unit == "date" || strings.Contains(f.Unit, ":"):
		if decimalNumber.MatchString(text) {
			t.file.fail(f.from, quote(text)+" is a bare number, but the mapping says "+f.Unit+"; choose its unit")
		}
	}
	return text
}

// timesTenTo writes digits × 10^power with at least four decimals, so that no
// notation takes its point for a thousands separator.
func timesTenTo(digits string, power int) string {
	decimals := max(4, -power)
	digits += strings.Repeat("0", decimals+power)
	digits = strings.Repeat("0", max(0, decimals+1-len(digits))) + digits
	return digits[:len(digits)-decimals] + "." + digits[len(digits)-decimals:]
}

// isUnset adds the words of Slurm and kubectl to those that mean no value.
func isUnset(text string) bool {
	return meansNothing(text) || slices.Contains([]string{"Unknown", "UNLIMITED", "INVALID", "Partition_Limit", "<none>"}, text)
}

// completeRow works out the duration if it must. It returns why the row makes
// no task, or the zero reason.
func (t *mappedTable) completeRow() reason {
	n := t.native
	if n.err = t.file.err; n.err != nil {
		return reason{}
	}
	lacks := func(c *column) bool { return c.present() && n.text(c) == "" }
	if step := slurmStepName.FindStringSubmatch(n.text(t.job)); step != nil && step[1] == t.lastJob {
		return rowIsStep
	}
	t.lastJob = n.text(t.job)
	switch {
	case t.file.saysTotal() && !t.job.present() && !t.task.present():
		return totalsRow
	case lacks(t.start) && (t.fromEnds || n.span(t.duration).Value == 0):
		return rowNeverStarted
	case t.fromEnds && lacks(t.end):
		return rowUnfinished
	case !t.fromEnds && lacks(t.duration):
		return rowNoDuration
	case lacks(t.submit):
		return rowNoSubmit
	case lacks(t.job) || lacks(t.task):
		return rowNoName
	case !slices.ContainsFunc(t.demands, func(c *column) bool { return !lacks(c) }):
		return rowNoDemand
	}
	if count := n.whole(t.count); count.Known && count.Value == 0 {
		return rowNoInstances
	}
	if t.fromEnds {
		micros := n.instant(t.end).Value - n.instant(t.start).Value
		if n.dates[t.end.place-1].hadDates != n.dates[t.start.place-1].hadDates {
			n.fail(t.end, "one of start and end is a date and the other a number; map two of a kind")
		}
		if micros < 0 {
			return rowEndsEarly
		}
		n.cells[t.duration.place-1] = timesTenTo(strconv.FormatInt(int64(micros), 10), -6)
	}
	return reason{}
}
