package itemindex

import "golang.org/x/sys/cpu"

// hasVectors says that the kernels of kernel.go have vector forms here, so a quantized index pays.
var hasVectors = cpu.X86.HasAVX2

func init() {
	if hasVectors {
		addRuns, firstAbove = addRunsAVX2, firstAboveAVX2
	}
	if cpu.X86.HasAVX512BW {
		addRuns = addRunsAVX512
	}
}

// addRunsAVX2 is addRunsPlain, in kernel_amd64.s.
//
//go:noescape
func addRunsAVX2(scores []approxScores, blocks []block, groups []uint16, runs []run)

// addRunsAVX512 is the same with one vector for a block.
//
//go:noescape
func addRunsAVX512(scores []approxScores, blocks []block, groups []uint16, runs []run)

// firstAboveAVX2 is firstAbovePlain, in kernel_amd64.s.
//
//go:noescape
func firstAboveAVX2(scores []approxScores, least int16) (group int, mask uint32)
