// Package yamlwalk reads the YAML files that people write by hand, so that every
// fault comes with its line.
package yamlwalk

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"

	"go.yaml.in/yaml/v4"

	"makespanner/internal/limits"
)

// mostValues bounds a file, whatever its aliases expand to.
const mostValues = 3_000_000

// An Error is a fault of a file.
type Error struct {
	Line   int // counts from 1
	Reason string
}

func (e *Error) Error() string { return fmt.Sprintf("line %d: %s", e.Line, e.Reason) }

// Document returns the file's one document, or nil if it has none.
func Document(text []byte) (*yaml.Node, error) {
	var first, second yaml.Node
	decoder := yaml.NewDecoder(bytes.NewReader(text))
	err := decoder.Decode(&first)
	if err == nil {
		err = decoder.Decode(&second)
	}
	syntax, isSyntax := errors.AsType[*yaml.LoadError](err)
	switch {
	case isSyntax && strings.Contains(syntax.Message, "exceeded max depth"): // the library's own, above any of ours
		return nil, nestedTooDeep(max(syntax.Mark.Line, 1))
	case isSyntax:
		return nil, &Error{max(syntax.Mark.Line, 1), "this is not valid YAML: " + syntax.Message}
	case err == nil:
		return nil, &Error{second.Line, "a second YAML document begins; a file holds only one"}
	case !errors.Is(err, io.EOF):
		return nil, &Error{1, "this is not valid YAML: " + err.Error()}
	case len(first.Content) == 0:
		return nil, nil
	}
	if deep := beyond(first.Content[0], limits.Nesting.Int()); deep != nil {
		return nil, nestedTooDeep(deep.Line)
	}
	return first.Content[0], nil
}

// beyond returns the first list or mapping that lies within as many others, or nil.
func beyond(node *yaml.Node, levels int) *yaml.Node {
	for _, child := range node.Content {
		if levels == 0 {
			return node
		}
		if deep := beyond(child, levels-1); deep != nil {
			return deep
		}
	}
	return nil
}

func nestedTooDeep(line int) error {
	return &Error{line, limits.Nesting.Refusal("values are nested more than %s deep")}
}

// A Walker goes through a document, and keeps its first fault in Err.
type Walker struct {
	Err    error
	values int
}

// Fail records a fault at the node.
func (w *Walker) Fail(at *yaml.Node, format string, args ...any) {
	if w.Err == nil {
		w.Err = &Error{at.Line, fmt.Sprintf(format, args...)}
	}
}

// Resolve follows an alias.
func (w *Walker) Resolve(node *yaml.Node) *yaml.Node {
	if w.values++; w.values > mostValues {
		w.Fail(node, "the file's aliases expand to more than %d values", mostValues)
	}
	if node.Kind == yaml.AliasNode {
		return node.Alias
	}
	return node
}

// Fields visits a mapping, with its keys in lower case.
func (w *Walker) Fields(node *yaml.Node, what string, visit func(key string, keyNode, value *yaml.Node)) {
	if node = w.Resolve(node); node.Kind != yaml.MappingNode {
		w.Fail(node, `%s must be written as "key: value" pairs`, what)
	}
	seen := map[string]bool{}
	for i := 0; w.Err == nil && i < len(node.Content); i += 2 {
		key := strings.ToLower(w.Scalar(node.Content[i], "a key"))
		if seen[key] {
			w.Fail(node.Content[i], "%s is given twice", key)
		}
		seen[key] = true
		visit(key, node.Content[i], w.Resolve(node.Content[i+1]))
	}
}

// Scalar returns a single value, which must not be empty.
func (w *Walker) Scalar(node *yaml.Node, what string) string {
	if node = w.Resolve(node); node.Kind != yaml.ScalarNode {
		w.Fail(node, "%s must be a single value", what)
	} else if node.Value == "" || node.ShortTag() == "!!null" {
		w.Fail(node, "%s has no value", what)
	}
	return node.Value
}

// Each visits a list, or anything else as a list of one.
func (w *Walker) Each(node *yaml.Node, visit func(item *yaml.Node)) {
	items := node.Content
	if node.Kind != yaml.SequenceNode {
		items = []*yaml.Node{node}
	}
	for i := 0; w.Err == nil && i < len(items); i++ {
		visit(w.Resolve(items[i]))
	}
}

// Items is Each for single values that have no comma of their own.
func (w *Walker) Items(node *yaml.Node, what string, visit func(text string, item *yaml.Node)) {
	if strings.Contains(node.Value, ",") {
		w.Fail(node, "put the list in brackets: [%s]", node.Value)
	}
	w.Each(node, func(item *yaml.Node) { visit(w.Scalar(item, what), item) })
}
