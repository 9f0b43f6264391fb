package server

import (
	"net/http"

	"github.com/labstack/echo/v4"

	"makespanner/internal/store"
)

const storagePath = "/storage"

func (s *Server) storagePages(e *echo.Echo) {
	e.GET(storagePath, s.showStorage)
	e.GET("/delete", s.confirmDelete)
	e.POST("/delete", s.deleteChosen)
	e.POST("/deletions/:id/restore", s.undoDeletion)
	for _, page := range []string{"/deletions/purge", "/deletions/:id/purge"} {
		e.GET(page, s.confirmPurge)
		e.POST(page, s.purgeChosen)
	}
}

type storagePage struct {
	listing
	Use       store.DiskUse
	Deletions []shownDeletion
}

// Days is how long a deletion can be undone.
func (storagePage) Days() float64 { return store.DeletionLifetime.Hours() / 24 }

func (s *Server) showStorage(c echo.Context) error {
	ctx, page := c.Request().Context(), storagePage{listing: s.listingOf(c, "", false)}
	deletions, err := s.store.Deletions(ctx)
	if err != nil {
		return err
	}
	if page.Total = len(deletions); page.pastEnd() {
		return redirect(c, page.lastPage())
	}
	for _, deletion := range deletions[page.offset():page.Last()] {
		page.Deletions = append(page.Deletions, showDeletion(deletion))
	}
	if page.Use, err = s.store.DiskUse(ctx); err != nil {
		return err
	}
	return s.render(c, http.StatusOK, "storage", page)
}

// confirmPurge answers with what the dialog shows, for the deletion that the route names or for all.
func (s *Server) confirmPurge(c echo.Context) error {
	deletions, err := s.store.Deletions(c.Request().Context())
	if err != nil {
		return err
	}
	page := struct {
		Action, Title string
		Runs          int
		Bytes         int64
	}{Action: s.viewOf(c).With(), Title: "everything on the list"}
	if len(c.ParamNames()) > 0 {
		id, err := parseID("deletion", c.Param("id"))
		if err != nil {
			return err
		}
		one, err := s.store.Deletion(c.Request().Context(), id)
		if err != nil {
			return err
		}
		deletions, page.Title = []store.Deletion{one}, showDeletion(one).Title()
	}
	for _, deletion := range deletions {
		page.Runs += deletion.Runs
		page.Bytes += deletion.Bytes
	}
	return s.render(c, http.StatusOK, "purge", page)
}

func (s *Server) purgeChosen(c echo.Context) error {
	if err := s.purge(c); err != nil {
		return err
	}
	return redirect(c, s.url(storagePath))
}

// A diskGauge is what the foot of every page says of the disk.
type diskGauge struct{ store.Disk }

// Full is the percentage that is not free.
func (g diskGauge) Full() int64 { return 100 - 100*g.Free/g.Size }

// gaugeDisk returns nil for a disk that does not tell its size.
func (s *Server) gaugeDisk(c echo.Context) *diskGauge {
	disk, err := s.store.Disk(c.Request().Context())
	if err != nil || disk.Size <= 0 {
		return nil
	}
	return &diskGauge{disk}
}
