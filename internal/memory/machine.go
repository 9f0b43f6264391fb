package memory

import (
	"math"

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
