package selection

import (
	"iter"
	"math/bits"
)

// Bitset is a set of indices.
type Bitset []uint64

// NewBitset returns an empty set with room for the indices below size.
func NewBitset(size int) Bitset { return make(Bitset, (size+63)/64) }

func (b Bitset) Has(i int32) bool { return b[i>>6]&(1<<(i&63)) != 0 }
func (b Bitset) Add(i int32)      { b[i>>6] |= 1 << (i & 63) }
func (b Bitset) Remove(i int32)   { b[i>>6] &^= 1 << (i & 63) }

// Fill makes the set hold the indices below size.
func (b Bitset) Fill(size int) {
	for word := range b {
		b[word] = ^uint64(0)
	}
	if size%64 > 0 {
		b[size/64] = 1<<(size%64) - 1
	}
}

func (b Bitset) RemoveEach(indices []int32) {
	for _, i := range indices {
		b.Remove(i)
	}
}

func (b Bitset) Count() (n int) {
	for _, word := range b {
		n += bits.OnesCount64(word)
	}
	return n
}

// All yields the indices in ascending order.
func (b Bitset) All() iter.Seq[int32] {
	return func(yield func(int32) bool) {
		for at, word := range b {
			for ; word != 0; word &= word - 1 {
				if !yield(int32(at*64 + bits.TrailingZeros64(word))) {
					return
				}
			}
		}
	}
}
