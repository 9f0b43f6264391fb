package server

import (
	"log/slog"
	"net/http"
	"time"

	"github.com/labstack/echo/v4"
)

// logRequests logs each request that failed and, at the debug level, all others.
// The query and the headers are left out, as they may hold the token.
func (s *Server) logRequests(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) error {
		began := time.Now()
		err := next(c)
		request, status := c.Request(), c.Response().Status
		if err != nil {
			status = problemOf(err).Status
		}
		level, message := slog.LevelDebug, "request"
		switch {
		case request.Context().Err() != nil:
			message = "request abandoned"
		case status >= http.StatusInternalServerError:
			level, message = slog.LevelError, "request failed"
		case status >= http.StatusBadRequest:
			level, message = slog.LevelWarn, "request failed"
		}
		facts := []any{"method", request.Method, "path", request.URL.Path, "status", status,
			"seconds", time.Since(began).Round(time.Microsecond).Seconds(), "from", request.RemoteAddr}
		if err != nil {
			facts = append(facts, "error", err)
		}
		s.log.Log(request.Context(), level, message, facts...)
		return err
	}
}
