// Package memory keeps a process within the memory that it has: it admits work by
// its estimated size, and holds the heap near what is live.
package memory

import (
	"context"
	"slices"
	"sync"
)

// asideShare is the part of a budget, on top of it, in which small work may pass the queue.
const asideShare = 16

// A Need is the bytes that a piece of work is expected to take.
type Need struct {
	Own int64
	// Shared counts once among all the work with the same Key, as a trace does among its runs.
	Shared, Key int64
}

// Total is what the work takes if it shares with none.
func (n Need) Total() int64 { return n.Own + n.Shared }

// A Gate admits work in the order in which it comes, while it fits in a budget.
// Work that is larger than the budget goes alone. Small work may pass the queue
// by a lane of its own, so it delays nothing and never waits long.
type Gate struct {
	budget int64

	mu          sync.Mutex
	used, aside int64
	shares      map[int64]share // by key
	queue       []*ticket
}

type share struct {
	bytes   int64
	holders int
}

type ticket struct {
	Need
	aside    bool
	admitted chan struct{}
}

// NewGate returns a gate for a budget in bytes.
func NewGate(budget int64) *Gate { return &Gate{budget: budget, shares: map[int64]share{}} }

// Enter returns once the work is admitted, or the context ends. If it has to wait, it
// first calls waiting, unless that is nil. The work must call leave once, and must
// not enter again before then.
func (g *Gate) Enter(ctx context.Context, need Need, waiting func()) (leave func(), err error) {
	t := &ticket{Need: need, admitted: make(chan struct{})}
	leave = func() { g.leave(t) }
	if g.join(t) {
		return leave, nil
	}
	if waiting != nil {
		waiting()
	}
	select {
	case <-t.admitted:
		return leave, nil
	case <-ctx.Done():
		leave()
		return nil, ctx.Err()
	}
}

// Free returns the part of the budget that no work has.
func (g *Gate) Free() int64 {
	g.mu.Lock()
	defer g.mu.Unlock()
	return max(0, g.budget-g.used)
}

// Counts says whether what is shared under the key is counted in the budget now.
func (g *Gate) Counts(key int64) bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.shares[key].holders > 0
}

func (g *Gate) join(t *ticket) (admitted bool) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.queue = append(g.queue, t)
	g.admit()
	return !slices.Contains(g.queue, t)
}

func (g *Gate) leave(t *ticket) {
	g.mu.Lock()
	defer g.mu.Unlock()
	switch i := slices.Index(g.queue, t); {
	case i >= 0:
		g.queue = slices.Delete(g.queue, i, i+1)
	case t.aside:
		g.aside -= t.Total()
	default:
		g.used -= t.Own
		g.share(t.Need, -1)
	}
	g.admit()
}

// admit lets in all that may go now.
func (g *Gate) admit() {
	var left []*ticket
	for _, t := range g.queue {
		switch {
		case left == nil && (g.used == 0 || g.used+g.cost(t.Need) <= g.budget):
			g.used += t.Own
			g.share(t.Need, 1)
		case g.aside+t.Total() <= g.budget/asideShare:
			g.aside, t.aside = g.aside+t.Total(), true
		default:
			left = append(left, t)
			continue
		}
		close(t.admitted)
	}
	g.queue = left
}

func (g *Gate) cost(n Need) int64 {
	if g.shares[n.Key].holders > 0 {
		return n.Own
	}
	return n.Total()
}

// share adds or removes a holder of what the need shares.
func (g *Gate) share(n Need, holders int) {
	if n.Shared == 0 {
		return
	}
	s := g.shares[n.Key]
	if s.holders == 0 {
		s.bytes = n.Shared
		g.used += s.bytes
	}
	s.holders += holders
	if g.shares[n.Key] = s; s.holders == 0 {
		g.used -= s.bytes
		delete(g.shares, n.Key)
	}
}
