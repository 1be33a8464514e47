package blend

import (
	"cmp"
	"context"
	"math"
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
	champions := [2]*matrix.CSR{championLists(terms, counts, isNew, false), championLists(terms, counts, isNew, true)}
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
			for _, lists := range champions {
				left := budget
				for _, term := range own.Index {
					others := lists.Row(term).Index
					for _, other := range others[:min(len(others), left)] {
						found.add(other, 1)
					}
					left -= min(len(others), left)
				}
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

// NewItems says which items have few or no users: at most 5, and at most a quarter as
// many as the median item that has any.
func NewItems(items int, users func(item int32) int) []bool {
	var sold []int
	for item := range int32(items) {
		if n := users(item); n > 0 {
			sold = append(sold, n)
		}
	}
	few := 0
	if slices.Sort(sold); len(sold) > 0 {
		few = min(5, sold[len(sold)/2]/4)
	}
	isNew := make([]bool, items)
	for item := range isNew {
		isNew[item] = users(int32(item)) <= few
	}
	return isNew
}

// championLists returns each term's new or established items, by its weight in them and then by their users.
func championLists(terms *matrix.CSR, counts []itemCounts, isNew []bool, ofNew bool) *matrix.CSR {
	some := &matrix.CSR{Width: terms.Width}
	for item := range int32(terms.Rows()) {
		if isNew[item] == ofNew {
			some.Append(terms.Row(item))
		} else {
			some.Append(matrix.Row{})
		}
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
			return cmp.Or(cmp.Compare(b.weight, a.weight), cmp.Compare(counts[b.item].users, counts[a.item].users), cmp.Compare(a.item, b.item))
		})
		for e, p := range postings {
			row.Index[e], row.Values[e] = p.item, p.weight
		}
	})
	return lists
}
