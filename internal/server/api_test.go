package server

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"log/slog"
	"mime/multipart"
	"net/http/httptest"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/xuri/excelize/v2"

	"makespanner/internal/runner"
	"makespanner/internal/store"
)

// On 4 cores under FCFS, job 7 runs from 0 to 10, and =b from 10 to 15.
const apiTrace = "job,task,submit,duration,cpu,memory\n7,t,0,10,3,50\n=b,t,2,5,2,25\n"

// An apiClient calls a server's handler directly.
type apiClient struct {
	*Server
	t *testing.T
}

func newAPIClient(t *testing.T, workers int, token string) apiClient {
	data, err := store.Open(t.Context(), t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	log := slog.New(slog.DiscardHandler)
	runs := runner.Start(data, runner.Config{Workers: workers, Log: log})
	t.Cleanup(func() { runs.Close(); data.Close() })
	return apiClient{New(Config{Store: data, Runner: runs, Log: log, Token: token}), t}
}

// send makes a request such as "GET /healthz". Headers are names and values in turn.
func (c apiClient) send(line, body string, headers ...string) *httptest.ResponseRecorder {
	method, target, _ := strings.Cut(line, " ")
	request := httptest.NewRequestWithContext(c.t.Context(), method, "http://127.0.0.1:8080"+target, strings.NewReader(body))
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	if host := request.Header.Get("Host"); host != "" {
		request.Host = host
	}
	reply := httptest.NewRecorder()
	c.ServeHTTP(reply, request)
	return reply
}

// expect checks a reply's status, and that its body has each of the parts.
func (c apiClient) expect(reply *httptest.ResponseRecorder, status int, parts ...string) {
	c.t.Helper()
	if reply.Code != status {
		c.t.Errorf("got status %d, want %d: %.500s", reply.Code, status, reply.Body)
	}
	for _, part := range parts {
		if !strings.Contains(reply.Body.String(), part) {
			c.t.Errorf("%s is missing from %.2000s", part, reply.Body)
		}
	}
}

func (c apiClient) upload(field, name, content string) *httptest.ResponseRecorder {
	var body strings.Builder
	form := multipart.NewWriter(&body)
	part, _ := form.CreateFormFile(field, name)
	_, _ = io.WriteString(part, content)
	form.Close()
	return c.send("POST /api/v1/traces", body.String(), "Content-Type", form.FormDataContentType())
}

// finish submits a run, and returns its record once it has ended.
func (c apiClient) finish(request string) *httptest.ResponseRecorder {
	c.t.Helper()
	reply := c.send("POST /api/v1/runs", request)
	for {
		var run runReply
		if err := json.Unmarshal(reply.Body.Bytes(), &run); err != nil || run.ID == 0 {
			c.t.Fatalf("got %s (%v)", reply.Body, err)
		}
		if !run.Status.Pending() {
			return reply
		}
		time.Sleep(time.Millisecond)
		reply = c.send(fmt.Sprint("GET /api/v1/runs/", run.ID), "")
	}
}

func TestAPIFromUploadToDownload(t *testing.T) {
	c := newAPIClient(t, 1, "")
	c.expect(c.upload("file", `my "log";.csv`, apiTrace), 200, `"id":1,`, `"format":"csv","jobs":2,"tasks":2,"instances":2,"edges":0,"skipped":0,"cpu_seconds":40`)
	c.expect(c.send("GET /api/v1/traces", ""), 200, `{"traces":[{"id":1,`)
	c.expect(c.send("GET /api/v1/policies", ""), 200, `"name":"tetris"`)
	const request = `{"trace": 1, "policy": "fcfs", "cluster": ["cpu=4,memory=100"]}`
	c.expect(c.finish(request), 200, `"status":"done"`, `"makespan":15,`, `"mean_wait":4,`)
	c.expect(c.send("POST /api/v1/runs", request), 200, `{"id":1,`, `"reused":true,"cluster_origin":"given"`)
	c.expect(c.send("GET /api/v1/traces/1", ""), 200, `"runs":1,`)

	usage := c.send("GET /api/v1/runs/1/usage.csv", "")
	c.expect(usage, 200, "time,CPU usage(%),Memory usage(%)\n0,0.00,0.00\n2,75.00,50.00\n10,75.00,50.00\n15,50.00,25.00\n")
	if got, want := usage.Header().Get("Content-Disposition"), "attachment; filename=my_log_-fcfs-1-usage.csv"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	c.expect(c.send("GET /api/v1/runs/1/schedule.csv", ""), 200, "\n7,t,0,n1,0,10,1,,finished\n'=b,t,0,n1,10,15,1,,finished\n")
	book, err := excelize.OpenReader(c.send("GET /api/v1/runs/1/usage.xlsx", "").Body)
	if err != nil {
		t.Fatal(err)
	}
	if cell, err := book.GetCellValue("resources usage", "B3"); cell != "75" {
		t.Errorf("B3 is %q (%v), want 75", cell, err)
	}
	if file, err := os.ReadFile(c.store.ResultPath(1)); err != nil || !bytes.Equal(c.send("GET /api/v1/runs/1/run.db", "").Body.Bytes(), file) {
		t.Errorf("run.db is not the result file (%v)", err)
	}
	c.expect(c.send("GET /api/v1/runs/1/jobs.csv", ""), 409, "each_job")
	c.expect(c.send("POST /api/v1/runs/1/cancel", ""), 200, `"status":"done"`)

	c.expect(c.send("DELETE /api/v1/runs/1", ""), 204)
	c.expect(c.send("GET /api/v1/runs/1", ""), 404, "run 1 does not exist")
	c.expect(c.send("DELETE /api/v1/traces/1", ""), 204)
	c.expect(c.send("GET /api/v1/traces", ""), 200, `{"traces":[]}`)
}

func TestAPIRunsJobsAlone(t *testing.T) {
	c := newAPIClient(t, 1, "")
	c.upload("file", "a.csv", apiTrace)
	c.expect(c.finish(`{"trace": "1", "policy": "sjf", "each_job": true}`), 200, `"makespan":7.5,`)
	c.expect(c.send("GET /api/v1/runs/1/jobs.csv", ""), 200, "\n7,sjf,1,1,0,0,0,0,,10,", "\n'=b,sjf,1,1,0,0,0,0,,5,")
	c.expect(c.send("GET /api/v1/runs/1/usage.csv", ""), 409, "jobs.csv")
	c.expect(c.finish(`{"trace": 1, "policy": "random", "job": 7, "seed": 5, "ties": "one-by-one", "overrun": "extend"}`),
		200, `"makespan":10,`, `"seed":5,"ties":"one-by-one","overrun":"extend","job":"7"`)
}

func TestAPIListsAndCancelsQueuedRuns(t *testing.T) {
	c := newAPIClient(t, 0, "")
	c.upload("file", "a.csv", apiTrace)
	c.expect(c.send("POST /api/v1/runs", `{"trace": 1, "policy": "fcfs"}`), 200, `"status":"queued"`, `"summary":null`, `"cluster_origin":"proposed"`)
	c.send("POST /api/v1/runs", `{"trace": 1, "policy": "sjf"}`)
	c.expect(c.send("GET /api/v1/runs/1/usage.csv", ""), 409, "queued")
	c.expect(c.send("POST /api/v1/runs/1/cancel", ""), 200, `"status":"cancelled"`)
	c.expect(c.send("POST /api/v1/runs/9/cancel", ""), 404)
	c.expect(c.send("GET /api/v1/runs?status=cancelled&trace=1", ""), 200, `[{"id":1,`, `"total":1`)
	c.expect(c.send("GET /api/v1/runs?limit=1&offset=1", ""), 200, `[{"id":1,`, `"total":2`)
	c.expect(c.send("GET /api/v1/runs?status=late", ""), 400, `"field":"status"`)
	c.expect(c.send("GET /api/v1/runs?limit=-1", ""), 400, `"field":"limit"`)
}

func TestAPINamesWhatIsWrong(t *testing.T) {
	c := newAPIClient(t, 0, "")
	c.expect(c.upload("file", "a.csv", "duration,cpu\n1,1\n-5,1\n"), 400, "a.csv: line 3", `"line":3`)
	c.expect(c.upload("file", "a.csv", ""), 400, "empty")
	c.expect(c.upload("trace", "a.csv", apiTrace), 400, `"field":"file"`)
	c.expect(c.send("POST /api/v1/traces", apiTrace), 400, `"field":"file"`)
	c.expect(c.send("POST /api/v1/traces", "--b\r\nContent-Disposition: form-data; name=file\r\n\r\n"+apiTrace,
		"Content-Type", "multipart/form-data; boundary=b"), 400, "cut short")
	c.expect(c.upload("file", "a.csv", apiTrace), 200, `"id":1,`)
	for _, wrong := range []string{
		`"trace": 2`, `"trace": "x"`, `"trace": null`, `"policy": "lifo"`, `"policy": 1`, `"polcy": "sjf"`,
		`"cluster": "cpu=4"`, `"cluster": ["cpu=many"]`, `"options": {"depth": 2}`, `"options": {"placement": []}`,
		`"seed": -1`, `"seed": 1.5`, `"ties": "never"`, `"overrun": "x"`, `"job": "c"`, `"each_job": "yes"`,
	} {
		field, _, _ := strings.Cut(wrong, ":")
		c.expect(c.send("POST /api/v1/runs", `{"trace": 1, "policy": "fcfs", `+wrong+`}`), 400, `"field":`+field)
	}
	c.expect(c.send("POST /api/v1/runs", `{"trace": 1,`), 400, "not JSON")
	c.expect(c.send("POST /api/v1/runs", `[]`), 400, "JSON object")
	c.expect(c.send("POST /api/v1/runs", strings.Repeat(" ", maxBody+1)), 413, "16 MiB")
	c.expect(c.send("GET /api/v1/runs/first", ""), 404, "not the id of a run")
	c.expect(c.send("GET /api/v1/nothing", ""), 404, `{"error":`)
}
