package matrix

import (
	"slices"

	"kindred.dev/kindred/engine/memory"
	"kindred.dev/kindred/engine/parallel"
)

// EntryBytes is the size of an entry's index and value.
const EntryBytes = 8

// Transpose swaps rows and columns, by a counting sort. The result's rows are in index order.
func (m *CSR) Transpose() *CSR {
	// Each part needs a counter for every column, which bounds their number.
	parts := max(1, min(parallel.Threads(), m.Entries()/(m.Width+1<<14)))
	cuts := m.Split(parts)
	next := make([][]int64, parts)
	parallel.Run(parts, func(part int) {
		counts := memory.Alloc[int64](m.Width)
		if m.Rows() > 0 {
			for _, column := range m.Index[m.Offsets[cuts[part]]:m.Offsets[cuts[part+1]]] {
				counts[column]++
			}
		}
		next[part] = counts
	})
	t := &CSR{
		Width:   m.Rows(),
		Offsets: memory.Alloc[int64](m.Width + 1),
		Index:   memory.Spillable[int32](m.Entries()),
		Values:  memory.Spillable[float32](m.Entries()),
	}
	for column := range m.Width {
		at := t.Offsets[column]
		for _, counts := range next {
			at, counts[column] = at+counts[column], at
		}
		t.Offsets[column+1] = at
	}

	// One array at a time halves the places being written, which then fit the cache.
	bands := memory.Bands(m.Width, func(column int32) int { return EntryBytes / 2 * t.Size(column) })
	for _, band := range bands {
		first := t.Offsets[band.From]
		memory.Fill(t.Index[first:t.Offsets[band.To]], func(into []int32) {
			parallel.Run(parts, func(part int) { m.moveIndex(cuts[part], cuts[part+1], band, next[part], first, into) })
		})
	}
	// Clicks and purchases are all 1, and then the values need not move.
	if !slices.ContainsFunc(m.Values, func(value float32) bool { return value != 1 }) {
		parallel.Run(parts, func(part int) {
			from, to := len(t.Values)*part/parts, len(t.Values)*(part+1)/parts
			copy(t.Values[from:to], m.Values[from:to])
		})
		return t
	}
	// Each part begins again where the one before it has ended.
	next = append([][]int64{next[parts-1]}, next[:parts-1]...)
	copy(next[0], t.Offsets)
	for _, band := range bands {
		first := t.Offsets[band.From]
		memory.Fill(t.Values[first:t.Offsets[band.To]], func(into []float32) {
			parallel.Run(parts, func(part int) { m.moveValues(cuts[part], cuts[part+1], band, next[part], first, into) })
		})
	}
	return t
}

// moveIndex writes the numbers of some rows to the next places of their columns, within a band that begins at first.
func (m *CSR) moveIndex(from, to int32, band memory.Band, next []int64, first int64, index []int32) {
	for i := from; i < to; i++ {
		for _, column := range m.Row(i).Index {
			if band.Has(column) {
				index[next[column]-first] = i
				next[column]++
			}
		}
	}
}

// moveValues is moveIndex for the values.
func (m *CSR) moveValues(from, to int32, band memory.Band, next []int64, first int64, values []float32) {
	if from == to {
		return
	}
	start, end := m.Offsets[from], m.Offsets[to]
	own := m.Values[start:end]
	for e, column := range m.Index[start:end] {
		if band.Has(column) {
			values[next[column]-first] = own[e]
			next[column]++
		}
	}
}
