package cli

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// leastHeadroom is the garbage that may always gather between two collections.
const leastHeadroom = 16 << 20

// paceCollector sets the garbage collector's goal anew after every collection,
// unless the user has set GOGC.
//
// Go lets the heap double, as if all of it had to be scanned. Workloads and
// results hold no pointers, so collecting beside gigabytes of them takes
// milliseconds, and doubling would only waste memory.
func paceCollector() {
	if os.Getenv("GOGC") != "" {
		return
	}
	heap := []metrics.Sample{{Name: "/gc/heap/live:bytes"}, {Name: "/gc/scan/heap:bytes"}}
	var pace func(struct{})
	pace = func(struct{}) {
		metrics.Read(heap)
		debug.SetGCPercent(collectorPercent(heap[0].Value.Uint64(), heap[1].Value.Uint64()))
		runtime.AddCleanup(new(*byte), pace, struct{}{})
	}
	pace(struct{}{})
}

// collectorPercent allows garbage in proportion to the part of the live heap that has pointers.
func collectorPercent(live, scanned uint64) int {
	const smallestHeap = 4 << 20 // the runtime's own
	return int(100 * max(leastHeadroom, scanned, live/16) / max(live, smallestHeap))
}
