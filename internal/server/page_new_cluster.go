package server

import (
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/labstack/echo/v4"

	"makespanner/internal/cluster"
	"makespanner/internal/quantity"
	"makespanner/internal/runner"
	"makespanner/internal/sim"
	"makespanner/internal/store"
	"makespanner/internal/trace"
)

// Where a new run's cluster comes from. Until the user chooses, it is the
// rows, which are prefilled with the default if they can hold it.
const (
	sourceTyped   = "typed"
	sourceDefault = "default"    // the trace's own, each job's own, or the proposed
	sourceYARN    = "containers" // what YARN's schedulers propose
	sourceSaved   = "saved-"     // and its id
	sourceRun     = "run-"       // and the id of the run that is being cloned
)

// A clusterChoice is the cluster part of New run, and what it means for the trace.
type clusterChoice struct {
	Saved []store.Cluster
	// Cluster describes what is chosen, if that is valid. Origin is that of the
	// default, which Default describes.
	Cluster, Origin, Default string
	IsDefault                bool
	Loads                    []offeredLoad
	// Unschedulable of the Tasks could never start, for the first few Refusals.
	Tasks, Unschedulable int
	Refusals             []string

	nodes sim.Cluster // without groups if each job brings its own
}

type offeredLoad struct {
	Resource, Share string
	Overloaded      bool
}

// Typed says whether the cluster is that of the rows.
func (f *runForm) Typed() bool { return f.Source == "" || f.Source == sourceTyped }

// ClonedRun returns the id of the run whose cluster is chosen, if one's is.
func (f *runForm) ClonedRun() string {
	if id, isRun := strings.CutPrefix(f.Source, sourceRun); isRun {
		return id
	}
	return ""
}

// adoptCluster takes a run's cluster: into the rows, if they can hold all of it.
func (f *runForm) adoptCluster(run store.Run) {
	switch {
	case run.Spec.OnJobsClusters():
		f.Source = sourceDefault
	case cluster.Typable(run.Spec.Cluster):
		f.setGroups(run.Spec.Cluster)
	default:
		f.Source = fmt.Sprint(sourceRun, run.ID)
	}
}

// defaultCluster is the one that a run gets if it asks for none.
func (p *newRunPage) defaultCluster() (sim.Cluster, string) {
	c, origin := runner.DefaultCluster(p.parsed, p.Scope != "", p.Policies)
	if job, found := p.parsed.Workload.FindJob(strings.TrimSpace(p.Job)); found && origin == trace.ClusterOfJobs && p.Scope == scopeOneJob {
		c = *p.parsed.Workload.JobSpec(job).Cluster.Value
	}
	return c, origin
}

// suggestCluster prefills the rows, unless the user has typed in them.
func (p *newRunPage) suggestCluster() {
	if typed := p.groupsText(); typed != "" && typed != p.Suggested {
		return
	}
	usual, origin := p.defaultCluster()
	if origin == trace.ClusterOfJobs || !cluster.Typable(usual) {
		if usual = (sim.Cluster{}); p.Source == "" {
			p.Source = sourceDefault
		}
	}
	p.setGroups(usual)
	p.Suggested = p.groupsText()
}

// chooseCluster finds the cluster that the form asks for, or notes why not.
func (s *Server) chooseCluster(c echo.Context, p *newRunPage) (err error) {
	if p.Saved, err = s.store.Clusters(c.Request().Context()); err != nil {
		return err
	}
	usual, origin := p.defaultCluster()
	p.Default, p.Origin = cluster.Describe(usual), origin
	switch {
	case p.Typed():
		p.nodes, _ = p.typedCluster()
	case p.Source == sourceDefault:
		p.nodes = usual
	case p.Source == sourceYARN:
		p.nodes = cluster.ProposeForContainers(p.parsed.Workload, p.Scope != "")
	default:
		p.nodes, err = s.storedCluster(c, p.Source)
	}
	switch {
	case err != nil && problemOf(err).Status == http.StatusNotFound:
		p.Problems["cluster"], p.Source = "That cluster has been deleted. Choose another.", sourceTyped
	case err != nil:
		return err
	case p.Problems["cluster"] == "":
		p.Cluster, p.IsDefault = cluster.Describe(p.nodes), cluster.Equal(p.nodes, usual)
	}
	return nil
}

func (s *Server) storedCluster(c echo.Context, source string) (sim.Cluster, error) {
	if id, isRun := strings.CutPrefix(source, sourceRun); isRun {
		run, err := s.findRun(c, id)
		return run.Spec.Cluster, err
	}
	id, err := parseID("cluster", strings.TrimPrefix(source, sourceSaved))
	if err != nil {
		return sim.Cluster{}, err
	}
	saved, err := s.store.Cluster(c.Request().Context(), id)
	return saved.Cluster, err
}

// foresee works out how the transformed trace would fare on the chosen cluster.
func (p *newRunPage) foresee() {
	const shown = 3
	w := p.Transforms.workload
	if w == nil || len(p.nodes.Groups) == 0 {
		return
	}
	job, found := w.FindJob(strings.TrimSpace(p.Job))
	problem, err := sim.NewProblem(w, p.nodes)
	if err != nil || p.Scope == scopeOneJob && !found {
		return // starting the run says what is wrong
	}
	if p.Tasks = len(w.Tasks); p.Scope == scopeOneJob {
		p.Tasks = len(w.TasksOf(job))
	} else if p.Scope == "" {
		p.Loads = offeredLoads(cluster.OfferedLoad(w, p.nodes))
	}
	for _, refusal := range problem.Refusals() {
		tasks := slices.DeleteFunc(refusal.Tasks, func(task sim.TaskID) bool { return p.Scope == scopeOneJob && w.Tasks[task].Job != job })
		if p.Unschedulable += len(tasks); len(tasks) > 0 && len(p.Refusals) < shown {
			p.Refusals = append(p.Refusals, quantity.Count(int64(len(tasks)))+" × "+refusal.Reason)
		} else if len(tasks) > 0 {
			p.Refusals = append(p.Refusals[:shown], "and more, for other reasons")
		}
	}
}

func offeredLoads(shares map[string]float64) (loads []offeredLoad) {
	for _, name := range slices.Sorted(maps.Keys(shares)) {
		loads = append(loads, offeredLoad{resourceTitle(name), quantity.Percent(shares[name]), shares[name] > 1})
	}
	return loads
}

// saveTypedCluster names the rows of New run, and shows the form with that cluster chosen.
func (s *Server) saveTypedCluster(c echo.Context) error {
	values, err := c.FormParams()
	if err != nil {
		return echo.NewHTTPError(http.StatusBadRequest, "the form could not be read").SetInternal(err)
	}
	form := readRunForm(values)
	if typed, ok := form.typedCluster(); ok {
		saved, err := s.store.SaveCluster(c.Request().Context(), store.Cluster{Name: form.ClusterName, ClusterFile: trace.ClusterFile{Cluster: typed}})
		if err == nil {
			values.Set("cluster", sourceSaved+strconv.FormatInt(saved.ID, 10))
			values.Del("cluster-name")
			return c.Redirect(http.StatusSeeOther, s.url("/new")+"?"+values.Encode())
		} else if !form.noteField(err) {
			return err
		}
	}
	page, err := s.newRunPage(c, form)
	if err == nil && page.parsed != nil {
		err = s.chooseCluster(c, &page)
		page.foresee()
	}
	if err != nil {
		return err
	}
	c.Response().Header().Set("HX-Replace-Url", "false")
	return s.render(c, http.StatusUnprocessableEntity, "new", page)
}
