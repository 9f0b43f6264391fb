package server

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"slices"
	"strconv"

	"github.com/labstack/echo/v4"

	"makespanner/internal/analysis"
	"makespanner/internal/quantity"
	"makespanner/internal/sheet/formula"
	"makespanner/internal/store"
)

// mostPartyRows is how many queues or users the page lists. The CSV has them all.
const mostPartyRows = 15

// A breakdown sets each queue's or user's times against the baseline's.
type breakdown struct {
	By      string     // "queue" or "user"
	Runs    []shownRun // the baseline first
	Parties []analysis.Party
	// PlacedBy is the run whose queues these are, unless they are the trace's.
	PlacedBy *shownRun

	differences bool
}

type partyRow struct {
	Name  string
	Jobs  int
	Cells []partyCell // for each run its wait, and then for each its completion time
}

type partyCell struct{ Text, Change, Class string }

// breakdowns returns those that have more than one queue or user, once the baseline is done.
func (s *Server) breakdowns(ctx context.Context, page comparePage) (all []breakdown, err error) {
	if len(page.Runs) == 0 || page.Runs[0].Status != store.Done || page.Runs[0].Damaged || page.Runs[0].Spec.EachJob {
		return nil, nil
	}
	runs := slices.DeleteFunc(slices.Clone(page.Runs), func(r shownRun) bool {
		return r.Status != store.Done || r.Damaged || !r.Spec.SameJobs(page.Runs[0].Spec)
	})
	cohorts := make([][]analysis.Cohort, len(runs))
	for i, run := range runs {
		if cohorts[i], err = s.cohorts(ctx, run.Run); run.Imported && (errors.Is(err, store.ErrNoTrace) || errors.Is(err, store.ErrNoResult)) {
			return nil, nil // its summary can still be compared
		} else if err != nil {
			return nil, err
		}
	}
	queues, placedBy := analysis.ByQueue(cohorts)
	differences := page.Get("show") == "differences"
	all = []breakdown{{"queue", runs, queues, nil, differences}, {"user", runs, analysis.ByUser(cohorts), nil, differences}}
	if placedBy >= 0 {
		all[0].PlacedBy = &runs[placedBy]
	}
	return slices.DeleteFunc(all, func(b breakdown) bool { return len(b.Parties) < 2 }), nil
}

func (s *Server) cohorts(ctx context.Context, run store.Run) ([]analysis.Cohort, error) {
	result, err := s.runner.OpenResult(ctx, run)
	if err != nil {
		return nil, err
	}
	defer result.Close()
	return result.Cohorts(ctx)
}

var partyMeans = []func(analysis.Fare) *float64{analysis.Fare.MeanWait, analysis.Fare.MeanJCT}

// Rows returns the parties with the largest changes.
func (b breakdown) Rows() (rows []partyRow) {
	for _, party := range b.Parties[:min(len(b.Parties), mostPartyRows)] {
		row := partyRow{Name: cmp.Or(party.Name, "(none)"), Jobs: party.Jobs}
		for _, mean := range partyMeans {
			for run := range party.Fares {
				row.Cells = append(row.Cells, b.cell(party, run, mean))
			}
		}
		rows = append(rows, row)
	}
	return rows
}

func (b breakdown) cell(party analysis.Party, run int, mean func(analysis.Fare) *float64) partyCell {
	fare, cell := party.Fares[run], partyCell{Text: undefined}
	value, base := mean(fare), mean(party.Fares[0])
	if value != nil {
		cell.Text = quantity.DurationBeside(*value, *cmp.Or(base, value))
	}
	switch {
	case run > 0 && party.Comparable(run):
		cell.Change = describeChange(analysis.Seconds, *value, *base, b.differences)
		if *value*hardlyDiffers < *base {
			cell.Class = "good"
		} else if *value > *base*hardlyDiffers {
			cell.Class = "bad"
		}
	case run > 0 || fare.Completed < party.Jobs:
		cell.Change, cell.Class = quantity.Count(int64(fare.Completed))+" completed", "warn"
	}
	return cell
}

// sendBreakdowns writes a row for each queue or user in each run.
func (s *Server) sendBreakdowns(c echo.Context) error {
	page, err := s.comparePage(c)
	if err != nil {
		return err
	}
	all, err := s.breakdowns(c.Request().Context(), page)
	if err != nil {
		return err
	}
	at := slices.IndexFunc(all, func(b breakdown) bool { return b.By == c.QueryParam("by") })
	if at < 0 {
		return refuse(http.StatusBadRequest, "give by=queue or by=user, for finished runs that have more than one of those")
	}
	b := all[at]
	records := [][]string{{b.By, "run", "label", "jobs", "completed", "mean_wait_s", "wait_change_s", "mean_jct_s", "jct_change_s"}}
	for _, party := range b.Parties {
		for i, fare := range party.Fares {
			record := []string{
				formula.Escape(party.Name), strconv.FormatInt(b.Runs[i].ID, 10), formula.Escape(b.Runs[i].Style.Label),
				strconv.Itoa(party.Jobs), strconv.Itoa(fare.Completed),
			}
			for _, mean := range partyMeans {
				value, change := "", ""
				if fare.Completed > 0 {
					value = strconv.FormatFloat(*mean(fare), 'f', -1, 64)
				}
				if party.Comparable(i) {
					change = strconv.FormatFloat(*mean(fare)-*mean(party.Fares[0]), 'f', -1, 64)
				}
				record = append(record, value, change)
			}
			records = append(records, record)
		}
	}
	return sendRecords(c, "comparison by "+b.By+".csv", records)
}
