package server

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"path"
	"slices"
	"strings"

	"github.com/labstack/echo/v4"

	"makespanner/internal/policy"
	"makespanner/internal/policy/yarn/queuefile"
	"makespanner/internal/spec"
	"makespanner/internal/store"
)

func (s *Server) configurationAPI(api *echo.Group) {
	api.GET("/configurations", s.apiListConfigurations)
	api.POST("/configurations", s.apiAddConfiguration)
	api.GET("/configurations/:id/file", s.sendConfiguration)
	api.DELETE("/configurations/:id", s.apiDelete(store.KindConfiguration))
	api.GET("/runs/:id/options/:option", s.sendOptionFile)
}

func (s *Server) apiListConfigurations(c echo.Context) error {
	saved, err := s.store.Configurations(c.Request().Context())
	if err != nil {
		return err
	}
	return c.JSON(http.StatusOK, echo.Map{"configurations": append([]store.Configuration{}, saved...)})
}

func (s *Server) apiAddConfiguration(c echo.Context) error {
	sent, err := receiveConfiguration(c)
	if err == nil {
		sent, err = s.store.KeepConfiguration(c.Request().Context(), sent)
	}
	if err != nil {
		return err
	}
	return c.JSON(http.StatusOK, sent)
}

// receiveConfiguration reads the fields file (or text), name and kind. XML says its own kind.
func receiveConfiguration(c echo.Context) (sent store.Configuration, err error) {
	header, err := c.FormFile("file")
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		return sent, err
	}
	sent = store.Configuration{Name: strings.TrimSpace(c.FormValue("name")), Kind: c.FormValue("kind"), Text: policy.StandardFile(c.FormValue("text"))}
	if err == nil {
		file, err := header.Open()
		if err != nil {
			return sent, err
		}
		defer file.Close()
		sent.Name = cmp.Or(sent.Name, strings.TrimSuffix(header.Filename, path.Ext(header.Filename)))
		if sent.Text, err = policy.ReadFile(file); err != nil {
			return sent, badField("file", "%w", err)
		}
	}
	if sent.Text == "" {
		return sent, badField("file", "choose a file that is not empty, or paste its text")
	}
	if sent.Kind == "" {
		if sent.Kind, err = queuefile.SchedulerOf(sent.Text); err != nil {
			return sent, badField("file", "%w", err)
		}
	}
	sent.Name = cmp.Or(sent.Name, sent.Kind)
	return sent, nil
}

func (s *Server) findConfiguration(c echo.Context, text string) (store.Configuration, error) {
	id, err := parseID("configuration", text)
	if err != nil {
		return store.Configuration{}, err
	}
	return s.store.Configuration(c.Request().Context(), id)
}

func (s *Server) sendConfiguration(c echo.Context) error {
	saved, err := s.findConfiguration(c, c.Param("id"))
	if err != nil {
		return err
	}
	return sendFile(c, saved.Kind, saved.Text)
}

func (s *Server) sendOptionFile(c echo.Context) error {
	run, err := s.findRun(c, c.Param("id"))
	if err != nil {
		return err
	}
	name := c.Param("option")
	kind, err := policy.Lookup(run.Spec.Policy)
	if err != nil || !kind.TakesFile(name) || run.Spec.Options[name] == "" {
		return refuse(http.StatusNotFound, "run %d has no file %q", run.ID, name)
	}
	return sendFile(c, kind.FileKind(name), run.Spec.Options[name])
}

// sendFile gives a scheduler's XML the name by which Hadoop knows it.
func sendFile(c echo.Context, fileKind, text string) error {
	name := fileKind + ".yaml"
	if policy.IsYARN(fileKind) {
		name = fileKind + "-scheduler.xml"
	}
	attach(c, name, echo.MIMETextPlainCharsetUTF8)
	return c.String(http.StatusOK, policy.StandardFile(text)+"\n")
}

// loadNamedFiles replaces the names of saved configurations among the options with their texts.
func (s *Server) loadNamedFiles(ctx context.Context, wanted spec.Spec) error {
	kind, unknown := policy.Lookup(wanted.Policy)
	for name, value := range wanted.Options {
		if value = strings.TrimSpace(value); unknown != nil || !kind.TakesFile(name) || value == "" {
			continue
		}
		saved, err := s.store.Configurations(ctx)
		if err != nil {
			return err
		}
		if i := slices.IndexFunc(saved, func(c store.Configuration) bool { return strings.EqualFold(c.Name, value) }); i >= 0 {
			wanted.Options[name] = saved[i].Text
		} else if !strings.ContainsAny(value, "<{[\n") {
			return badField("options", "no configuration is saved as %.60q; give %s the name of one, or the text of a file", value, name)
		}
	}
	return nil
}
