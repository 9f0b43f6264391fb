package sim

// The containers here hold no pointer per item, so that the garbage collector
// has nothing to scan in a workload of millions of tasks.

// names is a list of strings, stored end to end.
type names struct {
	text string
	ends []uint32
}

func (n *names) at(i int) string {
	if i == 0 {
		return n.text[:n.ends[0]]
	}
	return n.text[n.ends[i-1]:n.ends[i]]
}

// adjacency is a list of tasks for each of many owners.
type adjacency struct {
	starts []int32 // one more than there are owners; nil if every list is empty
	items  []TaskID
}

// groupBy sorts count pairs by owner, keeping their order within each.
func groupBy(owners, count int, pair func(i int) (owner int, item TaskID)) adjacency {
	if count == 0 {
		return adjacency{}
	}
	a := adjacency{make([]int32, owners+1), make([]TaskID, count)}
	for i := range count {
		owner, _ := pair(i)
		a.starts[owner]++
	}
	for owner := range owners {
		a.starts[owner+1] += a.starts[owner]
	}
	for i := count - 1; i >= 0; i-- {
		owner, item := pair(i)
		a.starts[owner]--
		a.items[a.starts[owner]] = item
	}
	return a
}

func (a *adjacency) at(owner int) []TaskID {
	if owner+1 >= len(a.starts) {
		return nil
	}
	return a.items[a.starts[owner]:a.starts[owner+1]]
}

// column is an optional attribute. It takes no space in a trace without it.
type column[T any] []Maybe[T]

func (c *column[T]) set(i int, value Maybe[T]) {
	if !value.Known {
		return
	}
	for len(*c) < i {
		*c = push(*c, Maybe[T]{})
	}
	*c = push(*c, value)
}

func (c *column[T]) at(i int) Maybe[T] {
	if i >= len(*c) {
		return Maybe[T]{}
	}
	return (*c)[i]
}

// Grown returns the items with room for factor times as many.
func Grown[S ~[]T, T any](items S, factor float64) S {
	if room := int(factor * float64(len(items))); room > cap(items) {
		return append(make(S, 0, room), items...)
	}
	return items
}

// push appends, doubling the capacity. The built-in grows large slices by a
// quarter, and so copies each item of a long trace five times.
func push[S ~[]T, T any](items S, item T) S {
	if len(items) == cap(items) {
		items = append(make(S, 0, max(4, 2*len(items))), items...)
	}
	return append(items, item)
}
