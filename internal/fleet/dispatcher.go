package fleet

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"makespanner/internal/runner"
	"makespanner/internal/store"
)

// Config says where a Dispatcher meets its workers: give Listen or External.
type Config struct {
	Store  *store.Store
	Runner *runner.Runner
	Log    *slog.Logger
	// Listen is the address of an embedded NATS server.
	Listen string
	// External is a NATS cluster that exists.
	External *Join
	// Lease is how long a silent worker keeps its runs.
	Lease time.Duration
}

// A Dispatcher offers a Runner's queued runs to remote workers, and takes their results.
type Dispatcher struct {
	Config
	streams
	broker *broker // nil with an external cluster
	conn   *nats.Conn
	roster roster

	stop  context.CancelFunc
	loops sync.WaitGroup
	// settled takes the runs that have come back to the one goroutine that owns the ledger.
	settled chan []settlement
}

// StartDispatcher begins to take workers.
func StartDispatcher(ctx context.Context, config Config) (_ *Dispatcher, err error) {
	serving, stop := context.WithCancel(context.WithoutCancel(ctx))
	d := &Dispatcher{Config: config, stop: stop, settled: make(chan []settlement), roster: roster{lease: config.Lease, members: map[string]*Member{}, wanted: map[int64]bool{}}}
	defer func() {
		if err != nil {
			d.Close()
		}
	}()
	owner, err := ownerOf(filepath.Join(d.Store.Dir(), Folder))
	if err == nil {
		err = d.connect(ctx)
	}
	if err != nil {
		return nil, err
	}
	js, err := jetstream.New(d.conn)
	if err == nil {
		d.streams, err = openStreams(ctx, js, owner, d.Lease)
	}
	if err != nil {
		return nil, fmt.Errorf("set up JetStream: %w", err)
	}
	ledger, err := d.openLedger(ctx)
	if err != nil {
		return nil, err
	}
	if _, err := d.conn.Subscribe(reportSubject, d.answerReport); err != nil {
		return nil, err
	}
	d.loops.Go(func() { ledger.keep(serving) })
	return d, d.collect(serving)
}

// ownerOf returns the name by which JetStream knows a data folder.
func ownerOf(folder string) (string, error) {
	path := filepath.Join(folder, "owner")
	name, err := os.ReadFile(path)
	if errors.Is(err, os.ErrNotExist) {
		if name, err = []byte(rand.Text()), os.MkdirAll(folder, 0o700); err == nil {
			err = writeSecret(path, name)
		}
	}
	return string(name), err
}

func (d *Dispatcher) connect(ctx context.Context) (err error) {
	complain := nats.ErrorHandler(func(_ *nats.Conn, _ *nats.Subscription, err error) { d.Log.Warn("nats", "error", err) })
	if d.External != nil {
		d.conn, err = d.External.connect(complain)
	} else if d.broker, err = startBroker(ctx, d.Listen, d.Store.Dir(), d.Log); err == nil {
		d.conn, err = d.broker.connect(complain)
	}
	return err
}

// Close stops offering runs. Workers go on with those that they have, and return them after a restart.
func (d *Dispatcher) Close() {
	d.stop()
	d.loops.Wait()
	if d.conn != nil {
		d.conn.Close()
	}
	if d.broker != nil {
		d.broker.close()
	}
}

// Invitation returns where workers connect, and the path of their join file, which an external cluster lacks.
func (d *Dispatcher) Invitation() (address, joinPath string) {
	if d.broker == nil {
		return d.External.Address, ""
	}
	d.broker.mu.Lock()
	defer d.broker.mu.Unlock()
	return d.broker.join.Address, d.broker.joinPath
}

// ErrExternal is the refusal to replace a secret that is not this server's.
var ErrExternal = errors.New("the workers' secret belongs to the NATS cluster; replace it there")

// ReplaceSecret writes a new join file. Workers with the old one are turned out, and their runs queued again.
func (d *Dispatcher) ReplaceSecret() error {
	if d.broker == nil {
		return ErrExternal
	}
	return d.broker.replaceSecret()
}
