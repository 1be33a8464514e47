package blend

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"unicode"

	"kindred.dev/kindred/engine/catalog"
	"kindred.dev/kindred/engine/matrix"
)

// maxTerms bounds the terms of an item.
const maxTerms = 64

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
