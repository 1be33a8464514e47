// Package search finds the texts that hold every word of a query, in any case.
package search

import (
	"iter"
	"slices"
	"sort"
	"strings"
)

// Index is a list of texts, in lower case and back to back, so that a search is a
// few calls of strings.Index.
type Index struct {
	text string
	// starts holds where each text starts, and then their end.
	starts []int
}

// NewIndex indexes count texts.
func NewIndex(count int, text func(i int) string) *Index {
	var all strings.Builder
	starts := make([]int, 1, count+1)
	for i := range count {
		all.WriteString(strings.ToLower(text(i)) + "\n")
		starts = append(starts, all.Len())
	}
	return &Index{all.String(), starts}
}

// Matches yields the numbers of the texts that hold every word of query, in order.
func (x *Index) Matches(query string) iter.Seq[int] {
	words := slices.Compact(slices.Sorted(strings.FieldsSeq(strings.ToLower(query))))
	return func(yield func(int) bool) {
		for i := x.next(0, words); i < len(x.starts)-1 && yield(i); i = x.next(i+1, words) {
		}
	}
}

// next returns the first text from i on that holds every word, or the number of texts.
// It is a leapfrog join: each word in turn skips to the next text that holds it, until all agree.
func (x *Index) next(i int, words []string) int {
	for agreed, turn := 0, 0; agreed < len(words); turn++ {
		at := strings.Index(x.text[x.starts[i]:], words[turn%len(words)])
		if at < 0 {
			return len(x.starts) - 1
		}
		if at += x.starts[i]; at >= x.starts[i+1] {
			i, agreed = sort.SearchInts(x.starts, at+1)-1, 0
		}
		agreed++
	}
	return i
}
