package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"runtime"
	"time"

	"makespanner/internal/fleet"
	"makespanner/internal/memory"
)

type workerCommand struct {
	Join string `required:"" placeholder:"FILE" help:"The file worker.join, from the server's data folder."`
	machineFlags
	Name  string        `help:"Its name on the Workers page (default: the host's)."`
	Cache string        `placeholder:"DIR" help:"Where to keep traces (default: the user's cache folder)."`
	Idle  time.Duration `placeholder:"TIME" help:"Exit after this long without work, as in 5m (default: never)."`
	Grace time.Duration `default:"15s" help:"How long runs may go on after SIGTERM or Ctrl-C, before they are handed back."`
	logFlags
}

// Validate is called by kong, so its errors are wrong usage.
func (c *workerCommand) Validate() error {
	if c.workers() == 0 || c.Idle < 0 || c.Grace < 0 {
		return errors.New("--workers must be at least 1, and --idle and --grace cannot be negative")
	}
	return c.checkMachine()
}

func (c *workerCommand) Run(ctx context.Context, out *streams) error {
	log := c.startLog(out)
	join, err := fleet.ReadJoin(c.Join)
	if err != nil {
		return err
	}
	if c.Cache == "" {
		if c.Cache, err = os.UserCacheDir(); err != nil {
			return fmt.Errorf("%w; name a folder with --cache", err)
		}
	}
	host, _ := os.Hostname()
	slots := c.workers()
	// One more thread keeps reports going while every slot is busy.
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(max(runtime.GOMAXPROCS(0), slots+1)))
	defer memory.Confine(c.bytes)()
	return fleet.Work(ctx, fleet.WorkerConfig{
		Join: join, Name: cmp.Or(c.Name, host, "worker"), Slots: slots, Memory: c.bytes, Cache: c.Cache, Idle: c.Idle, Grace: c.Grace,
		Log: log,
	})
}
