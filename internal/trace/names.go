package trace

import (
	"cmp"
	"hash/maphash"
	"math/bits"
	"slices"
	"sort"

	"makespanner/internal/sim"
)

// room makes room for n more items by doubling. Past a small size append grows
// by a quarter, which copies a long list five times over.
func room[T any](list []T, n int) []T {
	if len(list)+n > cap(list) {
		return slices.Grow(list, len(list)+n)
	}
	return list
}

func push[T any](list []T, item T) []T { return append(room(list, 1), item) }

// A textList holds many short texts, without a pointer or an allocation for each.
type textList struct {
	bytes []byte
	ends  []int
}

func (l *textList) add(text string) {
	l.bytes = append(room(l.bytes, len(text)), text...)
	l.ends = push(l.ends, len(l.bytes))
}

func (l *textList) grow(factor float64) {
	l.bytes, l.ends = sim.Grown(l.bytes, factor), sim.Grown(l.ends, factor)
}

func (l *textList) at(i int32) []byte {
	if i == 0 {
		return l.bytes[:l.ends[0]]
	}
	return l.bytes[l.ends[i-1]:l.ends[i]]
}

// cursor returns a function that gives each text in turn.
func (l *textList) cursor() func() string {
	all, ends, start := string(l.bytes), l.ends, 0
	return func() string {
		text := all[start:ends[0]]
		start, ends = ends[0], ends[1:]
		return text
	}
}

// A nameIndex numbers names from 0 in the order in which they come. A name
// belongs to a scope, such as its job. Unlike a map of strings it copies names
// without allocating, and gives the garbage collector nothing to trace.
//
// Most traces number their jobs and tasks upwards. While they do, the names are
// their own index; the first one out of order starts a hash table.
type nameIndex struct {
	names     textList
	scopes    []int32
	slots     []int32 // a name's number plus 1, or 0; open addressing, at most half full
	lastFound int
}

var nameSeed = maphash.MakeSeed()

// add returns the name's number, and whether the name is new.
func (x *nameIndex) add(scope int32, name string) (number int32, isNew bool) {
	count := int32(len(x.scopes))
	order := 1
	if count > 0 {
		order = x.compare(scope, name, count-1)
	}
	if order == 0 {
		return count - 1, false
	}
	if order < 0 || x.slots != nil {
		if 2*int(count) >= len(x.slots) {
			x.rehash()
		}
		slot := x.probe(scope, name)
		if *slot != 0 {
			return *slot - 1, false
		}
		*slot = count + 1
	}
	x.names.add(name)
	x.scopes = push(x.scopes, scope)
	return count, true
}

// grow makes room for factor times the names.
func (x *nameIndex) grow(factor float64) {
	x.names.grow(factor)
	x.scopes = sim.Grown(x.scopes, factor)
}

func (x *nameIndex) find(scope int32, name string) (number int32, found bool) {
	if x.slots != nil {
		number = *x.probe(scope, name) - 1
		return number, number >= 0
	}
	// Look-ups follow the file, so the search widens from the last answer.
	low, high := x.lastFound, min(x.lastFound+1, len(x.scopes))
	for step := 1; low > 0 && x.compare(scope, name, int32(low)) < 0; step *= 4 {
		low, high = max(low-step, 0), low
	}
	for step := 1; high < len(x.scopes) && x.compare(scope, name, int32(high-1)) > 0; step *= 4 {
		low, high = high, min(high+step, len(x.scopes))
	}
	i, found := sort.Find(high-low, func(i int) int { return x.compare(scope, name, int32(low+i)) })
	if found {
		x.lastFound = low + i
	}
	return int32(low + i), found
}

// compare orders a name against a numbered one, with shorter names first so that 9 precedes 10.
func (x *nameIndex) compare(scope int32, name string, number int32) int {
	if other := x.scopes[number]; scope != other {
		return cmp.Compare(scope, other)
	}
	switch other := x.names.at(number); {
	case len(name) != len(other):
		return len(name) - len(other)
	case name == string(other):
		return 0
	case name < string(other):
		return -1
	}
	return 1
}

// probe returns the name's slot, or the empty one where it belongs.
func (x *nameIndex) probe(scope int32, name string) *int32 {
	for i := x.home(scope, maphash.String(nameSeed, name)); ; i = (i + 1) & (len(x.slots) - 1) {
		if x.slots[i] == 0 || x.compare(scope, name, x.slots[i]-1) == 0 {
			return &x.slots[i]
		}
	}
}

func (x *nameIndex) home(scope int32, hash uint64) int {
	const goldenRatio = 0x9e3779b1 // spreads consecutive scopes apart
	return int((hash + uint64(scope)*goldenRatio) & uint64(len(x.slots)-1))
}

func (x *nameIndex) rehash() {
	x.slots = make([]int32, 4<<bits.Len(uint(len(x.scopes)-1)))
	for number, scope := range x.scopes {
		i := x.home(scope, maphash.Bytes(nameSeed, x.names.at(int32(number))))
		for x.slots[i] != 0 {
			i = (i + 1) & (len(x.slots) - 1)
		}
		x.slots[i] = int32(number + 1)
	}
}
