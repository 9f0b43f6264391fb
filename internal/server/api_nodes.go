package server

import (
	"errors"
	"net/http"
	"net/url"
	"strconv"

	"github.com/labstack/echo/v4"

	"makespanner/internal/analysis"
	"makespanner/internal/monitor"
	"makespanner/internal/sim"
)

func (s *Server) nodeReportAPI(api *echo.Group) {
	api.GET("/runs/:id/nodes", s.apiNodeReport)
	api.GET("/runs/:id/nodes/:node", s.apiNodeReport)
}

func (s *Server) apiNodeReport(c echo.Context) error {
	run, err := s.findRun(c, c.Param("id"))
	if err != nil {
		return err
	}
	question, err := nodeQuestion(c)
	if err != nil {
		return err
	}
	replay, done, err := s.nodesOf(c.Request().Context(), run, func(analysis.Outline) bool { return false })
	if err != nil {
		return err
	}
	defer done()
	if question.At == sim.Never {
		question.At = replay.Until
	}
	report, err := question.Report(replay)
	if errors.Is(err, monitor.ErrNoSuchNode) {
		return refuse(http.StatusNotFound, "%v", err)
	} else if err := errors.Join(err, replay.Err()); err != nil {
		return err
	}
	// The body is YARN's, so what YARN has no field for goes in headers.
	header := c.Response().Header()
	header.Set("Makespanner-At", report.At.String())
	header.Set("Makespanner-Measured-Cpu", strconv.FormatBool(report.MeasuredCPU))
	header.Set("Makespanner-Measured-Memory", strconv.FormatBool(report.MeasuredMemory))
	if header.Set(echo.HeaderContentType, echo.MIMETextPlainCharsetUTF8); question.JSON {
		header.Set(echo.HeaderContentType, echo.MIMEApplicationJSON)
	}
	return question.Write(c.Response(), report)
}

// nodeQuestion gives sim.Never for a time that is left out.
func nodeQuestion(c echo.Context) (q monitor.Question, err error) {
	q = monitor.Question{At: sim.Never, Node: c.Param("node"), JSON: c.QueryParam("format") != "text"}
	if c.Request().URL.RawPath != "" { // only then does Echo leave a parameter escaped
		if q.Node, err = url.PathUnescape(q.Node); err != nil {
			return q, badField("node", "%w", err)
		}
	}
	if format := c.QueryParam("format"); format != "" && format != "json" && format != "text" {
		return q, badField("format", "%q is neither json nor text", format)
	}
	if at := c.QueryParam("at"); at != "" {
		if q.At, err = monitor.ParseInstant(at); err != nil {
			return q, badField("at", "%w", err)
		}
	}
	if q.States, err = monitor.ParseStates(c.QueryParam("states")); err != nil {
		return q, badField("states", "%w", err)
	}
	if q.All, err = querySwitch(c, "all"); err != nil {
		return q, err
	}
	q.Details, err = querySwitch(c, "details")
	return q, err
}

// querySwitch takes a name without a value as true.
func querySwitch(c echo.Context, name string) (bool, error) {
	value := c.QueryParam(name)
	if value == "" {
		return c.QueryParams().Has(name), nil
	}
	on, err := strconv.ParseBool(value)
	if err != nil {
		return false, badField(name, "%q is neither true nor false", value)
	}
	return on, nil
}
