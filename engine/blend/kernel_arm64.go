package blend

// Every arm64 processor has NEON.
func init() { addRows, firstReaching = addRowsNEON, firstReachingNEON }

//go:noescape
func addRowsNEON(sums []float32, rows []weightedRow)

//go:noescape
func firstReachingNEON(open []uint64, sums, multipliers, bases []float32, baseScale, least float32) (word int, mask uint64)
