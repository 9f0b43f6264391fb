package server

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"makespanner/internal/analysis"
	"makespanner/internal/chart"
	"makespanner/internal/cluster"
	"makespanner/internal/policy"
	"makespanner/internal/quantity"
	"makespanner/internal/runner"
	"makespanner/internal/spec"
	"makespanner/internal/store"
	"makespanner/internal/trace"
)

// A shownRun is a run as pages show it.
type shownRun struct {
	store.Run
	Style    chart.Style
	Progress *runner.Progress // nil unless it is running
	NoWorker bool             // it is queued, and no machine takes runs
	Damaged  bool             // its result file cannot be read; only pages that read it look
}

// Worker names the remote worker that is running the run, if one is.
func (r shownRun) Worker() string {
	if r.Progress == nil {
		return ""
	}
	return r.Progress.Worker
}

// Activity says what a run that has started is doing.
func (r shownRun) Activity() string {
	switch r.Progress.Stage {
	case runner.Reading:
		return "reading the trace"
	case runner.Storing:
		return "storing"
	}
	return fmt.Sprintf("running %d%%", int(100*r.Progress.Share()))
}

// showTogether styles runs as a chart of them all does.
func (s *Server) showTogether(runs ...store.Run) []shownRun {
	subjects := make([]chart.Subject, len(runs))
	for i, run := range runs {
		subjects[i] = chart.Subject{Spec: run.Spec, Trace: run.TraceName, Formula: run.Formula, Configuration: run.Configuration}
	}
	shown := make([]shownRun, len(runs))
	for i, style := range chart.Styles(subjects) {
		shown[i] = shownRun{Run: runs[i], Style: style, NoWorker: runs[i].Status == store.Queued && s.runner.Slots() == 0}
		if runs[i].Status == store.Running { // a worker's last report may be older than the run's end
			shown[i].Progress = s.runner.Progress(runs[i].ID)
		}
	}
	return shown
}

// showApart gives each run its policy's own style.
func (s *Server) showApart(runs []store.Run) (shown []shownRun) {
	for _, run := range runs {
		shown = append(shown, s.showTogether(run)...)
	}
	return shown
}

func anyPending(runs []store.Run) bool {
	return slices.ContainsFunc(runs, func(run store.Run) bool { return run.Status.Pending() })
}

// namedRuns returns the runs of a list of ids such as "3,4,7", each once, and
// the ids of those that are gone.
func (s *Server) namedRuns(ctx context.Context, list string) (runs []store.Run, gone []int64, err error) {
	var ids []int64
	for text := range strings.FieldsFuncSeq(list, func(r rune) bool { return r == ',' || r == ' ' }) {
		id, err := parseID("run", text)
		if err != nil {
			return nil, nil, err
		}
		if !slices.Contains(ids, id) {
			ids = append(ids, id)
		}
		if len(ids) > chart.MaxRuns {
			return nil, nil, refuse(http.StatusBadRequest, "choose at most %d runs at a time", chart.MaxRuns)
		}
	}
	for _, id := range ids {
		switch run, err := s.store.Run(ctx, id); {
		case errors.Is(err, store.ErrNotFound):
			gone = append(gone, id)
		case err != nil:
			return nil, nil, err
		default:
			runs = append(runs, run)
		}
	}
	return runs, gone, nil
}

// A setting is one input of a run. Runs agree in it if their Exact is equal.
type setting struct{ Name, Text, Exact string }

// Settings lists the run's inputs besides its policy. A transform that it does
// not use has no text.
func (r shownRun) Settings() []setting {
	plain := func(name, text string) setting { return setting{name, text, text} }
	settings := []setting{
		{"Trace", r.TraceName, "SHA-256 " + r.Spec.Trace},
		plain("Scope", describeScope(r.Spec)),
		{"Cluster", cluster.Describe(r.Spec.Cluster), cluster.Identify(r.Spec.Cluster)},
	}
	for _, phrase := range r.Spec.Phrases() {
		settings = append(settings, plain(phrase.Name, phrase.Text))
	}
	r.Spec.Options = r.Spec.AllOptions()
	for _, name := range slices.Sorted(maps.Keys(r.Spec.Options)) {
		option := plain("Option "+name, r.Spec.ShowOption(name, r.Configuration))
		if value := r.Spec.Options[name]; value != "" && value != option.Text {
			option.Exact = fmt.Sprintf("SHA-256 %x", sha256.Sum256([]byte(value)))
		}
		settings = append(settings, option)
	}
	if r.Spec.Seeded() {
		settings = append(settings, plain("Seed", strconv.FormatUint(r.Spec.Seed, 10)))
	}
	if !r.Spec.IsRecorded() {
		settings = append(settings, plain("Ties", r.Spec.Ties), plain("Overrun", r.Spec.Overrun))
	}
	return append(settings, plain("Engine version", strconv.Itoa(r.Spec.Engine)))
}

// Departures names the transforms, churn, options, seed and rules that are not the defaults.
func (r shownRun) Departures() string {
	var parts []string
	if changes := trace.JoinPhrases(r.Spec.Phrases()); changes != "" {
		parts = append(parts, changes)
	}
	if kind, err := policy.Lookup(r.Spec.Policy); err == nil {
		for _, option := range kind.Options {
			inLabel := kind.Name == policy.Expr && option.Name == policy.ExprScore
			if value, given := r.Spec.Options[option.Name]; given && value != option.Default && !inLabel {
				parts = append(parts, option.Name+" "+r.Spec.ShowOption(option.Name, r.Configuration))
			}
		}
	}
	if !r.Spec.Trim.IsZero() {
		parts = append(parts, "measured "+r.Spec.Trim.String())
	}
	if r.Spec.Seed != 0 {
		parts = append(parts, "seed "+strconv.FormatUint(r.Spec.Seed, 10))
	}
	if r.Spec.Ties != spec.TiesTogether {
		parts = append(parts, "ties "+r.Spec.Ties)
	}
	if r.Spec.Overrun != spec.OverrunCut && !r.Spec.IsRecorded() {
		parts = append(parts, "overrun "+r.Spec.Overrun)
	}
	return strings.Join(parts, " · ")
}

// Overfills says that the run is a log that used more than the cluster has, as no policy may.
func (r shownRun) Overfills() bool {
	return r.Summary != nil && r.Summary.Log != nil &&
		slices.ContainsFunc(r.Summary.Log.Findings, func(f analysis.Finding) bool { return f.Check == analysis.CheckCapacity })
}

// Gap says how far the makespan lies above its lower bound, or is "" if either is undefined.
func (r shownRun) Gap() string {
	if r.Summary == nil || r.Summary.Makespan == nil || r.Summary.LowerBound == nil {
		return ""
	}
	switch makespan, bound := *r.Summary.Makespan, *r.Summary.LowerBound; {
	case makespan == bound:
		return "0%, optimal"
	case bound == 0:
		return quantity.Duration(makespan)
	default:
		return smallPercent(makespan/bound - 1)
	}
}

// smallPercent keeps a share that is tiny from reading as none.
func smallPercent(share float64) string {
	if share < 0.001 {
		return "<0.1%"
	}
	return quantity.Percent(share)
}
