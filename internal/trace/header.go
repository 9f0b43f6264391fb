package trace

import (
	"bufio"
	"encoding/csv"
	"io"
	"regexp"
	"strings"
	"unicode"
)

// headerLines is how far down a file its header is looked for.
const headerLines = 200

// A column is a place in a table's rows. The zero column is one that the table
// lacks, and its cells are empty.
type column struct {
	place int    // counts from 1
	title string // as the file writes it
	name  string // in lower case, with words joined by _, and without the unit
	unit  string // "ms" of "Duration (ms)" or "duration_ms"
}

func (c *column) present() bool { return c.place > 0 }

var (
	titleWithUnit = regexp.MustCompile(`^(.+?)\s*[(\[]\s*(.*?)\s*[)\]]$`)
	unitWord      = regexp.MustCompile(`(?i)^([mu]?s|secs?|seconds|mins|minutes|h|hours|days|[kmgt]i?b)$`)
	camelHump     = regexp.MustCompile(`([a-z]{2})([A-Z])`)
)

func newColumn(place int, title string) column {
	c := column{place: place, title: strings.TrimSpace(title)}
	name := strings.TrimLeft(c.title, "#\ufeff")
	// Most cells that come here are data. The patterns are too slow to try on each.
	if strings.ContainsAny(name, ")]") {
		if parts := titleWithUnit.FindStringSubmatch(name); parts != nil {
			name, c.unit = parts[1], parts[2]
		}
	}
	if strings.ContainsFunc(name, unicode.IsUpper) {
		name = camelHump.ReplaceAllString(name, "$1 $2")
	}
	words := strings.FieldsFunc(name, func(r rune) bool {
		return r == '_' || r == '-' || unicode.IsSpace(r)
	})
	if last := len(words) - 1; last > 0 && unitWord.MatchString(words[last]) {
		words, c.unit = words[:last], words[last]
	}
	c.name = strings.ToLower(strings.Join(words, "_"))
	return c
}

// A header says where a table begins and how it is split.
type header struct {
	line      int
	separator rune
	columns   []column
	known     int // how many of the columns the format knows
}

// findHeader returns the line near the top that has the most known column
// names, under whichever separator gives the most. Lines above it, such as a
// title or Excel's "sep=;", are no part of the table.
func findHeader(head string, known func(name string) bool) header {
	var best header
	buffer := bufio.NewReader(nil) // or each splitter would make its own
	for i, text := range firstLines(head, headerLines) {
		for _, separator := range ",;\t|" {
			if separator != ',' && !strings.ContainsRune(text, separator) {
				continue
			}
			h := header{line: i + 1, separator: separator}
			buffer.Reset(strings.NewReader(text))
			titles, _ := newSplitter(buffer, separator).Read()
			names := map[string]bool{}
			for place, title := range titles {
				c := newColumn(place+1, title)
				if h.columns = append(h.columns, c); known(c.name) {
					names[c.name] = true
				}
			}
			// A header may be written as a comment, but a plain one is preferred.
			if h.known = len(names); h.known > best.known || h.known > 0 && h.known == best.known && best.isComment() {
				best = h
			}
		}
	}
	return best
}

func (h *header) isComment() bool { return strings.HasPrefix(h.columns[0].title, "#") }

func newSplitter(r io.Reader, separator rune) *csv.Reader {
	splitter := csv.NewReader(r)
	splitter.Comma, splitter.TrimLeadingSpace = separator, separator != '\t'
	splitter.FieldsPerRecord, splitter.LazyQuotes, splitter.ReuseRecord = -1, true, true
	return splitter
}
