package cli

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"mime/multipart"
	"net/http"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"

	"makespanner/internal/analysis"
)

// A process is the program, running on its own until the test ends.
type process struct {
	t       *testing.T
	command *exec.Cmd
	exited  chan struct{}

	mu     sync.Mutex
	output bytes.Buffer
}

func launch(t *testing.T, args ...string) *process {
	t.Helper()
	p := &process{t: t, command: exec.Command(os.Args[0], args...), exited: make(chan struct{})}
	p.command.Stdout, p.command.Stderr = p, p
	if err := p.command.Start(); err != nil {
		t.Fatal(err)
	}
	go func() {
		_ = p.command.Wait()
		close(p.exited)
	}()
	t.Cleanup(func() {
		if p.kill(); t.Failed() {
			t.Logf("%s said:\n%s", args[0], p.said())
		}
	})
	return p
}

func (p *process) Write(text []byte) (int, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.output.Write(text)
}

func (p *process) said() string {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.output.String()
}

func (p *process) kill() {
	_ = p.command.Process.Kill()
	<-p.exited
}

func (p *process) hasExited() bool {
	select {
	case <-p.exited:
		return true
	default:
		return false
	}
}

func (p *process) exitCode() int {
	p.t.Helper()
	eventually(p.t, "the process exits", p.hasExited)
	return p.command.ProcessState.ExitCode()
}

// eventually waits for a condition. Its limit only ends a test that would hang.
func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for limit := time.Now().Add(2 * time.Minute); !holds(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(limit) {
			t.Fatalf("it never happened that %s", what)
		}
	}
}

// A served is a dashboard in a process.
type served struct {
	*process
	url, data string
}

func serve(t *testing.T, data string, flags ...string) *served {
	t.Helper()
	s := &served{process: launch(t, append([]string{"serve", "--listen", "127.0.0.1:0", "--data", data}, flags...)...), data: data}
	greeting := regexp.MustCompile(`Makespanner is at (\S+)/\n`)
	eventually(t, "the server starts", func() bool { return s.hasExited() || greeting.MatchString(s.said()) })
	if s.hasExited() {
		t.Fatal("the server did not start")
	}
	s.url = greeting.FindStringSubmatch(s.said())[1]
	return s
}

// An apiReply has the fields of traces, runs and experiments that tests read.
type apiReply struct {
	ID            int64
	Status, Error string
	Pending       int
	Summary       *analysis.Summary
	Progress      struct{ Worker string }
	Results       []struct {
		Run     int64
		Summary *analysis.Summary
	}
}

func (s *served) try(method, path, contentType string, body io.Reader) (reply apiReply, err error) {
	request, err := http.NewRequest(method, s.url+"/api/v1"+path, body)
	if err != nil {
		return reply, err
	}
	request.Header.Set("Content-Type", contentType)
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return reply, err
	}
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	if err == nil && response.StatusCode >= http.StatusBadRequest {
		err = fmt.Errorf("%s %s: %s: %s", method, path, response.Status, text)
	}
	if err == nil && strings.Contains(response.Header.Get("Content-Type"), "json") {
		err = json.Unmarshal(text, &reply)
	}
	return reply, err
}

func (s *served) must(reply apiReply, err error) apiReply {
	s.t.Helper()
	if err != nil {
		s.t.Fatal(err)
	}
	return reply
}

func (s *served) get(format string, args ...any) apiReply {
	s.t.Helper()
	return s.must(s.try(http.MethodGet, fmt.Sprintf(format, args...), "", nil))
}

func (s *served) post(path, body string) apiReply {
	s.t.Helper()
	return s.must(s.try(http.MethodPost, path, "application/json", strings.NewReader(body)))
}

func (s *served) tryUpload(name, content string) (apiReply, error) {
	var body bytes.Buffer
	form := multipart.NewWriter(&body)
	file, _ := form.CreateFormFile("file", name)
	_, _ = io.WriteString(file, content)
	_ = form.Close()
	return s.try(http.MethodPost, "/traces", form.FormDataContentType(), &body)
}

// awaitStatus returns the run once it has one of the statuses.
func (s *served) awaitStatus(id int64, statuses string) (run apiReply) {
	s.t.Helper()
	eventually(s.t, fmt.Sprintf("run %d is %s", id, statuses), func() bool {
		run = s.get("/runs/%d", id)
		return strings.Contains(statuses, run.Status)
	})
	return run
}

// digests waits for an experiment, and returns the digest of each point.
func (s *served) digests(id int64) (digests []string) {
	s.t.Helper()
	eventually(s.t, "the sweep ends", func() bool { return s.get("/experiments/%d", id).Pending == 0 })
	for _, result := range s.get("/experiments/%d/results", id).Results {
		if result.Summary == nil {
			s.t.Fatalf("run %d: %+v", result.Run, s.get("/runs/%d", result.Run))
		}
		digests = append(digests, result.Summary.Digest)
	}
	return digests
}
