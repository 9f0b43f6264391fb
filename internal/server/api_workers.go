package server

import (
	"context"
	"errors"
	"maps"
	"net/http"
	"slices"
	"time"

	"github.com/labstack/echo/v4"

	"makespanner/internal/fleet"
	"makespanner/internal/runner"
	"makespanner/internal/store"
)

func (s *Server) workerRoutes(e *echo.Echo, api *echo.Group) {
	e.GET("/workers", s.showWorkers)
	e.POST("/workers/secret", s.confirmSecret)
	api.GET("/workers", s.apiWorkers)
	api.POST("/workers/secret", s.apiReplaceSecret)
}

// WatchMachine keeps a history of the server's own machine until the context ends.
func (s *Server) WatchMachine(ctx context.Context) { s.local.Watch(ctx) }

type workerReply struct {
	ID         string       `json:"id"`
	Name       string       `json:"name"`
	Local      bool         `json:"local"`
	State      fleet.State  `json:"state"`
	Refusal    string       `json:"refusal,omitempty"`
	Slots      int          `json:"slots"`
	Running    []workerRun  `json:"running"`
	Done       int          `json:"done"`
	LastMinute int          `json:"done_last_minute"`
	Fetched    int64        `json:"fetched_bytes"`
	Joined     time.Time    `json:"joined"`
	Heard      time.Time    `json:"heard"`
	Vitals     fleet.Vitals `json:"vitals"`
}

type workerRun struct {
	ID int64 `json:"run"`
	runner.Progress
}

func workerReplyOf(m fleet.Member) workerReply {
	reply := workerReply{
		ID: m.ID, Name: m.Name, Local: m.Local, State: m.State, Refusal: m.Refusal, Slots: m.Slots, Running: []workerRun{},
		Done: m.History.Done, LastMinute: m.History.LastMinute(time.Now()), Fetched: m.Fetched,
		Joined: m.Joined.UTC(), Heard: m.Heard.UTC(), Vitals: m.History.Latest,
	}
	for _, id := range slices.Sorted(maps.Keys(m.Running)) {
		reply.Running = append(reply.Running, workerRun{id, m.Running[id]})
	}
	return reply
}

// workerTotals counts the machines and slots of the workers that are working.
type workerTotals struct {
	Machines   int `json:"machines"`
	Slots      int `json:"slots"`
	Running    int `json:"running"`
	Queued     int `json:"queued"`
	LastMinute int `json:"done_last_minute"`
}

// members lists the server's own machine, and then the workers.
func (s *Server) members() []fleet.Member {
	members := []fleet.Member{s.local.Member()}
	if s.fleet != nil {
		members = append(members, s.fleet.Members()...)
	}
	return members
}

// machinesOf returns the history of each machine that has a working member, once.
func machinesOf(members []fleet.Member) (machines []*fleet.History) {
	seen := map[string]bool{}
	for i := range members {
		history := &members[i].History
		if machine := history.Latest.Machine; members[i].State == fleet.Working && !seen[machine] {
			seen[machine], machines = true, append(machines, history)
		}
	}
	return machines
}

func (s *Server) totalsOf(ctx context.Context, members []fleet.Member) (totals workerTotals, err error) {
	totals.Machines = len(machinesOf(members))
	for _, m := range members {
		totals.LastMinute += m.History.LastMinute(time.Now())
		if m.State == fleet.Working {
			totals.Slots, totals.Running = totals.Slots+m.Slots, totals.Running+len(m.Running)
		}
	}
	_, totals.Queued, err = s.store.Runs(ctx, store.RunQuery{Status: store.Queued, Page: store.Page{Limit: 1}})
	return totals, err
}

func (s *Server) apiWorkers(c echo.Context) error {
	members := s.members()
	totals, err := s.totalsOf(c.Request().Context(), members)
	if err != nil {
		return err
	}
	workers := make([]workerReply, len(members))
	for i, m := range members {
		workers[i] = workerReplyOf(m)
	}
	return c.JSON(http.StatusOK, map[string]any{"workers": workers, "totals": totals})
}

func (s *Server) replaceSecret() error {
	if s.fleet == nil {
		return refuse(http.StatusConflict, "there is no secret to replace, as the server was started without --accept-workers")
	}
	err := s.fleet.ReplaceSecret()
	if errors.Is(err, fleet.ErrExternal) {
		return refuse(http.StatusConflict, "%v", err)
	}
	return err
}

func (s *Server) apiReplaceSecret(c echo.Context) error {
	if err := s.replaceSecret(); err != nil {
		return err
	}
	return c.NoContent(http.StatusNoContent)
}
