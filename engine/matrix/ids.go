package matrix

import (
	"slices"
	"sort"
	"unsafe"
)

// IDs is a set of strings in byte order. A string's position is its index in a
// matrix, so ordering by index is ordering by id.
type IDs struct {
	// Text holds the strings back to back. Its bytes must never change, since At does not copy them.
	Text []byte
	// Offsets holds each string's start in Text, and then the end of Text.
	Offsets []int64
}

// NewIDs returns the set of the given strings, which may repeat.
func NewIDs(ids ...string) IDs {
	sorted := slices.Compact(slices.Sorted(slices.Values(ids)))
	set := IDs{Offsets: make([]int64, 1, len(sorted)+1)}
	for _, id := range sorted {
		set.Append(id)
	}
	return set
}

// Append adds an id that sorts after all the others, to a set that NewIDs made.
func (s *IDs) Append(id string) {
	s.Text = append(s.Text, id...)
	s.Offsets = append(s.Offsets, int64(len(s.Text)))
}

// Union returns the ids of both sets, and the index in that union of each id of s.
func (s IDs) Union(other IDs) (union IDs, indices []int32) {
	union = IDs{Text: make([]byte, 0, len(s.Text)+len(other.Text)), Offsets: make([]int64, 1, s.Len()+other.Len()+1)}
	indices = make([]int32, s.Len())
	next := int32(0)
	for i := range int32(s.Len()) {
		for ; int(next) < other.Len() && other.At(next) <= s.At(i); next++ {
			if other.At(next) != s.At(i) {
				union.Append(other.At(next))
			}
		}
		indices[i] = int32(union.Len())
		union.Append(s.At(i))
	}
	for ; int(next) < other.Len(); next++ {
		union.Append(other.At(next))
	}
	return union, indices
}

// Len is the number of ids.
func (s IDs) Len() int { return max(0, len(s.Offsets)-1) }

// At returns id i. It shares Text, so it is valid while a mapped model is open.
func (s IDs) At(i int32) string {
	text := s.Text[s.Offsets[i]:s.Offsets[i+1]]
	return unsafe.String(unsafe.SliceData(text), len(text))
}

// Find returns the index of id, by binary search.
func (s IDs) Find(id string) (int32, bool) {
	i := sort.Search(s.Len(), func(i int) bool { return s.At(int32(i)) >= id })
	return int32(i), i < s.Len() && s.At(int32(i)) == id
}
