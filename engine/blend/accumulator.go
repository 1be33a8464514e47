package blend

import (
	"math"
	"slices"

	"kindred.dev/kindred/engine/matrix"
	"kindred.dev/kindred/engine/memory"
	"kindred.dev/kindred/engine/topk"
)

// accumulator is a sparse accumulator, as in Gustavson's matrix product: a dense row,
// and a list of the cells that are not 0. It takes only positive amounts.
type accumulator struct {
	sums []float32
	// cells has a spare place, so that add needs no branch.
	cells []int32
	count int

	buffer topk.Buffer
	sorted []topk.Key
	row    matrix.Row
}

func newAccumulator(size int) *accumulator {
	return &accumulator{sums: memory.Alloc[float32](size), cells: make([]int32, size+1)}
}

// add has no branch, so that the cache misses of many calls overlap.
func (a *accumulator) add(i int32, amount float32) {
	sum := a.sums[i]
	a.cells[a.count], a.sums[i] = i, sum+amount
	a.count += one(math.Float32bits(sum) == 0)
}

// one is 1 for true. It compiles without a branch.
func one(condition bool) int {
	if condition {
		return 1
	}
	return 0
}

func (a *accumulator) touched() []int32 { return a.cells[:a.count] }

// best returns the k cells with the greatest positive scores, but for self, and empties
// the accumulator. The row is valid until the next call.
func (a *accumulator) best(self int32, k int, score func(i int32, sum float32) float32) matrix.Row {
	keys, found := slices.Grow(a.buffer.Keys[:0], a.count)[:a.count], 0
	for _, i := range a.touched() {
		key := topk.PositiveKey(score(i, a.sums[i]), i)
		keys[found], a.sums[i] = key, 0
		found += one(key > 0) & one(i != self)
	}
	a.buffer = topk.Buffer{Keys: keys[:found]}
	a.count, a.sorted = 0, a.buffer.Best(k, a.sorted)
	n := len(a.sorted)
	a.row = matrix.Row{Index: slices.Grow(a.row.Index[:0], n)[:n], Values: slices.Grow(a.row.Values[:0], n)[:n]}
	topk.Unpack(a.sorted, a.row.Index, a.row.Values)
	return a.row
}

// sumScore is the score that is just the sum.
func sumScore(_ int32, sum float32) float32 { return sum }
