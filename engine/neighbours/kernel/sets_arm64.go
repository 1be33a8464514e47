package kernel

// Every arm64 processor has NEON.
func vectorSets() []*Set {
	return []*Set{{
		Name: "neon", byteCounts: byteCountsNEON, byteProducts: byteProductsNEON,
		FloatProducts: floatProductsNEON, FloatNorms: floatNormsNEON, FloatTotals: floatTotalsNEON, FloatCounts: floatCountsNEON,
		Filter: filterNEON, Above: aboveNEON, AddTerms: addTermsNEON,
	}}
}

func byteCountsNEON(panel []ByteLine, index []int32, add bool, n *Lanes)
func byteProductsNEON(panel []ByteLine, index []int32, weights []uint8, scale float64, add bool, ab *Lanes)
func floatProductsNEON(panel []FloatLine, index []int32, weights []float32, add bool, ab *Lanes)
func floatNormsNEON(panel []FloatLine, index []int32, weights []float32, add bool, ab, aa, bb *Lanes)
func floatTotalsNEON(panel []FloatLine, index []int32, weights []float32, add bool, a, b *Lanes)
func floatCountsNEON(panel []FloatLine, index []int32, add bool, n *Lanes)
func filterNEON(prefilter *Prefilter, t *Lanes, lanes int, size, threshold, scale float64) uint64
func aboveNEON(sums, factors []float64, threshold float64, masks []uint64)
func addTermsNEON(cells []TermCell, entries []uint32, terms *[Levels]Term)

//go:noescape
func prefetch(first *byte, bytes int)
