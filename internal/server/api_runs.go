package server

import (
	"errors"
	"net/http"
	"slices"
	"strconv"
	"time"

	"github.com/labstack/echo/v4"

	"makespanner/internal/analysis"
	"makespanner/internal/cluster"
	"makespanner/internal/policy"
	"makespanner/internal/runner"
	"makespanner/internal/spec"
	"makespanner/internal/store"
)

func (s *Server) runAPI(api *echo.Group) {
	api.GET("/policies", apiListPolicies)
	api.POST("/runs", s.apiSubmitRun)
	api.POST(schedulesPath, s.apiAddSchedule)
	api.GET("/runs", s.apiListRuns)
	api.GET("/runs/:id", s.apiGetRun)
	api.GET("/runs/:id/why", s.apiWhy)
	api.POST("/runs/:id/cancel", s.apiCancelRun)
	api.POST("/runs/:id/again", s.apiRunAgain)
	api.DELETE("/runs/:id", s.apiDelete(store.KindRun))
}

type runReply struct {
	ID       int64             `json:"id"`
	Trace    int64             `json:"trace"`
	Policy   string            `json:"policy"`
	Cluster  []string          `json:"cluster,omitzero"`
	Nodes    string            `json:"cluster_description"`
	Status   store.Status      `json:"status"`
	Progress *runner.Progress  `json:"progress,omitempty"`
	Error    string            `json:"error,omitempty"`
	Damaged  bool              `json:"damaged,omitempty"`
	Summary  *analysis.Summary `json:"summary"`
	Spec     *spec.Spec        `json:"spec,omitempty"`
	Tags     []string          `json:"tags"`
	Created  time.Time         `json:"created"`
	Started  *time.Time        `json:"started"`
	Finished *time.Time        `json:"finished"`
}

func (s *Server) newRunReply(run store.Run) runReply {
	reply := runReply{
		ID: run.ID, Trace: run.TraceID, Policy: run.Spec.Policy, Nodes: cluster.Describe(run.Spec.Cluster),
		Status: run.Status, Error: run.Error, Summary: run.Summary, Spec: &run.Spec, Tags: run.Tags,
		Created: run.Created, Started: run.Started, Finished: run.Finished,
	}
	if cluster.Typable(run.Spec.Cluster) {
		reply.Cluster = cluster.Strings(run.Spec.Cluster)
	}
	if run.Status == store.Running {
		reply.Progress = s.runner.Progress(run.ID)
	}
	return reply
}

func apiListPolicies(c echo.Context) error {
	return c.JSON(http.StatusOK, echo.Map{"policies": policy.Kinds})
}

func (s *Server) apiSubmitRun(c echo.Context) error {
	traceID, wanted, nodes, err := readRunRequest(c.Request().Context(), c.Request().Body)
	if err != nil {
		return err
	}
	if wanted.Cluster, err = s.requestedCluster(c.Request().Context(), nodes); err != nil {
		return err
	}
	if err := s.loadNamedFiles(c.Request().Context(), wanted); err != nil {
		return err
	}
	submission, err := s.runner.Submit(c.Request().Context(), traceID, wanted)
	if errors.Is(err, store.ErrNotFound) {
		return badField("trace", "%w", err)
	} else if err != nil {
		return err
	}
	return s.sendSubmission(c, submission)
}

func (s *Server) sendSubmission(c echo.Context, submission runner.Submission) error {
	return c.JSON(http.StatusOK, struct {
		runReply
		Reused        bool   `json:"reused"`
		ClusterOrigin string `json:"cluster_origin"`
	}{s.newRunReply(submission.Run), submission.Reused, submission.ClusterOrigin})
}

func (s *Server) apiListRuns(c echo.Context) error {
	const usualLimit = 1000
	query := store.RunQuery{
		Status: store.Status(c.QueryParam("status")), Tag: c.QueryParam("tag"), Search: c.QueryParam("search"),
		Page: store.Page{Limit: usualLimit},
	}
	if query.Status != "" && !slices.Contains(store.Statuses, query.Status) {
		return badField("status", "%q is not one of %v", query.Status, store.Statuses)
	}
	if err := errors.Join(readWhole(c, "offset", &query.Offset), readWhole(c, "limit", &query.Limit)); err != nil {
		return err
	}
	if id := c.QueryParam("trace"); id != "" {
		t, err := s.findTrace(c, id)
		if err != nil {
			return err
		}
		query.Trace = t.ID
	}
	runs, total, err := s.store.Runs(c.Request().Context(), query)
	if err != nil {
		return err
	}
	replies := make([]runReply, len(runs))
	for i, run := range runs {
		if replies[i] = s.newRunReply(run); replies[i].Cluster == nil {
			replies[i].Spec = nil // it may name thousands of nodes
		}
	}
	return c.JSON(http.StatusOK, echo.Map{"runs": replies, "total": total})
}

// readWhole reads a query parameter that is a whole number, if it is given.
func readWhole(c echo.Context, name string, into *int) (err error) {
	if text := c.QueryParam(name); text != "" {
		if *into, err = strconv.Atoi(text); err != nil || *into < 0 {
			return badField(name, "%q is not a whole number", text)
		}
	}
	return nil
}

func (s *Server) apiGetRun(c echo.Context) error {
	run, err := s.findRun(c, c.Param("id"))
	if err != nil {
		return err
	}
	reply := s.newRunReply(run)
	reply.Damaged = s.store.Damaged(c.Request().Context(), run)
	return c.JSON(http.StatusOK, reply)
}

func (s *Server) apiRunAgain(c echo.Context) error {
	run, err := s.findRun(c, c.Param("id"))
	if err != nil {
		return err
	}
	if err := s.runner.RunAgain(c.Request().Context(), run); err != nil {
		return err
	}
	return s.apiGetRun(c)
}

func (s *Server) apiCancelRun(c echo.Context) error {
	id, err := parseID("run", c.Param("id"))
	if err != nil {
		return err
	}
	if err := s.runner.Cancel(c.Request().Context(), id); err != nil {
		return err
	}
	return s.apiGetRun(c)
}
