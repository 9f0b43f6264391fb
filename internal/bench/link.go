package bench

import (
	"io"
	"net"
	"sync/atomic"
)

// A link relays the workers' connections on loopback, and counts their bytes, TLS included.
type link struct {
	net.Listener
	toWorkers, toServer counter
}

type counter struct{ atomic.Int64 }

func (c *counter) Write(bytes []byte) (int, error) {
	c.Add(int64(len(bytes)))
	return len(bytes), nil
}

func openLink(server string) (*link, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	l := &link{Listener: listener}
	go func() {
		for worker, err := l.Accept(); err == nil; worker, err = l.Accept() {
			go l.relay(worker, server)
		}
	}()
	return l, nil
}

// relay ends when either side does. A worker that is cut off connects again.
func (l *link) relay(worker net.Conn, address string) {
	defer worker.Close()
	server, err := net.Dial("tcp", address)
	if err != nil {
		return
	}
	go func() {
		defer server.Close()
		_, _ = io.Copy(io.MultiWriter(&l.toServer, server), worker)
	}()
	_, _ = io.Copy(io.MultiWriter(&l.toWorkers, worker), server)
}
