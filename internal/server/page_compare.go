package server

import (
	"bytes"
	"encoding/csv"
	"net/http"
	"slices"
	"strconv"

	"github.com/labstack/echo/v4"

	"makespanner/internal/store"
)

type comparePage struct {
	view
	comparison
	IDs     string
	Gone    []int64
	Pending bool
	// Done lists the finished runs, and Timed those of them that have a timeline.
	Done, Timed []shownRun
	EachJob     *eachJobTable
	Breakdowns  []breakdown
	// OfferRecorded says that the recorded schedule can be added, and is not there yet.
	OfferRecorded bool
}

// Charted returns the key of the metric whose bars are shown: the one that was
// clicked, or else the one that leads.
func (p comparePage) Charted() string {
	switch asked := p.Get("metric"); {
	case slices.ContainsFunc(p.Rows, func(row metricRow) bool { return row.Key == asked }):
		return asked
	case p.Runs[0].Spec.EachJob:
		return "makespan"
	case p.Findings != nil && p.Findings.Lead.Key != "makespan":
		return p.Findings.Lead.Key
	}
	return "mean_wait"
}

// Incomplete returns the first run that left tasks undone, if any did.
func (p comparePage) Incomplete() *shownRun {
	if i := slices.IndexFunc(p.Done, func(r shownRun) bool { return r.Summary.Undone() > 0 }); i >= 0 {
		return &p.Done[i]
	}
	return nil
}

// Overfilled says whether a log among the runs used more than the cluster has.
func (p comparePage) Overfilled() bool { return slices.ContainsFunc(p.Done, shownRun.Overfills) }

// Overcommits says whether any run's CPU utilization is above 100%.
func (p comparePage) Overcommits() bool {
	return slices.ContainsFunc(p.Done, func(r shownRun) bool { return r.Summary.Overcommits() })
}

// SharedVariant words the transforms, if all the runs have the same.
func (p comparePage) SharedVariant() string {
	variant := p.Runs[0].Spec.Variant()
	if slices.ContainsFunc(p.Runs, func(r shownRun) bool { return r.Spec.Variant() != variant }) {
		return ""
	}
	return variant
}

// Applies says whether the metric applies to any run that has curves to draw.
func (p comparePage) Applies(key string) bool {
	return slices.ContainsFunc(p.Timed, func(r shownRun) bool { return r.Applies(key) })
}

// UsesGPUs says whether there is a GPU curve to draw.
func (p comparePage) UsesGPUs() bool {
	return slices.ContainsFunc(p.Timed, func(r shownRun) bool { return r.Summary.Utilization["gpu"] != nil })
}

func (s *Server) comparePage(c echo.Context) (page comparePage, err error) {
	runs, gone, err := s.namedRuns(c.Request().Context(), c.QueryParam("runs"))
	page = comparePage{view: s.viewOf(c), IDs: joinIDs(runs), Gone: gone, Pending: anyPending(runs)}
	if err != nil || len(runs) == 0 {
		return page, err
	}
	shown := s.showTogether(runs...)
	for i := range shown {
		shown[i].Damaged = s.store.Damaged(c.Request().Context(), runs[i])
	}
	baseline := slices.IndexFunc(runs, func(r store.Run) bool { return strconv.FormatInt(r.ID, 10) == c.QueryParam("baseline") })
	if baseline < 0 {
		baseline = max(0, slices.IndexFunc(runs, func(r store.Run) bool { return r.Status == store.Done || r.Status.Pending() }))
	}
	pinned := slices.Concat(shown[baseline:baseline+1], shown[:baseline], shown[baseline+1:])
	page.comparison = compareRuns(pinned, c.QueryParam("show") == "differences")
	for _, run := range shown {
		if run.Status == store.Done {
			page.Done = append(page.Done, run)
			if !run.Spec.EachJob && !run.Damaged {
				page.Timed = append(page.Timed, run)
			}
		}
	}
	return page, nil
}

func (s *Server) showCompare(c echo.Context) error {
	page, err := s.comparePage(c)
	if err != nil {
		return err
	}
	if len(page.Done) > 0 && page.Runs[0].Spec.EachJob && !page.Pending {
		if page.EachJob, err = s.eachJobTable(c, page.sameJobs()); err != nil {
			return err
		}
	}
	if !page.Pending {
		if page.Breakdowns, err = s.breakdowns(c.Request().Context(), page); err != nil {
			return err
		}
	}
	page.OfferRecorded = s.canAddRecorded(c.Request().Context(), page)
	return s.render(c, http.StatusOK, "compare", page)
}

// Churns says that nodes come and go in some run that is done.
func (p comparePage) Churns() bool {
	return slices.ContainsFunc(p.Done, func(r shownRun) bool { return !r.Spec.Churn.IsZero() })
}

func sendRecords(c echo.Context, name string, records [][]string) error {
	var table bytes.Buffer
	if err := csv.NewWriter(&table).WriteAll(records); err != nil {
		return err
	}
	attach(c, name, csvType)
	return c.Blob(http.StatusOK, csvType, table.Bytes())
}
