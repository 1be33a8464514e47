package itemindex

// Every arm64 processor has NEON.
const hasVectors = true

func init() {
	addRuns = addRunsNEON
	firstAbove = func(scores []approxScores, least int16) (int, uint32) {
		// NEON has no instruction that makes a mask, so the plain form does that for the one group.
		skipped := skipGroupsNEON(scores, least)
		group, mask := firstAbovePlain(scores[skipped:], least)
		return skipped + group, mask
	}
}

//go:noescape
func addRunsNEON(scores []approxScores, blocks []block, groups []uint16, runs []run)

// skipGroupsNEON counts the leading groups that have no score above least.
//
//go:noescape
func skipGroupsNEON(scores []approxScores, least int16) int
