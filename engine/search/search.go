// Package search finds the items whose names hold every word of a query, whatever their case and accents.
package search

import (
	"iter"
	"slices"
	"sort"
	"strings"
)

// Match is how closely a query must fit. Each kind includes those before it.
type Match int

// The kinds of match, the closest first.
const (
	WholeName Match = iota
	WholeWords
	PartsOfWords
)

// These surround each name in an index. No token holds white space.
const nameStart, nameEnd = "\n", " \t"

// Index holds the tokens of all names back to back, so that a search of any kind is a
// few calls of strings.Index.
type Index struct {
	text string
	// starts holds where each item starts, and then their end.
	starts []int
}

// NewIndex indexes the two names of each of count items.
func NewIndex(count int, names func(i int) (id, title string)) *Index {
	var all strings.Builder
	starts := make([]int, 1, count+1)
	for i := range count {
		id, title := names(i)
		all.WriteString(nameStart + tokens(id) + nameEnd + nameStart + tokens(title) + nameEnd)
		starts = append(starts, all.Len())
	}
	return &Index{all.String(), starts}
}

// Matches yields the numbers of the items that fit query, in order. All fit an empty one.
func (x *Index) Matches(query string, match Match) iter.Seq[int] {
	// The scan looks for bare words, since strings.Index is much slower when its first byte is as common as a space.
	var words, required []string
	for _, word := range slices.Compact(slices.Sorted(strings.FieldsSeq(query))) {
		if words = append(words, strings.TrimSpace(tokens(word))); match == WholeWords {
			required = append(required, tokens(word)+" ")
		}
	}
	if match == WholeName && len(words) > 0 {
		required = []string{nameStart + tokens(query) + nameEnd}
	}
	return func(yield func(int) bool) {
		for i := x.next(0, words); i < len(x.starts)-1; i = x.next(i+1, words) {
			lacks := func(text string) bool { return !strings.Contains(x.text[x.starts[i]:x.starts[i+1]], text) }
			if !slices.ContainsFunc(required, lacks) && !yield(i) {
				return
			}
		}
	}
}

// next returns the first item from i on that holds every word, or the number of items.
// It is a leapfrog join: each word in turn skips to the next item that holds it, until all agree.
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
