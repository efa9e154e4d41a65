// The sorted collections of the module gods, written to its documented interface. All rest on one treap.
package main

type godsOrdered interface {
	~int | ~int8 | ~int16 | ~int32 | ~int64 | ~uint | ~uint8 | ~uint16 | ~uint32 | ~uint64 | ~float32 | ~float64 | ~string
}

func godsCompare[T godsOrdered](a, b T) int {
	if a < b {
		return -1
	}
	if a > b {
		return 1
	}
	return 0
}

func godsCompareAs[T godsOrdered](a, b any) int { return godsCompare(a.(T), b.(T)) }

type godsNode[K, V any] struct {
	Key                 K
	Value               V
	Left, Right, Parent *godsNode[K, V]
	priority            uint64
}

func (node *godsNode[K, V]) child(right bool) **godsNode[K, V] {
	if right {
		return &node.Right
	}
	return &node.Left
}

func (node *godsNode[K, V]) outermost(right bool) *godsNode[K, V] {
	for node != nil && *node.child(right) != nil {
		node = *node.child(right)
	}
	return node
}

func (node *godsNode[K, V]) neighbour(right bool) *godsNode[K, V] {
	if below := *node.child(right); below != nil {
		return below.outermost(!right)
	}
	for node.Parent != nil && *node.Parent.child(right) == node {
		node = node.Parent
	}
	return node.Parent
}

func (node *godsNode[K, V]) Next() *godsNode[K, V] { return node.neighbour(true) }
func (node *godsNode[K, V]) Prev() *godsNode[K, V] { return node.neighbour(false) }

func (node *godsNode[K, V]) entry() (key K, value V, found bool) {
	if node == nil {
		return
	}
	return node.Key, node.Value, true
}

type godsTree[K, V any] struct {
	Root       *godsNode[K, V]
	Comparator func(a, b K) int
	size       int
	chance     uint64
}

func godsNewTreeWith[K, V any](compare func(a, b K) int) *godsTree[K, V] {
	return &godsTree[K, V]{Comparator: compare}
}
func godsNewTree[K godsOrdered, V any]() *godsTree[K, V] {
	return godsNewTreeWith[K, V](godsCompare[K])
}

// The link is where the key is, or where it would go.
func (tree *godsTree[K, V]) find(key K) (link **godsNode[K, V], parent *godsNode[K, V]) {
	for link = &tree.Root; *link != nil; {
		order := tree.Comparator(key, (*link).Key)
		if order == 0 {
			break
		}
		parent, link = *link, (*link).child(order > 0)
	}
	return
}

func (tree *godsTree[K, V]) linkTo(node *godsNode[K, V]) **godsNode[K, V] {
	if node.Parent == nil {
		return &tree.Root
	}
	return node.Parent.child(node.Parent.Right == node)
}

func (tree *godsTree[K, V]) rotateUp(node *godsNode[K, V]) {
	parent, right := node.Parent, node.Parent.Right == node
	inner := *node.child(!right)
	*tree.linkTo(parent), *parent.child(right), *node.child(!right) = node, inner, parent
	node.Parent, parent.Parent = parent.Parent, node
	if inner != nil {
		inner.Parent = parent
	}
}

func (tree *godsTree[K, V]) Put(key K, value V) {
	link, parent := tree.find(key)
	if *link != nil {
		(*link).Key, (*link).Value = key, value
		return
	}
	tree.chance = tree.chance*6364136223846793005 + 1442695040888963407
	node := &godsNode[K, V]{Key: key, Value: value, Parent: parent, priority: tree.chance}
	*link = node
	tree.size++
	for node.Parent != nil && node.Parent.priority < node.priority {
		tree.rotateUp(node)
	}
}

func (tree *godsTree[K, V]) Remove(key K) {
	node := tree.GetNode(key)
	if node == nil {
		return
	}
	for node.Left != nil || node.Right != nil {
		tree.rotateUp(*node.child(node.Left == nil || (node.Right != nil && node.Right.priority > node.Left.priority)))
	}
	*tree.linkTo(node) = nil
	tree.size--
}

func (tree *godsTree[K, V]) GetNode(key K) *godsNode[K, V] {
	link, _ := tree.find(key)
	return *link
}

func (tree *godsTree[K, V]) Get(key K) (value V, found bool) {
	_, value, found = tree.GetNode(key).entry()
	return
}

func (tree *godsTree[K, V]) nearest(key K, right bool) *godsNode[K, V] {
	link, parent := tree.find(key)
	if *link != nil || parent == nil {
		return *link
	}
	if link == parent.child(right) {
		return parent.neighbour(right)
	}
	return parent
}

func (tree *godsTree[K, V]) Floor(key K) (*godsNode[K, V], bool) {
	node := tree.nearest(key, false)
	return node, node != nil
}

func (tree *godsTree[K, V]) Ceiling(key K) (*godsNode[K, V], bool) {
	node := tree.nearest(key, true)
	return node, node != nil
}

func (tree *godsTree[K, V]) Left() *godsNode[K, V]  { return tree.Root.outermost(false) }
func (tree *godsTree[K, V]) Right() *godsNode[K, V] { return tree.Root.outermost(true) }
func (tree *godsTree[K, V]) Size() int              { return tree.size }
func (tree *godsTree[K, V]) Empty() bool            { return tree.size == 0 }
func (tree *godsTree[K, V]) Clear()                 { tree.Root, tree.size = nil, 0 }

func (tree *godsTree[K, V]) Each(visit func(key K, value V)) {
	for node := tree.Left(); node != nil; node = node.Next() {
		visit(node.Key, node.Value)
	}
}

func (tree *godsTree[K, V]) Keys() []K {
	keys := []K{}
	tree.Each(func(key K, _ V) { keys = append(keys, key) })
	return keys
}

func (tree *godsTree[K, V]) Values() []V {
	values := []V{}
	tree.Each(func(_ K, value V) { values = append(values, value) })
	return values
}

// With no node, it stands before the first or after the last.
type godsIterator[K, V any] struct {
	tree      *godsTree[K, V]
	node      *godsNode[K, V]
	isPastEnd bool
}

func (tree *godsTree[K, V]) Iterator() *godsIterator[K, V] { return tree.IteratorAt(nil) }
func (tree *godsTree[K, V]) IteratorAt(node *godsNode[K, V]) *godsIterator[K, V] {
	return &godsIterator[K, V]{tree: tree, node: node}
}

func (it *godsIterator[K, V]) step(right bool) bool {
	if it.node != nil {
		it.node = it.node.neighbour(right)
	} else if it.isPastEnd != right {
		it.node = it.tree.Root.outermost(!right)
	}
	it.isPastEnd = right
	return it.node != nil
}

func (it *godsIterator[K, V]) Next() bool            { return it.step(true) }
func (it *godsIterator[K, V]) Prev() bool            { return it.step(false) }
func (it *godsIterator[K, V]) Begin()                { it.node, it.isPastEnd = nil, false }
func (it *godsIterator[K, V]) End()                  { it.node, it.isPastEnd = nil, true }
func (it *godsIterator[K, V]) First() bool           { it.Begin(); return it.Next() }
func (it *godsIterator[K, V]) Last() bool            { it.End(); return it.Prev() }
func (it *godsIterator[K, V]) Key() K                { return it.node.Key }
func (it *godsIterator[K, V]) Value() V              { return it.node.Value }
func (it *godsIterator[K, V]) Node() *godsNode[K, V] { return it.node }

type godsMap[K, V any] struct{ *godsTree[K, V] }

func godsNewMapWith[K, V any](compare func(a, b K) int) *godsMap[K, V] {
	return &godsMap[K, V]{godsNewTreeWith[K, V](compare)}
}
func godsNewMap[K godsOrdered, V any]() *godsMap[K, V] { return godsNewMapWith[K, V](godsCompare[K]) }

func (m *godsMap[K, V]) Min() (K, V, bool)          { return m.Left().entry() }
func (m *godsMap[K, V]) Max() (K, V, bool)          { return m.Right().entry() }
func (m *godsMap[K, V]) Floor(key K) (K, V, bool)   { return m.nearest(key, false).entry() }
func (m *godsMap[K, V]) Ceiling(key K) (K, V, bool) { return m.nearest(key, true).entry() }

// In the module's first version, a map says with nil that it has found nothing.
type godsOldMap[K, V any] struct{ *godsTree[K, V] }

func godsNewOldMapWith[K, V any](compare func(a, b K) int) *godsOldMap[K, V] {
	return &godsOldMap[K, V]{godsNewTreeWith[K, V](compare)}
}

func (node *godsNode[K, V]) pair() (key K, value V) {
	key, value, _ = node.entry()
	return
}

func (m *godsOldMap[K, V]) Min() (K, V)          { return m.Left().pair() }
func (m *godsOldMap[K, V]) Max() (K, V)          { return m.Right().pair() }
func (m *godsOldMap[K, V]) Floor(key K) (K, V)   { return m.nearest(key, false).pair() }
func (m *godsOldMap[K, V]) Ceiling(key K) (K, V) { return m.nearest(key, true).pair() }

// Each member is its own value, which is what an iterator gives.
type godsSet[T any] struct{ *godsTree[T, T] }

func godsNewSetWith[T any](compare func(a, b T) int, members ...T) *godsSet[T] {
	set := &godsSet[T]{godsNewTreeWith[T, T](compare)}
	set.Add(members...)
	return set
}
func godsNewSet[T godsOrdered](members ...T) *godsSet[T] {
	return godsNewSetWith(godsCompare[T], members...)
}

func (set *godsSet[T]) Add(members ...T) {
	for _, member := range members {
		set.Put(member, member)
	}
}

func (set *godsSet[T]) Remove(members ...T) {
	for _, member := range members {
		set.godsTree.Remove(member)
	}
}

func (set *godsSet[T]) Contains(members ...T) bool {
	for _, member := range members {
		if set.GetNode(member) == nil {
			return false
		}
	}
	return true
}
