package server

import (
	"context"
	"fmt"
	"net/http"

	"github.com/labstack/echo/v4"

	"makespanner/internal/store"
)

type runPage struct {
	shownRun
	Tab string // "", "timeline", "jobs", "why", "queues" or "nodes"

	Queues *queuesTab
	Nodes  *nodesTab
	Why    *runWhy

	// The Jobs tab has one of these.
	Jobs    *jobsTable
	EachJob *eachJobTable
}

type jobsTable struct {
	listing
	Rows    []store.Job
	JobPage string // the path of any job's page
	// Columns that no row on the page fills are left out.
	Users, Queues, Reasons bool
}

// Path is the run's page, and API is where its downloads are.
func (r shownRun) Path() string { return fmt.Sprint("/runs/", r.ID) }
func (r shownRun) API() string  { return apiPrefix + r.Path() }

// Applies says whether the metric is worth showing for the run, which must be done.
func (r shownRun) Applies(key string) bool { return metricByKey(key).AppliesTo(r.Summary) }

// Took is how long the simulation ran, in seconds.
func (p runPage) Took() float64 { return p.Finished.Sub(*p.Started).Seconds() }

func (s *Server) showRun(c echo.Context) error {
	run, err := s.findRun(c, c.Param("id"))
	if err != nil {
		return err
	}
	page := runPage{shownRun: s.showTogether(run)[0]}
	page.Damaged = s.store.Damaged(c.Request().Context(), run)
	switch tab := c.QueryParam("tab"); {
	case page.Damaged:
	case tab == "nodes" && page.HasNodes():
		page.Tab, page.Nodes = tab, newNodesTab(page.shownRun)
	case run.Status != store.Done:
	case tab == "timeline" && !run.Spec.EachJob:
		page.Tab = tab
	case tab == "queues" && page.HasQueues():
		page.Tab = tab
		page.Queues, err = s.queuesTab(c, run)
	case tab == "why" && !run.Spec.EachJob:
		page.Tab = tab
		page.Why, err = s.whyTab(c, run)
	case tab == "jobs" && run.Spec.EachJob:
		page.Tab = tab
		page.EachJob, err = s.eachJobTable(c, []shownRun{page.shownRun})
	case tab == "jobs":
		page.Tab = tab
		page.Jobs, err = s.jobsTable(c.Request().Context(), run, s.listingOf(c, "job", false))
	}
	if err != nil {
		return err
	}
	return s.render(c, http.StatusOK, "run", page)
}

func (s *Server) jobsTable(ctx context.Context, run store.Run, l listing) (*jobsTable, error) {
	result, err := s.runner.OpenResult(ctx, run)
	if err != nil {
		return nil, err
	}
	defer result.Close()
	table := &jobsTable{listing: l, JobPage: fmt.Sprint("/runs/", run.ID, "/job")}
	table.Rows, table.Total, err = result.Jobs(ctx, store.JobQuery{Search: l.Search, Page: l.storePage()})
	for _, job := range table.Rows {
		table.Users, table.Queues = table.Users || job.User != "", table.Queues || job.Queue != ""
		table.Reasons = table.Reasons || job.Reason != ""
	}
	return table, err
}
