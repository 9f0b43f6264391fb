package browsertest

import "testing"

func TestWritingSavingAndComparingFormulas(t *testing.T) {
	b := Open(t, Serve(t).URL)
	addTrace(b, writeFile(t, "log.csv", "job,duration,cpu\na,10,2\nb,30,2\nc,20,2\n"))
	b.Click("#run-policies")
	b.Click("[name=policy][value=expr]")
	b.Type("#formula-score", "-task.estimat")
	b.WaitUntil(`document.querySelector("#formula-verdict mark")?.textContent === "task.estimat"`)
	b.Click("#formula-verdict button")
	b.WaitFor("#formula-verdict .right")
	b.Type("#formula-name", "<b>Short</b>\r")
	b.WaitFor("#formula-list li")
	wantText(b, "#formula-list", "<b>Short</b>", "-task.estimate")

	b.Type("#formula-score", "2 * ")
	b.Click("#formula summary")
	b.Click(`[data-insert="graph.path"]`)
	b.Click("#formula-list [name=formula]")
	runPolicies(b)
	wantText(b, "#metrics", "Formula · 2 * graph.path", "Formula · <b>Short</b>")

	b.Visit("/new?clone=1,2")
	b.WaitFor("#formula-list [data-load]")
	b.WaitFor("#formula-list :checked")
	b.Click("#formula-list [name=formula]")
	b.Click("[data-load]")
	b.WaitUntil(`document.querySelector("#formula-score").value === "-task.estimate"`)
	b.Click("[data-delete]")
	b.Click("#confirmed")
	b.WaitUntil(`!document.querySelector("#formula-list li")`)
	b.Click("#formula-saving button")
	wantText(b, "#formula-list li", "<b>Short</b>")
}
