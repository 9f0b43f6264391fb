package trace

import (
	"bufio"
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"makespanner/internal/limits"
	"makespanner/internal/quantity"
)

var (
	commentedOut = reason{"commented-out", "a row that begins with #"}
	shortRow     = reason{"short-row", "fewer cells than the header, so the last are taken as empty"}
)

// A table reads separated values as people and spreadsheets save them. Call
// next for each row, then the accessors of cell.go. The first fault stops the
// table, and is kept in err.
type table struct {
	header
	report *Report
	ahead  forecast
	err    error

	line  int // of the current row
	cells []string

	head                 string
	buffer               *bufio.Reader // shared with the splitter
	splitter             *csv.Reader
	unquoted             string // whole lines, taken from the buffer and yet to be split
	bypassed, splitLines int    // lines read round the splitter, and through it
	guard                *rowGuard
	taken                []bool // by column
	hadShort             bool
	hasUnitsRow          bool // until it has been passed
	notation             quantity.Notation
	dates                []dateColumn // by column
	list                 *column      // if set, its cells may hold the separator without quotes
}

// A rowGuard stops a row that does not end before it fills the memory.
type rowGuard struct {
	io.Reader
	sinceRow int
	last     byte
	atEnd    bool
}

var errRowTooLong = errors.New("row too long")

func (g *rowGuard) Read(p []byte) (int, error) {
	if g.sinceRow > limits.Line.Int() {
		return 0, errRowTooLong
	}
	n, err := g.Reader.Read(p)
	if g.sinceRow += n; n > 0 {
		g.last = p[n-1]
	}
	g.atEnd = errors.Is(err, io.EOF)
	return n, err
}

// openTable starts reading the rows below the header.
func openTable(in *input, h header) *table {
	t := &table{
		header: h, report: in.report, ahead: forecast{source: in.source}, head: in.head, line: h.line, guard: &rowGuard{Reader: in.text()},
		taken: make([]bool, len(h.columns)), dates: make([]dateColumn, len(h.columns)),
	}
	// Semicolons are how spreadsheets separate numbers that have decimal commas.
	t.notation.PreferPoint = h.separator != ';'
	t.buffer, t.bypassed = bufio.NewReaderSize(t.guard, 64<<10), h.line
	for range h.line {
		if _, err := t.buffer.ReadString('\n'); err != nil {
			break
		}
	}
	t.splitter = newSplitter(t.buffer, h.separator)
	return t
}

// take returns the column with the first of the names that the table has.
func (t *table) take(names ...string) *column {
	for _, name := range names {
		named := func(c column) bool { return c.name == name }
		if i := slices.IndexFunc(t.columns, named); i >= 0 {
			if slices.ContainsFunc(t.columns[i+1:], named) {
				t.fail(&t.columns[i], "the header has this column twice; remove or rename one")
			}
			t.taken[i] = true
			return &t.columns[i]
		}
	}
	return &column{title: names[0]}
}

// readUnitsRow takes the row below the header as the columns' units, if it has
// no digit and gives a unit for the column of times.
func (t *table) readUnitsRow(times *column) {
	units, _ := t.headRows().Read()
	if !times.present() || times.place > len(units) || strings.ContainsAny(strings.Join(units, ""), "0123456789") {
		return
	}
	for i := range units {
		units[i] = strings.Trim(units[i], "()[] ")
	}
	if _, err := quantity.ParseSpan("1" + units[times.place-1]); err != nil || units[times.place-1] == "" {
		return
	}
	for i := range min(len(units), len(t.columns)) {
		if !meansNothing(units[i]) {
			t.columns[i].unit = units[i]
		}
	}
	t.hasUnitsRow = true
}

// headRows reads the rows of the file's head ahead of the table.
func (t *table) headRows() *csv.Reader {
	lines := slices.DeleteFunc(headLines(t.head)[t.header.line:], isComment)
	return newSplitter(strings.NewReader(strings.Join(lines, "\n")), t.separator)
}

// learnNotation looks at the first rows of the columns of numbers and dates,
// to settle whether 1,234 is a thousand and 01/02/2024 in January.
func (t *table) learnNotation(columns ...*column) {
	rows := t.headRows()
	for cells, err := rows.Read(); err == nil; cells, err = rows.Read() {
		for _, c := range columns {
			if c.present() && c.place <= len(cells) {
				t.notation.Observe(strings.TrimSpace(cells[c.place-1]))
			}
		}
	}
}

// noteUnread reports the columns that nothing took.
func (t *table) noteUnread() {
	const shown = 20
	var titles []string
	for i, c := range t.columns {
		if !t.taken[i] && c.title != "" {
			titles = append(titles, quote(c.title))
		}
	}
	if len(titles) > shown {
		titles = append(titles[:shown], fmt.Sprintf("and %d more", len(titles)-shown))
	}
	if len(titles) > 0 {
		t.report.note("Columns that were not read: %s.", strings.Join(titles, ", "))
	}
}

// next moves to the next row of data. It returns false at the end, or after a fault.
func (t *table) next() bool {
	for t.err == nil {
		cells, err := t.split()
		switch {
		case errors.Is(err, io.EOF):
			return false
		case errors.Is(err, errRowTooLong):
			t.err = lineTooLong(t.line + 1)
		case err != nil:
			t.err = err
		default:
			t.guard.sinceRow = 0
			if t.setCells(cells); t.isData() {
				t.report.Records++
				t.joinList()
				t.checkWidth()
				return t.err == nil
			}
		}
	}
	return false
}

// split reads a row. Comments go round the splitter, to which a quote in one
// would open a cell, and so do the blank lines that it would read past.
func (t *table) split() ([]string, error) {
	if t.unquoted == "" {
		t.unquoted = t.takeUnquotedLines()
	}
	if t.unquoted != "" {
		return t.splitUnquoted(), nil
	}
	start, _ := t.buffer.Peek(2)
	if len(start) == 2 && (start[0] == '\n' || start[0] == '\r' || isComment(string(start))) {
		text, err := t.buffer.ReadString('\n')
		t.bypassed++
		t.line = t.bypassed + t.splitLines
		return strings.Split(text, string(t.separator)), err
	}
	cells, err := t.splitter.Read()
	if err == nil {
		first, _ := t.splitter.FieldPos(0)
		last, _ := t.splitter.FieldPos(len(cells) - 1)
		t.line, t.splitLines = t.bypassed+first, last+strings.Count(cells[len(cells)-1], "\n")
	}
	return cells, err
}

// takeUnquotedLines returns the buffered lines before the first quote. Most files
// have none, and cutting rows from one string is three times as fast as parsing.
func (t *table) takeUnquotedLines() string {
	block, _ := t.buffer.Peek(t.buffer.Buffered())
	if quote := bytes.IndexByte(block, '"'); quote >= 0 {
		block = block[:quote]
	}
	lines := string(block[:bytes.LastIndexByte(block, '\n')+1])
	_, _ = t.buffer.Discard(len(lines))
	return lines
}

func (t *table) splitUnquoted() []string {
	text, separator, cells, from := t.unquoted, byte(t.separator), t.cells[:0], 0
	for i := 0; ; i++ {
		if c := text[i]; c == separator || c == '\n' {
			cells, from = append(cells, text[from:i]), i+1
			if c == '\n' {
				break
			}
		}
	}
	t.unquoted = text[from:]
	t.bypassed++
	t.line = t.bypassed + t.splitLines
	return cells
}

func (t *table) setCells(cells []string) {
	for i, cell := range cells {
		// A cell may span lines, but one that holds whole rows has swallowed them.
		if len(cell) >= len(t.columns) && strings.Contains(cell, "\n") && strings.Count(cell, string(t.separator)) >= len(t.columns)-1 {
			t.fail(&t.columns[min(i, len(t.columns)-1)], "a quote opens here and is not closed")
		}
		cells[i] = strings.TrimSpace(cell)
	}
	t.cells = cells
}

// isData is false for empty rows, rules, comments, Markdown fences, and the header
// again in files that were joined.
func (t *table) isData() bool {
	filled := slices.ContainsFunc(t.cells, func(cell string) bool { return !isRule(cell) })
	switch {
	case !filled || t.repeatsHeader() || strings.HasPrefix(t.cells[0], "```"):
		return false
	case isComment(t.cells[0]):
		if len(t.cells) == len(t.columns) && t.cells[1%len(t.cells)] != "" {
			t.report.Records++
			t.report.skip(commentedOut, t.line)
		}
		return false
	case t.hasUnitsRow:
		t.hasUnitsRow = false
		return false
	}
	return true
}

// isRule is true of an empty cell, and of the line under a Markdown header.
func isRule(cell string) bool {
	return cell == "" || (cell[0] == '-' || cell[0] == ':') && strings.Trim(cell, "-:") == ""
}

// saysTotal reports whether the row is labelled as spreadsheets label their sums.
func (t *table) saysTotal() bool {
	label := t.cells[slices.IndexFunc(t.cells, func(cell string) bool { return cell != "" })]
	return slices.ContainsFunc([]string{"total", "totals", "grand total", "sum"}, func(word string) bool {
		return len(label) >= len(word) && strings.EqualFold(strings.TrimSuffix(label, ":"), word)
	})
}

// isComment tells "# a remark" from the id "#12".
func isComment(firstCell string) bool {
	rest, marked := strings.CutPrefix(firstCell, "#")
	return marked && (rest == "" || rest[0] < '0' || rest[0] > '9')
}

func (t *table) repeatsHeader() bool {
	return slices.EqualFunc(t.cells, t.columns, func(cell string, c column) bool {
		return strings.TrimPrefix(cell, "\ufeff") == c.title
	})
}

// joinList takes the cells that a row has too many as part of its list.
func (t *table) joinList() {
	if t.list == nil {
		return
	}
	for len(t.cells) > len(t.columns) && t.cells[len(t.cells)-1] == "" {
		t.cells = t.cells[:len(t.cells)-1]
	}
	if from, extra := t.list.place-1, len(t.cells)-len(t.columns); extra > 0 {
		list := strings.Trim(strings.Join(t.cells[from:from+extra+1], ","), ",")
		t.cells = slices.Replace(t.cells, from, from+extra+1, list)
	}
}

func (t *table) checkWidth() {
	width := len(t.columns)
	for width > 0 && t.columns[width-1].title == "" {
		width--
	}
	switch {
	case len(t.cells) > len(t.columns) && strings.Join(t.cells[len(t.columns):], "") != "":
		t.fail(&column{}, fmt.Sprintf("the row has %d cells, but the header has %d; put quotes around a value that contains %q", len(t.cells), width, t.separator))
	case len(t.cells) >= width:
	case t.guard.atEnd && t.buffer.Buffered() == 0 && t.guard.last != '\n' && !t.hadShort:
		t.fail(&t.columns[len(t.cells)], "the file ends before this column, so it looks truncated; complete or remove the row")
	default:
		t.hadShort = true
		t.report.assume(shortRow, t.line)
	}
}

// fail records a fault in a column of the current row, unless there is one already.
func (t *table) fail(c *column, problem string) {
	if t.err == nil {
		t.err = &Error{Line: t.line, Column: c.title, Reason: problem}
	}
}
