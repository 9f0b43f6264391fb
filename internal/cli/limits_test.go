//go:build linux

package cli

import (
	"archive/zip"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"mime/multipart"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
	"testing"
)

// capped runs the program with little memory and processor time, in a folder of its own
// that has the file "input". If there is a tail, standard input is the input and then that, for ever.
func capped(t *testing.T, input, tail, args string) (said string, code int) {
	t.Helper()
	caps := "ulimit -d 524288 && ulimit -t 10"
	if build, _ := debug.ReadBuildInfo(); slices.Contains(build.Settings, debug.BuildSetting{Key: "-race", Value: "true"}) {
		t.Skip("the race detector's own memory and time are beyond the caps")
	}
	program, err := os.Executable()
	command := exec.Command("sh", append([]string{"-c", caps + ` && exec "$0" "$@"`, program}, strings.Fields(args)...)...)
	command.Dir = t.TempDir()
	command.Env = append(os.Environ(), "GOMAXPROCS=2", "HOME="+command.Dir, "XDG_DATA_HOME="+command.Dir) // each thread's stack counts as memory
	if err := errors.Join(err, os.WriteFile(filepath.Join(command.Dir, "input"), []byte(input), 0o600),
		os.WriteFile(filepath.Join(command.Dir, "small.csv"), []byte(twoTasks), 0o600)); err != nil {
		t.Fatal(err)
	}
	if tail != "" {
		command.Stdin = io.MultiReader(strings.NewReader(input), repeating(strings.Repeat(tail, 1024)))
	}
	output, _ := command.CombinedOutput()
	return string(output), command.ProcessState.ExitCode()
}

const twoTasks = "duration,cpu\n1,1\n2,1\n"

type repeating string

func (e repeating) Read(p []byte) (int, error) { return copy(p, e), nil }

func gzipOf(text string) string {
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	_, _ = io.WriteString(w, text)
	_ = w.Close()
	return packed.String()
}

func inSevenLayers() string {
	packed := twoTasks
	for range 7 {
		packed = gzipOf(packed)
	}
	return packed
}

func zipOf(namesAndTexts ...string) string {
	var packed bytes.Buffer
	archive := zip.NewWriter(&packed)
	for file := range slices.Chunk(namesAndTexts, 2) {
		w, _ := archive.Create(file[0])
		_, _ = io.WriteString(w, file[1])
	}
	_ = archive.Close()
	return packed.String()
}

// zipClaiming has one file, of which only the size is there.
func zipClaiming(name string, size uint64) string {
	var packed bytes.Buffer
	archive := zip.NewWriter(&packed)
	_, _ = archive.CreateRaw(&zip.FileHeader{Name: name, Method: zip.Deflate, UncompressedSize64: size})
	_ = archive.Close()
	return packed.String()
}

func TestWhatPassesALimitIsRefusedInLittleTimeAndMemory(t *testing.T) {
	const (
		swf, batsim = "1 0 0 1 1 -1 -1 1 1 -1 1 1 1 1 1 1 -1 -1\n", `{"nb_res":1,"x":`
		inspect     = "inspect input"
		stream      = "inspect /dev/stdin"
		onCluster   = "run small.csv --policy fcfs --cluster "
		sweep       = "sweep input --dry-run"
	)
	// 16 GiB in gzip members of 4 MiB, and 4 GiB in zstd blocks that repeat a byte.
	gzipBomb := gzipOf(swf) + strings.Repeat(gzipOf(strings.Repeat(strings.Repeat(" ", 1023)+"\n", 4096)), 4096)
	zstdBomb := "\x28\xb5\x2f\xfd\x00\x38" + strings.Repeat("\x02\x00\x10\n", 1<<15) + "\x01\x00\x00"
	aliases := "groups: [&g {cpu: 1, labels: [a" + strings.Repeat(", a", 20_000) + "]}" + strings.Repeat(", *g", 20_000) + "]"

	for _, tt := range []struct{ name, input, tail, args, want string }{
		{"gzip bomb", gzipOf(gzipBomb), "", inspect, "--limit ratio=1k"},
		{"zstd bomb", zstdBomb, "", inspect + " --format swf", "--limit ratio=1k"},
		{"unpacked", gzipBomb, "", inspect + " --limit unpacked=1MiB", "more than 1 MiB; use a part of it (to raise the limit, start Makespanner with --limit unpacked=2MiB"},
		{"layers", inSevenLayers(), "", inspect, "--limit layers=12"},
		{"files", zipOf("a", twoTasks, "b", twoTasks), "", inspect + " --limit files=1", "--limit files=2"},
		{"workbook", zipClaiming("xl/workbook.xml", 3<<30), "", inspect, "--limit workbook=4GiB"},
		{"workbook bomb", zipClaiming("xl/workbook.xml", 1<<30), "", inspect, "--limit ratio=1k"},
		{"endless row", twoTasks, "1", stream, "--limit line=32MiB"},
		{"endless quote", twoTasks + `"`, "a\n", stream, "--limit line=32MiB"},
		{"endless SWF line", swf, "1", stream, "--limit line=32MiB"},
		{"endless JSON string", batsim + `"`, "a", stream, "--limit line=32MiB"},
		{"endless JSON number", batsim, "1", stream, "--limit line=32MiB"},
		{"endless JSON blanks", batsim, "       \n", stream, "--limit line=32MiB"},
		{"endless XML text", "<adag>", "a", stream, "--limit line=32MiB"},
		{"deep JSON", batsim, "[", stream, "--limit nesting=200"},
		{"deep XML", "<adag>", "<a>", stream, "--limit nesting=200"},
		{"deep sheet", zipOf("xl/workbook.xml", "", "xl/worksheets/1.xml", strings.Repeat("<a>", 1000)), "", inspect, "--limit nesting=200"},
		{"deep allocations", "<allocations>" + strings.Repeat("<a>", 1<<20), "", "run small.csv --policy fair --set config=input", "--limit nesting=200"},
		{"deep YAML", "traces: " + strings.Repeat("[", 200) + "a" + strings.Repeat("]", 200), "", sweep, "--limit nesting=200"},
		{"very deep YAML", "traces: " + strings.Repeat("[", 1<<20), "", sweep, "--limit nesting=200"},
		{"YAML aliases", aliases, "", onCluster + "input", "aliases expand to more than"},
		{"endless tasks", twoTasks, "1,1\n", stream + " --limit tasks=100k", "--limit tasks=200k"},
		{"copies of a job", `{"job.count":2e9,"job.tasks":[{"container.duration.ms":1}]}`, "", inspect, "--limit tasks=100M"},
		{"generated tasks", "", "", "generate arrivals --set jobs=2000000000", "--limit tasks=100M"},
		{"count", "duration,cpu,count\n1,1,1000000000\n", "", "run input --policy fcfs --cluster cpu=1", "--limit instances=200M"},
		{"nodes", "", "", onCluster + "nodes=2000000000,cpu=1", "--limit nodes=2M"},
		{"host list", "NODELIST|CPUS|MEMORY\nr[1-99999]n[1-99999]|1|1\n", "", onCluster + "input", "--limit nodes=2M"},
		{"seeds", "traces: small.csv\npolicies: random\nseeds: 1..1000000000000\n", "", sweep, "--limit sweep=400k"},
		{"sweep", "traces: small.csv\npolicies: [random, fcfs, sjf]\nload: [1, 2]\nseeds: 100000\n", "", sweep, "--limit sweep=400k"},
		{"manifest", zipClaiming("manifest.json", 1<<30), "", "reproduce input", "--limit manifest=1GiB"},
		{"manifest bomb", zipClaiming("manifest.json", 500<<20), "", "reproduce input", "--limit ratio=1k"},
		{"runs in a bundle", zipOf("manifest.json", `{"format":"makespanner-bundle","version":1,"traces":[{}`+strings.Repeat(",{}", 200_000)+"]}"), "", "reproduce input", "--limit sweep=400k"},
	} {
		t.Run(tt.name, func(t *testing.T) {
			if said, code := capped(t, tt.input, tt.tail, tt.args); code != exitBadInput || !strings.Contains(said, tt.want) {
				t.Errorf("got %d and %.500q, want %q", code, said, tt.want)
			}
		})
	}
}

func TestABundlesTracesCountAsAnUpload(t *testing.T) {
	path := filepath.Join(t.TempDir(), "bundle.zip")
	if said, code := capped(t, "traces: small.csv\npolicies: fcfs\n", "", "sweep input --bundle "+path+" --with-traces"); code != exitOK {
		t.Fatal(said)
	}
	if said, code := capped(t, "", "", "reproduce --limit upload=20B "+path); code != exitBadInput || !strings.Contains(said, "--limit upload=40B") {
		t.Errorf("got %d and %q", code, said)
	}
}

func TestALimitIsRaisedByFlagOrEnvironment(t *testing.T) {
	t.Setenv("MAKESPANNER_LIMIT", "nodes=5,tasks=1")
	for flags, want := range map[string]int{"": exitBadInput, "--limit tasks=2": exitOK, "--limit tasks=5G": exitUsage} {
		if said, code := capped(t, "", "", "inspect small.csv "+flags); code != want {
			t.Errorf("%q: got %d and %q, want %d", flags, code, said, want)
		}
	}
}

func TestAnUploadWithoutEndIsCutOff(t *testing.T) {
	s := serve(t, t.TempDir(), "--limit", "upload=1MiB")
	var head bytes.Buffer
	form := multipart.NewWriter(&head)
	_, _ = form.CreateFormFile("file", "endless.csv")
	response, err := http.Post(s.url+"/api/v1/traces", form.FormDataContentType(), io.MultiReader(&head, repeating(strings.Repeat("1,1\n", 1024))))
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	said, _ := io.ReadAll(response.Body)
	if got := fmt.Sprintf("%d %s", response.StatusCode, said); !strings.HasPrefix(got, "413") || !strings.Contains(got, "--limit upload=2MiB") {
		t.Errorf("got %s", got)
	}
}

func TestAWorkerTakesItsServersLimitsOrSaysWhyNot(t *testing.T) {
	t.Parallel()
	s := serve(t, t.TempDir(), "--accept-workers", "127.0.0.1:0", "--workers", "0", "--worker-timeout", "3s", "--limit", "layers=7")
	s.must(s.tryUpload("deep.gz", inSevenLayers()))
	strict := hire(t, s.joinFile(), "strict", "--limit", "layers=2")
	const want = "on strict, whose limits are below the server's (--limit layers=2)"
	if run := s.awaitStatus(s.post("/runs", `{"trace": 1, "policy": "fcfs"}`).ID, "failed"); !strings.Contains(run.Error, want) {
		t.Errorf("it failed with %q", run.Error)
	}
	strict.kill()
	hire(t, s.joinFile(), "plain")
	if run := s.awaitStatus(s.post("/runs", `{"trace": 1, "policy": "sjf"}`).ID, "done failed"); run.Error != "" {
		t.Error(run.Error)
	}
}
