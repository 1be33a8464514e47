package neighbours

import (
	"cmp"
	"slices"

	"kindred.dev/kindred/engine/matrix"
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
	// A row's cell holds the places of Sums from first on, and is width long.
	first, width int

	set     kernel.Set
	ceiling ceiling
	// costs and sizes are each row's parts in the sieve; sizes is nil if they are all zero.
	costs, sizes []float64

	// transformed holds the columns' values as they are summed, if they are kept.
	transformed []float32
	// levels and levelOf spell the values as codes, if terms can be shared.
	levels  []float32
	levelOf []uint8
	// strangers are the rows that can be neighbours with nothing shared, in runs
	// of equal weight, heaviest first.
	strangers [][]int32
}

// newIndex returns an index for a table, or else for single rows on demand. The
// latter must tell a score of zero from none, and should take little memory.
func newIndex(m *similarity.Measure, columns *matrix.CSR, members []int32, set kernel.Set, forTable bool) *index {
	ix := &index{measure: m, columns: columns, members: members, width: m.Places(), set: set, ceiling: ceilingOf(m)}
	if forTable && m.Kind() == similarity.Products && !m.ReadsOverlap() {
		ix.first, ix.width = similarity.AB, 1
	}
	profiles := m.Profiles()
	ix.costs = matrix.Alloc[float64](len(profiles))
	if ix.ceiling.Span != 0 {
		ix.sizes = matrix.Alloc[float64](len(profiles))
	}
	for _, y := range members {
		if ix.costs[y] = ix.ceiling.cost(&profiles[y]); ix.sizes != nil {
			ix.sizes[y] = ix.ceiling.Span * profiles[y].Size
		}
	}
	if m.Kind() == similarity.Terms {
		ix.levels = m.Levels()
	}
	switch {
	case ix.levels != nil:
		ix.levelOf = make([]uint8, columns.Entries())
		for i, value := range columns.Values {
			ix.levelOf[i] = levelOf(ix.levels, value)
		}
	case m.Transforms() && (forTable || columns.Entries() <= maxKeptEntries):
		transformed := matrix.Alloc[float32](columns.Entries())
		columns.EachRow(func(c int32, _ matrix.Row) { ix.transform(c, transformed[columns.Offsets[c]:]) })
		ix.transformed = transformed
	}
	if m.Reach() != similarity.SharedOnly {
		ix.strangers = runsByWeight(profiles, members)
	}
	return ix
}

// membersOf returns the rows that have entries.
func membersOf(rows *matrix.CSR) (members []int32) {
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
