package topk

import (
	"math"
	"math/bits"
	"slices"
)

// Buffer collects keys unsorted, and is pruned to about the k best by radix
// selection whenever it fills. The caller provides the memory, so that a table's
// buffers can share one array.
type Buffer struct {
	// Keys must have a spare place. It needs a capacity of BufferSize(k) to be pruned.
	Keys []Key
	// Threshold is the key that a candidate must beat. Pruning raises it to one that k keys reach.
	Threshold Key
}

// insertionMax is the length up to which insertion is the fastest sort.
const insertionMax = 16

// BufferSize is a capacity at which pruning to k frees enough room to be worth its cost.
func BufferSize(k int) int { return k + k/2 + 2*insertionMax }

// Push adds a key if it beats the threshold. It reports whether the buffer is
// now full, and must be pruned. Keys must be distinct.
func (b *Buffer) Push(key Key) (full bool) {
	n := len(b.Keys)
	b.Keys[:n+1][n] = key
	n += one(key > b.Threshold)
	b.Keys = b.Keys[:n]
	return n == cap(b.Keys)
}

// Prune raises the threshold, and drops the keys below it. There must be at least k.
func (b *Buffer) Prune(k int) {
	keys, threshold, n := b.Keys, radixSelect(b.Keys, k), 0
	for _, key := range keys {
		keys[n] = key
		n += one(key >= threshold)
	}
	b.Keys, b.Threshold = keys[:n], max(b.Threshold, threshold)
}

// Best returns the k greatest keys, best first, in scratch's memory if they fit.
// The buffer's keys are then spoiled.
func (b *Buffer) Best(k int, scratch []Key) []Key {
	if len(b.Keys) > 4*k+insertionMax {
		b.Prune(k)
	}
	// Bucket sort, because slices.Sort makes a table of sparse data take half as long again.
	sorted := slices.Grow(scratch[:0], len(b.Keys))[:len(b.Keys)]
	insertionSort(sorted[:distribute(sorted, b.Keys, k)])
	return sorted[:min(k, len(sorted))]
}

// bucketShift returns the shift that maps a range of keys to about n buckets, at most 256.
func bucketShift(least, most Key, n int) int {
	return max(0, bits.Len64(uint64(most-least))-min(8, bits.Len(uint(n)))) & 63
}

// minMax is kept out of line, where the compiler gives it no branches.
//
//go:noinline
func minMax(keys []Key) (least, most Key) {
	least, most = keys[0], keys[0]
	for _, key := range keys {
		least, most = min(least, key), max(most, key)
	}
	return least, most
}

// radixSelect returns a key that k of keys reach, and at most insertionMax more.
func radixSelect(keys []Key, k int) Key {
	least, most := minMax(keys)
	for above := 0; ; {
		var sizes [256]int32
		shift := bucketShift(least, most, len(keys)/2)
		for _, key := range keys {
			sizes[uint8(uint64(most-key)>>shift)] += int32(one(uint64(key-least) <= uint64(most-least)))
		}
		bucket := uint8(0)
		for ; above+int(sizes[bucket]) < k; bucket++ {
			above += int(sizes[bucket])
		}
		most -= Key(bucket) << shift
		least = most - Key(min(uint64(most-least), 1<<shift-1))
		if above+int(sizes[bucket]) <= k+insertionMax {
			return least
		}
		// Many keys share a bucket when their scores tie, so the search narrows to their indices.
		low, high := least, most
		least, most = high, low
		for _, key := range keys {
			if uint64(key-low) <= uint64(high-low) {
				least, most = min(least, key), max(most, key)
			}
		}
	}
}

// distribute moves keys to into, and returns the length of a prefix that holds the k greatest.
// That is in descending order, except within runs of up to insertionMax.
func distribute(into, keys []Key, k int) int {
	if len(keys) <= insertionMax {
		return copy(into, keys)
	}
	least, most := minMax(keys)
	shift := bucketShift(least, most, 2*len(keys))
	var next [256]int32
	for _, key := range keys {
		next[uint8(uint64(most-key)>>shift)]++
	}
	buckets, start, longest := next[:uint64(most-least)>>shift+1], int32(0), int32(0)
	for b, size := range buckets {
		buckets[b], start, longest = start, start+size, max(longest, size)
	}
	for _, key := range keys {
		b := uint8(uint64(most-key) >> shift)
		into[next[b]] = key
		next[b]++
	}
	if longest <= insertionMax {
		return min(len(keys), k+insertionMax)
	}
	done := 0
	for _, bucket := range buckets {
		end := int(bucket)
		if end-done > insertionMax {
			copy(keys[done:end], into[done:end])
			end = done + distribute(into[done:end], keys[done:end], k-done)
		}
		if done = end; done >= k {
			break
		}
	}
	return done
}

// insertionSort holds the last four keys in registers. It inserts among those
// without a branch, and distribute seldom leaves a key further from its place.
func insertionSort(keys []Key) {
	const top = Key(math.MaxInt64)
	a, b, c, d := top, top, top, top
	for i, key := range keys {
		j := i - 4
		if j >= 0 {
			for keys[j] = max(a, key); j > 0 && keys[j-1] < key; j-- {
				keys[j], keys[j-1] = keys[j-1], key
			}
		}
		a, b, c, d = min(a, max(b, key)), min(b, max(c, key)), min(c, max(d, key)), min(d, key)
	}
	last := [...]Key{a, b, c, d}
	copy(keys[max(0, len(keys)-4):], last[max(0, 4-len(keys)):])
}
