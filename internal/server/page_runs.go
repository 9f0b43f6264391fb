package server

import (
	"cmp"
	"context"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/labstack/echo/v4"

	"makespanner/internal/store"
)

type runsPage struct {
	listing
	Runs    []shownRun
	Pending bool
}

// Filtered says that some runs may be left out.
func (p runsPage) Filtered() bool {
	return p.Search+p.Get("tag")+p.Get("trace") != ""
}

func (s *Server) showRuns(c echo.Context) error {
	page := runsPage{listing: s.listingOf(c, "id", true)}
	traceID, _ := strconv.ParseInt(c.QueryParam("trace"), 10, 64) // anything else is every trace
	runs, total, err := s.store.Runs(c.Request().Context(), store.RunQuery{
		Trace: traceID, Tag: c.QueryParam("tag"),
		OwnOnly: c.QueryParam("swept") == "" && traceID == 0, Search: page.Search, Page: page.storePage(),
	})
	if err != nil {
		return err
	}
	if page.Total = total; page.pastEnd() {
		return redirect(c, page.lastPage())
	}
	page.Runs, page.Pending = s.showApart(runs), anyPending(runs)
	return s.render(c, http.StatusOK, "runs", page)
}

// actOnRuns applies the form's action to its runs. One that is gone already is
// passed over.
func (s *Server) actOnRuns(c echo.Context) error {
	ctx := c.Request().Context()
	action, tag := c.Request().PostFormValue("action"), strings.TrimSpace(c.Request().PostFormValue("tag"))
	runs, _, err := s.namedRuns(ctx, strings.Join(c.Request().PostForm["run"], ","))
	if err != nil {
		return err
	}
	if action == "compare" || action == "clone" || action == "differences" {
		// The oldest comes first, whatever the table's order, and so is the baseline.
		slices.SortFunc(runs, func(a, b store.Run) int { return cmp.Compare(a.ID, b.ID) })
		if action == "differences" {
			return s.openDifferences(c, runs)
		}
		if action == "clone" {
			return redirect(c, s.url("/new", "clone", joinIDs(runs)))
		}
		return redirect(c, s.compareURL(runs))
	}
	for _, run := range runs {
		if err := s.actOnRun(ctx, run, action, tag); err != nil {
			return err
		}
	}
	return redirect(c, s.viewOf(c).With())
}

func (s *Server) actOnRun(ctx context.Context, run store.Run, action, tag string) error {
	switch action {
	case "tag":
		return s.store.SetTags(ctx, run.ID, append(run.Tags, tag))
	case "untag":
		return s.store.SetTags(ctx, run.ID, slices.DeleteFunc(run.Tags, func(t string) bool { return t == tag }))
	case "cancel":
		return s.runner.Cancel(ctx, run.ID)
	case "again":
		return s.runner.RunAgain(ctx, run)
	}
	return refuse(http.StatusBadRequest, "there is no action %q", action)
}
