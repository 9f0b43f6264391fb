package server

import (
	"cmp"
	"context"
	"errors"
	"math"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/labstack/echo/v4"

	"makespanner/internal/analysis"
	"makespanner/internal/chart"
	"makespanner/internal/limits"
	"makespanner/internal/monitor"
	"makespanner/internal/sim"
	"makespanner/internal/store"
)

// maxTickBoxes is the most nodes that are offered to tick.
const maxTickBoxes = 5000

func (s *Server) monitorAPI(api *echo.Group) {
	api.GET("/runs/:id/monitor", s.monitoring(apiFrame, true))
	api.GET("/runs/:id/monitor/names", s.monitoring(apiNodeNames, false))
	api.GET("/runs/:id/monitor/:file", s.monitoring(apiNodeChart, false))
}

// monitoring gives a handler the run's replay, and a view with the cursor and the nodes that are asked for.
// network says that it may show traffic.
func (s *Server) monitoring(handle func(echo.Context, *analysis.Replay, monitor.View) error, network bool) echo.HandlerFunc {
	return func(c echo.Context) error {
		run, err := s.findRun(c, c.Param("id"))
		if err != nil {
			return err
		}
		choice := monitor.Choice{Nodes: c.QueryParam("nodes"), Job: c.QueryParam("job"), Label: c.QueryParam("label"), Rack: c.QueryParam("rack")}
		if choice.States, err = monitor.ParseStates(c.QueryParam("state")); err != nil {
			return badField("state", "%w", err)
		}
		replay, done, err := s.nodesOf(c.Request().Context(), run, func(o analysis.Outline) bool {
			return strings.TrimSpace(choice.Job) != "" || network && o.Edges > 0 && c.QueryParam("network") != "off"
		})
		if err != nil {
			return err
		}
		defer done()
		var view monitor.View
		if view.At, err = readCursor(c, replay); err != nil {
			return err
		}
		if view.Nodes, err = choice.Choose(replay, view.At); err != nil {
			return refuse(http.StatusBadRequest, "%s", sentence(err.Error()))
		}
		return handle(c, replay, view)
	}
}

// nodesOf returns a replay that serves until done is called. That of a large run reads only what is asked of it,
// unless the request needs its tasks.
func (s *Server) nodesOf(ctx context.Context, run store.Run, needsTasks func(analysis.Outline) bool) (replay *analysis.Replay, done func(), err error) {
	if run.Status == store.Done && !run.Spec.EachJob {
		result, err := s.runner.OpenResult(ctx, run)
		if err != nil {
			return nil, nil, err
		}
		if replay, err = result.Excerpts(ctx); replay != nil && !needsTasks(replay.Archive.Outline()) {
			return replay, func() { result.Close() }, nil
		}
		if err := errors.Join(err, result.Close()); err != nil {
			return nil, nil, err
		}
	}
	replay, err = s.runner.Replay(ctx, run.ID)
	return replay, func() {}, err
}

// readCursor starts halfway through a finished run, where there is something to see.
func readCursor(c echo.Context, replay *analysis.Replay) (sim.Time, error) {
	begin := monitor.IndexOf(replay).Begin
	span := max(replay.Until-begin, 0)
	switch at := c.QueryParam("at"); {
	case at == "latest", at == "" && replay.Live:
		return begin + span, nil
	case at == "":
		return begin + span/2, nil
	}
	at, err := readOffset(c, "at")
	return begin + min(at, span), err
}

// readOffset reads seconds since the first submit.
func readOffset(c echo.Context, name string) (sim.Time, error) {
	var seconds float64
	err := readSeconds(c, name, &seconds)
	return sim.Time(math.Round(min(seconds, sim.MaxTime.Seconds()) * float64(sim.Second))), err
}

// readWithin leaves the value as it is if the query has none.
func readWithin[N int | float64](c echo.Context, name string, least, most N, into *N) error {
	text := strings.TrimSpace(c.QueryParam(name))
	if text == "" {
		return nil
	}
	v, err := strconv.ParseFloat(text, 64)
	if err != nil || !(v >= float64(least) && v <= float64(most)) {
		return badField(name, "%q is not a number from %v to %.0f", text, least, float64(most))
	}
	*into = N(v)
	return nil
}

func apiFrame(c echo.Context, replay *analysis.Replay, view monitor.View) error {
	refresh := 1000
	view.Page, view.History = 1, 60
	reset, err := readOffset(c, "reset")
	if err := cmp.Or(err,
		readWithin(c, "page", 1, limits.Nodes.Int(), &view.Page), readWithin(c, "history", 10, 999, &view.History),
		readWithin(c, "refresh", 500, 5000, &refresh), readWithin(c, "speed", 0.001, 1e7, &view.Speed),
	); err != nil {
		return err
	}
	view.Refresh = sim.Time(refresh) * sim.Millisecond
	view.Reset = sim.Maybe[sim.Time]{Value: monitor.IndexOf(replay).Begin + reset, Known: c.QueryParam("reset") != ""}
	view.Load, view.Memory, view.Network = c.QueryParam("load") != "off", c.QueryParam("memory") != "off", c.QueryParam("network") != "off"
	frame := view.Frame(replay)
	if err := replay.Err(); err != nil {
		return err
	}
	return c.JSON(http.StatusOK, frame)
}

func apiNodeNames(c echo.Context, replay *analysis.Replay, view monitor.View) error {
	type box struct {
		Name   string `json:"name"`
		Chosen bool   `json:"chosen"`
	}
	var boxes []box
	for node := range sim.NodeID(min(len(replay.Problem.Nodes), maxTickBoxes)) {
		_, chosen := slices.BinarySearch(view.Nodes, node)
		boxes = append(boxes, box{replay.Problem.NodeName(node), chosen})
	}
	return c.JSON(http.StatusOK, map[string]any{"nodes": boxes, "total": len(replay.Problem.Nodes)})
}

func apiNodeChart(c echo.Context, replay *analysis.Replay, view monitor.View) error {
	name, extension, _ := strings.Cut(c.Param("file"), ".")
	build, found := chart.NodeCharts[name]
	if !found {
		return refuse(http.StatusNotFound, "there is no chart %q of nodes; choose heatmap or allocation", name)
	}
	format, err := chart.LookupFormat(extension)
	if err != nil {
		return refuse(http.StatusNotFound, "%v", err)
	}
	asked, page, err := readChartQuery(c)
	if err != nil {
		return err
	}
	wanted := cmp.Or(c.QueryParam("resource"), "cpu")
	resource := slices.IndexFunc(replay.Problem.Resources, func(r sim.Resource) bool { return r.Name == wanted })
	if resource < 0 {
		return badField("resource", "no task of this run asks for %q", wanted)
	}
	figure := build(chart.NodeRequest{
		Replay: replay, Nodes: view.Nodes, Resource: resource, Used: c.QueryParam("measure") == "used", Window: asked.Window,
		Rough: extension == "json",
	})
	if err := replay.Err(); err != nil {
		return err
	}
	return sendFigure(c, &figure, format, extension, page)
}
