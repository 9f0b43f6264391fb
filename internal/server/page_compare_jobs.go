package server

import (
	"cmp"
	"context"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/labstack/echo/v4"

	"makespanner/internal/analysis"
	"makespanner/internal/spec"
	"makespanner/internal/store"
)

// An eachJobTable sets side by side the makespans of runs of each job alone.
type eachJobTable struct {
	listing
	Runs    []shownRun // the baseline first
	IDs     string
	Records []record // of each other run against the baseline
	Rows    []eachJobRow
}

// A record counts the jobs on which a run's makespan is shorter than the
// baseline's, equal or longer. Where they did different work it is Unranked.
type record struct {
	Run                          shownRun
	Wins, Ties, Losses, Unranked int
}

type eachJobRow struct {
	Summary *analysis.Summary // the baseline's
	Cells   []metricCell      // by run
}

// sameJobs returns the finished runs of each job of the baseline's workload.
func (c comparison) sameJobs() []shownRun {
	return slices.DeleteFunc(slices.Clone(c.Runs), func(r shownRun) bool {
		return r.Status != store.Done || r.Damaged || !r.Spec.EachJob || !r.Spec.SameJobs(c.Runs[0].Spec)
	})
}

// eachJobTable takes finished runs of one workload, whose jobs are therefore in one order.
func (s *Server) eachJobTable(c echo.Context, runs []shownRun) (*eachJobTable, error) {
	if len(runs) == 0 {
		return nil, nil
	}
	table := &eachJobTable{listing: s.listingOf(c, "job", false), Runs: runs}
	summaries := make([][]analysis.Summary, len(runs)) // by run, then job
	var plain []store.Run
	for i, run := range runs {
		var err error
		if summaries[i], err = s.jobSummaries(c.Request().Context(), run.Run); err != nil {
			return nil, err
		}
		if plain = append(plain, run.Run); i > 0 {
			table.Records = append(table.Records, tally(run, summaries[i], summaries[0]))
		}
	}
	table.IDs = joinIDs(plain)
	jobs := table.chooseJobs(summaries)
	table.Total = len(jobs)
	for _, job := range jobs[min(table.offset(), len(jobs)):table.Last()] {
		alone := slices.Clone(runs)
		for i := range alone {
			alone[i].Summary = &summaries[i][job]
		}
		one := comparison{Runs: alone, ranked: make([]bool, len(runs))}
		one.decideRanked()
		row, _ := one.measure(metricByKey("makespan"), c.QueryParam("show") == "differences")
		for i, run := range alone {
			if run.Summary.Undone() > 0 {
				row.Cells[i].Undone = run.Summary
			}
		}
		table.Rows = append(table.Rows, eachJobRow{alone[0].Summary, row.Cells})
	}
	return table, nil
}

func (s *Server) jobSummaries(ctx context.Context, run store.Run) ([]analysis.Summary, error) {
	result, err := s.runner.OpenResult(ctx, run)
	if err != nil {
		return nil, err
	}
	defer result.Close()
	return result.JobSummaries(ctx)
}

func tally(run shownRun, jobs, baseline []analysis.Summary) record {
	r := record{Run: run}
	for i := range jobs {
		switch a, b := &jobs[i], &baseline[i]; {
		case a.Work != b.Work || a.Makespan == nil || b.Makespan == nil:
			r.Unranked++
		case *a.Makespan < *b.Makespan:
			r.Wins++
		case *a.Makespan > *b.Makespan:
			r.Losses++
		default:
			r.Ties++
		}
	}
	return r
}

// chooseJobs returns the places of the jobs that match the search, sorted by
// "job", "tasks", "bound" or the id of a run.
func (t *eachJobTable) chooseJobs(summaries [][]analysis.Summary) (jobs []int) {
	search := strings.ToLower(strings.TrimSpace(t.Search))
	for job := range summaries[0] {
		if strings.Contains(strings.ToLower(summaries[0][job].Job), search) {
			jobs = append(jobs, job)
		}
	}
	run := slices.IndexFunc(t.Runs, func(r shownRun) bool { return strconv.FormatInt(r.ID, 10) == t.Sort })
	key := func(job int) float64 {
		var value *float64
		switch {
		case run >= 0:
			value = summaries[run][job].Makespan
		case t.Sort == "bound":
			value = summaries[0][job].LowerBound
		case t.Sort == "tasks":
			return float64(summaries[0][job].Tasks)
		default:
			return float64(job)
		}
		return *cmp.Or(value, new(-1.0))
	}
	slices.SortStableFunc(jobs, func(a, b int) int {
		if t.Descending {
			a, b = b, a
		}
		return cmp.Compare(key(a), key(b))
	})
	return jobs
}

// openJob runs one job with the settings of each of the given runs.
func (s *Server) openJob(c echo.Context) error {
	runs, _, err := s.namedRuns(c.Request().Context(), c.FormValue("runs"))
	if err != nil {
		return err
	}
	if len(runs) == 0 || c.FormValue("job") == "" {
		return refuse(http.StatusBadRequest, "choose a job of runs that still exist")
	}
	specs := make([]spec.Spec, len(runs))
	for i, run := range runs {
		specs[i] = run.Spec
		specs[i].EachJob, specs[i].Job = false, c.FormValue("job")
	}
	return s.startAndCompare(c, runs[0].TraceID, specs)
}
