package server

import (
	"archive/zip"
	"bytes"
	"encoding/csv"
	"encoding/json"
	"encoding/xml"
	"errors"
	"fmt"
	"html"
	"io"
	"io/fs"
	"maps"
	"mime"
	"net/http/httptest"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/labstack/echo/v4"
	"github.com/xuri/excelize/v2"
	"go.yaml.in/yaml/v4"

	"makespanner/internal/fleet"
)

// A hostile name means something in a spreadsheet, HTML, ECharts, LaTeX, Markdown, a header and a path.
const (
	hostileWord = `=cmd<x-y>"'</script>__f__{b}\evil$%&#^~[a](b)`
	hostileLine = hostileWord + `{a|b}/../`
	hostile     = hostileLine + "\r\n=cmd:\x01\uffff"
)

func asJSON(value any) string {
	text, _ := json.Marshal(value)
	return string(text)
}

// hostileLab returns a server with one of everything, under hostile names.
func hostileLab(t *testing.T) apiClient {
	c := newAPIClient(t, 1, "")
	var trace strings.Builder
	_ = csv.NewWriter(&trace).WriteAll([][]string{
		{"submit", "job", "task", "user", "queue", "label", "duration", "cpu", "memory"},
		{"0", hostile, hostile, hostile, hostileWord, hostileWord, "100", "2", "1024"},
		{"0", "plain", "t", "ann", "b", hostileWord, "10", "2", "1024"},
		{"0", "unfit" + hostile, "t", "ann", "b", hostile, "10", "2", "1024"},
	})
	c.expect(c.upload("file", strings.ReplaceAll(hostileWord, "/", "")[:17]+"{a|b}$.csv", trace.String()), 200)
	group := echo.Map{"cpu": 2, "memory": "4GiB", "labels": []string{hostileWord}, "rack": hostileLine}
	nodes := asJSON(echo.Map{"groups": []any{group, echo.Map{"cpu": 1, "memory": "4GiB", "names": []string{hostileWord}}}})
	c.expect(c.send("POST /api/v1/clusters", asJSON(echo.Map{"name": hostileLine, "yaml": nodes})), 200)
	c.expect(c.send("POST /api/v1/formulas", asJSON(echo.Map{"name": hostileWord, "score": "-task.cpu"})), 200)
	c.expect(c.post("/api/v1/configurations", url.Values{"name": {hostileLine}, "text": {`<allocations><queue name="b"/></allocations>`}}.Encode()), 200)
	for _, policy := range []string{`"fcfs"`, `"sjf"`, `"fair"`, `"expr", "options": {"score": "-task.cpu"}`, `"fcfs", "each_job": true`} {
		c.expect(c.finish(`{"trace": 1, "cluster": 1, "policy": `+policy+`}`), 200, `"status":"done"`)
	}
	c.expect(c.post("/runs", url.Values{"action": {"tag"}, "run": {"1"}, "tag": {hostileLine}}.Encode()), 303)
	record, _ := c.store.Trace(t.Context(), 1)
	c.expect(c.send("POST /api/v1/experiments", asJSON(echo.Map{
		"name": hostileLine, "traces": []any{echo.Map{"path": record.Name, "label": hostileLine}}, "clusters": []string{"cpu=2"},
		"policies": []any{echo.Map{"policy": "fcfs", "label": hostileLine}, "sjf"}, "seeds": 2,
	})), 200)
	c.await("GET /api/v1/experiments/1", `"pending":0`)
	return c
}

var (
	linkAttribute = regexp.MustCompile(`\s(href|src|action|formaction|hx-get|hx-post|data-(?:api|reader|progress))="([^"#][^"]*)"`)
	inlineCode    = regexp.MustCompile(`<[^<>]*\s(style|on[a-z]+|hx-on[^=]*)="|ZgotmplZ`)
	safeFileName  = regexp.MustCompile(`^[\pL\pN][\pL\pN._-]*$`)
)

// TestNamesStayTextAndLinksKeepTheBasePath follows every kind of link from the home page.
func TestNamesStayTextAndLinksKeepTheBasePath(t *testing.T) {
	c := hostileLab(t)
	c.basePath = "/lab"
	waiting := []string{"/", "/compare?runs=1,2,3,4", "/compare?runs=5", "/runs/3?tab=queues", "/runs/5?tab=jobs", "/differences?baseline=1&run=2",
		"/api/v1/runs/1/monitor/heatmap.svg", "/api/v1/runs/1/monitor/allocation.svg", "/runs?q=" + url.QueryEscape(hostile)}
	for i := range waiting {
		waiting[i] = c.basePath + waiting[i]
	}
	seen, named := map[string]bool{}, map[string]int{}
	for ; len(waiting) > 0; waiting = waiting[1:] {
		address, _ := url.Parse(waiting[0])
		query := address.Query()
		kind := fmt.Sprint(address.Path, query["tab"], query["by"], query["traces"], query["runs"], query.Has("job"), query.Has("clone"))
		if seen[kind] {
			continue
		}
		seen[kind] = true
		reply := c.send("GET "+address.RequestURI(), "")
		name, content := "page.html", reply.Body.String()
		if disposition := reply.Header().Get("Content-Disposition"); disposition != "" {
			_, parameters, _ := mime.ParseMediaType(disposition)
			if name = parameters["filename"]; !safeFileName.MatchString(name) {
				t.Errorf("%s is saved as %q", address, name)
			}
		} else if !strings.HasPrefix(reply.Header().Get("Content-Type"), "text/html") {
			name = ""
		}
		if reply.Code >= 400 {
			t.Errorf("%s has status %d: %.200s", address, reply.Code, content)
		}
		if err := checkText(name, content, named); err != nil {
			t.Errorf("%s: %v", address, err)
		}
		links := [][]string{{"", "href", reply.Header().Get("Location")}}
		if name == "page.html" {
			links = append(links, linkAttribute.FindAllStringSubmatch(content, -1)...)
		}
		for _, link := range links {
			switch target := html.UnescapeString(link[2]); {
			case target == "" || strings.HasPrefix(target, "?"):
			case !strings.HasPrefix(target, "/lab/") || strings.HasPrefix(target, "/lab/lab/"):
				t.Errorf("%s leads to %s", address, target)
			case link[1] == "src" && strings.Contains(target, ".json"): // a chart, whose downloads a script adds
				waiting = append(waiting, strings.Replace(target, ".json", ".svg", 1), strings.Replace(target, ".json", ".csv", 1))
			case slices.Contains([]string{"href", "src", "hx-get"}, link[1]):
				waiting = append(waiting, target)
			}
		}
	}
	for _, extension := range []string{".html", ".svg", ".csv", ".xlsx", ".tex", ".md", ".yaml"} {
		if named[extension] == 0 {
			t.Errorf("no %s file held a name; those that did are %v", extension, slices.Collect(maps.Keys(named)))
		}
	}
	t.Log(len(seen), named)
}

// checkText reads a file as its program would, and counts it if it holds a hostile name.
func checkText(name, content string, named map[string]int) (err error) {
	extension := path.Ext(name)
	if strings.Contains(content, "=cmd") {
		named[extension]++
	}
	forbid := func(pattern string) error {
		if found := regexp.MustCompile(`.{0,60}(` + pattern + `)`).FindString(content); found != "" {
			return fmt.Errorf("%s holds %q", name, found)
		}
		return nil
	}
	switch extension {
	case ".html":
		if strings.Contains(content, "<x-y") || strings.Contains(content, `"'&lt;`) || inlineCode.MatchString(content) {
			return forbid(`<x-y|"'&lt;|` + inlineCode.String())
		}
	case ".svg":
		for decoder := xml.NewDecoder(strings.NewReader(content)); err == nil; {
			_, err = decoder.Token()
		}
		if errors.Is(err, io.EOF) && !strings.Contains(content, "<x-y") {
			return nil
		}
	case ".tex":
		return forbid(`<x-y|\\evil|[^\\][$%&#]\\?[%&#^]|[^\\]_|[\^~]|\n=cmd:`)
	case ".md":
		return forbid(`[^\\]<x-y|[^\\]\\evil|a\|b|__f|\[a\]|\n=cmd:`)
	case ".yaml":
		return yaml.Unmarshal([]byte(content), new(any))
	case ".csv":
		rows, err := csv.NewReader(strings.NewReader(content)).ReadAll()
		for _, cell := range slices.Concat(rows...) {
			if _, notNumber := strconv.ParseFloat(cell, 64); notNumber != nil && strings.IndexAny(strings.TrimSpace(cell), "=+-@") == 0 {
				return fmt.Errorf("%s has the formula %q", name, cell)
			}
		}
		return err
	case ".xlsx":
		return checkWorkbook(content, named)
	case ".zip":
		archive, err := zip.NewReader(strings.NewReader(content), int64(len(content)))
		for i := 0; err == nil && i < len(archive.File); i++ {
			entry := archive.File[i].Name
			text, errRead := fs.ReadFile(archive, entry) // which refuses a name that leaves the archive
			if err = errors.Join(errRead, checkText(entry, string(text), named)); !safeFileName.MatchString(path.Base(entry)) {
				err = fmt.Errorf("the bundle has the entry %q", entry)
			}
		}
		return err
	}
	return err
}

func checkWorkbook(content string, named map[string]int) error {
	book, err := excelize.OpenReader(bytes.NewBufferString(content))
	if err != nil {
		return err
	}
	defer book.Close()
	rows, err := book.GetRows(book.GetSheetName(0))
	for y, row := range rows {
		for x, text := range row {
			cell, _ := excelize.CoordinatesToCellName(x+1, y+1)
			if formula, _ := book.GetCellFormula(book.GetSheetName(0), cell); formula != "" {
				return fmt.Errorf("%s has the formula %q", cell, formula)
			}
			named[".xlsx"] += strings.Count(text, "=cmd")
		}
	}
	return err
}

func TestAWorkersNamesStayText(t *testing.T) {
	c, worker := newAPIClient(t, 0, ""), fleet.Member{Name: hostile, State: fleet.Refused, Refusal: hostile}
	working := fleet.Member{Name: hostile, State: fleet.Working, Slots: 1}
	working.History.Add(time.Now(), fleet.Vitals{Host: hostile, Machine: hostile, Memory: 1 << 30})
	reply, named := httptest.NewRecorder(), map[string]int{}
	err := c.listWorkers(echo.New().NewContext(httptest.NewRequestWithContext(t.Context(), "GET", "/workers", nil), reply), []fleet.Member{worker, working})
	if err = errors.Join(err, checkText("workers.html", reply.Body.String(), named)); err != nil || named[".html"] == 0 {
		t.Errorf("got %v and %s", err, reply.Body)
	}
}
