package kernel

import "golang.org/x/sys/cpu"

// Best returns the fastest set that this CPU runs.
func Best() Set {
	switch x := &cpu.X86; {
	case !x.HasAVX2 || !x.HasFMA:
		return Portable
	case x.HasAVX512F && x.HasAVX512BW && x.HasAVX512DQ && x.HasAVX512VL:
		return AVX512
	default:
		return AVX2
	}
}

func (s Set) byteCounts(panel []ByteLine, index []int32, add bool, n *Lanes) {
	switch s {
	case AVX512:
		byteCountsAVX512(panel, index, add, n)
	case AVX2:
		byteCountsAVX2(panel, index, add, n)
	default:
		byteCountsPortable(panel, index, add, n)
	}
}

func (s Set) byteProducts(panel []ByteLine, index []int32, weights []uint8, scale float64, add bool, ab *Lanes) {
	switch s {
	case AVX512:
		byteProductsAVX512(panel, index, weights, scale, add, ab)
	case AVX2:
		byteProductsAVX2(panel, index, weights, scale, add, ab)
	default:
		byteProductsPortable(panel, index, weights, scale, add, ab)
	}
}

// FloatProducts sets ab to Σ weight · value. All float sums follow the order of index.
func (s Set) FloatProducts(panel []FloatLine, index []int32, weights []float32, add bool, ab *Lanes) {
	switch s {
	case AVX512:
		floatProductsAVX512(panel, index, weights, add, ab)
	case AVX2:
		floatProductsAVX2(panel, index, weights, add, ab)
	default:
		floatProductsPortable(panel, index, weights, add, ab)
	}
}

// FloatNorms sets ab, and also Σ weight² and Σ value² over each lane's entries.
func (s Set) FloatNorms(panel []FloatLine, index []int32, weights []float32, add bool, ab, aa, bb *Lanes) {
	switch s {
	case AVX512:
		floatNormsAVX512(panel, index, weights, add, ab, aa, bb)
	case AVX2:
		floatNormsAVX2(panel, index, weights, add, ab, aa, bb)
	default:
		floatNormsPortable(panel, index, weights, add, ab, aa, bb)
	}
}

// FloatTotals sets Σ weight and Σ value over each lane's entries.
func (s Set) FloatTotals(panel []FloatLine, index []int32, weights []float32, add bool, a, b *Lanes) {
	switch s {
	case AVX512:
		floatTotalsAVX512(panel, index, weights, add, a, b)
	case AVX2:
		floatTotalsAVX2(panel, index, weights, add, a, b)
	default:
		floatTotalsPortable(panel, index, weights, add, a, b)
	}
}

// FloatCounts sets n to the number of a row's columns in which each lane has an entry.
func (s Set) FloatCounts(panel []FloatLine, index []int32, add bool, n *Lanes) {
	switch s {
	case AVX512:
		floatCountsAVX512(panel, index, add, n)
	case AVX2:
		floatCountsAVX2(panel, index, add, n)
	default:
		floatCountsPortable(panel, index, add, n)
	}
}

// Filter returns a bit for each lane that passes, among a multiple of FloatLanes lanes.
func (s Set) Filter(prefilter *Prefilter, t *Lanes, lanes int, size, threshold, scale float64) uint64 {
	switch s {
	case AVX512:
		return filterAVX512(prefilter, t, lanes, size, threshold, scale)
	case AVX2:
		return filterAVX2(prefilter, t, lanes, size, threshold, scale)
	default:
		return filterPortable(prefilter, t, lanes, size, threshold, scale)
	}
}
