package server

import (
	"context"
	"fmt"
	"net/http"
	"slices"

	"github.com/labstack/echo/v4"

	"makespanner/internal/chart"
	"makespanner/internal/runner"
	"makespanner/internal/spec"
)

// asRecorded returns the spec of the recorded schedule of a run's workload and cluster.
func asRecorded(s spec.Spec) spec.Spec {
	s.Policy, s.Options, s.Schedule = spec.Recorded, nil, ""
	return s
}

// canAddRecorded waits until no run is pending, since until then the page polls.
// A trace that cannot be read is no reason to withhold finished results.
func (s *Server) canAddRecorded(ctx context.Context, page comparePage) bool {
	if len(page.Done) == 0 || page.Pending || len(page.Runs) >= chart.MaxRuns ||
		slices.ContainsFunc(page.Runs, func(r shownRun) bool { return r.Spec.IsRecorded() }) {
		return false
	}
	baseline := page.Runs[0]
	record, err := s.store.Trace(ctx, baseline.TraceID)
	if err != nil || record.Facts.RecordedStarts == 0 {
		return false
	}
	if record.Facts.RecordedStarts == record.Facts.Tasks { // no need to read the trace again
		_, err = asRecorded(baseline.Spec).Normalize()
		return err == nil
	}
	if baseline.Spec.Variant() == "" { // only transforms can leave out the tasks that have no start
		return false
	}
	parsed, err := s.runner.Parsed(ctx, record)
	if err == nil {
		_, _, err = runner.Complete(parsed, asRecorded(baseline.Spec))
	}
	return err == nil
}

// addRecorded shows the comparison again, with the baseline's recorded schedule last.
func (s *Server) addRecorded(c echo.Context) error {
	page, err := s.comparePage(c)
	if err != nil {
		return err
	}
	if len(page.Runs) == 0 {
		return refuse(http.StatusNotFound, "those runs have been deleted")
	}
	recorded, err := s.runner.Submit(c.Request().Context(), page.Runs[0].TraceID, asRecorded(page.Runs[0].Spec))
	if err != nil {
		return err
	}
	return redirect(c, s.url("/compare", "runs", fmt.Sprint(page.IDs, ",", recorded.ID), "baseline", page.Get("baseline")))
}
