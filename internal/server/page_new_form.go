package server

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"makespanner/internal/analysis"
	"makespanner/internal/policy"
	"makespanner/internal/sim"
	"makespanner/internal/spec"
	"makespanner/internal/store"
)

// The scopes of a run, besides the whole trace, which is "".
const (
	scopeEachJob = "each"
	scopeOneJob  = "job"
)

// A runForm is the New run form as it was typed.
type runForm struct {
	Trace string
	// Source says where the cluster comes from, and ClusterName what to save the rows as.
	Source, ClusterName string
	groupEditor
	// Suggested is the cluster that the form was prefilled with. While the groups
	// still equal it, they follow the choice of trace and scope.
	Suggested                       string
	Policies                        []string
	Options                         map[string]string // by "policy.option"
	OtherFormulas                   []string          // to run besides the typed one
	Scope, Job, Seed, Ties, Overrun string
	Warmup, Tail                    string
	Transforms                      transformFields
	Churn                           churnFields

	files map[string]fileChoice // by "policy.option"
}

func readRunForm(values url.Values) *runForm {
	f := &runForm{
		Trace: values.Get("trace"), Suggested: values.Get("suggested"), Policies: values["policy"],
		Scope: values.Get("scope"), Job: values.Get("job"), Seed: values.Get("seed"),
		Ties: values.Get("ties"), Overrun: values.Get("overrun"), Warmup: values.Get("warmup"), Tail: values.Get("tail"),
		Transforms: readTransformFields(values), Churn: readChurnFields(values),
		Options: map[string]string{}, groupEditor: readGroupEditor(values),
		Source: values.Get("cluster"), ClusterName: values.Get("cluster-name"), OtherFormulas: values["formula"],
	}
	for name := range values {
		if strings.HasSuffix(name, "."+policy.QueueMap) {
			f.Options[name] = joinPairs(values[name])
		} else if strings.Contains(name, ".") {
			f.Options[name] = values.Get(name)
		}
	}
	return f
}

// adopt ticks a run's policy and, for the first run, takes its other settings.
func (f *runForm) adopt(run store.Run) {
	s := run.Spec
	if len(f.Policies) == 0 {
		f.adoptCluster(run)
		f.Job, f.Ties, f.Overrun = s.Job, s.Ties, s.Overrun
		f.Transforms = transformFields{TypedTransforms: s.Transforms.Typed(), recordedOffered: true}
		f.Churn.TypedChurn = s.Churn.Typed()
		if !s.Trim.IsZero() {
			f.Warmup, f.Tail = s.Trim.Typed()
		}
		if s.SeedsProblem() {
			f.Seed = strconv.FormatUint(s.Seed, 10)
		}
		if s.EachJob {
			f.Scope = scopeEachJob
		} else if s.Job != "" {
			f.Scope = scopeOneJob
		}
	}
	if s.Policy == policy.Expr && f.Ticked(s.Policy) {
		f.OtherFormulas = append(f.OtherFormulas, s.Options[policy.ExprScore])
	}
	if f.Ticked(s.Policy) || s.Schedule != "" {
		return
	}
	f.Policies = append(f.Policies, s.Policy)
	for name, value := range s.Options {
		f.Options[s.Policy+"."+name] = value
	}
	for _, name := range s.Files() {
		f.Options[s.Policy+"."+name] = fmt.Sprint(sourceRun, run.ID)
	}
	if s.Seed != 0 && f.Seed == "" {
		f.Seed = strconv.FormatUint(s.Seed, 10)
	}
}

// specs returns a spec for each ticked policy, which holds only if the form
// then has no problems.
func (f *runForm) specs(w *sim.Workload, nodes sim.Cluster) []spec.Spec {
	common := spec.Spec{Ties: f.Ties, Overrun: f.Overrun, EachJob: f.Scope == scopeEachJob}
	// Without groups, each job brings its own cluster, and so runs alone.
	common.Cluster, common.EachJob = nodes, common.EachJob || len(nodes.Groups) == 0 && f.Scope == ""
	if f.Scope == scopeOneJob {
		common.Job = strings.TrimSpace(f.Job)
		if _, found := w.FindJob(common.Job); !found {
			f.Problems["job"] = noSuchJob(w, common.Job)
		}
	}
	common.Seed, common.Transforms, common.Churn = f.seed(), f.Transforms.parsed, f.Churn.parsed
	common.Trim = f.trim()
	f.checkTransformed(common.Job)
	if len(f.Policies) == 0 {
		f.Problems["policy"] = "Tick at least one policy."
	}
	var specs []spec.Spec
	for _, name := range f.Policies {
		s := common
		s.Policy, s.Options = name, f.optionsOf(name)
		var wrong *spec.FieldError
		if _, err := s.Normalize(); errors.As(err, &wrong) && f.Problems[wrong.Field] == "" {
			f.Problems[wrong.Field] = sentence(wrong.Err.Error())
		}
		specs = append(append(specs, s), f.otherFormulas(s)...)
	}
	return specs
}

func (f *runForm) seed() uint64 {
	seed, err := strconv.ParseUint(cmp.Or(strings.TrimSpace(f.Seed), "0"), 10, 64)
	if err != nil {
		f.Problems["seed"] = fmt.Sprintf("The seed %q is not a whole number of 0 or more.", f.Seed)
	}
	return seed
}

func (f *runForm) trim() analysis.Trim {
	trim, err := analysis.ParseTrim(f.Warmup, f.Tail)
	if err != nil {
		f.Problems["trim"] = sentence(err.Error())
	}
	return trim
}

func (f *runForm) optionsOf(name string) map[string]string {
	kind, err := policy.Lookup(name)
	if err != nil {
		return nil // Normalize reports it
	}
	options := map[string]string{}
	for _, option := range kind.Options {
		id := kind.Name + "." + option.Name
		if options[option.Name] = f.Options[id]; option.File {
			options[option.Name] = f.files[id].text
		}
		if _, err := kind.Resolve(map[string]string{option.Name: options[option.Name]}); err != nil {
			f.Problems[id] = sentence(err.Error())
		}
	}
	return options
}

// A typedOption is a policy's option with its field in the form.
type typedOption struct {
	policy.Option
	Field, Value, Problem string
}

// TypedOptions returns the fields of a policy.
func (f *runForm) TypedOptions(kind *policy.Kind) (typed []typedOption) {
	for _, option := range kind.Options {
		field := kind.Name + "." + option.Name
		typed = append(typed, typedOption{option, field, f.Options[field], f.Problems[field]})
	}
	return typed
}

// Ticked says whether the policy is chosen.
func (f *runForm) Ticked(name string) bool { return slices.Contains(f.Policies, name) }

// Unusual says that a setting that is tucked away is wrong or not the default.
func (f *runForm) Unusual() bool {
	return f.Seed+f.Warmup+f.Tail != "" || cmp.Or(f.Ties, spec.TiesTogether) != spec.TiesTogether ||
		cmp.Or(f.Overrun, spec.OverrunCut) != spec.OverrunCut
}

func noSuchJob(w *sim.Workload, name string) string {
	if name == "" {
		return fmt.Sprintf("Name a job. The first in this trace is %q.", w.JobName(0))
	}
	return fmt.Sprintf("This trace has no job %q. Its first is %q.", name, w.JobName(0))
}
