package bench

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"

	"makespanner/internal/policy"
	"makespanner/internal/quantity"
)

// What ten times the tasks or nodes may cost.
const (
	mostTime   = 15
	mostMemory = 12
)

const nodeCores = 64

// searches spend a budget, however large the problem is.
var searches = []string{"mcts", "optimize"}

// A problem is a generated workload on like nodes.
type problem struct {
	tasks, nodes int
	// backlog has all tasks wait from the start, each of another size. Otherwise
	// tasks of 48 sizes arrive steadily, at 90% load.
	backlog bool
}

var growths = []struct {
	name         string
	small, large problem
}{
	{"steady, tasks", problem{50_000, 200, false}, problem{500_000, 200, false}},
	{"steady, nodes", problem{200_000, 200, false}, problem{200_000, 2_000, false}},
	{"backlog, tasks", problem{10_000, 100, true}, problem{100_000, 100, true}},
	{"backlog, nodes", problem{100_000, 100, true}, problem{100_000, 1_000, true}},
}

func (s *Suite) scaling(ctx context.Context) error {
	policies := s.Policies
	if policies == nil {
		policies = slices.DeleteFunc(policy.Names(), func(name string) bool { return slices.Contains(searches, name) })
	}
	for _, name := range policies {
		costOn := s.costsOf(ctx, name)
		for _, growth := range growths {
			work := fmt.Sprintf("%s, %s × 10", name, growth.name)
			small, err := costOn(growth.small)
			var large cost
			if err == nil {
				large, err = costOn(growth.large)
			}
			if err == nil {
				s.report(work, large.seconds(), large.memory(),
					times(large.cpu, small.cpu, "the time").atMost(mostTime), times(large.peak, small.peak, "the memory").atMost(mostMemory))
			} else if err := s.reportTooLong(work, err); err != nil {
				return err
			}
		}
	}
	return nil
}

// costsOf measures a policy once on each problem that it is asked about.
func (s *Suite) costsOf(ctx context.Context, policy string) func(problem) (cost, error) {
	costs, failures := map[problem]cost{}, map[problem]error{}
	return func(p problem) (cost, error) {
		if _, known := costs[p]; !known {
			path, err := s.write(fmt.Sprint(p), s.size(p.tasks), p.rows())
			if err != nil {
				return cost{}, err
			}
			costs[p], failures[p] = s.timeRun(ctx, path, policy, "--cluster", p.cluster())
		}
		return costs[p], failures[p]
	}
}

func (p problem) cluster() string {
	return fmt.Sprintf("nodes=%d,cpu=%d,memory=256GiB", p.nodes, nodeCores)
}

// rows draws the problem's tasks, as cells under generatedHeader.
func (p problem) rows() func() string {
	const meanDuration, meanCores, load, users = 600, 6.5, 0.9, 20
	cores := []int{1, 2, 3, 4, 6, 8, 12, 16}
	memoryPerCore := []int{512, 1024, 2048, 3072, 4096, 6144}
	draws, submit, task := rand.New(rand.NewPCG(1, 1)), 0.0, 0
	return func() string {
		task++
		duration := 1 + int(draws.ExpFloat64()*meanDuration)
		estimate := duration + draws.IntN(2*duration)
		// The task's number, in millionths of a MiB, keeps any two sizes apart.
		demand := fmt.Sprintf("%g,%.6f", float64(500+draws.IntN(15_501))/1000, float64(512+draws.IntN(65_024))+float64(task)/1e6)
		if !p.backlog {
			submit += draws.ExpFloat64() * meanCores * meanDuration / (load * nodeCores * float64(p.nodes))
			cpu := cores[draws.IntN(len(cores))]
			demand = fmt.Sprintf("%d,%d", cpu, cpu*memoryPerCore[draws.IntN(len(memoryPerCore))])
		}
		return fmt.Sprintf("%.3f,%d,%d,%s,u%d", submit, duration, estimate, demand, draws.IntN(users))
	}
}

const generatedHeader = "submit,duration,estimate,cpu,memory,user"

// write makes a trace in the scratch folder, unless it has one of that name.
func (s *Suite) write(name string, tasks int, row func() string) (string, error) {
	path := filepath.Join(s.Scratch, name+".csv")
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if errors.Is(err, os.ErrExist) {
		return path, nil
	} else if err != nil {
		return "", err
	}
	out := bufio.NewWriter(file)
	fmt.Fprintln(out, generatedHeader)
	for range tasks {
		fmt.Fprintln(out, row())
	}
	if err := errors.Join(out.Flush(), file.Close()); err != nil {
		return "", fmt.Errorf("write %s tasks: %w", quantity.Count(int64(tasks)), err)
	}
	return path, nil
}
