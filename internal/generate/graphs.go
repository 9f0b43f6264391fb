package generate

import (
	"math"
	"math/rand/v2"
	"strconv"
	"strings"

	"makespanner/internal/sim"
)

// vary is the value of a parameter that is drawn anew for each graph.
const vary = "vary"

var graphsKind = Kind{
	Name: "graphs", Title: "Layered task graphs",
	Summary: "Graphs like those of the Tetris workflow benchmark, each to run alone on one machine of 100 CPU and 100 memory.",
	Parameters: []Parameter{
		{Name: "jobs", Default: "50", Help: "How many graphs."},
		{Name: "tasks", Default: "30", Help: "Tasks in each graph."},
		{Name: "max_out", Default: vary, Help: "The most children of a task; vary draws 1 to 5."},
		{Name: "alpha", Default: vary, Help: "Shape: there are √tasks / alpha layers; vary draws 0.5, 1 or 1.5."},
		{Name: "beta", Default: vary, Help: "The standard deviation of the layers' widths; vary draws 0, 0.5, 1 or 2."},
		{Name: "longest", Default: "29", Help: "Durations are whole seconds from 0 to this."},
		{Name: "smallest", Default: "25", Help: "The least demand for CPU, and for memory."},
		{Name: "largest", Default: "50", Help: "The greatest demand."},
	},
	plan: planGraphs,
}

type graphs struct {
	jobs, tasks, longest   int
	maxOuts, alphas, betas []float64 // each graph draws one of each
	smallest, largest      float64
}

func planGraphs(v *values) *Plan {
	const machine = 100
	g := graphs{
		jobs: v.tasks("jobs"), tasks: v.whole("tasks", 1_000_000), longest: v.whole("longest", 1_000_000),
		maxOuts: []float64{1, 2, 3, 4, 5}, alphas: []float64{0.5, 1, 1.5}, betas: []float64{0, 0.5, 1, 2},
		smallest: v.number("smallest", 0, machine),
	}
	g.largest = v.number("largest", g.smallest, machine)
	if v.texts["max_out"] != vary {
		g.maxOuts = []float64{float64(v.whole("max_out", 100))}
	}
	if v.texts["alpha"] != vary {
		g.alphas = []float64{v.number("alpha", 0.001, 1000)}
	}
	if v.texts["beta"] != vary {
		g.betas = []float64{v.number("beta", 0, 1000)}
	}
	v.checkTasks("jobs", g.jobs*g.tasks)
	capacity := map[string]sim.Amount{"cpu": machine * sim.Unit, "memory": machine * sim.Unit}
	return &Plan{
		Cluster: sim.Cluster{Groups: []sim.NodeGroup{{Nodes: 1, Capacity: capacity}}},
		header:  "job,task,duration,cpu,memory,parents", rows: g.rows,
	}
}

func (g graphs) rows(seed uint64, row func(...string) bool) {
	for job := range g.jobs {
		// A stream for each graph, so that asking for more graphs keeps the first ones.
		draws := stream(seed, uint64(job))
		oneOf := func(choices []float64) float64 { return choices[draws.IntN(len(choices))] }
		demand := func() string {
			return strconv.FormatFloat(g.smallest+float64(draws.Float64()*(g.largest-g.smallest)), 'f', 3, 64)
		}
		maxOut, alpha, beta := int(oneOf(g.maxOuts)), oneOf(g.alphas), oneOf(g.betas)
		for task, parents := range link(draws, layerWidths(draws, g.tasks, alpha, beta), maxOut) {
			duration := strconv.Itoa(draws.IntN(g.longest + 1))
			if !row(strconv.Itoa(job), strconv.Itoa(task+1), duration, demand(), demand(), strings.Join(parents, " ")) {
				return
			}
		}
	}
}

// layerWidths splits the tasks into layers, none of them empty.
func layerWidths(draws *rand.Rand, tasks int, alpha, beta float64) []int {
	widths := make([]int, min(max(int(math.Sqrt(float64(tasks))/alpha), 1), tasks))
	missing := tasks
	var wide []int // layers that can spare a task
	for layer := range widths {
		width := math.Ceil(float64(tasks)/float64(len(widths)) + float64(draws.NormFloat64()*beta))
		widths[layer] = min(max(int(width), 1), tasks)
		if missing -= widths[layer]; widths[layer] > 1 {
			wide = append(wide, layer)
		}
	}
	for ; missing > 0; missing-- {
		widths[draws.IntN(len(widths))]++
	}
	for ; missing < 0; missing++ {
		i := draws.IntN(len(wide))
		if widths[wide[i]]--; widths[wide[i]] == 1 {
			wide[i], wide = wide[len(wide)-1], wide[:len(wide)-1]
		}
	}
	return widths
}

// link gives each task 1 to maxOut children in the next layer, and returns the
// names of every task's parents.
func link(draws *rand.Rand, widths []int, maxOut int) [][]string {
	parents := make([][]string, widths[0])
	for layer, width := range widths[1:] {
		first := len(parents)
		parents = append(parents, make([][]string, width)...)
		children := draws.Perm(width)
		for task := first - widths[layer]; task < first; task++ {
			for i := range min(1+draws.IntN(maxOut), width) {
				j := i + draws.IntN(width-i) // the first steps of a shuffle
				children[i], children[j] = children[j], children[i]
				parents[first+children[i]] = append(parents[first+children[i]], strconv.Itoa(task+1))
			}
		}
	}
	return parents
}
