package policy

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"makespanner/internal/sim"
	"makespanner/internal/sim/index"
)

var drfKind = Kind{
	Name: "drf", Title: "DRF", Family: sharing,
	Summary: "Dominant resource fairness: starts a task of the user whose largest share of any resource is the smallest.",
	Options: []Option{tenantOption, tenantWeightsOption, placementOption},
	build:   newDRF,
}

var (
	tenantOption = Option{
		Name: "by", Help: "Who shares the cluster. A job that names no user counts as a user of its own.",
		Default: "user", Choices: []string{"user", "job"},
	}
	tenantWeightsOption = Option{
		Name: "weights", Help: "Weights of users or jobs, such as ann=2,bob=1. The others have 1.",
		standard: func(text string) (string, error) {
			weights, err := parseTenantWeights(text)
			var pairs []string
			for _, name := range slices.Sorted(maps.Keys(weights)) {
				pairs = append(pairs, name+"="+formatNumber(weights[name]))
			}
			return strings.Join(pairs, ","), err
		},
	}
)

func parseTenantWeights(text string) (map[string]float64, error) {
	weights := map[string]float64{}
	for _, pair := range listItems(text) {
		at := strings.LastIndexAny(pair, "=:")
		name := strings.TrimSpace(pair[:max(at, 0)])
		weight, err := strconv.ParseFloat(strings.TrimSpace(pair[at+1:]), 64)
		if inRange := weight >= 1e-6 && weight <= 1e6; name == "" || err != nil || !inRange {
			return nil, fmt.Errorf("%q is not a name and a weight from 0.000001 to 1000000, such as ann=2", pair)
		}
		if weights[name] != 0 {
			return nil, fmt.Errorf("%q has two weights", name)
		}
		weights[name] = weight
	}
	return weights, nil
}

// listItems splits a typed list at commas or semicolons.
func listItems(text string) (items []string) {
	for item := range strings.FieldsFuncSeq(text, func(r rune) bool { return r == ',' || r == ';' }) {
		if item = strings.TrimSpace(item); item != "" {
			items = append(items, item)
		}
	}
	return items
}

// drf is the progressive filling of Ghodsi et al.
type drf struct {
	view    *sim.View
	nodes   *nodeIndex
	tickets tickets
	byJob   bool
	tenants []tenant     // the users, then the jobs
	held    []sim.Amount // by tenant, then resource

	// waiting has the tenants by share, as of the start of the round.
	waiting *tenantQueues
	stale   staleSet[int32]
	// served has the tenants that have started something in this round, by share.
	served index.Heap
}

// A tenant is a user or a job.
type tenant struct {
	weight  float64
	filed   index.Cell // among the tenants; 0 if it is not there
	current index.Cell // the task that has instances left from its last turn, or 0
}

func newDRF(view *sim.View, s settings) (sim.Policy, error) {
	nodes, count := newNodeIndex(view, s.placement()), len(view.Users())+len(view.Jobs())
	p := &drf{
		view: view, nodes: nodes, tickets: tickets{rank: byArrival}, byJob: s.text(tenantOption) == "job",
		tenants: make([]tenant, count), held: make([]sim.Amount, count*len(view.Capacity())),
		waiting: newTenantQueues(view, nodes, count), stale: newStaleSet[int32](count),
	}
	weights, _ := parseTenantWeights(s.text(tenantWeightsOption))
	unknown := maps.Clone(weights)
	for job := range sim.JobID(len(view.Jobs())) {
		id, name := p.tenantOfJob(job), view.JobName(job)
		if int(id) < len(view.Users()) {
			name = view.Users()[id]
		}
		p.tenants[id].weight = cmp.Or(weights[name], 1)
		delete(unknown, name)
	}
	// A job that runs alone has lost the others' names, and needs no weight.
	if len(unknown) > 0 && len(view.Jobs()) > 1 {
		return nil, fmt.Errorf("weights of drf: the trace has no %s %q; check its spelling, or leave it out",
			s.text(tenantOption), slices.Min(slices.Collect(maps.Keys(unknown))))
	}
	return p, nil
}

func (p *drf) Schedule(round *sim.Round) error {
	p.nodes.noteEndings(round)
	p.waiting.noteEndings(round)
	for _, attempt := range round.Ended {
		p.account(p.view.TaskOf(attempt), -1)
	}
	p.dropStranded(round)
	if len(round.Released) == 1 && p.waiting.Len() == 0 {
		// A task that has no rival and fits need not be filed.
		task := round.Released[0]
		before := p.view.Waiting(task)
		all := p.nodes.startAll(round, task)
		if p.account(task, sim.Amount(before-p.view.Waiting(task))); all {
			return nil
		}
	}
	for _, task := range round.Released {
		if id := p.tenantOfJob(p.view.JobOf(task)); p.waiting.add(id, p.tickets.issue(task)) {
			p.stale.add(id)
		}
	}
	p.refile()
	p.fill(round)
	return nil
}

// fill serves the neediest tenant, again and again. Free space only shrinks in a
// round, so a tenant that fits nothing is done.
func (p *drf) fill(round *sim.Round) {
	tenants := p.waiting.order
	tenants.rewind()
	for cell, found := tenants.next(); found; cell, found = tenants.next() {
		id := tenants.trie.Item(cell)
		for len(p.served) > 0 && p.served[0].Less(p.key(id)) {
			p.serve(round, p.served.Pop().Item)
		}
		p.tenants[id].current = 0
		p.waiting.queues[id].Rewind()
		p.serve(round, id)
	}
	for len(p.served) > 0 {
		p.serve(round, p.served.Pop().Item)
	}
}

// serve starts one instance of the tenant's first task that fits, if any does.
func (p *drf) serve(round *sim.Round, id int32) {
	t, queue := &p.tenants[id], p.waiting.queues[id]
	found := t.current != 0
	if !found {
		t.current, found = p.waiting.next(id)
	}
	for ; found; t.current, found = p.waiting.next(id) {
		task := sim.TaskID(queue.Item(t.current))
		if where := p.nodes.place(p.view.ShapeOf(task), nil); where != nil {
			p.nodes.start(round, task, where)
			if p.account(task, 1); p.view.Waiting(task) == 0 {
				p.waiting.remove(id, t.current)
				t.current = 0
			}
			if queue.Len() > 0 {
				p.served.Push(index.Entry{Key: p.key(id), Item: id})
			}
			return
		}
	}
}

// key orders tenants by weighted dominant share, then by their earliest waiting task.
func (p *drf) key(id int32) index.Key {
	capacity, dominant := p.view.Capacity(), 0.0
	for _, r := range p.view.Contended() {
		if limited(capacity[r]) {
			dominant = max(dominant, share(p.held[int(id)*len(capacity)+r], capacity[r]))
		}
	}
	first, _ := p.waiting.queues[id].Summary()
	return index.Key{Rank: index.Ascending(dominant / p.tenants[id].weight), Tie: first.Tie}
}

func (p *drf) tenantOfJob(job sim.JobID) int32 {
	if user := p.view.Jobs()[job].User; user != 0 && !p.byJob {
		return user
	}
	return int32(len(p.view.Users())) + int32(job)
}

func (p *drf) account(task sim.TaskID, instances sim.Amount) {
	id, shape := p.tenantOfJob(p.view.JobOf(task)), p.view.ShapeOf(task)
	demand, slots := p.view.Demand(shape), sim.Amount(p.view.Shapes()[shape].Slots)
	for r, amount := range demand {
		p.held[int(id)*len(demand)+r] += amount * slots * instances
	}
	if p.waiting.queues[id] != nil {
		p.stale.add(id)
	}
}

func (p *drf) dropStranded(round *sim.Round) {
	if len(round.Stranded) == 0 {
		return
	}
	seen := map[int32]bool{}
	for _, task := range round.Stranded {
		if id := p.tenantOfJob(p.view.JobOf(task)); p.waiting.queues[id] != nil && !seen[id] {
			seen[id] = true
			p.waiting.dropStranded(id)
			p.stale.add(id)
		}
	}
}

// refile brings the order of the tenants up to date.
func (p *drf) refile() {
	tenants := p.waiting.order.trie
	for _, id := range p.stale.drain() {
		t, queue := &p.tenants[id], p.waiting.queues[id]
		if t.filed != 0 {
			tenants.Remove(t.filed)
		}
		if t.filed = 0; queue.Len() == 0 {
			p.waiting.release(id)
			continue
		}
		_, least := queue.Summary()
		t.filed = tenants.Add(index.Entry{Key: p.key(id), Item: id}, 0, least)
	}
}
