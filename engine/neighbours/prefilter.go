package neighbours

import (
	"math"
	"math/bits"

	"kindred.dev/kindred/engine/neighbours/kernel"
	"kindred.dev/kindred/engine/similarity"
)

// bound puts a measure's upper bound in the terms of kernel.Prefilter, which then
// rejects the pairs that cannot beat a row's k-th best score, without scoring them.
type bound similarity.UpperBound

func boundOf(m *similarity.Measure) bound {
	if m.UpperBound() != nil {
		return bound(*m.UpperBound())
	}
	// Without a bound of the measure's own, the prefilter drops only what cannot be positive.
	b := bound{Base: 1, Q: 1, P: float64(one(m.Reach() != similarity.SharedOnly))}
	if !m.ReadsOverlap() {
		b.Sum = similarity.AB
	}
	return b
}

// unreachable caps thresholds and scales, so that no product of two overflows.
const unreachable = 1e150

// prefilter returns one whose lanes all have a threshold that no pair reaches.
func (b *bound) prefilter() kernel.Prefilter {
	p := kernel.Prefilter{P: b.P, Q: b.Q, R: b.R}
	for lane := range p.Threshold {
		p.Threshold[lane] = unreachable
	}
	return p
}

// threshold is the prefilter's Threshold for a row whose candidates must reach a score.
func (b *bound) threshold(score float32, x *similarity.Profile) float64 {
	// Anything above the next float32 down may round to the score.
	return b.root(float64(math.Nextafter32(score, 0)) / x.From)
}

// scale is the prefilter's Scale for a row as a candidate.
func (b *bound) scale(y *similarity.Profile) float64 { return b.root(1 / y.To) }

// root turns a factor of a score into one of its bound. It errs downward,
// which lets a few more pairs through the prefilter and never stops one.
func (b *bound) root(factor float64) float64 {
	const slack = 1 - 1e-9
	if b.Root == 0 {
		return 0
	}
	if b.Root != 1 {
		factor = math.Pow(factor, 1/b.Root)
	}
	if factor < unreachable {
		return factor * slack
	}
	return unreachable
}

// laneList has room for the lanes that pass a prefilter. Listing them before they
// are used keeps the slow search for set bits off the path of any cache miss.
type laneList [kernel.ByteLanes]uint8

// list returns the lanes below a limit whose bits are set.
func (l *laneList) list(passed uint64, limit int) []uint8 {
	n := 0
	for passed &= 1<<limit - 1; passed != 0; passed &= passed - 1 {
		l[n%len(l)] = uint8(bits.TrailingZeros64(passed))
		n++
	}
	return l[:n]
}
