package server

import (
	"context"
	"fmt"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/labstack/echo/v4"

	"makespanner/internal/fleet"
	"makespanner/internal/runner"
)

const workersRun = `{"trace": 1, "policy": "fcfs", "cluster": ["cpu=4,memory=100"]}`

func TestTheServersOwnMachineIsAWorker(t *testing.T) {
	c := newAPIClient(t, 2, "")
	c.upload("file", "a.csv", apiTrace)
	c.finish(workersRun)
	c.await("GET /api/v1/workers", `"local":true,"state":"working","slots":2,"running":[],"done":1,`)
	c.expect(c.send("GET /api/v1/workers", ""), 200, `{"machines":1,"slots":2,"running":0,"queued":0,"done_last_minute":1}`)
	c.expect(c.send("GET /workers", ""), 200, "this server", "--accept-workers")
	c.expect(c.send("POST /api/v1/workers/secret", ""), 409, "without --accept-workers")
}

// await repeats a request until its answer has the part.
func (c apiClient) await(line, part string) {
	c.t.Helper()
	for limit := time.Now().Add(30 * time.Second); !strings.Contains(c.send(line, "").Body.String(), part); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(limit) {
			c.t.Fatalf("%s never came in %s", part, c.send(line, "").Body)
		}
	}
}

func TestAWorkerJoinsAndTheSecretIsReplaced(t *testing.T) {
	c := newAPIClient(t, 0, "")
	var err error
	c.fleet, err = fleet.StartDispatcher(t.Context(), fleet.Config{Store: c.store, Runner: c.runner, Log: c.log, Listen: "127.0.0.1:0", Lease: 2 * time.Second})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(c.fleet.Close)
	address, path := c.fleet.Invitation()
	readJoin := func() fleet.Join {
		join, err := fleet.ReadJoin(path)
		if err != nil {
			t.Fatal(err)
		}
		return join
	}
	c.upload("file", "a.csv", apiTrace)
	c.send("POST /api/v1/runs", workersRun)
	c.expect(c.send("GET /runs/1", ""), 200, "It waits for a worker", `id="add-worker" href="/workers"`)
	c.expect(c.send("GET /api/v1/workers", ""), 200, `"slots":0,"running":0,"queued":1,`)
	page, join := c.send("GET /workers", ""), readJoin()
	c.expect(page, 200, address, path, "No run can start", "Replace the secret")
	if strings.Contains(page.Body.String(), join.Secret) {
		t.Error("the page shows the secret")
	}

	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	config, ended := fleet.WorkerConfig{Join: join, Name: "<b>w", Slots: 3, Memory: 1 << 30, Cache: t.TempDir(), Log: c.log}, make(chan error)
	go func() { ended <- fleet.Work(ctx, config) }()
	c.await("GET /api/v1/workers", fmt.Sprintf(`"done":1,"done_last_minute":1,"fetched_bytes":%d,`, len(apiTrace)))
	c.expect(c.send("GET /api/v1/workers", ""), 200, `{"machines":1,"slots":3,`)
	c.expect(c.send("GET /workers", ""), 200, ">&lt;b&gt;w ")
	stop()
	<-ended
	c.await("GET /workers", `class="badge left">left`)

	c.expect(c.send("POST /api/v1/workers/secret", ""), 204)
	if readJoin().Secret == join.Secret {
		t.Error("the secret is the same")
	}
}

func TestPagesSayWhereARunIs(t *testing.T) {
	c := newAPIClient(t, 0, "")
	c.upload("file", "a.csv", apiTrace)
	c.expect(c.send("POST /api/v1/experiments", "traces: [a.csv]\npolicies: [fcfs]\n"), 200)
	c.expect(c.send("GET /experiments/1", ""), 200, "It waits for a worker")
	if _, err := c.runner.Offer(t.Context(), true, 1); err != nil {
		t.Fatal(err)
	}
	running := map[int64]runner.Progress{1: {Stage: runner.Simulating, Done: 1, Total: 4, Worker: "node7"}}
	if err := c.runner.NoteRemote(t.Context(), running, 1); err != nil {
		t.Fatal(err)
	}
	for _, path := range []string{"/runs/1", "/runs?swept=1", "/compare?runs=1"} {
		c.expect(c.send("GET "+path, ""), 200, "running 25%</span> <small>on node7")
	}
	c.expect(c.send("GET /runs/1?tab=nodes", ""), 200, "Its nodes can be replayed then", `id="poll"`)
	if page := c.send("GET /experiments/1", "").Body.String(); strings.Contains(page, "waits for a worker") {
		t.Error("the experiment still waits")
	}
}

// thousandWorkers share 250 machines, each with 1 GiB of memory and 1 MiB received. The last machine's have left.
func thousandWorkers() []fleet.Member {
	members := make([]fleet.Member, 1000)
	for i := range members {
		host := fmt.Sprint("n", i%250)
		members[i] = fleet.Member{Name: fmt.Sprintf("w%03d", i), State: fleet.Working, Slots: 2}
		if host == "n249" {
			members[i].State = fleet.Left
		}
		members[i].History.Add(time.Now(), fleet.Vitals{Host: host, Machine: host, Memory: 1 << 30, MemoryUsed: 1 << 28, BytesIn: 1 << 20, PacketsIn: 2})
	}
	return members
}

func TestAMachineCountsOnce(t *testing.T) {
	all := thousandWorkers()
	views := viewsOf(all[300:350], all)
	if len(views.Loads) != 50 || len(views.Memory.Rows) != 50 || views.Loads[0].Name != "n50" {
		t.Errorf("got %d graphs and the rows %v, want n50 to n99", len(views.Loads), views.Memory.Rows)
	}
	if got := views.Memory.Total; got[0] != "All 249" || got[1] != "249 GiB" || got[5] != "25%" {
		t.Errorf("the total of memory is %v", got)
	}
	if got, want := views.Network.Total, []string{"All 249", "249 MiB", "0 B", "498", "0"}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestAThousandWorkersArePagedAndSearched(t *testing.T) {
	c, all := newAPIClient(t, 0, ""), thousandWorkers()
	all[1].State, all[1].Refusal = fleet.Refused, "it is too old"
	for query, want := range map[string]struct {
		rows int
		part string
	}{"page=20": {50, "951–1,000 of 1,000"}, "q=LEFT": {4, "w999"}, "q=refused": {1, "It is too old."}} {
		reply := httptest.NewRecorder()
		if err := c.listWorkers(echo.New().NewContext(httptest.NewRequestWithContext(t.Context(), "GET", "/workers?"+query, nil), reply), all); err != nil {
			t.Fatal(err)
		}
		c.expect(reply, 200, want.part, `Slots</dt><dd class="value">1,990<`)
		if rows := strings.Count(reply.Body.String(), `scope="row"`); rows != want.rows {
			t.Errorf("%s has %d rows, want %d", query, rows, want.rows)
		}
	}
}
