// Package matrix holds interactions as sparse matrices. Every type is a few
// flat slices, so that a revision can be mapped from disk and used in place.
package matrix

import (
	"slices"
	"sort"

	"kindred.dev/kindred/engine/parallel"
)

// CSR is a matrix in compressed sparse rows. A stored 0 is an entry like any other.
// Interactions keep each row in ascending index order, a neighbour table keeps
// it best first.
type CSR struct {
	// Width is the number of columns.
	Width int
	// Offsets holds each row's start in Index and Values, and then their end.
	Offsets []int64
	Index   []int32
	Values  []float32
}

// Row is the entries of one row.
type Row struct {
	Index  []int32
	Values []float32
}

// Len is the number of entries.
func (r Row) Len() int { return len(r.Index) }

// Find returns the value in a column. The row must be in index order.
func (r Row) Find(column int32) (float32, bool) {
	if i, ok := slices.BinarySearch(r.Index, column); ok {
		return r.Values[i], true
	}
	return 0, false
}

// Rows is the number of rows.
func (m *CSR) Rows() int { return max(0, len(m.Offsets)-1) }

// Entries is the number of stored values.
func (m *CSR) Entries() int { return len(m.Index) }

// Size is the number of entries in row i.
func (m *CSR) Size(i int32) int { return int(m.Offsets[i+1] - m.Offsets[i]) }

// Row returns row i, which shares the matrix's memory.
func (m *CSR) Row(i int32) Row {
	start, end := m.Offsets[i], m.Offsets[i+1]
	return Row{m.Index[start:end:end], m.Values[start:end:end]}
}

// Append adds a copy of row below the others.
func (m *CSR) Append(row Row) {
	if len(m.Offsets) == 0 {
		m.Offsets = append(m.Offsets, 0)
	}
	m.Index = append(m.Index, row.Index...)
	m.Values = append(m.Values, row.Values...)
	m.Offsets = append(m.Offsets, int64(len(m.Index)))
}

// Split returns parts+1 row numbers that cut the matrix into runs of rows with
// about equally many entries.
func (m *CSR) Split(parts int) []int32 {
	cuts := make([]int32, parts+1)
	for part := 1; part < parts; part++ {
		share := int64(m.Entries()) * int64(part) / int64(parts)
		cuts[part] = int32(sort.Search(m.Rows(), func(i int) bool { return m.Offsets[i] >= share }))
	}
	cuts[parts] = int32(m.Rows())
	return cuts
}

// EachRow calls visit for every row, from several threads if the matrix is large.
func (m *CSR) EachRow(visit func(i int32, row Row)) {
	parts := min(parallel.Threads(), 1+m.Entries()>>15)
	cuts := m.Split(parts)
	parallel.Run(parts, func(part int) {
		for i := cuts[part]; i < cuts[part+1]; i++ {
			visit(i, m.Row(i))
		}
	})
}

// Transpose swaps rows and columns. The result's rows are in index order.
func (m *CSR) Transpose() *CSR {
	// Each part needs a counter for every column, which bounds their number.
	parts := max(1, min(parallel.Threads(), m.Entries()/(m.Width+1<<14)))
	cuts := m.Split(parts)
	next := make([][]int64, parts)
	parallel.Run(parts, func(part int) {
		counts := make([]int64, m.Width)
		if m.Rows() > 0 {
			for _, column := range m.Index[m.Offsets[cuts[part]]:m.Offsets[cuts[part+1]]] {
				counts[column]++
			}
		}
		next[part] = counts
	})
	t := &CSR{
		Width:   m.Rows(),
		Offsets: make([]int64, m.Width+1),
		Index:   Alloc[int32](m.Entries()),
		Values:  Alloc[float32](m.Entries()),
	}
	for column := range m.Width {
		at := t.Offsets[column]
		for _, counts := range next {
			at, counts[column] = at+counts[column], at
		}
		t.Offsets[column+1] = at
	}
	// Clicks and purchases are all 1, and then the values need not move.
	unary := !slices.ContainsFunc(m.Values, func(value float32) bool { return value != 1 })
	parallel.Run(parts, func(part int) {
		// One array at a time halves the places being written, which then fit the cache.
		next, index, values := next[part], t.Index, t.Values
		for i := cuts[part]; i < cuts[part+1]; i++ {
			for _, column := range m.Row(i).Index {
				index[next[column]] = i
				next[column]++
			}
		}
		if unary {
			from, to := len(values)*part/parts, len(values)*(part+1)/parts
			copy(values[from:to], m.Values[from:to])
			return
		}
		for i := cuts[part+1] - 1; i >= cuts[part]; i-- {
			row := m.Row(i)
			for e, column := range row.Index {
				next[column]--
				values[next[column]] = row.Values[e]
			}
		}
	})
	return t
}

// Sets is a matrix without values. Each row is in ascending order.
type Sets struct {
	// Offsets holds each row's start in Index, and then its end.
	Offsets []int64
	Index   []int32
}

// Row returns row i, which shares the matrix's memory.
func (s *Sets) Row(i int32) []int32 { return s.Index[s.Offsets[i]:s.Offsets[i+1]:s.Offsets[i+1]] }
