package fair

import (
	"cmp"
	"math"
	"strings"

	"makespanner/internal/policy/yarn"
)

// A member is a queue or an application, as its parent sees it.
type member struct {
	parent *queue
	queue  *queue // one of these two is the member itself
	app    *app

	name            string
	start, priority int64
	weight          float32
	min             yarn.Resource
	// demand is what is used or asked for, up to a queue's maximum.
	used, demand yarn.Resource

	line    *line    // that it stands in, if any
	stretch *stretch // of that line
	rank    rank     // as of when it joined
	hunger
}

// A rank is compared part by part, and the lowest is served first.
type rank [4]float64

func (p policy) rank(m *member, cluster yarn.Resource) rank {
	switch p {
	case byMemory:
		return memoryRank(m)
	case byDominance:
		return dominantRank(m, cluster)
	default:
		return rank{-float64(m.priority)}
	}
}

func memoryRank(m *member) rank {
	used := float64(m.used.Memory)
	r := rank{0, 1, 1, used}
	if m.demand.Memory == 0 {
		r[0] = 1
	}
	if owed := min(m.min.Memory, m.demand.Memory); m.used.Memory < owed {
		r[1] = used / float64(owed)
	}
	if m.weight > 0 {
		r[2], r[3] = 0, used/float64(m.weight)
	}
	return r
}

func dominantRank(m *member, cluster yarn.Resource) rank {
	memory, cores := ratio(m.used.Memory, cluster.Memory), ratio(m.used.Cores, cluster.Cores)
	ofMemory, ofCores := ratio(m.used.Memory, m.min.Memory), ratio(m.used.Cores, m.min.Cores)
	switch weight := float64(m.weight); {
	case memory >= cores && m.used.Memory < m.min.Memory:
		return rank{0, ofMemory, ofCores}
	case memory < cores && m.used.Cores < m.min.Cores:
		return rank{0, ofCores, ofMemory}
	case weight <= 0:
		return rank{1, math.Inf(1)}
	default:
		return rank{1, max(memory, cores) / weight, min(memory, cores) / weight}
	}
}

func ratio(a, b int64) float64 {
	if a == 0 {
		return 0
	}
	return float64(a) / float64(b)
}

func compare(a, b *member) int {
	for i := range a.rank {
		if a.rank[i] != b.rank[i] {
			return cmp.Compare(a.rank[i], b.rank[i])
		}
	}
	if a.start != b.start {
		return cmp.Compare(a.start, b.start)
	}
	return strings.Compare(a.name, b.name)
}
