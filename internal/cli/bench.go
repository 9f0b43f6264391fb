package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"runtime"
	"slices"
	"strings"
	"time"

	"makespanner/internal/bench"
	"makespanner/internal/policy"
	"makespanner/internal/protocol"
)

type benchCommand struct {
	Groups  []string          `arg:"" optional:"" name:"group" help:"What to measure: see above. Left out: all that it has the traces for."`
	Traces  string            `type:"existingdir" placeholder:"DIR" help:"The folder of public traces (docs/performance.md)."`
	Peer    map[string]string `mapsep:"none" placeholder:"WORK='CMD ARGS'" help:"Time another simulator's command beside ours: for fcfs, easy or conservative on HPC2N, or for nodes."`
	Policy  []string          `placeholder:"P" help:"The policies to scale (default: all but the searches)."`
	Shrink  int               `default:"1" placeholder:"N" help:"Divide the sizes of generated workloads by this, for a quick look."`
	Timeout time.Duration     `default:"5m" help:"How long one run may take before it counts as a miss."`
	JSON    bool              `help:"Print one JSON object for each row."`

	groups []bench.Group
	peers  map[string][]string
}

// Help is called by kong, for the command's long description.
func (*benchCommand) Help() string {
	var text strings.Builder
	text.WriteString("The groups:\n\n")
	for _, group := range bench.Groups {
		fmt.Fprintf(&text, "  %-10s %s\n", group.Name, group.Summary)
	}
	return text.String()
}

// Validate is called by kong, so its errors are wrong usage.
func (c *benchCommand) Validate() (err error) {
	if c.Shrink < 1 || c.Timeout <= 0 {
		return errors.New("--shrink and --timeout must be positive")
	}
	for _, name := range c.Policy {
		if _, err := policy.Lookup(name); err != nil {
			return fmt.Errorf("--policy: %w", err)
		}
	}
	c.peers = map[string][]string{}
	for work, command := range c.Peer {
		if !slices.Contains(bench.PeerNames, work) {
			return fmt.Errorf("--peer %s: choose from %s", work, strings.Join(bench.PeerNames, ", "))
		}
		if c.peers[work], err = protocol.SplitCommand(command); err != nil {
			return fmt.Errorf("--peer %s: %w", work, err)
		}
	}
	return c.chooseGroups()
}

func (c *benchCommand) chooseGroups() error {
	lacksTraces := func(group bench.Group) bool { return group.NeedsTraces && c.Traces == "" }
	if c.groups = nil; len(c.Groups) == 0 {
		c.groups = slices.DeleteFunc(slices.Clone(bench.Groups), lacksTraces)
	}
	for _, name := range c.Groups {
		group, err := bench.Lookup(name)
		if err != nil {
			return err
		}
		if lacksTraces(group) {
			return fmt.Errorf("%s reads public traces; name their folder with --traces", group.Name)
		}
		c.groups = append(c.groups, group)
	}
	return nil
}

func (c *benchCommand) Run(ctx context.Context, out *streams) error {
	program, err := os.Executable()
	if err != nil {
		return err
	}
	scratch, err := os.MkdirTemp("", "makespanner-bench-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	var rows, missed int
	var printing error
	suite := bench.Suite{
		Program: program, Traces: c.Traces, Scratch: scratch, Peers: c.peers, Policies: c.Policy, Shrink: c.Shrink, Limit: c.Timeout,
		Report: func(row bench.Row) {
			if rows++; row.Missed {
				missed++
			}
			printing = errors.Join(printing, c.print(out, row))
		},
	}
	out.say("Seconds are CPU time, and milliseconds are waiting. %d cores, %s/%s, %s.", runtime.GOMAXPROCS(0), runtime.GOOS, runtime.GOARCH, runtime.Version())
	for _, group := range c.groups {
		out.say("\n%s", group.Summary)
		if err := suite.Run(ctx, group); err != nil {
			return err
		}
	}
	out.say("\n%d of %d rows missed a target.", missed, rows)
	return printing
}

func (c *benchCommand) print(out *streams, row bench.Row) error {
	if c.JSON {
		return out.printJSON(row)
	}
	_, err := fmt.Fprintln(out.stdout, row)
	return err
}
