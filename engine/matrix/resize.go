package matrix

import (
	"slices"

	"kindred.dev/kindred/engine/memory"
)

// PadOffsets returns offsets with empty rows added, up to a number of rows. It changes none in place.
func PadOffsets(offsets []int64, rows int) []int64 {
	if len(offsets) > rows {
		return offsets
	}
	if len(offsets) == 0 {
		return make([]int64, rows+1)
	}
	return slices.Concat(offsets, slices.Repeat(offsets[len(offsets)-1:], rows+1-len(offsets)))
}

// Padded returns m with empty rows and columns added, up to a size. It shares m's entries, and is nil if m is.
func (m *CSR) Padded(rows, width int) *CSR {
	if m == nil {
		return nil
	}
	return &CSR{Width: width, Offsets: PadOffsets(m.Offsets, rows), Index: m.Index, Values: m.Values}
}

// Renumbered returns a copy of a square table of some ids, as a table of others. Those must
// include every id that has an entry or is one.
func (m *CSR) Renumbered(from, to IDs) *CSR {
	places := make([]int32, from.Len())
	next := &CSR{Width: to.Len(), Offsets: make([]int64, to.Len()+1), Index: memory.Spillable[int32](len(m.Index)), Values: memory.Clone(m.Values)}
	for i := range int32(from.Len()) {
		if place, found := to.Find(from.At(i)); found {
			places[i], next.Offsets[place+1] = place, int64(m.Size(i))
		}
	}
	for row := range to.Len() {
		next.Offsets[row+1] += next.Offsets[row]
	}
	for e, i := range m.Index {
		next.Index[e] = places[i]
	}
	return next
}
