package blend

import (
	"cmp"
	"context"
	"math"
	"runtime"
	"slices"

	"kindred.dev/kindred/engine/catalog"
	"kindred.dev/kindred/engine/matrix"
)

// alikeWork bounds the pairs of items that are compared, unless that leaves fewer than candidatesPerPlace for each place of a row.
const alikeWork, candidatesPerPlace = 5e7, 5

// alikeTable holds squared cosines, which set close matches further apart from loose ones.
// It gives each wanted item its k nearest established items and its k nearest new ones, so that
// neither kind crowds out the other. In a large catalogue, an item is compared with those that
// share its rarest terms, and of a common term only with its champion list: the items in which
// the term weighs most.
func alikeTable(ctx context.Context, c *catalog.Catalog, counts []itemCounts, wanted func(item int32) bool, k int) (*matrix.CSR, error) {
	terms := weighTerms(termsOf(c, len(counts)))
	isNew := NewItems(len(counts), func(item int32) int { return int(counts[item].users) })
	champions := championLists(terms, counts, isNew, wanted)
	budget := max(candidatesPerPlace*k, alikeWork/max(1, 2*len(counts)))
	// Items with the same terms tie, and the more popular should come first.
	tieBreak := make([]float32, len(counts))
	for item, c := range counts {
		tieBreak[item] = 1 - 1e-3/float32(1+math.Log1p(float64(c.users)))
	}
	return buildTable(ctx, "attributes", len(counts), func() func(int32) matrix.Row {
		found, both, dense := newAccumulator(len(counts)), newAccumulator(len(counts)), make([]float32, terms.Width)
		return func(item int32) matrix.Row {
			if !wanted(item) {
				return matrix.Row{}
			}
			own := terms.Row(item)
			for e, term := range own.Index {
				dense[term] = own.Values[e]
			}
			for kind := range int32(2) {
				left := budget
				for _, term := range own.Index {
					others := champions.Row(2*term + kind).Index
					for _, other := range others[:min(len(others), left)] {
						found.add(other, 1)
					}
					left -= min(len(others), left)
				}
				runtime.KeepAlive(prefetch(terms, tieBreak, found.touched()))
				best := found.best(item, k, func(other int32, _ float32) float32 {
					row := terms.Row(other)
					var cosine float64
					for e, term := range row.Index {
						cosine += float64(dense[term]) * float64(row.Values[e])
					}
					return float32(cosine) * tieBreak[other]
				})
				for e, other := range best.Index {
					both.add(other, best.Values[e])
				}
			}
			for _, term := range own.Index {
				dense[term] = 0
			}
			return both.best(item, 2*k, func(_ int32, cosine float32) float32 { return cosine * cosine })
		}
	})
}

// prefetch reads the first term of some items. With no branch to mispredict, their cache misses overlap.
func prefetch(terms *matrix.CSR, tieBreak []float32, items []int32) (sum float32) {
	for _, item := range items {
		first := terms.Offsets[item]
		sum += float32(terms.Index[first]) + terms.Values[first] + tieBreak[item]
	}
	return sum
}

// NewItems says which items have few or no users: at most 5, and at most a quarter as
// many as the median item that has any.
func NewItems(items int, users func(item int32) int) []bool {
	const mostUsers, share = 5, 4
	var histogram [mostUsers*share + 1]int
	for item := range int32(items) {
		histogram[min(users(item), len(histogram)-1)]++
	}
	median, sold := 0, items-histogram[0]
	for below := 0; sold > 0 && below <= sold/2; below += histogram[median] {
		median++
	}
	isNew := make([]bool, items)
	for item := range isNew {
		isNew[item] = users(int32(item)) <= median/share
	}
	return isNew
}

// championLists has a term's established items in row 2 × term and its new ones in the next, by its weight
// in them and then by their users. The rows are empty unless a wanted item has the term.
func championLists(terms *matrix.CSR, counts []itemCounts, isNew []bool, wanted func(item int32) bool) *matrix.CSR {
	needed := make([]bool, terms.Width)
	for item := range int32(terms.Rows()) {
		if wanted(item) {
			for _, term := range terms.Row(item).Index {
				needed[term] = true
			}
		}
	}
	some := &matrix.CSR{Width: 2 * terms.Width, Offsets: make([]int64, terms.Rows()+1)}
	for item := range int32(terms.Rows()) {
		row, kind := terms.Row(item), int32(0)
		if isNew[item] {
			kind = 1
		}
		for e, term := range row.Index {
			if needed[term] {
				some.Index, some.Values = append(some.Index, 2*term+kind), append(some.Values, row.Values[e])
			}
		}
		some.Offsets[item+1] = int64(len(some.Index))
	}
	type posting struct {
		item   int32
		weight float32
	}
	lists := some.Transpose()
	lists.EachRow(func(_ int32, row matrix.Row) {
		postings := make([]posting, row.Len())
		for e, item := range row.Index {
			postings[e] = posting{item, row.Values[e]}
		}
		slices.SortFunc(postings, func(a, b posting) int {
			if a.weight != b.weight {
				return cmp.Compare(b.weight, a.weight)
			}
			return cmp.Or(cmp.Compare(counts[b.item].users, counts[a.item].users), cmp.Compare(a.item, b.item))
		})
		for e, p := range postings {
			row.Index[e], row.Values[e] = p.item, p.weight
		}
	})
	return lists
}
