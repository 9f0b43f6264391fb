package memory

import (
	"math"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"sync"

	"github.com/KimMachineGun/automemlimit/memlimit"
)

// OfMachine returns the bytes that the machine has, or the process's cgroup if that has fewer.
func OfMachine() int64 {
	least := uint64(math.MaxInt64 / 4) // if neither says
	for _, source := range []memlimit.Provider{memlimit.FromSystem, memlimit.FromCgroup} {
		if bytes, err := source(); err == nil {
			least = min(least, bytes)
		}
	}
	return int64(least)
}

// Live returns the bytes that the last garbage collection found in use.
func Live() int64 {
	sample := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(sample)
	return int64(sample[0].Value.Uint64())
}

// softLimit leaves room for garbage. Go would allow as much again as is live, but
// a large heap here is mostly lists without pointers, which cost little to collect.
func softLimit(live, ceiling int64) int64 { return min(live+max(live/12, 192<<20), ceiling) }

// Confine sets Go's soft limit anew after each garbage collection, a little above what
// is live and never above the ceiling or GOMEMLIMIT, until it is released.
func Confine(ceiling int64) (release func()) {
	var (
		mu       sync.Mutex
		released bool
		follow   func(int64)
	)
	follow = func(ceiling int64) {
		mu.Lock()
		defer mu.Unlock()
		if !released {
			debug.SetMemoryLimit(softLimit(Live(), ceiling))
			runtime.AddCleanup(new(*byte), follow, ceiling) // which the next collection calls
		}
	}
	before := debug.SetMemoryLimit(-1)
	follow(min(ceiling, before))
	return func() {
		mu.Lock()
		defer mu.Unlock()
		released = true
		debug.SetMemoryLimit(before)
	}
}
