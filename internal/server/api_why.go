package server

import (
	"context"
	"net/http"

	"github.com/labstack/echo/v4"

	"makespanner/internal/explain"
	"makespanner/internal/figures"
	"makespanner/internal/policy/yarn"
	"makespanner/internal/quantity"
	"makespanner/internal/sim"
	"makespanner/internal/store"
)

// The most rows that a page lists of a chain, and of the jobs that were ahead.
const (
	shownLinks  = 15
	shownRivals = 10
)

// waitsOf explains a run that is done.
func (s *Server) waitsOf(ctx context.Context, run store.Run) (*explain.Waits, error) {
	result, err := s.runner.OpenResult(ctx, run)
	if err != nil {
		return nil, err
	}
	defer result.Close()
	replay, err := s.runner.Replay(ctx, run.ID)
	if err != nil {
		return nil, err
	}
	return explain.WaitsOf(replay, func() (*yarn.Log, error) { return result.QueueLog(ctx) })
}

func (s *Server) overviewOf(ctx context.Context, run store.Run) (*explain.Overview, error) {
	result, err := s.runner.OpenResult(ctx, run)
	if err != nil {
		return nil, err
	}
	defer result.Close()
	return figures.Overview(ctx, result, func(ctx context.Context) (*explain.Waits, error) { return s.waitsOf(ctx, run) })
}

// A splitReply is an explain.Split in seconds.
type splitReply struct {
	Instances int64        `json:"instances"`
	Wait      float64      `json:"wait"`
	Causes    []causeReply `json:"causes"`
	Parents   float64      `json:"blocked_by_parents"`
	Sample    *sampleReply `json:"sample"`
}

// Beside writes a part of the wait in the unit of the whole.
func (r splitReply) Beside(part float64) string { return quantity.DurationBeside(part, r.Wait) }

type causeReply struct {
	explain.Part
	Seconds float64 `json:"seconds"`
}

type sampleReply struct {
	Instants int `json:"instants"`
	Seed     int `json:"seed"`
}

func newSplitReply(s explain.Split) splitReply {
	reply := splitReply{s.Instances, s.Wait.Seconds(), []causeReply{}, s.Parents.Seconds(), nil}
	for _, part := range s.Parts {
		reply.Causes = append(reply.Causes, causeReply{part, part.Mean.Seconds()})
	}
	if s.Samples > 0 {
		reply.Sample = &sampleReply{s.Samples, explain.SampleSeed}
	}
	return reply
}

type runWhy struct {
	splitReply
	Chain chainReply `json:"chain"`
}

type chainReply struct {
	Lead    float64     `json:"lead"`
	Running float64     `json:"running"`
	Waiting splitReply  `json:"waiting"`
	Length  int         `json:"length"`
	Links   []linkReply `json:"links"`
}

type linkReply struct {
	Job      string          `json:"job"`
	Task     string          `json:"task"`
	Instance int32           `json:"instance"`
	After    explain.Trigger `json:"after"`
	At       sim.Time        `json:"-"`
	Start    float64         `json:"start"`
	Waited   float64         `json:"waited"`
	Gap      float64         `json:"gap"`
	Ran      float64         `json:"ran"`
}

func newRunWhy(overview *explain.Overview, links int) *runWhy {
	c := overview.Chain
	chain := chainReply{c.Lead.Seconds(), c.Running.Seconds(), newSplitReply(c.Waiting), len(c.Links), []linkReply{}}
	for _, l := range explain.LongestLinks(c.Links, links) {
		chain.Links = append(chain.Links, linkReply{
			l.JobName, l.TaskName, l.Instance, l.After,
			l.Start, l.Start.Seconds(), (l.Start - l.Ready).Seconds(), (l.Start - l.Since).Seconds(), (l.End - l.Start).Seconds(),
		})
	}
	return &runWhy{newSplitReply(overview.Sums), chain}
}

type jobWhy struct {
	id       sim.JobID
	Job      string `json:"job"`
	Sentence string `json:"sentence"`
	splitReply
	Rivals int          `json:"jobs_ahead"`
	Ahead  []rivalReply `json:"ahead"`
}

type rivalReply struct {
	Job     string  `json:"job"`
	Seconds float64 `json:"seconds"`
}

func newJobWhy(w *explain.Waits, name string, rivals int) (*jobWhy, error) {
	job, found := w.FindJob(name)
	if !found {
		return nil, refuse(http.StatusNotFound, "the run has no job %q", name)
	}
	j := w.Job(job)
	reply := &jobWhy{job, name, j.Sentence, newSplitReply(j.Split), len(j.Ahead), []rivalReply{}}
	for _, rival := range j.Ahead[:min(len(j.Ahead), rivals)] {
		reply.Ahead = append(reply.Ahead, rivalReply{rival.Name, rival.Mean.Seconds()})
	}
	return reply, nil
}

func (s *Server) apiWhy(c echo.Context) error {
	limit := 1000
	if err := readWhole(c, "limit", &limit); err != nil {
		return err
	}
	run, err := s.findRun(c, c.Param("id"))
	if err != nil {
		return err
	}
	if !c.QueryParams().Has("job") {
		overview, err := s.overviewOf(c.Request().Context(), run)
		if err != nil {
			return err
		}
		return c.JSON(http.StatusOK, newRunWhy(overview, limit))
	}
	waits, err := s.waitsOf(c.Request().Context(), run)
	if err != nil {
		return err
	}
	reply, err := newJobWhy(waits, c.QueryParam("job"), limit)
	if err != nil {
		return err
	}
	return c.JSON(http.StatusOK, reply)
}
