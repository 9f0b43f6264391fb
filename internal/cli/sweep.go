package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"makespanner/internal/analysis"
	"makespanner/internal/experiment"
	"makespanner/internal/quantity"
	"makespanner/internal/runner"
	"makespanner/internal/sim"
	"makespanner/internal/store"
	"makespanner/internal/trace"
)

type sweepCommand struct {
	Experiment string `arg:"" help:"The experiment: a YAML file of traces, policies and, optionally, clusters, load and seeds."`
	labFlags
	statsFlags
	bundleFlags
	DryRun bool `help:"Only count the runs."`
	JSON   bool `help:"Print one JSON object for each result."`
}

// labFlags are those of commands that run many runs without a server.
type labFlags struct {
	Data    string `placeholder:"DIR" help:"Keep the runs in this data folder, so that the dashboard shows them, and a second try resumes. Left out, nothing is kept."`
	Workers int    `placeholder:"N" help:"How many runs at a time. Left out: one for each core."`
}

// A lab is a data folder with its workers.
type lab struct {
	*runner.Runner
	store *store.Store
}

// inLab calls work, with a temporary data folder if none was given.
func (f *labFlags) inLab(ctx context.Context, out *streams, work func(lab) error) (err error) {
	folder, workers := f.Data, f.Workers
	if folder == "" {
		if folder, err = os.MkdirTemp("", "makespanner-*"); err != nil {
			return err
		}
		defer os.RemoveAll(folder)
	}
	if workers < 1 {
		workers = runtime.GOMAXPROCS(0)
	}
	catalogue, err := store.Open(ctx, folder)
	if err != nil {
		return err
	}
	defer catalogue.Close()
	log := slog.New(slog.NewTextHandler(out.stderr, &slog.HandlerOptions{Level: slog.LevelError})) // the command reports its runs itself
	pool := runner.Start(catalogue, runner.Config{Workers: workers, Log: log})
	defer pool.Close()
	return work(lab{pool, catalogue})
}

func (c *sweepCommand) Run(ctx context.Context, out *streams) error {
	d, err := readExperiment(c.Experiment)
	if err != nil {
		return err
	}
	query, err := c.query(d, c.Experiment)
	if err != nil {
		return err
	}
	size, _ := d.Size()
	if out.say("The sweep has %s results.", quantity.Count(int64(size))); c.DryRun {
		return nil
	}
	if err := c.checkBundle(inputsOf(d, c.Experiment)); err != nil {
		return err
	}
	d.SummariesOnly = d.SummariesOnly || c.Data == ""
	if c.Data == "" && (query.IsBreakdown() || d.EachJob) {
		d.SummariesOnly = false // the table needs the details
	}
	return c.inLab(ctx, out, func(l lab) error {
		id, err := l.Sweep(ctx, 0, d, &diskInputs{lab: l, folder: filepath.Dir(c.Experiment), out: out})
		if err != nil {
			return err
		}
		results, err := l.await(ctx, id, out)
		if err != nil {
			return err
		}
		if c.JSON {
			err = l.printResults(ctx, results, out)
		}
		return cmp.Or(err, c.report(ctx, l, d, results, query, out, c.JSON), errors.Join(c.writeBundle(ctx, l, id, out), failuresOf(results)))
	})
}

func readExperiment(path string) (*experiment.Definition, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	text, err := io.ReadAll(io.LimitReader(file, experiment.MaxFileBytes+1))
	if err != nil {
		return nil, err
	}
	d, err := experiment.Parse(text)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	d.Name = cmp.Or(d.Name, strings.TrimSuffix(filepath.Base(path), filepath.Ext(path)))
	return d, nil
}

// await returns once every run of the experiment has ended.
func (l lab) await(ctx context.Context, id int64, out *streams) (experiment.Results, error) {
	report, finish := out.progress("sweeping")
	defer finish()
	for pause := 2 * time.Millisecond; ; pause = min(2*pause, 400*time.Millisecond) {
		counts, err := l.store.ExperimentCounts(ctx, id)
		if err != nil {
			return nil, err
		}
		if counts.Pending() == 0 {
			return l.store.ExperimentResults(ctx, id)
		}
		report(int64(counts.Total()-counts.Pending()), int64(counts.Total()))
		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-time.After(pause):
		}
	}
}

// printResults prints a line for each point that is done, or for each of its jobs.
func (l lab) printResults(ctx context.Context, results experiment.Results, out *streams) error {
	for _, result := range results {
		if result.Summary == nil {
			continue
		}
		summaries, err := l.Summaries(ctx, result)
		if err != nil {
			return err
		}
		for _, summary := range summaries {
			if err := out.printJSON(struct {
				Trace   string            `json:"trace"`
				Cluster string            `json:"cluster"`
				Options map[string]string `json:"options"`
				Variant string            `json:"variant"`
				Load    float64           `json:"load"`
				Seed    uint64            `json:"seed"`
				analysis.Summary
			}{result.Trace, result.Cluster, result.Options, result.Variant, result.Load, result.Seed, summary}); err != nil {
				return err
			}
		}
	}
	return nil
}

func failuresOf(results experiment.Results) error {
	failed := slices.DeleteFunc(slices.Clone(results), func(r experiment.Result) bool { return r.Summary != nil })
	if len(failed) == 0 {
		return nil
	}
	return fmt.Errorf("%d of %d results are missing; the first, %s on %s: %s", len(failed), len(results), failed[0].Variant, failed[0].Trace, failed[0].Error)
}

// diskInputs finds an experiment's files beside it.
type diskInputs struct {
	lab
	optionFiles
	folder string
	out    *streams
}

func (d *diskInputs) path(name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(d.folder, filepath.FromSlash(name))
}

func (d *diskInputs) Trace(ctx context.Context, t experiment.Trace) (store.Trace, error) {
	file, _, err := trace.Open(d.path(t.Path))
	if err != nil {
		return store.Trace{}, err
	}
	defer file.Close()
	upload, err := d.Receive(ctx, t.Path, file)
	if err != nil {
		return store.Trace{}, err
	}
	defer d.Release(ctx, upload)
	record, err := d.ReadUpload(ctx, upload, trace.Options{Reading: t.Reading})
	if err == nil && record.Facts.Skipped > 0 {
		d.out.say("Skipped rows of %s: %s; `makespanner inspect` says why.", t.Label, quantity.Count(record.Facts.Skipped))
	}
	return record, err
}

func (d *diskInputs) Cluster(ctx context.Context, name string) (sim.Cluster, error) {
	file, err := readClusterFile(ctx, d.path(name), false)
	if err != nil {
		return sim.Cluster{}, err
	}
	return file.Cluster, nil
}

func (d *diskInputs) File(_ context.Context, name string) (string, error) {
	return d.readOptionFile(d.path(name))
}
