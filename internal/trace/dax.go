package trace

import (
	"cmp"
	"encoding/xml"
	"errors"
	"io"
	"regexp"
	"strings"

	"golang.org/x/net/html/charset"

	"makespanner/internal/quantity"
	"makespanner/internal/sim"
)

var daxRoot = regexp.MustCompile(`(?s)^(\s|<\?.*?\?>|<!.*?>)*<(\w+:)?adag[\s>/]`)

func detectDAX(head string) bool {
	return strings.HasPrefix(strings.TrimSpace(head), "<") && daxRoot.MatchString(head)
}

type daxReader struct {
	workflow
	*xmlStream
	report *Report
	name   string
	child  string // whose parents are being listed
	line   int    // where the current element begins
}

func readDAX(in *input) (*Trace, error) {
	r := &daxReader{xmlStream: openXML(in.text()), report: in.report}
	r.CharsetReader = func(label string, content io.Reader) (io.Reader, error) {
		if strings.HasPrefix(strings.ToLower(label), "utf-16") {
			return content, nil // input has decoded it, by its byte-order mark
		}
		return charset.NewReaderLabel(label, content)
	}
	err := r.children(func(root xml.StartElement) error {
		if root.Name.Local != "adag" {
			return &Error{Line: r.line, Reason: "the root element is " + quote(root.Name.Local) + `, but that of a DAX file is "adag"`}
		}
		r.name = attribute(root, "name")
		return r.children(r.readEntry)
	})
	if syntax, found := errors.AsType[*xml.SyntaxError](err); found {
		if strings.Contains(syntax.Msg, "EOF") {
			return nil, &Error{Line: syntax.Line, Reason: "the file ends inside an element, so it is truncated; download or copy it again"}
		}
		return nil, &Error{Line: syntax.Line, Reason: "the XML is malformed: " + syntax.Msg}
	}
	if _, located := errors.AsType[*Error](err); located {
		return nil, err
	}
	if !errors.Is(err, io.EOF) {
		return nil, &Error{Line: r.line, Reason: err.Error()}
	}
	return r.build(in.report, in.jobName(cmp.Or(r.name, "workflow")))
}

// children visits the elements inside the current one, and skips what a visit leaves unread.
func (r *daxReader) children(visit func(xml.StartElement) error) error {
	for depth := r.depth; r.depth >= depth; {
		r.line, _ = r.InputPos()
		token, err := r.next()
		if err != nil {
			return err
		}
		if element, opens := token.(xml.StartElement); opens && r.depth == depth+1 {
			if err := visit(element); err != nil {
				return err
			}
		}
	}
	return nil
}

func (r *daxReader) readEntry(entry xml.StartElement) error {
	switch entry.Name.Local {
	case "job", "dax", "dag": // the last two run a workflow as one task
		return r.readJob(entry)
	case "child":
		r.child = attribute(entry, "ref")
		return r.children(r.readParent)
	}
	return nil
}

func (r *daxReader) readParent(parent xml.StartElement) error {
	if parent.Name.Local == "parent" {
		r.edges = push(r.edges, workflowEdge{attribute(parent, "ref"), r.child, r.line})
	}
	return nil
}

func (r *daxReader) readJob(job xml.StartElement) error {
	task := workflowTask{line: r.line}
	task.Name = attribute(job, "id")
	given := map[string]string{} // by profiles
	err := r.children(func(element xml.StartElement) (err error) {
		switch key := attribute(element, "key"); {
		case element.Name.Local == "uses":
			return r.readUses(&task, element)
		case element.Name.Local == "profile" && attribute(element, "namespace") == "pegasus":
			var text string
			err = r.DecodeElement(&text, &element)
			r.depth--
			given[key] = strings.TrimSpace(text)
		}
		return err
	})
	if err != nil {
		return err
	}
	runtime := cmp.Or(attribute(job, "runtime"), given["runtime"])
	if runtime == "" {
		return &Error{Line: task.line, Reason: "job " + quote(task.Name) + ` has no run time, as in a DAX written for execution; give each job runtime="seconds"`}
	}
	if task.Duration, err = sim.ParseTime(runtime); err != nil {
		return &Error{Line: task.line, Reason: "runtime " + quote(runtime) + " " + err.Error()}
	}
	task.Demand = sim.Vector{sim.Unit}
	if cores := cmp.Or(attribute(job, "cores"), given["cores"]); cores == "" {
		r.report.assume(noTaskCores, task.line)
	} else if task.Demand[sim.CPU], err = sim.ParseAmount(cores); err != nil {
		return &Error{Line: task.line, Reason: "cores " + quote(cores) + " " + err.Error()}
	}
	r.tasks = push(r.tasks, task)
	return nil
}

func (r *daxReader) readUses(task *workflowTask, uses xml.StartElement) (err error) {
	size := int64(-1)
	if text := attribute(uses, "size"); text != "" {
		if size, err = quantity.ParseBytes(strings.TrimPrefix(text, "-")); err != nil {
			return &Error{Line: r.line, Reason: "size " + quote(text) + " " + err.Error()}
		}
		if text[0] == '-' {
			size = -size
		}
	}
	task.use(attribute(uses, "link"), cmp.Or(attribute(uses, "file"), attribute(uses, "name")), size)
	return nil
}

func attribute(element xml.StartElement, name string) string {
	for _, a := range element.Attr {
		if a.Name.Local == name {
			return strings.TrimSpace(a.Value)
		}
	}
	return ""
}
