package server

import (
	"bytes"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"html/template"
	"net/http"
	"regexp"
	"slices"
	"sync"

	"github.com/labstack/echo/v4"

	"makespanner/internal/chart"
	"makespanner/internal/figures"
	"makespanner/internal/store"
	"makespanner/web"
)

// An offlinePage is a comparison as one file that needs no server.
type offlinePage struct {
	comparePage
	Figures []json.RawMessage
	// NoDetail says why there are only charts of summaries, if that is so.
	NoDetail string
	offlineAssets
}

type offlineAssets struct {
	Style          template.CSS
	ImportMap      template.HTML // the whole element
	Policy         string        // which lets no request leave the file
	ECharts, Start template.URL
}

func (s *Server) sendOfflineComparison(c echo.Context) error {
	compared, err := s.comparePage(c)
	if err != nil {
		return err
	}
	if len(compared.Done) == 0 {
		return refuse(http.StatusConflict, "none of these runs has finished, so there is nothing to export")
	}
	page := offlinePage{comparePage: compared, offlineAssets: inlineAssets()}
	names := page.chartNames()
	runs, err := s.chartRuns(c, chart.Kind{Of: chart.Schedules})
	defer figures.Close(runs)
	if errors.Is(err, store.ErrNoResult) || errors.Is(err, store.ErrNoTrace) {
		page.NoDetail, names = err.Error(), []string{"metric", "makespan"}
		runs, err = s.chartRuns(c, chart.Kind{Of: chart.Summaries})
	}
	if err != nil {
		return err
	}
	for _, name := range names {
		kind, err := chart.Lookup(name)
		if err != nil {
			return err
		}
		figure, err := kind.Build(c.Request().Context(), chart.Request{Runs: runs, Metric: page.Charted()})
		var drawn bytes.Buffer
		if err == nil {
			err = figure.WriteJSON(&drawn)
		}
		if err != nil {
			return err
		}
		page.Figures = append(page.Figures, drawn.Bytes())
	}
	layout, err := template.New("offline.html").Funcs(formats).ParseFS(web.Templates, "templates/offline.html")
	var html bytes.Buffer
	if err == nil {
		err = layout.Execute(&html, page)
	}
	if err != nil {
		return fmt.Errorf("render the offline comparison: %w", err)
	}
	c.Response().Header().Set(echo.HeaderContentSecurityPolicy, page.Policy+isolated+" allow-scripts")
	attach(c, "comparison.html", echo.MIMETextHTMLCharsetUTF8)
	return c.HTMLBlob(http.StatusOK, html.Bytes())
}

// chartNames lists the charts of Compare.
func (p *offlinePage) chartNames() []string {
	if len(p.Timed) == 0 {
		return []string{"makespans", "metric"}
	}
	unneeded := map[string]bool{"gpu": !p.UsesGPUs(), "up": !p.Churns(), "fragmentation": !p.Applies("fragmentation"), "shares": !p.Applies("fairness")}
	all := []string{"metric", "makespan", "usage", "gpu", "up", "queue", "fragmentation", "shares", "wait", "jct", "slowdown", "gantt"}
	return slices.DeleteFunc(all, func(name string) bool { return unneeded[name] })
}

// hashSource names an inline script or style in a content security policy.
func hashSource(content []byte) string {
	sum := sha256.Sum256(content)
	return "'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
}

var relativeImport = regexp.MustCompile(`from "\./([\w-]+\.js)"`)

// inlineAssets turns the dashboard's own scripts into data URLs. Those cannot import
// by relative path, so they do it by name, through an import map.
var inlineAssets = sync.OnceValue(func() offlineAssets {
	dataURL := func(script []byte) template.URL {
		return template.URL("data:text/javascript;charset=utf-8;base64," + base64.StdEncoding.EncodeToString(script))
	}
	modules := map[string]template.URL{}
	for wanted := []string{"offline.js"}; len(wanted) > 0; wanted = wanted[1:] {
		if name := wanted[0]; modules[name] == "" {
			script := assets()["js/"+name].content
			modules[name] = dataURL(relativeImport.ReplaceAll(script, []byte(`from "$1"`)))
			for _, match := range relativeImport.FindAllSubmatch(script, -1) {
				wanted = append(wanted, string(match[1]))
			}
		}
	}
	imports, err := json.Marshal(map[string]any{"imports": modules})
	if err != nil {
		panic(err) // they are all strings
	}
	style := slices.Concat(assets()["css/base.css"].content, assets()["css/components.css"].content, assets()["css/chart.css"].content)
	return offlineAssets{
		Style:     template.CSS(style),
		ImportMap: template.HTML(`<script type="importmap">` + string(imports) + `</script>`),
		Policy:    "default-src 'none'; base-uri 'none'; form-action 'none'; style-src " + hashSource(style) + "; script-src data: " + hashSource(imports),
		ECharts:   dataURL(assets()["lib/echarts.min.js"].content),
		Start:     modules["offline.js"],
	}
})
