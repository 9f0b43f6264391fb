package experiment

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v4"

	"makespanner/internal/cluster"
	"makespanner/internal/generate"
	"makespanner/internal/limits"
	"makespanner/internal/spec"
	"makespanner/internal/trace"
	"makespanner/internal/yamlwalk"
)

// MaxFileBytes is the size of the largest experiment file.
const MaxFileBytes = 4 << 20

// Parse reads an experiment file, and checks all that needs no other file. Its
// errors are *yamlwalk.Error.
func Parse(text []byte) (*Definition, error) {
	if len(text) > MaxFileBytes {
		return nil, &yamlwalk.Error{Line: 1, Reason: "the file is larger than 4 MiB"}
	}
	root, err := yamlwalk.Document(text)
	if root == nil {
		return nil, cmp.Or[error](err, &yamlwalk.Error{Line: 1, Reason: "the file is empty; an experiment lists traces and policies"})
	}
	r := &reader{}
	r.Fields(root, "an experiment", r.field)
	if len(r.Traces) == 0 || len(r.Policies) == 0 {
		r.Fail(root, "an experiment needs both traces and policies")
	}
	if _, err := r.Size(); err != nil {
		r.Fail(root, "%v", err)
	}
	if r.EachJob && r.Job != "" {
		r.Fail(root, "choose either job or each_job, not both")
	}
	return &r.Definition, r.Err
}

type reader struct {
	yamlwalk.Walker
	Definition
}

func (r *reader) field(key string, keyNode, value *yaml.Node) {
	switch key = strings.ReplaceAll(key, "-", "_"); key {
	case "name":
		r.Name = r.Scalar(value, key)
	case "traces":
		r.Each(value, r.trace)
	case "policies":
		r.policies(value)
	case "clusters":
		r.clusters(value)
	case "load", "loads":
		r.Items(value, "a load", r.load)
	case "seeds":
		r.Items(value, "a seed", func(text string, item *yaml.Node) { r.seeds(text, item, value.Kind != yaml.SequenceNode) })
	case "job":
		r.Job = r.Scalar(value, key)
	case "each_job":
		r.EachJob = r.yesOrNo(value, key)
	case "ties":
		r.Ties = r.oneOf(value, key, spec.TiesTogether, spec.TiesOneByOne)
	case "overrun":
		r.Overrun = r.oneOf(value, key, spec.OverrunCut, spec.OverrunExtend)
	case "transforms":
		r.transforms(value)
	case "trim":
		r.trim(value)
	case "failures":
		r.failures(value)
	case "keep":
		r.SummariesOnly = r.oneOf(value, key, "details", "summaries") == "summaries"
	default:
		r.Fail(keyNode, "unknown key %q; an experiment has name, traces, policies, clusters, load, seeds, job, each_job, ties, overrun, transforms, trim, failures and keep", key)
	}
}

func (r *reader) oneOf(node *yaml.Node, what string, choices ...string) string {
	text := strings.ToLower(r.Scalar(node, what))
	if !slices.Contains(choices, text) {
		r.Fail(node, "%s is %q, but must be one of %s", what, text, strings.Join(choices, ", "))
	}
	return text
}

func (r *reader) yesOrNo(node *yaml.Node, what string) bool {
	return slices.Contains([]string{"true", "yes"}, r.oneOf(node, what, "true", "false", "yes", "no"))
}

func (r *reader) texts(node *yaml.Node, what string) map[string]string {
	texts := map[string]string{}
	r.Fields(node, what, func(key string, _, value *yaml.Node) { texts[key] = r.Scalar(value, key) })
	return texts
}

func (r *reader) trace(node *yaml.Node) {
	var t Trace
	if node.Kind != yaml.MappingNode {
		t.Path = r.Scalar(node, "a trace")
	} else {
		r.Fields(node, "a trace", func(key string, keyNode, value *yaml.Node) { r.traceField(&t, key, keyNode, value) })
	}
	if (t.Path == "") == (t.Generator == "") {
		r.Fail(node, "a trace has either a path or a generator")
	} else if t.Generator != "" {
		kind, err := generate.Lookup(t.Generator)
		if err == nil {
			t.Generator = kind.Name
			_, err = kind.Plan(t.Parameters)
		}
		if err != nil {
			r.Fail(node, "%v", err)
		}
	}
	usual := cmp.Or(t.Label, t.Generator, path.Base(t.Path))
	t.Label = usual
	for n := 2; slices.ContainsFunc(r.Traces, func(other Trace) bool { return other.Label == t.Label }); n++ {
		t.Label = fmt.Sprintf("%s (%d)", usual, n)
	}
	const mostTraces = 2000
	if r.Traces = append(r.Traces, t); len(r.Traces) > mostTraces {
		r.Fail(node, "an experiment has at most %d traces", mostTraces)
	}
}

func (r *reader) traceField(t *Trace, key string, keyNode, value *yaml.Node) {
	switch key {
	case "path":
		t.Path = r.Scalar(value, key)
	case "label":
		t.Label = r.Scalar(value, key)
	case "format":
		t.Reading.Format = r.oneOf(value, key, trace.FormatNames()...)
	case "mapping":
		t.Reading.Mapping = r.texts(value, key)
	case "generator":
		t.Generator = r.Scalar(value, key)
	case "set":
		t.Parameters = r.texts(value, key)
	default:
		r.Fail(keyNode, "unknown key %q; a trace has path, format and mapping, or generator and set, and a label", key)
	}
}

func (r *reader) policies(node *yaml.Node) {
	if node.Kind == yaml.ScalarNode {
		r.Items(node, "a policy", func(string, *yaml.Node) {})
	}
	r.Each(node, func(item *yaml.Node) {
		var p Policy
		if item.Kind != yaml.MappingNode {
			p.Name = r.Scalar(item, "a policy")
		} else {
			r.Fields(item, "a policy", func(key string, keyNode, value *yaml.Node) { r.policyField(&p, key, keyNode, value) })
		}
		if err := p.check(); err != nil {
			r.Fail(item, "%v", err)
		}
		r.Policies = append(r.Policies, p)
	})
}

func (r *reader) policyField(p *Policy, key string, keyNode, value *yaml.Node) {
	switch key {
	case "policy", "name":
		p.Name = r.Scalar(value, key)
	case "label":
		p.Label = r.Scalar(value, key)
	case "options", "set":
		r.Fields(value, key, func(name string, _, values *yaml.Node) {
			option := Option{Name: name}
			r.Each(values, func(item *yaml.Node) { option.Values = append(option.Values, r.Scalar(item, name)) })
			if len(option.Values) == 0 {
				r.Fail(values, "%s has no values", name)
			}
			p.Options = append(p.Options, option)
		})
	default:
		r.Fail(keyNode, "unknown key %q; a policy has policy, options and label", key)
	}
}

func (p *Policy) check() error {
	kind, err := spec.LookupPolicy(p.Name)
	if err != nil {
		return err
	}
	if p.Name = kind.Name; kind.Family == "" && p.Name != spec.Recorded {
		return fmt.Errorf("%s cannot be part of a sweep", p.Name)
	}
	for _, option := range p.Options {
		if known := kind.Option(option.Name); known != nil && known.File {
			continue
		}
		for _, value := range option.Values {
			if _, err := kind.Resolve(map[string]string{option.Name: value}); err != nil {
				return err
			}
		}
	}
	return nil
}

func (r *reader) clusters(node *yaml.Node) {
	r.Each(node, func(item *yaml.Node) {
		// YAML splits [nodes=4,cpu=8] at its comma, which would make two clusters.
		if node.Style == yaml.FlowStyle && len(node.Content) > 1 && item.Style == 0 && strings.Contains(item.Value, "=") {
			r.Fail(item, `put each cluster in quotes, as in ["nodes=4,cpu=8"], or on a line of its own after "- "`)
		}
		var groups []string
		r.Each(item, func(group *yaml.Node) { groups = append(groups, r.Scalar(group, "a cluster")) })
		text := strings.Join(groups, " ")
		if IsGroups(text) {
			if _, err := cluster.Parse(Groups(text)); err != nil {
				r.Fail(item, "%v", err)
			}
		}
		r.Clusters = appendNew(r, item, r.Clusters, text)
	})
}

// IsGroups says that one of Definition.Clusters is written out, not named.
func IsGroups(cluster string) bool { return strings.Contains(cluster, "=") }

var looseBlanks = regexp.MustCompile(`\s*([,=])\s*|\s+([A-Za-z/]+(,|\s|$))`)

// Groups splits such a cluster into --cluster strings. A blank beside a comma or
// an equals sign, or before a unit, splits nothing.
func Groups(cluster string) []string {
	return strings.Fields(looseBlanks.ReplaceAllString(cluster, "$1$2"))
}

func (r *reader) load(text string, item *yaml.Node) {
	scaled, err := trace.TypedTransforms{Load: text}.Parse()
	if err != nil {
		r.Fail(item, "%v", err)
	}
	r.Loads = appendNew(r, item, r.Loads, cmp.Or(scaled.Load, 1))
}

// seeds takes a seed, a range such as 1..10, or, by itself, a count.
func (r *reader) seeds(text string, item *yaml.Node, alone bool) {
	from, to, isRange := strings.Cut(strings.ReplaceAll(text, "..", "-"), "-")
	if !isRange {
		if to = from; alone {
			from = "1"
		}
	}
	first, errFirst := strconv.ParseUint(strings.TrimSpace(from), 10, 63)
	last, errLast := strconv.ParseUint(strings.TrimSpace(to), 10, 63)
	if errFirst != nil || errLast != nil || last < first {
		r.Fail(item, "%q is not a list of seeds, a range such as 1..10, or a count", text)
		return
	}
	if last-first+uint64(len(r.Seeds)) >= uint64(limits.Sweep.Value()) {
		r.Fail(item, "%s", limits.Sweep.Refusal("the seeds alone make more than %s runs"))
		return
	}
	if slices.ContainsFunc(r.Seeds, func(seed uint64) bool { return first <= seed && seed <= last }) {
		r.Fail(item, "%s repeats a seed", text)
	}
	for seed := first; seed <= last; seed++ {
		r.Seeds = append(r.Seeds, seed)
	}
}

// appendNew refuses a repeat, which would count as more evidence than it is.
func appendNew[T comparable](r *reader, at *yaml.Node, list []T, value T) []T {
	if slices.Contains(list, value) {
		r.Fail(at, "%v is given twice", value)
	}
	return append(list, value)
}

func transformTexts(typed *trace.TypedTransforms) map[string]*string {
	return map[string]*string{
		"from": &typed.From, "to": &typed.To, "first": &typed.First, "sample": &typed.Sample,
		"load": &typed.Load, "estimates": &typed.Estimates, "noise": &typed.Noise,
		"jitter": &typed.Jitter, "jitter_seed": &typed.JitterSeed,
	}
}

func (r *reader) transforms(node *yaml.Node) {
	var typed trace.TypedTransforms
	texts, lists := transformTexts(&typed), map[string]*[]string{"users": &typed.Users, "queues": &typed.Queues}
	r.Fields(node, "transforms", func(key string, keyNode, value *yaml.Node) {
		switch {
		case texts[key] != nil:
			*texts[key] = r.Scalar(value, key)
		case lists[key] != nil:
			r.Items(value, key, func(name string, _ *yaml.Node) { *lists[key] = append(*lists[key], name) })
		case key == "at_once":
			typed.AtOnce = r.yesOrNo(value, key)
		default:
			r.Fail(keyNode, "unknown transform %q; there are %s, users, queues and at_once", key, strings.Join(slices.Sorted(maps.Keys(texts)), ", "))
		}
	})
	var err error
	if r.Transforms, err = typed.Parse(); err != nil {
		r.Fail(node, "%v", err)
	}
}
