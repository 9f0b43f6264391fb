package fair

import (
	"iter"
	"slices"
	"sort"
)

// longestStretch weighs the cost of moving a member against that of passing over a line.
const longestStretch = 128

// A line is the members that ask for something, in the order of serving. A grant
// moves one member; nothing is ever sorted.
type line []*stretch

// A stretch is some neighbours in a line, at least one.
type stretch struct {
	members []*member
	// gist is left by an offer that they all declined, until one of them changes.
	gist    gist
	hasGist bool
}

// stand puts the member in its place in a line, or in none.
func (m *member) stand(in *line, r rank) {
	m.changed()
	if m.line == in && m.rank == r {
		return
	}
	if m.line != nil {
		m.line.remove(m)
	}
	if m.line, m.rank = in, r; in != nil {
		in.insert(m)
	}
}

// changed must be called when what an application uses, asks for or holds does.
func (m *member) changed() {
	if m.line != nil {
		m.stretch.hasGist = false
	}
}

// find returns the place of the stretch in which the member belongs.
func (l line) find(m *member) int {
	return sort.Search(len(l)-1, func(i int) bool { return compare(m, l[i+1].members[0]) < 0 })
}

func (l *line) remove(m *member) {
	if s := m.stretch; len(s.members) > 1 {
		s.members = without(s.members, m)
		return
	}
	at := l.find(m)
	*l = slices.Delete(*l, at, at+1)
}

func (l *line) insert(m *member) {
	if len(*l) == 0 {
		*l = append(*l, &stretch{})
	}
	at := l.find(m)
	s := (*l)[at]
	place, _ := slices.BinarySearchFunc(s.members, m, compare)
	s.members, s.hasGist, m.stretch = slices.Insert(s.members, place, m), false, s
	if len(s.members) > longestStretch {
		rest := &stretch{members: slices.Clone(s.members[longestStretch/2:])}
		for _, moved := range rest.members {
			moved.stretch = rest
		}
		s.members, *l = s.members[:longestStretch/2], slices.Insert(*l, at+1, rest)
	}
}

// all yields the members in order. The line must not change meanwhile.
func (l line) all(yield func(*member) bool) {
	for _, s := range l {
		for _, m := range s.members {
			if !yield(m) {
				return
			}
		}
	}
}

// merged is all for two lines together.
func merged(a, b line) iter.Seq[*member] {
	return func(yield func(*member) bool) {
		var rest []*member // of b's stretch
		// catchUp yields b's members up to one of a's, or to the end.
		catchUp := func(until *member) bool {
			for ; len(rest)+len(b) > 0; rest = rest[1:] {
				if len(rest) == 0 {
					rest, b = b[0].members, b[1:]
				}
				if until != nil && compare(until, rest[0]) < 0 {
					break
				}
				if !yield(rest[0]) {
					return false
				}
			}
			return true
		}
		for m := range a.all {
			if !catchUp(m) || !yield(m) {
				return
			}
		}
		catchUp(nil)
	}
}
