package server

import (
	"net/http"
	"strings"

	"github.com/labstack/echo/v4"
)

// The largest requests: one that carries a file, and any other.
const (
	maxUpload = 8 << 30
	maxBody   = 16 << 20
)

func limitBody(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) error {
		request, limit := c.Request(), int64(maxBody)
		if strings.HasSuffix(c.Path(), "/traces") || strings.HasSuffix(c.Path(), schedulesPath) || strings.HasSuffix(c.Path(), clusterImportPath) ||
			strings.HasSuffix(c.Path(), bundlesPath) {
			limit = maxUpload
		}
		if request.ContentLength > limit {
			return &http.MaxBytesError{Limit: limit}
		}
		request.Body = http.MaxBytesReader(c.Response(), request.Body, limit)
		return next(c)
	}
}
