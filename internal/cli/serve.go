package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"runtime"
	"syscall"
	"time"

	"makespanner/internal/fleet"
	"makespanner/internal/memory"
	"makespanner/internal/runner"
	"makespanner/internal/server"
	"makespanner/internal/store"
)

// shutdownGrace is how long requests under way may take once the server stops.
const shutdownGrace = 5 * time.Second

// pageThreads is how many threads are left for pages while every worker is busy.
const pageThreads = 3

type serveCommand struct {
	Listen string `default:"127.0.0.1:8080" placeholder:"HOST:PORT" help:"Where to listen (default: ${default}). Port 0 takes any free one. Beyond loopback, a token is required."`
	dataFlag
	machineFlags
	Token string `help:"Require this token of every request. Beyond loopback, one is generated if none is given."`
	accessFlags
	fleetFlags
	logFlags
}

// Validate is called by the parser, so its errors are wrong usage.
func (c *serveCommand) Validate() error {
	if _, _, err := net.SplitHostPort(c.Listen); err != nil {
		return fmt.Errorf("--listen %q needs a host and a port, as in 127.0.0.1:8080", c.Listen)
	}
	if c.workers() == 0 && !c.takesWorkers() {
		return errors.New("--workers 0 leaves all runs to other machines, so it needs --accept-workers or --nats")
	}
	return cmp.Or(c.checkMachine(), c.checkAccess(), c.checkFleet())
}

// Run serves the dashboard until the context ends.
func (c *serveCommand) Run(ctx context.Context, out *streams) (err error) {
	log := c.startLog(out)
	listener, err := c.listen()
	if err != nil {
		return err
	}
	defer listener.Close()
	door, err := c.secure(listener, c.Token)
	if err != nil {
		return err
	}

	data, err := store.Open(ctx, c.Data)
	if err != nil {
		return err
	}
	log.Info("started", "version", version(), "listen", listener.Addr().String(), "data", data.Dir(), "workers", c.workers())
	defer log.Info("stopped")
	defer func() { err = errors.Join(err, data.Close()) }()
	if err := data.RecordCrashes(); err != nil {
		return err
	}
	workers := c.workers()
	// Were there no more threads than workers, a page would wait its turn anew after each call to SQLite.
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(max(runtime.GOMAXPROCS(0), workers+pageThreads)))
	defer memory.Confine(c.bytes)()
	runs := runner.Start(data, runner.Config{Workers: workers, Memory: c.bytes, Log: log, Remote: c.takesWorkers()})
	defer runs.Close()
	var dispatcher *fleet.Dispatcher
	if c.takesWorkers() {
		if dispatcher, err = c.dispatch(ctx, fleet.Config{Store: data, Runner: runs, Log: log}, out); err != nil {
			return err
		}
		defer dispatcher.Close()
	}

	dashboard := server.New(server.Config{Store: data, Runner: runs, Fleet: dispatcher, Log: log, Token: door.token, BasePath: c.basePath()})
	go dashboard.WatchMachine(ctx)
	web := &http.Server{
		Handler:           dashboard,
		ReadHeaderTimeout: 30 * time.Second,
		IdleTimeout:       2 * time.Minute,
		ErrorLog:          slog.NewLogLogger(log.Handler(), slog.LevelWarn),
	}
	failed := make(chan error, 1)
	go func() { failed <- web.Serve(door) }()
	fmt.Fprintf(out.stdout, "Makespanner is at %s\n", door.link)
	out.say("Traces and runs are kept in %s. Press Ctrl-C to stop.", data.Dir())

	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), shutdownGrace)
	defer cancel()
	if web.Shutdown(grace) != nil {
		return web.Close()
	}
	return nil
}

func (c *serveCommand) listen() (net.Listener, error) {
	listener, err := net.Listen("tcp", c.Listen)
	switch {
	case errors.Is(err, syscall.EADDRINUSE):
		host, _, _ := net.SplitHostPort(c.Listen)
		return nil, fmt.Errorf("%s is in use; stop what is running there, or take a free port with --listen %s",
			c.Listen, net.JoinHostPort(host, "0"))
	case err != nil:
		return nil, fmt.Errorf("%w; choose another address with --listen", err)
	}
	return listener, nil
}
