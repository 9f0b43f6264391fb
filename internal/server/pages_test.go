package server

import (
	"net/http"
	"net/http/httptest"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// On 1 core, FCFS makes the jobs wait 0, 90 and 99 s, and SJF 10, 1 and 0 s.
const queueTrace = "job,duration,cpu\nlong,90,1\nmiddle,9,1\nshort,1,1\n"

func newPageClient(t *testing.T, workers int, trace string) apiClient {
	c := newAPIClient(t, workers, "")
	c.expect(c.upload("file", "trace.csv", trace), http.StatusOK)
	return c
}

func (c apiClient) post(path, form string) *httptest.ResponseRecorder {
	return c.send("POST "+path, form, "Content-Type", "application/x-www-form-urlencoded")
}

func (c apiClient) expectRedirect(reply *httptest.ResponseRecorder, want string) {
	c.t.Helper()
	if got, _ := url.QueryUnescape(reply.Header().Get("Location")); reply.Code != http.StatusSeeOther || got != want {
		c.t.Errorf("got status %d to %q, want a redirect to %q", reply.Code, got, want)
	}
}

func (c apiClient) expectMatches(path, pattern string, want ...string) {
	c.t.Helper()
	var got []string
	reply := c.send("GET "+path, "")
	for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(reply.Body.String(), -1) {
		got = append(got, match[1])
	}
	if reply.Code != http.StatusOK || !slices.Equal(got, want) {
		c.t.Errorf("%s has status %d and %q for %s, want %q", path, reply.Code, got, pattern, want)
	}
}

func TestPagesOfAnEmptyServer(t *testing.T) {
	c := newAPIClient(t, 0, "")
	for path, text := range map[string]string{
		"/": "try an example", "/traces": "no traces yet", "/new": "A run needs a trace",
		"/runs": "Nothing has run yet", "/compare": "nothing to compare", "/compare?runs=7": "run 7.",
	} {
		c.expect(c.send("GET "+path, ""), http.StatusOK, text)
	}
	for _, path := range []string{"/runs/7", "/traces/7", "/compare?runs=x", "/nowhere", "/static/nothing.js"} {
		c.expect(c.send("GET "+path, ""), http.StatusNotFound, `id="problem"`)
	}
}

func TestAssetsAreKeptOnlyByChecksum(t *testing.T) {
	c := newAPIClient(t, 0, "")
	address := regexp.MustCompile(`/static/css/base.css\?v=\w+`).FindString(c.send("GET /", "").Body.String())
	kept, bare := c.send("GET "+address, "").Header(), c.send("GET /static/css/base.css", "").Header()
	if !strings.Contains(kept.Get("Cache-Control"), "immutable") || bare.Get("Cache-Control") != "no-cache" {
		t.Errorf("got %q with the checksum and %q without", kept.Get("Cache-Control"), bare.Get("Cache-Control"))
	}
	c.expect(c.send("GET /static/css/base.css", "", "If-None-Match", bare.Get("ETag")), http.StatusNotModified)
}

func TestARejectedFormKeepsWhatWasTypedAndMarksTheField(t *testing.T) {
	const valid = "trace=1&nodes=2&cpu=4&memory=7GiB&policy=sjf&ties=one-by-one"
	tests := []struct{ name, change, field, message string }{
		{"cores in words", "cpu=many", "cpu", "is not a number"},
		{"a comma", "cpu=1,000", "cpu", "without commas"},
		{"no nodes", "nodes=0", "nodes", "at least 1"},
		{"negative GPUs", "gpu=-1", "gpu", "negative"},
		{"an unknown key", "other=colour=red", "other", "nknown key"},
		{"a negative seed", "seed=-4", "seed", "whole number"},
		{"an unknown job", "scope=job&job=nobody", "job", "has no job"},
		{"an unknown policy", "policy=sjf&policy=best", "policy", "no policy"},
		{"an unknown choice", "sjf.placement=anywhere", "sjf.placement", "is not one of"},
		{"a deleted trace", "trace=9", "trace", "has been deleted"},
	}
	marked := regexp.MustCompile(`name="([^"]+)"[^>]* aria-invalid="true"`)
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			c := newPageClient(t, 0, queueTrace)
			form, _ := url.ParseQuery(valid)
			change, _ := url.ParseQuery(tt.change)
			for name, values := range change {
				form[name] = values
			}
			reply := c.post("/new", form.Encode())
			c.expect(reply, http.StatusUnprocessableEntity, tt.message, `name="cpu" value="`+form.Get("cpu")+`"`,
				`name="memory" value="7GiB"`, `value="sjf" checked`, `value="one-by-one" selected`)
			if got := marked.FindStringSubmatch(reply.Body.String()); got == nil || got[1] != tt.field {
				t.Errorf("marked %q, want %s", got, tt.field)
			}
			c.expect(c.send("GET /runs", ""), http.StatusOK, "Nothing has run yet")
		})
	}
	c := newPageClient(t, 0, queueTrace)
	c.expect(c.post("/new", "trace=1&cpu=4"), http.StatusUnprocessableEntity, "Tick at least one policy")
}

func TestCloneRestoresTheForm(t *testing.T) {
	c := newPageClient(t, 0, queueTrace)
	c.expectRedirect(c.post("/new", "trace=1&nodes=2&cpu=4&label=b,+a&other=res%3Ax%3D3&nodes=&cpu=9&label=&other=&policy=random&policy=fcfs&seed=5&scope=job&job=long"), "/compare?runs=1,2")
	c.expectRedirect(c.post("/runs", "action=clone&run=2&run=1"), "/new?clone=1,2")
	c.expectMatches("/new?clone=1,2", `type="text" name="(?:job|nodes|cpu|label|other|seed)" value="([^"]+)"`, "long", "2", "4", "a, b", "res:x=3", "1", "9", "5")
	c.expectMatches("/new?clone=1,2", `value="(\w+)" checked`, "job", "fcfs", "random")
}

func TestCloneKeepsTheTrim(t *testing.T) {
	c := newPageClient(t, 0, queueTrace)
	c.expect(c.post("/new", "trace=1&cpu=1&policy=fcfs&warmup=100"), http.StatusUnprocessableEntity, "must be a share of the jobs")
	c.expectRedirect(c.post("/new", "trace=1&cpu=1&policy=fcfs&policy=sjf&warmup=0.25&tail=10%25"), "/compare?runs=1,2")
	c.expectMatches("/new?clone=1", `name="(?:warmup|tail)" value="([^"]+)"`, "25%", "10%")
	c.expect(c.send("POST /api/v1/runs", `{"trace": 1, "policy": "easy", "trim": {"tail_percent": 5}}`), http.StatusOK)
	c.expectMatches("/new?clone=3", `name="(?:warmup|tail)" value="([^"]+)"`, "0%", "5%")
}

func TestActionsOnRuns(t *testing.T) {
	const listed, statuses = `id="run-(\d+)"`, `class="badge (\w+)"`
	c := newPageClient(t, 0, queueTrace)
	c.post("/new", "trace=1&cpu=1&policy=fcfs&policy=sjf&policy=easy")
	c.expectMatches("/runs", listed, "3", "2", "1")
	c.expectMatches("/runs?sort=policy", listed, "3", "1", "2")
	c.expectRedirect(c.post("/runs", "action=compare&run=3&run=1"), "/compare?runs=1,3")

	c.expectRedirect(c.post("/runs?sort=id", "action=tag&tag=+paper+&run=1&run=2"), "/runs?sort=id")
	c.post("/runs?tag=other", "action=untag&tag=paper&run=2")
	c.expectMatches("/runs?tag=paper", listed, "1")
	c.expectMatches("/runs?q=PAPER", listed, "1")

	c.post("/runs", "action=cancel&run=1&run=3")
	c.expectMatches("/runs", statuses, "cancelled", "queued", "cancelled")
	c.expect(c.send("GET /runs/1", ""), http.StatusOK, "Run again")
	c.expectRedirect(c.post("/runs/1", "action=again&run=1"), "/runs/1")
	c.expect(c.send("GET /runs/1", ""), http.StatusOK, "It waits for a worker", `id="poll"`)
	c.expectMatches("/compare?runs=1,3", statuses, "queued", "cancelled")

	c.expect(c.post("/runs", "action=explode&run=1"), http.StatusBadRequest, "no action")
	c.expectRedirect(c.post("/delete", "kind=run&id=2"), "/runs")
	c.expectRedirect(c.post("/delete", "kind=run&id=2&id=3"), "/runs")
	c.expectMatches("/runs", listed, "1")
	c.expectRedirect(c.send("GET /runs?page=4", ""), "/runs?page=1")

	c.expect(c.send("GET /delete?kind=trace&id=1", ""), http.StatusOK, "<strong>1 run</strong>")
	c.expectRedirect(c.post("/delete", "kind=trace&id=1"), "/traces")
	c.expectMatches("/runs", listed)
}

func TestAFailedRunSaysWhy(t *testing.T) {
	c := newPageClient(t, 0, queueTrace)
	c.post("/new", "trace=1&cpu=1&policy=random&seed=3&random.placement=spread")
	if err := c.store.Fail(t.Context(), 1, "the disk <broke>"); err != nil {
		t.Fatal(err)
	}
	for _, path := range []string{"/runs/1?tab=jobs", "/compare?runs=1"} {
		c.expect(c.send("GET "+path, ""), http.StatusOK, "the disk &lt;broke&gt;", "Run again")
	}
	c.expect(c.send("GET /runs", ""), http.StatusOK, "failed", "placement spread · seed 3")
}

func TestTheTracePageNamesSkippedLines(t *testing.T) {
	const rest = " 4 -1 -1 4 10 -1 1 1 1 1 1 1 -1 -1\n"
	c := newPageClient(t, 0, "; MaxProcs: 16\n1 0 0 10"+rest+"2 0 0 -1"+rest)
	c.expect(c.send("GET /traces/1", ""), http.StatusOK, "<strong>1 ×</strong>", "line 3", "one pool of 16 cores")
}

func TestJobsAreSortedSearchedAndPaged(t *testing.T) {
	const names = `<th scope="row" class="clip" title="([^"]+)"`
	// The rows are jobs, and the 52nd is the last to start.
	c := newPageClient(t, 1, "duration,cpu\n"+strings.Repeat("1,1\n", pageSize+2))
	c.finish(`{"trace": 1, "policy": "fcfs", "cluster": ["cpu=1"]}`)
	c.expectMatches("/runs/1?tab=jobs&page=2", names, "51", "52")
	c.expectMatches("/runs/1?tab=jobs&page=2&sort=wait&order=desc", names, "2", "1")
	c.expectMatches("/runs/1?tab=jobs&q=47", names, "47")
}

func TestTextAndJSONHaveAnIconToo(t *testing.T) {
	c := newPageClient(t, 0, queueTrace)
	icon := c.send("GET /favicon.ico", "").Header().Get("Location")
	c.expect(c.send("GET "+icon, ""), http.StatusOK, "<svg")
}
