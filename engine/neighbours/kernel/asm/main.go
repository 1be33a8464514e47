// Asm writes the vector forms of package kernel's loops. A loop is described
// once for both vector widths.
package main

import (
	b "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/gotypes"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// lineBytes is the size of a panel's line.
const lineBytes = 64

// set is an instruction set, by its name and the size of its vectors in bytes.
type set struct {
	name  string
	bytes int
}

func main() {
	avx2, avx512 := set{"AVX2", 32}, set{"AVX512", 64}
	avx2.byteCounts()
	avx2.byteProducts()
	avx2.floatSums("floatProducts", "ab")
	for _, s := range []set{avx2, avx512} {
		s.floatSums("floatNorms", "ab", "aa", "bb")
		s.floatSums("floatTotals", "a", "b")
	}
	avx2.floatCounts()
	avx2.filter()
	avx2.above()
	avx2.addTerms()
	prefetch()
	b.Generate()
}

func (s set) function(name, signature string) {
	b.TEXT(name+s.name, b.NOSPLIT, signature)
	b.Pragma("noescape")
}

func end() {
	b.VZEROUPPER()
	b.RET()
}

func (s set) wide() bool { return s.bytes == lineBytes }

// doubles is the number of float64 values in a vector.
func (s set) doubles() int { return s.bytes / 8 }

func (s set) vector() reg.VecVirtual {
	if s.wide() {
		return b.ZMM()
	}
	return b.YMM()
}

// half returns the lower half of a vector.
func (s set) half(v reg.VecVirtual) reg.Register {
	if s.wide() {
		return v.AsY()
	}
	return v.AsX()
}

func (s set) zeros(n int) []reg.VecVirtual {
	vectors := make([]reg.VecVirtual, n)
	for i := range vectors {
		vectors[i] = s.vector()
		b.VXORPD(vectors[i], vectors[i], vectors[i])
	}
	return vectors
}

func address(param gotypes.Component) operand.Mem {
	resolved, err := param.Resolve()
	if err != nil {
		panic(err)
	}
	return resolved.Addr
}

// broadcast fills a vector with a float64 in memory.
func (s set) broadcast(from operand.Mem) reg.VecVirtual {
	v := s.vector()
	b.VBROADCASTSD(from, v)
	return v
}

func pointer(param gotypes.Component) operand.Mem { return operand.Mem{Base: b.Load(param, b.GP64())} }

// row walks over the entries of the parameter index.
type row struct {
	panel, index operand.Mem
	at, length   reg.Register
}

func openRow() row {
	r := row{panel: pointer(b.Param("panel").Base()), index: pointer(b.Param("index").Base()), at: b.GP64()}
	r.length = b.Load(b.Param("index").Len(), b.GP64())
	b.XORQ(r.at, r.at)
	return r
}

// each emits body for the next step entries, for as long as that many are left.
func (r row) each(name string, step int, body func()) { r.until(name, step, step, body) }

// lookAhead is the distance in entries at which lines are prefetched.
const lookAhead = 24

// eachPrefetching is each, with a first loop that asks for the lines it will need.
func (r row) eachPrefetching(name string, step int, body func()) {
	r.until(name+"_prefetching", step, step+lookAhead, func() {
		for ahead := range step {
			b.PREFETCHT0(r.line(lookAhead + ahead))
		}
		body()
	})
	r.each(name, step, body)
}

func (r row) until(name string, step, left int, body func()) {
	last := b.GP64()
	b.LEAQ(operand.Mem{Base: r.length, Disp: -left}, last)
	b.JMP(operand.LabelRef(name + "_test"))
	b.Label(name)
	body()
	b.ADDQ(operand.U8(step), r.at)
	b.Label(name + "_test")
	b.CMPQ(r.at, last)
	b.JLE(operand.LabelRef(name))
}

// line returns the panel's line for the entry that is ahead places further on.
func (r row) line(ahead int) operand.Mem {
	column := b.GP64()
	b.MOVL(r.index.Idx(r.at, 4).Offset(4*ahead), column.As32())
	b.SHLQ(operand.U8(6), column)
	return r.panel.Idx(column, 1)
}
