package fleet

import (
	"cmp"
	stdnet "net"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/shirou/gopsutil/v4/cpu"
	"github.com/shirou/gopsutil/v4/load"
	"github.com/shirou/gopsutil/v4/mem"
	"github.com/shirou/gopsutil/v4/net"

	"makespanner/internal/runner"
)

// Vitals are a machine's own readings. What its system does not tell is 0.
type Vitals struct {
	Host string `json:"host"`
	// Machine is the same for all the workers that share a machine.
	Machine string `json:"machine"`

	Cores int64   `json:"cores"`
	Busy  float64 `json:"cores_in_use"`
	// Load has the averages over 1, 5 and 15 minutes.
	Load [3]float64 `json:"load"`

	Memory     int64 `json:"memory_bytes"`
	MemoryUsed int64 `json:"memory_used_bytes"`

	// These count from the machine's start, on all its interfaces but loopback.
	BytesIn    int64 `json:"bytes_in"`
	BytesOut   int64 `json:"bytes_out"`
	PacketsIn  int64 `json:"packets_in"`
	PacketsOut int64 `json:"packets_out"`
}

// The bounds of what a worker may claim: above any machine, and low enough to be summed over thousands.
const (
	mostCores   = 1 << 20
	mostBytes   = 1 << 60
	mostPackets = 1 << 48
)

// vitalsLast is a little under the usual time between reports.
const vitalsLast = 900 * time.Millisecond

var lastVitals struct {
	sync.Mutex
	Vitals
	taken time.Time
}

// ReadVitals returns this machine's readings, which are taken about once a second at most.
func ReadVitals() Vitals {
	lastVitals.Lock()
	defer lastVitals.Unlock()
	if time.Since(lastVitals.taken) > vitalsLast {
		lastVitals.Vitals, lastVitals.taken = takeVitals(), time.Now()
	}
	return lastVitals.Vitals
}

func takeVitals() Vitals {
	v := lastingVitals()
	if percent, err := cpu.Percent(0, false); err == nil && len(percent) == 1 { // since the last call
		v.Busy = percent[0] / 100 * float64(v.Cores)
	}
	if average, err := load.Avg(); err == nil {
		v.Load = [3]float64{average.Load1, average.Load5, average.Load15}
	}
	if memory, err := mem.VirtualMemory(); err == nil {
		v.Memory, v.MemoryUsed = int64(memory.Total), int64(memory.Total)-int64(memory.Available)
	}
	counters, _ := net.IOCounters(true)
	for _, c := range counters {
		if !slices.Contains(loopbacks(), c.Name) {
			v.BytesIn, v.BytesOut = v.BytesIn+int64(c.BytesRecv), v.BytesOut+int64(c.BytesSent)
			v.PacketsIn, v.PacketsOut = v.PacketsIn+int64(c.PacketsRecv), v.PacketsOut+int64(c.PacketsSent)
		}
	}
	return v
}

var lastingVitals = sync.OnceValue(func() Vitals {
	host, _ := os.Hostname()
	cores, _ := cpu.Counts(true)
	// Containers on a machine differ in host name, and nodes booted from one image share
	// a machine-id. Linux's boot id has neither fault.
	boot, _ := os.ReadFile("/proc/sys/kernel/random/boot_id")
	return Vitals{Host: host, Machine: cmp.Or(strings.TrimSpace(string(boot)), host), Cores: int64(cores)}
})

var loopbacks = sync.OnceValue(func() (names []string) {
	interfaces, _ := stdnet.Interfaces()
	for _, i := range interfaces {
		if i.Flags&stdnet.FlagLoopback != 0 {
			names = append(names, i.Name)
		}
	}
	return names
})

// bounded makes readings that came from elsewhere fit to show and to sum.
func (v Vitals) bounded() Vitals {
	for _, name := range []*string{&v.Host, &v.Machine} {
		if *name != "" {
			*name = runner.CleanName(*name)
		}
	}
	v.Cores = upTo(v.Cores, mostCores)
	v.Busy = upTo(v.Busy, float64(v.Cores))
	for i, average := range v.Load {
		v.Load[i] = upTo(average, mostCores)
	}
	v.Memory = upTo(v.Memory, mostBytes)
	v.MemoryUsed = upTo(v.MemoryUsed, v.Memory)
	v.BytesIn, v.BytesOut = upTo(v.BytesIn, mostBytes), upTo(v.BytesOut, mostBytes)
	v.PacketsIn, v.PacketsOut = upTo(v.PacketsIn, mostPackets), upTo(v.PacketsOut, mostPackets)
	return v
}

func upTo[N int | int64 | float64](n, most N) N { return min(max(n, 0), most) }
