package blend

import (
	"math"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"kindred.dev/kindred/engine/catalog"
	"kindred.dev/kindred/engine/matrix"
	"kindred.dev/kindred/engine/memory"
)

// maxTerms bounds the terms of an item.
const maxTerms = 64

// termsOf returns the terms of each item: its attributes' values, and the words of its title. They are numbered below count.
func termsOf(c *catalog.Catalog, items int) (terms matrix.Sets, count int) {
	// Each value of a field is one term, numbered from the field's first, but a title is its words.
	firsts, entries := make([]int32, len(c.Fields)), 0
	var titles matrix.Sets
	for i := range c.Fields {
		field := &c.Fields[i]
		if firsts[i] = int32(count); field.Name == catalog.Title {
			titles, count = titleWords(field.Values, count)
			entries += len(field.Codes) * (1 + len(titles.Index)/max(1, field.Values.Len())) // an estimate
		} else {
			count, entries = count+field.Values.Len(), entries+len(field.Codes)
		}
	}
	terms = matrix.Sets{Offsets: memory.Alloc[int64](items + 1), Index: memory.Alloc[int32](entries)[:0]}
	var own []int32
	for item := range int32(items) {
		own = own[:0]
		for i := range c.Fields {
			field := &c.Fields[i]
			for _, code := range field.Of(item) {
				if field.Name == catalog.Title {
					own = append(own, titles.Row(code)...)
				} else {
					own = append(own, firsts[i]+code)
				}
			}
		}
		slices.Sort(own)
		terms.Index = append(terms.Index, slices.Compact(own)...)
		terms.Offsets[item+1] = int64(len(terms.Index))
	}
	return terms, count
}

// titleWords returns the words of each title as terms, numbered from first up to end.
func titleWords(titles matrix.IDs, first int) (terms matrix.Sets, end int) {
	const wordBytes = 6 // of a typical word and its space
	terms = matrix.Sets{Offsets: memory.Alloc[int64](titles.Len() + 1), Index: memory.Alloc[int32](len(titles.Text) / wordBytes)[:0]}
	numbers := map[string]int32{}
	var words []string
	for code := range int32(titles.Len()) {
		words = appendWords(words[:0], titles.At(code))
		for _, word := range words {
			term, known := numbers[word]
			if !known {
				term = int32(first + len(numbers))
				numbers[word] = term
			}
			terms.Index = append(terms.Index, term)
		}
		terms.Offsets[code+1] = int64(len(terms.Index))
	}
	return terms, first + len(numbers)
}

// appendWords splits a title. Scripts that put no space between words give each pair of characters.
func appendWords(words []string, title string) []string {
	separates := func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsNumber(r) && !unicode.IsMark(r) }
	unspaced := func(r rune) bool {
		return r > unicode.MaxLatin1 && unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai)
	}
	for word := range strings.FieldsFuncSeq(strings.ToLower(title), separates) {
		if !strings.ContainsFunc(word, unspaced) || utf8.RuneCountInString(word) < 3 {
			words = append(words, word)
			continue
		}
		runes := []rune(word)
		for i := range runes[1:] {
			words = append(words, string(runes[i:i+2]))
		}
	}
	return words
}

// weighTerms returns each item's terms, the rarest first, weighted by inverse document frequency and
// scaled to length 1. A term of a single item links it to nothing, and is left out. It takes the memory of terms.
func weighTerms(terms matrix.Sets, count int) *matrix.CSR {
	frequency, idf := make([]int32, count), make([]float32, count)
	for _, term := range terms.Index {
		frequency[term]++
	}
	for term, items := range frequency {
		idf[term] = log32(float64(len(terms.Offsets)) / float64(items))
	}
	m := &matrix.CSR{Width: count, Offsets: terms.Offsets, Index: terms.Index[:0], Values: memory.Alloc[float32](len(terms.Index))[:0]}
	var byFrequency []int64
	start := int64(0)
	for item, end := range terms.Offsets[1:] {
		byFrequency = byFrequency[:0]
		for _, term := range terms.Index[start:end] {
			if frequency[term] >= 2 {
				byFrequency = append(byFrequency, int64(frequency[term])<<32|int64(term))
			}
		}
		slices.Sort(byFrequency)
		kept := byFrequency[:min(len(byFrequency), maxTerms)]
		var squares float64
		for _, key := range kept {
			squares += float64(idf[int32(key)]) * float64(idf[int32(key)])
		}
		length := float32(math.Sqrt(squares))
		for _, key := range kept {
			m.Index, m.Values = append(m.Index, int32(key)), append(m.Values, idf[int32(key)]/length)
		}
		start, m.Offsets[item+1] = end, int64(len(m.Index))
	}
	return m
}
