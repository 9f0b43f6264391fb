// Package cores lets a large run use the cores that no other run has.
package cores

import (
	"runtime"
	"sync"
	"sync/atomic"
)

var (
	count    = int64(runtime.GOMAXPROCS(0))
	occupied atomic.Int64
)

// Occupy counts a run until it is released.
func Occupy() (release func()) {
	occupied.Add(1)
	return func() { occupied.Add(-1) }
}

// Spare says whether each run could have a second core. If not, more goroutines
// would finish no sooner, and pages would wait behind them.
func Spare() bool { return 2*occupied.Load() <= count }

// Ahead returns a function that gives the work's result. If now is set, the work begins at once on another
// goroutine; otherwise when it is asked for. Either way, its panic is that of whoever asks.
func Ahead[T any](now bool, work func() T) (result func() T) {
	result = sync.OnceValue(work)
	if now {
		go func() {
			defer func() { _ = recover() }()
			result()
		}()
	}
	return result
}
