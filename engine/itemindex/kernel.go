package itemindex

// The kernels of a quantized index. Their plain forms define them, but are slower than
// reading the postings, so the index is made only where vector forms take their place.
var (
	// addRuns adds each block of each run, which must not be empty, to the scores of its group.
	addRuns = addRunsPlain
	// firstAbove returns the first group with a score above least, and a bit for each such lane; or no bits.
	firstAbove = firstAbovePlain
)

func addRunsPlain(scores []approxScores, blocks []block, groups []uint16, runs []run) {
	for _, r := range runs {
		for b := r.start; b < r.end; b++ {
			for at, weight := range blocks[b] {
				scores[groups[b]][at/2+at%2*16] += int16((int32(weight)*r.factor + 64) >> 7)
			}
		}
	}
}

func firstAbovePlain(scores []approxScores, least int16) (group int, mask uint32) {
	for ; group < len(scores); group++ {
		for lane, score := range scores[group] {
			if score > least {
				mask |= 1 << lane
			}
		}
		if mask != 0 {
			break
		}
	}
	return group, mask
}
