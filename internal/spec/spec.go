// Package spec defines what fixes a run completely.
package spec

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"

	"makespanner/internal/analysis"
	"makespanner/internal/policy"
	"makespanner/internal/sim"
	"makespanner/internal/trace"
)

// Engine is the engine's version. Raise it with any change that could alter a
// result, so that stored runs are not mistaken for current ones.
const Engine = 1

// The values of Spec.Ties and Spec.Overrun. The first of each is the default.
const (
	TiesTogether = "together"
	TiesOneByOne = "one-by-one"

	OverrunCut    = "cut"
	OverrunExtend = "extend"
)

// A Spec holds every input of a run by content. Equal specs give equal results.
type Spec struct {
	Engine int    `json:"engine"`
	Trace  string `json:"trace"` // SHA-256 of the file, in hex
	trace.Reading
	Transforms trace.Transforms `json:"transforms,omitzero"`
	// Cluster has no groups if each job runs alone on a cluster that it brings.
	Cluster sim.Cluster       `json:"cluster"`
	Churn   Churn             `json:"churn,omitzero"`
	Policy  string            `json:"policy"`
	Options map[string]string `json:"options,omitempty"`
	// Schedule is the SHA-256 of the file, if the policy is policy.Uploaded.
	Schedule string `json:"schedule,omitempty"`
	Seed     uint64 `json:"seed,omitempty"`
	Ties     string `json:"ties"`
	Overrun  string `json:"overrun"`
	// Job runs the one job of that name alone. EachJob runs every job alone.
	Job     string `json:"job,omitempty"`
	EachJob bool   `json:"each_job,omitempty"`

	Trim analysis.Trim `json:"trim,omitzero"`
}

// A FieldError says which part of a spec is wrong, by its JSON name.
type FieldError struct {
	Field string
	Err   error
}

func (e *FieldError) Error() string { return e.Field + ": " + e.Err.Error() }
func (e *FieldError) Unwrap() error { return e.Err }

// Normalize checks the spec and returns it with every default written out, so
// that two ways of asking for one run are equal. A bound that is not set is left out, so
// a policy can gain one and its stored runs keep their specs. Its errors are *FieldError.
func (s Spec) Normalize() (Spec, error) {
	s.Engine = Engine
	kind, err := LookupPolicy(s.Policy)
	if err != nil {
		return s, &FieldError{"policy", err}
	}
	if s.Policy = kind.Name; (kind == &policy.Uploaded) != (s.Schedule != "") {
		return s, &FieldError{"policy", errors.New("a schedule from another tool is not run but checked: upload it, or use makespanner check")}
	}
	if s.Options, err = kind.Resolve(s.Options); err != nil {
		return s, &FieldError{"options", err}
	}
	for _, option := range kind.Options {
		if option.Bound && s.Options[option.Name] == option.Default {
			delete(s.Options, option.Name)
		}
	}
	if s.Transforms, err = s.Transforms.Normalize(); err != nil {
		return s, &FieldError{"transforms", err}
	}
	if s.Churn, err = s.Churn.Normalize(); err != nil {
		return s, &FieldError{"churn", err}
	}
	if s.Schedule != "" && !s.Churn.IsZero() {
		return s, &FieldError{"churn", errors.New("a schedule from another tool is checked on nodes that stay up")}
	}
	if !s.Seeded() {
		s.Seed = 0
	}
	if err := s.Cluster.Validate(); err != nil && !s.OnJobsClusters() {
		return s, &FieldError{"cluster", err}
	}
	if s.Ties, err = oneOf(s.Ties, TiesTogether, TiesOneByOne); err != nil {
		return s, &FieldError{"ties", err}
	}
	if s.Overrun, err = oneOf(s.Overrun, OverrunCut, OverrunExtend); err != nil {
		return s, &FieldError{"overrun", err}
	}
	if s.EachJob && s.Job != "" {
		return s, &FieldError{"job", fmt.Errorf("choose either job %q or each job, not both", s.Job)}
	}
	if err := s.Trim.Check(); err != nil {
		return s, &FieldError{"trim", err}
	}
	if !s.Trim.IsZero() && (s.EachJob || s.Job != "") {
		return s, &FieldError{"trim", errors.New("a job that runs alone has no warm-up or tail")}
	}
	if s.IsRecorded() {
		s.Ties, s.Overrun = TiesTogether, OverrunExtend // a log's tasks ran for as long as it says
		if err := s.CheckRecorded(); err != nil {
			return s, &FieldError{"policy", err}
		}
	}
	return s, nil
}

// Title names the run's policy for people.
func (s Spec) Title() string {
	kind, err := LookupPolicy(s.Policy)
	switch {
	case err != nil:
		return s.Policy
	case kind == &policy.Uploaded:
		return s.Options["name"]
	}
	return kind.Title
}

// Seeded says whether the policy, a transform or the failures draw from the seed.
func (s Spec) Seeded() bool {
	kind, err := LookupPolicy(s.Policy)
	return err == nil && kind.Seeded || s.SeedsProblem()
}

// SeedsProblem says whether the seed draws what every policy meets: jobs or failures.
func (s Spec) SeedsProblem() bool { return s.Transforms.Seeded() || s.Churn.MTTF > 0 }

// Phrases words the transforms and the churn, used or not.
func (s Spec) Phrases() []trace.Phrase { return append(s.Transforms.Phrases(), s.Churn.Phrases()...) }

// Variant words the transforms with the seed that they use, and so tells apart
// the workloads made from one trace. It is empty for the trace as it is.
func (s Spec) Variant() string {
	if s.Transforms.Seeded() {
		return fmt.Sprintf("%v, seed %d", s.Transforms, s.Seed)
	}
	return s.Transforms.String()
}

// OnJobsClusters says whether each job runs alone on the cluster that it brings.
func (s Spec) OnJobsClusters() bool { return s.EachJob && len(s.Cluster.Groups) == 0 }

// Hash identifies a normalized spec.
func (s Spec) Hash() string {
	text, err := json.Marshal(s)
	if err != nil {
		panic(err) // a Spec holds nothing that JSON cannot
	}
	sum := sha256.Sum256(text)
	return hex.EncodeToString(sum[:])
}

// Rules returns the engine's options for the spec.
func (s Spec) Rules() sim.Rules {
	return sim.Rules{OneByOne: s.Ties == TiesOneByOne, IgnoreLimits: s.Overrun == OverrunExtend, RestartCost: policy.RestartCost(s.Options)}
}

func oneOf(value, usual, other string) (string, error) {
	switch value {
	case "", usual:
		return usual, nil
	case other:
		return other, nil
	}
	return "", fmt.Errorf("%q is neither %s nor %s", value, usual, other)
}

// SameJobs says that the specs run the same jobs in the same way: all together, or alone.
func (s Spec) SameJobs(other Spec) bool {
	return s.Trace == other.Trace && s.Job == other.Job && s.EachJob == other.EachJob && s.Variant() == other.Variant()
}
