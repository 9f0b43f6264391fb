package browsertest

import (
	"strings"
	"testing"
)

func TestFailuresAreTypedUploadedAndCloned(t *testing.T) {
	b := Open(t, Serve(t).URL)
	addTrace(b, writeFile(t, "two.csv", "job,submit,duration,cpu\na,100,10,2\nb,100,10,2\n"))
	b.Click("#run-policies")
	b.Type("[name=nodes]", "2")
	b.Type("[name=cpu]", "2")
	b.Click("#groups summary")
	b.Type("[name=idle-watts]", "100")
	b.Type("[name=peak-watts]", "360")
	b.Click("#churn summary")
	b.Type("#events", "+6,n3,lost")
	waitForText(b, "#churn-note", "Line 1, column nodes: the cluster has no node")
	b.Choose("#events-file", writeFile(t, "wrong.csv", "time,nodes,event\n1,n1,explode\n"))
	waitForText(b, "#churn-note", "wrong.csv: line 2, column event")
	if problems := b.TakeProblems(); len(problems) != 1 || !strings.Contains(problems[0], "422") {
		t.Errorf("the browser reports %q, want only the refusal", problems)
	}
	b.Choose("#events-file", writeFile(t, "events.csv", "Time;Node;Event\r\n+6;n2;LOST\r\n"))
	b.Type("[name=checkpoint]", "4")
	waitForText(b, "#churn-note", "n2 lost at +6s, checkpoint every 4s")
	runPolicies(b, "fcfs")
	wantText(b, "#heading", "n2 lost at +6s")
	wantText(b, "#row-lost_work", "2 s")
	wantText(b, "#row-energy_kwh", "0.0022 kWh") // 360 W for 16 s and for 6 s

	b.Visit("/runs/1")
	waitForCharts(b)
	wantText(b, "#settings", "n2 lost at +6s")
	b.Click("#script summary")
	wantText(b, "#script", "+6s,n2,lost")
	wantText(b, "#usage", "mean 100%")
	wantText(b, "#up", "mean 68.8%") // 22 of 32 node-seconds
	if sheet := string(b.Download(`[href$="usage.csv"]`)); !strings.Contains(sheet, "116,100.00,") {
		t.Errorf("the usage is not over what was up:\n%s", sheet)
	}

	b.Visit("/new?clone=1")
	b.WaitFor("#churn[open]")
	if script := Eval[string](b, `document.querySelector("#events").value`); script != "time,nodes,event\n+6s,n2,lost\n" {
		t.Errorf("the clone's script is %q", script)
	}
	b.Type("[name=mttf]", "30d")
	b.Click("#start")
	b.WaitFor("#row-makespan")
	b.Visit("/compare?runs=1,2")
	wantText(b, "#differing", "Failures", "node MTTF 30d, MTTR 1h")
}
