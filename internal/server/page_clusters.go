package server

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"slices"

	"github.com/labstack/echo/v4"

	"makespanner/internal/cluster"
	"makespanner/internal/quantity"
	"makespanner/internal/sim"
	"makespanner/internal/spec"
	"makespanner/internal/store"
	"makespanner/internal/trace"
)

func (s *Server) clusterPages(e *echo.Echo) {
	e.GET("/clusters", s.showClusters)
	e.POST(clusterImportPath, s.uploadCluster)
	e.GET("/clusters/:id", s.showCluster)
	e.POST("/clusters/:id/copy", s.copyCluster)
	for _, editor := range []string{"/clusters/new", "/clusters/:id/edit"} {
		e.GET(editor, s.showClusterEditor)
		e.POST(editor, s.saveCluster)
	}
	e.POST("/new/cluster", s.saveTypedCluster)
}

func clusterPath(id int64) string { return fmt.Sprint("/clusters/", id) }

type clustersPage struct {
	Clusters []store.Cluster
	// Name and Text are those of an import that was refused, and Problem says why.
	Name, Text, Problem string
}

// Formats lists what can be imported.
func (clustersPage) Formats() []*trace.ClusterFormat { return trace.ClusterFormats }

func (s *Server) showClusters(c echo.Context) error {
	return s.renderClusters(c, http.StatusOK, clustersPage{})
}

func (s *Server) renderClusters(c echo.Context, status int, page clustersPage) (err error) {
	if page.Clusters, err = s.store.Clusters(c.Request().Context()); err != nil {
		return err
	}
	return s.render(c, status, "clusters", page)
}

func (s *Server) uploadCluster(c echo.Context) error {
	saved, err := s.importCluster(c)
	if err == nil {
		return redirect(c, s.url(clusterPath(saved.ID)))
	}
	refusal := problemOf(err)
	if refusal.Status != http.StatusBadRequest {
		return err
	}
	page := clustersPage{Name: c.FormValue("name"), Text: c.FormValue("text"), Problem: refusal.Message}
	if wrong, ok := errors.AsType[*spec.FieldError](err); ok {
		page.Problem = wrong.Err.Error()
	}
	return s.renderClusters(c, http.StatusUnprocessableEntity, page)
}

// mostKinds is how many kinds of node a page shows.
const mostKinds = 64

type clusterPage struct {
	store.Cluster
	// Kinds has the most numerous first. It is empty if there are too many to show.
	Kinds       []sim.NodeGroup
	First, Last string // the names of those nodes, if they have any
}

// Node puts one node of a kind in words.
func (clusterPage) Node(kind sim.NodeGroup) string {
	return cluster.DescribeNode(sim.NodeGroup{Capacity: kind.Capacity, Speed: kind.Speed, IdleWatts: kind.IdleWatts, PeakWatts: kind.PeakWatts})
}

// Total returns the cluster's cores, MiB or GPUs.
func (p clusterPage) Total(resource string) float64 { return p.Facts.Totals[resource].Units() }

// Power gives the watts of the whole cluster, idle and at its peak, or "" if it has none.
func (p clusterPage) Power() string {
	var idle, peak float64
	for _, group := range p.Cluster.Cluster.Groups {
		idle += float64(group.Nodes) * group.IdleWatts.Units()
		peak += float64(group.Nodes) * group.PeakWatts.Units()
	}
	if peak == 0 {
		return ""
	}
	return quantity.Number(idle/1000) + "–" + quantity.Number(peak/1000) + " kW"
}

// LimitsMemory says whether every node's memory is limited.
func (p clusterPage) LimitsMemory() bool { return p.Cluster.Cluster.Total("memory") != sim.Unlimited }

func (s *Server) showCluster(c echo.Context) error {
	saved, err := s.findCluster(c, c.Param("id"))
	if err != nil {
		return err
	}
	page := clusterPage{Cluster: saved}
	if kinds, complete := cluster.Kinds(saved.Cluster, mostKinds); complete {
		slices.SortStableFunc(kinds, func(a, b sim.NodeGroup) int { return cmp.Compare(b.Nodes, a.Nodes) })
		page.Kinds = kinds
	}
	groups := saved.Cluster.Groups
	if first, last := groups[0].Names, groups[len(groups)-1].Names; len(first) > 0 && len(last) > 0 {
		page.First, page.Last = first[0], last[len(last)-1]
	}
	return s.render(c, http.StatusOK, "cluster", page)
}

func (s *Server) copyCluster(c echo.Context) error {
	saved, err := s.findCluster(c, c.Param("id"))
	if err != nil {
		return err
	}
	if saved, err = s.store.AddClusterLike(c.Request().Context(), saved); err != nil {
		return err
	}
	return redirect(c, s.url(clusterPath(saved.ID)+"/edit"))
}
