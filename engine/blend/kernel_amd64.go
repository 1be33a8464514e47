package blend

import "golang.org/x/sys/cpu"

func init() {
	if cpu.X86.HasAVX2 {
		addRows, firstReaching = addRowsAVX2, firstReachingAVX2
	}
}

//go:noescape
func addRowsAVX2(sums []float32, rows []weightedRow)

//go:noescape
func firstReachingAVX2(open []uint64, sums, multipliers, bases []float32, baseScale, least float32) (word int, mask uint64)
