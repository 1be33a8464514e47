package predict

import (
	"math"

	"kindred.dev/kindred/engine/matrix"
	"kindred.dev/kindred/engine/topk"
)

// term is one neighbour's part in a prediction.
type term struct {
	similarity float32
	row        int32
	value      float64
}

// weightedMean accumulates Σ s·value and Σ |s|.
type weightedMean struct {
	sum, weight float64
	count       int
}

func (m *weightedMean) add(similarity float32, value float64) {
	// The conversion forbids a fused multiply-add, which arm64 would round otherwise.
	m.sum += float64(float64(similarity) * value)
	m.weight += math.Abs(float64(similarity))
	m.count++
}

func meanOf(terms []term) (m weightedMean) {
	for _, t := range terms {
		m.add(t.similarity, t.value)
	}
	return m
}

// rule says how a column's entries become terms. Those of the k most similar rows
// count, and only positive similarities unless signed is set. Row y's term has
// the value entry − centres[y] − shift.
type rule struct {
	k       int
	signed  bool
	centres []float64
	shift   float64
}

// kNearest selects the most similar rows of a column. Their keys hold places in
// the column, which must be offered in ascending order.
type kNearest struct {
	// threshold is the similarity to beat.
	threshold float32
	// zeros counts the rows of similarity 0, which take a place and add nothing.
	zeros int32
	heap  topk.Heap
}

func (n *kNearest) reset(r rule) {
	n.heap.Reset(r.k)
	if n.threshold, n.zeros = 0, 0; r.signed {
		n.threshold = float32(math.Inf(-1))
	}
}

// admits must see every row's similarity, and reports whether to push it. It is small enough to inline.
func (n *kNearest) admits(similarity float32) bool {
	var zero int32
	if math.Float32bits(similarity)<<1 == 0 { // compiles without a branch, which would be a coin toss
		zero = 1
	}
	n.zeros += zero
	return similarity > n.threshold && zero == 0
}

func (n *kNearest) push(similarity float32, place int) {
	if n.heap.Push(topk.NewKey(similarity, int32(place))); n.heap.Full() {
		n.threshold = n.heap.Min().Score()
	}
}

// appendTerms appends the terms of the selected rows.
func (n *kNearest) appendTerms(terms []term, r rule, column matrix.Row) []term {
	if r.signed {
		// The zeros displace negative similarities, and no others.
		positive := 0
		for _, key := range n.heap.Keys() {
			if key.Score() > 0 {
				positive++
			}
		}
		n.heap.Shrink(max(positive, r.k-int(n.zeros)))
	}
	for _, key := range n.heap.Keys() {
		y := column.Index[key.Index()]
		terms = append(terms, term{key.Score(), y, float64(column.Values[key.Index()]) - r.centres[y] - r.shift})
	}
	return terms
}
