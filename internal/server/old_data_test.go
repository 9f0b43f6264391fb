package server

import (
	"archive/zip"
	"fmt"
	"log/slog"
	"net/http"
	"os"
	"testing"

	"makespanner/internal/runner"
	"makespanner/internal/spec"
	"makespanner/internal/store"
)

// Every later version must open testdata/data-11.zip, a data folder of catalogue version 11. Never
// make it anew, nor change the values below: a later format adds a folder and a test of its own.
func TestDataOfVersion11(t *testing.T) {
	packed, err := zip.OpenReader("testdata/data-11.zip")
	if err != nil {
		t.Fatal(err)
	}
	defer packed.Close()
	dir := t.TempDir()
	if err := os.CopyFS(dir, packed); err != nil {
		t.Fatal(err)
	}
	data, err := store.Open(t.Context(), dir)
	if err != nil {
		t.Fatal(err)
	}
	defer data.Close()
	// Run 6 was deleted. A runner would find that its time is up.
	if _, err := data.Undo(t.Context(), 1); err != nil {
		t.Fatal(err)
	}
	log := slog.New(slog.DiscardHandler)
	runs := runner.Start(data, runner.Config{Workers: 1, Log: log})
	defer runs.Close()
	c := apiClient{New(Config{Store: data, Runner: runs, Log: log}), t}

	for path, parts := range map[string][]string{
		"/api/v1/traces/1":              {`"name":"jobs.csv"`, `"jobs":3,"tasks":4,`},
		"/api/v1/traces/2":              {`"duration":"elapsed:ms"`},
		"/api/v1/clusters/1":            {"four cores", "one pool of 4 cores, 8 GiB"},
		"/api/v1/formulas":              {`"name":"narrow first","score":"-task.cpu"`},
		"/api/v1/configurations/1/file": {"big,small"},
		"/api/v1/runs?tag=paper":        {`{"id":1,`, `"total":1`},
		"/api/v1/runs/1/schedule.csv":   {"a,map,0,", ",0,10,"},
		"/api/v1/runs/3/jobs.csv":       {"\na,", "\nb,", "\nc,"},
		"/api/v1/runs/10":               {`"status":"failed"`, "ended suddenly"},
		"/api/v1/experiments/1/results": {`"run":7`, `"run":8`, `"makespan":1114.094,`},
		"/api/v1/experiments/2/results": {`"run":9`, `"mean_wait":2,`},
		"/traces/1":                     {"jobs.csv"},
		"/traces/2/reading":             {"elapsed"},
		"/runs":                         {"paper"},
		"/runs/2":                       {"narrow first"},
		"/runs/4?tab=queues":            {"big", "small"},
		"/runs/10":                      {"ended suddenly"},
		"/compare?runs=1,2,4,6":         {"ann", "bob"},
		"/experiments/1":                {"Small sweep"},
		"/experiments/2":                {"Summaries"},
	} {
		t.Run(path, func(t *testing.T) { apiClient{c.Server, t}.expect(c.send("GET "+path, ""), http.StatusOK, parts...) })
	}
	if saved, err := data.Mappings(t.Context()); err != nil || len(saved) != 1 || saved[0].Name != "elapsed" {
		t.Errorf("got the mappings %v (%v)", saved, err)
	}

	const narrowFirst = "c30b76ea878c08ce7f638ff0ac956e3f"
	digests := map[int]string{
		1: "317467e40465272adc6b9d850fc330da", 2: narrowFirst, 3: "907c9662de654b0d9d56f8a76bd5243e", 4: "dad6e19a3b030bceb6b0bb43efdaed0a",
		5: "402237423c452e8706c9609d5221fa07", 6: narrowFirst, 7: "bd34baf7c9db67213bee2abeffac9a22", 8: "bd34baf7c9db67213bee2abeffac9a22",
	}
	// Run 9 has only its summary, and run 11 is queued. Only their own engine can compute them.
	if spec.Engine == 1 {
		digests[9], digests[11] = narrowFirst, narrowFirst
		c.await("GET /api/v1/runs/11", `"status":"done"`)
	}
	for id, digest := range digests {
		t.Run(fmt.Sprint("run ", id), func(t *testing.T) {
			c := apiClient{c.Server, t}
			for _, tab := range []string{"timeline", "jobs", "why", "queues", "nodes"} {
				c.expect(c.send(fmt.Sprintf("GET /runs/%d?tab=%s", id, tab), ""), http.StatusOK, "Overview")
			}
			c.expect(c.send(fmt.Sprint("GET /runs/", id), ""), http.StatusOK, digest)
			paths := []string{"runs/%d/run.db", "charts/makespans.json?runs=%d"}
			if id != 3 { // which ran each job alone
				paths = []string{"runs/%d/run.db", "runs/%d/usage.csv", "runs/%d/why", "runs/%d/nodes", "charts/gantt.json?runs=%d", "charts/wait.json?runs=%d"}
			}
			for _, path := range paths {
				c.expect(c.send(fmt.Sprintf("GET /api/v1/"+path, id), ""), http.StatusOK)
			}
		})
	}
}
