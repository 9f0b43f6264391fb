//go:build !unix

package bench

import (
	"os"
	"time"
)

// Without getrusage, memory is not measured, and the clock stands in for CPU time.

func peakMemory(*os.ProcessState) int64 { return 0 }

func ownCPU() time.Duration { return time.Duration(time.Now().UnixNano()) }
