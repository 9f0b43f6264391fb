package server

import (
	"context"
	"io"
	"net/http"
	"time"

	"github.com/labstack/echo/v4"

	"makespanner/internal/experiment"
	"makespanner/internal/store"
)

func (s *Server) experimentAPI(api *echo.Group) {
	api.GET("/experiments", s.apiListExperiments)
	api.POST("/experiments", s.apiSweep)
	api.PUT("/experiments/:id", s.apiSweep)
	api.GET("/experiments/:id", s.apiOnExperiment(nil))
	api.POST("/experiments/:id/cancel", s.apiOnExperiment(s.runner.CancelExperiment))
	api.POST("/experiments/:id/retry", s.apiOnExperiment(s.runner.RetryExperiment))
	api.GET("/experiments/:id/results", s.apiExperimentResults)
	api.GET("/experiments/:id/experiment.yaml", s.sendExperimentFile)
	api.DELETE("/experiments/:id", s.apiDelete(store.KindExperiment))
}

type experimentReply struct {
	ID         int64                 `json:"id"`
	Created    time.Time             `json:"created"`
	Runs       store.Counts          `json:"runs"`
	Pending    int                   `json:"pending"`
	Definition experiment.Definition `json:"definition"`
}

func (s *Server) describeExperiment(ctx context.Context, e store.Experiment) (experimentReply, error) {
	counts, err := s.store.ExperimentCounts(ctx, e.ID)
	return experimentReply{e.ID, e.Created, counts, counts.Pending(), e.Definition}, err
}

func (s *Server) describeExperiments(ctx context.Context) ([]experimentReply, error) {
	experiments, err := s.store.Experiments(ctx)
	replies := make([]experimentReply, len(experiments))
	for i, e := range experiments {
		if replies[i], err = s.describeExperiment(ctx, e); err != nil {
			break
		}
	}
	return replies, err
}

func (s *Server) sendExperiment(c echo.Context, id int64) error {
	found, err := s.store.Experiment(c.Request().Context(), id)
	if err != nil {
		return err
	}
	reply, err := s.describeExperiment(c.Request().Context(), found)
	if err != nil {
		return err
	}
	return c.JSON(http.StatusOK, reply)
}

func (s *Server) apiListExperiments(c echo.Context) error {
	replies, err := s.describeExperiments(c.Request().Context())
	if err != nil {
		return err
	}
	return c.JSON(http.StatusOK, map[string]any{"experiments": replies})
}

// sweep starts an experiment on the catalogue's inputs or, with an id, extends that one.
func (s *Server) sweep(ctx context.Context, id int64, d *experiment.Definition) (int64, error) {
	inputs, err := s.runner.Catalogue(ctx)
	if err != nil {
		return 0, err
	}
	return s.runner.Sweep(ctx, id, d, inputs)
}

// editedExperiment returns the experiment of the path, or a zero one if the path has none.
func (s *Server) editedExperiment(c echo.Context) (store.Experiment, error) {
	if c.Param("id") == "" {
		return store.Experiment{}, nil
	}
	page, err := s.experimentPage(c, c.Param("id"))
	if err == nil && page.IsAnswer() {
		err = refuse(http.StatusConflict, "this experiment answers a question, which extending it would lose; ask the question anew")
	}
	return page.Experiment, err
}

func (s *Server) apiSweep(c echo.Context) error {
	edited, err := s.editedExperiment(c)
	if err != nil {
		return err
	}
	text, err := io.ReadAll(c.Request().Body)
	if err != nil {
		return err
	}
	d, err := experiment.Parse(text)
	if err != nil {
		return err
	}
	id, err := s.sweep(c.Request().Context(), edited.ID, d)
	if err != nil {
		return err
	}
	return s.sendExperiment(c, id)
}

// apiOnExperiment answers with the experiment, after the action if there is one.
func (s *Server) apiOnExperiment(action func(context.Context, int64) error) echo.HandlerFunc {
	return func(c echo.Context) error {
		id, err := parseID("sweep", c.Param("id"))
		if err == nil && action != nil {
			err = action(c.Request().Context(), id)
		}
		if err != nil {
			return err
		}
		return s.sendExperiment(c, id)
	}
}

func (s *Server) apiExperimentResults(c echo.Context) error {
	page, err := s.experimentPage(c, c.Param("id"))
	if err != nil {
		return err
	}
	return c.JSON(http.StatusOK, map[string]any{"results": page.Results})
}
