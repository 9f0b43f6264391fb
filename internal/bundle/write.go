package bundle

import (
	"archive/zip"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"time"

	"makespanner/internal/experiment"
	"makespanner/internal/limits"
	"makespanner/internal/runner"
	"makespanner/internal/sim"
	"makespanner/internal/spec"
	"makespanner/internal/store"
)

// A Lab is a data folder with its workers.
type Lab struct {
	Store  *store.Store
	Runner *runner.Runner
}

// Export writes a finished experiment as a bundle. With traces, it adds the files of those that are here.
func (l Lab) Export(ctx context.Context, w io.Writer, id int64, withTraces bool) error {
	e, err := l.Store.Experiment(ctx, id)
	if err != nil {
		return err
	}
	counts, err := l.Store.ExperimentCounts(ctx, id)
	if err != nil {
		return err
	}
	if counts.Pending() > 0 || counts[store.Done] == 0 {
		return fmt.Errorf("experiment %d %w to bundle: %d of its %d runs are done; let it finish first", id, store.ErrNoResult, counts[store.Done], counts.Total())
	}
	results, err := l.Store.ExperimentResults(ctx, id)
	if err != nil {
		return err
	}
	for i, t := range e.Definition.Traces {
		if filepath.IsAbs(t.Path) { // it would tell of the author's disk
			e.Definition.Traces[i].Path = filepath.Base(t.Path)
		}
	}
	m := Manifest{Format: format, Version: version, Engine: spec.Engine, Definition: e.Definition}
	if err := l.describe(ctx, &m, results); err != nil {
		return err
	}
	figures, err := l.Draw(ctx, e)
	if err != nil {
		return err
	}
	for _, figure := range figures {
		m.Figures = append(m.Figures, figure.File)
	}
	manifest, errManifest := json.Marshal(m)
	definition, errDefinition := e.Definition.YAML()
	if err := errors.Join(errManifest, errDefinition); err != nil {
		return err
	}
	if len(manifest) > limits.Manifest.Int() {
		return fmt.Errorf("experiment %d %w %s", id, store.ErrNoResult, limits.Manifest.Refusal("that fits a bundle's limit of %s; split it"))
	}

	z := packer{Writer: zip.NewWriter(w), modified: e.Created}
	z.add(manifestName, manifest)
	z.add("experiment.yaml", definition)
	for _, figure := range figures {
		z.add(figureFolder+figure.Name, figure.Content)
	}
	for i := 0; withTraces && i < len(m.Traces); i++ {
		z.addIfPresent(tracesFolder+m.Traces[i].Hash, l.Store.UploadPath(store.Upload{Hash: m.Traces[i].Hash}))
	}
	if z.err != nil {
		return z.err
	}
	return z.Close()
}

// describe lists the finished points, and their runs, clusters and traces once each.
func (l Lab) describe(ctx context.Context, m *Manifest, results experiment.Results) error {
	runs, clusters, traces := map[int64]int{}, map[string]int{}, map[string]bool{}
	for _, result := range results {
		if result.Summary == nil {
			m.LeftOut++
			continue
		}
		if _, listed := runs[result.Run]; !listed {
			run, err := l.Store.Run(ctx, result.Run)
			if err != nil {
				return err
			}
			if !traces[run.Spec.Trace] {
				t, err := l.Store.Trace(ctx, run.TraceID)
				if err != nil {
					return err
				}
				traces[t.Hash], m.Traces = true, append(m.Traces, File{t.Name, t.Hash, t.Bytes})
			}
			key := spec.Spec{Cluster: run.Spec.Cluster}.Hash()
			if _, listed := clusters[key]; !listed {
				clusters[key], m.Clusters = len(m.Clusters), append(m.Clusters, run.Spec.Cluster)
			}
			run.Spec.Cluster = sim.Cluster{}
			runs[result.Run], m.Runs = len(m.Runs), append(m.Runs, Run{clusters[key], run.Spec, run.Summary})
		}
		m.Points = append(m.Points, Point{result.Point, runs[result.Run]})
	}
	return nil
}

// A packer keeps its first error, and writes nothing after it.
type packer struct {
	*zip.Writer
	modified time.Time
	err      error
}

func (z *packer) create(name string) (w io.Writer) {
	if z.err == nil {
		w, z.err = z.CreateHeader(&zip.FileHeader{Name: name, Method: zip.Deflate, Modified: z.modified})
	}
	return w
}

func (z *packer) add(name string, content []byte) {
	if w := z.create(name); z.err == nil {
		_, z.err = w.Write(content)
	}
}

func (z *packer) addIfPresent(name, path string) {
	file, err := os.Open(path)
	if err != nil {
		if !errors.Is(err, os.ErrNotExist) {
			z.err = err
		}
		return
	}
	defer file.Close()
	if w := z.create(name); z.err == nil {
		_, z.err = io.Copy(w, file)
	}
}
