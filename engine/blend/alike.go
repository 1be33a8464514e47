package blend

import (
	"cmp"
	"context"
	"math"
	"slices"
	"strings"
	"unicode"

	"kindred.dev/kindred/engine/catalog"
	"kindred.dev/kindred/engine/matrix"
)

const (
	// alikeWork bounds the pairs of items that are compared, unless that leaves fewer than candidatesPerPlace for each place of a row.
	alikeWork, candidatesPerPlace = 5e7, 5
	// maxTerms bounds the terms of an item.
	maxTerms = 64
)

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
	tables, err := buildTables(ctx, "attributes", 1, len(counts), func() func(int32, []matrix.Row) {
		found, both, dense := newAccumulator(len(counts)), newAccumulator(len(counts)), make([]float32, terms.Width)
		return func(item int32, rows []matrix.Row) {
			if !wanted(item) {
				return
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
			rows[0] = both.best(item, 2*k, func(_ int32, cosine float32) float32 { return cosine * cosine })
		}
	})
	return tables[0], err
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

// termsOf returns the terms of each item: its attributes' values, and the words of its title.
func termsOf(c *catalog.Catalog, items int) (terms [][]int32, count int) {
	terms = make([][]int32, items)
	for i := range c.Fields {
		field := &c.Fields[i]
		ofValue, words := make([][]int32, field.Values.Len()), map[string]int32{}
		for code := range ofValue {
			parts := []string{field.Values.At(int32(code))}
			if field.Name == catalog.Title {
				parts = wordsOf(parts[0])
			}
			for _, word := range parts {
				if _, known := words[word]; !known {
					words[word] = int32(count)
					count++
				}
				ofValue[code] = append(ofValue[code], words[word])
			}
		}
		for item := range terms {
			for _, code := range field.Of(int32(item)) {
				terms[item] = append(terms[item], ofValue[code]...)
			}
		}
	}
	for item, own := range terms {
		slices.Sort(own)
		terms[item] = slices.Compact(own)
	}
	return terms, count
}

// wordsOf splits a title. Scripts that put no space between words give each pair of characters.
func wordsOf(title string) (words []string) {
	for word := range strings.FieldsFuncSeq(strings.ToLower(title), func(r rune) bool { return !unicode.In(r, unicode.L, unicode.N, unicode.M) }) {
		runes := []rune(word)
		if len(runes) < 3 || !slices.ContainsFunc(runes, func(r rune) bool { return unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai) }) {
			words = append(words, word)
			continue
		}
		for i := range runes[1:] {
			words = append(words, string(runes[i:i+2]))
		}
	}
	return words
}

// weighTerms returns each item's terms, the rarest first, weighted by inverse document
// frequency and scaled to length 1. A term of a single item links it to nothing, and is left out.
func weighTerms(terms [][]int32, count int) *matrix.CSR {
	frequency := make([]int, count)
	for _, own := range terms {
		for _, term := range own {
			frequency[term]++
		}
	}
	m := &matrix.CSR{Width: count}
	var values []float32
	for _, own := range terms {
		own = slices.DeleteFunc(own, func(term int32) bool { return frequency[term] < 2 })
		slices.SortStableFunc(own, func(a, b int32) int { return cmp.Compare(frequency[a], frequency[b]) })
		own, values = own[:min(len(own), maxTerms)], values[:0]
		var squares float64
		for _, term := range own {
			idf := log32(float64(len(terms)+1) / float64(frequency[term]))
			values, squares = append(values, idf), squares+float64(idf)*float64(idf)
		}
		for i := range values {
			values[i] /= float32(math.Sqrt(squares))
		}
		m.Append(matrix.Row{Index: own, Values: values})
	}
	return m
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
