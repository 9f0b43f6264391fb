package cli

import (
	"context"
	"errors"
	"fmt"
	"net"
	"time"

	"makespanner/internal/fleet"
)

// fleetFlags let other machines take the server's runs.
type fleetFlags struct {
	AcceptWorkers string        `xor:"broker" placeholder:"HOST:PORT" help:"Listen here for workers, with TLS, and write their join file in the data folder."`
	NATS          string        `xor:"broker" name:"nats" placeholder:"FILE" help:"Meet workers on the NATS cluster that this join file names, instead."`
	WorkerTimeout time.Duration `default:"30s" help:"How long a silent worker keeps its runs."`
}

func (f *fleetFlags) takesWorkers() bool { return f.AcceptWorkers != "" || f.NATS != "" }

func (f *fleetFlags) checkFleet() error {
	if _, _, err := net.SplitHostPort(f.AcceptWorkers); err != nil && f.AcceptWorkers != "" {
		return fmt.Errorf("--accept-workers %q needs a host and a port, as in 0.0.0.0:4222", f.AcceptWorkers)
	}
	if f.WorkerTimeout < time.Second {
		return errors.New("--worker-timeout must be at least 1s")
	}
	return nil
}

func (f *fleetFlags) dispatch(ctx context.Context, config fleet.Config, out *streams) (*fleet.Dispatcher, error) {
	config.Listen, config.Lease = f.AcceptWorkers, f.WorkerTimeout
	if f.NATS != "" {
		join, err := fleet.ReadJoin(f.NATS)
		if err != nil {
			return nil, err
		}
		config.External = &join
	}
	dispatcher, err := fleet.StartDispatcher(ctx, config)
	if err != nil {
		return nil, err
	}
	if address, joinPath := dispatcher.Invitation(); joinPath == "" {
		out.say("Workers are met on the NATS cluster at %s.", address)
	} else {
		out.say("Workers are accepted at %s. Copy %s to each, and run: makespanner worker --join %s", address, joinPath, fleet.JoinFile)
	}
	return dispatcher, nil
}
