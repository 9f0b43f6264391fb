package server

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/labstack/echo/v4"

	"makespanner/internal/store"
	"makespanner/internal/trace"
)

func (s *Server) mappingRoutes(e *echo.Echo) {
	e.GET("/reading", s.showReadingProgress)
	for _, page := range []string{"/uploads/:upload", "/traces/:id/reading"} {
		e.GET(page, s.showMapping)
		e.POST(page, s.actOnMapping)
	}
	e.GET("/mapping.yaml", s.sendMapping)
}

func uploadPath(id int64) string { return fmt.Sprint("/uploads/", id) }

// A mappingPage chooses how a file is read: by a mapping, or as a format.
type mappingPage struct {
	Path    string
	Upload  store.Upload
	Trace   *store.Trace  // that is being read another way, if any
	Sample  *trace.Sample // nil if the file is no table
	Mapping trace.Mapping
	Origin  string // of the mapping, until it is edited
	Saved   []savedMapping
	Name    string // to save it under
	Strict  bool

	Preview             *mappingPreview
	Problem, Done       string
	FormatProblem       string
	badField, badColumn string
}

type savedMapping struct {
	store.SavedMapping
	Fits     bool
	URL, Get string
}

// A mappingRow is a field of the form.
type mappingRow struct {
	trace.Field
	trace.Source
	Columns []string // to choose from
	Problem string
}

// Rows returns the fields that are shown at once, or else the others.
func (p *mappingPage) Rows(common bool) (rows []mappingRow) {
	fields := slices.Clone(trace.Fields)
	for _, name := range p.Mapping.Names() {
		if strings.HasPrefix(name, "res:") {
			fields = append(fields, trace.Field{Name: name})
		}
	}
	for _, field := range fields {
		row := mappingRow{Field: field, Source: p.Mapping.Source(field.Name), Columns: p.Sample.Columns}
		row.Column = p.Sample.Column(row.Column)
		if field.Name == p.badField || row.Column != "" && row.Column == p.badColumn {
			row.Problem = p.Problem
		}
		if field.Common == common {
			rows = append(rows, row)
		}
	}
	return rows
}

// HasUncommon reports whether any of the other fields is in use.
func (p *mappingPage) HasUncommon() bool {
	return slices.ContainsFunc(p.Rows(false), func(row mappingRow) bool { return row.Source != trace.Source{} })
}

// FieldsOf names the fields that a column fills.
func (p *mappingPage) FieldsOf(column string) string {
	return strings.Join(slices.DeleteFunc(p.Mapping.Names(), func(name string) bool {
		return p.Sample.Column(p.Mapping.Source(name).Column) != column
	}), ", ")
}

// Hours is how long an upload is kept.
func (*mappingPage) Hours() float64 { return store.UploadLifetime.Hours() }

// mappingOf reads the form's fields column.NAME, unit.NAME and value.NAME.
func mappingOf(form url.Values) (trace.Mapping, error) {
	m := trace.Mapping{}
	for key := range form {
		if _, name, found := strings.Cut(key, "."); found {
			source := trace.Source{Column: form.Get("column." + name), Unit: form.Get("unit." + name)}
			if source.Column == "" {
				source.Constant = strings.TrimSpace(form.Get("value." + name))
			}
			m[name] = source.String()
		}
	}
	return m.Normalize()
}

// mappingURL is the address whose query mappingOf reads as the mapping.
func (s *Server) mappingURL(path string, m trace.Mapping, pairs ...any) string {
	query := url.Values{"edited": {"true"}}
	for _, name := range m.Names() {
		source := m.Source(name)
		query.Set("column."+name, source.Column)
		query.Set("unit."+name, source.Unit)
		query.Set("value."+name, source.Constant)
	}
	return s.viewAt(path, query).With(pairs...)
}

func (s *Server) newMappingPage(c echo.Context) (*mappingPage, error) {
	ctx := c.Request().Context()
	p := &mappingPage{Name: strings.TrimSpace(c.FormValue("name")), Strict: c.FormValue("strict") != ""}
	if c.Param("upload") == "" {
		t, err := s.findTrace(c, c.Param("id"))
		if err != nil {
			return nil, err
		}
		p.Trace, p.Upload, p.Path = &t, t.File(), tracePath(t.ID)+"/reading"
	} else {
		id, err := parseID("upload", c.Param("upload"))
		if err == nil {
			p.Upload, err = s.store.Upload(ctx, id)
		}
		if p.Path = uploadPath(id); err != nil {
			return nil, err
		}
	}
	form, err := c.FormParams()
	if err == nil {
		p.Mapping, err = mappingOf(form)
	}
	if err == nil {
		p.Sample, err = s.runner.Sample(ctx, p.Upload)
	}
	return p, err
}

// offerMappings lists the saved mappings, those that fit first, and starts the
// form from the best that there is unless it has been edited.
func (s *Server) offerMappings(ctx context.Context, p *mappingPage, edited bool) error {
	saved, err := s.store.Mappings(ctx)
	var unfit []savedMapping
	for _, m := range saved {
		offer := savedMapping{m, p.Sample.Fits(m.Mapping), s.mappingURL(p.Path, m.Mapping, "name", m.Name), s.mappingURL("/mapping.yaml", m.Mapping)}
		if offer.Fits {
			// Column numbers fit any wide table, so the rows must read too.
			_, failure := p.Sample.Try(ctx, m.Mapping)
			offer.Fits = failure == nil
		}
		if offer.Fits {
			p.Saved = append(p.Saved, offer)
		} else {
			unfit = append(unfit, offer)
		}
	}
	switch {
	case edited:
	case p.Trace != nil && p.Trace.Reading.Mapping != nil:
		p.Mapping, p.Origin = p.Trace.Reading.Mapping, "This is the mapping that the trace was read with."
	case len(p.Saved) > 0:
		p.Mapping, p.Origin = p.Saved[0].Mapping, "Your saved mapping “"+p.Saved[0].Name+"” fits this table."
	default:
		p.Mapping, p.Origin = p.Sample.Suggested, "This is a guess from the titles and values. Check it, above all the units."
	}
	p.Saved = append(p.Saved, unfit...)
	return err
}

func (s *Server) showMapping(c echo.Context) error {
	p, err := s.newMappingPage(c)
	if err != nil {
		return err
	}
	return s.renderMapping(c, http.StatusOK, p)
}

func (s *Server) renderMapping(c echo.Context, status int, p *mappingPage) error {
	if ctx := c.Request().Context(); p.Sample != nil {
		if err := s.offerMappings(ctx, p, c.FormValue("edited") != ""); err != nil {
			return err
		}
		if read, err := p.Sample.Try(ctx, p.Mapping); err != nil {
			p.blame(err)
		} else {
			p.Preview = newMappingPreview(read)
		}
	}
	return s.render(c, status, "mapping", struct {
		*mappingPage
		Download, Suggestion string
	}{p, s.mappingURL("/mapping.yaml", p.Mapping), s.suggestionURL(p)})
}

func (s *Server) suggestionURL(p *mappingPage) string {
	if p.Sample == nil || maps.Equal(p.Mapping, p.Sample.Suggested) {
		return ""
	}
	return s.mappingURL(p.Path, p.Sample.Suggested)
}

// blame shows an error at the field that it is about.
func (p *mappingPage) blame(err error) {
	problem := problemOf(err)
	p.Problem, p.badColumn = problem.Message, problem.Column
	if fault, found := errors.AsType[*trace.FieldError](err); found {
		p.badField = fault.Field
	} else if p.Mapping.Source(problem.Column).Column == "" {
		p.badField = problem.Column // a constant goes by its field's name
	}
}

func (s *Server) actOnMapping(c echo.Context) error {
	const longestName = 100
	ctx := c.Request().Context()
	p, err := s.newMappingPage(c)
	if err != nil {
		return err
	}
	switch action := c.FormValue("action"); {
	case action == "discard":
		s.runner.Release(ctx, p.Upload)
		return redirect(c, s.url("/traces"))
	case action == "save" && (p.Name == "" || len(p.Name) > longestName):
		p.Done = fmt.Sprintf("Give the mapping a name of up to %d characters.", longestName)
	case action == "save":
		p.Done, err = "Saved as “"+p.Name+"”.", s.store.SaveMapping(ctx, store.SavedMapping{Name: p.Name, Mapping: p.Mapping})
	default:
		return s.readAsChosen(c, p, action == "format")
	}
	if err != nil {
		return err
	}
	return s.renderMapping(c, http.StatusOK, p)
}

func (s *Server) readAsChosen(c echo.Context, p *mappingPage, asFormat bool) error {
	options := trace.Options{Strict: p.Strict}
	if asFormat {
		options.Format = c.FormValue("format")
	} else {
		options.Mapping = p.Mapping
	}
	added, err := s.readUpload(c, p.Upload, options)
	if table, found := errors.AsType[*trace.UnknownTable](err); found {
		err = table.Unwrap() // its flags are for the command line
	}
	switch {
	case err == nil:
		s.runner.Release(c.Request().Context(), p.Upload)
		return redirect(c, s.url(tracePath(added.ID)))
	case problemOf(err).Status != http.StatusBadRequest:
		return err
	case asFormat:
		p.FormatProblem = problemOf(err).Message
	default:
		p.blame(err)
	}
	return s.renderMapping(c, http.StatusUnprocessableEntity, p)
}

func (s *Server) sendMapping(c echo.Context) error {
	m, err := mappingOf(c.QueryParams())
	if err != nil {
		return err
	}
	text, err := m.YAML()
	if err != nil {
		return err
	}
	c.Response().Header().Set(echo.HeaderContentDisposition, `attachment; filename="mapping.yaml"`)
	return c.Blob(http.StatusOK, "application/yaml", text)
}
