//go:build !amd64

package kernel

// Best returns the fastest set that this CPU runs.
func Best() Set { return Portable }

func (Set) byteCounts(panel []ByteLine, index []int32, add bool, n *Lanes) {
	byteCountsPortable(panel, index, add, n)
}

func (Set) byteProducts(panel []ByteLine, index []int32, weights []uint8, scale float64, add bool, ab *Lanes) {
	byteProductsPortable(panel, index, weights, scale, add, ab)
}

func (Set) FloatProducts(panel []FloatLine, index []int32, weights []float32, add bool, ab *Lanes) {
	floatProductsPortable(panel, index, weights, add, ab)
}

func (Set) FloatNorms(panel []FloatLine, index []int32, weights []float32, add bool, ab, aa, bb *Lanes) {
	floatNormsPortable(panel, index, weights, add, ab, aa, bb)
}

func (Set) FloatTotals(panel []FloatLine, index []int32, weights []float32, add bool, a, b *Lanes) {
	floatTotalsPortable(panel, index, weights, add, a, b)
}

func (Set) FloatCounts(panel []FloatLine, index []int32, add bool, n *Lanes) {
	floatCountsPortable(panel, index, add, n)
}

func (Set) Filter(prefilter *Prefilter, t *Lanes, lanes int, size, threshold, scale float64) uint64 {
	return filterPortable(prefilter, t, lanes, size, threshold, scale)
}
