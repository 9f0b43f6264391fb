package browsertest

import (
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"testing"

	"makespanner/internal/server"
)

// serveBehindProxy returns the address of a dashboard that a proxy passes on under /lab.
func serveBehindProxy(t *testing.T, token string) string {
	d := Serve(t)
	back := httptest.NewServer(server.New(server.Config{Store: d.store, Runner: d.runner, Log: slog.New(slog.DiscardHandler), Token: token, BasePath: "/lab"}))
	t.Cleanup(back.Close)
	target, _ := url.Parse(back.URL)
	proxy := httputil.NewSingleHostReverseProxy(target)
	proxy.ErrorLog = slog.NewLogLogger(slog.DiscardHandler, slog.LevelError) // the browser abandons requests
	front := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if strings.Contains(r.Referer(), token) {
			t.Errorf("%s has the token in its Referer", r.URL)
		}
		proxy.ServeHTTP(w, r)
	}))
	t.Cleanup(front.Close)
	return front.URL + "/lab"
}

// A request outside /lab fails this test, as does a breach of the content security policy.
func TestHostileNamesBehindAProxy(t *testing.T) {
	const token, name = "the-token-of-the-lab", `<b>__f__{a|b}{b}`
	b := Open(t, serveBehindProxy(t, token))
	b.Visit("/?token=" + token)
	addTrace(b, writeFile(t, name+".csv", fmt.Sprintf("job,user,duration,cpu\n%s,%[1]s,100,1\n", name)))
	wantText(b, "h1", name)
	b.Click("#run-policies")
	runPolicies(b, "fcfs", "sjf")
	b.Click("#usage .chart-export summary")
	b.Click("#usage .chart-export button")
	waitForText(b, ".export-preview", "85 × ")
	if svg := b.Download(`.export [data-format="svg"]`); !strings.Contains(string(svg), "<svg") {
		t.Errorf("the figure is %.200s", svg)
	}

	b.Visit("/runs/1?tab=nodes")
	waitForCharts(b)
	b.Visit("/runs/1?tab=timeline")
	waitForCharts(b)
	const gantt = `ms-chart[src*="gantt"]`
	b.Click(gantt + " canvas")
	b.WaitUntil(`location.pathname === "/lab/runs/1/job"`)
	wantText(b, "h1", name)

	b.Visit("/runs/1?tab=timeline")
	waitForCharts(b)
	Eval[any](b, fmt.Sprintf(`{
		const canvas = document.querySelector('%s canvas'), box = canvas.getBoundingClientRect();
		canvas.dispatchEvent(new PointerEvent("pointermove", {bubbles: true, clientX: box.x + box.width / 2, clientY: box.y + box.height / 2}));
	}`, gantt))
	wantText(b, gantt+" .chart-tip", name)

	Eval[any](b, `document.body.insertAdjacentHTML("beforeend", '<p id="foreign" style="order: 7" onclick="this.remove()">x</p>')`)
	b.Click("#foreign")
	b.WaitUntil(`getComputedStyle(document.querySelector("#foreign")).order === "0"`)
	if problems := b.TakeProblems(); len(problems) != 2 || strings.Count(fmt.Sprint(problems), "Content Security Policy") != 2 {
		t.Errorf("want the inline style and script refused, and nothing else; got %q", problems)
	}
}
