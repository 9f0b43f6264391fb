package server

import (
	"fmt"
	"net/http"
	"strconv"
	"strings"

	"github.com/labstack/echo/v4"

	"makespanner/internal/store"
)

func (s *Server) pageRoutes(e *echo.Echo) {
	s.pages = s.newPageRenderer()
	e.GET("/static/*", serveAsset)
	// Browsers ask for this beside text and JSON, which cannot name an icon.
	e.GET("/favicon.ico", func(c echo.Context) error { return c.Redirect(http.StatusFound, s.url("/static/icon.svg")) })

	e.GET("/", s.showHome)
	e.POST("/examples/:name", s.startExample)

	e.GET("/traces", s.showTraces)
	e.POST("/traces", s.uploadTrace)
	e.GET("/traces/:id", s.showTrace)
	s.mappingRoutes(e)

	e.GET("/generate", s.showGenerate)
	e.POST("/generate", s.generateTrace)

	s.clusterPages(e)
	s.queuePages(e)
	s.experimentPages(e)
	s.storagePages(e)

	e.GET("/new", s.showNewRun)
	e.POST("/new", s.startRuns)
	e.POST("/new/events", readScript)

	e.GET(schedulesPath, s.showScheduleForm)
	e.POST(schedulesPath, s.uploadSchedule)

	e.GET("/runs", s.showRuns)
	e.GET("/runs/:id", s.showRun)
	e.GET("/runs/:id/job", s.showJob)
	e.GET("/compare", s.showCompare)
	e.GET("/compare.:format", s.sendCompareTable)
	e.GET("/compare/breakdown.csv", s.sendBreakdowns)
	e.POST("/compare/job", s.openJob)
	e.POST("/compare/recorded", s.addRecorded)
	// A page posts its actions on runs to its own address, and is shown again.
	for _, page := range []string{"/runs", "/runs/:id", "/compare"} {
		e.POST(page, s.actOnRuns)
	}
}

// redirect sends the browser to a page, whether a form or htmx asked.
func redirect(c echo.Context, address string) error {
	if c.Request().Header.Get("HX-Request") != "" {
		c.Response().Header().Set("HX-Redirect", address)
		return c.NoContent(http.StatusNoContent)
	}
	return c.Redirect(http.StatusSeeOther, address)
}

// renderError shows a failed request as a page.
func (s *Server) renderError(c echo.Context, status int, message string) error {
	return s.render(c, status, "error", map[string]string{"Title": http.StatusText(status), "Message": message})
}

func (s *Server) compareURL(runs []store.Run) string { return s.url("/compare", "runs", joinIDs(runs)) }

func (s *Server) chartURL(name string, pairs ...any) string {
	return s.url(apiPrefix+"/charts/"+name+".json", pairs...)
}

func joinIDs(runs []store.Run) string {
	ids := make([]string, len(runs))
	for i, run := range runs {
		ids[i] = strconv.FormatInt(run.ID, 10)
	}
	return strings.Join(ids, ",")
}

func tracePath(id int64) string { return fmt.Sprint("/traces/", id) }
