// Package matrix holds interactions as sparse matrices. Every type is a few
// flat slices, so that a revision can be mapped from disk and used in place.
package matrix

import (
	"slices"
	"sort"

	"kindred.dev/kindred/engine/memory"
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

// Free is memory.Free for a matrix whose entries nothing shares. It may be nil.
func (m *CSR) Free() {
	if m != nil {
		memory.Free(m.Index)
		memory.Free(m.Values)
	}
}

// Sets is a matrix without values. Each row is in ascending order.
type Sets struct {
	// Offsets holds each row's start in Index, and then its end.
	Offsets []int64
	Index   []int32
}

// Row returns row i, which shares the matrix's memory.
func (s *Sets) Row(i int32) []int32 { return s.Index[s.Offsets[i]:s.Offsets[i+1]:s.Offsets[i+1]] }
