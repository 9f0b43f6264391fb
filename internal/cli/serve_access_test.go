package cli

import (
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"io"
	"net"
	"net/http"
	"net/http/cookiejar"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

func TestAPublicServerHasAGoodToken(t *testing.T) {
	for _, tt := range []struct {
		ip, basePath string
		public       bool
	}{{"127.0.0.1", "", false}, {"::1", "", false}, {"127.0.0.1", "/lab", true}, {"127.0.0.1", "/", true}, {"0.0.0.0", "", true}, {"::", "", true}, {"192.0.2.1", "", true}} {
		flags, address := accessFlags{BasePath: tt.basePath}, &net.TCPAddr{IP: net.ParseIP(tt.ip)}
		for _, none := range []string{"", strings.Repeat(" ", 20)} {
			if token, err := flags.tokenFor(address, none); err != nil || (len(token) >= 26) != tt.public {
				t.Errorf("%+v: without a token, got %q and %v", tt, token, err)
			}
		}
		if _, err := flags.tokenFor(address, "eleven-long"); (err != nil) != tt.public {
			t.Errorf("%+v: with a short token, got %v", tt, err)
		}
		if token, err := flags.tokenFor(address, "twelve-long."); err != nil || token != "twelve-long." {
			t.Errorf("%+v: with a long token, got %q and %v", tt, token, err)
		}
	}
}

func TestServeWithTLSUnderABasePath(t *testing.T) {
	donor := httptest.NewTLSServer(nil) // its certificate is for 127.0.0.1 and example.com, and its client trusts it
	defer donor.Close()
	pair, folder := donor.TLS.Certificates[0], t.TempDir()
	cert, key := filepath.Join(folder, "cert.pem"), filepath.Join(folder, "key.pem")
	private, _ := x509.MarshalPKCS8PrivateKey(pair.PrivateKey)
	for path, block := range map[string]*pem.Block{cert: {Type: "CERTIFICATE", Bytes: pair.Certificate[0]}, key: {Type: "PRIVATE KEY", Bytes: private}} {
		if err := os.WriteFile(path, pem.EncodeToMemory(block), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	if got := certifiedName(tls.Certificate{Leaf: donor.Certificate()}, "node7"); got != "example.com" {
		t.Errorf("the address names %s, which the certificate does not", got)
	}

	command := []string{"serve", "--listen=127.0.0.1:0", "--data", t.TempDir()}
	for want, flags := range map[string][]string{
		"go together":          {"--tls-cert", cert},
		"--tls-key: open":      {"--tls-cert", cert, "--tls-key", key + "x"},
		"have been switched":   {"--tls-cert", key, "--tls-key", cert},
		"as in /makespanner":   {"--base-path", "https://lab.example/ms"},
		"least 12 characters;": {"--base-path", "/ms", "--token", "abc"},
	} {
		var stderr strings.Builder
		if exit := Run(t.Context(), append(command, flags...), io.Discard, &stderr); exit == exitOK || !strings.Contains(stderr.String(), want) {
			t.Errorf("%q: got exit %d and %q, want %q", flags, exit, &stderr, want)
		}
	}

	p := launch(t, append(command, "--tls-cert", cert, "--tls-key", key, "--base-path", "ms/")...)
	greeting := regexp.MustCompile(`is at ((https://127.0.0.1:\d+/ms/)\?token=(\w+))\n`)
	eventually(t, "the server starts", func() bool { return p.hasExited() || strings.Contains(p.said(), "is at") })
	printed := greeting.FindStringSubmatch(p.said())
	if printed == nil {
		t.Fatal("it printed no such address")
	}
	client := donor.Client()
	client.Jar, _ = cookiejar.New(nil)
	for _, step := range []struct {
		address string
		status  int
	}{{printed[2], http.StatusUnauthorized}, {printed[1], http.StatusOK}, {printed[2] + "api/v1/runs", http.StatusOK}} {
		reply, err := client.Get(step.address)
		if err != nil {
			t.Fatal(err)
		}
		if reply.Body.Close(); reply.StatusCode != step.status {
			t.Errorf("%s: got %s", step.address, reply.Status)
		}
		if login := reply.Request.Response; login != nil && !login.Cookies()[0].Secure {
			t.Error("the cookie is not Secure")
		}
	}
	if strings.Count(p.said(), printed[3]) != 1 {
		t.Error("the token is in the log")
	}
}

func TestATokenFromTheEnvironmentIsNotPrinted(t *testing.T) {
	const token = "the-token-of-the-lab"
	t.Setenv("MAKESPANNER_TOKEN", token)
	s := serve(t, t.TempDir())
	if _, err := s.try(http.MethodGet, "/runs", "", nil); err == nil || !strings.Contains(err.Error(), "401") || strings.Contains(s.said(), token) {
		t.Errorf("without the token, got %v", err)
	}
}
