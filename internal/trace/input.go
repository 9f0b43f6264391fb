package trace

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"iter"
	"path"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"makespanner/internal/limits"
)

// headBytes is how much of the content is looked at before it is read.
const headBytes = 256 << 10

// An input is one file's content: unpacked and, if it began with a byte-order
// mark, as UTF-8.
type input struct {
	*source
	content io.Reader
	head    string // the first lines, which Read will give again
	member  string // its path, if it is in an archive
	report  *Report
	parquet *parquetTable // if the file is Parquet

	// nextPart moves on to the archive's next file of the same format, for a
	// format whose records run on from one file into the next.
	nextPart func() bool
}

func newInput(from *source, member string, content io.Reader) *input {
	in := &input{source: from, member: member, content: transform.NewReader(content, unicode.BOMOverride(transform.Nop))}
	head, _ := io.ReadAll(io.LimitReader(in, headBytes)) // the source keeps any failure
	in.content = io.MultiReader(bytes.NewReader(head), in.content)
	if end := bytes.LastIndexAny(head, "\r\n"); len(head) == headBytes && end > 0 {
		head = head[:end]
	}
	in.head = string(head)
	return in
}

// Read fills p if it can. The decoder gives 4 KiB at a time, and a scanner would
// search a long line again after each piece.
func (in *input) Read(p []byte) (n int, err error) {
	for n < len(p) && err == nil {
		var more int
		more, err = in.content.Read(p[n:])
		n += more
	}
	return n, err
}

// jobName names the job of a format that holds one to a file. Only a name from
// inside an archive is used, so that renaming a file cannot change a result.
func (in *input) jobName(otherwise string) string {
	name := strings.TrimSuffix(strings.TrimSuffix(path.Base(in.member), ".gz"), ".zst")
	name = strings.TrimSuffix(name, path.Ext(name))
	if in.member == "" || name == "" {
		return otherwise
	}
	return name
}

// text returns the content with its lines ending in \n or \r\n.
func (in *input) text() io.Reader {
	if endsLinesWithReturn(in.head) {
		return returnsAsNewlines{in}
	}
	return in
}

// headLines returns the lines of a head, as text would end them.
func headLines(head string) []string { return firstLines(head, len(head)+1) }

// firstLines returns no more than n of the headLines.
func firstLines(head string, n int) []string {
	end := "\n"
	if endsLinesWithReturn(head) {
		end = "\r"
	}
	lines := strings.SplitN(head, end, min(n, strings.Count(head, end))+1)
	return lines[:min(n, len(lines))]
}

// endsLinesWithReturn recognises what Excel saves as "CSV (Macintosh)".
func endsLinesWithReturn(head string) bool {
	return !strings.Contains(head, "\n") && strings.Contains(head, "\r")
}

type returnsAsNewlines struct{ io.Reader }

func (r returnsAsNewlines) Read(p []byte) (int, error) {
	n, err := r.Reader.Read(p)
	for i, c := range p[:n] {
		if c == '\r' {
			p[i] = '\n'
		}
	}
	return n, err
}

// A line is a line of text, trimmed, and its number from 1.
type line struct {
	number int
	text   string
	raw    string // with its blanks and its line break
}

// lines yields the lines that are not blank. They are cut from large blocks, so
// reading one allocates nothing, and keeping one keeps its block.
func (in *input) lines() iter.Seq2[line, error] {
	return func(yield func(line, error) bool) {
		blocks := bufio.NewScanner(in.text())
		blocks.Buffer(make([]byte, min(64<<10, limits.Line.Int())), limits.Line.Int())
		blocks.Split(func(data []byte, atEOF bool) (int, []byte, error) {
			if !atEOF {
				data = data[:bytes.LastIndexByte(data, '\n')+1]
			}
			if len(data) == 0 {
				return 0, nil, nil
			}
			return len(data), data, nil
		})
		number := 0
		for blocks.Scan() {
			for raw := range strings.Lines(blocks.Text()) {
				number++
				if text := strings.TrimSpace(raw); text != "" && !yield(line{number, text, raw}, nil) {
					return
				}
			}
		}
		if err := blocks.Err(); errors.Is(err, bufio.ErrTooLong) {
			yield(line{}, lineTooLong(number+1))
		} else if err != nil {
			yield(line{}, err)
		}
	}
}

func lineTooLong(number int) *Error {
	return &Error{Line: number, Reason: limits.Line.Refusal("the line is longer than %s; look for a missing line break or closing quote")}
}

func nestedTooDeep(line int) *Error {
	return &Error{Line: line, Reason: limits.Nesting.Refusal("values are nested more than %s deep")}
}
