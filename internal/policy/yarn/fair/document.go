package fair

import (
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"strings"

	"makespanner/internal/limits"
)

// Limits on an allocation file, far above what real ones need.
const (
	mostBytes   = 4 << 20
	mostQueues  = 10_000
	longestPath = 300
)

// A Document is an allocation file as it was written: order, comments and unknown
// elements are kept.
type Document struct{ Root *Element }

// An Element has text or children.
type Element struct {
	Name       string
	Attributes []xml.Attr
	// Text is not trimmed, for a blank matters in an access list.
	Text     string
	Children []*Element
	// Comments stand before the element, and LastComments before its end tag.
	Comments, LastComments []string
	Line                   int
}

// ReadDocument reads an allocation file. No text gives an empty <allocations>.
func ReadDocument(text string) (*Document, error) {
	if len(text) > mostBytes {
		return nil, fmt.Errorf("the allocation file is larger than %d MB", mostBytes>>20)
	}
	if strings.TrimSpace(text) == "" {
		return &Document{Root: &Element{Name: "allocations"}}, nil
	}
	decoder := xml.NewDecoder(strings.NewReader(text))
	decoder.CharsetReader = func(_ string, text io.Reader) (io.Reader, error) { return text, nil } // it is text already
	top := &Element{}
	if err := top.read(decoder, 0); !errors.Is(err, io.EOF) {
		return nil, err
	}
	if len(top.Children) == 0 {
		return nil, errors.New("this is not XML: a fair-scheduler.xml starts with <allocations>")
	}
	root := top.Children[0]
	if root.Name != "allocations" {
		return nil, root.errorf("a fair-scheduler.xml starts with <allocations>")
	} else if len(top.Children) > 1 {
		return nil, top.Children[1].errorf("nothing may follow </allocations>")
	}
	root.LastComments = append(root.LastComments, top.LastComments...)
	return &Document{Root: root}, nil
}

// read takes everything up to the element's end tag.
func (e *Element) read(decoder *xml.Decoder, depth int) error {
	if depth > limits.Nesting.Int() {
		return e.errorf("%s", limits.Nesting.Refusal("elements are nested more than %s deep"))
	}
	var text strings.Builder
	for {
		line, _ := decoder.InputPos()
		token, err := decoder.RawToken()
		if errors.Is(err, io.EOF) && depth > 0 {
			return e.errorf("it is never closed")
		} else if err != nil {
			return err
		}
		switch token := token.(type) {
		case xml.CharData:
			text.Write(token)
		case xml.Comment:
			e.LastComments = append(e.LastComments, string(token))
		case xml.StartElement:
			child := &Element{Name: prefixed(token.Name), Attributes: token.Attr, Comments: e.LastComments, Line: line}
			e.Children, e.LastComments = append(e.Children, child), nil
			if err := child.read(decoder, depth+1); err != nil {
				return err
			}
		case xml.EndElement:
			if name := prefixed(token.Name); depth == 0 {
				return fmt.Errorf("line %d: </%s> closes nothing", line, name)
			} else if name != e.Name {
				return e.errorf("it is closed by </%s> on line %d", name, line)
			}
			if len(e.Children) == 0 {
				e.Text = text.String()
			}
			return nil
		}
	}
}

func prefixed(name xml.Name) string { return strings.TrimPrefix(name.Space+":"+name.Local, ":") }

// Attribute returns the value of an attribute, or "".
func (e *Element) Attribute(name string) string {
	for _, attribute := range e.Attributes {
		if prefixed(attribute.Name) == name {
			return attribute.Value
		}
	}
	return ""
}

// IsQueue says whether the element is a <queue>, or by its old name a <pool>.
func (e *Element) IsQueue() bool { return e.Name == "queue" || e.Name == "pool" }

func (e *Element) value() string { return strings.TrimSpace(e.Text) }

func (e *Element) errorf(format string, args ...any) error {
	return fmt.Errorf("line %d: <%s>: %w", e.Line, e.Name, fmt.Errorf(format, args...))
}

// String returns the file, indented.
func (d *Document) String() string {
	var out strings.Builder
	out.WriteString(xml.Header)
	d.Root.write(&out, "")
	return out.String()
}

func (e *Element) write(out *strings.Builder, indent string) {
	writeComments(out, indent, e.Comments)
	out.WriteString(indent + "<" + e.Name)
	for _, attribute := range e.Attributes {
		fmt.Fprintf(out, ` %s="%s"`, prefixed(attribute.Name), escaped(attribute.Value))
	}
	out.WriteString(">")
	if hasText := e.value() != ""; len(e.Children) > 0 || len(e.LastComments) > 0 && !hasText {
		out.WriteString("\n")
		for _, child := range e.Children {
			child.write(out, indent+"  ")
		}
		writeComments(out, indent+"  ", e.LastComments)
		out.WriteString(indent)
	} else {
		if hasText || !strings.Contains(e.Text, "\n") {
			out.WriteString(escaped(e.Text))
		}
		for _, comment := range e.LastComments {
			out.WriteString("<!--" + comment + "-->")
		}
	}
	out.WriteString("</" + e.Name + ">\n")
}

func writeComments(out *strings.Builder, indent string, comments []string) {
	for _, comment := range comments {
		out.WriteString(indent + "<!--" + comment + "-->\n")
	}
}

func escaped(text string) string {
	var out strings.Builder
	_ = xml.EscapeText(&out, []byte(text)) // a Builder cannot fail
	return out.String()
}
