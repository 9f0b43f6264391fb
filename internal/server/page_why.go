package server

import (
	"context"
	"net/http"

	"github.com/labstack/echo/v4"

	"makespanner/internal/explain"
	"makespanner/internal/sim"
	"makespanner/internal/store"
)

// tasksExplainedAtOnce is the size up to which a page waits for a run to be replayed and explained.
const tasksExplainedAtOnce = 50_000

// putsOff says that the page is first sent without what takes long, and then asks for itself.
func putsOff(c echo.Context, run store.Run) bool {
	return run.Summary != nil && run.Summary.Tasks > tasksExplainedAtOnce && c.Request().Header.Get("HX-Request") == ""
}

// whyTab returns nil if it puts the work off.
func (s *Server) whyTab(c echo.Context, run store.Run) (*runWhy, error) {
	read := s.overviewOf
	if putsOff(c, run) {
		read = s.storedOverview
	}
	overview, err := read(c.Request().Context(), run)
	if overview == nil {
		return nil, err
	}
	return newRunWhy(overview, shownLinks), nil
}

func (s *Server) storedOverview(ctx context.Context, run store.Run) (*explain.Overview, error) {
	if run.SummaryOnly {
		return nil, nil
	}
	result, err := s.store.OpenResult(ctx, run)
	if err != nil {
		return nil, err
	}
	defer result.Close()
	return result.Overview(ctx)
}

type jobPage struct {
	shownRun
	Name   string
	Why    *jobWhy // nil while it is put off
	Given  sim.JobSpec
	Submit sim.Time
	Tasks  int
}

// showJob takes the job's name or, from a chart, its index in the trace.
func (s *Server) showJob(c echo.Context) error {
	index := -1
	if err := readWhole(c, "index", &index); err != nil {
		return err
	}
	run, err := s.findRun(c, c.Param("id"))
	if err != nil {
		return err
	}
	page := jobPage{shownRun: s.showTogether(run)[0], Name: c.QueryParam("name")}
	if putsOff(c, run) {
		return s.render(c, http.StatusOK, "job", page)
	}
	waits, err := s.waitsOf(c.Request().Context(), run)
	if err != nil {
		return err
	}
	if index >= len(waits.Jobs) {
		return refuse(http.StatusNotFound, "the run has only %s", counted(int64(len(waits.Jobs)), "job"))
	} else if index >= 0 {
		return redirect(c, s.url(page.Path()+"/job", "name", waits.JobName(sim.JobID(index))))
	}
	if page.Why, err = newJobWhy(waits, page.Name, shownRivals); err != nil {
		return err
	}
	job := page.Why.id
	page.Given, page.Submit, page.Tasks = waits.JobSpec(job), waits.Jobs[job].Submit, len(waits.TasksOf(job))
	return s.render(c, http.StatusOK, "job", page)
}
