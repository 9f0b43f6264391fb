package trace

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// layoutLines is how far down a file the first row of a layout is looked for.
const layoutLines = 30

// How cells look. Numbers may have been through pandas or a spreadsheet.
var (
	looksAny           = regexp.MustCompile(``)
	looksNumber        = regexp.MustCompile(`^[-+]?[\d.,]*\d[\d.,'’\pZ]*([eE][-+]?\d+)?$`)
	looksNumberOrEmpty = regexp.MustCompile(looksNumber.String() + `|^$`)
)

// A layout is a table that is published without a header, so its columns are
// known by their order, and recognised by how their cells look.
type layout []field

// A field is a column of a layout, with its name as newColumn would give it.
type field struct {
	name  string
	looks *regexp.Regexp
}

// layoutSynonyms are the titles of copies that took the schema's descriptions for names.
var layoutSynonyms = map[string]string{
	"task_create_time": "create_timestamp", "task_end_time": "modify_timestamp", "number_of_instances": "instance_num",
	"number_of_cpus_requested_per_instance_in_the_task":    "plan_cpu",
	"normalized_memory_requested_per_instance_in_the_task": "plan_mem",
}

// headerless returns the header of a table whose rows begin after the given line.
func headerless(line int, separator rune, titles []string) header {
	h := header{line: line, separator: separator}
	for i, title := range titles {
		h.columns = append(h.columns, newColumn(i+1, title))
	}
	return h
}

// detect is find for the table of formats.
func (l layout) detect(head string) bool {
	_, found := l.find(head)
	return found
}

// find returns a header for openTable that has every field by name. A copy may
// have gained a title, a column of row numbers, and a header: one with the
// layout's names in any order, or with other names in the layout's order.
func (l layout) find(head string) (h header, found bool) {
	lines := firstLines(head, layoutLines)
	if h = findHeader(strings.Join(lines, "\n"), l.has); h.known == len(l) {
		for i, c := range h.columns {
			if at := l.index(c.name); at >= 0 {
				h.columns[i].name = l[at].name
			}
		}
		return h, true
	}
	for _, separator := range ",;\t|" {
		var rows [][]string
		for _, text := range lines {
			row := splitLine(text, separator)
			rows = append(rows, row)
			for indent := range min(2, len(row)) {
				if (indent == 0 || looksNumber.MatchString(row[0])) && l.fits(row[indent:]) {
					return l.place(rows, separator, indent)
				}
			}
		}
	}
	return header{}, false
}

// open starts reading the table. If the user chose the format for a file that
// does not look like it, the first cell that is wrong will say why.
func (l layout) open(in *input) *table {
	h, found := l.find(in.head)
	if !found {
		h, _ = l.place(nil, ',', 0)
	}
	return openTable(in, h)
}

func (l layout) has(name string) bool { return l.index(name) >= 0 }

func (l layout) index(name string) int {
	synonym := layoutSynonyms[name]
	return slices.IndexFunc(l, func(f field) bool { return f.name == name || f.name == synonym })
}

func (l layout) fits(row []string) bool {
	if len(row) < len(l) || strings.Join(row[len(l):], "") != "" || countsUp(row) {
		return false
	}
	for i, f := range l {
		if !f.looks.MatchString(row[i]) && (!meansNothing(row[i]) || !f.looks.MatchString("")) {
			return false
		}
	}
	return true
}

// place names the columns, given the rows down to the first that fits. The
// table begins at the first row with numbers, so that a damaged one is
// reported, and not passed over as a title.
func (l layout) place(rows [][]string, separator rune, indent int) (h header, found bool) {
	titles := make([]string, indent, indent+len(l))
	for _, f := range l {
		titles = append(titles, f.name)
	}
	h = headerless(0, separator, titles)
	for _, row := range rows {
		switch {
		case len(row) <= len(l)/2 || strings.Join(row[1:], "") == "":
		case !isComment(row[0]) && !countsUp(row) && slices.ContainsFunc(row, looksNumber.MatchString):
			return h, true
		case len(row) >= len(titles):
			for i := range titles {
				name := newColumn(i+1, row[i]).name
				if at := l.index(name); at >= 0 && i >= indent && at != i-indent || name == "duration" {
					return h, false // the header says that the order is another, or that the file is native CSV
				}
				h.columns[i].title = row[i]
			}
		}
		h.line++
	}
	return h, true
}

// countsUp recognises 0,1,2,…, the header that pandas gives a table that had none.
func countsUp(row []string) bool {
	if len(row) > 0 && row[0] == "" {
		row = row[1:]
	}
	for i, cell := range row {
		if cell != strconv.Itoa(i) {
			return false
		}
	}
	return true
}

// splitLine returns the trimmed cells of one line.
func splitLine(text string, separator rune) []string {
	if !strings.ContainsRune(text, separator) {
		return nil
	}
	cells, _ := newSplitter(strings.NewReader(text), separator).Read()
	for i := range cells {
		cells[i] = strings.TrimSpace(cells[i])
	}
	return cells
}
