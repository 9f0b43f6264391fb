package server

import (
	"io"
	"mime/multipart"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"makespanner/internal/sharedtest"
)

// sendForm posts names and values in turn. A name with a dot is a file's.
func (c apiClient) sendForm(path string, fields ...string) *httptest.ResponseRecorder {
	var body strings.Builder
	form := multipart.NewWriter(&body)
	for i := 0; i < len(fields); i += 2 {
		if strings.Contains(fields[i], ".") {
			part, _ := form.CreateFormFile("file", fields[i])
			_, _ = io.WriteString(part, fields[i+1])
		} else {
			_ = form.WriteField(fields[i], fields[i+1])
		}
	}
	form.Close()
	return c.send("POST "+path, body.String(), "Content-Type", form.FormDataContentType())
}

func TestUploadOptions(t *testing.T) {
	const api, table, mapping = "/api/v1/traces", "name,elapsed,ncpus\na,3000,2\nb,,1\n", `{"duration": "elapsed:ms", "cpu": 3}`
	c := newAPIClient(t, 0, "")
	wantFiles := func(want int) {
		t.Helper()
		if files, _ := os.ReadDir(filepath.Join(c.store.Dir(), "uploads")); len(files) != want {
			t.Errorf("got %d files, want %d", len(files), want)
		}
	}
	c.expect(c.sendForm(api, "t.csv", table), http.StatusBadRequest, `"rows":[["a","3000","2"]`, `"duration":"elapsed:s"`)
	c.expect(c.sendForm(api, "t.csv", table, "mapping", mapping, "strict", "true"), http.StatusBadRequest, "no duration (line 3)")
	c.expect(c.sendForm(api, "t.csv", table, "mapping", "[1]"), http.StatusBadRequest, `"field":"mapping"`)
	c.expect(c.sendForm("/traces", "a.csv", apiTrace, "b.gz", "\x1f\x8b\x08"), http.StatusUnprocessableEntity, "truncated")
	wantFiles(0)

	c.expect(c.sendForm(api, "t.csv", table, "mapping", mapping), http.StatusOK, `"id":1,`, `"cpu_seconds":6,`)
	c.expect(c.sendForm(api, "strict", "1", "mapping", mapping, "t.csv", table), http.StatusBadRequest, "strict")
	c.expect(c.sendForm(api, "mapping", "duration: elapsed\ncpu: =1", "t.csv", table), http.StatusOK, `"id":2,`, `"cpu_seconds":3000,`)
	c.expect(c.send("POST /api/v1/runs", `{"trace": 2, "policy": "fcfs"}`), http.StatusOK, `"mapping":{"cpu":"=1","duration":"elapsed"}`)
	c.expect(c.send("DELETE "+api+"/1", ""), http.StatusNoContent)
	c.expect(c.send("DELETE /api/v1/deletions", ""), http.StatusNoContent)
	wantFiles(1)
	c.expect(c.send("DELETE "+api+"/2", ""), http.StatusNoContent)
	wantFiles(1)
	c.expect(c.send("DELETE /api/v1/deletions/2", ""), http.StatusNoContent)
	wantFiles(0)

	c.expect(c.sendForm(api, "b.csv", "job,duration,cpu\nx,1,1\n", "a.csv", "job,duration,cpu\ny,2,1\n"), http.StatusOK, `"a.csv and 1 more"`, `"jobs":2,`)
	wantFiles(1)
}

func TestJobsWithTheirOwnClustersAreOfferedAlone(t *testing.T) {
	archive, err := os.ReadFile(sharedtest.Path(t, "traces/psplib/j30.sm.tar.gz"))
	if err != nil {
		t.Fatal(err)
	}
	c := newPageClient(t, 0, string(archive))
	c.expectMatches("/new?trace=1", `name="scope"[^>]* value="(\w*)" checked`, "each")
	c.expectMatches("/new?trace=1&scope=", `name="scope"[^>]* value="(\w*)" checked`, "")
}
