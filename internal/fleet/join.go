package fleet

import (
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	"os"
	"strings"
	"time"

	"github.com/google/renameio/v2/maybe"
	"github.com/nats-io/nats.go"
	"go.yaml.in/yaml/v4"
)

// JoinFile is the name of the workers' Join in the data folder.
const JoinFile = "worker.join"

// A Join says how to reach a NATS server, and how to know it.
type Join struct {
	Address string `yaml:"address"` // HOST:PORT, or several with commas
	User    string `yaml:"user,omitempty"`
	Secret  string `yaml:"secret,omitempty"`
	// Credentials is the path of a NATS credentials file, in place of a user and secret.
	Credentials string `yaml:"credentials,omitempty"`
	// Certificate is the one to trust, as PEM. Without it, the system's are trusted.
	Certificate string `yaml:"certificate,omitempty"`
	// ServerName is the name in the server's certificate, if that is not its host's.
	ServerName string `yaml:"server_name,omitempty"`
}

// ReadJoin reads a join file.
func ReadJoin(path string) (j Join, err error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return j, err
	}
	// The parser's message is left out, as it may quote the secret.
	if yaml.Load(text, &j, yaml.WithKnownFields()) != nil || j.Address == "" {
		return j, fmt.Errorf("%s is not a join file; copy %s from the server's data folder, whole, or write one as docs/workers.md shows", path, JoinFile)
	}
	return j, nil
}

func (j Join) write(path string) error {
	text, err := yaml.Marshal(j)
	if err != nil {
		return err
	}
	return writeSecret(path, append([]byte("# Whoever has this file can take runs, and read their traces: makespanner worker --join FILE\n"), text...))
}

// writeSecret replaces a file with one that only its owner can read.
func writeSecret(path string, content []byte) error {
	if err := os.Chmod(path, 0o600); err != nil && !errors.Is(err, os.ErrNotExist) { // a replaced file keeps its mode
		return err
	}
	return maybe.WriteFile(path, content, 0o600)
}

// connect always uses TLS, and reconnects for as long as the secret holds.
func (j Join) connect(options ...nats.Option) (*nats.Conn, error) {
	config := &tls.Config{ServerName: j.ServerName, MinVersion: tls.VersionTLS12}
	if j.Certificate != "" {
		if config.RootCAs = x509.NewCertPool(); !config.RootCAs.AppendCertsFromPEM([]byte(j.Certificate)) {
			return nil, errors.New("the join file's certificate is damaged; copy the file again")
		}
	}
	login := nats.UserInfo(j.User, j.Secret)
	if j.Credentials != "" {
		login = nats.UserCredentials(j.Credentials)
	}
	conn, err := nats.Connect(j.Address, append(options, nats.Secure(config), login, nats.Timeout(10*time.Second),
		nats.MaxReconnects(-1), nats.ReconnectWait(250*time.Millisecond), nats.PingInterval(10*time.Second))...)
	return conn, j.explain(err)
}

// errUnreachable is the one failure to connect that waiting may cure.
var errUnreachable = errors.New("does not answer")

func (j Join) explain(err error) error {
	var untrusted *tls.CertificateVerificationError
	var network net.Error
	switch {
	case err == nil:
		return nil
	case errors.As(err, &untrusted):
		return fmt.Errorf("the certificate of %s is not the one in the join file, so the secret was not sent; copy the file again (%w)", j.Address, untrusted.Err)
	case errors.Is(err, nats.ErrAuthorization) || strings.Contains(strings.ToLower(err.Error()), nats.AUTHORIZATION_ERR):
		return fmt.Errorf("%s refused the secret, which may have been replaced; copy the join file again", j.Address)
	case errors.Is(err, nats.ErrNoServers) || errors.As(err, &network):
		return fmt.Errorf("%s %w; check that the server runs, and that no firewall is in the way (%w)", j.Address, errUnreachable, err)
	}
	return fmt.Errorf("connect to %s: %w", j.Address, err)
}
