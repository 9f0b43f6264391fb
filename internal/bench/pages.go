package bench

import (
	"context"
	"fmt"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"time"

	"makespanner/internal/quantity"
)

// What a page or chart may take.
const (
	mostWait     = 200  // ms
	mostSent     = 1000 // kB
	mostBusyWait = 250  // ms, at the 99th percentile
)

// generate writes a stream of jobs that load a cluster to 80%.
func (s *Suite) generate(ctx context.Context, jobs int, cluster string) (string, error) {
	path := filepath.Join(s.Scratch, strconv.Itoa(jobs)+".csv")
	text, err := exec.CommandContext(ctx, s.Program, "generate", "arrivals", "--out", path,
		"--set", "jobs="+strconv.Itoa(jobs), "--set", "cluster="+cluster).CombinedOutput()
	if err != nil {
		return "", fmt.Errorf("generate a trace: %w\n%s", err, text)
	}
	return path, nil
}

func (s *Suite) huge(ctx context.Context) error {
	tasks, nodes := s.size(10_000_000), s.size(10_000)
	cluster := fmt.Sprintf("nodes=%d,cpu=32,memory=128GiB", nodes)
	path, err := s.generate(ctx, tasks, cluster)
	if err != nil {
		return err
	}
	var run reply
	began := time.Now()
	used, err := s.withDashboard(ctx, "huge", func(d *dashboard) error {
		if _, err := d.upload(ctx, path); err != nil {
			return err
		}
		if run, err = d.post(ctx, "/runs", `{"trace": 1, "policy": "fcfs", "cluster": [%q]}`, cluster); err == nil {
			run, err = d.await(ctx, "runs", run.ID)
		}
		return err
	})
	if err != nil {
		return err
	}
	s.report(fmt.Sprintf("%s tasks on %s nodes, stored", quantity.Count(int64(tasks)), quantity.Count(int64(nodes))),
		used.seconds().atMost(60), used.memory().atMost(3<<10), Figure{Value: time.Since(began).Seconds(), Unit: "s of waiting"})

	// A new server has nothing of the run in memory.
	_, err = s.withDashboard(ctx, "huge", func(d *dashboard) error {
		return s.timePages(ctx, d, "its pages, charts and zooms", runPaths(run.Summary.Makespan))
	})
	return err
}

// timePages asks for each path once. It reports the worst, and each that misses.
func (s *Suite) timePages(ctx context.Context, d *dashboard, work string, paths []string) error {
	figuresOf := func(a answer) []Figure {
		return []Figure{milliseconds(a.wait, "").atMost(mostWait), kilobytes(a.bytes, "").atMost(mostSent)}
	}
	var worst answer
	for _, path := range paths {
		a, err := d.fetch(ctx, path)
		if err != nil {
			return err
		}
		if figures := figuresOf(a); slices.ContainsFunc(figures, Figure.Missed) {
			s.report(path, figures...)
		}
		worst = answer{max(worst.wait, a.wait), max(worst.bytes, a.bytes)}
	}
	s.report(fmt.Sprintf("%s: the worst of %d", work, len(paths)), figuresOf(worst)...)
	return nil
}

func (s *Suite) pages(ctx context.Context) error {
	const cluster, details = "nodes=100,cpu=32,memory=128GiB", "keep: details"
	path, err := s.generate(ctx, s.size(200_000), cluster)
	if err != nil {
		return err
	}
	tiny, err := s.generate(ctx, 20, cluster)
	if err != nil {
		return err
	}
	runs := s.size(10_000)
	var first reply
	_, err = s.withDashboard(ctx, "pages", func(d *dashboard) error {
		if err := d.sweep(ctx, path, cluster, 20, details); err != nil {
			return err
		}
		if err := d.sweep(ctx, tiny, cluster, runs, details); err != nil {
			return err
		}
		first, err = d.await(ctx, "runs", 1)
		return err
	})
	if err != nil {
		return err
	}
	_, err = s.withDashboard(ctx, "pages", func(d *dashboard) error {
		lists := listPaths(runs)
		if err := s.timePages(ctx, d, "Compare with 20 runs", comparePaths(20, first.Summary.Makespan)); err != nil {
			return err
		}
		if err := s.timePages(ctx, d, "Runs with "+quantity.Count(int64(runs)), lists); err != nil {
			return err
		}
		if _, err := d.startSweep(ctx, path, cluster, 21, 1000*runtime.GOMAXPROCS(0), details); err != nil {
			return err
		}
		return s.timeBusyPages(ctx, d, slices.Concat([]string{"/"}, lists, runPaths(first.Summary.Makespan), comparePaths(3, first.Summary.Makespan)))
	})
	return err
}

// timeBusyPages goes through the paths again and again, one request at a time.
func (s *Suite) timeBusyPages(ctx context.Context, d *dashboard, paths []string) error {
	waits := make([]time.Duration, s.size(1000))
	for i := range waits {
		a, err := d.fetch(ctx, paths[i%len(paths)])
		if err != nil {
			return err
		}
		waits[i] = a.wait
	}
	slices.Sort(waits)
	s.report("pages while every core is simulating",
		milliseconds(waits[len(waits)/2], "at the median"), milliseconds(waits[len(waits)*99/100], "at p99").atMost(mostBusyWait))
	return nil
}
