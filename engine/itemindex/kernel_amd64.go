package itemindex

import "golang.org/x/sys/cpu"

var hasVectors = cpu.X86.HasAVX2

func init() {
	if hasVectors {
		addRuns, firstAbove = addRunsAVX2, firstAboveAVX2
	}
}

//go:noescape
func addRunsAVX2(scores []approxScores, blocks []block, groups []uint16, runs []run)

//go:noescape
func firstAboveAVX2(scores []approxScores, least int16) (group int, mask uint32)
