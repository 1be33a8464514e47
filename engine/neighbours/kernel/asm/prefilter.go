package main

import (
	b "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// The predicates of the comparing instructions.
const (
	notEqual = 0x04
	greater  = 0x1e
)

// The offsets of the fields of kernel.Prefilter.
const (
	laneSizes = iota * 8 * lineBytes
	laneThresholds
	laneScales
	factors
)

// filter takes 16 lanes at a time, from the last, and shifts their bits in.
func (s set) filter() {
	s.function("filter", "func(prefilter *struct{ Size, Threshold, Scale [64]float64; P, Q, R float64 },"+
		"t *[64]float64, lanes int, size, threshold, scale float64) uint64")
	prefilter, sums, lane, passed := pointer(b.Param("prefilter")), pointer(b.Param("t")), b.Load(b.Param("lanes"), b.GP64()), b.GP64()
	p, q, r := s.broadcast(prefilter.Offset(factors)), s.broadcast(prefilter.Offset(factors+8)), s.broadcast(prefilter.Offset(factors+16))
	size, threshold, scale := s.broadcast(address(b.Param("size"))), s.broadcast(address(b.Param("threshold"))), s.broadcast(address(b.Param("scale")))
	b.XORQ(passed, passed)
	b.Label("lanes")
	for i := 1; i <= floatLanes/s.doubles(); i++ {
		field := func(of operand.Mem, offset int) operand.Mem { return of.Idx(lane, 8).Offset(offset - i*s.bytes) }
		t, u, top, limit, other := s.vector(), s.vector(), s.vector(), s.vector(), s.vector()
		b.VMOVUPD(field(sums, 0), t)
		b.VADDPD(field(prefilter, laneSizes), size, u)
		b.VMULPD(field(prefilter, laneScales), threshold, limit)
		b.VMULPD(field(prefilter, laneThresholds), scale, other)
		b.VMINPD(other, limit, limit)
		b.VMULPD(p, u, top)
		b.VFMADD231PD(q, t, top)
		b.VFMADD231PD(r, t, u)
		b.VMULPD(u, limit, limit)
		b.SHLQ(operand.U8(s.doubles()), passed)
		b.ORQ(exceeds(top, limit), passed)
	}
	b.SUBQ(operand.U8(floatLanes), lane)
	b.JG(operand.LabelRef("lanes"))
	b.Store(passed, b.ReturnIndex(0))
	end()
}

// exceeds returns a bit for each lane in which x, which it overwrites, is above y.
func exceeds(x, y reg.VecVirtual) reg.Register {
	bits := b.GP64()
	b.VCMPPD(operand.U8(greater), y, x, x)
	b.VMOVMSKPD(x, bits.As32())
	return bits
}
