package fleet

import (
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/nats-io/nats-server/v2/server"

	"makespanner/internal/spec"
	"makespanner/internal/store"
)

// documented returns the block of docs/workers.md whose first line names a file.
func documented(t *testing.T, file string) string {
	t.Helper()
	page, err := os.ReadFile("../../docs/workers.md")
	block := regexp.MustCompile("(?s)\n(# " + regexp.QuoteMeta(file) + "\n.*?)```").FindSubmatch(page)
	if block == nil {
		t.Fatalf("the docs have no %s (%v)", file, err)
	}
	return string(block[1])
}

// startDocumentedNATS reads the docs' files as a user would fill them in, but listens on loopback.
func startDocumentedNATS(t *testing.T) (options *server.Options, ofServer, ofWorkers Join) {
	check, folder := (&lab{t: t}).check, t.TempDir()
	certificate, err := certificateAt(filepath.Join(folder, "nats.pem"))
	check(err)
	save := func(file string, replacements ...string) string {
		path := filepath.Join(folder, file)
		check(os.WriteFile(path, []byte(strings.NewReplacer(replacements...).Replace(documented(t, file))), 0o600))
		return path
	}
	pem := filepath.ToSlash(filepath.Join(folder, "nats.pem"))
	options, err = server.ProcessConfigFile(save("nats-server.conf", "/etc/nats/cert.pem", pem, "/etc/nats/key.pem", pem, "/var/lib/nats", filepath.ToSlash(folder)))
	check(err)
	options.Host, options.Port, options.NoSigs, options.NoLog = "127.0.0.1", server.RANDOM_PORT, true, true
	cluster, err := server.NewServer(options)
	check(err)
	cluster.Start()
	t.Cleanup(func() { cluster.Shutdown(); cluster.WaitForShutdown() })
	if !cluster.ReadyForConnections(time.Minute) {
		t.Fatal("NATS did not start")
	}
	joinOf := func(file string) Join {
		join, err := ReadJoin(save(file))
		check(err)
		join.Address, join.ServerName, join.Certificate = cluster.Addr().String(), serverName, string(asPEM(certificate.Certificate[0]))
		return join
	}
	return options, joinOf("server.join"), joinOf("worker.join")
}

func TestTheDocumentedNATSGivesWorkersTheirPermissions(t *testing.T) {
	t.Parallel()
	options, _, join := startDocumentedNATS(t)
	user := options.Users[slices.IndexFunc(options.Users, func(user *server.User) bool { return user.Username == join.User })]
	if got := user.Permissions; !reflect.DeepEqual(got, &workerPermissions) {
		t.Errorf("got %+v and %+v, want %+v and %+v", got.Publish, got.Subscribe, workerPermissions.Publish, workerPermissions.Subscribe)
	}
}

func TestALargeRunGoesThroughTheDocumentedNATS(t *testing.T) {
	t.Parallel()
	_, ofServer, ofWorkers := startDocumentedNATS(t)
	l := newLab(t, 0, &ofServer)
	l.join = ofWorkers
	l.hire(1 << 30)

	// NATS sends 2 MiB at first, and the rest only as its flow control is answered.
	const jobs = 10_000
	var text strings.Builder
	text.WriteString("job,duration,cpu\n")
	for i := range jobs {
		fmt.Fprintf(&text, "%s%d,3,1\n", strings.Repeat("long-name-", 50), i)
	}
	var err error
	l.trace, err = l.Runner.AddTrace(t.Context(), "large.csv", strings.NewReader(text.String()))
	l.check(err)
	run := l.await(l.submit(spec.Spec{Policy: "fcfs", Cluster: oneCore}).ID)
	if info, err := os.Stat(l.Store.ResultPath(run.ID)); err != nil || info.Size() <= mostInline || *run.Summary.Makespan != 3*jobs {
		t.Fatalf("got %v (%s), with the file %v", run.Status, run.Error, err)
	}
	l.awaitEmpty(l.work, l.returns, l.inputs.stream, l.outputs.stream)
}

func TestASecondDataFolderIsRefusedOnOneNATSAccount(t *testing.T) {
	t.Parallel()
	_, ofServer, _ := startDocumentedNATS(t)
	first := newLab(t, 0, &ofServer)
	config := first.Config
	data, err := store.Open(t.Context(), t.TempDir())
	first.check(err)
	defer data.Close()
	config.Store = data
	if _, err := StartDispatcher(t.Context(), config); err == nil || !strings.Contains(err.Error(), "another data folder") {
		t.Errorf("got %v", err)
	}

	first.Close()
	again, err := StartDispatcher(t.Context(), first.Config)
	first.check(err)
	again.Close()
}
