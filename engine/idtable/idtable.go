// Package idtable finds the users and items that requests name.
package idtable

import (
	"hash/maphash"
	"math/bits"

	"kindred.dev/kindred/engine/matrix"
	"kindred.dev/kindred/engine/memory"
)

// Table finds ids by binary search or, after Hash, in a hash table with linear probing.
type Table struct {
	IDs matrix.IDs
	// slots holds each id's index plus one. It has no pointers, where a map would
	// make the garbage collector visit every id.
	slots []int32
	seed  maphash.Seed
}

// Hash makes Find quicker. It must not run beside it.
func (t *Table) Hash() {
	t.slots, t.seed = memory.Alloc[int32](2<<bits.Len(uint(t.IDs.Len()))), maphash.MakeSeed()
	// With a batch's hashes at hand, the cache misses of its insertions overlap.
	var hashes [64]uint64
	for first := 0; first < t.IDs.Len(); first += len(hashes) {
		batch := hashes[:min(len(hashes), t.IDs.Len()-first)]
		for i := range batch {
			batch[i] = maphash.String(t.seed, t.IDs.At(int32(first+i)))
		}
		for i, at := range batch {
			for *t.slot(at) != 0 {
				at++
			}
			*t.slot(at) = int32(first + i + 1)
		}
	}
}

func (t *Table) slot(at uint64) *int32 { return &t.slots[at&uint64(len(t.slots)-1)] }

// Find gives the same result as IDs.Lookup.
func (t *Table) Find(id string) (int32, bool) {
	if t.slots != nil {
		for at := maphash.String(t.seed, id); *t.slot(at) != 0; at++ {
			if i := *t.slot(at) - 1; t.IDs.At(i) == id {
				return i, true
			}
		}
	}
	return t.IDs.Lookup(id)
}
