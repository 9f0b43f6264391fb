package server

import (
	"strings"

	"github.com/labstack/echo/v4"
)

// The content security policies.
const (
	// Images from blobs are the previews of the export dialog.
	pagePolicy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' blob:; connect-src 'self'; " +
		"base-uri 'none'; form-action 'self'; frame-ancestors 'none'"
	// A figure holds its styles and its font, and runs nothing.
	figurePolicy = "default-src 'none'; style-src 'unsafe-inline'; font-src data:; base-uri 'none'; form-action 'none'" + isolated
	// isolated is for downloads, should a browser show one in place.
	isolated = "; frame-ancestors 'none'; sandbox"
)

func secureHeaders(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) error {
		header := c.Response().Header()
		header.Set(echo.HeaderContentSecurityPolicy, pagePolicy)
		header.Set(echo.HeaderXContentTypeOptions, "nosniff")
		header.Set(echo.HeaderReferrerPolicy, "same-origin")
		header.Set("Cross-Origin-Resource-Policy", "same-origin")
		header.Set("Cross-Origin-Opener-Policy", "same-origin")
		header.Set(echo.HeaderCacheControl, "private, no-cache")
		c.Response().Before(func() {
			if strings.HasPrefix(header.Get(echo.HeaderContentType), "image/svg+xml") {
				header.Set(echo.HeaderContentSecurityPolicy, figurePolicy)
			}
		})
		return next(c)
	}
}
