package cli

import (
	"crypto/rand"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/url"
	"os"
	"path"
	"regexp"
	"strconv"
	"strings"

	"makespanner/internal/server"
)

// accessFlags say who reaches the dashboard, and how.
type accessFlags struct {
	TLSCert  string `name:"tls-cert" placeholder:"FILE" help:"Serve HTTPS with this certificate, in PEM, followed by its chain."`
	TLSKey   string `name:"tls-key" placeholder:"FILE" help:"The certificate's private key, in PEM."`
	BasePath string `placeholder:"/PATH" help:"Serve under this path, behind a proxy. A token is then required, even on loopback."`
}

var isPlainPath = regexp.MustCompile(`^(/[\w.~-]+)*$`).MatchString

// basePath is "" or, however it was typed, like /makespanner.
func (f *accessFlags) basePath() string { return strings.TrimSuffix(path.Clean("/"+f.BasePath), "/") }

func (f *accessFlags) checkAccess() error {
	if (f.TLSCert == "") != (f.TLSKey == "") {
		return errors.New("--tls-cert and --tls-key go together; if one file holds both, give it to each")
	}
	if !isPlainPath(f.basePath()) {
		return fmt.Errorf("--base-path %q must be a path of letters, digits, dots and dashes, as in /makespanner", f.BasePath)
	}
	return nil
}

// An entrance is where and how the dashboard is reached.
type entrance struct {
	net.Listener
	token string
	link  string // to open in a browser
}

// secure puts TLS and a token in front of a listener, as the flags and its address demand.
func (f *accessFlags) secure(listener net.Listener, token string) (entrance, error) {
	address := listener.Addr().(*net.TCPAddr)
	token, err := f.tokenFor(address, token)
	if err != nil {
		return entrance{}, err
	}
	link, host := url.URL{Scheme: "http", Path: f.basePath() + "/"}, hostOf(address)
	if f.TLSCert != "" {
		certificate, err := f.certificate()
		if err != nil {
			return entrance{}, err
		}
		listener = tls.NewListener(listener, &tls.Config{Certificates: []tls.Certificate{certificate}, NextProtos: []string{"h2", "http/1.1"}})
		link.Scheme, host = "https", certifiedName(certificate, host)
	}
	link.Host = net.JoinHostPort(host, strconv.Itoa(address.Port))
	// A service has its token from the environment, and its output is a log.
	if token != "" && token != strings.TrimSpace(os.Getenv("MAKESPANNER_TOKEN")) {
		link.RawQuery = url.Values{"token": {token}}.Encode()
	}
	return entrance{listener, token, link.String()}, nil
}

// tokenFor never lets a server that other machines can reach go without a good
// token. A base path means a proxy, through which they reach even loopback.
func (f *accessFlags) tokenFor(address *net.TCPAddr, given string) (string, error) {
	given = strings.TrimSpace(given) // as HTTP does to the header that carries it
	switch {
	case address.IP.IsLoopback() && f.BasePath == "":
	case given == "":
		return rand.Text(), nil
	case len(given) < server.ShortestPublicToken:
		return "", fmt.Errorf("a server that other machines reach needs a --token of at least %d characters; leave it out to have one generated", server.ShortestPublicToken)
	}
	return given, nil
}

func (f *accessFlags) certificate() (tls.Certificate, error) {
	chain, err := os.ReadFile(f.TLSCert)
	if err != nil {
		return tls.Certificate{}, fmt.Errorf("--tls-cert: %w", err)
	}
	key, err := os.ReadFile(f.TLSKey)
	if err != nil {
		return tls.Certificate{}, fmt.Errorf("--tls-key: %w", err)
	}
	certificate, err := tls.X509KeyPair(chain, key)
	if err != nil {
		return certificate, fmt.Errorf("--tls-cert %s and --tls-key %s must be a certificate and its key, in PEM and without a passphrase: %w", f.TLSCert, f.TLSKey, err)
	}
	return certificate, nil
}

func hostOf(address *net.TCPAddr) string {
	if name, err := os.Hostname(); err == nil && address.IP.IsUnspecified() {
		return name
	}
	return address.IP.String()
}

// certifiedName returns the host or, if a browser would reject that, a name that the certificate has.
func certifiedName(certificate tls.Certificate, host string) string {
	if certificate.Leaf.VerifyHostname(host) != nil {
		for _, name := range certificate.Leaf.DNSNames {
			if !strings.HasPrefix(name, "*") {
				return name
			}
		}
	}
	return host
}
