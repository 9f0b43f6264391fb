package server

import (
	"bytes"
	"fmt"
	"html/template"
	"io/fs"
	"path"
	"strings"
	"sync"

	"github.com/labstack/echo/v4"

	"makespanner/web"
)

// pageRenderer draws a file of web/templates/pages, which defines "title" and
// "content", inside the layout.
type pageRenderer map[string]func() (*template.Template, error)

func (s *Server) newPageRenderer() pageRenderer {
	files, _ := fs.Glob(web.Templates, "templates/pages/*.html") // it fails only on a bad pattern
	addresses := template.FuncMap{"url": s.url, "asset": s.assetURL, "chart": s.chartURL, "tableLinks": tableLinks}
	pages := pageRenderer{}
	for _, file := range files {
		pages[strings.TrimSuffix(path.Base(file), ".html")] = sync.OnceValues(func() (*template.Template, error) {
			return template.New("layout.html").Funcs(formats).Funcs(addresses).
				ParseFS(web.Templates, "templates/layout.html", "templates/parts/*.html", file)
		})
	}
	return pages
}

// render answers with a page, which is sent only once it is whole.
func (s *Server) render(c echo.Context, status int, name string, page any) error {
	layout, err := s.pages[name]()
	var html bytes.Buffer
	if err == nil {
		err = layout.Execute(&html, map[string]any{"Name": name, "Page": page, "Undo": s.takeUndoNotice(c), "Disk": s.gaugeDisk(c)})
	}
	if err != nil {
		return fmt.Errorf("render page %s: %w", name, err)
	}
	return c.HTMLBlob(status, html.Bytes())
}
