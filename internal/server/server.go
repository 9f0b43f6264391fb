// Package server serves the dashboard and its HTTP API. It holds no simulation
// logic.
package server

import (
	"log/slog"
	"net/http"
	"strconv"
	"sync"

	"github.com/klauspost/compress/gzhttp"
	"github.com/labstack/echo/v4"
	"github.com/labstack/echo/v4/middleware"

	"makespanner/internal/fleet"
	"makespanner/internal/runner"
	"makespanner/internal/store"
)

const (
	apiPrefix  = "/api/v1"
	healthPath = "/healthz"
)

// Config holds what a Server needs.
type Config struct {
	Store  *store.Store
	Runner *runner.Runner
	// Fleet is nil unless the server takes remote workers.
	Fleet *fleet.Dispatcher
	Log   *slog.Logger
	// Token, if set, must come with every request. Unless it is as long as
	// ShortestPublicToken, the server must listen on loopback alone.
	Token string
	// BasePath, such as /makespanner, comes before every route.
	BasePath string
}

// A Server is the dashboard as an http.Handler.
type Server struct {
	http.Handler
	store  *store.Store
	runner *runner.Runner
	fleet  *fleet.Dispatcher
	local  *fleet.Local
	log    *slog.Logger
	token  string
	pages  pageRenderer

	basePath string
	router   *echo.Echo

	readings sync.Map // of *readingMeter, by ticket
}

// New returns a server with all its routes.
func New(config Config) *Server {
	s := &Server{store: config.Store, runner: config.Runner, fleet: config.Fleet, local: fleet.NewLocal(config.Runner), log: config.Log, token: config.Token}
	e := echo.New()
	s.router, s.basePath = e, config.BasePath
	e.HTTPErrorHandler = s.handleError
	e.Pre(s.logRequests)
	e.Use(middleware.RecoverWithConfig(middleware.RecoverConfig{
		DisableStackAll: true, DisableErrorHandler: true, LogErrorFunc: panicError,
	}))
	e.Pre(secureHeaders, s.stripBasePath)
	e.Use(s.admit, sameOrigin(), limitBody)

	e.Match([]string{http.MethodGet, http.MethodHead}, healthPath, func(c echo.Context) error {
		return c.String(http.StatusOK, "ok\n")
	})
	api := e.Group(apiPrefix)
	api.GET("/openapi.yaml", sendOpenAPI)
	s.traceAPI(api)
	s.clusterAPI(api)
	s.formulaAPI(api)
	s.configurationAPI(api)
	s.runAPI(api)
	s.experimentAPI(api)
	s.downloadAPI(api)
	s.storageAPI(api)
	s.nodeReportAPI(api)
	s.pageRoutes(e)
	s.chartRoutes(api)
	s.monitorAPI(api)
	s.experimentStatsAPI(api)
	s.differenceRoutes(e, api)
	s.questionRoutes(e, api)
	s.bundleRoutes(e, api)
	s.workerRoutes(e, api)

	s.Handler = compressText(e)
	return s
}

func compressText(next http.Handler) http.Handler {
	wrap, err := gzhttp.NewWrapper(gzhttp.ContentTypes([]string{
		"text/html", "text/css", "text/javascript", "text/csv", "text/plain", "application/json", "image/svg+xml",
	}))
	if err != nil {
		panic(err) // the options are constants
	}
	return wrap(next)
}

// parseID reads the id of a "trace" or "run". What is no id gives a 404.
func parseID(kind, text string) (int64, error) {
	id, err := strconv.ParseInt(text, 10, 64)
	if err != nil || id < 1 {
		return 0, refuse(http.StatusNotFound, "%q is not the id of a %s", text, kind)
	}
	return id, nil
}

// findTrace returns the trace whose id is the text, as from c.Param("id").
func (s *Server) findTrace(c echo.Context, text string) (store.Trace, error) {
	id, err := parseID("trace", text)
	if err != nil {
		return store.Trace{}, err
	}
	return s.store.Trace(c.Request().Context(), id)
}

// findRun returns the run whose id is the text, as from c.Param("id").
func (s *Server) findRun(c echo.Context, text string) (store.Run, error) {
	id, err := parseID("run", text)
	if err != nil {
		return store.Run{}, err
	}
	return s.store.Run(c.Request().Context(), id)
}
