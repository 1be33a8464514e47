// Package search finds the items whose names hold every word of a query, whatever their case and accents.
package search

import (
	"iter"
	"math/bits"
	"slices"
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

const (
	// A block of items has one signature, and a group has the 64 blocks whose bits fill a word.
	blockItems = 8
	groupItems = 64 * blockItems
	// A signature has 1<<signatureBits bits, about four for each n-gram of a block.
	signatureBits = 10
	gramBytes     = 4
)

// Index holds the tokens of all names back to back, and a bit-sliced signature file, which tells
// the few blocks of that text that a search must read.
type Index struct {
	text string
	// starts holds where each item starts, and then their end.
	starts []int
	// groups has, for each hash of an n-gram, a bit for each block that holds one.
	groups [][1 << signatureBits]uint64
}

// NewIndex indexes the two names of each of count items.
func NewIndex(count int, names func(i int) (id, title string)) *Index {
	x := &Index{starts: make([]int, count+1), groups: make([][1 << signatureBits]uint64, (count+groupItems-1)/groupItems)}
	var all []byte
	for i := range count {
		id, title := names(i)
		for _, name := range [...]string{id, title} {
			all = append(appendTokens(append(all, nameStart...), name), nameEnd...)
		}
		x.starts[i+1] = len(all)
	}
	x.text = string(all)
	for i := range count {
		group, block := &x.groups[i/groupItems], uint64(1)<<(i/blockItems%64)
		for hash := range grams(x.text[x.starts[i]:x.starts[i+1]]) {
			group[hash] |= block
		}
	}
	return x
}

// grams yields the hash of each n-gram of a text.
func grams(text string) iter.Seq[uint32] {
	const goldenRatio = 0x9E3779B1
	return func(yield func(uint32) bool) {
		var gram uint32
		for i := range len(text) {
			if gram = gram<<8 | uint32(text[i]); i+1 >= gramBytes && !yield(gram*goldenRatio>>(32-signatureBits)) {
				return
			}
		}
	}
}

// Matches yields the numbers of the items that fit query, in order. All fit an empty one.
func (x *Index) Matches(query string, match Match) iter.Seq[int] {
	required := requiredTexts(query, match)
	var hashes []uint32
	for _, text := range required {
		hashes = slices.AppendSeq(hashes, grams(text))
	}
	holdsAll := func(from, to int) bool {
		text := x.text[x.starts[from]:x.starts[to]]
		return !slices.ContainsFunc(required, func(part string) bool { return !strings.Contains(text, part) })
	}
	return func(yield func(int) bool) {
		count := len(x.starts) - 1
		for g := range x.groups {
			blocks := ^uint64(0)
			for h := 0; h < len(hashes) && blocks != 0; h++ {
				blocks &= x.groups[g][hashes[h]]
			}
			for ; blocks != 0; blocks &= blocks - 1 {
				from := min(count, g*groupItems+bits.TrailingZeros64(blocks)*blockItems)
				to := min(count, from+blockItems)
				if !holdsAll(from, to) {
					continue
				}
				for i := from; i < to; i++ {
					if holdsAll(i, i+1) && !yield(i) {
						return
					}
				}
			}
		}
	}
}

// requiredTexts returns what an item's part of the index must hold. The bare words come
// first, since strings.Contains is much slower when its first byte is as common as a space.
func requiredTexts(query string, match Match) []string {
	var words, delimited []string
	for _, word := range slices.Compact(slices.Sorted(strings.FieldsSeq(query))) {
		if words = append(words, strings.TrimSpace(tokens(word))); match == WholeWords {
			delimited = append(delimited, tokens(word)+" ")
		}
	}
	if match == WholeName && len(words) > 0 {
		delimited = []string{nameStart + tokens(query) + nameEnd}
	}
	return append(words, delimited...)
}
