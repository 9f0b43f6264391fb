// Package cli holds the commands, and wires the other parts together.
package cli

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/alecthomas/kong"

	"makespanner/internal/chart"
	"makespanner/internal/limits"
	"makespanner/internal/memory"
	"makespanner/internal/policy"
	"makespanner/internal/trace"
)

// Exit codes.
const (
	exitOK       = 0
	exitBadInput = 1
	exitUsage    = 2
)

type commands struct {
	Limits limitFlags `embed:""`

	Serve     serveCommand     `cmd:"" help:"Start the dashboard."`
	Worker    workerCommand    `cmd:"" help:"Take runs from a dashboard on another machine."`
	Backup    backupCommand    `cmd:"" help:"Copy the data folder, even while the dashboard runs."`
	Inspect   inspectCommand   `cmd:"" help:"Say what a trace holds, and what could not be read."`
	Run       runCommand       `cmd:"" help:"Run policies on a trace and compare them."`
	Sweep     sweepCommand     `cmd:"" help:"Run an experiment: every policy on every trace, cluster, load and seed."`
	Size      sizeCommand      `cmd:"" help:"Find the fewest nodes with which each policy meets a target."`
	Reproduce reproduceCommand `cmd:"" help:"Rerun a bundle, confirm each digest and rebuild each figure."`
	Plot      plotCommand      `cmd:"" help:"Draw a chart of result files, or a figure of an experiment."`
	Check     checkCommand     `cmd:"" help:"Audit a schedule that another tool made."`
	Nodes     nodesCommand     `cmd:"" help:"Report the nodes of a stored run at a time, as yarn node does."`
	Env       envCommand       `cmd:"" help:"Let a program play episodes, through JSON lines on standard input and output."`
	Generate  generateCommand  `cmd:"" help:"Write a synthetic workload as native CSV."`
	Convert   convertCommand   `cmd:"" help:"Write any trace as native CSV."`
	Policies  policiesCommand  `cmd:"" help:"List the policies and their options."`
	Bench     benchCommand     `cmd:"" help:"Measure speed and memory against their targets, and against other simulators."`
	Version   versionCommand   `cmd:"" help:"Print the version."`
}

// streams separates results, on stdout, from progress and messages.
type streams struct {
	stdout, stderr io.Writer
	log            *slog.Logger // if set, it takes the messages
}

func (s *streams) say(format string, args ...any) {
	s.tell(slog.LevelInfo, fmt.Sprintf(format, args...))
}

func (s *streams) tell(level slog.Level, message string) {
	if s.log != nil {
		s.log.Log(context.Background(), level, message)
		return
	}
	fmt.Fprintln(s.stderr, printable(message))
}

// printJSON writes one object on one line.
func (s *streams) printJSON(value any) error { return json.NewEncoder(s.stdout).Encode(value) }

// Main runs the command line and returns its exit code.
func Main(args []string) int {
	memory.Pace()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, stop) // a second signal kills at once
	return Run(ctx, args, os.Stdout, os.Stderr)
}

// Run is Main with its context and streams given.
func Run(ctx context.Context, args []string, stdout, stderr io.Writer) int {
	out := &streams{stdout: stdout, stderr: stderr}
	helped := false
	parser := kong.Must(&commands{},
		kong.Name("makespanner"),
		kong.Description("Simulate cluster scheduling policies on workload traces."),
		kong.Writers(stdout, stderr),
		kong.Exit(func(int) { helped = true }),
		kong.Vars{"policies": strings.Join(policy.Names(), ", "), "formats": strings.Join(trace.FormatNames(), ", ")},
		kong.Vars{"charts": strings.Join(runCharts(), ", "), "figures": strings.Join(chart.ExperimentFigures(), ", ")},
		kong.Vars{"data": defaultData()},
		kong.PostBuild(bindEnvironment),
		kong.Vars{"limits": limits.Defaults()},
		kong.BindTo(ctx, (*context.Context)(nil)),
	)
	command, err := parser.Parse(args)
	if helped {
		return exitOK
	}
	if err != nil {
		out.say("makespanner: %v\nSee makespanner --help.", err)
		return exitUsage
	}
	if err := command.Run(out); err != nil {
		if errors.Is(err, context.Canceled) {
			err = errors.New("interrupted")
		}
		out.tell(slog.LevelError, "makespanner: "+err.Error())
		return exitBadInput
	}
	return exitOK
}
