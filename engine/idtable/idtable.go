// Package idtable finds the users and items that requests name.
package idtable

import (
	"hash/maphash"
	"math/bits"

	"kindred.dev/kindred/engine/matrix"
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
	t.slots, t.seed = make([]int32, 2<<bits.Len(uint(t.IDs.Len()))), maphash.MakeSeed()
	for i := range int32(t.IDs.Len()) {
		*t.slot(t.IDs.At(i)) = i + 1
	}
}

// slot returns the slot that holds an id, or the empty one that would.
func (t *Table) slot(id string) *int32 {
	for at := maphash.String(t.seed, id); ; at++ {
		if slot := &t.slots[at&uint64(len(t.slots)-1)]; *slot == 0 || t.IDs.At(*slot-1) == id {
			return slot
		}
	}
}

// Find gives the same result as IDs.Lookup.
func (t *Table) Find(id string) (int32, bool) {
	if t.slots != nil {
		if found := *t.slot(id); found > 0 {
			return found - 1, true
		}
	}
	return t.IDs.Lookup(id)
}
