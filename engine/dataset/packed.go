package dataset

import (
	"encoding/binary"
	"math/bits"

	"kindred.dev/kindred/engine/dataset/table"
	"kindred.dev/kindred/engine/memory"
)

// block holds the rows of one batch until every id is known. A row of star
// ratings takes 8 to 10 bytes in it.
type block struct {
	order   table.Order
	rows    int
	columns [roleCount]packing
	data    []byte
}

// packing stores each number as (number - base) >> shift, in width bytes.
type packing struct {
	base         uint64
	shift, width uint8
	start        int
}

// newBlock packs equally long columns. One that is nil reads as zeros.
func newBlock(order table.Order, columns *[roleCount][]uint64, space *slab) block {
	b := block{order: order, rows: len(columns[userRole])}
	size := 0
	for role, numbers := range columns {
		if len(numbers) > 0 {
			b.columns[role] = packingFor(numbers)
		}
		b.columns[role].start = size
		size += b.rows * int(b.columns[role].width)
	}
	b.data = space.take(size + 8)
	for role, p := range b.columns {
		if p.width > 0 {
			p.pack(columns[role], b.data[p.start:])
		}
	}
	return b
}

// slab is memory for blocks. It grows until it has huge pages, which are far
// cheaper to come by than as many small ones.
type slab struct {
	free []byte
	size int
}

func (s *slab) take(size int) []byte {
	if size > len(s.free) {
		s.size = max(size, min(2*s.size, 16<<20))
		s.free = memory.Spillable[byte](s.size)
	}
	taken := s.free[:size:size]
	s.free = s.free[size:]
	return taken
}

//go:noinline
func packingFor(numbers []uint64) packing {
	first := numbers[0]
	lo, hi, differing := first, first, uint64(0)
	for _, number := range numbers {
		lo, hi, differing = min(lo, number), max(hi, number), differing|(number^first)
	}
	shift := bits.TrailingZeros64(differing) & 63
	return packing{base: lo, shift: uint8(shift), width: uint8(bits.Len64((hi-lo)>>shift)+7) / 8}
}

//go:noinline
func (p packing) pack(numbers []uint64, data []byte) {
	at, width, base, shift := 0, int(p.width), p.base, p.shift&63
	for _, number := range numbers {
		binary.LittleEndian.PutUint64(data[at:at+8:at+8], (number-base)>>shift)
		at += width
	}
}

// unpack returns a column, in the space of numbers.
func (b *block) unpack(role int, numbers []uint64) []uint64 {
	p := b.columns[role]
	numbers = resize(numbers, b.rows)
	data, at, width, mask := b.data, p.start, int(p.width), uint64(1)<<(8*p.width)-1
	for i := range numbers {
		numbers[i] = p.base + binary.LittleEndian.Uint64(data[at:at+8:at+8])&mask<<(p.shift&63)
		at += width
	}
	return numbers
}

// resize returns n elements of any value, in the space of s if they fit.
func resize[T any](s []T, n int) []T {
	if n > cap(s) {
		return make([]T, n, n+n/8)
	}
	return s[:n]
}
