package trace

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"

	"makespanner/internal/limits"
	"makespanner/internal/sim"
)

// The packers take names and contents in turn. Writing to memory cannot fail.

func inGzip(content string) string {
	var out bytes.Buffer
	w := gzip.NewWriter(&out)
	_, _ = w.Write([]byte(content))
	_ = w.Close()
	return out.String()
}

func inZstd(content string) string {
	w, _ := zstd.NewWriter(nil)
	return string(w.EncodeAll([]byte(content), nil))
}

func inZip(files ...string) string {
	var out bytes.Buffer
	archive := zip.NewWriter(&out)
	for file := range slices.Chunk(files, 2) {
		w, _ := archive.Create(file[0])
		_, _ = w.Write([]byte(file[1]))
	}
	_ = archive.Close()
	return out.String()
}

func inTar(files ...string) string {
	var out bytes.Buffer
	archive := tar.NewWriter(&out)
	for file := range slices.Chunk(files, 2) {
		_ = archive.WriteHeader(&tar.Header{Name: file[0], Size: int64(len(file[1]))})
		_, _ = archive.Write([]byte(file[1]))
	}
	_ = archive.Close()
	return out.String()
}

func jobNames(t *Trace) string {
	var names []string
	for job := range sim.JobID(len(t.Workload.Jobs)) {
		names = append(names, t.Workload.JobName(job))
	}
	return strings.Join(names, " ")
}

const (
	partA   = "job,duration,cpu\na,1,1\n"
	partB   = "job,duration,cpu,res:disk\nb,2,1,5\n"
	swfPart = "1 0 0 5 1 -1 -1 1 5 -1 1 1 1 1 1 1 -1 -1\n"
)

func TestPackedFiles(t *testing.T) {
	for name, tt := range map[string]struct{ content, format, jobs string }{
		"zstd":                   {inZstd(partA), "", "a"},
		"gzip twice":             {inGzip(inGzip(partA)), "", "a"},
		"zip from a Mac":         {inZip("t/a.csv", partA, "__MACOSX/t/._a.csv", "\x00\x05", "t/.DS_Store", "\x00"), "", "a"},
		"tar with a read-me":     {inGzip(inTar("README", "Our jobs.\n", "./a.csv", partA)), "", "a"},
		"parts in order of name": {inTar("p10.csv", partA, "p2.csv.gz", inGzip(partB)), "", "b a"},
		"jobs of one name":       {inZip("x.csv", partA, "y.csv", partA), "", "x:a y:a"},
		"a chosen format":        {inZip("a.csv", partA, "b.swf", swfPart), "SWF", "1"},
	} {
		got, err := Read(t.Context(), strings.NewReader(tt.content), Options{Reading: Reading{Format: tt.format}})
		if err != nil {
			t.Errorf("%s: %v", name, err)
		} else if jobs := jobNames(got); jobs != tt.jobs {
			t.Errorf("%s: jobs are %s, want %s", name, jobs, tt.jobs)
		}
	}
}

func TestBadPackingIsRefused(t *testing.T) {
	long := partA + strings.Repeat("a,1,1\n", 500)
	half := func(content string) string { return content[:len(content)/2] }
	flipped := []byte(inGzip(long))
	flipped[len(flipped)-6] ^= 1
	nested := partA
	for range limits.Layers.Int() + 1 {
		nested = inGzip(nested)
	}
	for want, content := range map[string]string{
		"the zstd data is truncated":       half(inZstd(long)),
		"the zip data is truncated":        half(inZip("a.csv", long)),
		"the tar data is truncated":        half(inTar("a.csv", long)),
		"the gzip data is damaged":         string(flipped),
		"too many layers":                  nested,
		"b.csv: line 2, column duration":   inZip("a.csv", partA, "b.csv", "duration,cpu\nx,1\n"),
		"two formats, csv (\"a\") and swf": inZip("a", partA, "b", swfPart),
		"no trace of a known format: a, b": inZip("a", "Hello.\n", "b", "World.\n"),
	} {
		_, err := Read(t.Context(), strings.NewReader(content), Options{})
		if _, isFilesFault := errors.AsType[*Error](err); !isFilesFault || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestAFolderIsReadAsItsFiles(t *testing.T) {
	folder := t.TempDir()
	for name, content := range map[string]string{"1.csv": partA, "2.csv.gz": inGzip(partB), "notes.txt": "Hello.\n"} {
		if err := os.WriteFile(filepath.Join(folder, name), []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	got, err := ReadFile(t.Context(), folder, Options{})
	if err != nil {
		t.Fatal(err)
	}
	if jobNames(got) != "a b" || !slices.Equal(got.Workload.TaskSpec(1).Demand, sim.Vector{sim.Unit, 0, 0, 5 * sim.Unit}) {
		t.Errorf("got jobs %s, the second with %v", jobNames(got), got.Workload.TaskSpec(1).Demand)
	}
	if !slices.Contains(got.Report.Notes, "Files that were not read: notes.txt.") {
		t.Errorf("notes are %q", got.Report.Notes)
	}
}

func TestStrictRefusesASkippedRow(t *testing.T) {
	log := swfPart + "2 0 0 -1 1 -1 -1 1 5 -1 1 1 1 1 1 1 -1 -1\n"
	if _, err := Read(t.Context(), strings.NewReader(log), Options{Strict: true}); err == nil || !strings.Contains(err.Error(), "no run time (line 2)") {
		t.Errorf("got %v", err)
	}
}
