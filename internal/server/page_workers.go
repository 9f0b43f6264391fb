package server

import (
	"encoding/json"
	"net/http"
	"slices"
	"strings"

	"github.com/labstack/echo/v4"

	"makespanner/internal/fleet"
	"makespanner/internal/monitor"
)

// mostRunsShown is how many of a worker's runs its row links to.
const mostRunsShown = 8

type workersPage struct {
	listing
	Totals  workerTotals
	Workers []workerReply
	// Readings is machineViews as JSON, for js/workers.js.
	Readings string
	// Broker is where workers connect, if they may. An external one has no JoinPath.
	Broker, JoinPath string
}

// FirstRuns are those that the worker's row shows, and OtherRuns counts the rest.
func (w workerReply) FirstRuns() []workerRun { return w.Running[:min(len(w.Running), mostRunsShown)] }
func (w workerReply) OtherRuns() int         { return max(len(w.Running)-mostRunsShown, 0) }

// machineViews are the node monitor's displays, of real machines.
type machineViews struct {
	Samples int            `json:"samples"` // that fill a graph
	Loads   []monitor.Load `json:"loads"`
	Memory  *monitor.Table `json:"memory"`
	Network *monitor.Table `json:"network"`
}

// viewsOf details the machines of the shown members, and sums those of all.
func viewsOf(shown, all []fleet.Member) machineViews {
	views := machineViews{Samples: fleet.HistorySamples, Loads: []monitor.Load{}}
	page := monitor.Page{To: len(machinesOf(shown))}
	var memories []monitor.Memory
	var traffic []monitor.Traffic
	for i, machine := range machinesOf(slices.Concat(shown, all)) {
		v := machine.Latest
		if i < page.To {
			views.Loads = append(views.Loads, machine.Load(v.Host))
		}
		used := float64(v.MemoryUsed) / (1 << 20)
		memories = append(memories, monitor.Memory{Name: v.Host, Total: float64(v.Memory) / (1 << 20), Allocated: used, Used: used})
		traffic = append(traffic, monitor.Traffic{
			Name: v.Host,
			In:   monitor.Flow{Bytes: float64(v.BytesIn), Transfers: v.PacketsIn},
			Out:  monitor.Flow{Bytes: float64(v.BytesOut), Transfers: v.PacketsOut},
		})
	}
	titles := map[string]string{"node": "Machine", "transfers-in": "Packets in", "transfers-out": "Packets out"}
	views.Memory, views.Network = monitor.MemoryTable(memories, page).Retitled(titles), monitor.NetworkTable(traffic, page).Retitled(titles)
	return views
}

func (s *Server) showWorkers(c echo.Context) error { return s.listWorkers(c, s.members()) }

func (s *Server) listWorkers(c echo.Context, all []fleet.Member) (err error) {
	page := workersPage{listing: s.listingOf(c, "", false)}
	words := strings.Fields(strings.ToLower(page.Search))
	found := slices.DeleteFunc(slices.Clone(all), func(m fleet.Member) bool {
		text := strings.ToLower(m.Name + " " + m.History.Latest.Host + " " + string(m.State))
		return slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(text, word) })
	})
	if page.Total = len(found); page.pastEnd() {
		return redirect(c, page.lastPage())
	}
	shown := found[page.offset():page.Last()]
	for _, m := range shown {
		page.Workers = append(page.Workers, workerReplyOf(m))
	}
	if page.Totals, err = s.totalsOf(c.Request().Context(), all); err != nil {
		return err
	}
	readings, err := json.Marshal(viewsOf(shown, all))
	if err != nil {
		return err
	}
	if page.Readings = string(readings); s.fleet != nil {
		page.Broker, page.JoinPath = s.fleet.Invitation()
	}
	return s.render(c, http.StatusOK, "workers", page)
}

func (s *Server) confirmSecret(c echo.Context) error {
	if err := s.replaceSecret(); err != nil {
		return err
	}
	return redirect(c, s.url("/workers", "secret", "replaced"))
}
