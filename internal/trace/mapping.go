package trace

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"makespanner/internal/yamlwalk"
)

// A Mapping reads any table as tasks. For each field it gives a Source as text:
// "column", "column:unit" or "=constant".
type Mapping map[string]string

// A Source is where a field's values come from.
type Source struct {
	Column   string // a title, or a number from 1
	Unit     string // of numbers that have none of their own
	Constant string // for every row, in place of a column
}

func (s Source) String() string {
	switch {
	case s.Constant != "":
		return "=" + s.Constant
	case s.Column != "" && s.Unit != "":
		return s.Column + ":" + s.Unit
	}
	return s.Column
}

// A Field is something that a mapping can fill.
type Field struct {
	Name, Help string
	Units      []string // the first is the usual one
	Common     bool
}

var (
	spanUnits    = []string{"s", "ms", "us", "ns", "min", "h", "days", "h:mm:ss", "h:mm", "mm:ss"}
	instantUnits = []string{"s", "ms", "us", "ns", "min", "h", "days", "h:mm:ss", "date"}
	coreUnits    = []string{"cores", "millicores", "percent"}
	memoryUnits  = []string{"MiB", "B", "KiB", "GiB", "TiB", "KB", "MB", "GB", "TB"}
)

// Fields lists what a mapping can fill, besides res:NAME. They are columns of
// native CSV, and start and end.
var Fields = []Field{
	{"job", "groups rows into jobs", nil, true},
	{"submit", "when it arrives", instantUnits, true},
	{"duration", "or give start and end", spanUnits, true},
	{"start", "when it really started", instantUnits, true},
	{"end", "used if there is no duration", instantUnits, true},
	{"cpu", "of one instance", coreUnits, true},
	{"memory", "of one instance", memoryUnits, true},
	{"gpu", "of one instance", []string{"GPUs", "thousandths", "percent"}, true},
	{"user", "", nil, true},
	{"queue", "its name, not the wait", nil, true},
	{"task", "its name within the job", nil, false},
	{"count", "of like instances", nil, false},
	{"gang", "whether they start together", nil, false},
	{"parents", "tasks that must end first", nil, false},
	{"estimate", "of the duration", spanUnits, false},
	{"limit", "cuts the task short", spanUnits, false},
	{"priority", "higher is more urgent", nil, false},
	{"deadline", "", instantUnits, false},
	{"label", "that its node must have", nil, false},
	{"reservation", "the YARN reservation that it runs in", nil, false},
	{"cpu_used", "as measured", coreUnits, false},
	{"memory_used", "as measured", memoryUnits, false},
}

func lookupField(name string) (Field, bool) {
	if i := slices.IndexFunc(Fields, func(f Field) bool { return f.Name == name }); i >= 0 {
		return Fields[i], true
	}
	return Field{Name: name}, strings.HasPrefix(name, namedResourcePrefix)
}

// Source returns the field's source, which is zero if it has none. A title may
// hold a colon, so only one of the field's own units is cut off it.
func (m Mapping) Source(field string) Source {
	text := strings.TrimSpace(m[field])
	if constant, found := strings.CutPrefix(text, "="); found {
		return Source{Constant: strings.TrimSpace(constant)}
	}
	f, _ := lookupField(field)
	source := Source{Column: text}
	for _, unit := range f.Units {
		if at := len(text) - len(unit) - 1; at > 0 && len(unit) > len(source.Unit) && strings.EqualFold(text[at:], ":"+unit) {
			source = Source{Column: strings.TrimSpace(text[:at]), Unit: unit}
		}
	}
	return source
}

// Names returns the mapping's fields in the order of Fields, then any others.
func (m Mapping) Names() []string {
	var names []string
	others := maps.Clone(m)
	for _, f := range Fields {
		if _, mapped := m[f.Name]; mapped {
			names = append(names, f.Name)
			delete(others, f.Name)
		}
	}
	return append(names, slices.Sorted(maps.Keys(others))...)
}

// A FieldError is a fault of a mapping, rather than of the file.
type FieldError struct{ Field, Reason string }

func (e *FieldError) Error() string { return "the mapping's " + e.Field + " " + e.Reason }
func (e *FieldError) Unwrap() error { return &Error{Reason: e.Error()} }

// Normalize returns the mapping in one spelling, so that equal mappings compare equal.
func (m Mapping) Normalize() (Mapping, error) {
	var normal Mapping
	for _, given := range m.Names() {
		name := strings.ToLower(strings.TrimSpace(given))
		if _, known := lookupField(name); !known {
			var names []string
			for _, f := range Fields {
				names = append(names, f.Name)
			}
			return nil, &FieldError{quote(given), "is no field; use " + strings.Join(names, ", ") + " or res:NAME"}
		}
		if text := (Mapping{name: m[given]}).Source(name).String(); text != "" {
			if normal == nil {
				normal = Mapping{}
			}
			normal[name] = text
		}
	}
	return normal, nil
}

// ParseMapping reads a mapping in YAML, and so also in JSON.
func ParseMapping(text []byte) (Mapping, error) {
	var m Mapping
	root, err := yamlwalk.Document(text)
	if root != nil {
		err = root.Decode(&m)
	}
	if err != nil {
		return nil, fmt.Errorf(`a mapping has lines such as "duration: elapsed:ms": %w`, err)
	}
	if m, err = m.Normalize(); err == nil && len(m) == 0 {
		return nil, &Error{Reason: `the mapping is empty; write lines such as "duration: elapsed:ms"`}
	}
	return m, err
}

// YAML writes the mapping as ParseMapping reads it.
func (m Mapping) YAML() ([]byte, error) { return yaml.Marshal(m) }

// Flags writes the mapping for a command line, quoted for a POSIX shell.
func (m Mapping) Flags() string {
	const plain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_.:=-"
	var flags []string
	for _, name := range m.Names() {
		word := name + "=" + m[name]
		if strings.Trim(word, plain) != "" {
			word = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
		}
		flags = append(flags, "--map "+word)
	}
	return strings.Join(flags, " ")
}

// MappedFormat is the Format of a trace that a mapping read.
const MappedFormat = "table"

// FormatTitle returns the title of a trace's Format.
func FormatTitle(name string) string {
	if format, _ := lookupFormat(name); format != nil {
		return format.Title
	}
	return "Table with a column mapping"
}

// format returns nil if the format is to be recognised.
func (r Reading) format() (*Format, error) {
	m, err := r.Mapping.Normalize()
	switch {
	case err != nil:
		return nil, err
	case len(m) == 0:
		return lookupFormat(r.Format)
	case r.Format != "":
		return nil, &Error{Reason: "a format and a mapping were both given; keep one of the two"}
	}
	return &Format{Name: MappedFormat, read: m.read, detect: func(head string) bool {
		h, isTable := guessHeader(head)
		return isTable && m.fits(h)
	}}, nil
}
