// Package topk selects the k best of many scored candidates. Ties go to the
// lower index, so no result depends on the order in which candidates arrive.
//
// A Heap always knows its k-th best candidate, which suits short lists and
// searches that prune. A Buffer has no unpredictable branch for each candidate,
// which suits the long lists of a neighbour table.
package topk

import "math"

// Key packs a score and an index so that the greater key is the better
// candidate: the higher score, and then the lower index. The zero Key lies
// between the negative scores and the others.
type Key int64

// NewKey packs a candidate. The score must not be NaN, nor the index negative.
func NewKey(score float32, index int32) Key {
	return Key(flipNegative(int32(math.Float32bits(score))))<<32 | Key(^uint32(index))
}

// PositiveKey is NewKey for a positive, finite score, and the zero Key for any other.
func PositiveKey(score float32, index int32) Key {
	const maxFinite = 0x7f7fffff
	bits := math.Float32bits(score)
	return (Key(bits)<<32 | Key(^uint32(index))) & -Key(one(bits-1 < maxFinite))
}

// Index returns the candidate's index.
func (k Key) Index() int32 { return int32(^uint32(k)) }

// Score returns the candidate's score.
func (k Key) Score() float32 { return math.Float32frombits(uint32(flipNegative(int32(k >> 32)))) }

// flipNegative makes the bits of floats compare as the floats do. It is its own inverse.
func flipNegative(bits int32) int32 { return bits ^ bits>>31&math.MaxInt32 }

// Unpack writes the keys' indices and scores, in order.
func Unpack(keys []Key, index []int32, scores []float32) {
	for i, key := range keys {
		index[i], scores[i] = key.Index(), key.Score()
	}
}

// one is 1 for true. It compiles without a branch.
func one(condition bool) int {
	if condition {
		return 1
	}
	return 0
}
