// Package formula compiles a user's score for a task on a node. The parser is
// expr's, but its evaluator is not used: the syntax tree becomes closures over
// a short list of operators, functions and fields, so a formula has no way to
// loop or to reach outside the simulation.
package formula

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"sync/atomic"
	"unicode/utf8"

	"github.com/expr-lang/expr/file"
	"github.com/expr-lang/expr/parser"
)

// The limits of a formula.
const (
	MaxLength = 2000 // characters
	maxDepth  = 200  // operations within one another
	maxParts  = 2000 // a < b < c has b twice, so length alone does not bound the work
)

// Reads is a set of the things on which a score depends, besides the task's shape.
type Reads uint8

// What a formula may read.
const (
	Task   Reads = 1 << iota // tasks of one shape may differ
	Node                     // nodes may differ
	Free                     // a start changes the scores on its node
	Clock                    // scores change from round to round
	Starts                   // a start may change any score
)

// A Formula is compiled, and safe to share between runs.
type Formula struct {
	reads     Reads
	score     value
	mentions  []mention
	resources []string // those that it names
}

type value func(*Scope) float64

// A mention is a field as one formula uses it.
type mention struct {
	name  string
	value value
}

// Reads says whether the score depends on any of the set.
func (f *Formula) Reads(set Reads) bool { return f.reads&set != 0 }

// An Error is a fault in a formula, in the characters from From up to To.
type Error struct {
	Message string `json:"message"`
	From    int    `json:"from"`
	To      int    `json:"to"`
	// Suggestion, unless empty, is what those characters were probably meant to be.
	Suggestion string `json:"suggestion,omitempty"`
}

func (e *Error) Error() string {
	text := fmt.Sprintf("at character %d: %s", e.From+1, e.Message)
	if e.Suggestion != "" {
		text += "; did you mean " + e.Suggestion + "?"
	}
	return text
}

type compiled struct {
	text    string
	formula *Formula
}

// latest spares a run of each job alone from parsing again for every job.
var latest atomic.Pointer[compiled]

// Compile checks a formula. Its errors are *Error.
func Compile(text string) (*Formula, error) {
	if last := latest.Load(); last != nil && last.text == text {
		return last.formula, nil
	}
	length := utf8.RuneCountInString(text)
	if length > MaxLength {
		return nil, &Error{Message: fmt.Sprintf("a formula has at most %d characters", MaxLength), From: MaxLength, To: length}
	}
	if strings.TrimSpace(text) == "" {
		return nil, &Error{Message: "the formula is empty", To: length}
	}
	tree, err := parser.Parse(text)
	if err != nil {
		return nil, syntaxError(err, []rune(text))
	}
	c := compiler{formula: &Formula{}, text: []rune(text)}
	if c.formula.score = c.number(tree.Node); c.err != nil {
		return nil, c.err
	}
	latest.Store(&compiled{text, c.formula})
	return c.formula, nil
}

func syntaxError(err error, text []rune) *Error {
	fault, ok := errors.AsType[*file.Error](err)
	if !ok {
		return &Error{Message: err.Error(), To: len(text)}
	}
	from := max(0, min(fault.From, len(text)-1))
	e := &Error{Message: fault.Message, From: from, To: min(max(fault.To, from+1), len(text))}
	switch token := string(text[e.From:e.To]); {
	case strings.HasSuffix(e.Message, "EOF"), strings.HasPrefix(e.Message, "unexpected end"):
		e.Message, e.From, e.To = "the formula ends too soon: a value or a closing bracket is missing", len(text), len(text)
	case strings.HasPrefix(e.Message, "unexpected token"), strings.HasPrefix(e.Message, "unrecognized character"):
		e.Message = fmt.Sprintf("%q is not expected here", token)
		e.Suggestion = map[string]string{"=": "==", "×": "*", "·": "*", "÷": "/", "−": "-", "≤": "<=", "≥": ">="}[token]
	}
	return e
}

// Standard checks a formula, and returns it as specs and the catalogue hold it.
func Standard(text string) (string, error) {
	text = strings.TrimSpace(strings.ReplaceAll(text, "\r\n", "\n"))
	_, err := Compile(text)
	return text, err
}

// Label names a formula in a legend: by its saved name, or else its text. Of a long
// text only the beginning and the end are kept, and then it is not whole.
func Label(name, text string) (label string, whole bool) {
	const head, tail = 22, 17
	short := []rune(strings.Join(strings.Fields(text), " "))
	if name != "" || len(short) <= head+1+tail {
		return cmp.Or(name, string(short)), true
	}
	return string(short[:head]) + "…" + string(short[len(short)-tail:]), false
}

// An Example is a formula to start from.
type Example struct{ Name, Score string }

// Examples use shares, so that they mean the same on any cluster. The first is the default.
var Examples = []Example{
	{"Alignment, as in Tetris", "task.cpu_share*free.cpu_share + task.memory_share*free.memory_share + task.gpu_share*free.gpu_share"},
	{"Tightest fit", "task.cpu_share - free.cpu_share + task.memory_share - free.memory_share"},
	{"Smallest area first", "-task.estimate * max(task.cpu_share, task.memory_share, task.gpu_share)"},
	{"Long paths and large tasks", "graph.path * (1 + task.cpu_share + task.memory_share)"},
	{"Least served user", "-user.dominant_share"},
	{"Small first, with ageing", "task.wait / 3600 - task.cpu_share"},
}
