package chart

import (
	"fmt"
	"image/color"
	"maps"
	"slices"
	"strconv"
	"strings"

	"makespanner/internal/cluster"
	"makespanner/internal/policy"
	"makespanner/internal/policy/formula"
	"makespanner/internal/spec"
)

// A Subject is what Styles must know of a run.
type Subject struct {
	Spec    spec.Spec
	Trace   string // the trace's name, shown only if the runs' traces differ
	Formula string // the name under which its formula is saved, if any
	// Configuration is the name under which its scheduler's XML is saved, if any.
	Configuration string
}

// A Style is how one run looks on every chart and page. A page draws its
// swatch so:
//
//	<svg viewBox="-14 -6 28 12" width="28" height="12" aria-hidden="true">
//	  <path d="M-14 0H14" stroke="{{.Color}}" stroke-width="2" stroke-dasharray="{{.Dash}}"/>
//	  <path d="{{.Marker}}" fill="{{.Color}}"/>
//	</svg>
type Style struct {
	// Label is the policy's title, then the settings that tell the run from the others.
	Label  string `json:"label"`
	Color  string `json:"color"`  // "#rrggbb", legible on light and dark
	Dash   string `json:"dash"`   // an SVG dash array; empty for a solid line
	Marker string `json:"marker"` // an SVG polygon path around the origin, within ±5
}

// MaxRuns is the most runs that one chart holds.
const MaxRuns = 50

// Styles returns a style for each run. A policy's first run has the policy's
// own colour, dash and marker; further ones vary them. Give it all the runs of
// a view in one order, finished or not, so that none changes as others finish.
func Styles(runs []Subject) []Style {
	styles, taken := make([]Style, len(runs)), map[Style]bool{}
	for i, run := range runs {
		if own := lookOf(run.Spec, 0); !taken[own] {
			styles[i], taken[own] = own, true
		}
	}
	for i, label := range labels(runs) {
		for repeat := 1; styles[i] == (Style{}); repeat++ {
			if varied := lookOf(runs[i].Spec, repeat); !taken[varied] || repeat > MaxRuns {
				styles[i], taken[varied] = varied, true
			}
		}
		styles[i].Label = label
	}
	return styles
}

// shade mixes a colour with white or, for a negative amount, with black.
func shade(hex string, amount float64) string {
	mix := func(v uint8) int {
		if amount < 0 {
			return int(float64(v) * (1 + amount))
		}
		return int(v) + int(float64(255-v)*amount)
	}
	c := parseColor(hex)
	return fmt.Sprintf("#%02x%02x%02x", mix(c.R), mix(c.G), mix(c.B))
}

// parseColor reads "#rrggbb", or "#rrggbbaa" as it looks on white paper.
func parseColor(hex string) color.NRGBA {
	if len(hex) == len("#rrggbbaa") {
		opacity, _ := strconv.ParseUint(hex[7:], 16, 8)
		hex = shade(hex[:7], 1-float64(opacity)/255)
	}
	v, _ := strconv.ParseUint(strings.TrimPrefix(hex, "#"), 16, 24) // all colours are this package's own
	return color.NRGBA{R: uint8(v >> 16), G: uint8(v >> 8), B: uint8(v), A: 255}
}

// labels names each run by its policy and the settings in which the runs
// differ. Runs that still read alike are numbered.
func labels(runs []Subject) []string {
	names, values := make([][]string, len(runs)), map[string]map[string]bool{}
	texts, configs := make([]map[string]string, len(runs)), configLabels(runs)
	formulas := map[string]bool{}
	for i, run := range runs {
		if run.Spec.Policy == policy.Expr {
			formulas[run.Spec.Options[policy.ExprScore]] = true
		}
		names[i], texts[i] = settings(run, configs[i])
		for name, text := range texts[i] {
			if values[name] == nil {
				values[name] = map[string]bool{}
			}
			values[name][text] = true
		}
	}
	out, seen := make([]string, len(runs)), map[string]int{}
	for i, run := range runs {
		parts := []string{run.Spec.Title()}
		if run.Spec.Policy == policy.Expr {
			// Scraps of a long formula are worth showing only where it could be taken for another.
			label, whole := formula.Label(run.Formula, run.Spec.Options[policy.ExprScore])
			if whole || len(runs) == 1 || len(formulas) > 1 {
				parts = append(parts, label)
			}
		}
		for _, name := range names[i] {
			if text := texts[i][name]; len(values[name]) > 1 && text != "" {
				parts = append(parts, text)
			}
		}
		out[i] = strings.Join(parts, " · ")
		seen[out[i]]++
		if n := seen[out[i]]; n > 1 {
			out[i] += fmt.Sprintf(" (%d)", n)
		}
	}
	return out
}

// settings returns the names of a run's settings in order, and how each reads.
// A policy's options and seed are compared only among its own runs, unless the
// seed also draws the workload or the failures.
func settings(run Subject, config string) (names []string, texts map[string]string) {
	s, texts := run.Spec, map[string]string{}
	add := func(name, text string) {
		names, texts[name] = append(names, name), text
	}
	s.Options = s.AllOptions()
	for _, option := range slices.Sorted(maps.Keys(s.Options)) {
		switch {
		case option == policy.Config:
			add(s.Policy+"/"+option, config)
		case run.Spec.Options[option] == "": // empty, or a bound that is not set
			add(s.Policy+"/"+option, "")
		case s.Options[option] != s.Title() && (s.Policy != policy.Expr || option != policy.ExprScore):
			add(s.Policy+"/"+option, option+" "+s.ShowOption(option, ""))
		}
	}
	if s.SeedsProblem() {
		add("seed", fmt.Sprint("seed ", s.Seed))
	} else if s.Seeded() {
		add(s.Policy+" seed", fmt.Sprint("seed ", s.Seed))
	}
	add("trace", run.Trace)
	for _, phrase := range s.Phrases() {
		add(phrase.Name, phrase.Text)
	}
	switch {
	case s.EachJob:
		add("job", "each job")
	case s.Job != "":
		add("job", "job "+s.Job)
	default:
		add("job", "")
	}
	add("trim", s.Trim.String())
	add("cluster", cluster.Describe(s.Cluster))
	if !s.IsRecorded() {
		add("ties", "ties "+s.Ties)
		add("overrun", "overrun "+s.Overrun)
	}
	return names, texts
}
