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
		b.ORQ(s.exceeds(product, threshold), mask)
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

// prefetchedEntries is how much of a row is prefetched. The processor's own
// prefetcher has taken over by then.
const prefetchedEntries = 128

func prefetch() {
	set{}.function("prefetch", "func(offsets []int64, index []int32, values []float32, rows []int32)")
	offsets, index, values := pointer(b.Param("offsets").Base()), pointer(b.Param("index").Base()), pointer(b.Param("values").Base())
	rows, left := pointer(b.Param("rows").Base()), b.Load(b.Param("rows").Len(), b.GP64())
	// Without values, the index is asked for twice.
	b.CMPQ(address(b.Param("values").Len()), operand.U8(0))
	b.CMOVQEQ(index.Base, values.Base)
	b.JMP(operand.LabelRef("test"))
	b.Label("row")
	row, at, stop, limit := b.GP64(), b.GP64(), b.GP64(), b.GP64()
	b.MOVL(rows, row.As32())
	b.ADDQ(operand.U8(4), rows.Base)
	b.MOVQ(offsets.Idx(row, 8), at)
	b.MOVQ(offsets.Idx(row, 8).Offset(8), stop)
	b.LEAQ(operand.Mem{Base: at, Disp: prefetchedEntries}, limit)
	b.CMPQ(stop, limit)
	b.CMOVQGT(limit, stop)
	b.PREFETCHT0(index.Idx(stop, 4).Offset(-4))
	b.PREFETCHT0(values.Idx(stop, 4).Offset(-4))
	b.Label("line")
	b.PREFETCHT0(index.Idx(at, 4))
	b.PREFETCHT0(values.Idx(at, 4))
	b.ADDQ(operand.U8(lineBytes/4), at)
	b.CMPQ(at, stop)
	b.JL(operand.LabelRef("line"))
	b.Label("test")
	b.DECQ(left)
	b.JGE(operand.LabelRef("row"))
	b.RET()
}
