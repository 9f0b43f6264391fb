package server

import (
	"cmp"
	"net/http"
	"slices"
	"strings"

	"github.com/labstack/echo/v4"

	"makespanner/internal/quantity"
	"makespanner/internal/sim"
	"makespanner/internal/store"
	"makespanner/internal/trace"
)

// traceRuns is how many runs the Trace page lists.
const traceRuns = 20

type tracePage struct {
	store.Trace
	Cluster sim.Cluster
	Origin  string
	Loads   []offeredLoad

	// Graphs names the first jobs that have dependencies, and Job is the one drawn.
	Graphs          []string
	Job, JobProblem string

	Latest     []shownRun
	CompareURL string
	Pending    bool
}

// Arrivals is the time from the first submit to the last, in seconds.
func (p tracePage) Arrivals() float64 { return (p.Facts.LastSubmit - p.Facts.FirstSubmit).Seconds() }

// CPUHours is the trace's work.
func (p tracePage) CPUHours() float64 { return p.Facts.CPUSeconds / sim.Hour.Seconds() }

// GPUHours is the trace's work on GPUs.
func (p tracePage) GPUHours() float64 { return p.Facts.GPUSeconds / sim.Hour.Seconds() }

// UsedRows counts the rows that were not skipped. It is 0 where a row is neither
// a task nor a job, as with events, since skips then count something else.
func (p tracePage) UsedRows() int64 {
	if used := p.Facts.Report.Records - p.Facts.Skipped; used == p.Facts.Tasks || used == p.Facts.Jobs {
		return used
	}
	return 0
}

// IsShare reports whether the trace gives a resource as shares of a machine.
func (p tracePage) IsShare(resource string) bool {
	return slices.ContainsFunc(p.Facts.Demands, func(d trace.Demand) bool { return d.Share && d.Name == resource })
}

// Largest describes the greatest demand for each resource.
func (p tracePage) Largest() string {
	var parts []string
	for _, demand := range p.Facts.Demands {
		switch amount := demand.Largest.Units(); {
		case demand.Share:
			parts = append(parts, quantity.Number(amount)+"% of a machine's "+resourceTitle(demand.Name))
		case demand.Name == "memory":
			parts = append(parts, quantity.Memory(amount))
		default:
			parts = append(parts, quantity.Number(amount)+" "+resourceTitle(demand.Name))
		}
	}
	return cmp.Or(strings.Join(parts, ", "), "nothing")
}

func (s *Server) showTraces(c echo.Context) error {
	traces, err := s.store.Traces(c.Request().Context())
	if err != nil {
		return err
	}
	uploads, err := s.store.Uploads(c.Request().Context())
	if err != nil {
		return err
	}
	return s.render(c, http.StatusOK, "traces", map[string]any{"Traces": traces, "Uploads": uploads})
}

func (s *Server) showTrace(c echo.Context) error {
	ctx := c.Request().Context()
	t, err := s.findTrace(c, c.Param("id"))
	if err != nil {
		return err
	}
	profile, err := s.runner.Profile(ctx, t)
	if err != nil {
		return err
	}
	runs, _, err := s.store.Runs(ctx, store.RunQuery{Trace: t.ID, Page: store.Page{Limit: traceRuns}})
	if err != nil {
		return err
	}
	page := tracePage{
		Trace: t, Cluster: profile.Cluster, Origin: profile.Origin, Loads: offeredLoads(profile.Load), Graphs: profile.Graphs,
		Latest: s.showApart(runs), Pending: anyPending(runs),
	}
	if len(page.Graphs) > 0 {
		page.Job = cmp.Or(strings.TrimSpace(c.QueryParam("job")), page.Graphs[0])
	}
	if page.Job != "" && !slices.Contains(page.Graphs, page.Job) {
		parsed, err := s.runner.Parsed(ctx, t)
		if err != nil {
			return err
		}
		if _, found := parsed.Workload.FindJob(page.Job); !found {
			page.JobProblem = noSuchJob(parsed.Workload, page.Job)
		}
	}
	slices.Reverse(runs)
	page.CompareURL = s.compareURL(runs)
	return s.render(c, http.StatusOK, "trace", page)
}
