package cli

import (
	"encoding/json"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"testing"
)

func TestEveryFlagOfAServiceIsAVariable(t *testing.T) {
	for _, command := range []string{"serve", "worker", "backup"} {
		help := succeed(t, command, "--help")
		flags := regexp.MustCompile(`(?m)^ {2,6}--(?:\[no-\])?([a-z-]+)`).FindAllStringSubmatch(help, -1)
		if len(flags) == 0 {
			t.Fatalf("no flags in %s", help)
		}
		for _, flag := range flags {
			if want := "($MAKESPANNER_" + strings.ToUpper(strings.ReplaceAll(flag[1], "-", "_")) + ")"; !strings.Contains(help, want) {
				t.Errorf("%s --help lacks %s", command, want)
			}
		}
	}
}

func TestAFlagOutranksItsVariable(t *testing.T) {
	t.Setenv("MAKESPANNER_JOIN", filepath.Join(t.TempDir(), "from-variable"))
	for want, args := range map[string][]string{
		"from-variable": {"worker"},
		"from-flag":     {"worker", "--join", filepath.Join(t.TempDir(), "from-flag")},
	} {
		if _, stderr, _ := invoke(t, args...); !strings.Contains(stderr, want) {
			t.Errorf("%v said %q, want %q", args, stderr, want)
		}
	}
	t.Setenv("MAKESPANNER_LOG_LEVEL", "loud")
	if _, stderr, code := invoke(t, "worker"); code != exitUsage || !strings.Contains(stderr, `MAKESPANNER_LOG_LEVEL="loud"`) {
		t.Errorf("a wrong variable gave exit %d and %q", code, stderr)
	}
}

func TestASweepLeavesTheServersFolderAlone(t *testing.T) {
	data := t.TempDir()
	t.Setenv("MAKESPANNER_DATA", data)
	t.Setenv("MAKESPANNER_LOG_FORMAT", "neither")
	_, stderr, code := invoke(t, "sweep", experimentWith(t, "traces: [t.csv]\npolicies: [fcfs]\n"))
	if code != exitOK || strings.Contains(stderr, "level=") {
		t.Errorf("got exit %d and %q", code, stderr)
	}
	if files, err := os.ReadDir(data); err != nil || len(files) > 0 {
		t.Errorf("the folder holds %v (%v)", files, err)
	}
}

func TestAServerSetUpByVariablesLogsJSON(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("it takes a signal to stop the server")
	}
	const token = "a-token-for-nobody-else"
	home := t.TempDir()
	for name, value := range map[string]string{
		"XDG_DATA_HOME": home, "MAKESPANNER_DATA": "", "MAKESPANNER_WORKERS": "", "MAKESPANNER_LISTEN": "127.0.0.1:0",
		"MAKESPANNER_TOKEN": token, "MAKESPANNER_LOG_FORMAT": "json", "MAKESPANNER_LOG_LEVEL": "debug",
	} {
		t.Setenv(name, value)
	}
	t.Chdir(t.TempDir())
	server, greeting := launch(t, "serve"), regexp.MustCompile(`Makespanner is at (http://[^/]+)\S*\n`)
	eventually(t, "the server starts", func() bool { return server.hasExited() || greeting.MatchString(server.said()) })
	if server.hasExited() {
		t.Fatal("the server did not start")
	}
	address := greeting.FindStringSubmatch(server.said())[1]
	send := func(method, path, contentType, body string) {
		request, _ := http.NewRequest(method, address+"/api/v1"+path, strings.NewReader(body))
		request.Header = http.Header{"Authorization": {"Bearer " + token}, "Content-Type": {contentType}}
		reply, err := http.DefaultClient.Do(request)
		if err != nil {
			t.Fatal(err)
		}
		reply.Body.Close()
	}
	send("POST", "/traces", "multipart/form-data; boundary=b",
		"--b\r\nContent-Disposition: form-data; name=file; filename=t.csv\r\n\r\njob,duration,cpu\na,10,1\n\r\n--b--\r\n")
	send("POST", "/runs", "application/json", `{"trace": 1, "policy": "fcfs"}`)
	send("GET", "/runs/99?token="+token, "", "")
	eventually(t, "the run is logged", func() bool { return strings.Contains(server.said(), "run done") })
	if err := server.command.Process.Signal(syscall.SIGTERM); err != nil || server.exitCode() != exitOK {
		t.Fatalf("it did not stop cleanly (%v)", err)
	}

	type entry struct {
		Level, Msg, Data, Path string
		Status, Run            int
	}
	var entries []entry
	for line := range strings.Lines(greeting.ReplaceAllString(server.said(), "")) {
		var e entry
		if err := json.Unmarshal([]byte(line), &e); err != nil || strings.Contains(line, token) {
			t.Errorf("this is not JSON, or holds the token: %s", line)
		}
		entries = append(entries, e)
	}
	for _, want := range []entry{
		{Level: "INFO", Msg: "started", Data: filepath.Join(home, "makespanner")},
		{Level: "DEBUG", Msg: "request", Path: "/api/v1/runs", Status: 200},
		{Level: "INFO", Msg: "run done", Run: 1},
		{Level: "WARN", Msg: "request failed", Path: "/api/v1/runs/99", Status: 404},
		{Level: "INFO", Msg: "stopped"},
	} {
		if !slices.Contains(entries, want) {
			t.Errorf("the log lacks %+v", want)
		}
	}
}
