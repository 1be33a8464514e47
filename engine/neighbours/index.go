package neighbours

import (
	"cmp"
	"slices"

	"kindred.dev/kindred/engine/matrix"
	"kindred.dev/kindred/engine/memory"
	"kindred.dev/kindred/engine/neighbours/kernel"
	"kindred.dev/kindred/engine/similarity"
)

// maxKeptEntries bounds the transformed values that a Finder keeps, to 32 MiB.
const maxKeptEntries = 8 << 20

// index lists, for each column, the rows that a scatter compares a row with.
type index struct {
	measure *similarity.Measure
	columns *matrix.CSR
	// members are the rows that columns mentions, in ascending order.
	members []int32
	// A row's cell holds the Sums from first on, and is width long.
	first, width int

	set   *kernel.Set
	bound bound
	// scales and sizes hold each row's Scale and Size in a kernel.Prefilter; sizes is nil if they are all zero.
	scales, sizes []float64
	// factors holds each row's Profile.To in place of those, for selectProducts.
	factors []float64
	packing packing
	// hashes is set if selectProducts sums in a hash table, because the cells are too many for the cache.
	hashes bool
	// unary is set if every entry adds the same to a cell, so that no value need be read.
	unary bool

	// transformed holds the columns' values as they are summed, if they are kept.
	transformed []float32
	// levels holds the level of each of the columns' values, unless terms is nil.
	levels []uint8
	terms  *termTable
	// byWeight holds the rows in runs of equal Profile.To, greatest first, if
	// rows with no shared column can be neighbours.
	byWeight [][]int32
	scope    memory.Scope
}

// newIndex returns an index for single rows on demand. It tells a score of zero from
// none, and takes little memory.
func newIndex(m *similarity.Measure) *index {
	ix := &index{measure: m, columns: m.Columns(), members: membersOf(m.Rows()), terms: newTermTable(m), width: m.NumSums(), set: kernel.Best()}
	ix.complete(m.Columns().Entries() <= maxKeptEntries)
	return ix
}

// tailIndex returns the index with which a build compares the rows of its tail with those in a band.
func (b *build) tailIndex(band memory.Band) *index {
	m := b.measure
	ix := &index{measure: m, terms: b.terms, width: m.NumSums(), set: b.set, hashes: m.Rows().Rows() > b.cachedCells}
	ix.columns, ix.members = b.tail(band)
	if b.products {
		ix.factors, ix.packing = ix.perRow(func(y *similarity.Profile) float64 { return y.To }), b.packing
	}
	if b.products || m.Kind() == similarity.Products && !m.ReadsOverlap() {
		ix.first, ix.width = similarity.AB, 1
	}
	ix.complete(true)
	return ix
}

// perRow returns a number for each member, and 0 for the other rows.
func (ix *index) perRow(of func(y *similarity.Profile) float64) []float64 {
	values, profiles := memory.Alloc[float64](ix.paddedRows()), ix.measure.Profiles()
	for _, y := range ix.members {
		values[y] = of(&profiles[y])
	}
	return values
}

func (ix *index) complete(keepTransformed bool) {
	m, columns, terms := ix.measure, ix.columns, ix.terms
	if ix.bound = boundOf(m); ix.factors == nil {
		ix.scales = ix.perRow(ix.bound.scale)
	}
	if ix.bound.Span != 0 {
		ix.sizes = ix.perRow(func(y *similarity.Profile) float64 { return ix.bound.Span * y.Size })
	}
	ix.unary = m.Kind() == similarity.Overlap || ix.width == 1 && !m.Transforms() && m.Unary()
	switch {
	case terms != nil:
		ix.levels = memory.In[uint8](&ix.scope, columns.Entries())
		columns.EachRow(func(c int32, column matrix.Row) {
			for i, value := range column.Values {
				ix.levels[columns.Offsets[c]+int64(i)] = terms.levelOf(value)
			}
		})
	case m.Transforms() && keepTransformed:
		transformed := memory.In[float32](&ix.scope, columns.Entries())
		columns.EachRow(func(c int32, _ matrix.Row) { ix.transform(c, transformed[columns.Offsets[c]:]) })
		ix.transformed = transformed
	}
	if m.Reach() != similarity.SharedOnly {
		ix.byWeight = runsByWeight(m.Profiles(), ix.members)
	}
}

// summedValues returns the values that a scatter reads for the columns' entries.
func (ix *index) summedValues() []float32 {
	if ix.transformed != nil {
		return ix.transformed
	}
	return ix.columns.Values
}

// paddedRows rounds the number of rows up to whole masks of kernel.Set.Above.
func (ix *index) paddedRows() int { return (ix.measure.Rows().Rows() + 63) &^ 63 }

// membersOf returns the rows that have entries.
func membersOf(rows *matrix.CSR) []int32 {
	members := make([]int32, 0, rows.Rows())
	for y := range int32(rows.Rows()) {
		if rows.Size(y) > 0 {
			members = append(members, y)
		}
	}
	return members
}

func runsByWeight(profiles []similarity.Profile, members []int32) (runs [][]int32) {
	type weighed struct {
		weight float64
		row    int32
	}
	var sorted []weighed
	for _, y := range members {
		if profiles[y].To >= 0 {
			sorted = append(sorted, weighed{profiles[y].To, y})
		}
	}
	slices.SortFunc(sorted, func(a, b weighed) int { return cmp.Or(cmp.Compare(b.weight, a.weight), int(a.row-b.row)) })
	rows, start := make([]int32, len(sorted)), 0
	for i, y := range sorted {
		if rows[i] = y.row; i+1 == len(sorted) || sorted[i+1].weight != y.weight {
			runs, start = append(runs, rows[start:i+1]), i+1
		}
	}
	return runs
}

func (ix *index) transform(c int32, into []float32) []float32 {
	column, profiles := ix.columns.Row(c), ix.measure.Profiles()
	for i, y := range column.Index {
		into[i] = ix.measure.Transform(column.Values[i], &profiles[y], c)
	}
	return into[:column.Len()]
}
