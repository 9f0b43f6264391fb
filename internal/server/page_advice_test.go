package server

import (
	"net/http"
	"testing"

	"makespanner/internal/runner"
)

func TestNewRunGivesDatesAndWarnsOfALongRun(t *testing.T) {
	c := newPageClient(t, 0, "submit,duration,cpu,count\n1482356614,1,1,1\n1482443014,1,1,1000000\n")
	c.expect(c.send("GET /new", ""), http.StatusOK, "from 2016-12-21 21:43:34 UTC to 2016-12-22 21:43:34 UTC", "1,000,001 instances")
	c.expectMatches("/new?first=1", "(For a first look)")
	c.expectMatches("/new?to=2016-12-22+21:43:34+UTC", `Transformed: (\d+ job)`, "1 job")
}

func TestFoldedFieldsOpenOnceTheyAreSet(t *testing.T) {
	const open = `(?s) open>\s*<summary>(Load|Labels)`
	c := newPageClient(t, 0, queueTrace)
	c.expectMatches("/new?cpu=1", open)
	c.expectMatches("/new?cpu=1&speed=2&jitter=5%25", open, "Load", "Labels")
}

func TestAFormulaKeepsItsWindowWhenCloned(t *testing.T) {
	c := newPageClient(t, 1, queueTrace)
	c.finish(`{"trace": 1, "policy": "expr", "options": {"score": "task.cpu", "window": "7"}}`)
	c.expect(c.send("GET /new?clone=1", ""), http.StatusOK, `name="expr.window" value="7"`)
}

func TestALoadGraphHasTheCoresThatYARNIgnores(t *testing.T) {
	c := newPageClient(t, 1, twoQueues)
	c.finish(`{"trace": 1, "policy": "capacity", "cluster": ["cpu=2,memory=4GiB"]}`)
	c.expectMatches("/api/v1/runs/1/monitor", `"cores":([^,]+)`, "2")
}

func TestHomeListsALogWithItsPolicies(t *testing.T) {
	c := newPageClient(t, 1, loggedTrace)
	c.finish(`{"trace": 1, "policy": "fcfs", "cluster": ["cpu=1"]}`)
	c.finish(`{"trace": 1, "policy": "recorded", "cluster": ["cpu=1"]}`)
	c.expect(c.send("GET /", ""), http.StatusOK, "FCFS, As recorded")
	c.expect(c.send("GET /compare?runs=1,2", ""), http.StatusOK, `id="overfilled"`)
}

func TestASchedulersFileIsSentToTheQueuesPage(t *testing.T) {
	c := newPageClient(t, 0, queueTrace)
	c.expect(c.upload("file", "capacity-scheduler.xml", "<?xml version=\"1.0\"?>\n<configuration>\n</configuration>\n"), http.StatusBadRequest, "Queues page")
}

func TestABadgeNamesTheStage(t *testing.T) {
	for want, progress := range map[string]runner.Progress{
		"reading the trace": {Stage: runner.Reading},
		"running 99%":       {Stage: runner.Simulating, Done: 999, Total: 1000},
		"storing":           {Stage: runner.Storing},
	} {
		if got := (shownRun{Progress: &progress}).Activity(); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
