package server

import (
	"net/http"
	"time"

	"github.com/labstack/echo/v4"

	"makespanner/internal/store"
	"makespanner/internal/trace"
)

func (s *Server) traceAPI(api *echo.Group) {
	api.POST("/traces", s.apiAddTrace)
	api.GET("/traces", s.apiListTraces)
	api.GET("/traces/:id", s.apiGetTrace)
	api.DELETE("/traces/:id", s.apiDelete(store.KindTrace))
}

type traceReply struct {
	ID      int64         `json:"id"`
	Name    string        `json:"name"`
	SHA256  string        `json:"sha256"`
	Bytes   int64         `json:"bytes"`
	Created time.Time     `json:"created"`
	Runs    int           `json:"runs"`
	Reading trace.Reading `json:"reading"`
	trace.Facts
}

func newTraceReply(t store.Trace) traceReply {
	return traceReply{t.ID, t.Name, t.Hash, t.Bytes, t.Created, t.Runs, t.Reading, t.Facts}
}

func (s *Server) apiAddTrace(c echo.Context) error {
	added, err := s.receiveTrace(c, false)
	if err != nil {
		return err
	}
	return c.JSON(http.StatusOK, newTraceReply(added))
}

func (s *Server) apiListTraces(c echo.Context) error {
	traces, err := s.store.Traces(c.Request().Context())
	if err != nil {
		return err
	}
	replies := make([]traceReply, len(traces))
	for i, t := range traces {
		replies[i] = newTraceReply(t)
	}
	return c.JSON(http.StatusOK, echo.Map{"traces": replies})
}

func (s *Server) apiGetTrace(c echo.Context) error {
	t, err := s.findTrace(c, c.Param("id"))
	if err != nil {
		return err
	}
	return c.JSON(http.StatusOK, newTraceReply(t))
}
