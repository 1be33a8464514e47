package main

import (
	b "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
)

// above takes the 64 sums of a mask from the last, and shifts their bits in.
func (s set) above() {
	s.function("above", "func(sums, factors []float64, threshold float64, masks []uint64)")
	sums, factors, masks := pointer(b.Param("sums").Base()), pointer(b.Param("factors").Base()), pointer(b.Param("masks").Base())
	left, threshold := b.Load(b.Param("masks").Len(), b.GP64()), s.broadcast(address(b.Param("threshold")))
	b.JMP(operand.LabelRef("test"))
	b.Label("mask")
	mask := b.GP64()
	b.XORQ(mask, mask)
	for offset := 8*64 - s.bytes; offset >= 0; offset -= s.bytes {
		product := s.vector()
		b.VMOVUPD(sums.Offset(offset), product)
		b.VMULPD(factors.Offset(offset), product, product)
		b.SHLQ(operand.U8(s.doubles()), mask)
		b.ORQ(exceeds(product, threshold), mask)
	}
	b.MOVQ(mask, masks)
	b.ADDQ(operand.U32(8*64), sums.Base)
	b.ADDQ(operand.U32(8*64), factors.Base)
	b.ADDQ(operand.U8(8), masks.Base)
	b.Label("test")
	b.DECQ(left)
	b.JGE(operand.LabelRef("mask"))
	end()
}

func prefetch() {
	set{}.function("prefetch", "func(first *byte, bytes int)")
	first, left := pointer(b.Param("first")), b.Load(b.Param("bytes"), b.GP64())
	b.PREFETCHT0(first)
	b.Label("line")
	b.PREFETCHT0(first.Idx(left, 1).Offset(-1))
	b.SUBQ(operand.U8(lineBytes), left)
	b.JG(operand.LabelRef("line"))
	b.RET()
}
