package neighbours

import (
	"slices"

	"kindred.dev/kindred/engine/matrix"
	"kindred.dev/kindred/engine/similarity"
)

// This file is prefix filtering. Under a minOverlap above 1, a neighbour must share a column
// other than a row's longest. Where that one is huge, as a guest account's is, it is not
// scattered whole, but searched for the rows that the others reach.

// updatesPerSearch is the number of updates that take as long as one search of a long column.
const updatesPerSearch = 16

func filtersPrefix(m *similarity.Measure) bool {
	return m.MinOverlap() > 1 && m.Kind() != similarity.Terms
}

// filteredUpdates is totalUpdates, less what prefix filtering saves in the longest column.
func filteredUpdates(m *similarity.Measure) float64 {
	updates, longest := totalUpdates(m.Columns()), 0.0
	if !filtersPrefix(m) {
		return updates
	}
	for c := range int32(m.Columns().Rows()) {
		longest = max(longest, float64(m.Columns().Size(c)))
	}
	return min(updates, (updates-longest*longest)*(1+updatesPerSearch))
}

// searchedColumn is the part of a row's huge column that can matter, with its values transformed.
type searchedColumn struct {
	matrix.Row
	// place is the column's place in the row.
	place int
}

// searchHugeColumn returns nil unless a row, which has so many updates, has a column that is
// quicker to search. The result lasts until the next call.
func (s *scatter) searchHugeColumn(row matrix.Row, updates int) *searchedColumn {
	if !filtersPrefix(s.measure) {
		return nil
	}
	place := slices.IndexFunc(row.Index, func(c int32) bool { return (updates-s.columns.Size(c))*updatesPerSearch < s.columns.Size(c) })
	if place < 0 {
		return nil
	}
	huge, reached := row.Index[place], s.searched.Index[:0]
	for _, c := range row.Index {
		if c != huge {
			reached = append(reached, s.columns.Row(c).Index...)
		}
	}
	slices.Sort(reached)
	column, found := s.columns.Row(huge), matrix.Row{Index: reached[:0], Values: s.searched.Values[:0]}
	for _, y := range slices.Compact(reached) {
		if value, ok := column.Find(y); ok {
			found.Index, found.Values = append(found.Index, y), append(found.Values, s.measure.Transform(value, &s.measure.Profiles()[y], huge))
		}
	}
	s.searched = searchedColumn{found, place}
	return &s.searched
}
