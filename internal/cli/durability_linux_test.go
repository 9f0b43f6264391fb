package cli

import (
	"database/sql"
	"fmt"
	"io/fs"
	"maps"
	"math/rand/v2"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"
)

func (p *process) signal(signal syscall.Signal) int {
	p.t.Helper()
	if err := p.command.Process.Signal(signal); err != nil {
		p.t.Fatal(err)
	}
	return p.exitCode()
}

// limitFiles makes every write fail that goes past so many bytes of a file.
func (p *process) limitFiles(bytes uint64) {
	p.t.Helper()
	if err := unix.Prlimit(p.command.Process.Pid, unix.RLIMIT_FSIZE, &unix.Rlimit{Cur: bytes, Max: unix.RLIM_INFINITY}, nil); err != nil {
		p.t.Fatal(err)
	}
}

func contentsOf(t *testing.T, folder string) map[string]string {
	contents := map[string]string{}
	if err := filepath.WalkDir(folder, func(path string, entry fs.DirEntry, err error) error {
		if contents[path] = ""; err == nil && !entry.IsDir() {
			contents[path] = contentOf(t, path)
		}
		return err
	}); err != nil {
		t.Fatal(err)
	}
	return contents
}

// expectRefused starts a server that must say why it will not, and change nothing.
func expectRefused(t *testing.T, data, reason string) {
	t.Helper()
	before := contentsOf(t, data)
	p := launch(t, "serve", "--listen", "127.0.0.1:0", "--data", data)
	eventually(t, "it starts or ends", func() bool { return p.hasExited() || strings.Contains(p.said(), "Makespanner is at") })
	if !p.hasExited() || p.exitCode() != exitBadInput || !strings.Contains(p.said(), reason) {
		t.Fatalf("it was not refused with %q", reason)
	}
	if after := contentsOf(t, data); !maps.Equal(before, after) {
		t.Errorf("the folder was changed: it had %v, and has %v", slices.Sorted(maps.Keys(before)), slices.Sorted(maps.Keys(after)))
	}
}

const smallRun = `{"trace": 1, "policy": "fcfs", "cluster": ["cpu=8"]}`

func serveOneRun(t *testing.T) *served {
	s := serve(t, t.TempDir())
	s.must(s.tryUpload("a.csv", "job,duration,cpu\na,5,1\n"))
	s.awaitStatus(s.post("/runs", smallRun).ID, "done")
	return s
}

func TestASecondServerIsRefused(t *testing.T) {
	t.Parallel()
	s := serveOneRun(t)
	expectRefused(t, s.data, "another server is using")
	s.get("/runs/1/schedule.csv")
}

func TestNewerDataIsRefusedUntouched(t *testing.T) {
	t.Parallel()
	s := serveOneRun(t)
	s.kill()
	newer, err := sql.Open("sqlite3", filepath.Join(s.data, "catalog.db"))
	if err == nil {
		_, err = newer.Exec(`INSERT INTO goose_db_version (version_id, is_applied) VALUES (9999, 1)`)
	}
	// This copy is as if that version had been killed: only the log says that it is newer.
	killed := t.TempDir()
	if err == nil {
		err = os.CopyFS(killed, os.DirFS(s.data))
	}
	if err != nil || newer.Close() != nil {
		t.Fatal(err)
	}
	for _, data := range []string{s.data, killed} {
		expectRefused(t, data, "newer version")
		if _, stderr, code := invoke(t, "backup", filepath.Join(t.TempDir(), "copy"), "--data", data); code == exitOK || !strings.Contains(stderr, "newer version") {
			t.Errorf("a backup gave exit %d and %q", code, stderr)
		}
	}
}

func TestADamagedCatalogueIsRefusedUntouched(t *testing.T) {
	t.Parallel()
	s := serveOneRun(t)
	s.signal(syscall.SIGTERM)
	path := filepath.Join(s.data, "catalog.db")
	whole := contentOf(t, path)
	for _, content := range []string{"", whole[:len(whole)/2], strings.Repeat("garbage!", 4096), whole[:4*4096] + string(make([]byte, 4096)) + whole[5*4096:]} {
		if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
		expectRefused(t, s.data, "put a backup in its place")
	}
}

func serveEndlessRun(t *testing.T) *served {
	t.Parallel()
	s := serve(t, t.TempDir())
	s.addGenerated("graphs", "jobs=4")
	s.awaitStatus(s.post("/runs", endless).ID, "running")
	return s
}

func TestSIGTERMLeavesATidyFolderAndQueuesRunsAgain(t *testing.T) {
	s := serveEndlessRun(t)
	if code := s.signal(syscall.SIGTERM); code != exitOK {
		t.Errorf("got exit %d", code)
	}
	if logs, _ := filepath.Glob(filepath.Join(s.data, "catalog.db-*")); len(logs) > 0 || len(storedFiles(s.data)) != 1 {
		t.Errorf("it left %v and %v", logs, storedFiles(s.data))
	}
	catalog, err := sql.Open("sqlite3", filepath.Join(s.data, "catalog.db"))
	var status string
	if err == nil {
		err = catalog.QueryRow(`SELECT status FROM runs`).Scan(&status)
	}
	if err != nil || catalog.Close() != nil || status != "queued" {
		t.Errorf("the run is %q (%v)", status, err)
	}
	serve(t, s.data).awaitStatus(1, "running")
}

func TestARunFailsOnceTheServerHasCrashedThriceUnderIt(t *testing.T) {
	s := serveEndlessRun(t)
	for range 3 {
		if run := s.awaitStatus(1, "running failed"); run.Status != "running" {
			t.Fatalf("it failed too soon: %s", run.Error)
		}
		s.signal(syscall.SIGQUIT) // Go ends as it does on a fatal error
		s = serve(t, s.data)
	}
	if run := s.get("/runs/1"); run.Status != "failed" || !strings.Contains(run.Error, "ended suddenly") {
		t.Errorf("got %+v", run)
	}
	s.post("/runs/1/again", "")
	s.awaitStatus(1, "running")
}

func TestAFullDiskFailsOneOperationAtATime(t *testing.T) {
	t.Parallel()
	s := serveOneRun(t)
	expectFull := func(_ apiReply, err error) {
		t.Helper()
		if err == nil || !strings.Contains(err.Error(), "507") || !strings.Contains(err.Error(), "disk is full") {
			t.Errorf("got %v, want a full disk", err)
		}
	}
	large := randomTrace(rand.New(rand.NewPCG(1, 1)), 30_000)
	s.must(s.tryUpload("large.csv", large))
	before := storedFiles(s.data)

	s.limitFiles(2 << 20) // enough for the catalogue
	expectFull(s.tryUpload("larger.csv", strings.Repeat(large, 5)))
	id := s.post("/runs", `{"trace": 2, "policy": "fcfs", "cluster": ["cpu=80"]}`).ID
	s.awaitStatus(id, "failed done")
	if _, page := s.page("/runs/%d", id); !strings.Contains(page, "the disk is full") {
		t.Errorf("the run is %+v", s.get("/runs/%d", id))
	}

	s.limitFiles(100)
	expectFull(s.tryUpload("small.csv", "job,duration,cpu\nb,7,1\n"))
	for path, body := range map[string]string{
		"/runs":        strings.Replace(smallRun, "fcfs", "sjf", 1),
		"/formulas":    `{"name": "short", "score": "-task.cpu"}`,
		"/clusters":    `{"name": "small", "cluster": ["cpu=4"]}`,
		"/experiments": `{traces: [a.csv], policies: [easy]}`,
	} {
		expectFull(s.try(http.MethodPost, path, "application/json", strings.NewReader(body)))
	}
	if status, _ := s.page("/runs/1?tab=jobs"); status != http.StatusOK || !slices.Equal(storedFiles(s.data), before) {
		t.Errorf("a page has the status %d, and the files are %v, not %v", status, storedFiles(s.data), before)
	}

	s.limitFiles(unix.RLIM_INFINITY)
	s.must(s.tryUpload("small.csv", "job,duration,cpu\nb,7,1\n"))
	s.post(fmt.Sprintf("/runs/%d/again", id), "")
	if run := s.awaitStatus(id, "failed done"); run.Status != "done" {
		t.Errorf("with room again, the run is %+v", run)
	}

	parent := t.TempDir()
	said, err := exec.Command("sh", "-c", `ulimit -f 1000 && exec "$@"`, "sh", os.Args[0], "backup", filepath.Join(parent, "copy"), "--data", s.data).CombinedOutput()
	if left, _ := os.ReadDir(parent); err == nil || !strings.Contains(string(said), "is full") || len(left) > 0 {
		t.Errorf("a backup said %q (%v), and left %v", said, err, left)
	}
}
