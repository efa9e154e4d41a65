// The lists, queues, stacks and heaps of the module gods, written to its documented interface.
package main

// Its members are `slots[first:]`, so that both of its ends are quick.
type godsList[T any] struct {
	slots []T
	first int
}

func godsNewList[T any](members ...T) *godsList[T] {
	return &godsList[T]{slots: append([]T{}, members...)}
}

func (list *godsList[T]) Size() int           { return len(list.slots) - list.first }
func (list *godsList[T]) Empty() bool         { return list.Size() == 0 }
func (list *godsList[T]) Clear()              { list.slots, list.first = nil, 0 }
func (list *godsList[T]) Values() []T         { return append([]T{}, list.slots[list.first:]...) }
func (list *godsList[T]) Add(members ...T)    { list.slots = append(list.slots, members...) }
func (list *godsList[T]) Append(members ...T) { list.Add(members...) }

func (list *godsList[T]) Prepend(members ...T) {
	if list.first < len(members) {
		room := list.Size() + len(members)
		list.slots, list.first = append(make([]T, room), list.slots[list.first:]...), room
	}
	list.first -= len(members)
	copy(list.slots[list.first:], members)
}

func (list *godsList[T]) Get(index int) (member T, found bool) {
	if found = 0 <= index && index < list.Size(); found {
		member = list.slots[list.first+index]
	}
	return
}

func (list *godsList[T]) Insert(index int, members ...T) {
	if at := list.first + index; index == 0 {
		list.Prepend(members...)
	} else if 0 < index && index <= list.Size() {
		list.Add(members...)
		copy(list.slots[at+len(members):], list.slots[at:])
		copy(list.slots[at:], members)
	}
}

func (list *godsList[T]) Remove(index int) { list.take(index) }

func (list *godsList[T]) take(index int) (member T, found bool) {
	if member, found = list.Get(index); found && index == 0 {
		list.first++
	} else if at := list.first + index; found {
		list.slots = append(list.slots[:at], list.slots[at+1:]...)
	}
	return
}

type godsQueue[T any] struct{ godsList[T] }

func godsNewQueue[T any]() *godsQueue[T]       { return &godsQueue[T]{} }
func (queue *godsQueue[T]) Enqueue(member T)   { queue.Add(member) }
func (queue *godsQueue[T]) Dequeue() (T, bool) { return queue.take(0) }
func (queue *godsQueue[T]) Peek() (T, bool)    { return queue.Get(0) }

type godsStack[T any] struct{ godsList[T] }

func godsNewStack[T any]() *godsStack[T]    { return &godsStack[T]{} }
func (stack *godsStack[T]) Push(member T)   { stack.Prepend(member) }
func (stack *godsStack[T]) Pop() (T, bool)  { return stack.take(0) }
func (stack *godsStack[T]) Peek() (T, bool) { return stack.Get(0) }

type godsHeap[T any] struct {
	godsList[T]
	compare func(a, b T) int
}

func godsNewHeapWith[T any](compare func(a, b T) int) *godsHeap[T] {
	return &godsHeap[T]{compare: compare}
}
func godsNewHeap[T godsOrdered]() *godsHeap[T] { return godsNewHeapWith(godsCompare[T]) }

func (heap *godsHeap[T]) Enqueue(member T)   { heap.Push(member) }
func (heap *godsHeap[T]) Dequeue() (T, bool) { return heap.Pop() }
func (heap *godsHeap[T]) Peek() (T, bool)    { return heap.Get(0) }

// Swaps a member with its parent if it belongs above that.
func (heap *godsHeap[T]) raise(at int) bool {
	slots, parent := heap.slots, (at-1)/2
	if at == 0 || at >= len(slots) || heap.compare(slots[at], slots[parent]) >= 0 {
		return false
	}
	slots[at], slots[parent] = slots[parent], slots[at]
	return true
}

func (heap *godsHeap[T]) Push(members ...T) {
	for _, member := range members {
		heap.Add(member)
		for at := heap.Size() - 1; heap.raise(at); {
			at = (at - 1) / 2
		}
	}
}

func (heap *godsHeap[T]) Pop() (least T, found bool) {
	if least, found = heap.Peek(); !found {
		return
	}
	last := heap.Size() - 1
	heap.slots[0] = heap.slots[last]
	heap.slots = heap.slots[:last]
	for at := 1; ; at = 2*at + 1 {
		if at+1 < last && heap.compare(heap.slots[at+1], heap.slots[at]) < 0 {
			at++
		}
		if !heap.raise(at) {
			return
		}
	}
}
