// Package selection keeps the best candidates that a list's filters allow, after its
// boosts. It tells scorers the score to beat, so that they can prune.
package selection

import (
	"math"

	"kindred.dev/kindred/engine/filter"
	"kindred.dev/kindred/engine/matrix"
	"kindred.dev/kindred/engine/topk"
)

// ToScore rounds a sum to a score, which is never infinite.
func ToScore(sum float64) float32 {
	if math.Abs(sum) > math.MaxFloat32 {
		sum = math.Copysign(math.MaxFloat32, sum)
	}
	return float32(sum)
}

// noThreshold is the threshold of a selection that has no positive score to beat.
const noThreshold = math.SmallestNonzeroFloat32

// Selection is one top-k search over the indices below Size.
type Selection struct {
	filter.Rules
	Size int
	// Open holds the candidates that are not ruled out yet, and MaxOpen is at least their number.
	Open    Bitset
	MaxOpen int

	// K is the number of candidates to keep.
	K    int
	Best topk.Heap
	// Threshold is positive, and a positive sum below it cannot be kept.
	Threshold float64
	// maxFactor is the most that boosts and rounding can multiply a sum by.
	maxFactor float64

	// sums and values are scratch space, and zero between uses.
	sums   []float64
	values []float32
}

// New returns a selection with all of size candidates open.
func New(size int) *Selection {
	s := &Selection{Size: size, Open: NewBitset(size), MaxOpen: size}
	s.Open.Fill(size)
	return s
}

// Begin starts a search for the k best of the open candidates.
func (s *Selection) Begin(k int) {
	s.Best.Reset(k)
	s.K, s.Threshold, s.maxFactor = k, noThreshold, s.MaxFactor()*(1+1e-6)
}

// Offer keeps a candidate if it is allowed, and among the best so far.
func (s *Selection) Offer(i int32, score float32) {
	if s.Admits(i) {
		s.Keep(topk.NewKey(s.Boosted(i, score), i))
	}
}

// Admits reports whether a candidate is open and meets every filter.
func (s *Selection) Admits(i int32) bool { return s.Open.Has(i) && s.Passes(i) }

// Boosted returns a candidate's score after boosts.
func (s *Selection) Boosted(i int32, score float32) float32 {
	if len(s.Boosts) == 0 {
		return score
	}
	return ToScore(float64(score) * s.Multiplier(i, score))
}

// Multiplier is what boosts multiply a score by, so that a factor above 1 raises a negative score too.
func (s *Selection) Multiplier(i int32, score float32) float64 {
	if score < 0 {
		return 1 / s.Factor(i)
	}
	return s.Factor(i)
}

// Keep offers a candidate that is already admitted and boosted.
func (s *Selection) Keep(key topk.Key) {
	if !s.Best.Push(key) || !s.Best.Full() {
		return
	}
	if threshold := float64(s.Best.Min().Score()) / s.maxFactor; threshold > s.Threshold {
		s.Threshold = threshold
	}
}

// OfferRow offers each entry of a row, whatever its sign.
func (s *Selection) OfferRow(row matrix.Row, bestFirst bool) {
	for e, score := range row.Values {
		if float64(score) >= s.Threshold || s.Threshold == noThreshold {
			s.Offer(row.Index[e], score)
		} else if bestFirst {
			return
		}
	}
}
