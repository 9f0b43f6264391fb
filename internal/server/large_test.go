package server

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
)

// Each second a job of 1.5 s arrives, so two nodes of one core take turns.
func TestThePagesOfALargeRun(t *testing.T) {
	trace := []byte("job,submit,duration,cpu\n")
	for i := range 100_000 {
		trace = fmt.Appendf(trace, "j%d,%d,1.5,1\n", i, i)
	}
	c := newPageClient(t, 1, string(trace))
	c.finish(`{"trace": 1, "policy": "fcfs", "cluster": ["nodes=2,cpu=1"]}`)
	for path, part := range map[string]string{
		"/traces/1": "100,000",
		"/api/v1/charts/arrivals.csv?trace=1&to=50":      ",7,7.5,1",
		"/api/v1/charts/durations.csv?trace=1":           ",1.5,1.55,100000",
		"/runs/1?tab=jobs&q=J9999":                       "1–11 of 11",
		"/runs/1?tab=jobs&sort=end&order=desc":           ">j99950<",
		"/api/v1/runs/1/monitor?at=500.75":               `["n2:45454","RUNNING","n2:8042","0",`,
		"/api/v1/runs/1/monitor?job=j7":                  "1 of 2 chosen",
		"/api/v1/runs/1/monitor/heatmap.csv?from=2&to=3": "n2,1,2.49,2.5,%,100,0",
		"/runs/1?tab=why":                                `id="explaining"`,
		"/runs/1/job?name=j7":                            `id="explaining"`,
	} {
		c.expect(c.send("GET "+path, ""), http.StatusOK, part)
	}
	for path, part := range map[string]string{"/runs/1?tab=why": `id="chain-summary"`, "/runs/1/job?name=j7": "submitted at 7 s"} {
		reply := c.send("GET "+path, "", "HX-Request", "true")
		if c.expect(reply, http.StatusOK, part); strings.Contains(reply.Body.String(), `id="explaining"`) {
			t.Errorf("%s is put off twice", path)
		}
	}
}
