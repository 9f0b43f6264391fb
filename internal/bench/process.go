package bench

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"
)

// A cost is what a whole process used.
type cost struct {
	cpu  time.Duration // user and system, on all threads
	peak int64         // bytes of resident memory
}

func costOf(state *os.ProcessState) cost {
	return cost{state.UserTime() + state.SystemTime(), peakMemory(state)}
}

func (c cost) seconds() Figure { return Figure{Value: c.cpu.Seconds(), Unit: "s"} }

func (c cost) memory() Figure { return Figure{Value: float64(c.peak) / (1 << 20), Unit: "MiB"} }

var errTooLong = errors.New("it took too long")

// A short command is repeated, and its least cost counts: noise only ever adds.
const (
	mostRepeats  = 5
	repeatWithin = 2 * time.Second
)

// time measures a command.
func (s *Suite) time(ctx context.Context, words ...string) (cost, error) {
	least, err := s.timeOnce(ctx, words)
	for spent, n := least.cpu, 1; err == nil && n < mostRepeats && spent < repeatWithin; n++ {
		var next cost
		next, err = s.timeOnce(ctx, words)
		least, spent = cost{min(least.cpu, next.cpu), min(least.peak, next.peak)}, spent+next.cpu
	}
	return least, err
}

func (s *Suite) timeOnce(ctx context.Context, words []string) (cost, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, s.Limit, errTooLong)
	defer cancel()
	var messages strings.Builder
	command := exec.CommandContext(ctx, words[0], words[1:]...)
	command.Stderr, command.WaitDelay = &messages, time.Second
	switch err := command.Run(); {
	case err == nil:
		return costOf(command.ProcessState), nil
	case ctx.Err() != nil:
		return cost{}, context.Cause(ctx)
	default:
		return cost{}, fmt.Errorf("%s: %w\n%s", strings.Join(words, " "), err, messages.String())
	}
}

// timeRun measures `makespanner run`, which reads, simulates, audits and summarizes.
func (s *Suite) timeRun(ctx context.Context, trace, policy string, flags ...string) (cost, error) {
	return s.time(ctx, append([]string{s.Program, "run", trace, "--json", "--policy", policy}, flags...)...)
}

// reportTooLong turns errTooLong into a missed row, and returns any other error.
func (s *Suite) reportTooLong(work string, err error) error {
	if !errors.Is(err, errTooLong) {
		return err
	}
	s.Report(Row{Group: s.group, Work: work, Missed: true, Figures: []Figure{{Value: s.Limit.Seconds(), Unit: "s, and not done (MISSED)"}}})
	return nil
}

// A daemon is the program, running until it is interrupted.
type daemon struct {
	command  *exec.Cmd
	messages strings.Builder
}

func (s *Suite) daemon(args ...string) *daemon {
	d := &daemon{command: exec.Command(s.Program, args...)}
	d.command.Stderr = &d.messages
	// Settings that are meant for the user's own server must not reach this one.
	d.command.Env = slices.DeleteFunc(os.Environ(), func(setting string) bool { return strings.HasPrefix(setting, "MAKESPANNER_") })
	return d
}

func (d *daemon) interrupt() {
	if d.command.Process.Signal(os.Interrupt) != nil {
		_ = d.command.Process.Kill() // Windows has no interrupt
	}
}

func (d *daemon) wait() (cost, error) {
	err := d.command.Wait()
	if err != nil {
		err = fmt.Errorf("makespanner %s: %w\n%s", d.command.Args[1], err, d.messages.String())
	}
	return costOf(d.command.ProcessState), err
}
