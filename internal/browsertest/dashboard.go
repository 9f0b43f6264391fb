package browsertest

import (
	"context"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"

	"makespanner/internal/runner"
	"makespanner/internal/server"
	"makespanner/internal/store"
)

// A Dashboard is the real server on a loopback port, with an empty data folder.
type Dashboard struct {
	URL string

	t       testing.TB
	dir     string
	store   *store.Store
	runner  *runner.Runner
	current atomic.Pointer[server.Server]
}

// Serve starts a dashboard that lasts until the test ends.
func Serve(t testing.TB) *Dashboard {
	t.Helper()
	d := &Dashboard{t: t, dir: t.TempDir()}
	d.start()
	front := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		d.current.Load().ServeHTTP(w, r)
	}))
	d.URL = front.URL
	t.Cleanup(func() {
		front.Close()
		d.stop()
	})
	return d
}

// Restart keeps nothing but the data folder and the address.
func (d *Dashboard) Restart() {
	d.t.Helper()
	d.stop()
	d.start()
}

func (d *Dashboard) start() {
	d.t.Helper()
	var err error
	if d.store, err = store.Open(context.Background(), d.dir); err != nil {
		d.t.Fatal(err)
	}
	log := slog.New(slog.NewTextHandler(d.t.Output(), nil))
	d.runner = runner.Start(d.store, runner.Config{Workers: 1, Log: log})
	d.current.Store(server.New(server.Config{Store: d.store, Runner: d.runner, Log: log}))
}

func (d *Dashboard) stop() {
	d.runner.Close()
	if err := d.store.Close(); err != nil {
		d.t.Error(err)
	}
}
