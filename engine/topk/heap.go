package topk

import "slices"

// Heap keeps the k greatest keys in a binary min-heap. Call Reset before use.
type Heap struct {
	// keys is in heap order once it is full.
	keys []Key
	k    int
}

// Reset empties the heap, and sets how many keys it keeps. It reuses the heap's memory.
func (h *Heap) Reset(k int) { h.keys, h.k = h.keys[:0], k }

// Keys returns the kept keys in no set order. They are valid until the next change.
func (h *Heap) Keys() []Key { return h.keys }

// Full reports whether k keys are kept, so that a new one must beat Min.
func (h *Heap) Full() bool { return len(h.keys) >= h.k }

// Min returns the k-th best key. The heap must be full, and k positive.
func (h *Heap) Min() Key { return h.keys[0] }

// Push offers a key, and reports whether it is kept.
func (h *Heap) Push(key Key) bool {
	switch {
	case len(h.keys) < h.k:
		if h.keys = append(h.keys, key); len(h.keys) == h.k {
			h.heapify()
		}
	case h.k > 0 && key > h.keys[0]:
		siftDown(h.keys, 0, key)
	default:
		return false
	}
	return true
}

// Shrink lowers k, and drops the keys that no longer fit.
func (h *Heap) Shrink(k int) {
	h.heapify()
	for h.k = k; len(h.keys) > k; {
		last := len(h.keys) - 1
		siftDown(h.keys[:max(1, last)], 0, h.keys[last])
		h.keys = h.keys[:last]
	}
}

// Sorted returns the kept keys, best first. The heap must then be Reset.
func (h *Heap) Sorted() []Key {
	slices.Sort(h.keys)
	slices.Reverse(h.keys)
	return h.keys
}

func (h *Heap) heapify() {
	for at := len(h.keys)/2 - 1; at >= 0; at-- {
		siftDown(h.keys, at, h.keys[at])
	}
}

// siftDown puts key at a place in the heap, or as far below as it belongs.
func siftDown(heap []Key, at int, key Key) {
	for child := 2*at + 1; child < len(heap); child = 2*at + 1 {
		if child+1 < len(heap) {
			child += one(heap[child+1] < heap[child])
		}
		if key <= heap[child] {
			break
		}
		heap[at], at = heap[child], child
	}
	heap[at] = key
}
