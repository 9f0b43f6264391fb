package server

import (
	"encoding/json"
	"maps"
	"mime"
	"net/http"
	"net/http/httptest"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/labstack/echo/v4"
)

// shapeOf spells /charts/:file and /charts/{name}.{format} alike.
func shapeOf(method, path string) string {
	return method + " " + regexp.MustCompile(`[^/]*[:{][^/]*`).ReplaceAllString(path, "*")
}

// describedOperations validates the description that the server sends, and returns its operations by shape.
func (c apiClient) describedOperations() map[string]*openapi3.Operation {
	description, err := openapi3.NewLoader().LoadFromData(c.send("GET /api/v1/openapi.yaml", "").Body.Bytes())
	if err == nil {
		err = description.Validate(c.t.Context())
	}
	if err != nil {
		c.t.Fatal(err)
	}
	operations := map[string]*openapi3.Operation{}
	for path, item := range description.Paths.Map() {
		for method, operation := range item.Operations() {
			operations[shapeOf(method, apiPrefix+path)] = operation
		}
	}
	return operations
}

func TestOpenAPIMatchesTheRoutes(t *testing.T) {
	c := newAPIClient(t, 0, "")
	described, routed := c.describedOperations(), map[string]bool{}
	for _, route := range c.router.Routes() {
		if !strings.HasPrefix(route.Path, apiPrefix) || route.Method == echo.RouteNotFound {
			continue
		}
		shape := shapeOf(route.Method, route.Path)
		if routed[shape] = true; described[shape] == nil {
			t.Errorf("openapi.yaml lacks %s %s", route.Method, route.Path)
		}
	}
	for shape := range described {
		if !routed[shape] {
			t.Errorf("openapi.yaml has %s, which is no route", shape)
		}
	}
}

// undescribed lists the fields of a value that its schema, where it names any, leaves out.
func undescribed(schema *openapi3.Schema, value any) (fields []string) {
	switch value := value.(type) {
	case []any:
		for _, item := range value {
			if schema.Items != nil {
				fields = append(fields, undescribed(schema.Items.Value, item)...)
			}
		}
	case map[string]any:
		for name, member := range value {
			if property := schema.Properties[name]; property != nil {
				fields = append(fields, undescribed(property.Value, member)...)
			} else if len(schema.Properties) > 0 {
				fields = append(fields, name)
			}
		}
	}
	return fields
}

func (c apiClient) expectContent(line string, content openapi3.Content, contentType string, body []byte) {
	c.t.Helper()
	mediaType, _, _ := mime.ParseMediaType(contentType)
	media := content[mediaType]
	if media == nil {
		c.t.Errorf("%s: %s is not among %v", line, mediaType, slices.Collect(maps.Keys(content)))
		return
	}
	if media.Schema == nil {
		return
	}
	var value any
	err := json.Unmarshal(body, &value)
	if err == nil {
		err = media.Schema.Value.VisitJSON(value)
	}
	if extra := undescribed(media.Schema.Value, value); err != nil || len(extra) > 0 {
		c.t.Errorf("%s: %.600v; fields that are not described: %v", line, err, extra)
	}
}

func TestAnswersSatisfyOpenAPI(t *testing.T) {
	c := newAPIClient(t, 1, "")
	operations := c.describedOperations()
	check := func(line string, status int, reply *httptest.ResponseRecorder) *openapi3.Operation {
		t.Helper()
		c.expect(reply, status)
		method, target, _ := strings.Cut(line, " ")
		path, _, _ := strings.Cut(target, "?")
		found := c.router.NewContext(nil, nil)
		c.router.Router().Find(method, apiPrefix+path, found)
		operation := operations[shapeOf(method, found.Path())]
		response := operation.Responses.Status(status)
		if status >= http.StatusBadRequest {
			response = operation.Responses.Default()
		}
		if response == nil {
			t.Errorf("%s: status %d is not described", line, status)
		} else if status != http.StatusNoContent {
			c.expectContent(line, response.Value.Content, reply.Header().Get("Content-Type"), reply.Body.Bytes())
		}
		return operation
	}
	ask := func(line, body string, status int) {
		t.Helper()
		operation := check(line, status, c.send(strings.Replace(line, " ", " "+apiPrefix, 1), body))
		if strings.HasPrefix(body, "{") {
			c.expectContent(line, operation.RequestBody.Value.Content, "application/json", []byte(body))
		}
	}
	post := func(path string, status int, fields ...string) {
		t.Helper()
		check("POST "+path, status, c.sendForm(apiPrefix+path, fields...))
	}

	post("/traces", 200, "t.csv", apiTrace+"huge,t,3,5,900,1\n")
	post("/traces", 400, "odd.csv", "name,elapsed,ncpus\na,3000,2\n")
	ask("POST /clusters", `{"name": "small", "cluster": ["nodes=2,cpu=4"]}`, 200)
	ask("PUT /clusters/1", `{"name": "lab"}`, 200)
	ask("POST /formulas", `{"name": "short", "score": "-task.estimate"}`, 200)
	ask("POST /formulas/check", `{"score": "task.nothing"}`, 200)
	post("/configurations", 200, "text", "<allocations></allocations>")
	for _, run := range []string{
		`{"trace": 1, "policy": "fcfs", "cluster": ["cpu=4,memory=100"]}`,
		`{"trace": 1, "policy": "easy", "cluster": "lab", "seed": 1, "transforms": {"estimates": "exact"}, "churn": {"mttf": "30d"}}`,
		`{"trace": 1, "policy": "sjf", "cluster": 1, "each_job": true}`,
	} {
		ask("POST /runs", run, 200)
		c.finish(run)
	}
	ask("POST /runs", `{"trace": 1, "policy": "none"}`, 400)
	post("/schedules", 400, "trace", "1", "cluster", "cpu=4", "s.csv", "job,task,instance,node,start,end\n7,t,0,n1,0,10\n")
	ask("POST /experiments", "traces: [t.csv]\npolicies: [fcfs, sjf]\nload: [1, 2, 3]\n", 200)
	c.await("GET /api/v1/experiments/1", `"pending":0`)
	post("/bundles", 201, "b.zip", c.send("GET /api/v1/experiments/1/bundle.zip", "").Body.String())

	for path := range strings.FieldsSeq(`
		/traces /traces/1 /policies /clusters /clusters/1 /clusters/1/cluster.yaml /formulas /configurations /configurations/1/file
		/workers /storage /deletions
		/runs /runs/1 /runs/1/why /runs/1/why?job=7 /runs/1/usage.csv /runs/1/usage.xlsx /runs/1/schedule.csv /runs/3/jobs.csv /runs/1/run.db
		/runs/1/nodes /runs/1/nodes/n1 /runs/1/nodes?format=text /runs/1/monitor /runs/1/monitor/names /runs/1/monitor/heatmap.csv
		/charts/usage.svg?runs=1 /charts/wait.json?runs=1,2
		/differences?baseline=1&run=2 /differences/jobs.csv?baseline=1&run=2 /differences/gantt.csv?baseline=1&run=2
		/experiments /experiments/1 /experiments/1/results /experiments/1/experiment.yaml /experiments/1/bundle.zip
		/experiments/1/statistics?by=load /experiments/1/statistics.tex /experiments/1/statistics.md /experiments/1/statistics.parquet`) {
		ask("GET "+path, "", 200)
	}
	ask("GET /runs/99", "", 404)
	ask("POST /runs/1/cancel", "", 200)
	for _, path := range []string{"/experiments/1", "/runs/1", "/formulas/1", "/clusters/1", "/configurations/1", "/traces/1"} {
		ask("DELETE "+path, "", 204)
	}
	ask("GET /deletions", "", 200)
	ask("POST /deletions/6/restore", "", 200)
	ask("DELETE /deletions", "", 204)
}
