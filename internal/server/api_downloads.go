package server

import (
	"context"
	"fmt"
	"io"
	"mime"
	"net/http"
	"path"
	"regexp"
	"strings"

	"github.com/labstack/echo/v4"

	"makespanner/internal/sheet"
	"makespanner/internal/store"
)

const (
	csvType    = "text/csv; charset=utf-8"
	excelType  = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"
	sqliteType = "application/vnd.sqlite3"
)

// An export is a table that is made from a result file.
type export struct {
	name, contentType string
	eachJob           bool // it is for runs of each job alone, not for the others
	write             func(context.Context, *store.Result, io.Writer) error
}

var exports = []export{
	{"usage.csv", csvType, false, func(ctx context.Context, r *store.Result, w io.Writer) error {
		return r.UsageSheet(ctx).WriteCSV(w)
	}},
	{"usage.xlsx", excelType, false, func(ctx context.Context, r *store.Result, w io.Writer) error {
		return r.UsageSheet(ctx).WriteExcel(w)
	}},
	{"schedule.csv", csvType, false, func(ctx context.Context, r *store.Result, w io.Writer) error {
		return r.Schedule(ctx).WriteCSV(w)
	}},
	{"jobs.csv", csvType, true, func(ctx context.Context, r *store.Result, w io.Writer) error {
		jobs, err := r.JobSummaries(ctx)
		if err != nil {
			return err
		}
		return sheet.WriteJobsCSV(w, jobs)
	}},
}

func (s *Server) downloadAPI(api *echo.Group) {
	for _, e := range exports {
		api.GET("/runs/:id/"+e.name, func(c echo.Context) error { return s.apiExport(c, e) })
	}
	api.GET("/runs/:id/run.db", s.apiResultFile)
}

func (s *Server) apiExport(c echo.Context, e export) error {
	return s.download(c, e.name, e.contentType, func(run store.Run, result *store.Result) error {
		switch {
		case run.Spec.EachJob && !e.eachJob:
			return refuse(http.StatusConflict, `run %d ran each job alone, so it has jobs.csv; for %s, run one job with "job"`, run.ID, e.name)
		case e.eachJob && !run.Spec.EachJob:
			return refuse(http.StatusConflict, `%s is for runs with "each_job"; run %d has schedule.csv`, e.name, run.ID)
		}
		return e.write(c.Request().Context(), result, c.Response())
	})
}

func (s *Server) apiResultFile(c echo.Context) error {
	return s.download(c, "run.db", sqliteType, func(run store.Run, _ *store.Result) error {
		return c.File(s.store.ResultPath(run.ID))
	})
}

// download has send answer with a file of the run, once its result has opened.
func (s *Server) download(c echo.Context, name, contentType string, send func(store.Run, *store.Result) error) error {
	run, err := s.findRun(c, c.Param("id"))
	if err != nil {
		return err
	}
	if err := s.store.VerifyResult(c.Request().Context(), run); err != nil {
		return err
	}
	result, err := s.runner.OpenResult(c.Request().Context(), run)
	if err != nil {
		return err
	}
	defer result.Close()
	stem := strings.TrimSuffix(run.TraceName, ".gz")
	stem = strings.TrimSuffix(stem, path.Ext(stem))
	attach(c, fmt.Sprintf("%.80s-%s-%d-%s", stem, run.Spec.Policy, run.ID, name), contentType)
	return send(run, result)
}

var unsafeInFileName = regexp.MustCompile(`[^\pL\pN._-]+`)

// attach makes the reply a download, under a name that is safe on any system.
func attach(c echo.Context, fileName, contentType string) {
	fileName = strings.TrimLeft(unsafeInFileName.ReplaceAllString(fileName, "_"), "._-")
	header := c.Response().Header()
	header.Set(echo.HeaderContentType, contentType)
	header.Set(echo.HeaderContentDisposition, mime.FormatMediaType("attachment", map[string]string{"filename": fileName}))
}
