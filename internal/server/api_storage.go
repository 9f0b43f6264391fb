package server

import (
	"net/http"

	"github.com/labstack/echo/v4"

	"makespanner/internal/store"
)

func (s *Server) storageAPI(api *echo.Group) {
	api.GET("/storage", s.apiGetStorage)
	api.GET("/deletions", s.apiListDeletions)
	api.DELETE("/deletions", s.apiPurge)
	api.DELETE("/deletions/:id", s.apiPurge)
	api.POST("/deletions/:id/restore", s.apiRestore)
}

// apiDelete answers DELETE for a kind of thing.
func (s *Server) apiDelete(kind store.Kind) echo.HandlerFunc {
	return func(c echo.Context) error {
		id, err := parseID(string(kind), c.Param("id"))
		if err != nil {
			return err
		}
		if _, err := s.runner.Delete(c.Request().Context(), kind, id); err != nil {
			return err
		}
		return c.NoContent(http.StatusNoContent)
	}
}

func (s *Server) apiGetStorage(c echo.Context) error {
	use, err := s.store.DiskUse(c.Request().Context())
	if err != nil {
		return err
	}
	return c.JSON(http.StatusOK, use)
}

func (s *Server) apiListDeletions(c echo.Context) error {
	deletions, err := s.store.Deletions(c.Request().Context())
	if err != nil {
		return err
	}
	return c.JSON(http.StatusOK, echo.Map{"deletions": deletions})
}

func (s *Server) apiRestore(c echo.Context) error {
	restored, err := s.restore(c)
	if err != nil {
		return err
	}
	return c.JSON(http.StatusOK, restored)
}

func (s *Server) restore(c echo.Context) (store.Deletion, error) {
	id, err := parseID("deletion", c.Param("id"))
	if err != nil {
		return store.Deletion{}, err
	}
	return s.runner.Undo(c.Request().Context(), id)
}

func (s *Server) apiPurge(c echo.Context) error {
	if err := s.purge(c); err != nil {
		return err
	}
	return c.NoContent(http.StatusNoContent)
}

// purge deletes for good the deletion that the route names or, if it has no id, all.
func (s *Server) purge(c echo.Context) error {
	if len(c.ParamNames()) == 0 {
		return s.store.PurgeAll(c.Request().Context())
	}
	id, err := parseID("deletion", c.Param("id"))
	if err != nil {
		return err
	}
	return s.store.Purge(c.Request().Context(), id)
}
