package runner

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"
)

// A cache holds the traces or replays that were used last, up to a total in bytes, and
// always the very last. Callers who want the same one at once share one reading.
type cache[T any] struct {
	ctx      context.Context // bounds readings, which outlive any one caller
	capacity int64
	size     func(*T) int64
	inUse    func(id int64) bool // such a value stays in memory anyway, and is counted elsewhere

	mu      sync.Mutex
	entries []*entry[T] // the one used last comes last
}

type entry[T any] struct {
	id        int64
	bytesRead atomic.Int64
	ready     chan struct{} // closed once value or err is set
	value     *T
	err       error
}

// A loader reads a value, and reports the bytes that it has read.
type loader[T any] func(ctx context.Context, progress func(int64)) (*T, error)

func newCache[T any](ctx context.Context, capacity int64, size func(*T) int64) *cache[T] {
	return &cache[T]{ctx: ctx, capacity: capacity, size: size, inUse: func(int64) bool { return false }}
}

func (c *cache[T]) get(ctx context.Context, id int64, load loader[T]) (*T, error) {
	return c.begin(id, load).await(ctx)
}

// begin returns the id's entry, and starts to read it if it is new.
func (c *cache[T]) begin(id int64, load loader[T]) *entry[T] {
	e, fresh := c.touch(id)
	if fresh {
		go func() {
			value, err := load(c.ctx, e.bytesRead.Store)
			c.settle(e, value, err)
		}()
	}
	return e
}

func (e *entry[T]) await(ctx context.Context) (*T, error) {
	select {
	case <-e.ready:
		return e.value, e.err
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

func (c *cache[T]) put(id int64, value *T) {
	if e, fresh := c.touch(id); fresh {
		c.settle(e, value, nil)
	}
}

// touch makes the id's entry the last. A fresh one is the caller's to settle.
func (c *cache[T]) touch(id int64) (e *entry[T], fresh bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if e = c.take(id); e == nil {
		e, fresh = &entry[T]{id: id, ready: make(chan struct{})}, true
	}
	c.entries = append(c.entries, e)
	return e, fresh
}

// settle fills an entry in, then drops failures and whatever no longer fits.
func (c *cache[T]) settle(e *entry[T], value *T, err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	e.value, e.err = value, err
	close(e.ready)
	c.keep(c.capacity, e)
}

// trim drops values until those that are left fit in the room, and returns their size.
func (c *cache[T]) trim(room int64) int64 {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.keep(room, nil)
}

func (c *cache[T]) keep(room int64, spared *entry[T]) (total int64) {
	const overhead = 100_000 // so that tiny values are bounded in number too
	for i := len(c.entries) - 1; i >= 0; i-- {
		e, size := c.entries[i], int64(0)
		if e.value != nil && !c.inUse(e.id) {
			size = c.size(e.value) + overhead
		}
		if e.err != nil || size > 0 && e != spared && total+size > room {
			c.entries = slices.Delete(c.entries, i, i+1)
		} else {
			total += size
		}
	}
	return total
}

// has says whether the value is there, or being read.
func (c *cache[T]) has(id int64) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.index(id) >= 0
}

func (c *cache[T]) forget(id int64) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.take(id)
}

func (c *cache[T]) bytesRead(id int64) int64 {
	c.mu.Lock()
	defer c.mu.Unlock()
	if i := c.index(id); i >= 0 {
		return c.entries[i].bytesRead.Load()
	}
	return 0
}

func (c *cache[T]) index(id int64) int {
	return slices.IndexFunc(c.entries, func(e *entry[T]) bool { return e.id == id })
}

func (c *cache[T]) take(id int64) (e *entry[T]) {
	if i := c.index(id); i >= 0 {
		e = c.entries[i]
		c.entries = slices.Delete(c.entries, i, i+1)
	}
	return e
}
