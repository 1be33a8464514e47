package neighbours

import (
	"kindred.dev/kindred/engine/matrix"
	"kindred.dev/kindred/engine/memory"
	"kindred.dev/kindred/engine/similarity"
)

// termTable gives the terms of a measure of kind Terms, on data with few distinct
// values. Those levels are numbered, and a column has a term for each pair of them.
type termTable struct {
	measure *similarity.Measure
	levels  []float32
	// cached holds the terms of the long columns, and starts where each column's
	// begin, and then their end. Both are nil until cache is called.
	cached []similarity.Term
	starts []int
}

// newTermTable returns nil if the measure has no terms, or the data too many distinct values.
func newTermTable(m *similarity.Measure) *termTable {
	if m.Kind() != similarity.Terms || m.Levels() == nil {
		return nil
	}
	return &termTable{measure: m, levels: m.Levels()}
}

// cache computes the terms of the columns that have more entries than distinct terms.
func (t *termTable) cache() {
	columns, n := t.measure.Columns(), len(t.levels)
	t.starts = make([]int, columns.Rows()+1)
	for c := range int32(columns.Rows()) {
		t.starts[c+1] = t.starts[c] + n*n*one(2*columns.Size(c) > n*n)
	}
	t.cached = memory.Alloc[similarity.Term](t.starts[columns.Rows()])
	columns.EachRow(func(c int32, _ matrix.Row) {
		terms := t.cached[t.starts[c]:t.starts[c+1]]
		if len(terms) == 0 {
			return
		}
		for a := range n {
			for b := range a + 1 {
				terms[a*n+b] = t.measure.Term(t.levels[a], t.levels[b], c)
				terms[b*n+a] = terms[a*n+b]
			}
		}
	})
}

// cachedRow returns the terms of a level with each level in a column, or nil.
func (t *termTable) cachedRow(level uint8, c int32) []similarity.Term {
	if t.starts == nil || t.starts[c] == t.starts[c+1] {
		return nil
	}
	return t.cached[t.starts[c]+int(level)*len(t.levels):][:len(t.levels)]
}

// levelTerms is room for the terms of one value with each level.
type levelTerms = [similarity.MaxLevels]similarity.Term

// row returns the terms of a value with each level in a column. Once the table is
// cached, the value must be the given level.
func (t *termTable) row(value float32, level uint8, c int32, scratch *levelTerms) []similarity.Term {
	if terms := t.cachedRow(level, c); terms != nil {
		return terms
	}
	for i, b := range t.levels {
		scratch[i] = t.measure.Term(value, b, c)
	}
	return scratch[:len(t.levels)]
}

// levelOf returns a value's place among the sorted levels.
func (t *termTable) levelOf(value float32) (place uint8) {
	for _, level := range t.levels {
		place += uint8(one(level < value))
	}
	return place
}

// addTerms adds a value's terms with a column's entries to their rows' cells.
func (s *scatter) addTerms(value float32, c int32) {
	column := s.columns.Row(c)
	if s.terms == nil || column.Len() <= len(s.terms.levels) {
		for i, y := range column.Index {
			s.measure.Term(value, column.Values[i], c).AddTo(s.cells[int(y)*s.width:])
		}
		return
	}
	cells, width, terms, levels := s.cells, s.width, s.terms.row(value, s.terms.levelOf(value), c, &s.levelTerms), s.levels[s.columns.Offsets[c]:][:column.Len()]
	if width == 2 {
		for i, y := range column.Index {
			addProduct((*[2]float64)(cells[2*int(y):]), 1, float64(terms[levels[i]].Value))
		}
		return
	}
	for i, y := range column.Index {
		terms[levels[i]].AddTo(cells[int(y)*width:])
	}
}
