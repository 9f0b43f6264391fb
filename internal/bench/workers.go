package bench

import (
	"context"
	"fmt"
	"os"
	"time"

	"makespanner/internal/quantity"
)

const (
	mostDispatch = 5 // ms of CPU a run
	tinyRuns     = 5000
	smallCluster = "nodes=4,cpu=32,memory=128GiB"
)

func (s *Suite) workers(ctx context.Context) error {
	tiny, err := s.generate(ctx, 20, smallCluster)
	if err != nil {
		return err
	}
	for _, measure := range []func(context.Context) error{
		func(ctx context.Context) error { return s.dispatch(ctx, tiny, "details") },
		func(ctx context.Context) error { return s.dispatch(ctx, tiny, "summaries") },
		func(ctx context.Context) error { return s.crowd(ctx, tiny) },
		s.largeTrace,
	} {
		limited, cancel := context.WithTimeoutCause(ctx, s.Limit, errTooLong)
		if err = measure(limited); err != nil && limited.Err() != nil {
			err = s.reportTooLong("a sweep on workers", context.Cause(limited))
		}
		if cancel(); err != nil {
			return err
		}
	}
	return nil
}

// dispatch does one sweep on one machine and on two workers. What the second takes more is the cost of spreading it.
func (s *Suite) dispatch(ctx context.Context, trace, keep string) error {
	runs := s.size(tinyRuns)
	sweep := func(d *dashboard) error { return d.sweep(ctx, trace, smallCluster, runs, "keep: "+keep) }
	alone, err := s.withDashboard(ctx, "alone-"+keep, sweep, "--workers", "2")
	if err != nil {
		return err
	}
	var c *crew
	server, err := s.withCrew(ctx, "spread-"+keep, 2, 1, func(hired *crew) error { c = hired; return sweep(c.dashboard) })
	if err != nil {
		return err
	}
	each := func(cpu time.Duration, what string) Figure { return milliseconds(cpu/time.Duration(runs), what) }
	s.report(fmt.Sprintf("dispatch of %s runs, keeping %s", quantity.Count(int64(runs)), keep),
		each(max(server.cpu+c.cpu-alone.cpu, 0), "of CPU more a run").atMost(mostDispatch),
		each(alone.cpu, "on one machine"), each(server.cpu, "on the server"), each(c.cpu, "on the workers"),
		kilobytes(c.link.toWorkers.Load()/int64(runs), "out"), kilobytes(c.link.toServer.Load()/int64(runs), "back"))
	return nil
}

// crowd has many workers wait, and then share a sweep.
func (s *Suite) crowd(ctx context.Context, trace string) error {
	workers, runs := max(2, s.size(50)), s.size(tinyRuns)
	rest := 10 * time.Second / time.Duration(s.Shrink)
	_, err := s.withCrew(ctx, "crowd", workers, 1, func(c *crew) error {
		time.Sleep(rest / 4) // until their polls have slowed down
		idle, err := c.during(ctx, func() error { time.Sleep(rest); return nil })
		if err != nil {
			return err
		}
		busy, err := c.during(ctx, func() error { return c.sweep(ctx, trace, smallCluster, runs, "keep: summaries") })
		if err != nil {
			return err
		}
		members, err := c.awaitMembers(ctx, func(members []member) bool {
			done := 0
			for _, m := range members {
				done += m.Done
			}
			return done == runs
		})
		if err != nil {
			return err
		}
		var active float64
		for _, m := range members {
			active += float64(min(m.Done, 1))
		}
		s.report(fmt.Sprintf("%d workers on one server", workers), Figure{Value: active, Unit: "took part"}.atLeast(float64(workers)),
			rate(int64(runs), "runs", busy.wait), milliseconds(busy.cpu/time.Duration(runs), "of the server's CPU a run"))
		workerSeconds := idle.wait.Seconds() * float64(workers)
		s.report(fmt.Sprintf("%d idle workers, each second and worker", workers),
			milliseconds(time.Duration(float64(idle.cpu)/workerSeconds), "of the server's CPU"), kilobytes(int64(float64(idle.bytes)/workerSeconds), ""))
		return nil
	})
	return err
}

// largeTrace has all slots of a worker want one trace at once, and then again.
func (s *Suite) largeTrace(ctx context.Context) error {
	const slots, runs = 4, 12
	trace, err := s.generate(ctx, max(s.size(5_000_000), 100), smallCluster)
	if err != nil {
		return err
	}
	file, err := os.Stat(trace)
	if err != nil {
		return err
	}
	_, err = s.withCrew(ctx, "large", 1, slots, func(c *crew) error {
		if err := c.sweep(ctx, trace, smallCluster, runs, "transforms: {first: 20}"); err != nil {
			return err
		}
		if err := c.dismiss(); err != nil { // its last report has the whole count
			return err
		}
		members, err := c.awaitMembers(ctx, func(members []member) bool { return len(members) == 1 })
		if err != nil {
			return err
		}
		s.report(fmt.Sprintf("a trace of %s MB, for %d runs on %d slots", rounded(float64(file.Size())/1e6), runs, slots),
			times(members[0].Fetched, file.Size(), "fetched").atLeast(1).atMost(1), times(c.link.toWorkers.Load(), file.Size(), "over the link"))
		return nil
	})
	return err
}
