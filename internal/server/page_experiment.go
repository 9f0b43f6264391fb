package server

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/labstack/echo/v4"

	"makespanner/internal/analysis"
	"makespanner/internal/experiment"
	"makespanner/internal/store"
)

// An experimentTab is one view of an experiment. What it loads is the page's Data,
// which experiment.html gives to the tab's template.
type experimentTab struct {
	Name, Title string
	load        func(*Server, echo.Context, experimentPage) (any, error)
}

// experimentTabs are in the order shown. The first is the usual one.
var experimentTabs = []experimentTab{
	{"results", "Results", (*Server).experimentResults},
	{"figures", "Figures", (*Server).experimentFigures},
	{"runs", "Runs", (*Server).experimentRuns},
	{rankingTab, "Does the ranking hold?", (*Server).experimentRanking},
	{sizeTab, "How big a cluster?", (*Server).experimentSizing},
}

func (s *Server) experimentPages(e *echo.Echo) {
	e.GET("/experiments", s.showExperiments)
	for _, editor := range []string{"/experiments/new", "/experiments/:id/edit"} {
		e.GET(editor, s.showSweepEditor)
		e.POST(editor, s.editSweep)
	}
	e.GET("/experiments/:id", s.showExperiment)
	e.POST("/experiments/:id", s.actOnExperiment)
	e.GET("/experiments/:id/experiment.yaml", s.sendExperimentFile)
}

type experimentPage struct {
	view
	store.Experiment
	// Results are those of All that pass the filters, such as where.load=1.5.
	Results, All experiment.Results
	Filters      []factorFilter
	Variants     []string
	Baseline     string // one of Variants
	Metrics      []analysis.Metric
	Metric       analysis.Metric

	sweepProgress
	NoWorker   bool // no machine takes runs
	Provenance store.Provenance
	Tabs       []experimentTab
	Tab        string
	Data       any
}

// A factorFilter is the menu of a factor that varies. Chosen is "" for all its levels.
type factorFilter struct {
	Factor, Chosen string
	Levels         []string
}

// sweepProgress counts each run once, however many points share it.
type sweepProgress struct {
	store.Counts
	SecondsLeft float64 // 0 if unknown
}

// Done, Failed, Cancelled and Ended count runs.
func (p sweepProgress) Done() int      { return p.Counts[store.Done] }
func (p sweepProgress) Failed() int    { return p.Counts[store.Failed] }
func (p sweepProgress) Cancelled() int { return p.Counts[store.Cancelled] }
func (p sweepProgress) Ended() int     { return p.Total() - p.Pending() }

func experimentPath(id int64) string { return fmt.Sprint("/experiments/", id) }

// Path is the page's address without its query.
func (p experimentPage) Path() string { return experimentPath(p.ID) }

// Kept names the parts of the query that the menus leave as they are.
func (p experimentPage) Kept() []string {
	return slices.DeleteFunc(listing{view: p.view}.Kept(), func(name string) bool {
		return name == "metric" || name == "baseline" || strings.HasPrefix(name, "where.")
	})
}

// A failureGroup is the points that failed for one reason.
type failureGroup struct {
	First experiment.Result
	Count int
}

// Failures lists the first few reasons.
func (p experimentPage) Failures() (groups []failureGroup) {
	const mostReasons = 8
	for _, result := range p.All {
		if i := slices.IndexFunc(groups, func(g failureGroup) bool { return g.First.Error == result.Error }); i >= 0 {
			groups[i].Count++
		} else if result.Error != "" && len(groups) < mostReasons {
			groups = append(groups, failureGroup{result, 1})
		}
	}
	return groups
}

func (s *Server) findExperiment(c echo.Context, text string) (store.Experiment, error) {
	id, err := parseID("sweep", text)
	if err != nil {
		return store.Experiment{}, err
	}
	return s.store.Experiment(c.Request().Context(), id)
}

// experimentPage loads the experiment whose id is the text, with the baseline, metric
// and filters that the request's query chooses.
func (s *Server) experimentPage(c echo.Context, id string) (page experimentPage, err error) {
	page.view, page.NoWorker = s.viewOf(c), s.runner.Slots() == 0
	if page.Experiment, err = s.findExperiment(c, id); err != nil {
		return page, err
	}
	// Counting first means that a page which has stopped polling has every result.
	if page.Counts, err = s.store.ExperimentCounts(c.Request().Context(), page.ID); err != nil {
		return page, err
	}
	if page.All, err = s.store.ExperimentResults(c.Request().Context(), page.ID); err != nil {
		return page, err
	}
	page.Results = page.All
	for _, factor := range page.All.Factors() {
		filter := factorFilter{Factor: factor, Levels: page.All.Levels(factor)}
		if level := page.Get("where." + factor); level != "" && slices.Contains(filter.Levels, level) {
			filter.Chosen, page.Results = level, page.Results.Filtered(factor, level)
		}
		page.Filters = append(page.Filters, filter)
	}
	if page.Variants = page.Results.Levels(experiment.FactorVariant); len(page.Variants) > 0 {
		page.Baseline = page.Variants[max(0, slices.Index(page.Variants, page.Get("baseline")))]
	}
	page.chooseMetric()
	return page, nil
}

func (p *experimentPage) chooseMetric() {
	usual := p.Definition.UsualMetric()
	p.Metric = metricByKey(usual)
	for _, metric := range analysis.Metrics {
		defined := func(r experiment.Result) bool {
			return r.Summary != nil && metric.AppliesTo(r.Summary) && metric.Of(r.Summary) != nil
		}
		if metric.Key == p.Get("metric") {
			p.Metric = metric
		} else if metric.Key != usual && !slices.ContainsFunc(p.All, defined) {
			continue
		}
		p.Metrics = append(p.Metrics, metric)
	}
}

func (s *Server) showExperiment(c echo.Context) error {
	ctx := c.Request().Context()
	page, err := s.experimentPage(c, c.Param("id"))
	if err != nil {
		return err
	}
	if page.Provenance, err = s.store.ExperimentProvenance(ctx, page.ID); err != nil {
		return err
	}
	if page.SecondsLeft, err = s.runner.SecondsLeft(ctx, page.ID, page.Pending()); err != nil {
		return err
	}
	page.Tabs = tabsOf(page)
	tab := page.Tabs[max(0, slices.IndexFunc(page.Tabs, func(t experimentTab) bool { return t.Name == page.Get("tab") }))]
	page.Tab = tab.Name
	if page.Data, err = tab.load(s, c, page); err != nil {
		return err
	}
	return s.render(c, http.StatusOK, "experiment", page)
}

func (s *Server) actOnExperiment(c echo.Context) error {
	found, err := s.findExperiment(c, c.Param("id"))
	if err != nil {
		return err
	}
	ctx := c.Request().Context()
	switch action := c.Request().PostFormValue("action"); action {
	case "cancel":
		err = s.runner.CancelExperiment(ctx, found.ID)
	case "retry":
		err = s.runner.RetryExperiment(ctx, found.ID)
	default:
		err = refuse(http.StatusBadRequest, "there is no action %q", action)
	}
	if err != nil {
		return err
	}
	return redirect(c, s.viewOf(c).With())
}

func (s *Server) sendExperimentFile(c echo.Context) error {
	found, err := s.findExperiment(c, c.Param("id"))
	if err != nil {
		return err
	}
	text, err := found.Definition.YAML()
	if err != nil {
		return err
	}
	const yamlType = "application/yaml"
	attach(c, cmp.Or(found.Definition.Name, "experiment")+".yaml", yamlType)
	return c.Blob(http.StatusOK, yamlType, text)
}
