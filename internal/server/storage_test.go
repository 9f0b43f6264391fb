package server

import (
	"net/http"
	"strings"
	"testing"
)

func TestDeletingIsExplainedAndUndone(t *testing.T) {
	c := newPageClient(t, 0, queueTrace)
	for _, policy := range []string{"fcfs", "sjf"} {
		c.expect(c.send("POST /api/v1/runs", `{"trace": 1, "policy": "`+policy+`"}`), http.StatusOK)
	}
	c.expect(c.send("GET /delete?kind=trace&id=1", ""), http.StatusOK, "Delete trace trace.csv?", "<strong>2 runs</strong>", "stops 2 unfinished runs", "undo this until")
	c.expect(c.send("GET /delete?kind=run&id=1&id=2&id=9", ""), http.StatusOK, "Delete 2 runs of trace.csv?")
	c.expect(c.post("/delete", "kind=run&id=8&id=9"), http.StatusNotFound)
	for _, form := range []string{"kind=point&id=1", "kind=run", "kind=trace&id=1&id=2"} {
		c.expect(c.post("/delete", form), http.StatusBadRequest)
	}

	deleted := c.post("/delete", "kind=trace&id=1")
	c.expectRedirect(deleted, "/traces")
	cookie, _, _ := strings.Cut(deleted.Header().Get("Set-Cookie"), ";")
	next := c.send("GET /traces", "", "Cookie", cookie)
	c.expect(next, http.StatusOK, "Deleted trace trace.csv, with 2 runs.", `action="/deletions/1/restore"`)
	if cookies := next.Result().Cookies(); len(cookies) != 1 || cookies[0].MaxAge >= 0 {
		t.Errorf("the notice would be shown again: %v", cookies)
	}
	c.expect(c.send("GET /api/v1/runs/2", ""), http.StatusNotFound)
	c.expectMatches("/storage", `<h3>(.*)</h3>`, "trace trace.csv")
	c.expectRedirect(c.post("/deletions/1/restore", ""), "/traces/1")
	c.expect(c.post("/deletions/1/restore", ""), http.StatusNotFound, "restored already")
	c.expect(c.send("GET /api/v1/runs/2", ""), http.StatusOK, `"status":"queued"`)

	c.expectRedirect(c.post("/delete", "kind=run&id=1&back=/runs%3Fq%3Dfcfs"), "/runs?q=fcfs")
	c.expectRedirect(c.post("/delete", "kind=run&id=2&back=https://elsewhere.invalid//runs"), "/runs")
	c.expect(c.send("GET /deletions/2/purge", ""), http.StatusOK, "Delete run 1 of trace.csv for good?")
	c.expectRedirect(c.post("/deletions/2/purge", ""), "/storage")
	c.expectMatches("/storage", `<h3>(.*)</h3>`, "run 2 of trace.csv")
	c.expectRedirect(c.post("/deletions/purge", ""), "/storage")
	c.expectMatches("/storage", `<h3>(.*)</h3>`)
}

func TestDeletionsInTheAPI(t *testing.T) {
	c := newPageClient(t, 0, queueTrace) // of 48 bytes
	c.expect(c.send("GET /api/v1/storage", ""), http.StatusOK, `"traces":48,`, `"deleted":0,`, `{"id":1,"name":"trace.csv","runs":0,"bytes":48}`)
	c.expect(c.send("DELETE /api/v1/traces/1", ""), http.StatusNoContent)
	c.expect(c.send("DELETE /api/v1/traces/1", ""), http.StatusNotFound)
	c.expect(c.send("GET /api/v1/storage", ""), http.StatusOK, `"traces":0,`, `"deleted":48,`)
	c.expect(c.send("GET /api/v1/deletions", ""), http.StatusOK, `{"id":1,"kind":"trace","name":"trace.csv",`, `"bytes":48,`, `"ids":[1]`)
	for _, id := range []string{"0", "2", "all"} {
		c.expect(c.send("DELETE /api/v1/deletions/"+id, ""), http.StatusNotFound)
	}
	c.expect(c.send("DELETE /api/v1/deletions/", ""), http.StatusNotFound)
	c.expect(c.send("POST /api/v1/deletions/1/restore", ""), http.StatusOK, `"ids":[1]`)
	c.expect(c.send("GET /api/v1/traces/1", ""), http.StatusOK)
	c.expect(c.send("GET /api/v1/deletions", ""), http.StatusOK, `{"deletions":[]}`)
}
