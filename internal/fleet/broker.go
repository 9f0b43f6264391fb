package fleet

import (
	"context"
	"crypto/rand"
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"math"
	"net"
	"os"
	"path/filepath"
	"strconv"
	"sync"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"
)

// Folder is the part of the data folder that holds the certificate and JetStream's files.
const Folder = "fleet"

// A broker is the embedded NATS server.
type broker struct {
	server   *server.Server
	door     doorkeeper
	joinPath string

	mu   sync.Mutex
	join Join
}

// startBroker listens for workers, and writes their join file. The secret stays that of the last one.
func startBroker(ctx context.Context, listen, dataFolder string, log *slog.Logger) (*broker, error) {
	address, err := net.ResolveTCPAddr("tcp", listen)
	if err != nil {
		return nil, err
	}
	certificate, err := certificateAt(filepath.Join(dataFolder, Folder, "broker.pem"))
	if err != nil {
		return nil, err
	}
	b := &broker{joinPath: filepath.Join(dataFolder, JoinFile), door: doorkeeper{own: rand.Text()}}
	b.join = Join{User: workerUser, Secret: rand.Text(), ServerName: serverName, Certificate: string(asPEM(certificate.Certificate[0]))}
	if last, err := ReadJoin(b.joinPath); err == nil && len(last.Secret) >= len(b.join.Secret) {
		b.join.Secret = last.Secret
	}
	b.door.workers.Store(new(b.join.Secret))

	host, _, _ := net.SplitHostPort(listen)
	options := &server.Options{
		Host: host, Port: address.Port, NoSigs: true, CustomClientAuthentication: &b.door,
		TLSConfig:  &tls.Config{Certificates: []tls.Certificate{certificate}, MinVersion: tls.VersionTLS13},
		TLSTimeout: 10, AuthTimeout: 10, // seconds, for a thousand workers that start at once
		JetStream: true, StoreDir: filepath.Join(dataFolder, Folder), JetStreamMaxStore: math.MaxInt64 / 2, DisableJetStreamBanner: true,
	}
	if address.Port == 0 {
		options.Port = server.RANDOM_PORT
	}
	if err := b.start(ctx, options, log); err != nil {
		return nil, fmt.Errorf("accept workers on %s: %w", listen, err)
	}
	if address.IP == nil || address.IP.IsUnspecified() {
		host, err = os.Hostname()
	}
	b.join.Address = net.JoinHostPort(host, strconv.Itoa(b.server.Addr().(*net.TCPAddr).Port))
	if err = errors.Join(err, b.join.write(b.joinPath)); err != nil {
		b.close()
		return nil, err
	}
	return b, nil
}

func (b *broker) start(ctx context.Context, options *server.Options, log *slog.Logger) (err error) {
	if b.server, err = server.NewServer(options); err != nil {
		return err
	}
	ctx, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	b.server.SetLogger(brokerLog{log, fail}, false, false)
	for b.server.Start(); ctx.Err() == nil; {
		if b.server.ReadyForConnections(100 * time.Millisecond) {
			return nil
		}
	}
	b.close()
	return context.Cause(ctx)
}

func (b *broker) connect(options ...nats.Option) (*nats.Conn, error) {
	return nats.Connect("", append(options, nats.InProcessServer(b.server), nats.UserInfo("server", b.door.own), nats.MaxReconnects(-1))...)
}

// replaceSecret writes a new join file, and turns out the workers that are connected.
func (b *broker) replaceSecret() error {
	b.mu.Lock()
	defer b.mu.Unlock()
	join := b.join
	join.Secret = rand.Text()
	if err := join.write(b.joinPath); err != nil {
		return err
	}
	b.join = join
	b.door.workers.Store(&join.Secret)
	connections, err := b.server.Connz(&server.ConnzOptions{Limit: math.MaxInt32})
	if err != nil {
		return err
	}
	for _, connection := range connections.Conns {
		if connection.TLSVersion != "" {
			_ = b.server.DisconnectClientByID(connection.Cid) // it may have left
		}
	}
	return nil
}

func (b *broker) close() {
	b.server.Shutdown()
	b.server.WaitForShutdown()
}

// brokerLog passes on what matters of NATS's log.
type brokerLog struct {
	log  *slog.Logger
	fail context.CancelCauseFunc
}

func (brokerLog) Noticef(string, ...any) {}
func (brokerLog) Debugf(string, ...any)  {}
func (brokerLog) Tracef(string, ...any)  {}

func (l brokerLog) Warnf(format string, args ...any) {
	l.log.Warn("nats", "message", fmt.Sprintf(format, args...))
}

func (l brokerLog) Errorf(format string, args ...any) { l.Warnf(format, args...) }

func (l brokerLog) Fatalf(format string, args ...any) { l.fail(fmt.Errorf(format, args...)) }
