package limits

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
)

func set(t *testing.T, settings ...string) {
	t.Helper()
	t.Cleanup(func() {
		_ = Set(nil)
		_, _ = Adopt(nil)
	})
	if err := Set(settings); err != nil {
		t.Fatal(err)
	}
}

func TestSettings(t *testing.T) {
	for _, tt := range []struct {
		setting string
		limit   *Limit
		want    int64
	}{
		{"tasks=200M", Tasks, 200_000_000},
		{" Tasks = 1.5k", Tasks, 1500},
		{"nodes=2e6", Nodes, 2_000_000},
		{"instances=1G", Instances, 1_000_000_000},
		{"upload=20GiB", Upload, 20 << 30},
		{"upload=0.5 gb", Upload, 512 << 20},
		{"line=64M", Line, 64 << 20},
		{"line=100B", Line, 100},
	} {
		if set(t, tt.setting); tt.limit.Value() != tt.want {
			t.Errorf("%s gives %d, want %d", tt.setting, tt.limit.Value(), tt.want)
		}
	}
}

func TestAWrongSettingChangesNothing(t *testing.T) {
	set(t, "nodes=7")
	for _, setting := range []string{
		"", "tasks", "task=1", "tasks=0", "tasks=-1", "tasks=1.5", "tasks=1MiB", "tasks=NaN", "upload=100",
		"tasks=1000000001", "instances=3G", "line=2GiB", "upload=1e99PiB", "sweep=18446744073709551617",
	} {
		if err := Set([]string{"nodes=8", setting}); err == nil || Nodes.Value() != 7 {
			t.Errorf("%q: got %v, and %d nodes", setting, err, Nodes.Value())
		}
	}
}

func TestARefusalSaysHowToRaiseTheLimit(t *testing.T) {
	set(t, "nodes=100M")
	for limit, want := range map[*Limit]string{
		Tasks: "over 50,000,000 (to raise the limit, start Makespanner with --limit tasks=100M or more)",
		Line:  "over 16 MiB (to raise the limit, start Makespanner with --limit line=32MiB or more)",
		Nodes: "over 100,000,000 (the limit nodes can go no higher)",
	} {
		if got := limit.Refusal("over %s"); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestOwnLimitsOutrankAdoptedOnes(t *testing.T) {
	set(t, "tasks=200M", "nodes=5", "line=1GiB")
	servers := Changed()
	set(t, "tasks=1k", "nodes=9", "sweep=3")
	stricter, err := Adopt(servers)
	if want := []string{"tasks=1k", "sweep=3"}; err != nil || !slices.Equal(stricter, want) {
		t.Errorf("got %v (%v), want %v", stricter, err, want)
	}
	if Line.Value() != 1<<30 || Nodes.Value() != 9 {
		t.Errorf("got a line of %d, and %d nodes", Line.Value(), Nodes.Value())
	}
}

func TestTheDocsHaveTheTable(t *testing.T) {
	docs, err := os.ReadFile("../../docs/limits.md")
	if err != nil {
		t.Fatal(err)
	}
	var table string
	for _, l := range All {
		table += fmt.Sprintf("| `%s` | %s | %s | %s |\n", l.Name, l.Of, l.Text(l.Default), l.Text(l.Ceiling))
	}
	if !strings.Contains(string(docs), table+"\n") {
		t.Errorf("docs/limits.md needs these rows:\n%s", table)
	}
}
