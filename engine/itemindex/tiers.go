// Package itemindex scores every item by those of its neighbours that are in a history,
// as ranking by sum does. It is an inverted index of an item table, cut into tiers that
// upper bounds can skip. Results are exact.
package itemindex

import (
	"cmp"
	"math"
	"slices"
	"sync"

	"kindred.dev/kindred/engine/matrix"
	"kindred.dev/kindred/engine/selection"
)

// Layout says how a table is cut into tiers.
type Layout struct {
	// First is the number of candidates in the first tier. Each further one doubles the total.
	First int
	// Quantized is the number of tiers that are read often enough to deserve a quantized index.
	Quantized int
}

// DefaultLayout is the fastest on this processor.
func DefaultLayout() Layout {
	if !hasVectors {
		return Layout{First: 128}
	}
	return Layout{First: 2048, Quantized: 3}
}

// Index is safe for concurrent use. Its first tier holds the candidates that score
// highest for most users. Once those have set the score to beat, bounds show that
// most other tiers cannot reach it, and they are never read.
type Index struct {
	// width is the number of items in the table. A history may hold later ones, which are no item's neighbours.
	width   int
	tiers   []tier
	scratch sync.Pool
}

// tier is the inverted index of some candidates.
type tier struct {
	candidates []int32
	// postings has a row for each item: the candidates that have it as a neighbour.
	postings *matrix.CSR
	// maxWeight holds the greatest |weight| in each row of postings.
	maxWeight []float32
	// maxSum is the greatest Σ|weight| of a candidate.
	maxSum float64
	// longest is the most neighbours of a candidate.
	longest int
	// quantized may be nil.
	quantized *quantizedIndex
}

// New indexes a table. users holds each item's number of users.
func New(table *matrix.CSR, users []float32, l Layout) *Index {
	order, expected := make([]int32, table.Rows()), make([]float64, table.Rows())
	for i := range order {
		order[i] = int32(i)
		expected[i] = selection.Dot(table.Row(int32(i)), users)
	}
	slices.SortFunc(order, func(a, b int32) int { return cmp.Compare(expected[b], expected[a]) })
	x := &Index{width: table.Width, scratch: sync.Pool{New: func() any { return new(search) }}}
	for start := 0; start < len(order); {
		end := max(l.First, 2*start)
		if 2*end-start > len(order) { // a smaller tier after this one would cost more to test than it could save
			end = len(order)
		}
		t := newTier(table, order[start:end])
		if len(x.tiers) < l.Quantized {
			t = newTier(table, grouped(&t, table))
			t.quantized = quantize(&t)
		}
		x.tiers, start = append(x.tiers, t), end
	}
	return x
}

func newTier(table *matrix.CSR, candidates []int32) tier {
	t := tier{candidates: candidates, maxWeight: make([]float32, table.Width)}
	// CSR.Transpose would need a copy of these rows, as large as the result.
	ends := make([]int64, table.Width+2)
	for _, candidate := range candidates {
		for _, neighbour := range table.Row(candidate).Index {
			ends[neighbour+2]++
		}
	}
	for i := 2; i < len(ends); i++ {
		ends[i] += ends[i-1]
	}
	index, values := make([]int32, ends[len(ends)-1]), make([]float32, ends[len(ends)-1])
	for place, candidate := range candidates {
		row, sum := table.Row(candidate), 0.0
		for e, neighbour := range row.Index {
			at, size := ends[neighbour+1], math.Abs(float64(row.Values[e]))
			index[at], values[at], ends[neighbour+1] = int32(place), row.Values[e], at+1
			if sum += size; float32(size) > t.maxWeight[neighbour] {
				t.maxWeight[neighbour] = float32(size)
			}
		}
		t.maxSum, t.longest = max(t.maxSum, sum), max(t.longest, row.Len())
	}
	t.postings = &matrix.CSR{Width: len(candidates), Offsets: ends[:table.Width+1], Index: index, Values: values}
	return t
}

// HoldsAny reports whether any of the items is some item's neighbour.
func (x *Index) HoldsAny(items []int32) bool {
	return slices.ContainsFunc(x.tiers, func(t tier) bool {
		return slices.ContainsFunc(items, func(item int32) bool { return int(item) < x.width && t.postings.Size(item) > 0 })
	})
}

// bounds limit the size of what a history adds to any of a tier's candidates.
type bounds struct {
	// term bounds what one item adds, and terms is the sum of those bounds.
	term, terms float64
	score       float64
}

func (t *tier) bounds(history matrix.Row) (b bounds) {
	// The bits of positive numbers are ordered as the numbers are, and quicker to compare.
	var term uint64
	var greatest uint32
	values := history.Values[:len(history.Index)]
	for e, item := range history.Index {
		size := math.Float32bits(values[e]) &^ (1 << 31)
		product := float64(math.Float32frombits(size)) * float64(t.maxWeight[item])
		b.terms, term, greatest = b.terms+product, max(term, math.Float64bits(product)), max(greatest, size)
	}
	b.term, b.score = math.Float64frombits(term), min(b.terms, float64(math.Float32frombits(greatest))*t.maxSum)
	return b
}

// mayReach is MaxScore pruning for a long history, of which a candidate has at most
// t.longest items. For any cut-off c, the score is then at most c × longest, plus
// the amounts by which the history's term bounds exceed c.
func (t *tier) mayReach(history matrix.Row, threshold float64) bool {
	if history.Len() <= 2*t.longest {
		return true
	}
	bound := threshold / 3
	cutoff := bound / float64(t.longest)
	for e, item := range history.Index {
		excess := math.Abs(float64(history.Values[e]))*float64(t.maxWeight[item]) - cutoff
		if bound += (excess + math.Abs(excess)) / 2; bound >= threshold {
			return true
		}
	}
	return false
}

// Offer offers s every candidate whose score for a history may be among the best. The history is in item order.
func (x *Index) Offer(s *selection.Selection, history matrix.Row) {
	for n := history.Len(); n > 0 && int(history.Index[n-1]) >= x.width; n-- {
		history = matrix.Row{Index: history.Index[:n-1], Values: history.Values[:n-1]}
	}
	search := x.scratch.Get().(*search)
	search.Selection = s
	for i := range x.tiers {
		t := &x.tiers[i]
		b := t.bounds(history)
		if b.score < s.Threshold || !t.mayReach(history, s.Threshold) {
			continue
		}
		if t.quantized == nil || !search.offerQuantized(history, t, b) {
			s.OfferColumns(history, t.postings, t.candidates)
		}
	}
	x.scratch.Put(search)
}
