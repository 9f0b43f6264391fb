package cli

import (
	"bufio"
	"context"
	"io"
	"net/http"
	"strings"
	"testing"
)

func TestServe(t *testing.T) {
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	data, exit := t.TempDir(), make(chan int, 1)
	printed, stdout := io.Pipe()
	go func() {
		defer stdout.Close()
		exit <- Run(ctx, []string{"serve", "--listen", "127.0.0.1:0", "--data", data}, stdout, io.Discard)
	}()
	line, _ := bufio.NewReader(printed).ReadString('\n')
	_, address, _ := strings.Cut(strings.TrimSuffix(line, "/\n"), "http://")
	reply, err := http.Get("http://" + address + "/healthz")
	if err != nil || reply.StatusCode != http.StatusOK {
		t.Fatalf("after %q, got %v and %v", line, reply, err)
	}
	reply.Body.Close()

	for _, tt := range []struct {
		flag string
		exit int
		want string
	}{
		{"--listen=" + address, exitBadInput, "take a free port with --listen 127.0.0.1:0"},
		{"--listen=127.0.0.1:0", exitBadInput, "another server is using"},
		{"--listen=8080", exitUsage, "a host and a port"},
		{"--workers=0", exitUsage, "needs --accept-workers"},
	} {
		var stderr strings.Builder
		if got := Run(ctx, []string{"serve", "--data", data, tt.flag}, io.Discard, &stderr); got != tt.exit || !strings.Contains(stderr.String(), tt.want) {
			t.Errorf("%s: got exit %d and %q, want %d and %q", tt.flag, got, &stderr, tt.exit, tt.want)
		}
	}
	stop()
	if got := <-exit; got != exitOK {
		t.Errorf("stopping gave exit %d", got)
	}
}
