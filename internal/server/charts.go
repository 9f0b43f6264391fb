package server

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"net/http"
	"strconv"
	"strings"

	"github.com/labstack/echo/v4"

	"makespanner/internal/chart"
	"makespanner/internal/explain"
	"makespanner/internal/figures"
	"makespanner/internal/store"
)

func (s *Server) chartRoutes(api *echo.Group) {
	api.GET("/charts/:file", s.apiChart)
}

func (s *Server) apiChart(c echo.Context) error {
	name, extension, _ := strings.Cut(c.Param("file"), ".")
	if c.QueryParam("experiment") != "" {
		return s.experimentChart(c, name, extension)
	}
	kind, kindErr := chart.Lookup(name)
	format, formatErr := chart.LookupFormat(extension)
	if err := cmp.Or(kindErr, formatErr); err != nil {
		return refuse(http.StatusNotFound, "%v", err)
	}
	request, page, err := readChartQuery(c)
	if err != nil {
		return err
	}
	if kind.Of == chart.Trace {
		err = s.chartTrace(c, kind, &request)
	} else {
		request.Runs, err = s.chartRuns(c, kind)
		defer figures.Close(request.Runs)
	}
	if err != nil {
		return err
	}

	figure, err := kind.Build(c.Request().Context(), request)
	if err != nil {
		return err
	}
	return sendFigure(c, &figure, format, extension, page)
}

func sendFigure(c echo.Context, figure *chart.Figure, format chart.Format, extension string, page chart.PrintOptions) error {
	var file bytes.Buffer
	if err := format.Write(figure, &file, page); err != nil {
		return err
	}
	if format.Printed {
		if warning := figure.Warning(page); warning != "" {
			c.Response().Header().Set("Makespanner-Warning", warning)
		}
	}
	if extension != "json" {
		attach(c, strings.ToLower(figure.Title)+"."+extension, format.MediaType)
	}
	return c.Blob(http.StatusOK, format.MediaType, file.Bytes())
}

func readChartQuery(c echo.Context) (r chart.Request, page chart.PrintOptions, err error) {
	r.Metric, r.Job = c.QueryParam("metric"), c.QueryParam("job")
	r.Queue, r.Label = c.QueryParam("queue"), c.QueryParam("label")
	if err := cmp.Or(
		readSeconds(c, "from", &r.Window.From), readSeconds(c, "to", &r.Window.To),
	); err != nil {
		return r, page, err
	}
	if c.QueryParam("to") != "" && r.Window.To <= r.Window.From {
		return r, page, badField("to", "must be later than from")
	}
	page, err = chart.ParsePrintOptions(c.QueryParams())
	return r, page, err
}

func readSeconds(c echo.Context, name string, into *float64) error {
	text := c.QueryParam(name)
	if text == "" {
		return nil
	}
	v, err := strconv.ParseFloat(text, 64)
	if err != nil || math.IsNaN(v) || math.IsInf(v, 0) || v < 0 {
		return badField(name, "%q is not a number of seconds, 0 or more", text)
	}
	*into = v
	return nil
}

// chartTrace gives the request no more of the trace than the chart needs.
func (s *Server) chartTrace(c echo.Context, kind chart.Kind, r *chart.Request) error {
	if c.QueryParam("trace") == "" {
		return badField("trace", "name the trace to chart, as in trace=1")
	}
	record, err := s.findTrace(c, c.QueryParam("trace"))
	if err != nil {
		return err
	}
	switch ctx := c.Request().Context(); kind.Name {
	case "arrivals":
		r.Arrivals, err = s.runner.Arrivals(ctx, record)
		return err
	case "sizes", "durations":
		profile, err := s.runner.Profile(ctx, record)
		if err == nil {
			r.Histograms = &profile.Histograms
		}
		return err
	default:
		parsed, err := s.runner.Parsed(ctx, record)
		if err == nil {
			r.Workload = parsed.Workload
		}
		return err
	}
}

// chartRuns returns those of the runs asked for that are done, and whose files can be read
// if the chart needs them. Even with an error, the caller must close their results.
func (s *Server) chartRuns(c echo.Context, kind chart.Kind) (runs []chart.Run, err error) {
	records, gone, err := s.namedRuns(c.Request().Context(), c.QueryParam("runs"))
	switch {
	case err != nil:
		return nil, err
	case len(gone) > 0:
		return nil, fmt.Errorf("run %d %w", gone[0], store.ErrNotFound)
	case len(records) == 0:
		return nil, badField("runs", "name the runs to chart, as in runs=1,2")
	}
	subjects := make([]chart.Subject, len(records))
	for i, record := range records {
		subjects[i] = chart.Subject{Spec: record.Spec, Trace: record.TraceName, Formula: record.Formula, Configuration: record.Configuration}
	}
	var damage error
	for i, style := range chart.Styles(subjects) {
		if records[i].Status != store.Done {
			continue
		}
		run := chart.Run{ID: records[i].ID, Style: style, Spec: records[i].Spec, Summary: *records[i].Summary}
		run.Waits = func(ctx context.Context) (*explain.Waits, error) { return s.waitsOf(ctx, records[i]) }
		run.Overview = func(ctx context.Context) (*explain.Overview, error) { return s.overviewOf(ctx, records[i]) }
		run.Baseline = strconv.FormatInt(records[i].ID, 10) == c.QueryParam("baseline")
		if kind.Of != chart.Summaries {
			result, err := s.runner.OpenResult(c.Request().Context(), records[i])
			if errors.Is(err, store.ErrDamaged) && !run.Baseline {
				damage = err
				continue
			} else if err != nil {
				return runs, err
			}
			run.Detail = figures.Detail(result)
		}
		runs = append(runs, run)
	}
	if len(runs) == 0 {
		return nil, damage
	}
	return runs, nil
}
