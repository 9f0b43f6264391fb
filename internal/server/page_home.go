package server

import (
	"context"
	"errors"
	"net/http"
	"slices"

	"github.com/labstack/echo/v4"

	"makespanner/internal/chart"
	"makespanner/internal/cluster"
	"makespanner/internal/examples"
	"makespanner/internal/policy"
	"makespanner/internal/sim"
	"makespanner/internal/spec"
	"makespanner/internal/store"
)

// How many traces and comparisons Home lists, and how many runs it looks through.
const (
	recentItems = 6
	recentRuns  = 200
)

type homePage struct {
	Examples    []examples.Example
	Traces      []store.Trace
	Comparisons []recentComparison
	Problem     string // with the file that was sent
}

// A recentComparison is runs that differ only in their policies.
type recentComparison struct {
	URL    string
	Latest store.Run
	Runs   []shownRun
}

func (s *Server) showHome(c echo.Context) error { return s.renderHome(c, http.StatusOK, "") }

func (s *Server) uploadTrace(c echo.Context) error {
	added, err := s.receiveTrace(c, true)
	if kept, found := errors.AsType[keptTable](err); found {
		return redirect(c, s.url(uploadPath(kept.upload.ID)))
	}
	if err == nil {
		return redirect(c, s.url(tracePath(added.ID)))
	}
	if p := problemOf(err); p.Status < http.StatusInternalServerError {
		return s.renderHome(c, http.StatusUnprocessableEntity, p.Message)
	}
	return err
}

func (s *Server) renderHome(c echo.Context, status int, problem string) error {
	ctx := c.Request().Context()
	traces, err := s.store.Traces(ctx)
	if err != nil {
		return err
	}
	comparisons, err := s.recentComparisons(ctx)
	if err != nil {
		return err
	}
	return s.render(c, status, "home", homePage{examples.All, traces[:min(len(traces), recentItems)], comparisons, problem})
}

func (s *Server) recentComparisons(ctx context.Context) ([]recentComparison, error) {
	runs, _, err := s.store.Runs(ctx, store.RunQuery{OwnOnly: true, Page: store.Page{Limit: recentRuns}})
	if err != nil {
		return nil, err
	}
	var order []string
	groups := map[string][]store.Run{}
	for _, run := range runs {
		problem := run.Spec
		problem.Policy, problem.Options, problem.Seed, problem.Schedule = "", nil, 0, ""
		if run.Spec.IsRecorded() { // a log is never cut, but belongs with the runs that are
			problem.Overrun = spec.OverrunCut
		}
		key := problem.Hash()
		if groups[key] == nil {
			order = append(order, key)
		}
		groups[key] = append(groups[key], run)
	}
	var recent []recentComparison
	for _, key := range order[:min(len(order), recentItems)] {
		group := groups[key][:min(len(groups[key]), chart.MaxRuns)]
		slices.Reverse(group)
		recent = append(recent, recentComparison{s.compareURL(group), group[len(group)-1], s.showTogether(group...)})
	}
	return recent, nil
}

func (s *Server) startExample(c echo.Context) error {
	ctx := c.Request().Context()
	found := slices.IndexFunc(examples.All, func(e examples.Example) bool { return e.Name == c.Param("name") })
	if found < 0 {
		return echo.ErrNotFound
	}
	example := examples.All[found]
	t, err := s.runner.AddTrace(ctx, example.FileName, example.Open())
	if err != nil {
		return err
	}
	var nodes sim.Cluster
	if len(example.Cluster) > 0 {
		if nodes, err = cluster.Parse(example.Cluster); err != nil {
			return err
		}
	}
	var specs []spec.Spec
	for _, name := range example.Policies {
		specs = append(specs, spec.Spec{Policy: name, Cluster: nodes, EachJob: example.EachJob})
	}
	if example.Config != "" {
		specs[0].Options = map[string]string{policy.Config: example.Config}
		if _, err := s.store.KeepConfiguration(ctx, store.Configuration{Name: example.Title, Kind: specs[0].Policy, Text: example.Config}); err != nil {
			return err
		}
	}
	return s.startAndCompare(c, t.ID, specs)
}
