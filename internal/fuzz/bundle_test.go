package fuzz

import (
	"archive/zip"
	"bytes"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"makespanner/internal/analysis"
	"makespanner/internal/bundle"
	"makespanner/internal/experiment"
	"makespanner/internal/spec"
)

func FuzzManifest(f *testing.F) {
	d, err := experiment.Parse([]byte(experimentYAML))
	must(f, err)
	hash := strings.Repeat("a", 64)
	m := bundle.Manifest{Format: "makespanner-bundle", Version: 1, Definition: *d}
	m.Traces = append(m.Traces, bundle.File{Name: "a.swf", Hash: hash})
	m.Clusters = append(m.Clusters, smallProblem(f).Cluster)
	m.Runs = append(m.Runs, bundle.Run{Spec: spec.Spec{Trace: hash, Policy: "fcfs"}, Summary: &analysis.Summary{Digest: hash}})
	m.Points = append(m.Points, bundle.Point{Point: d.Points()[0]})
	manifest, err := json.Marshal(m)
	must(f, err)

	path := filepath.Join(f.TempDir(), "bundle.zip")
	open := func(t testing.TB, manifest []byte) error {
		var packed bytes.Buffer
		archive := zip.NewWriter(&packed)
		w, err := archive.CreateHeader(&zip.FileHeader{Name: "manifest.json", Method: zip.Store})
		must(t, err)
		_, err = w.Write(manifest)
		must(t, errors.Join(err, archive.Close(), os.WriteFile(path, packed.Bytes(), 0o600)))
		b, err := bundle.Open(t.Context(), path)
		if err != nil {
			return err
		}
		return b.Close()
	}
	must(f, open(f, manifest))
	f.Add(manifest)
	f.Fuzz(func(t *testing.T, manifest []byte) { refused[*bundle.Error](t, open(t, manifest)) })
}
