// Package bench measures the program against its targets of speed and memory. It
// times whole processes, as a user starts them, and peers in the same way.
package bench

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"
)

// A Group is some measurements that share their set-up.
type Group struct {
	Name, Summary string
	// NeedsTraces says that it reads public traces.
	NeedsTraces bool

	measure func(*Suite, context.Context) error
}

// Groups lists every group, in the order that they run.
var Groups = []Group{
	{"logs", "Backfilling on the HPC2N, Curie and RICC logs.", true, (*Suite).logs},
	{"alibaba", "Packing the Alibaba 2018 sample on 4,034 machines, and on 40.", true, (*Suite).alibaba},
	{"workflows", "Tetris on the 250 small workflows, inside the process.", true, (*Suite).workflows},
	{"nodes", "A backlog of like jobs on 100 nodes.", false, (*Suite).nodes},
	{"scaling", "Each policy with ten times the tasks, and ten times the nodes.", false, (*Suite).scaling},
	{"huge", "Ten million tasks uploaded, run and stored, and then their charts.", false, (*Suite).huge},
	{"pages", "Compare with 20 runs, Runs with 10,000, and pages while every core is busy.", false, (*Suite).pages},
	{"workers", "The cost of dispatch, 50 workers on one server, and a 200 MB trace sent once.", false, (*Suite).workers},
}

// Lookup finds a group by name.
func Lookup(name string) (Group, error) {
	var names []string
	for _, group := range Groups {
		if strings.EqualFold(group.Name, name) {
			return group, nil
		}
		names = append(names, group.Name)
	}
	return Group{}, fmt.Errorf("there is no benchmark %q; choose from %s", name, strings.Join(names, ", "))
}

// A Suite holds what the measurements need.
type Suite struct {
	Program string // the path of makespanner itself
	Traces  string // the folder of public traces
	Scratch string // a folder for generated traces and data
	// Peers are other simulators' commands, under one of PeerNames.
	Peers map[string][]string
	// Policies are those to scale. Left out, they are all but the searches.
	Policies []string
	// Shrink divides the sizes of generated workloads.
	Shrink int
	// Limit is how long one run may take before it counts as a miss.
	Limit time.Duration
	// Report takes each row as soon as it is measured.
	Report func(Row)

	group string
}

// PeerNames are the works for which a peer can be given: three policies on
// HPC2N, and the group "nodes".
var PeerNames = []string{"fcfs", "easy", "conservative", "nodes"}

// Run measures a group.
func (s *Suite) Run(ctx context.Context, group Group) error {
	s.group = group.Name
	return group.measure(s, ctx)
}

func (s *Suite) report(work string, figures ...Figure) {
	s.Report(Row{Group: s.group, Work: work, Figures: figures, Missed: slices.ContainsFunc(figures, Figure.Missed)})
}

// size is a workload's size, once it is shrunk.
func (s *Suite) size(full int) int { return max(1, full/s.Shrink) }
