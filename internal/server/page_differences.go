package server

import (
	"errors"
	"fmt"
	"math"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/labstack/echo/v4"

	"makespanner/internal/explain"
	"makespanner/internal/quantity"
	"makespanner/internal/sim"
	"makespanner/internal/store"
)

// maxChoices is how many of a trace's latest runs the page offers.
const maxChoices = 200

type differencesPage struct {
	view
	runPair
	Choices []shownRun
	Refusal string
	Pending bool
	// Selected is the job or task that the charts highlight, if both runs have it.
	Selected *explain.Change
}

func (s *Server) openDifferences(c echo.Context, runs []store.Run) error {
	if len(runs) != 2 {
		return refuse(http.StatusBadRequest, "select two runs to see what differs")
	}
	return redirect(c, s.url(differencesPath, "baseline", runs[0].ID, "run", runs[1].ID))
}

func (s *Server) showDifferences(c echo.Context) error {
	pair, err := s.findPair(c)
	if err != nil {
		return err
	}
	page := differencesPage{view: s.viewOf(c), runPair: pair, Pending: pair.Runs[0].Status.Pending() || pair.Runs[1].Status.Pending()}
	if page.Choices, err = s.pairChoices(c, pair); err != nil {
		return err
	}
	err = s.findDifferences(c, &page.runPair)
	switch refusal, refused := errors.AsType[*explain.MismatchError](err); {
	case refused:
		page.Refusal = refusal.Reason
	case err != nil:
		return err
	case page.Get("picked") != "":
		return page.selectPicked(c)
	case page.Get(page.Diff.Unit) != "":
		page.Selected = page.Diff.Find(page.Get(page.Diff.Unit))
	}
	return s.render(c, http.StatusOK, "differences", page)
}

// selectPicked answers a click in a chart, which knows a run's id and a task's place, with the address that has its name.
func (p differencesPage) selectPicked(c echo.Context) error {
	var id int64
	var task sim.TaskID
	_, err := fmt.Sscanf(p.Get("picked"), "%d_%d", &id, &task)
	run := slices.IndexFunc(p.Runs[:], func(r shownRun) bool { return r.ID == id })
	if err != nil || run < 0 || task < 0 || int(task) >= len(p.replays[run].Problem.Tasks) {
		return badField("picked", "%q is no task of these runs", p.Get("picked"))
	}
	w := p.replays[run].Problem
	return c.Redirect(http.StatusSeeOther, p.With(append(p.selecting(w.JobName(w.Tasks[task].Job), w.TaskName(task)), "picked", "")...))
}

// pairChoices lists the pair, and the finished runs of the baseline's trace.
func (s *Server) pairChoices(c echo.Context, pair runPair) ([]shownRun, error) {
	runs, _, err := s.store.Runs(c.Request().Context(), store.RunQuery{
		Trace: pair.Runs[0].TraceID, Page: store.Page{Sort: "id", Descending: true, Limit: maxChoices},
	})
	runs = slices.DeleteFunc(runs, func(r store.Run) bool { return r.Status != store.Done || r.Spec.EachJob })
	for _, run := range pair.Runs {
		if !slices.ContainsFunc(runs, func(r store.Run) bool { return r.ID == run.ID }) {
			runs = append(runs, run.Run)
		}
	}
	return s.showApart(runs), err
}

// Differs says whether a run has a schedule to set against the baseline's.
func (p comparePage) Differs(run shownRun) bool { return mismatch(p.Runs[0].Run, run.Run) == "" }

// Select returns the address at which a job, or a task of the one job, is selected.
func (p differencesPage) Select(job, task string) string { return p.With(p.selecting(job, task)...) }

func (p differencesPage) selecting(job, task string) (pairs []any) {
	if p.Diff.Unit == "task" {
		return []any{"task", task, "job", ""}
	}
	return []any{"job", job, "task", ""}
}

// Gantt returns the address of the aligned charts.
func (p differencesPage) Gantt() string {
	pairs := []any{"baseline", p.Runs[0].ID, "run", p.Runs[1].ID}
	if p.Selected != nil {
		pairs = append(pairs, "job", p.Selected.Job, "task", p.Selected.Task)
	}
	return p.at(apiPrefix + differencesPath + "/gantt.json").With(pairs...)
}

// ZoomToSelected returns the address at which the charts span the selected job in both runs, or "" if it never ran.
func (p differencesPage) ZoomToSelected() string {
	return p.zoomTo(nil, slices.Concat(p.Selected.Start[:], p.Selected.End[:])...)
}

// ZoomToParting returns the address at which the charts show a parting, with the job that it is about selected.
func (p differencesPage) ZoomToParting(parting *explain.Parting) string {
	move := parting.Moves[0]
	return p.zoomTo(p.selecting(move.Job, move.Task), &parting.At, move.Later, &move.End)
}

// zoomTo spans the instants that are known, with a margin.
func (p differencesPage) zoomTo(pairs []any, instants ...*sim.Time) string {
	from, to := math.Inf(1), math.Inf(-1)
	for _, t := range instants {
		if t != nil {
			from, to = min(from, p.Since(*t)), max(to, p.Since(*t))
		}
	}
	if from > to {
		return ""
	}
	margin := (to - from) / 4
	if margin == 0 {
		margin = 1
	}
	text := func(seconds float64) string { return strconv.FormatFloat(math.Round(seconds*1e6)/1e6, 'f', -1, 64) }
	return p.With(append(pairs, "zoom-time", text(max(from-margin, 0))+"_"+text(to+margin))...) + "#schedules"
}

// Fared words when a job ran in one of the runs.
func (differencesPage) Fared(change explain.Change, run int) string {
	start, end := change.Start[run], change.End[run]
	if start == nil {
		return "never ran"
	}
	return "started after " + span(new(*start-change.Submit)) + ", and ended " + span(new(*end-*start)) + " later"
}

// After writes how long after a parting an instant is.
func (differencesPage) After(parting *explain.Parting, t *sim.Time) string {
	switch {
	case t == nil:
		return undefined
	case *t == parting.At:
		return "now"
	}
	return "in " + quantity.Duration((*t - parting.At).Seconds())
}

// Before writes how long before a parting an instant is.
func (differencesPage) Before(parting *explain.Parting, t sim.Time) string {
	return quantity.Duration((parting.At - t).Seconds())
}

// Amount writes an amount of a resource.
func (differencesPage) Amount(resource explain.FreeResource, amount sim.Amount) string {
	if resource.Name == "memory" {
		return quantity.Memory(amount.Units())
	}
	return quantity.Number(amount.Units())
}

// Resource and Nodes write the name of a resource, and a list of nodes.
func (differencesPage) Resource(name string) string { return strings.TrimSuffix(sentence(name), ".") }
func (differencesPage) Nodes(names []string) string { return explain.ListNodes(names) }

// A changeTable is the jobs that gained most, or lost most.
type changeTable struct {
	Page     differencesPage
	ID, Verb string
	Rows     []explain.Change
}

// Took writes a completion time in the unit of the baseline's.
func (changeTable) Took(change explain.Change, run int) string {
	return quantity.DurationBeside(change.Completion[run].Seconds(), change.Completion[0].Seconds())
}

// Tables returns those of the winners and of the losers.
func (p differencesPage) Tables() []changeTable {
	return []changeTable{{p, "gained", "Gained", p.Diff.Gained}, {p, "lost", "Lost", p.Diff.Lost}}
}

// Explanation returns the address of the page that says why a job waited in one of the runs.
func (p differencesPage) Explanation(run int, change explain.Change) string {
	return p.at(p.Runs[run].Path()+"/job").With("index", change.JobIDs[run])
}
