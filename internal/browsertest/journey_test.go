package browsertest

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"makespanner/internal/examples"
	"makespanner/internal/sharedtest"
)

func wantText(b *Browser, selector string, parts ...string) {
	b.t.Helper()
	text := b.Text(selector)
	for _, part := range parts {
		if !strings.Contains(text, part) {
			b.t.Errorf("%s at %s lacks %q:\n%s", selector, b.Path(), part, text)
		}
	}
}

// waitForCharts waits until the runs have ended and every chart has loaded.
func waitForCharts(b *Browser) {
	b.t.Helper()
	b.WaitUntil(`!document.querySelector('#poll, ms-chart:not([aria-busy="false"])') && document.querySelector("ms-chart canvas, ms-chart .chart-canvas svg")`)
	if text := b.Text("main"); strings.Contains(text, "could not be loaded") {
		b.t.Errorf("a chart failed at %s:\n%s", b.Path(), text)
	}
}

func addTrace(b *Browser, path string) {
	b.t.Helper()
	b.Visit("/")
	b.Choose("#upload input", path)
	b.WaitFor("#run-policies")
	waitForCharts(b)
}

func runPolicies(b *Browser, names ...string) {
	b.t.Helper()
	for _, name := range names {
		b.Click(fmt.Sprintf("[name=policy][value=%s]", name))
	}
	b.Click("#start")
	b.WaitFor("#metrics")
	waitForCharts(b)
}

func writeFile(t testing.TB, name, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestJourney(t *testing.T) {
	log, graphs := sharedtest.Path(t, "traces/swf/KTH-SP2.swf.gz"), sharedtest.Path(t, "traces/workflows/dag30.csv")
	dashboard := Serve(t)
	b := Open(t, dashboard.URL)

	addTrace(b, log)
	wantText(b, "main", "KTH-SP2.swf.gz", "The trace's own", "100 cores")
	b.Click("#run-policies")
	runPolicies(b, "fcfs", "sjf", "easy")
	wantText(b, "#finding", "Mean wait differs", "-fold", "Makespan is within")
	// reference/batch gives FCFS a mean wait of 4.09 days, and EASY 1.9 hours.
	wantText(b, "#row-mean_wait", "4.09 d", "1.9 h")
	b.Click("#usage .chart-export summary")
	if figure := b.Download(`#usage .chart-export a[href*=".pdf"]`); !bytes.HasPrefix(figure, []byte("%PDF-")) {
		t.Errorf("the figure begins %.20q, want a PDF", figure)
	}
	tables := map[string]string{b.Path(): b.Text("#metrics")}

	addTrace(b, graphs)
	b.Click("#run-policies")
	wantText(b, "#cluster-note", "proposed")
	b.Type("[name=nodes]", "1")
	b.Type("[name=cpu]", "100")
	b.Type("[name=memory]", "100")
	b.WaitUntil(`document.querySelector("#cluster-note").innerText.includes("pool of 100 cores, 100 MiB")`)
	runPolicies(b, "tetris", "sjf")
	wantText(b, "#metrics", "Tetris", "SJF", "Memory utilization", "✓")
	wantText(b, "#heading", "dag30.csv", "100 cores, 100 MiB")
	tables[b.Path()] = b.Text("#metrics")

	dashboard.Restart()
	b.Visit("/")
	wantText(b, "#comparisons", "KTH-SP2.swf.gz", "dag30.csv")
	for path, table := range tables {
		b.Visit(path)
		waitForCharts(b)
		wantText(b, "#metrics", table)
	}
}

func TestAnExampleTakesOneClick(t *testing.T) {
	b := Open(t, Serve(t).URL)
	for _, example := range examples.All {
		b.Visit("/")
		b.Click("#example-" + example.Name)
		b.WaitFor("#finding")
		waitForCharts(b)
		wantText(b, "#heading", example.FileName)
		if example.EachJob {
			wantText(b, "#records", "Wins", "Tetris")
			b.Click("#jobs button[name=job]")
			b.WaitFor("#usage")
			waitForCharts(b)
			wantText(b, "#heading", "3 runs · job ")
		}
	}
}

func TestPinningABaselineKeepsChartsAndZoomAndSurvivesAReload(t *testing.T) {
	b := Open(t, Serve(t).URL)
	b.Visit("/")
	b.Click("#example-batch")
	waitForCharts(b)
	Eval[any](b, `void (window.plot = document.querySelector("#usage .chart-plot"))`)
	Eval[any](b, `history.replaceState(null, "", location.href + "&zoom-time=0_9000")`)
	b.Click("#metrics .pin")
	b.WaitUntil(`document.querySelector("#metrics thead th").innerText === "SJF"`)
	if !Eval[bool](b, "window.plot.isConnected") {
		t.Error("the usage chart was drawn anew")
	}
	b.Visit(b.Path())
	wantText(b, "#metrics thead th", "SJF")
	waitForCharts(b)
	wantText(b, "#usage", "Reset zoom")
}

func TestTheClusterFollowsTheTraceUntilItIsTyped(t *testing.T) {
	b := Open(t, Serve(t).URL)
	const job = "1 0 0 10 4 -1 -1 4 10 -1 1 1 1 1 1 1 -1 -1\n"
	addTrace(b, writeFile(t, "small.swf", "; MaxProcs: 16\n"+job))
	addTrace(b, writeFile(t, "large.swf", "; MaxProcs: 64\n"+job))
	choose := func(id int) {
		Eval[any](b, fmt.Sprintf(`trace.value = %d; trace.dispatchEvent(new Event("change", {bubbles: true}))`, id))
	}
	b.Visit("/new")
	wantText(b, "#cluster-note", "the trace's own", "64 cores")
	choose(1)
	b.WaitUntil(`document.querySelector("[name=cpu]").value === "16"`)
	b.Type("[name=cpu]", "8")
	b.Click("[data-add-row]")
	b.Type(".repeated:last-child [name=cpu]", "5")
	choose(2)
	b.WaitUntil(`/8 cores \+ 1 node × 5 cores.*own is one pool of 64 cores/.test(document.querySelector("#cluster-note").innerText)`)
	b.Visit(b.Path())
	wantText(b, "#cluster-note", "8 cores + 1 node × 5 cores")
}

func TestRunsAreSearchedTaggedAndDeleted(t *testing.T) {
	b := Open(t, Serve(t).URL)
	b.Visit("/")
	b.Click("#example-batch")
	waitForCharts(b)
	b.Visit("/runs")
	b.Type("#q", "easy")
	b.WaitUntil(`document.querySelectorAll("[data-select]").length === 1`)
	b.Click("[data-select-all]")
	b.Type("#tag", "paper\r")
	b.WaitFor(`#run-3 a[href*="tag=paper"]`)
	b.Click("#select-3")
	b.Click("#delete")
	wantText(b, "#question", "Delete run 3 of")
	b.Click("#confirmed")
	wantText(b, ".empty", "No run matches")
	b.Visit("/runs")
	wantText(b, "#runs footer", "1–2 of 2")

	b.Click(".disk a")
	b.Click(".deletion button")
	b.Click("#delete") // on the run's page
	b.Click("#confirmed")
	b.Click("#undo button")
	b.WaitUntil(`location.pathname === "/runs/3"`) // the list has a #delete too
	b.WaitFor("#delete")
	wantText(b, "main header", "Run 3")
}

func TestABadFileIsExplainedInPlace(t *testing.T) {
	b := Open(t, Serve(t).URL)
	b.Visit("/")
	b.WaitFor("#upload")
	Eval[any](b, `{
		const dataTransfer = new DataTransfer();
		dataTransfer.items.add(new File(["duration,cpu\n5,1\n-3,1\n"], "bad.csv"));
		document.body.dispatchEvent(new DragEvent("drop", {dataTransfer, bubbles: true, cancelable: true}));
	}`)
	wantText(b, "#upload-problem .notice", "ine 3", "duration")
	if problems := b.TakeProblems(); len(problems) != 1 || !strings.Contains(problems[0], "422") {
		t.Errorf("the console has %q, want only the refusal's status", problems)
	}
}

func TestHostileNamesStayText(t *testing.T) {
	const name = `<img src=x onerror=hacked=1>`
	b := Open(t, Serve(t).URL)
	addTrace(b, writeFile(t, name+".csv", fmt.Sprintf("job,task,user,duration,cpu,parents\n%[1]s,a,%[1]s,5,1,\n%[1]s,b,%[1]s,5,1,a\n", name)))
	b.Click("#run-policies")
	runPolicies(b, "fcfs", "sjf")
	for _, path := range []string{b.Path(), "/", "/traces", "/traces/1", "/new", "/runs", "/runs/1", "/runs/1?tab=timeline", "/runs/1?tab=jobs"} {
		b.Visit(path)
		b.WaitUntil(`!document.querySelector('ms-chart:not([aria-busy="false"])')`)
		wantText(b, "main", name)
		if Eval[bool](b, `Boolean(window.hacked || document.querySelector("main img"))`) {
			t.Errorf("%s took a name for markup", path)
		}
	}
}

func TestTheHarnessNoticesErrorsAndOtherServers(t *testing.T) {
	b := Open(t, Serve(t).URL)
	b.Visit("/healthz")
	Eval[any](b, `console.error("planted")`)
	other := Serve(t).URL
	Eval[any](b, fmt.Sprintf(`void (location.href = %q)`, other+"/healthz"))
	b.WaitUntil(fmt.Sprintf("location.origin === %q", other))
	b.Visit("/")
	problems := strings.Join(b.TakeProblems(), "\n")
	if !strings.Contains(problems, "planted") || !strings.Contains(problems, "left the server: "+other) {
		t.Errorf("it noticed only %q", problems)
	}
}
