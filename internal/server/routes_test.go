package server

import (
	"database/sql"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/labstack/echo/v4"
)

const labToken = "s3;cret-of-the-lab"

var routeParameter = regexp.MustCompile(`:\w+`)

// everyRoute returns a request line for each registered route, so that a new one is tested unasked.
func (c apiClient) everyRoute() (lines []string) {
	known := strings.NewReplacer(":file", "usage.svg", ":format", "csv", ":node", "n1", "*", "js/app.js")
	for _, route := range c.router.Routes() {
		if route.Method != echo.RouteNotFound {
			lines = append(lines, route.Method+" "+routeParameter.ReplaceAllString(known.Replace(route.Path), "1"))
		}
	}
	if len(lines) < 100 {
		c.t.Fatalf("found only the routes %q", lines)
	}
	return lines
}

func onlyReads(line string) bool {
	return strings.HasPrefix(line, "GET ") || strings.HasPrefix(line, "HEAD ")
}

// expectGuarded checks a reply's headers and, unless it is 0, its status.
func (c apiClient) expectGuarded(status int, line string, headers ...string) *httptest.ResponseRecorder {
	c.t.Helper()
	reply := c.send(line, "", headers...)
	if status != 0 && reply.Code != status {
		c.t.Errorf("%s with %q: got status %d, want %d", line, headers, reply.Code, status)
	}
	for name, want := range map[string]string{
		"X-Content-Type-Options": "nosniff", "Referrer-Policy": "same-origin", "Access-Control-Allow-Origin": "",
		"Cross-Origin-Resource-Policy": "same-origin", "Cross-Origin-Opener-Policy": "same-origin",
	} {
		if got := reply.Header().Get(name); got != want {
			c.t.Errorf("%s: %s is %q, want %q", line, name, got, want)
		}
	}
	policy := reply.Header().Get("Content-Security-Policy")
	if !strings.HasPrefix(policy, "default-src 'none';") || !strings.Contains(policy, "frame-ancestors 'none'") ||
		strings.Contains(policy, "unsafe-") && !strings.HasSuffix(policy, "; sandbox") {
		c.t.Errorf("%s has the policy %q", line, policy)
	}
	return reply
}

func TestEveryRouteRefusesStrangers(t *testing.T) {
	open, short, locked := newAPIClient(t, 0, ""), newAPIClient(t, 0, "abc"), newAPIClient(t, 0, labToken)
	for _, line := range open.everyRoute() {
		open.expectGuarded(421, line, "Host", "other.example")
		short.expectGuarded(421, line, "Host", "other.example", "Authorization", "Bearer abc")
		if strings.HasSuffix(line, " /healthz") {
			locked.expectGuarded(200, line)
			continue
		}
		open.expectGuarded(421, line, "X-Forwarded-For", "192.0.2.1")
		short.expectGuarded(401, line)
		locked.expectGuarded(401, line)
		locked.expectGuarded(401, line, "Host", "other.example")
		locked.expectGuarded(401, line+"?token=", "Authorization", "Bearer ")
		locked.expectGuarded(401, line+"?token=s3", "Authorization", "Bearer s3")
		if !onlyReads(line) {
			open.expectGuarded(403, line, "Sec-Fetch-Site", "cross-site")
			open.expectGuarded(403, line, "Sec-Fetch-Site", "same-site")
			open.expectGuarded(403, line, "Origin", "http://127.0.0.1:3000")
			locked.expectGuarded(403, line, "Origin", "null", "Authorization", "Bearer "+labToken)
		}
	}
}

// catalogue returns every row of every table.
func (c apiClient) catalogue() string {
	db, err := sql.Open("sqlite3", "file:"+filepath.Join(c.store.Dir(), "catalog.db")+"?mode=ro")
	if err != nil {
		c.t.Fatal(err)
	}
	defer db.Close()
	query := func(text string) (lines []string) {
		rows, err := db.QueryContext(c.t.Context(), text)
		if err != nil {
			c.t.Fatal(err)
		}
		defer rows.Close()
		columns, _ := rows.Columns()
		for rows.Next() {
			values, places := make([]any, len(columns)), make([]any, len(columns))
			for i := range values {
				places[i] = &values[i]
			}
			err = rows.Scan(places...)
			lines = append(lines, fmt.Sprint(values...))
		}
		if err != nil || rows.Err() != nil {
			c.t.Fatal(err, rows.Err())
		}
		return lines
	}
	var all []string
	for _, table := range query(`SELECT name FROM sqlite_schema WHERE type = 'table'`) {
		all = append(append(all, table), query("SELECT * FROM "+table)...)
	}
	return strings.Join(all, "\n")
}

func TestNoGETChangesAnythingOrShowsTheToken(t *testing.T) {
	c := hostileLab(t)
	c.send("GET /traces/1", "") // the trace's profile is kept once it is made
	var log strings.Builder
	c.token, c.log = labToken, slog.New(slog.NewTextHandler(&log, &slog.HandlerOptions{Level: slog.LevelDebug}))
	const query = "?runs=1,2&run=2&baseline=1&trace=1&policy=sjf&action=delete&tag=new&name=new&cluster-name=new"
	before := c.catalogue()
	check := func(line string) {
		reply := c.expectGuarded(0, line, "Authorization", "Bearer "+labToken)
		reply.Header().Del("Set-Cookie")
		if all := fmt.Sprint(reply.Header(), reply.Body, &log); reply.Code >= 500 || strings.Contains(all, "of-the-lab") {
			t.Errorf("%s has status %d, or shows the token: %.500s", line, reply.Code, all)
		}
	}
	const token = "token=s3%3Bcret-of-the-lab"
	for _, line := range c.everyRoute() {
		if onlyReads(line) {
			check(line + query)
			check(line + query + "&" + token)
		}
	}
	if after := c.catalogue(); after != before {
		t.Errorf("the catalogue was\n%s\nand is\n%s", before, after)
	}
	for _, line := range c.everyRoute() {
		if strings.HasPrefix(line, "POST ") {
			check(line + "?" + token)
		}
	}
}

func TestAProxyThatLeavesNoHeaderIsRefusedToo(t *testing.T) {
	request := httptest.NewRequestWithContext(t.Context(), http.MethodGet, "http://127.0.0.1:8080/", nil)
	request.ProtoMinor = 0
	c, reply := newAPIClient(t, 0, ""), httptest.NewRecorder()
	c.ServeHTTP(reply, request)
	c.expect(reply, 421, "--token")
}

func TestLoggingInUnderABasePath(t *testing.T) {
	c := newAPIClient(t, 0, labToken)
	c.basePath = "/lab/ms"
	login := c.send("GET /lab/ms//runs?a=1&token=s3%3Bcret-of-the-lab", "", "Host", "lab.example", "X-Forwarded-Proto", "https")
	c.expectRedirect(login, "/lab/ms/runs?a=1")
	cookie, attributes, _ := strings.Cut(login.Header().Get("Set-Cookie"), "; ")
	if want := "Path=/lab/ms/; Max-Age=2592000; HttpOnly; Secure; SameSite=Lax"; attributes != want {
		t.Errorf("the cookie has %q, want %q", attributes, want)
	}
	for line, status := range map[string]int{
		"GET /lab/ms/": 200, "GET /lab/ms": 307, "GET /lab/ms/?token=old": 303, "GET /lab/msx": 404, "GET /runs": 404, "GET /healthz": 200, "GET /lab/ms/healthz": 200,
	} {
		c.expectGuarded(status, line, "Host", "lab.example", "Cookie", cookie)
	}
	c.expect(c.send("GET /lab/ms/api/v1/runs/1", "", "Authorization", "Bearer "+labToken), 404, `{"error":`)
}

func TestDownloadsThatABrowserShowsHaveTheirOwnPolicies(t *testing.T) {
	c, _ := bundledExperiment(t)
	for path, want := range map[string]string{"/api/v1/charts/cpu.svg": "font-src data:;", "/compare.html": "style-src 'sha256-"} {
		if policy := c.expectGuarded(200, "GET "+path+"?runs=1").Header().Get("Content-Security-Policy"); !strings.Contains(policy, want) || !strings.Contains(policy, "; sandbox") {
			t.Errorf("%s has the policy %q", path, policy)
		}
	}
}
