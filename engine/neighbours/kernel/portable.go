package kernel

import (
	"encoding/binary"
	"math"
	"runtime"
)

// Portable is the loops in plain Go.
var Portable = &Set{
	Name: "portable", byteCounts: byteCountsPortable, byteProducts: byteProductsPortable,
	FloatProducts: floatProductsPortable, FloatNorms: floatNormsPortable, FloatTotals: floatTotalsPortable, FloatCounts: floatCountsPortable,
	Filter: filterPortable, Above: abovePortable, AddTerms: addTermsPortable,
}

// The byte loops treat a 64-bit word as a short vector.
const (
	wordsInLine = ByteLanes / 8
	everyByte   = 0x0101010101010101
	evenBytes   = 0x00ff00ff00ff00ff
)

func begin(add bool, sums ...*Lanes) {
	if !add {
		for _, sum := range sums {
			*sum = Lanes{}
		}
	}
}

func byteCountsPortable(panel []ByteLine, index []int32, add bool, n *Lanes) {
	var counts [wordsInLine]uint64
	for _, column := range index {
		line := &panel[column]
		for w := range counts {
			// Any value above zero carries into the top bit of its byte.
			counts[w] += (binary.LittleEndian.Uint64(line[8*w:]) + MaxByte*everyByte) >> 7 & everyByte
		}
	}
	begin(add, n)
	for lane := range n {
		n[lane] += float64(uint8(counts[lane/8] >> (lane % 8 * 8)))
	}
}

func byteProductsPortable(panel []ByteLine, index []int32, weights []uint8, scale float64, add bool, ab *Lanes) {
	// Go has no prefetch. In so short a loop, the lines' cache misses overlap.
	var touched uint8
	for _, column := range index {
		touched += panel[column][0]
	}
	runtime.KeepAlive(touched)
	var sums [wordsInLine][2]uint64
	// The sums of half a line fit in registers.
	for half := range 2 {
		var s0, s1, s2, s3, s4, s5, s6, s7 uint64
		for i, weight := range weights[:len(index)] {
			line, a := panel[index[i]][half%2*32:][:32], uint64(weight)
			s0, s1 = addWord(s0, s1, line[0:], a)
			s2, s3 = addWord(s2, s3, line[8:], a)
			s4, s5 = addWord(s4, s5, line[16:], a)
			s6, s7 = addWord(s6, s7, line[24:], a)
		}
		copy(sums[4*half:], [][2]uint64{{s0, s1}, {s2, s3}, {s4, s5}, {s6, s7}})
	}
	begin(add, ab)
	for lane := range ab {
		ab[lane] += scale * float64(uint16(sums[lane/8][lane%2]>>(lane%8/2*16)))
	}
}

// addWord adds a word's even bytes and its odd ones, times a weight, to two vectors of 16-bit sums.
func addWord(even, odd uint64, word []uint8, weight uint64) (uint64, uint64) {
	x := binary.LittleEndian.Uint64(word)
	return even + x&evenBytes*weight, odd + x>>8&evenBytes*weight
}

// The product of two float32 values is exact in a float64, so the float loops
// round alike with and without a fused multiply-add.

func floatProductsPortable(panel []FloatLine, index []int32, weights []float32, add bool, ab *Lanes) {
	begin(add, ab)
	for i, column := range index {
		a := float64(weights[i])
		for lane, b := range &panel[column] {
			ab[lane] += a * float64(b)
		}
	}
}

func floatNormsPortable(panel []FloatLine, index []int32, weights []float32, add bool, ab, aa, bb *Lanes) {
	begin(add, ab, aa, bb)
	for i, column := range index {
		a := float64(weights[i])
		for lane, b := range &panel[column] {
			ab[lane] += a * float64(b)
			aa[lane] += a * a * present(b)
			bb[lane] += float64(b) * float64(b)
		}
	}
}

func floatTotalsPortable(panel []FloatLine, index []int32, weights []float32, add bool, a, b *Lanes) {
	begin(add, a, b)
	for i, column := range index {
		for lane, value := range &panel[column] {
			a[lane] += float64(weights[i]) * present(value)
			b[lane] += float64(value)
		}
	}
}

func floatCountsPortable(panel []FloatLine, index []int32, add bool, n *Lanes) {
	begin(add, n)
	for _, column := range index {
		for lane, value := range &panel[column] {
			n[lane] += present(value)
		}
	}
}

func present(value float32) float64 { return float64(min(math.Float32bits(value), 1)) }

func filterPortable(s *Prefilter, t *Lanes, lanes int, size, threshold, scale float64) (passed uint64) {
	for lane, sum := range t[:lanes] {
		u := size + s.Size[lane]
		if s.P*u+s.Q*sum > (u+s.R*sum)*min(threshold*s.Scale[lane], s.Threshold[lane]*scale) {
			passed |= 1 << lane
		}
	}
	return passed
}

func abovePortable(sums, factors []float64, threshold float64, masks []uint64) {
	for m := range masks {
		sums, factors, mask := (*Lanes)(sums[64*m:]), (*Lanes)(factors[64*m:]), uint64(0)
		for i := range sums {
			if sums[i]*factors[i] > threshold {
				mask |= 1 << i
			}
		}
		masks[m] = mask
	}
}

func addTermsPortable(cells []TermCell, entries []uint32, terms *[Levels]Term) {
	for _, entry := range entries {
		term := terms[entry%Levels]
		cell := &cells[entry/Levels+term.Group]
		cell.Total += float64(term.Value)
		cell.Count++
	}
}
