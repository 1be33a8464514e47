package main

import (
	"math"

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

// addTerms adds a term's value and a count of 1 as one vector.
func (s set) addTerms() {
	s.function("addTerms", "func(cells []struct{ Total, Count float64 }, entries []uint32, terms *[32]struct{ Value float32; Group uint32 })")
	cells, terms, ones, bits := pointer(b.Param("cells").Base()), pointer(b.Param("terms")), b.XMM(), b.GP64()
	r := row{index: pointer(b.Param("entries").Base()), at: b.GP64(), length: b.Load(b.Param("entries").Len(), b.GP64())}
	b.XORQ(r.at, r.at)
	b.MOVQ(operand.U64(math.Float64bits(1)), bits)
	b.VMOVQ(bits, ones)
	b.VMOVDDUP(ones, ones)
	add := func(ahead int) {
		cell, level, sum := b.GP64(), b.GP64(), b.XMM()
		b.MOVL(r.index.Idx(r.at, 4).Offset(4*ahead), cell.As32())
		b.MOVL(cell.As32(), level.As32())
		b.ANDL(operand.U8(31), level.As32())
		b.SHRL(operand.U8(5), cell.As32())
		b.ADDL(terms.Idx(level, 8).Offset(4), cell.As32())
		b.SHLQ(operand.U8(4), cell)
		b.VCVTSS2SD(terms.Idx(level, 8), ones, sum)
		b.VADDPD(cells.Idx(cell, 1), sum, sum)
		b.VMOVUPD(sum, cells.Idx(cell, 1))
	}
	r.each("fours", 4, func() {
		b.PREFETCHT0(r.index.Idx(r.at, 4).Offset(512))
		for ahead := range 4 {
			add(ahead)
		}
	})
	r.each("singles", 1, func() { add(0) })
	b.RET()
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
