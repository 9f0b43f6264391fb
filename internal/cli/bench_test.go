package cli

import (
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"makespanner/internal/bench"
)

func benchRows(t *testing.T, args ...string) (rows []bench.Row) {
	t.Helper()
	for line := range strings.Lines(succeed(t, append([]string{"bench", "--json"}, args...)...)) {
		var row bench.Row
		if err := json.Unmarshal([]byte(line), &row); err != nil {
			t.Fatal(err)
		}
		rows = append(rows, row)
	}
	return rows
}

func TestBenchComparesWithAPeer(t *testing.T) {
	rows := benchRows(t, "nodes", "--shrink", "1000", "--peer", fmt.Sprintf("nodes=%q version", os.Args[0]))
	if len(rows) != 1 || len(rows[0].Figures) != 5 {
		t.Fatalf("got %v, want one row of five figures", rows)
	}
	own, peer, ratio := rows[0].Figures[0].Value, rows[0].Figures[3].Value, rows[0].Figures[4].Value
	if difference := ratio - peer/own; own <= 0 || difference*difference > 1e-12 {
		t.Errorf("%v s against the peer's %v s is given as %v times as fast", own, peer, ratio)
	}
}

// The pages that it times must exist: any other answer than 200 is an error.
func TestBenchFindsEveryPage(t *testing.T) {
	var works []string
	for _, row := range benchRows(t, "huge", "pages", "--shrink", "2000") {
		works = append(works, strings.Split(row.Work, ":")[0])
	}
	for _, want := range []string{"5,000 tasks on 5 nodes, stored", "its pages, charts and zooms", "Compare with 20 runs", "Runs with 5", "pages while every core is simulating"} {
		if !slices.Contains(works, want) {
			t.Errorf("no row for %q among %q", want, works)
		}
	}
}

func TestBenchSpreadsRunsOverWorkers(t *testing.T) {
	rows := benchRows(t, "workers", "--shrink", "500")
	if len(rows) != 5 {
		t.Fatalf("got %v, want five rows", rows)
	}
	// A result file has several pages of 4 kB, which a summary lacks.
	if details, summaries := rows[0].Figures[5], rows[1].Figures[5]; summaries.Value <= 0 || details.Value < summaries.Value+8 {
		t.Errorf("got %v with details, and %v without", details, summaries)
	}
	if active := rows[2].Figures[0]; active.Value < 1 || active.AtLeast != 2 {
		t.Errorf("got %v, of two workers", active)
	}
	if fetched, carried := rows[4].Figures[0], rows[4].Figures[1]; fetched.Value != 1 || carried.Value < 1 || carried.Value >= 2 {
		t.Errorf("the trace was %v, and went %v", fetched, carried)
	}
}

func TestBenchCountsARunPastTheLimitAsAMiss(t *testing.T) {
	rows := benchRows(t, "scaling", "--policy", "fcfs", "--shrink", "10000", "--timeout", "1ns")
	if len(rows) != 4 || slices.ContainsFunc(rows, func(row bench.Row) bool { return !row.Missed }) {
		t.Errorf("got %v, want four missed rows", rows)
	}
}

func TestBenchRefusesWrongUsage(t *testing.T) {
	for want, args := range map[string][]string{
		"name their folder with --traces": {"logs"},
		"choose from logs, alibaba":       {"everything"},
		"choose from fcfs, easy":          {"--peer", "sjf=true"},
		"needs a shell":                   {"--peer", "easy=a | b"},
	} {
		if _, stderr, code := invoke(t, append([]string{"bench"}, args...)...); code != exitUsage || !strings.Contains(stderr, want) {
			t.Errorf("%v: exit %d with %q, want %q", args, code, stderr, want)
		}
	}
}
