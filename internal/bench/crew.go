package bench

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/shirou/gopsutil/v4/process"

	"makespanner/internal/fleet"
)

// A crew is a dashboard that executes nothing itself, and its workers, each in a process.
type crew struct {
	*dashboard
	link    *link
	workers []*daemon
	cpu     time.Duration // of the workers that were dismissed
}

// A member is a worker, as the API lists it.
type member struct {
	Local   bool
	Done    int
	Fetched int64 `json:"fetched_bytes"`
}

// withCrew calls use once all workers have joined, and returns what the server cost.
func (s *Suite) withCrew(ctx context.Context, folder string, workers, slots int, use func(*crew) error) (cost, error) {
	return s.withDashboard(ctx, folder, func(d *dashboard) (err error) {
		c, join := &crew{dashboard: d}, filepath.Join(s.Scratch, folder+".join")
		if err := c.invite(filepath.Join(s.Scratch, folder, fleet.JoinFile), join); err != nil {
			return err
		}
		defer c.link.Close()
		defer func() { err = errors.Join(err, c.dismiss()) }()
		for i := range workers {
			name := fmt.Sprint(folder, "-", i)
			worker := s.daemon("worker", "--join", join, "--name", name, "--workers", strconv.Itoa(slots), "--cache", filepath.Join(s.Scratch, name))
			if err := worker.command.Start(); err != nil {
				return err
			}
			c.workers = append(c.workers, worker)
		}
		if _, err := c.awaitMembers(ctx, func(members []member) bool { return len(members) == workers }); err != nil {
			return err
		}
		return use(c)
	}, "--accept-workers", "127.0.0.1:0", "--workers", "0")
}

// invite opens the link, and writes a copy of the server's join file that leads through it.
func (c *crew) invite(original, path string) error {
	join, err := fleet.ReadJoin(original)
	if err != nil {
		return err
	}
	text, err := os.ReadFile(original)
	if err != nil {
		return err
	}
	if c.link, err = openLink(join.Address); err != nil {
		return err
	}
	return os.WriteFile(path, []byte(strings.Replace(string(text), join.Address, c.link.Addr().String(), 1)), 0o600)
}

func (c *crew) dismiss() (err error) {
	for _, worker := range c.workers {
		worker.interrupt()
	}
	for _, worker := range c.workers {
		used, failure := worker.wait()
		c.cpu, err = c.cpu+used.cpu, errors.Join(err, failure)
	}
	c.workers = nil
	return err
}

func (c *crew) awaitMembers(ctx context.Context, ready func([]member) bool) ([]member, error) {
	for {
		r, err := c.call(ctx, http.MethodGet, "/workers", "", nil)
		remote := slices.DeleteFunc(r.Workers, func(m member) bool { return m.Local })
		if err != nil || ready(remote) {
			return remote, err
		}
		time.Sleep(pollEvery)
	}
}

// A spell is what the server spent in a stretch of time.
type spell struct {
	wait, cpu time.Duration
	bytes     int64 // over the link, both ways
}

func (c *crew) during(ctx context.Context, work func() error) (spell, error) {
	server, began := process.Process{Pid: int32(c.command.Process.Pid)}, time.Now()
	soFar := func() (spell, error) {
		used, err := server.TimesWithContext(ctx)
		if err != nil {
			return spell{}, err
		}
		return spell{time.Since(began), time.Duration((used.User + used.System) * float64(time.Second)), c.link.toWorkers.Load() + c.link.toServer.Load()}, nil
	}
	before, err := soFar()
	if err == nil {
		err = work()
	}
	if err != nil {
		return spell{}, err
	}
	after, err := soFar()
	return spell{after.wait - before.wait, after.cpu - before.cpu, after.bytes - before.bytes}, err
}
