package memory

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"sync"
)

// Go lets the heap double between collections, as if all of it had to be scanned. Workloads and results hold
// no pointers, so collecting beside gigabytes of them takes milliseconds, and doubling would only waste memory.
var collector struct {
	sync.Mutex
	ceiling int64 // 0 unless the process is confined
}

// Pace sets the garbage collector's goal anew after every collection, from now on, unless the user has set GOGC.
func Pace() { startPacing() }

var startPacing = sync.OnceFunc(func() {
	if os.Getenv("GOGC") == "" {
		pace(struct{}{})
	}
})

func pace(struct{}) {
	collector.Lock()
	defer collector.Unlock()
	live := Live()
	debug.SetGCPercent(collectorPercent(live, measure("/gc/scan/heap:bytes")))
	if collector.ceiling > 0 {
		debug.SetMemoryLimit(softLimit(live, collector.ceiling))
	}
	runtime.AddCleanup(new(*byte), pace, struct{}{}) // which the next collection calls
}

// Confine is Pace with a soft limit until it is released. That is never above the ceiling or GOMEMLIMIT, and
// follows what is live, so that a server hands back the memory of work that has ended.
func Confine(ceiling int64) (release func()) {
	Pace()
	before := debug.SetMemoryLimit(-1)
	set := func(ceiling, limit int64) {
		collector.Lock()
		defer collector.Unlock()
		collector.ceiling = ceiling
		debug.SetMemoryLimit(limit)
	}
	ceiling = min(ceiling, before)
	set(ceiling, ceiling)
	return func() { set(0, before) }
}

// collectorPercent allows garbage in proportion to the part of the live heap that has pointers.
func collectorPercent(live, scanned int64) int {
	const leastGarbage, smallestHeap = 16 << 20, 4 << 20 // the latter is the runtime's own
	return int(100 * max(leastGarbage, scanned, live/16) / max(live, smallestHeap))
}

func softLimit(live, ceiling int64) int64 { return min(live+max(live/12, 192<<20), ceiling) }

// Live returns the bytes that the last garbage collection found in use.
func Live() int64 { return measure("/gc/heap/live:bytes") }

func measure(metric string) int64 {
	sample := []metrics.Sample{{Name: metric}}
	metrics.Read(sample)
	return int64(sample[0].Value.Uint64())
}
