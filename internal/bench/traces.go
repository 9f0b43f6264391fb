package bench

import (
	"context"
	"encoding/json"
	"fmt"
	"os/exec"
	"path/filepath"

	"makespanner/internal/trace"
)

// A work is one run, and what it is held to.
type work struct {
	name, trace, policy string
	flags               []string
	count               int64
	things              string  // what is counted
	rate                float64 // the target, if any
	peer                string
	ratio               float64 // the target against the peer, if any
}

func (s *Suite) measure(ctx context.Context, w work) error {
	own, err := s.timeRun(ctx, w.trace, w.policy, w.flags...)
	if err != nil {
		return s.reportTooLong(w.name, err)
	}
	figures := []Figure{own.seconds(), own.memory(), rate(w.count, w.things, own.cpu).atLeast(w.rate)}
	if command := s.Peers[w.peer]; command != nil {
		peer, err := s.time(ctx, command...)
		if err != nil {
			return fmt.Errorf("the peer for %s: %w", w.peer, err)
		}
		figures = append(figures, Figure{Value: peer.cpu.Seconds(), Unit: "s for the peer"}, times(peer.cpu, own.cpu, "as fast").atLeast(w.ratio))
	}
	s.report(w.name, figures...)
	return nil
}

// inspect reads in another process: a child's peak memory is never reported as
// lower than its parent's.
func (s *Suite) inspect(ctx context.Context, path string) (facts trace.Facts, err error) {
	text, err := exec.CommandContext(ctx, s.Program, "inspect", "--json", path).Output()
	if err != nil {
		return facts, fmt.Errorf("read %s, which docs/performance.md says where to find: %w", path, err)
	}
	return facts, json.Unmarshal(text, &facts)
}

// measureAll runs each work on one public trace.
func (s *Suite) measureAll(ctx context.Context, file string, works ...work) error {
	path := filepath.Join(s.Traces, file)
	facts, err := s.inspect(ctx, path)
	for i := 0; i < len(works) && err == nil; i++ {
		works[i].trace, works[i].count = path, facts.Instances
		err = s.measure(ctx, works[i])
	}
	return err
}

func (s *Suite) logs(ctx context.Context) error {
	onHPC2N := func(policy string, ratio float64) work {
		return work{name: policy + ", HPC2N", policy: policy, things: "jobs", peer: policy, ratio: ratio}
	}
	err := s.measureAll(ctx, "swf/HPC2N-2002-2.1-cln.swf.gz", onHPC2N("easy", 40), onHPC2N("fcfs", 20), onHPC2N("conservative", 40))
	for _, log := range [][2]string{{"Curie", "swf/CEA-Curie-2011-2.1-cln.swf.gz"}, {"RICC", "swf/RICC-2010-2.swf.gz"}} {
		if err != nil {
			break
		}
		asLogged := work{name: "easy, " + log[0], policy: "easy", things: "jobs", rate: 300_000}
		doubled := asLogged
		doubled.name, doubled.flags = asLogged.name+" at double load", []string{"--load", "2"}
		err = s.measureAll(ctx, log[1], asLogged, doubled)
	}
	return err
}

func (s *Suite) alibaba(ctx context.Context) error {
	var works []work
	for _, policy := range []string{"tetris", "drf", "firstfit"} {
		for _, cluster := range [][2]string{
			{"4,034", filepath.Join(s.Traces, "alibaba2018/machine_meta.csv.gz")},
			{"40", "nodes=40,cpu=96,memory=100"},
		} {
			works = append(works, work{
				name: policy + ", Alibaba 2018 on " + cluster[0] + " machines", policy: policy,
				flags: []string{"--cluster", cluster[1]}, things: "instances", rate: 500_000,
			})
		}
	}
	return s.measureAll(ctx, "alibaba2018/batch_task_selected_dags.csv.gz", works...)
}

func (s *Suite) nodes(ctx context.Context) error {
	jobs := s.size(100_000)
	path, err := s.write("alike", jobs, func() string { return "0,300,300,1,10GiB,u1" })
	if err != nil {
		return err
	}
	return s.measure(ctx, work{
		name: "drf, like jobs on 100 nodes", trace: path, policy: "drf", flags: []string{"--cluster", "nodes=100,cpu=32,memory=1TiB"},
		count: int64(jobs), things: "jobs", peer: "nodes",
	})
}
