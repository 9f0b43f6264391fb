package reservation

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v4"

	"makespanner/internal/policy/yarn"
	"makespanner/internal/quantity"
	"makespanner/internal/sim"
	"makespanner/internal/yamlwalk"
)

// Limits on a file, whatever its aliases expand to.
const (
	mostStages     = 20_000
	mostContainers = 10_000_000
)

// Parse reads a file of requests, which docs/yarn.md describes. Its errors name
// the line and the field.
func Parse(text string) ([]Request, error) {
	root, err := yamlwalk.Document([]byte(text))
	if root == nil {
		return nil, err
	}
	r := reader{lines: map[string]int{}}
	var requests []Request
	for _, node := range r.record(root, "the file", "reservations").list("reservations") {
		requests = append(requests, r.request(node))
	}
	if r.Err != nil {
		return nil, r.Err
	}
	return requests, nil
}

type reader struct {
	yamlwalk.Walker
	lines              map[string]int // where each name is first used
	dates              quantity.DateParser
	stages, containers int64
}

func (r *reader) request(node *yaml.Node) Request {
	f := r.record(node, "a reservation", "name", "user", "queue", "arrival", "deadline", "interpreter", "stages")
	request := Request{
		Name: f.text("name", ""), User: f.text("user", "default"), Queue: f.text("queue", "default"),
		Arrival: field(f, "arrival", "", r.instant), Deadline: field(f, "deadline", "", r.instant),
		Interpreter: field(f, "interpreter", string(All), parseInterpreter),
	}
	if first, taken := r.lines[request.Name]; taken {
		f.refuse("name", fmt.Sprintf("is already used on line %d; give each reservation its own", first))
	}
	if r.lines[request.Name] = node.Line; request.Deadline <= request.Arrival {
		f.refuse("deadline", "must be after arrival; both are instants on the trace's clock")
	}
	for _, node := range f.list("stages") {
		request.Stages = append(request.Stages, r.stage(node))
	}
	return request
}

func (r *reader) stage(node *yaml.Node) Stage {
	f := r.record(node, "a stage", "memory", "vcores", "containers", "concurrency", "duration")
	stage := Stage{
		Size:       yarn.Resource{Memory: field(f, "memory", "", parseMemory), Cores: field(f, "vcores", "1", parseCount)},
		Containers: field(f, "containers", "1", parseCount), Concurrency: field(f, "concurrency", "1", parseCount),
		Duration: field(f, "duration", "", parseDuration),
	}
	if r.Err == nil && stage.Containers%stage.Concurrency != 0 {
		f.refuse("concurrency", fmt.Sprintf("must divide the stage's %d containers into whole gangs", stage.Containers))
	}
	if r.stages, r.containers = r.stages+1, r.containers+stage.Containers; r.stages > mostStages || r.containers > mostContainers {
		r.Fail(node, "a file may have at most %s stages and %s containers", quantity.Count(mostStages), quantity.Count(mostContainers))
	}
	return stage
}

func (r *reader) instant(text string) (at sim.Time, err error) {
	if quantity.IsDate(text) {
		return r.dates.Parse(text)
	}
	if at, err = quantity.ParseSpan(text); err != nil || at < -sim.MaxTime || at > sim.MaxTime {
		return 0, errors.New("is not a time on the trace's clock, such as 3600, 90min or 2024-03-01 18:00:00")
	}
	return at, nil
}

func parseDuration(text string) (sim.Time, error) {
	span, err := quantity.ParseSpan(text)
	if err != nil || span <= 0 || span > sim.MaxTime {
		return 0, errors.New("is not a length of time above zero, such as 90s or 5min")
	}
	return span, nil
}

func parseMemory(text string) (int64, error) {
	memory, err := quantity.ParseMemory(text)
	if err != nil || memory < sim.Unit || memory > sim.MaxDemand {
		return 0, errors.New("is not a container's memory, such as 2048 (MB) or 2GB")
	}
	return int64((memory + sim.Unit - 1) / sim.Unit), nil
}

func parseCount(text string) (int64, error) {
	count, err := strconv.ParseInt(text, 10, 64)
	if err != nil || count < 1 || count > mostContainers {
		return 0, fmt.Errorf("is not a whole number from 1 to %s", quantity.Count(mostContainers))
	}
	return count, nil
}

// parseInterpreter takes Hadoop's names too.
func parseInterpreter(text string) (Interpreter, error) {
	switch strings.TrimPrefix(strings.NewReplacer("_", "-", " ", "-").Replace(strings.ToLower(text)), "r-") {
	case "any":
		return Any, nil
	case "all":
		return All, nil
	case "ordered", "order":
		return Ordered, nil
	case "ordered-no-gap", "order-no-gap":
		return OrderedNoGap, nil
	}
	return "", errors.New("is not any, all, ordered or ordered-no-gap")
}

// A record is a YAML mapping, with its keys in lower case.
type record struct {
	*reader
	node   *yaml.Node
	what   string
	values map[string]*yaml.Node
}

func (r *reader) record(node *yaml.Node, what string, keys ...string) record {
	f := record{r, cmp.Or(node.Alias, node), what, map[string]*yaml.Node{}}
	if f.node.Kind != yaml.MappingNode {
		r.Fail(node, `%s must be "key: value" pairs, with %s`, what, strings.Join(keys, ", "))
	}
	for i := 0; r.Err == nil && i < len(f.node.Content); i += 2 {
		key, value := f.node.Content[i], f.node.Content[i+1]
		name := strings.ToLower(key.Value)
		if !slices.Contains(keys, name) {
			r.Fail(key, "unknown field %q; %s has %s", key.Value, what, strings.Join(keys, ", "))
		} else if f.values[name] != nil {
			r.Fail(key, "%s is given twice", name)
		}
		f.values[name] = cmp.Or(value.Alias, value)
	}
	return f
}

func (f record) refuse(key, reason string) {
	at := cmp.Or(f.values[key], f.node)
	f.Fail(at, "%s: %q %s", key, at.Value, reason)
}

// text returns a field, which is required unless it has a usual value.
func (f record) text(key, usual string) (text string) {
	if value := f.values[key]; value != nil && value.Kind != yaml.ScalarNode {
		f.Fail(value, "%s must be a single value", key)
	} else if value != nil && value.ShortTag() != "!!null" {
		text = strings.TrimSpace(value.Value)
	}
	if text == "" && usual == "" {
		f.Fail(f.node, "%s needs a value for %s", f.what, key)
	}
	return cmp.Or(text, usual)
}

func field[T any](f record, key, usual string, parse func(string) (T, error)) T {
	value, err := parse(f.text(key, usual))
	if err != nil {
		f.refuse(key, err.Error())
	}
	return value
}

func (f record) list(key string) []*yaml.Node {
	value := f.values[key]
	if value == nil || value.Kind != yaml.SequenceNode || len(value.Content) == 0 {
		f.Fail(cmp.Or(value, f.node), `%s needs %s, a list of at least one; begin each with "- "`, f.what, key)
	}
	if f.Err != nil {
		return nil
	}
	return value.Content
}
