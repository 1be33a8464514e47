// Package kernel holds the inner loops of the neighbour engine: one sparse row
// against a panel, which is a few other rows stored densely. A panel has one
// cache line for each column, and in it a lane for each of its rows.
//
// Every loop exists in portable Go and in vector assembly, and all forms give
// the same bits. The assembly checks no bounds: each column in index must be
// within the panel, and weights must be as long as index.
package kernel

//go:generate go run ./asm -out vector_amd64.s -stubs vector_amd64.go -pkg kernel

// The number of rows in a panel.
const (
	ByteLanes  = 64
	FloatLanes = 16
)

// ByteLine is one column of a panel of small whole numbers, up to MaxByte.
type ByteLine = [ByteLanes]uint8

// MaxByte is the greatest value in a ByteLine, and the greatest weight for it.
const MaxByte = 127

// FloatLine is one column of a panel of any values. A lane without an entry
// holds +0, so an entry whose value is zero must be stored as −0.
type FloatLine = [FloatLanes]float32

// Lanes holds a number for each row of a panel.
type Lanes = [ByteLanes]float64

// Set is an instruction set, whose methods are the loops.
type Set int

// The instruction sets, slowest first.
const (
	Portable Set = iota
	AVX2
	AVX512
)

func (s Set) String() string { return [...]string{"portable", "avx2", "avx512"}[s] }

// Supported lists the sets that this CPU runs, slowest first.
func Supported() []Set { return []Set{Portable, AVX2, AVX512}[:Best()+1] }

// ByteRun is the number of entries whose products cannot overflow 16 bits, if
// no value or weight is above largest.
func ByteRun(largest uint8) int { return (1<<16 - 1) / max(1, int(largest)*int(largest)) &^ 1 }

// Each loop below adds to its results if add is set, and else overwrites them.

// ByteCounts sets n to the number of a row's columns that are not zero in each lane.
func (s Set) ByteCounts(panel []ByteLine, index []int32, add bool, n *Lanes) {
	const run = 1<<8 - 1
	for from := 0; from == 0 || from < len(index); from += run {
		s.byteCounts(panel, index[from:min(from+run, len(index))], add || from > 0, n)
	}
}

// ByteProducts sets ab to scale · Σ weight · value, for a run given by ByteRun.
// The scale must be a power of two, which keeps the sums exact.
func (s Set) ByteProducts(panel []ByteLine, index []int32, weights []uint8, run int, scale float64, add bool, ab *Lanes) {
	for from := 0; from == 0 || from < len(index); from += run {
		s.byteProducts(panel, index[from:min(from+run, len(index))], weights[from:], scale, add || from > 0, ab)
	}
}

// Prefilter finds the lanes whose pair with a row may be worth scoring. With t a sum
// of the pair and u = row.Size + lane.Size, those are the lanes where
//
//	P·u + Q·t > (u + R·t) · min(row.Threshold · lane.Scale, lane.Threshold · row.Scale)
//
// The vector forms fuse some of these operations, so callers must leave slack.
type Prefilter = struct {
	Size, Threshold, Scale Lanes
	P, Q, R                float64
}
