package server

import (
	"net/http"
	"strings"

	"github.com/labstack/echo/v4"

	"makespanner/internal/limits"
)

// maxBody is the largest request that carries no file.
const maxBody = 16 << 20

func limitBody(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) error {
		request, limit := c.Request(), int64(maxBody)
		if strings.HasSuffix(c.Path(), "/traces") || strings.HasSuffix(c.Path(), schedulesPath) || strings.HasSuffix(c.Path(), clusterImportPath) ||
			strings.HasSuffix(c.Path(), bundlesPath) {
			limit = limits.Upload.Value()
		}
		if request.ContentLength > limit {
			return &http.MaxBytesError{Limit: limit}
		}
		request.Body = http.MaxBytesReader(c.Response(), request.Body, limit)
		return next(c)
	}
}
