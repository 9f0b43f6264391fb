package reservation

import (
	"slices"
	"sort"

	"makespanner/internal/policy/yarn"
	"makespanner/internal/sim"
)

// A profile is an amount over time. Each level holds until the next; before the
// first and from the last, it is zero.
type profile []level

type level struct {
	from   sim.Time
	amount yarn.Resource
}

// after returns the place of the first level that begins after the time.
func (p profile) after(at sim.Time) int {
	return sort.Search(len(p), func(i int) bool { return p[i].from > at })
}

func (p profile) before(i int) yarn.Resource {
	if i == 0 {
		return yarn.Resource{}
	}
	return p[i-1].amount
}

// seek is after, for a time close to that of a known place.
func (p profile) seek(at sim.Time, near int) int {
	const walk = 16
	i := min(near, len(p))
	for range walk {
		switch {
		case i < len(p) && p[i].from <= at:
			i++
		case i > 0 && p[i-1].from > at:
			i--
		default:
			return i
		}
	}
	return p.after(at)
}

// at returns the stretch around a time. It looks near a place, which it moves there.
func (p profile) at(at sim.Time, near *int) yarn.Block {
	*near = p.seek(at, *near)
	block := yarn.Block{From: -sim.Never, To: sim.Never, Amount: p.before(*near)}
	if *near > 0 {
		block.From = p[*near-1].from
	}
	if *near < len(p) {
		block.To = p[*near].from
	}
	return block
}

func (p *profile) add(block yarn.Block) {
	first, last := p.cut(block.From), p.cut(block.To)
	for i := first; i < last; i++ {
		(*p)[i].amount = (*p)[i].amount.Plus(block.Amount)
	}
	for _, i := range [...]int{last, first} {
		if (*p)[i].amount == p.before(i) {
			*p = slices.Delete(*p, i, i+1)
		}
	}
}

// cut makes a level begin at the time, and returns its place.
func (p *profile) cut(at sim.Time) int {
	i := p.after(at)
	if i > 0 && (*p)[i-1].from == at {
		return i - 1
	}
	*p = slices.Insert(*p, i, level{at, p.before(i)})
	return i
}

// blocks lists the stretches that are not zero.
func (p profile) blocks() (blocks []yarn.Block) {
	for i, level := range p {
		if level.amount != (yarn.Resource{}) {
			blocks = append(blocks, yarn.Block{From: level.from, To: p[i+1].from, Amount: level.amount})
		}
	}
	return blocks
}

// area integrates one part of the amount over every window of the given length,
// and returns the most, in amount × seconds. Only windows that overlap the
// stretch from..to count.
func (p profile) area(part func(yarn.Resource) int64, window, from, to sim.Time) (most float64) {
	p = p[max(0, p.after(from-window)-1):min(len(p), p.after(to+window)+1)]
	over := func(i int, until sim.Time) float64 {
		return float64(float64(part(p[i].amount)) * (until - p[i].from).Seconds())
	}
	sums := make([]float64, len(p))
	for i := 1; i < len(p); i++ {
		sums[i] = sums[i-1] + over(i-1, p[i].from)
	}
	upTo := func(at sim.Time, near *int) float64 {
		if *near = p.seek(at, *near); *near > 0 {
			return sums[*near-1] + over(*near-1, at)
		}
		return 0
	}
	// The fullest window begins or ends where the amount changes.
	for _, back := range [...]sim.Time{0, window} {
		var first, last int
		for _, level := range p {
			if start := level.from - back; start >= from-window && start <= to {
				most = max(most, upTo(start+window, &last)-upTo(start, &first))
			}
		}
	}
	return most
}
