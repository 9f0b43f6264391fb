package browsertest

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"makespanner/internal/sharedtest"
)

// A look is a screen, with the rules of axe to check on it.
type look struct {
	scheme  string
	width   int64
	options string
}

// The second look repeats only the rules that depend on colours or width.
var looks = [2]look{
	{"light", 1280, `{}`},
	{"dark", 375, `{runOnly: ["color-contrast", "link-in-text-block", "scrollable-region-focusable"]}`},
}

func (l look) apply(b *Browser) {
	b.t.Helper()
	_, err := chromedp.Call(b.tab, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{
		Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: l.scheme}},
	})
	if err != nil {
		b.t.Fatal(err)
	}
	Do(b, "resize", chromedp.EmulateViewport(l.width, 900))
	b.WaitUntil(fmt.Sprintf(`innerWidth === %d && matchMedia("(prefers-color-scheme: %s)").matches`, l.width, l.scheme))
}

// barriers lists what axe finds serious or critical on the page, in each look,
// and whether the page is wider than the screen.
func barriers(b *Browser, axe string) (found []string) {
	b.t.Helper()
	b.WaitUntil(`!document.querySelector('ms-chart:not([aria-busy="false"])')`)
	Eval[any](b, axe+"; undefined")
	// Changing the look redraws every chart, so the one on screen goes first.
	order := looks
	if Eval[int64](b, "innerWidth") == looks[1].width {
		order[0], order[1] = order[1], order[0]
	}
	for _, l := range order {
		l.apply(b)
		Eval[any](b, `window.found = null; void axe.run({...`+l.options+`, resultTypes: ["violations"], preload: false}).then(({violations}) => violations
			.filter(({impact}) => impact === "serious" || impact === "critical")
			.map(({id, nodes}) => id + ", " + nodes.length + " times, first at " + nodes[0].target + ": " + nodes[0].failureSummary),
			(error) => [String(error)]).then((list) => { window.found = list })`)
		b.WaitUntil("window.found")
		for _, barrier := range Eval[[]string](b, `document.documentElement.scrollWidth > innerWidth ? [...found, "the page scrolls sideways"] : found`) {
			found = append(found, l.scheme+": "+barrier)
		}
	}
	return found
}

func TestEveryKindOfPageIsAccessible(t *testing.T) {
	axe, err := os.ReadFile(sharedtest.NodeModule(t, "axe-core/axe.min.js"))
	if err != nil {
		t.Fatal(err)
	}
	b := Open(t, Serve(t).URL)
	check := func() {
		t.Helper()
		for _, barrier := range barriers(b, string(axe)) {
			t.Errorf("%s, %s", b.Path(), barrier)
		}
	}

	b.Visit("/runs/1")
	check()
	b.TakeProblems() // its status
	Eval[any](b, `document.querySelector("main").insertAdjacentHTML("beforeend", "<button></button>")`)
	if found := barriers(b, string(axe)); len(found) != 1 || !strings.Contains(found[0], "button-name") {
		t.Fatalf("a button without a name gives %q", found)
	}
	b.Visit("/")
	b.Choose("#upload input", writeFile(t, "pods.csv", "pod,created,took\nweb,0,45\n"))
	b.WaitFor("#rows")
	check()

	fillDashboard(b)
	for _, path := range []string{
		"/", "/traces", "/traces/1", "/generate", "/new?policy=expr&policy=capacity&policy=easy&load=2&speed=2&seed=1&mttf=1d",
		"/clusters", "/clusters/1", "/clusters/1/edit", "/queues", "/queues/edit?run=2",
		"/runs", "/runs/2", "/runs/2?tab=timeline", "/runs/2?tab=jobs", "/runs/2?tab=why", "/runs/2?tab=queues", "/runs/2?tab=nodes",
		"/runs/1/job?name=b", "/compare?runs=3,4", "/differences?baseline=1&run=2", "/schedules?runs=1", "/size?runs=1",
		"/experiments", "/experiments/new", "/experiments/1", "/experiments/1?tab=figures", "/experiments/1?tab=runs",
		"/workers", "/compare?runs=1,2",
	} {
		b.Visit(path)
		check()
	}
	b.Click("#usage .chart-export summary")
	b.Click("#usage .chart-export button")
	b.WaitFor(".export[open] img[src]")
	check()

	b.Visit("/traces/1")
	b.Click("#delete")
	b.WaitFor("#confirmed")
	check()
	b.Click("#confirmed")
	b.WaitUntil(`location.pathname !== "/traces/1"`)
	check() // with the offer to undo it
	b.Visit("/storage")
	check()
}

// fillDashboard adds a trace, a cluster, an experiment, and runs under FCFS, YARN's
// Capacity scheduler and, each job alone, FCFS and SJF.
func fillDashboard(b *Browser) {
	b.t.Helper()
	addTrace(b, writeFile(b.t, "log.csv", "job,task,parents,user,queue,submit,duration,cpu,memory\n"+
		"a,map,,ann,etl,0,10,3,3072\na,reduce,map,ann,etl,0,4,1,1024\nb,b,,bob,adhoc,1,5,4,4096\nc,c,,bob,adhoc,2,3,1,1024\n"))
	for _, choice := range []string{`policy: "fcfs"`, `policy: "capacity"`, `policy: "fcfs", each_job: true`, `policy: "sjf", each_job: true`} {
		Eval[any](b, `window.sent = false; void fetch("/api/v1/runs", {method: "POST", headers: {"Content-Type": "application/json"},
			body: JSON.stringify({trace: 1, cluster: ["cpu=4,memory=4GiB"], `+choice+`})}).then((reply) => { window.sent = reply.ok })`)
		b.WaitUntil("window.sent")
	}
	b.Visit("/clusters")
	b.Choose("#import [name=file]", writeFile(b.t, "lab.txt", "NODELIST CPUS MEMORY\nlab[1-3] 8 1024\n"))
	b.Click("#import button")
	b.WaitFor("#kinds")
	b.Visit("/experiments/new?runs=1,2")
	b.Click("#start")
	b.WaitFor("#extend")
	for _, path := range []string{"/runs", "/experiments"} {
		b.Visit(path)
		b.WaitUntil(`!document.querySelector("#poll")`)
	}
}

func TestTabStaysInADialogAndEscapeLeavesIt(t *testing.T) {
	b := Open(t, Serve(t).URL)
	b.Visit("/experiments/new")
	b.Click("#as-yaml")
	b.Type("#yaml", "{traces: [{generator: arrivals, set: {jobs: 5}}], policies: [fcfs]}")
	b.Click("#start")
	b.WaitFor("#extend")
	b.Click("#export-bundle")
	b.WaitFor("#bundle:popover-open")
	for range 5 {
		Do(b, "press Tab", chromedp.KeyEvent(kb.Tab))
		if !Eval[bool](b, `document.querySelector("#bundle").contains(document.activeElement)`) {
			t.Fatal("Tab left the dialog")
		}
	}
	Do(b, "press Escape", chromedp.KeyEvent(kb.Escape))
	b.WaitFor("#export-bundle:focus")
}
