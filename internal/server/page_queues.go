package server

import (
	"errors"
	"net/http"

	"github.com/labstack/echo/v4"

	"makespanner/internal/policy"
	"makespanner/internal/policy/yarn/queuefile"
	"makespanner/internal/spec"
	"makespanner/internal/store"
)

const (
	queuesPath      = "/queues"
	queueEditorPath = queuesPath + "/edit"
)

func (s *Server) queuePages(e *echo.Echo) {
	e.GET(queuesPath, s.showConfigurations)
	e.POST(queuesPath, s.importConfiguration)
	e.GET(queueEditorPath, s.showQueueEditor)
	e.POST(queueEditorPath, s.editQueues)
}

type configurationsPage struct {
	Saved  []store.Configuration
	Traces []store.Trace
	// Sent is an import that was refused, for the Problem.
	Sent    store.Configuration
	Problem string
}

// Editable says that a configuration is a scheduler's XML.
func (configurationsPage) Editable(c store.Configuration) bool { return policy.IsYARN(c.Kind) }

func (s *Server) showConfigurations(c echo.Context) error {
	return s.renderConfigurations(c, http.StatusOK, configurationsPage{})
}

func (s *Server) renderConfigurations(c echo.Context, status int, page configurationsPage) (err error) {
	if page.Saved, err = s.store.Configurations(c.Request().Context()); err != nil {
		return err
	}
	if page.Traces, err = s.store.Traces(c.Request().Context()); err != nil {
		return err
	}
	return s.render(c, status, "configurations", page)
}

// importConfiguration saves a file and opens it. One that Hadoop would refuse is opened unsaved, to be mended.
func (s *Server) importConfiguration(c echo.Context) error {
	sent, err := receiveConfiguration(c)
	if wrong, ok := errors.AsType[*spec.FieldError](err); ok {
		sent.Text = c.FormValue("text")
		return s.renderConfigurations(c, http.StatusUnprocessableEntity, configurationsPage{Sent: sent, Problem: wrong.Err.Error()})
	} else if err != nil {
		return err
	}
	saved, err := s.store.KeepConfiguration(c.Request().Context(), sent)
	if _, refused := errors.AsType[*spec.FieldError](err); refused {
		e := &queueEditor{Action: s.url(queueEditorPath, "scheduler", sent.Kind), Scheduler: sent.Kind, Name: sent.Name, Text: sent.Text}
		return s.renderQueueEditor(c, http.StatusUnprocessableEntity, e)
	} else if err != nil {
		return err
	}
	return redirect(c, s.url(queueEditorPath, "saved", saved.ID))
}

// QueuesToChange returns the first of the runs that has queues to edit, if any has.
func (c comparison) QueuesToChange() *shownRun {
	for i, run := range c.Runs {
		if run.Spec.IsYARN() {
			return &c.Runs[i]
		}
	}
	return nil
}

// compareConfigurations adds a row for each property in which the runs' files differ.
func (c *comparison) compareConfigurations() {
	const shown = 15
	specs := make([]spec.Spec, len(c.Runs))
	for i, run := range c.Runs {
		specs[i] = run.Spec
	}
	for _, scheduler := range []string{queuefile.Capacity, queuefile.Fair} {
		files, places := spec.Configurations(specs, scheduler)
		differences := queuefile.Differences(files)
		for _, d := range differences[:min(len(differences), shown)] {
			row := settingRow{d.Name, make([]setting, len(c.Runs))}
			for i, value := range d.Values {
				row.Values[places[i]] = setting{d.Name, value, value}
			}
			c.Differing = append(c.Differing, row)
		}
		if more := len(differences) - shown; more > 0 {
			c.Differing = append(c.Differing, settingRow{"and " + counted(int64(more), "more difference"), make([]setting, len(c.Runs))})
		}
	}
}
