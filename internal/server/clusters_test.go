package server

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"
)

func (c apiClient) pasteCluster(path, text string) *httptest.ResponseRecorder {
	return c.send("POST "+path, "--b\r\nContent-Disposition: form-data; name=text\r\n\r\n"+text+"\r\n--b--\r\n", "Content-Type", "multipart/form-data; boundary=b")
}

func TestClustersThroughTheAPI(t *testing.T) {
	c := newPageClient(t, 0, queueTrace)
	c.expect(c.send("POST /api/v1/clusters", `{"name": "Lab", "cluster": ["nodes=2,cpu=4"]}`), http.StatusOK, `"id":1`, `"totals":{"cpu":8}`)
	c.expect(c.send("POST /api/v1/clusters", `{"name": "lab", "cluster": ["cpu=1"]}`), http.StatusBadRequest, `"field":"name"`)
	c.expect(c.send("POST /api/v1/clusters", `{"name": "x", "yaml": "groups:\n- ram: 1"}`), http.StatusBadRequest, "line 2")
	c.expect(c.send("POST /api/v1/runs", `{"trace": 1, "policy": "fcfs", "cluster": "lab"}`), http.StatusOK, `"cluster":["nodes=2,cpu=4"]`)
	c.expect(c.send("POST /api/v1/runs", `{"trace": 1, "policy": "fcfs", "cluster": 1}`), http.StatusOK, `"reused":true`)
	c.expect(c.send("PUT /api/v1/clusters/1", `{"yaml": "groups:\n- cpu: 9"}`), http.StatusOK, `"name":"Lab"`, "9 cores")
	c.expect(c.send("GET /api/v1/clusters/1/cluster.yaml", ""), http.StatusOK, "cpu: 9")
	c.expect(c.send("DELETE /api/v1/clusters/1", ""), http.StatusNoContent)
	c.expect(c.send("GET /api/v1/runs/1", ""), http.StatusOK, `"cluster":["nodes=2,cpu=4"]`)
	c.expect(c.send("POST /api/v1/runs", `{"trace": 1, "policy": "fcfs", "cluster": "lab"}`), http.StatusBadRequest, `"field":"cluster"`)
	c.expect(c.post("/new", "trace=1&policy=fcfs&cluster=saved-1"), http.StatusUnprocessableEntity, "has been deleted")
}

func TestALargeClusterStaysWholeAndOutOfPages(t *testing.T) {
	var machines strings.Builder
	for i := range 500 {
		fmt.Fprintf(&machines, "m_%d,0,%d,1,96,100,USING\n", i, i%7)
	}
	c := newPageClient(t, 0, queueTrace)
	c.expectRedirect(c.pasteCluster("/clusters/import", machines.String()), "/clusters/1")
	c.expectMatches("/clusters/1/edit", `name="(?:nodes|cpu)" value="(\d+)"`, "500", "96")
	c.expect(c.post("/clusters/1/edit", "name=a&mode=kinds&nodes=499&cpu=8"), http.StatusUnprocessableEntity, "no longer match")
	c.expectRedirect(c.post("/clusters/1/edit", "name=a&mode=kinds&nodes=500&cpu=8"), "/clusters/1")
	const lastNode = `{"nodes":1,"capacity":{"cpu":8},"rack":"2","names":["m_499"]}`
	c.expect(c.send("GET /api/v1/clusters/1", ""), http.StatusOK, lastNode)

	c.expectRedirect(c.post("/new", "trace=1&policy=fcfs&cluster=saved-1"), "/compare?runs=1")
	c.expectRedirect(c.post("/delete", "kind=cluster&id=1"), "/clusters")
	c.expectMatches("/new?clone=1", `value="(run-\d+)" selected`, "run-1")
	c.expectRedirect(c.post("/new", "trace=1&policy=fcfs&policy=sjf&cluster=run-1"), "/compare?runs=1,2")
	c.expect(c.send("DELETE /api/v1/runs/1", ""), http.StatusNoContent)
	c.expect(c.send("GET /api/v1/runs/2", ""), http.StatusOK, lastNode)
	for _, path := range []string{"/runs", "/runs/2", "/compare?runs=2", "/new?clone=2", "/api/v1/runs"} {
		reply := c.send("GET "+path, "")
		c.expect(reply, http.StatusOK, "500 nodes × 8 cores")
		if body := reply.Body.String(); strings.Contains(body, "m_499") || strings.Contains(body, "rack=") {
			t.Errorf("%s lists the nodes", path)
		}
	}
}

func TestRefusedClustersKeepTheirText(t *testing.T) {
	c := newPageClient(t, 0, queueTrace)
	c.expect(c.pasteCluster("/clusters/import", "NODELIST CPUS\nn1 many"), http.StatusUnprocessableEntity, "column CPUS", "n1 many</textarea>")
	c.expect(c.post("/clusters/new", "name=a&mode=yaml&yaml="+url.QueryEscape("groups:\n- ram: 1")), http.StatusUnprocessableEntity, "Line 2", "- ram: 1</textarea>")
	c.expect(c.post("/clusters/new", "name=&mode=groups&cpu=7"), http.StatusUnprocessableEntity, "a name", `name="cpu" value="7"`)
	c.expect(c.upload("file", "nodes.txt", "NODELIST CPUS\nn1 4\n"), http.StatusBadRequest, "Clusters page")
}

func TestNewRunForeseesWhatDoesNotFit(t *testing.T) {
	c := newPageClient(t, 0, "job,submit,duration,cpu\na,0,10,2\nb,10,5,8\n")
	c.expect(c.send("GET /new?cpu=4", ""), http.StatusOK, "150%", "1 of 2 tasks would be unschedulable")
	c.expect(c.send("GET /new?cpu=4&scope=job&job=a", ""), http.StatusOK, "Every task fits")
}
