// Package experiment defines a sweep, which is the product of some traces,
// clusters, policies, loads and seeds, and holds its results.
package experiment

import (
	"fmt"

	"makespanner/internal/analysis"
	"makespanner/internal/limits"
	"makespanner/internal/quantity"
	"makespanner/internal/spec"
	"makespanner/internal/trace"
)

// A Definition is an experiment as its file gives it. It names its inputs;
// whoever runs it finds them, on disk or in the catalogue.
type Definition struct {
	Name     string   `json:"name,omitempty"`
	Traces   []Trace  `json:"traces"`
	Policies []Policy `json:"policies"`
	// Clusters are each groups as --cluster takes them, separated by spaces, or a
	// file or a saved cluster's name. With none, each trace has its default.
	Clusters []string  `json:"clusters,omitempty"`
	Loads    []float64 `json:"load,omitempty"`
	Seeds    []uint64  `json:"seeds,omitempty"`

	// The rest is the same for every run.
	Job        string           `json:"job,omitempty"`
	EachJob    bool             `json:"each_job,omitempty"`
	Ties       string           `json:"ties,omitempty"`
	Overrun    string           `json:"overrun,omitempty"`
	Transforms trace.Transforms `json:"transforms,omitzero"`
	Trim       analysis.Trim    `json:"trim,omitzero"`
	Failures   spec.Churn       `json:"failures,omitzero"`
	// SummariesOnly keeps no result files: opening a run computes it again.
	SummariesOnly bool `json:"summaries_only,omitempty"`
	// Sizing is set if the experiment is a search, which chooses its own clusters.
	Sizing *Sizing `json:"sizing,omitempty"`
}

// A Trace is a file, or a generator that makes one for each seed.
type Trace struct {
	Path       string            `json:"path,omitempty"`
	Reading    trace.Reading     `json:"reading,omitzero"`
	Generator  string            `json:"generator,omitempty"`
	Parameters map[string]string `json:"parameters,omitempty"`
	// Label names it in results. It is unique within a Definition.
	Label string `json:"label"`
}

// A Policy is run with every combination of its options' values. The value of an
// option that takes a file is that file's name.
type Policy struct {
	Name    string   `json:"policy"`
	Options []Option `json:"options,omitempty"`
	Label   string   `json:"label,omitempty"` // in place of the policy's title
}

// An Option is the values to try for one setting.
type Option struct {
	Name   string   `json:"name"`
	Values []string `json:"values"`
}

// Size returns how many points the sweep has, or an error if they are too many.
// Points whose specs are equal share one run, so there may be fewer runs.
func (d *Definition) Size() (int, error) {
	var variants float64
	for _, policy := range d.Policies {
		combinations := 1.0
		for _, option := range policy.Options {
			combinations *= float64(len(option.Values))
		}
		variants += combinations
	}
	size := variants * float64(len(d.Traces)) * float64(max(len(d.Clusters), 1)) * float64(max(len(d.Loads), 1)) * float64(max(len(d.Seeds), 1))
	if size > float64(limits.Sweep.Value()) {
		return 0, fmt.Errorf("the sweep has %s runs, %s", quantity.Number(size), limits.Sweep.Refusal("and the most is %s; split it"))
	}
	return int(size), nil
}

// Spec returns the point's spec without its trace and cluster, and with the names
// of files where their text belongs.
func (d *Definition) Spec(p Point) spec.Spec {
	s := spec.Spec{
		Policy: p.Policy, Options: p.Options, Seed: p.Seed, Transforms: d.Transforms,
		Job: d.Job, EachJob: d.EachJob, Ties: d.Ties, Overrun: d.Overrun, Trim: d.Trim, Churn: d.Failures,
	}
	if len(d.Loads) > 0 {
		s.Transforms.Load = p.Load
	}
	return s
}

// UsualMetric is the key of the metric to show first.
func (d *Definition) UsualMetric() string {
	if d.EachJob || d.Job != "" {
		return "makespan"
	}
	return "mean_wait"
}
