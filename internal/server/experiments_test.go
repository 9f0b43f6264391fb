package server

import (
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"

	"makespanner/internal/experiment"
)

func TestTheSweepFormAndTheFileTurnIntoEachOther(t *testing.T) {
	for file, fits := range map[string]bool{
		"traces: [a.csv]\npolicies: [sjf, fcfs]\nseeds: [5]": true,
		`{name: "a: b", traces: [b.swf, {generator: arrivals, set: {jobs: 9}}], clusters: ["nodes=2,cpu=4", big], load: [0.5, 2], seeds: [1..3, 7],
		  policies: [{policy: expr, options: {score: ["min(1, 2)", "3"]}}], keep: summaries, transforms: {first: 5}, failures: {mttf: 1d, fail-by: rack}}`: true,
		"traces: [a.csv]\npolicies: [{policy: fcfs, label: Mine}]": false,
		"traces: [a.csv]\npolicies: [fcfs, fcfs]":                  false,
	} {
		d, err := experiment.Parse([]byte(strings.ReplaceAll(file, "\t", "")))
		if err != nil {
			t.Fatal(err)
		}
		if form, got := formOf(d); got != fits {
			t.Errorf("%s fits the form: %t, as %v", file, got, form)
		}
	}
}

func TestTheSweepFormCountsAndPlacesItsErrors(t *testing.T) {
	c := newPageClient(t, 0, queueTrace)
	const path, form = "/experiments/new", "trace=trace.csv&policy=fcfs&policy=easy&easy.order=arrival&easy.order=shortest"
	c.expect(c.send("GET "+path, ""), http.StatusOK, `value="trace.csv"`)
	c.expect(c.post(path, form+"&load=1,+2&seeds=5"), http.StatusOK, "30 runs")
	c.expect(c.post(path, form+"&action=yaml"), http.StatusOK, "- trace.csv")
	c.expect(c.post(path, "action=yaml"), http.StatusOK, "45 runs")
	c.expect(c.post(path, form+"&action=start&seeds=many"), http.StatusUnprocessableEntity, `placeholder="1..10" aria-invalid`)
	c.expect(c.post(path, form+"&action=start&clusters=big"), http.StatusUnprocessableEntity, `cpu=32" aria-invalid`, "No saved cluster")
	c.expect(c.post(path, "action=start&yaml="+url.QueryEscape("traces: [a]\npolicies: [fifo]")), http.StatusUnprocessableEntity, "Line 2: there is no policy")
	c.expectRedirect(c.post(path, form+"&action=start"), "/experiments/1")
	c.expect(c.send("GET /experiments/1/edit", ""), http.StatusOK, `value="shortest" checked`, "3 runs")
	c.expect(c.send("GET /compare?runs=1,3", ""), http.StatusOK, "Sweep this")
	c.expect(c.send("GET /experiments/new?runs=1,3", ""), http.StatusOK, `name="easy.order" value="shortest" checked`, "2 runs")
	c.expectRedirect(c.post("/experiments/1", "action=cancel"), "/experiments/1")
	c.expect(c.send("GET /experiments", ""), http.StatusOK, "3 cancelled")
	c.expectRedirect(c.post("/delete", "kind=experiment&id=1"), "/experiments")
	c.expect(c.send("GET /runs?swept=1", ""), http.StatusOK, "Nothing has run yet")
}

func TestExperimentsOverTheAPI(t *testing.T) {
	c := newPageClient(t, 1, queueTrace)
	const path, file = "/api/v1/experiments", "traces: [trace.csv]\nclusters: cpu=1\npolicies: "
	c.expect(c.send("POST "+path, file+"[fifo]"), http.StatusBadRequest, `"line":3`)
	c.expect(c.send("POST "+path, file+"[fcfs]"), http.StatusOK, `"id":1`)
	c.expect(c.send("PUT "+path+"/1", file+"[fcfs, sjf]\nload: [1, 2]"), http.StatusOK, `"id":1`)
	c.expect(c.send("PUT "+path+"/2", file+"[fcfs]"), http.StatusNotFound)
	for deadline := time.Now().Add(time.Minute); !strings.Contains(c.send("GET "+path+"/1", "").Body.String(), `"pending":0`) && time.Now().Before(deadline); {
		time.Sleep(5 * time.Millisecond)
	}
	c.expect(c.send("GET "+path+"/1/results", ""), http.StatusOK, `"mean_wait":63`, `"variant":"SJF"`)
	c.expectMatches("/experiments/1?tab=runs&where.load=1", `<td class="number"><a href="/runs/(\d+)"`, "1", "2")
	c.expect(c.send("GET /runs", ""), http.StatusOK, "Nothing has run yet")
	c.expectMatches("/runs?swept=1", `id="run-(\d+)"`, "4", "3", "2", "1")
	c.expect(c.send("GET /experiments/1?tab=figures", ""), http.StatusOK, "charts/lines")
	c.expect(c.send("GET /api/v1/charts/bars.csv?experiment=1", ""), http.StatusOK, "SJF", ",63")
	c.expect(c.send("GET "+path+"/1/experiment.yaml", ""), http.StatusOK, "- sjf")
	c.expect(c.send("PUT "+path+"/1", file+"[fcfs, sjf]"), http.StatusOK)
	c.expectMatches("/runs", `id="run-(\d+)"`, "4", "3") // which it has dropped
	c.expect(c.send("DELETE "+path+"/1", ""), http.StatusNoContent)
	c.expect(c.send("GET "+path, ""), http.StatusOK, `"experiments":[]`)
}
