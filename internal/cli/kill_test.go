package cli

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"makespanner/internal/analysis"
)

// page returns the status and body of any address.
func (s *served) page(format string, args ...any) (int, string) {
	s.t.Helper()
	response, err := http.Get(s.url + fmt.Sprintf(format, args...))
	if err != nil {
		s.t.Fatal(err)
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	if err != nil {
		s.t.Fatal(err)
	}
	return response.StatusCode, string(body)
}

type listed struct {
	ID             int64
	Status, SHA256 string
	Summary        *analysis.Summary
}

// list returns all the "traces", "runs" or "experiments", by id.
func (s *served) list(kind string) map[int64]listed {
	s.t.Helper()
	var reply struct{ Traces, Runs, Experiments []json.RawMessage }
	_, body := s.page("/api/v1/%s?limit=0", kind)
	err := json.Unmarshal([]byte(body), &reply)
	items := map[int64]listed{}
	for _, text := range slices.Concat(reply.Traces, reply.Runs, reply.Experiments) {
		var item listed
		err = errors.Join(err, json.Unmarshal(text, &item))
		items[item.ID] = item
	}
	if err != nil {
		s.t.Fatalf("%v: %s", err, body)
	}
	return items
}

func (s *served) awaitIdle() {
	s.t.Helper()
	eventually(s.t, "all runs end", func() bool {
		for _, run := range s.list("runs") {
			if run.Status == "queued" || run.Status == "running" {
				return false
			}
		}
		return true
	})
}

func storedFiles(data string) []string {
	uploads, _ := filepath.Glob(filepath.Join(data, "uploads", "*"))
	results, _ := filepath.Glob(filepath.Join(data, "results", "*"))
	return slices.Concat(uploads, results)
}

func randomTrace(random *rand.Rand, jobs int) string {
	text := []byte("job,submit,duration,cpu\n")
	for job := range jobs {
		text = fmt.Appendf(text, "j%d,%d,%d,%d\n", job, 10*job, 1+random.IntN(60), 1+random.IntN(4))
	}
	return string(text)
}

// A promise is something that the server has acknowledged.
type promise struct {
	kind     string // "traces", "runs" or "experiments"
	id       int64
	text     string   // the trace's content, the run's policy or the experiment's file
	trace    *promise // of a run
	deleted  bool
	deleting bool // it was asked, and did not answer
	done     bool // a run was seen to be
}

func (p *promise) gone() bool { return p.deleted || p.trace != nil && p.trace.deleted }

// A client uploads, runs, sweeps and deletes at random, and remembers what it was promised.
type client struct {
	random   *rand.Rand
	promises []*promise
	sweeps   int
}

func (c *client) pick(kinds string) *promise {
	alive := slices.DeleteFunc(slices.Clone(c.promises), func(p *promise) bool { return p.gone() || !strings.Contains(kinds, p.kind) })
	if len(alive) == 0 {
		return nil
	}
	return alive[c.random.IntN(len(alive))]
}

func (c *client) act(s *served) (err error) {
	var (
		made  promise
		reply apiReply
	)
	switch choice, trace := c.random.IntN(10), c.pick("traces"); {
	case choice < 2 || trace == nil:
		made = promise{kind: "traces", text: randomTrace(c.random, 50+c.random.IntN(1500))}
		reply, err = s.tryUpload("trace.csv", made.text)
	case choice < 6:
		made = promise{kind: "runs", trace: trace, text: []string{"fcfs", "sjf", "easy", "tetris"}[c.random.IntN(4)]}
		if slices.ContainsFunc(c.promises, func(p *promise) bool { return p.trace == trace && p.text == made.text }) {
			return nil
		}
		reply, err = s.try(http.MethodPost, "/runs", "application/json",
			strings.NewReader(fmt.Sprintf(`{"trace": %d, "policy": %q, "cluster": ["cpu=8"]}`, trace.id, made.text)))
	case choice < 7:
		c.sweeps++
		made = promise{kind: "experiments", text: fmt.Sprintf(`{traces: [{generator: arrivals, set: {jobs: %d}}], policies: [easy, random], seeds: 2}`, 20+c.sweeps)}
		reply, err = s.try(http.MethodPost, "/experiments", "application/yaml", strings.NewReader(made.text))
	default:
		doomed := c.pick("traces runs experiments")
		_, err = s.try(http.MethodDelete, fmt.Sprintf("/%s/%d", doomed.kind, doomed.id), "", nil)
		doomed.deleted, doomed.deleting = err == nil, err != nil
		return err
	}
	if made.id = reply.ID; err == nil {
		c.promises = append(c.promises, &made)
	}
	return err
}

// audit holds the server to its promises. A delete that it did not answer may have gone either way.
func (c *client) audit(s *served) {
	s.t.Helper()
	lists := map[string]map[int64]listed{"traces": s.list("traces"), "runs": s.list("runs"), "experiments": s.list("experiments")}
	for _, p := range c.promises {
		item, there := lists[p.kind][p.id]
		if p.deleting {
			p.deleted, p.deleting = !there, false
		}
		switch {
		case there == p.gone():
			s.t.Fatalf("%s/%d: deleted is %t, yet listed is %t", p.kind, p.id, p.gone(), there)
		case there && p.kind == "traces" && contentOf(s.t, filepath.Join(s.data, "uploads", item.SHA256)) != p.text:
			s.t.Fatalf("trace %d is not whole", p.id)
		case there && p.done && item.Status != "done":
			s.t.Fatalf("run %d was done, and is %s", p.id, item.Status)
		}
		p.done = item.Status == "done"
	}
}

// auditResults compares every result with that of a program that nobody disturbed.
func (c *client) auditResults(s *served) {
	t := s.t
	s.awaitIdle()
	calm := serve(t, t.TempDir())
	for _, p := range c.promises {
		switch {
		case p.gone():
		case p.kind == "runs":
			want := summariesOf(t, "run", fileWith(t, "trace.csv", p.trace.text), "--policy", p.text, "--cluster", "cpu=8")[0]
			if got := s.get("/runs/%d", p.id); got.Summary == nil || got.Summary.Digest != want.Digest {
				t.Errorf("run %d is %+v, want the digest %s", p.id, got, want.Digest)
			}
		case p.kind == "experiments":
			if got, want := s.digests(p.id), calm.digests(calm.post("/experiments", p.text).ID); !slices.Equal(got, want) {
				t.Errorf("experiment %d has the digests %v, want %v", p.id, got, want)
			}
		}
	}
	for id := range s.list("runs") {
		s.get("/runs/%d/schedule.csv", id)
	}
}

func TestNothingAcknowledgedIsLostInAHundredKills(t *testing.T) {
	if testing.Short() {
		t.Skip("it starts a hundred servers")
	}
	t.Parallel()
	data, c, delays := t.TempDir(), &client{random: rand.New(rand.NewPCG(1, 1))}, rand.New(rand.NewPCG(2, 2))
	s, drafts := serve(t, data), 0
	for range 100 {
		for range delays.IntN(4) {
			if err := c.act(s); err != nil {
				t.Fatal(err)
			}
		}
		time.AfterFunc(time.Duration(delays.Int64N(int64(20*time.Millisecond))), s.kill)
		var err error
		for err == nil {
			err = c.act(s)
		}
		if _, cut := errors.AsType[*url.Error](err); !cut && !errors.Is(err, io.ErrUnexpectedEOF) {
			t.Fatal(err)
		}
		<-s.exited
		left := storedFiles(data)
		s = serve(t, data)
		for _, path := range left {
			if strings.Contains(filepath.Base(path), "draft") {
				drafts++
				if _, err := os.Stat(path); err == nil {
					t.Fatalf("%s is still there", path)
				}
			}
		}
		c.audit(s)
	}
	t.Logf("%d promises, and %d files cut short", len(c.promises), drafts)
	c.auditResults(s)

	// Whatever outlasts all that can be deleted is a stray.
	for _, kind := range []string{"experiments", "traces"} {
		for id := range s.list(kind) {
			s.must(s.try(http.MethodDelete, fmt.Sprintf("/%s/%d", kind, id), "", nil))
		}
	}
	s.must(s.try(http.MethodDelete, "/deletions", "", nil))
	if strays := storedFiles(data); len(strays) > 0 {
		t.Errorf("%d files are left: %v", len(strays), strays)
	}
}
