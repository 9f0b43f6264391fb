package server

import (
	"archive/tar"
	"archive/zip"
	"fmt"
	"io"
	"io/fs"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/labstack/echo/v4"
)

// The canaries are good files of each kind, so that whatever opened one would succeed.
var canaries = map[string]string{
	"t.csv":  "job,duration,cpu\ncanary,1,1\n",
	"c.yaml": "groups: [{cpu: 4, labels: [canary]}]\n",
	"q.xml":  `<allocations><queue name="canary"/></allocations>`,
	"m.yaml": "duration: canary\n",
	"word":   "canary",
}

func TestUploadsReachNothingOutsideTheDataFolder(t *testing.T) {
	outside := t.TempDir()
	for name, content := range canaries {
		if err := os.WriteFile(filepath.Join(outside, name), []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	c, run := bundledExperiment(t)
	climb, _ := filepath.Rel(filepath.Join(c.store.Dir(), "uploads"), outside)
	bundle := c.send("GET /api/v1/experiments/1/bundle.zip?traces=true", "").Body.String()
	expect := func(what string, reply *httptest.ResponseRecorder, status int) {
		t.Helper()
		if reply.Code != status || strings.Contains(reply.Body.String(), "canary") {
			t.Errorf("%s: got status %d, want %d: %.300s", what, reply.Code, status, reply.Body)
		}
	}

	for _, folder := range []string{outside, climb} {
		for _, experiment := range []string{
			`{traces: [%s/t.csv], policies: [fcfs]}`,
			`{traces: [{path: "<b>t.csv", mapping: %s/m.yaml}], policies: [fcfs]}`,
			`{traces: ["<b>t.csv"], clusters: [%s/c.yaml], policies: [fcfs]}`,
			`{traces: ["<b>t.csv"], policies: [{policy: fair, options: {config: %s/q.xml}}]}`,
			`{traces: ["<b>t.csv"], policies: [{policy: external, options: {program: "touch %s/new"}}]}`,
		} {
			expect(experiment, c.send("POST /api/v1/experiments", fmt.Sprintf(experiment, folder)), 400)
		}
		for _, request := range []echo.Map{
			{"policy": "fcfs", "cluster": []string{folder + "/c.yaml"}},
			{"policy": "fair", "options": echo.Map{"config": folder + "/q.xml"}},
			{"policy": "fcfs", "churn": echo.Map{"events": folder + "/word"}},
		} {
			request["trace"] = 1
			expect(asJSON(request), c.send("POST /api/v1/runs", asJSON(request)), 400)
		}
		expect("a path as a hash", c.importChanged(bundle, run.Spec.Trace, folder+"/t.csv"), 400)
		expect("a path as a schedule", c.importChanged(bundle, `"spec":{`, `"spec":{"schedule":"`+folder+`/t.csv",`), 400)
		expect("a path as a figure", c.importChanged(bundle, `"results.csv"`, `"`+folder+`/t.csv"`), 400)
		expect("a path as a trace's name", c.importChanged(bundle, `\u003cb\u003et.csv`, folder+"/new"), 201)
		expect("a program in a bundle", c.importChanged(bundle, `"policy":"fcfs"`, `"policy":"external"`), 400)
		expect("a path as a file's name", c.upload("file", folder+"/new", apiTrace), 200)

		for name, archive := range archivesOf(folder+"/t.csv", fs.ModeSymlink) {
			expect("a link in "+name, c.upload("file", name, archive), 400)
		}
		for name, archive := range archivesOf(folder+"/new.csv", 0) {
			expect("a path in "+name, c.upload("file", name, archive), 200)
		}

		entity := `<!DOCTYPE a [<!ENTITY e SYSTEM "file://` + folder + `/word">]>`
		include := `<xi:include xmlns:xi="http://www.w3.org/2001/XInclude" href="` + folder + `/q.xml"/>`
		expect("an entity in a workflow", c.upload("file", "w.dax", entity+`<adag><job id="&e;" runtime="1"/></adag>`), 400)
		for _, text := range []string{
			entity + `<allocations><queue name="&e;"/></allocations>`,
			entity + `<configuration><property><name>yarn.scheduler.capacity.root.queues</name><value>&e;</value></property></configuration>`,
			`<allocations>` + include + `</allocations>`, `<configuration>` + include + `</configuration>`,
		} {
			// The editor shows the queues that it finds, or why it finds none.
			reply := c.post("/queues", url.Values{"text": {text}}.Encode())
			if next := reply.Header().Get("Location"); next != "" {
				reply = c.send("GET "+next, "")
			}
			if reply.Code >= 500 || strings.Contains(reply.Body.String(), "canary") {
				t.Errorf("%s: got status %d: %s", text, reply.Code, reply.Body)
			}
		}
	}

	if strings.Contains(c.catalogue(), "canary") {
		t.Error("the catalogue holds a canary")
	}
	entries, _ := os.ReadDir(outside)
	for _, entry := range entries {
		if content, _ := os.ReadFile(filepath.Join(outside, entry.Name())); len(content) == 0 || string(content) != canaries[entry.Name()] {
			t.Errorf("%s was written", entry.Name())
		}
	}
	if len(entries) != len(canaries) {
		t.Errorf("the folder holds %v", entries)
	}
}

// archivesOf returns a zip and a tar with a trace at a path, or with a link to it.
func archivesOf(path string, mode fs.FileMode) map[string]string {
	header, content := tar.Header{Name: path, Size: int64(len(apiTrace))}, apiTrace
	if mode == fs.ModeSymlink {
		header, content = tar.Header{Name: "t.csv", Typeflag: tar.TypeSymlink, Linkname: path}, path
	}
	var tarred, zipped strings.Builder
	tarWriter, zipWriter := tar.NewWriter(&tarred), zip.NewWriter(&zipped)
	_ = tarWriter.WriteHeader(&header)
	_, _ = io.WriteString(tarWriter, content[:header.Size])
	entry := zip.FileHeader{Name: header.Name}
	entry.SetMode(mode | 0o644)
	w, _ := zipWriter.CreateHeader(&entry)
	_, _ = io.WriteString(w, content)
	tarWriter.Close()
	zipWriter.Close()
	return map[string]string{"a.tar": tarred.String(), "a.zip": zipped.String()}
}
