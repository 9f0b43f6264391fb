package cli

import (
	"fmt"
	"runtime"

	"makespanner/internal/memory"
	"makespanner/internal/quantity"
)

const leastMemory = 256 << 20

// machineFlags say how much of this machine runs may take.
type machineFlags struct {
	Workers *int   `placeholder:"N" help:"How many runs execute at once on this machine (default: the number of cores)."`
	Memory  string `placeholder:"SIZE" help:"The memory to use, as in 8GiB (default: the machine's or the container's). Runs wait until there is room for them."`

	bytes int64 // of Memory, once checkMachine has been called
}

func (f *machineFlags) workers() int {
	if f.Workers == nil {
		return runtime.GOMAXPROCS(0)
	}
	return *f.Workers
}

func (f *machineFlags) checkMachine() (err error) {
	if f.workers() < 0 {
		return fmt.Errorf("--workers is %d, but cannot be negative", f.workers())
	}
	if f.Memory == "" {
		f.bytes = memory.OfMachine()
	} else if f.bytes, err = quantity.ParseBytes(f.Memory); err != nil || f.bytes < leastMemory {
		return fmt.Errorf("--memory %q needs a size with its unit, of at least 256MiB, as in 8GiB", f.Memory)
	}
	return nil
}
