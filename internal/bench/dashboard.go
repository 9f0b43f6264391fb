package bench

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"mime/multipart"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"time"
)

const pollEvery = 100 * time.Millisecond

// A dashboard is `makespanner serve`, in a process of its own.
type dashboard struct {
	*daemon
	url string
}

// withDashboard serves a data folder in the scratch folder for as long as use
// takes, and returns what the server cost.
func (s *Suite) withDashboard(ctx context.Context, folder string, use func(*dashboard) error, flags ...string) (cost, error) {
	d := &dashboard{daemon: s.daemon(append([]string{"serve", "--listen", "127.0.0.1:0", "--data", filepath.Join(s.Scratch, folder)}, flags...)...)}
	stdout, err := d.command.StdoutPipe()
	if err == nil {
		err = d.command.Start()
	}
	if err != nil {
		return cost{}, err
	}
	greeting, err := bufio.NewReader(stdout).ReadString('\n')
	if err == nil {
		d.url = strings.TrimRight(greeting[strings.LastIndex(greeting, " ")+1:], "/\n")
		err = errors.Join(use(d), ctx.Err())
	}
	d.interrupt()
	used, failure := d.wait()
	if ctx.Err() == nil {
		err = errors.Join(err, failure)
	}
	return used, err
}

// A reply holds the fields of the API's answers that the measurements use.
type reply struct {
	ID      int64
	Status  string
	Error   string
	Pending int
	Runs    json.RawMessage // of an experiment, counts by status
	Workers []member
	Summary struct{ Makespan float64 }
}

func (d *dashboard) call(ctx context.Context, method, path, contentType string, body io.Reader) (r reply, err error) {
	request, err := http.NewRequestWithContext(ctx, method, d.url+"/api/v1"+path, body)
	if err != nil {
		return r, err
	}
	request.Header.Set("Content-Type", contentType)
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return r, err
	}
	defer response.Body.Close()
	if err = json.NewDecoder(response.Body).Decode(&r); err == nil && r.Error != "" {
		err = fmt.Errorf("%s %s: %s", method, path, r.Error)
	}
	return r, err
}

func (d *dashboard) post(ctx context.Context, path, format string, args ...any) (reply, error) {
	return d.call(ctx, http.MethodPost, path, "application/json", strings.NewReader(fmt.Sprintf(format, args...)))
}

func (d *dashboard) upload(ctx context.Context, path string) (reply, error) {
	file, err := os.Open(path)
	if err != nil {
		return reply{}, err
	}
	defer file.Close()
	var head, tail strings.Builder
	form := multipart.NewWriter(&head)
	if _, err := form.CreateFormFile("file", filepath.Base(path)); err != nil {
		return reply{}, err
	}
	fmt.Fprintf(&tail, "\r\n--%s--\r\n", form.Boundary())
	body := io.MultiReader(strings.NewReader(head.String()), file, strings.NewReader(tail.String()))
	return d.call(ctx, http.MethodPost, "/traces", form.FormDataContentType(), body)
}

// await returns a run or an experiment, once it has ended.
func (d *dashboard) await(ctx context.Context, kind string, id int64) (reply, error) {
	for {
		r, err := d.call(ctx, http.MethodGet, fmt.Sprintf("/%s/%d", kind, id), "", nil)
		if err != nil || r.Pending == 0 && r.Status != "queued" && r.Status != "running" {
			return r, err
		}
		time.Sleep(pollEvery)
	}
}

// startSweep queues a run of an uploaded trace for each seed. The setting is one more of the sweep's file.
func (d *dashboard) startSweep(ctx context.Context, trace, cluster string, firstSeed, lastSeed int, setting string) (reply, error) {
	return d.post(ctx, "/experiments", "{traces: [%s], clusters: [%q], policies: [random], seeds: %d..%d, %s}",
		filepath.Base(trace), cluster, firstSeed, lastSeed, setting)
}

// sweep uploads a trace, and waits for that many runs on it.
func (d *dashboard) sweep(ctx context.Context, trace, cluster string, runs int, setting string) error {
	r, err := d.upload(ctx, trace)
	if err == nil {
		r, err = d.startSweep(ctx, trace, cluster, 1, runs, setting)
	}
	if err == nil {
		r, err = d.await(ctx, "experiments", r.ID)
	}
	var counts struct{ Done int }
	if err == nil {
		err = json.Unmarshal(r.Runs, &counts)
	}
	if err == nil && counts.Done != runs {
		err = fmt.Errorf("only %d of %d runs succeeded", counts.Done, runs)
	}
	return err
}

// An answer is what it took to get a page or a chart.
type answer struct {
	wait  time.Duration
	bytes int64 // as they are sent to a browser
}

func (d *dashboard) fetch(ctx context.Context, path string) (answer, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, d.url+path, nil)
	if err != nil {
		return answer{}, err
	}
	request.Header.Set("Accept-Encoding", "gzip")
	began := time.Now()
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return answer{}, err
	}
	defer response.Body.Close()
	size, err := io.Copy(io.Discard, response.Body)
	if err == nil && response.StatusCode != http.StatusOK {
		err = fmt.Errorf("GET %s: %s", path, response.Status)
	}
	return answer{time.Since(began), size}, err
}
