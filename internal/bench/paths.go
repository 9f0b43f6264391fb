package bench

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// runPaths lists the pages and charts of run 1 and trace 1.
func runPaths(makespan float64) []string {
	return slices.Concat(
		[]string{"/runs/1", "/traces/1"},
		each("/runs/1?tab=%s", "timeline", "jobs", "why", "nodes"),
		each("/runs/1?tab=jobs&%s", "page=100000", "sort=wait&order=desc", "sort=jct&order=desc&page=2", "sort=user", "q=u7", "q=765432"),
		chartPaths("1", makespan),
		each("/api/v1/charts/%s.json?runs=1", "causes", "chain"),
		each("/api/v1/charts/%s.json?trace=1", "sizes", "durations"),
		zoomed(makespan, "/api/v1/charts/arrivals.json?trace=1"),
		each("/api/v1/runs/1/monitor?at=%s", "latest", fmt.Sprint(makespan/20), fmt.Sprint(makespan/10)),
		zoomed(makespan, each("/api/v1/runs/1/monitor/%s.json?resource=cpu", "heatmap", "allocation")...),
	)
}

// comparePaths lists the page and charts that compare the first runs.
func comparePaths(runs int, makespan float64) []string {
	ids := make([]string, runs)
	for i := range ids {
		ids[i] = strconv.Itoa(i + 1)
	}
	list := strings.Join(ids, ",")
	return append(chartPaths(list, makespan), "/compare?runs="+list, "/api/v1/charts/by-user.json?baseline=1&metric=mean_wait&runs="+list)
}

// listPaths lists views of the page Runs.
func listPaths(runs int) []string {
	last := "page=" + strconv.Itoa(max(1, runs/50))
	return append(each("/runs?%s", "sort=mean_wait&order=desc", "q=random", last, "sort=policy&"+last), "/runs")
}

func chartPaths(runs string, makespan float64) []string {
	chart := "/api/v1/charts/%s.json?runs=" + runs
	return slices.Concat(
		zoomed(makespan, each(chart, "usage", "cpu", "memory", "queue", "shares", "fragmentation", "gantt")...),
		each(chart, "makespan", "jct", "wait", "slowdown"),
		each(chart+"&metric=mean_wait", "metric"),
	)
}

// zoomed gives each chart whole, and at three widths down to a ten-thousandth. The
// windows begin early, as a few long tasks can make up most of a makespan.
func zoomed(makespan float64, charts ...string) (paths []string) {
	for _, chart := range charts {
		paths = append(paths, chart)
		for _, share := range []float64{0.5, 0.01, 0.0001} {
			from := makespan * share / 2
			paths = append(paths, fmt.Sprintf("%s&from=%.6f&to=%.6f", chart, from, from+makespan*share))
		}
	}
	return paths
}

func each(format string, values ...string) (texts []string) {
	for _, value := range values {
		texts = append(texts, fmt.Sprintf(format, value))
	}
	return texts
}
