package matrix

import "slices"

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
