package kernel

import (
	"encoding/binary"
	"math"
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
	var sums [wordsInLine][2]uint64
	// Two entries at a time halve the loads and stores of the sums. An odd one is paired with weight 0.
	for i := 0; i < len(index); i += 2 {
		first, second, a, b := &panel[index[i]], &panel[index[min(i+1, len(index)-1)]], uint64(weights[i]), uint64(0)
		if i+1 < len(index) {
			b = uint64(weights[i+1])
		}
		for w := range sums {
			x, y := binary.LittleEndian.Uint64(first[8*w:]), binary.LittleEndian.Uint64(second[8*w:])
			sums[w][0] += x&evenBytes*a + y&evenBytes*b
			sums[w][1] += x>>8&evenBytes*a + y>>8&evenBytes*b
		}
	}
	begin(add, ab)
	for lane := range ab {
		ab[lane] += scale * float64(uint16(sums[lane/8][lane%2]>>(lane%8/2*16)))
	}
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
