// Package kernel holds the inner loops of the neighbour engine: mostly one sparse row
// against a panel, which is a few other rows stored densely. A panel has one
// cache line for each column, and in it a vector lane for each of its rows.
//
// Every loop exists in portable Go and in vector assembly, and all forms give
// the same bits. The assembly checks no bounds: each column in index must be
// within the panel, each cell within cells, and weights must be as long as index.
package kernel

import "unsafe"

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

// Set holds the loops in one instruction set. Those with the parameter add then
// add to their results, and else overwrite them.
type Set struct {
	Name string

	byteCounts   func(panel []ByteLine, index []int32, add bool, n *Lanes)
	byteProducts func(panel []ByteLine, index []int32, weights []uint8, scale float64, add bool, ab *Lanes)

	// FloatProducts sets ab to Σ weight · value. All float sums follow the order of index.
	FloatProducts func(panel []FloatLine, index []int32, weights []float32, add bool, ab *Lanes)
	// FloatNorms sets ab, and also Σ weight² and Σ value² over each lane's entries.
	FloatNorms func(panel []FloatLine, index []int32, weights []float32, add bool, ab, aa, bb *Lanes)
	// FloatTotals sets Σ weight and Σ value over each lane's entries.
	FloatTotals func(panel []FloatLine, index []int32, weights []float32, add bool, a, b *Lanes)
	// FloatCounts sets n to the number of a row's columns in which each lane has an entry.
	FloatCounts func(panel []FloatLine, index []int32, add bool, n *Lanes)

	// Filter returns a bit for each lane that passes, among a multiple of FloatLanes lanes.
	Filter func(prefilter *Prefilter, t *Lanes, lanes int, size, threshold, scale float64) uint64
	// Above sets bit i of masks if sums[i] · factors[i] > threshold. It reads 64 of each for a mask.
	Above func(sums, factors []float64, threshold float64, masks []uint64)
	// AddTerms adds a term to a cell for each entry. An entry is a cell's place times Levels, plus
	// the term's. The term's group is added to the cell's place.
	AddTerms func(cells []TermCell, entries []uint32, terms *[Levels]Term)
}

// Levels is the number of terms that an entry can choose from.
const Levels = 32

// Term is what an entry adds, and to which of a few adjacent cells.
type Term = struct {
	Value float32
	Group uint32
}

// TermCell is the total and the number of some terms.
type TermCell = struct{ Total, Count float64 }

func (s *Set) String() string { return s.Name }

var supported = append([]*Set{Portable}, vectorSets()...)

// Supported lists the sets that this CPU runs, slowest first.
func Supported() []*Set { return supported }

// Best returns the fastest set that this CPU runs.
func Best() *Set { return supported[len(supported)-1] }

// Prefetch starts to load the beginning of a slice into the cache, for which Go has
// no instruction. The processor's own prefetcher takes over from there.
func Prefetch[T any](s []T) {
	const maxBytes = 2048
	prefetch((*byte)(unsafe.Pointer(unsafe.SliceData(s))), min(len(s)*int(unsafe.Sizeof(s[0])), maxBytes))
}

// ByteRun is the number of entries whose products cannot overflow 16 bits, if
// no value or weight is above largest.
func ByteRun(largest uint8) int { return (1<<16 - 1) / max(1, int(largest)*int(largest)) &^ 1 }

// ByteCounts sets n to the number of a row's columns that are not zero in each lane.
func (s *Set) ByteCounts(panel []ByteLine, index []int32, add bool, n *Lanes) {
	const run = 1<<8 - 1
	for from := 0; from == 0 || from < len(index); from += run {
		s.byteCounts(panel, index[from:min(from+run, len(index))], add || from > 0, n)
	}
}

// ByteProducts sets ab to scale · Σ weight · value, for a run given by ByteRun.
// The scale must be a power of two, which keeps the sums exact.
func (s *Set) ByteProducts(panel []ByteLine, index []int32, weights []uint8, run int, scale float64, add bool, ab *Lanes) {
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
