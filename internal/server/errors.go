package server

import (
	"errors"
	"fmt"
	"net/http"
	"strings"

	"github.com/labstack/echo/v4"

	"makespanner/internal/analysis"
	"makespanner/internal/chart"
	"makespanner/internal/limits"
	"makespanner/internal/runner"
	"makespanner/internal/spec"
	"makespanner/internal/store"
	"makespanner/internal/trace"
	"makespanner/internal/yamlwalk"
)

// A problem is an error as its reader should see it. It is the API's error body.
type problem struct {
	Status  int    `json:"-"`
	Message string `json:"error"`
	Field   string `json:"field,omitempty"` // of the request
	Line    int    `json:"line,omitempty"`  // of the uploaded file
	Column  string `json:"column,omitempty"`

	Table      *trace.Sample        `json:"table,omitempty"`      // of a file that needs a mapping
	Violations []analysis.Violation `json:"violations,omitempty"` // of an uploaded schedule
}

// refuse returns an error that is shown as it is, with the status.
func refuse(status int, format string, args ...any) error {
	return echo.NewHTTPError(status, fmt.Sprintf(format, args...))
}

// badField returns an error that is shown with status 400, naming the field.
func badField(field, format string, args ...any) error {
	return &spec.FieldError{Field: field, Err: fmt.Errorf(format, args...)}
}

// problemOf maps every error to a status and a message. The details of a 500 are
// for the log alone.
func problemOf(err error) problem {
	if tooLarge, ok := errors.AsType[*http.MaxBytesError](err); ok {
		message := fmt.Sprintf("the request is larger than the limit of %d MiB", tooLarge.Limit>>20)
		if tooLarge.Limit == limits.Upload.Value() {
			message = limits.Upload.Refusal("the file is larger than the limit of %s; compress it with gzip, or use the command line")
		}
		return problem{Status: http.StatusRequestEntityTooLarge, Message: message}
	}
	if field, ok := errors.AsType[*spec.FieldError](err); ok {
		return problem{Status: http.StatusBadRequest, Message: field.Error(), Field: field.Field}
	}
	if table, ok := errors.AsType[*trace.UnknownTable](err); ok {
		p := problemOf(table.Unwrap())
		p.Message, p.Table = p.Message+". To read it as it is, send a mapping, such as table.suggested", table.Sample
		return p
	}
	if file, ok := errors.AsType[*trace.Error](err); ok {
		return problem{Status: http.StatusBadRequest, Message: err.Error(), Line: file.Line, Column: file.Column}
	}
	if file, ok := errors.AsType[*yamlwalk.Error](err); ok {
		return problem{Status: http.StatusBadRequest, Message: err.Error(), Line: file.Line}
	}
	if failed, ok := errors.AsType[*analysis.AuditError](err); ok {
		return problem{Status: http.StatusBadRequest, Message: err.Error(), Violations: failed.Violations}
	}
	if figure, ok := errors.AsType[*chart.RequestError](err); ok {
		return problem{Status: http.StatusBadRequest, Message: figure.Reason}
	}
	if refusal, ok := errors.AsType[*echo.HTTPError](err); ok {
		return problem{Status: refusal.Code, Message: fmt.Sprint(refusal.Message)}
	}
	switch {
	case errors.Is(err, store.ErrNotFound):
		return problem{Status: http.StatusNotFound, Message: err.Error()}
	case errors.Is(err, store.ErrNoResult), errors.Is(err, store.ErrNoTrace), errors.Is(err, store.ErrNewer), errors.Is(err, runner.ErrTooLarge):
		return problem{Status: http.StatusConflict, Message: err.Error()}
	case store.IsDiskFull(err):
		return problem{Status: http.StatusInsufficientStorage, Message: store.DiskFull}
	case store.IsCorrupt(err):
		return problem{Status: http.StatusInternalServerError, Message: "a file in the data folder is damaged. If it is a run's, that run's page offers to run it again; if it is the catalogue, stop the server and restore a backup"}
	}
	return problem{Status: http.StatusInternalServerError, Message: "something went wrong in Makespanner; the server's log has the details"}
}

func (s *Server) handleError(err error, c echo.Context) {
	request := c.Request()
	if request.Context().Err() != nil {
		return // the client has left
	}
	p := problemOf(err)
	if c.Response().Committed {
		// Breaking the connection keeps half a download from passing for a whole one.
		panic(http.ErrAbortHandler)
	}
	for _, header := range []string{echo.HeaderContentType, echo.HeaderContentDisposition, echo.HeaderCacheControl} {
		c.Response().Header().Del(header)
	}
	switch {
	case strings.HasPrefix(request.URL.Path, "/api/"):
		err = c.JSON(p.Status, p)
	case p.Status == http.StatusUnauthorized || p.Status == http.StatusMisdirectedRequest:
		err = c.String(p.Status, p.Message+"\n") // a page's styles would be refused too
	default:
		err = s.renderError(c, p.Status, p.Message)
	}
	if err != nil {
		s.log.Error("cannot show an error", "path", request.URL.Path, "error", err)
	}
}

func panicError(_ echo.Context, err error, stack []byte) error {
	return fmt.Errorf("panic: %w\n%s", err, stack)
}
