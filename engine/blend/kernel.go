package blend

// The loops that take most of a query's time. Their plain forms define them, and
// kernel_amd64.s and kernel_arm64.s give the same bits.
var (
	// addRows adds each row, times its weight, to sums. It does not check the rows' indices.
	addRows = addRowsPlain
	// firstReaching returns the first word of open with an item for which multiplier × sum + baseScale × base
	// is at least least, and a bit for each such item; or no bits. The arrays have 64 items for each word.
	firstReaching = firstReachingPlain
)

func addRowsPlain(sums []float32, rows []weightedRow) {
	for i := range rows {
		index, weight := rows[i].Index, rows[i].weight
		values := rows[i].Values[:len(index)]
		for e, item := range index {
			sums[item] += float32(weight * values[e])
		}
	}
}

func firstReachingPlain(open []uint64, sums, multipliers, bases []float32, baseScale, least float32) (word int, mask uint64) {
	for ; word < len(open); word++ {
		sums, multipliers, bases := (*[64]float32)(sums[64*word:]), (*[64]float32)(multipliers[64*word:]), (*[64]float32)(bases[64*word:])
		for i := range 64 {
			if float32(multipliers[i]*sums[i])+float32(baseScale*bases[i]) >= least {
				mask |= 1 << i
			}
		}
		if mask &= open[word]; mask != 0 {
			break
		}
	}
	return word, mask
}
