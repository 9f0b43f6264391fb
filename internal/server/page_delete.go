package server

import (
	"cmp"
	"fmt"
	"net/http"
	"net/url"
	"path"
	"slices"
	"strconv"
	"time"

	"github.com/labstack/echo/v4"

	"makespanner/internal/store"
)

// deletedCookie names a deletion to the next page, which offers to undo it.
const deletedCookie = "makespanner-deleted"

// homes are the pages on which the things of a kind are listed.
var homes = map[store.Kind]string{
	store.KindTrace: "/traces", store.KindRun: "/runs", store.KindExperiment: "/experiments",
	store.KindCluster: "/clusters", store.KindConfiguration: queuesPath,
}

// A shownLoss puts a loss in words.
type shownLoss struct {
	store.Loss
	IDs     []int64
	Expires time.Time
}

// Title names what is deleted: "run 3 of a.swf", "2 runs", "trace a.swf".
func (l shownLoss) Title() string {
	if l.Kind != store.KindRun {
		return fmt.Sprint(l.Kind, " ", cmp.Or(l.Name, fmt.Sprint(l.IDs[0])))
	}
	title := counted(int64(l.Runs), "run")
	if len(l.IDs) == 1 {
		title = fmt.Sprint("run ", l.IDs[0])
	}
	if l.Name != "" {
		title += " of " + l.Name
	}
	return title
}

// With counts what goes with it, or is "".
func (l shownLoss) With() string {
	switch {
	case l.Kind == store.KindRun || l.Runs == 0:
		return ""
	case l.Kind == store.KindExperiment && l.Traces > 0:
		return counted(int64(l.Runs), "run") + " and " + counted(int64(l.Traces), "generated trace")
	}
	return counted(int64(l.Runs), "run")
}

// Until is when it is gone for good.
func (l shownLoss) Until() string { return l.Expires.Local().Format("2 Jan, 15:04 MST") }

// A shownDeletion is a loss that has happened.
type shownDeletion struct {
	shownLoss
	ID      int64
	Deleted time.Time
}

func showDeletion(d store.Deletion) shownDeletion {
	return shownDeletion{shownLoss{d.Loss, d.IDs, d.Expires}, d.ID, d.Deleted}
}

// chosenThings reads a kind and its ids.
func chosenThings(c echo.Context) (kind store.Kind, ids []int64, err error) {
	form, err := c.FormParams()
	if err != nil {
		return "", nil, err
	}
	if kind = store.Kind(form.Get("kind")); !slices.Contains(store.Kinds, kind) {
		return "", nil, badField("kind", "%q is not a kind of thing that can be deleted", kind)
	}
	if count := len(form["id"]); count == 0 || count > 1 && kind != store.KindRun {
		return "", nil, badField("id", "choose a %s to delete", kind)
	}
	for _, text := range form["id"] {
		id, err := parseID(string(kind), text)
		if err != nil {
			return "", nil, err
		}
		ids = append(ids, id)
	}
	return kind, ids, nil
}

// confirmDelete answers with what the dialog shows.
func (s *Server) confirmDelete(c echo.Context) error {
	kind, ids, err := chosenThings(c)
	if err != nil {
		return err
	}
	loss, err := s.store.LossOf(c.Request().Context(), kind, ids...)
	if err != nil {
		return err
	}
	return s.render(c, http.StatusOK, "delete", struct {
		shownLoss
		Back string
	}{shownLoss{loss, ids, time.Now().Add(store.DeletionLifetime)}, c.QueryParam("back")})
}

func (s *Server) deleteChosen(c echo.Context) error {
	kind, ids, err := chosenThings(c)
	if err != nil {
		return err
	}
	deletion, err := s.runner.Delete(c.Request().Context(), kind, ids...)
	if err != nil {
		return err
	}
	s.setDeletedCookie(c, strconv.FormatInt(deletion.ID, 10), 60)
	return s.goBack(c, homes[kind])
}

func (s *Server) setDeletedCookie(c echo.Context, value string, seconds int) {
	c.SetCookie(&http.Cookie{Name: deletedCookie, Value: value, Path: s.url("/"), MaxAge: seconds, HttpOnly: true, SameSite: http.SameSiteStrictMode})
}

// An undoNotice offers to undo a deletion. Back is the page to stay on, if any.
type undoNotice struct {
	shownDeletion
	Back string
}

// takeUndoNotice returns the notice of what this browser has just deleted, once, or else nil.
func (s *Server) takeUndoNotice(c echo.Context) *undoNotice {
	cookie, err := c.Cookie(deletedCookie)
	if err != nil || c.Request().Header.Get("HX-Request") != "" {
		return nil
	}
	s.setDeletedCookie(c, "", -1)
	id, _ := strconv.ParseInt(cookie.Value, 10, 64) // anything else is not found
	deletion, err := s.store.Deletion(c.Request().Context(), id)
	if err != nil {
		return nil
	}
	notice := &undoNotice{shownDeletion: showDeletion(deletion)}
	if deletion.Kind == store.KindRun && len(deletion.IDs) > 1 || deletion.Kind == store.KindMapping {
		notice.Back = s.viewOf(c).With()
	}
	return notice
}

// undoDeletion restores things, and opens them if they have a page.
func (s *Server) undoDeletion(c echo.Context) error {
	restored, err := s.restore(c)
	if err != nil {
		return err
	}
	page := homes[restored.Kind]
	if page != "" && page != queuesPath && len(restored.IDs) == 1 {
		page = fmt.Sprint(page, "/", restored.IDs[0])
	}
	return s.goBack(c, page)
}

// goBack redirects to the form's "back", which stays within this site; else to the page; else to Storage.
func (s *Server) goBack(c echo.Context, page string) error {
	back, err := url.Parse(c.FormValue("back"))
	if err != nil || back.Path == "" {
		return redirect(c, s.url(cmp.Or(page, storagePath)))
	}
	return redirect(c, (&url.URL{Path: path.Clean("/" + back.Path), RawQuery: back.Query().Encode()}).String())
}
