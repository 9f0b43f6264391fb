// Package bundle packs an experiment into one zip, takes such a zip into another
// data folder, and checks a rerun against it.
package bundle

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"

	"makespanner/internal/analysis"
	"makespanner/internal/experiment"
	"makespanner/internal/limits"
	"makespanner/internal/sim"
	"makespanner/internal/spec"
	"makespanner/internal/store"
	"makespanner/internal/trace"
)

const (
	format       = "makespanner-bundle"
	version      = 1
	manifestName = "manifest.json"
	tracesFolder = "traces/"
	figureFolder = "figures/"
)

// A Manifest says all that a bundle holds. Its lists refer to each other by place, from 0.
type Manifest struct {
	Format     string                `json:"format"`
	Version    int                   `json:"version"`
	Engine     int                   `json:"engine"` // of the program that wrote it; each spec has its own
	Definition experiment.Definition `json:"definition"`
	Traces     list[File]            `json:"traces"`
	Clusters   list[sim.Cluster]     `json:"clusters"`
	Runs       list[Run]             `json:"runs"`
	Points     list[Point]           `json:"points"`
	// LeftOut counts the points whose runs failed or were cancelled.
	LeftOut int        `json:"left_out"`
	Figures list[File] `json:"figures"`
}

// A File is a trace or a figure. Its name is a label, and never a path to open.
type File struct {
	Name  string `json:"name"`
	Hash  string `json:"sha256"`
	Bytes int64  `json:"bytes"`
}

// A Run is a spec with what came of it.
type Run struct {
	// Cluster stands for the spec's, as one of thousands of nodes is written only once.
	Cluster int               `json:"cluster"`
	Spec    spec.Spec         `json:"spec"`
	Summary *analysis.Summary `json:"summary"`
}

// A Point is a combination of the experiment's factors. Several may share a run.
type Point struct {
	experiment.Point
	Run int `json:"run"`
}

func (p *Point) String() string {
	where := p.Trace
	if p.Cluster != "" {
		where += ", " + p.Cluster
	}
	return fmt.Sprintf("%s on %s, load %s, seed %d", p.Variant, where, p.Level(experiment.FactorLoad), p.Seed)
}

// A list stops decoding at its limit, before it has taken the memory.
type list[T any] []T

func (l *list[T]) UnmarshalJSON(text []byte) error {
	decoder := json.NewDecoder(bytes.NewReader(text))
	if open, err := decoder.Token(); err != nil || open != nil && open != json.Delim('[') {
		return cmp.Or(err, errors.New("a list is expected"))
	}
	for *l = nil; decoder.More(); {
		if len(*l) >= max(limits.Sweep.Int(), mostFigures) {
			return errors.New(limits.Sweep.Refusal("a list is longer than the limit of %s"))
		}
		*l = append(*l, *new(T))
		if err := decoder.Decode(&(*l)[len(*l)-1]); err != nil {
			return err
		}
	}
	return nil
}

// check trusts nothing. It gives each spec its cluster, and normalizes those of this engine.
func (m *Manifest) check(ctx context.Context) error {
	text, err := m.Definition.YAML()
	if err == nil {
		_, err = experiment.Parse(text)
	}
	if s := m.Definition.Sizing; err == nil && s != nil {
		_, err = experiment.ParseSizing(s.Node, s.Metric, strconv.FormatFloat(s.Target, 'f', -1, 64))
	}
	if err != nil {
		return fmt.Errorf("definition: %w", err)
	}
	traces := map[string]bool{}
	for i, file := range m.Traces {
		if !store.IsHash(file.Hash) || traces[file.Hash] || file.Bytes < 0 {
			return fmt.Errorf("trace %d needs a size and a SHA-256 of its own", i)
		}
		traces[file.Hash] = true
	}
	for i := range m.Runs {
		if !traces[m.Runs[i].Spec.Trace] {
			return fmt.Errorf("run %d: its trace is not listed", i)
		}
		if err := m.checkRun(ctx, &m.Runs[i]); err != nil {
			return fmt.Errorf("run %d: %w", i, err)
		}
	}
	if len(m.Points) == 0 {
		return errors.New("it has no results")
	}
	used := map[int]bool{}
	for i, point := range m.Points {
		if point.Run < 0 || point.Run >= len(m.Runs) || point.Policy != m.Runs[point.Run].Spec.Policy {
			return fmt.Errorf("point %d has no run of its policy", i)
		}
		used[point.Run] = true
	}
	if len(used) < len(m.Runs) {
		return errors.New("some runs belong to no point")
	}
	return nil
}

func (m *Manifest) checkRun(ctx context.Context, run *Run) error {
	if run.Cluster < 0 || run.Cluster >= len(m.Clusters) {
		return errors.New("its cluster is not listed")
	}
	if run.Summary == nil || run.Summary.Digest == "" {
		return errors.New("it has no summary with a digest")
	}
	run.Spec.Cluster = m.Clusters[run.Cluster]
	normal, err := run.Spec.Normalize()
	if err != nil {
		return err
	}
	if normal.Policy == spec.External || normal.Schedule != "" {
		return errors.New("a bundle can neither start a program nor bring a schedule")
	}
	if _, err := normal.Churn.Typed().Parse(ctx); err != nil {
		return err
	}
	var mapping trace.Mapping
	if mapping, err = normal.Mapping.Normalize(); err != nil {
		return err
	}
	// This engine's defaults would misdescribe the run of another.
	if normal.Mapping = mapping; run.Spec.Engine == spec.Engine {
		run.Spec = normal
	}
	return nil
}

// OtherEngine counts the runs that another version of the engine made.
func (m *Manifest) OtherEngine() (runs int) {
	for i := range m.Runs {
		if m.Runs[i].Spec.Engine != spec.Engine {
			runs++
		}
	}
	return runs
}
