package trace

import (
	"encoding/xml"
	"errors"
	"io"

	"makespanner/internal/limits"
)

// An xmlStream keeps a decoder, which holds a whole token and every open element, within the limits.
type xmlStream struct {
	*xml.Decoder
	guard *rowGuard
	depth int
}

func openXML(r io.Reader) *xmlStream {
	guard := &rowGuard{Reader: r}
	return &xmlStream{Decoder: xml.NewDecoder(guard), guard: guard}
}

// next returns the next token. The passing of a limit is an *Error.
func (s *xmlStream) next() (xml.Token, error) {
	line, _ := s.InputPos()
	s.guard.sinceRow = 0
	token, err := s.Token()
	if errors.Is(err, errRowTooLong) {
		return nil, lineTooLong(line)
	}
	switch token.(type) {
	case xml.EndElement:
		s.depth--
	case xml.StartElement:
		if s.depth++; s.depth > limits.Nesting.Int() {
			return nil, nestedTooDeep(line)
		}
	}
	return token, err
}
