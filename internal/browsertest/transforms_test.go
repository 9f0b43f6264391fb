package browsertest

import "testing"

func TestTransformsAndTheRecordedSchedule(t *testing.T) {
	b := Open(t, Serve(t).URL)
	addTrace(b, writeFile(t, "log.csv", "job,submit,duration,cpu,recorded_start\na,0,10,2,0\nb,5,10,2,8\nc,40,10,2,45\nd,90,1,2,90\n"))
	b.Click("#run-policies")
	b.Type("[name=nodes]", "1")
	b.Type("[name=cpu]", "2")
	b.Type("[name=first]", "3")
	b.Click("#reshaping summary")
	b.Type("[name=load]", "2")
	// 60 core-seconds arrive in 20 s.
	b.WaitUntil(`document.querySelector("#cluster-note").innerText.includes("150%")`)
	wantText(b, "#recorded", "once arrivals are moved")

	b.Type("[name=load]", "1")
	b.WaitFor("#recorded-box:checked")
	b.Click("#recorded-box")
	b.Type("[name=to]", "41")
	b.WaitUntil(`location.search.includes("to=41")`)
	runPolicies(b, "fcfs")
	wantText(b, "#heading", "1 run", "until 41 s, first 3")

	b.Click("#add-recorded")
	b.WaitFor("#log-2")
	waitForCharts(b)
	wantText(b, "#log-2", "pool holds 4 cpu of 2")
	wantText(b, "#row-mean_wait", "1.67 s", "2.67 s")
	wantText(b, "#gantt", "FCFS", "As recorded")
	if n := Eval[int](b, `document.querySelectorAll('ms-chart[src*="gantt"]').length`); n != 1 {
		t.Errorf("the schedules are in %d charts, want one", n)
	}
}
