package index

// A Row is the numbers that describe an entry of a Tree, such as a task's
// demands or a node's free space.
type Row []int64

// A Tree is an ordered set of entries, each with a Row. Every subtree keeps a
// summary row: the least value in each low column, and the greatest in each
// high one. A search that finds a summary hopeless skips the whole subtree.
//
// It is a treap whose priorities come from a fixed sequence, so its shape is
// the same in every run.
type Tree struct {
	lows, width int
	root        int32
	nodes       []treeNode // nodes[0] stands for no node
	rows        []int64    // for each node, its own row and then its summary
	unused      []int32
	random      uint64
}

type treeNode struct {
	key         Key
	item        int32
	left, right int32
	priority    uint32
}

// NewTree returns an empty tree whose rows have lows columns summarized by
// their minimum, followed by highs columns summarized by their maximum.
func NewTree(lows, highs int) *Tree {
	width := lows + highs
	return &Tree{lows: lows, width: width, nodes: make([]treeNode, 1), rows: make([]int64, 2*width)}
}

// Put adds the entry, or replaces the one with its key. It copies the row.
func (t *Tree) Put(entry Entry, row Row) { t.root = t.put(t.root, entry, row) }

// Remove takes out the entry with the key, if there is one.
func (t *Tree) Remove(key Key) { t.root = t.remove(t.root, key) }

// Front returns the first entry whose key is not before from.
func (t *Tree) Front(from Key) (Entry, bool) {
	var front int32
	for at := t.root; at != 0; {
		if t.nodes[at].key.Less(from) {
			at = t.nodes[at].right
		} else {
			front, at = at, t.nodes[at].left
		}
	}
	return t.entry(front)
}

// First returns the first entry, not before from, whose row is accepted. Accept
// is also asked about summaries, and must accept that of any set of rows of
// which it accepts one.
func (t *Tree) First(from Key, accept func(Row) bool) (Entry, bool) {
	return t.entry(t.first(t.root, from, accept))
}

// Best returns the entry whose row rates lowest, and that rating, provided that
// it is lower than limit. Rate is also asked about summaries, and must rate one
// no higher than any row that it stands for. To reject a row, it returns limit
// or more.
func (t *Tree) Best(limit Key, rate func(Row) Key) (Entry, Key, bool) {
	search := bestSearch{tree: t, rate: rate, rating: limit}
	search.visit(t.root, search.bound(t.root))
	entry, found := t.entry(search.best)
	return entry, search.rating, found
}

func (t *Tree) entry(at int32) (Entry, bool) {
	return Entry{t.nodes[at].key, t.nodes[at].item}, at != 0
}

func (t *Tree) own(at int32) Row     { return t.rows[2*int(at)*t.width:][:t.width] }
func (t *Tree) summary(at int32) Row { return t.rows[(2*int(at)+1)*t.width:][:t.width] }

func (t *Tree) first(at int32, from Key, accept func(Row) bool) int32 {
	for at != 0 {
		node := &t.nodes[at]
		if !node.key.Less(from) {
			if !accept(t.summary(at)) {
				return 0
			}
			if node.left == 0 && node.right == 0 {
				return at
			}
			if found := t.first(node.left, from, accept); found != 0 {
				return found
			}
			if accept(t.own(at)) {
				return at
			}
		}
		at = node.right
	}
	return 0
}

// bestSearch is branch and bound, trying the more promising child first.
type bestSearch struct {
	tree   *Tree
	rate   func(Row) Key
	best   int32
	rating Key
}

func (s *bestSearch) bound(at int32) Key {
	if at == 0 {
		return s.rating
	}
	return s.rate(s.tree.summary(at))
}

func (s *bestSearch) visit(at int32, bound Key) {
	if !bound.Less(s.rating) {
		return
	}
	near, far := s.tree.nodes[at].left, s.tree.nodes[at].right
	if near == 0 && far == 0 {
		s.best, s.rating = at, bound
		return
	}
	if rating := s.rate(s.tree.own(at)); rating.Less(s.rating) {
		s.best, s.rating = at, rating
	}
	nearBound, farBound := s.bound(near), s.bound(far)
	if farBound.Less(nearBound) {
		near, far, nearBound, farBound = far, near, farBound, nearBound
	}
	s.visit(near, nearBound)
	s.visit(far, farBound)
}

func (t *Tree) put(at int32, entry Entry, row Row) int32 {
	if at == 0 {
		return t.newNode(entry, row)
	}
	// A put below may move t.nodes, so no pointer into it is held across one.
	switch key := t.nodes[at].key; {
	case entry.Key == key:
		t.nodes[at].item = entry.Item
		copy(t.own(at), row)
	case entry.Less(key):
		child := t.put(t.nodes[at].left, entry, row)
		t.nodes[at].left = child
		if t.nodes[child].priority > t.nodes[at].priority {
			t.nodes[at].left = t.nodes[child].right
			t.nodes[child].right, at = t.summarize(at), child
		}
	default:
		child := t.put(t.nodes[at].right, entry, row)
		t.nodes[at].right = child
		if t.nodes[child].priority > t.nodes[at].priority {
			t.nodes[at].right = t.nodes[child].left
			t.nodes[child].left, at = t.summarize(at), child
		}
	}
	return t.summarize(at)
}

func (t *Tree) remove(at int32, key Key) int32 {
	if at == 0 {
		return 0
	}
	switch node := &t.nodes[at]; {
	case key == node.key:
		t.unused = append(t.unused, at)
		return t.join(node.left, node.right)
	case key.Less(node.key):
		node.left = t.remove(node.left, key)
	default:
		node.right = t.remove(node.right, key)
	}
	return t.summarize(at)
}

// join merges two subtrees, where every key of left is before those of right.
func (t *Tree) join(left, right int32) int32 {
	switch {
	case left == 0 || right == 0:
		return left + right
	case t.nodes[left].priority > t.nodes[right].priority:
		t.nodes[left].right = t.join(t.nodes[left].right, right)
		return t.summarize(left)
	default:
		t.nodes[right].left = t.join(left, t.nodes[right].left)
		return t.summarize(right)
	}
}

func (t *Tree) newNode(entry Entry, row Row) int32 {
	at := int32(len(t.nodes))
	if last := len(t.unused) - 1; last >= 0 {
		at, t.unused = t.unused[last], t.unused[:last]
	} else {
		t.nodes = append(t.nodes, treeNode{})
		t.rows = append(t.rows, make([]int64, 2*t.width)...)
	}
	t.random = t.random*6364136223846793005 + 1442695040888963407 // Knuth's generator
	t.nodes[at] = treeNode{key: entry.Key, item: entry.Item, priority: uint32(t.random >> 32)}
	copy(t.own(at), row)
	copy(t.summary(at), row)
	return at
}

func (t *Tree) summarize(at int32) int32 {
	own, summary := t.own(at), t.summary(at)
	left, right := own, own
	if child := t.nodes[at].left; child != 0 {
		left = t.summary(child)
	}
	if child := t.nodes[at].right; child != 0 {
		right = t.summary(child)
	}
	for i := range t.lows {
		summary[i] = min(own[i], left[i], right[i])
	}
	for i := t.lows; i < len(own); i++ {
		summary[i] = max(own[i], left[i], right[i])
	}
	return at
}
