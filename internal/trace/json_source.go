package trace

import (
	"io"
	"slices"

	"makespanner/internal/limits"
)

// A jsonSource turns comments into blanks as they stream past, remembers where
// lines end, and keeps the decoder within the limits. The libraries that remove comments need the whole file.
type jsonSource struct {
	io.Reader
	offset     int64
	state      jsonState
	valueStart int64 // the offset of the last bracket, comma or colon
	depth      int
	err        error
	newlines   []int64 // offsets of those not yet passed
	passed     int
}

type jsonState uint8

const (
	inJSON jsonState = iota
	inString
	afterBackslash
	afterSlash
	inLineComment
	inBlockComment
	afterStar
)

func (s *jsonSource) Read(p []byte) (int, error) {
	if s.err == nil && s.offset-s.valueStart > limits.Line.Value() {
		s.err = lineTooLong(s.lineAt(s.valueStart))
	}
	if s.err != nil {
		return 0, s.err
	}
	n, err := s.Reader.Read(p)
	for i, c := range p[:n] {
		if c == '\n' {
			s.newlines = append(s.newlines, s.offset+int64(i))
		}
		switch s.state {
		case inJSON:
			switch c {
			case '"':
				s.state = inString
			case ',', ':':
				s.valueStart = s.offset + int64(i)
			case '}', ']':
				s.valueStart = s.offset + int64(i)
				s.depth--
			case '{', '[':
				s.valueStart = s.offset + int64(i)
				if s.depth++; s.depth > limits.Nesting.Int() {
					// What came before may have a fault of its own, which the decoder finds first.
					s.offset, s.err = s.valueStart, nestedTooDeep(s.passed+len(s.newlines)+1)
					return i, s.err
				}
			case '/':
				s.state, p[i] = afterSlash, ' '
			}
		case inString:
			switch c {
			case '"':
				s.state = inJSON
			case '\\':
				s.state = afterBackslash
			}
		case afterBackslash:
			s.state = inString
		default:
			p[i] = s.comment(c)
		}
	}
	s.offset += int64(n)
	return n, err
}

// comment takes a byte of a comment, and returns what stands for it.
func (s *jsonSource) comment(c byte) byte {
	switch {
	case s.state == afterSlash && c == '/':
		s.state = inLineComment
	case s.state == afterSlash && c == '*':
		s.state = inBlockComment
	case s.state == afterSlash:
		s.state = inJSON
		return '/' // no comment after all, as the decoder will say
	case s.state == inLineComment && (c == '\n' || c == '\r'), s.state == afterStar && c == '/':
		s.state = inJSON
	case s.state == inLineComment:
	case c == '*':
		s.state = afterStar
	default:
		s.state = inBlockComment
	}
	return ' '
}

// lineAt returns the line of an offset, and forgets the lines before it.
func (s *jsonSource) lineAt(offset int64) int {
	before, _ := slices.BinarySearch(s.newlines, min(offset, s.offset-1))
	s.passed, s.newlines = s.passed+before, s.newlines[before:]
	return s.passed + 1
}
