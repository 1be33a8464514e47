package neighbours

import (
	"math"
	"slices"

	"kindred.dev/kindred/engine/matrix"
	"kindred.dev/kindred/engine/neighbours/kernel"
	"kindred.dev/kindred/engine/similarity"
	"kindred.dev/kindred/engine/topk"
)

// scatter compares one row with all that share a column with it, by adding each
// of its columns into a cell for every row. Its cost is the sum of those
// columns' sizes. It belongs to one goroutine.
type scatter struct {
	*index
	cells []float64
	// reached lists the rows whose cells were added to, with repeats, until it is
	// as long as members.
	reached []int32

	values     []float32
	terms      *[256]similarity.Sums
	pair       similarity.Sums
	lanes      laneSums
	prefilter  kernel.Prefilter
	passed     laneList
	candidates topk.Buffer
	sorted     []topk.Key
	// fetched keeps the compiler from dropping reads that only warm the cache.
	fetched uint64
}

func newScatter(ix *index) *scatter {
	s := &scatter{index: ix, cells: matrix.Alloc[float64](ix.width * ix.measure.Rows().Rows()), prefilter: ix.bound.prefilter()}
	if ix.measure.Kind() == similarity.Terms {
		s.terms = new([256]similarity.Sums)
	}
	return s
}

// add accumulates a row's sums with all others. Columns are taken in ascending
// order, here as in every kernel, so that all of them round alike.
func (s *scatter) add(row matrix.Row, x *similarity.Profile) {
	const fetchAhead = 64
	m := s.measure
	for i, c := range row.Index {
		if i%fetchAhead == 0 {
			s.fetchColumns(row.Index[i:min(i+fetchAhead, row.Len())])
		}
		column := s.columns.Row(c)
		if len(s.reached) < len(s.members) {
			s.reached = append(s.reached, column.Index...)
		}
		switch a := float64(m.Transform(row.Values[i], x, c)); {
		case m.Kind() == similarity.Overlap:
			addCounts(s.cells, column.Index)
		case m.Kind() == similarity.Terms:
			s.addTerms(a, c)
		case m.Transforms():
			addValues(s.cells, s.width, a, column.Index, s.transformedColumn(c))
		default:
			addValues(s.cells, s.width, a, column.Index, column.Values)
		}
	}
}

// fetchColumns reads the start of each column, in loops so short that their cache misses overlap.
func (s *scatter) fetchColumns(columns []int32) {
	offsets, index, values, sum := s.columns.Offsets, s.columns.Index, s.columns.Values, uint64(0)
	for _, c := range columns {
		sum += uint64(offsets[c])
	}
	for _, c := range columns {
		if at := offsets[c]; at < int64(len(index)) {
			sum += uint64(index[at]) + uint64(math.Float32bits(values[at]))
		}
	}
	s.fetched += sum
}

func (s *scatter) transformedColumn(c int32) []float32 {
	if s.transformed != nil {
		return s.transformed[s.columns.Offsets[c]:s.columns.Offsets[c+1]]
	}
	s.values = slices.Grow(s.values[:0], s.columns.Size(c))
	return s.transform(c, s.values[:cap(s.values)])
}

func addCounts(cells []float64, rows []int32) {
	for _, y := range rows {
		cells[y]++
	}
}

// addValues has a loop for each width of cell.
func addValues(cells []float64, width int, a float64, rows []int32, values []float32) {
	values = values[:len(rows)]
	switch width {
	case 1:
		for i, y := range rows {
			cells[y] += a * float64(values[i])
		}
	case 2:
		for i, y := range rows {
			addProduct((*[2]float64)(cells[2*int(y):]), a, float64(values[i]))
		}
	case 4:
		for i, y := range rows {
			addNorms((*[4]float64)(cells[4*int(y):]), a, float64(values[i]))
		}
	default:
		for i, y := range rows {
			addMoments((*similarity.Sums)(cells[6*int(y):]), a, float64(values[i]))
		}
	}
}

func addProduct(s *[2]float64, a, b float64) {
	s[similarity.N]++
	s[similarity.AB] += a * b
}

func addNorms(s *[4]float64, a, b float64) {
	addProduct((*[2]float64)(s[:]), a, b)
	s[similarity.AA] += a * a
	s[similarity.BB] += b * b
}

func addMoments(s *similarity.Sums, a, b float64) {
	addNorms((*[4]float64)(s[:]), a, b)
	s[similarity.A] += a
	s[similarity.B] += b
}

func (s *scatter) addTerms(a float64, c int32) {
	column := s.columns.Row(c)
	if s.levels != nil && column.Len() > len(s.levels) {
		for level, b := range s.levels {
			s.terms[level] = s.measure.Term(a, float64(b), c)
		}
		s.addChosenTerms(column.Index, s.levelOf[s.columns.Offsets[c]:])
		return
	}
	for i, b := range column.Values {
		s.terms[0] = s.measure.Term(a, float64(b), c)
		s.addChosenTerms(column.Index[i:i+1], []uint8{0})
	}
}

// addChosenTerms adds to each of rows the one of s.terms that choices names.
func (s *scatter) addChosenTerms(rows []int32, choices []uint8) {
	cells, terms, choices := s.cells, s.terms, choices[:len(rows)]
	if s.width == 2 {
		for i, y := range rows {
			addProduct((*[2]float64)(cells[2*int(y):]), 1, terms[choices[i]][1])
		}
		return
	}
	for i, y := range rows {
		addTerm((*similarity.Sums)(cells[6*int(y):]), &terms[choices[i]])
	}
}

func addTerm(s, term *similarity.Sums) {
	s[0] += term[0]
	s[1] += term[1]
	s[2] += term[2]
	s[3] += term[3]
	s[4] += term[4]
	s[5] += term[5]
}

// sumsWith returns the sums with row y, which last until the next call.
func (s *scatter) sumsWith(y int32) *similarity.Sums {
	for i, sum := range s.cells[int(y)*s.width:][:s.width] {
		s.pair[s.first+i] = sum
	}
	return &s.pair
}

// drain empties the cells, a few rows at a time, into s.lanes. It may pass a
// row more than once, but with all its sums zero after the first time.
func (s *scatter) drain(visit func(rows []int32)) {
	reached := s.reached
	if len(reached) >= len(s.members) {
		reached = s.members
	}
	for rows := range slices.Chunk(reached, kernel.ByteLanes) {
		for i := range s.width {
			cells, width, sums := s.cells[i:], s.width, s.lanes[s.first+i][:len(rows)]
			for lane, y := range rows {
				cell := &cells[int(y)*width]
				sums[lane], *cell = *cell, 0
			}
		}
		visit(rows)
	}
	s.reached = s.reached[:0]
}

// one is 1 for true. It compiles without a branch, which would be a coin toss.
func one(condition bool) int {
	if condition {
		return 1
	}
	return 0
}
