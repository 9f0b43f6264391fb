package server

import (
	"bytes"
	"fmt"
	"net/http"
	"os"
	"testing"
)

// spoil rewrites a run's result file, or removes it if change gives nil.
func (c apiClient) spoil(id int64, change func([]byte) []byte) {
	path := c.store.ResultPath(id)
	content, err := os.ReadFile(path)
	if content = change(content); err == nil && content == nil {
		err = os.Remove(path)
	} else if err == nil {
		err = os.WriteFile(path, content, 0o600)
	}
	if err != nil {
		c.t.Fatal(err)
	}
}

func TestADamagedResultHarmsOnlyItsRun(t *testing.T) {
	c := newPageClient(t, 1, queueTrace)
	for _, policy := range []string{"fcfs", "sjf"} {
		c.finish(fmt.Sprintf(`{"trace": 1, "policy": %q, "cluster": ["cpu=1"]}`, policy))
	}
	c.expect(c.send("POST /api/v1/experiments", `{traces: [trace.csv], policies: [fcfs, sjf], clusters: ["cpu=1"]}`), http.StatusOK, `"pending":0`)
	schedule := c.send("GET /api/v1/runs/1/schedule.csv", "").Body.String()

	for name, change := range map[string]func([]byte) []byte{
		"missing":          func([]byte) []byte { return nil },
		"empty":            func(file []byte) []byte { return file[:0] },
		"truncated":        func(file []byte) []byte { return file[:len(file)/2] },
		"garbage":          func(file []byte) []byte { return bytes.Repeat([]byte("garbage!"), len(file)/8) },
		"zeroed":           func(file []byte) []byte { clear(file[len(file)/2:][:4096]); return file },
		"one name changed": func(file []byte) []byte { return bytes.Replace(file, []byte("middle"), []byte("muddle"), 1) },
	} {
		t.Run(name, func(t *testing.T) {
			c := apiClient{c.Server, t}
			c.spoil(1, change)
			for _, tab := range []string{"", "timeline", "jobs", "why", "nodes"} {
				c.expect(c.send("GET /runs/1?tab="+tab, ""), http.StatusOK, "is damaged or missing", "Run it again", "Mean wait")
			}
			for _, path := range []string{"runs/1/run.db", "runs/1/usage.csv", "runs/1/why", "runs/1/nodes", "charts/gantt.json?runs=1"} {
				c.expect(c.send("GET /api/v1/"+path, ""), http.StatusConflict, "damaged or missing")
			}
			for _, runs := range []string{"1,2", "2,1"} {
				c.expect(c.send("GET /compare?runs="+runs, ""), http.StatusOK, `id="damaged-1"`, `id="gantt"`)
				c.expect(c.send("GET /api/v1/charts/usage.csv?runs="+runs, ""), http.StatusOK, "SJF")
			}
			for _, path := range []string{"/runs", "/runs/2?tab=jobs", "/compare.html?runs=1,2", "/experiments/1", "/experiments/1?by=size", "/api/v1/experiments/1/bundle.zip"} {
				c.expect(c.send("GET "+path, ""), http.StatusOK)
			}
			c.expect(c.send("GET /api/v1/runs/1", ""), http.StatusOK, `"damaged":true`, `"mean_wait":63,`)

			switch name {
			case "missing":
				c.expectRedirect(c.post("/runs/1", "run=1&action=again"), "/runs/1")
			case "empty":
				c.expect(c.send("POST /api/v1/runs", `{"trace": 1, "policy": "fcfs", "cluster": ["cpu=1"]}`), http.StatusOK, `{"id":1,`, `"reused":false`)
			default:
				c.expect(c.send("POST /api/v1/runs/1/again", ""), http.StatusOK, `{"id":1,`)
			}
			c.await("GET /api/v1/runs/1", `"status":"done"`)
			c.expect(c.send("GET /api/v1/runs/1/schedule.csv", ""), http.StatusOK, schedule)
		})
	}
}

func TestFiguresThatCannotBeHadAgainAreKept(t *testing.T) {
	c := newPageClient(t, 1, queueTrace)
	c.finish(`{"trace": 1, "policy": "fcfs", "cluster": ["cpu=1"]}`)
	c.spoil(1, func([]byte) []byte { return nil })
	record, err := c.store.Trace(t.Context(), 1)
	if err != nil || os.WriteFile(c.store.UploadPath(record.File()), []byte(apiTrace), 0o600) != nil {
		t.Fatal(err)
	}
	c.expect(c.send("POST /api/v1/runs/1/again", ""), http.StatusConflict, "upload trace.csv again")
	c.expect(c.send("GET /api/v1/runs/1", ""), http.StatusOK, `"mean_wait":63,`)
	c.expect(c.upload("file", "trace.csv", queueTrace), http.StatusOK)
	c.expect(c.send("POST /api/v1/runs/1/again", ""), http.StatusOK)
}

func TestRunsOfEachJobAloneAreComparedDespiteDamage(t *testing.T) {
	c := newPageClient(t, 1, queueTrace)
	c.expect(c.send("POST /api/v1/experiments", `{traces: [trace.csv], policies: [fcfs, sjf, easy], clusters: ["cpu=1"], each_job: true}`), http.StatusOK)
	c.await("GET /api/v1/experiments/1", `"pending":0`)
	c.spoil(1, func(file []byte) []byte { return file[:100] })
	for _, path := range []string{"/runs/1?tab=jobs", "/compare?runs=1,2,3", "/compare?runs=2,1", "/compare.html?runs=2,1", "/experiments/1", "/api/v1/charts/makespans.json?runs=1,2"} {
		c.expect(c.send("GET "+path, ""), http.StatusOK)
	}
}

func TestAnUploadedScheduleIsMendedByUploadingItAgain(t *testing.T) {
	c := newPageClient(t, 1, queueTrace)
	c.finish(`{"trace": 1, "policy": "sjf", "cluster": ["cpu=1"]}`)
	schedule := c.send("GET /api/v1/runs/1/schedule.csv", "").Body.String()
	add := func() {
		c.expect(c.sendForm("/api/v1/schedules", "trace", "1", "cluster", "cpu=1", "file", schedule), http.StatusOK, `{"id":2,`)
	}
	add()
	c.spoil(2, func([]byte) []byte { return nil })
	c.expect(c.send("GET /runs/2", ""), http.StatusOK, "Upload it again")
	c.expect(c.send("POST /api/v1/runs/2/again", ""), http.StatusConflict, "upload its file again")
	add()
	c.expect(c.send("GET /api/v1/runs/2/schedule.csv", ""), http.StatusOK, schedule)
}
