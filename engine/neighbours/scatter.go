package neighbours

import (
	"math"
	"slices"

	"kindred.dev/kindred/engine/matrix"
	"kindred.dev/kindred/engine/memory"
	"kindred.dev/kindred/engine/neighbours/kernel"
	"kindred.dev/kindred/engine/similarity"
	"kindred.dev/kindred/engine/topk"
)

// scatter compares one row with all that share a column with it, as in Gustavson's
// sparse matrix product: it adds each of the row's columns into a cell for every
// row. Its cost is the sum of those columns' sizes. It belongs to one goroutine.
type scatter struct {
	*index
	cells []float64
	// touched lists the rows whose cells were added to, unless dense is set. That
	// means that there are so many that it is quicker to scan all cells.
	touched []int32
	dense   bool
	productScratch
	searched searchedColumn

	values     []float32
	levelTerms levelTerms
	pair       similarity.Sums
	lanes      laneSums
	prefilter  kernel.Prefilter
	passed     laneList
	candidates topk.Buffer
	sorted     []topk.Key
}

func newScatter(ix *index) *scatter {
	return &scatter{index: ix, cells: memory.Alloc[float64](ix.width * ix.paddedRows()), prefilter: ix.bound.prefilter()}
}

// prefetchAhead is the distance, in entries of a row, at which their data is prefetched.
const prefetchAhead = 6

// add accumulates a row's sums with all others.
func (s *scatter) add(row matrix.Row, x *similarity.Profile) {
	updates := updatesOf(row.Index, s.columns)
	huge := s.searchHugeColumn(row, updates)
	if s.touched, s.dense = s.touched[:0], huge == nil && updates >= len(s.members); !s.dense {
		s.touched = slices.Grow(s.touched, updates)
	}
	s.addColumns(row, x, s.dense, huge)
}

// addColumns takes columns in ascending order, as every kernel does, so that all of them round alike.
// Unless huge is nil, it stands for one of them.
func (s *scatter) addColumns(row matrix.Row, x *similarity.Profile, dense bool, huge *searchedColumn) {
	m := s.measure
	for i := range min(prefetchAhead, row.Len()) {
		s.prefetch(row.Values[i], row.Index[i])
	}
	for i, c := range row.Index {
		if next := i + prefetchAhead; next < row.Len() {
			s.prefetch(row.Values[next], row.Index[next])
		}
		column, searched := s.columns.Row(c), huge != nil && huge.place == i
		if searched {
			column = huge.Row
		}
		if !dense {
			s.touch(column.Index)
		}
		switch a := float64(m.Transform(row.Values[i], x, c)); {
		case s.unary:
			addConstant(s.cells, 1+s.packing.count, column.Index)
		case m.Kind() == similarity.Terms:
			s.addTerms(row.Values[i], c)
		case m.Transforms() && !searched:
			s.addValues(a, column.Index, s.transformedColumn(c))
		default:
			s.addValues(a, column.Index, column.Values)
		}
	}
}

// updatesOf is the number of entries in some columns.
func updatesOf(index []int32, columns *matrix.CSR) (updates int) {
	offsets := columns.Offsets
	for _, c := range index {
		updates += int(offsets[c+1] - offsets[c])
	}
	return updates
}

// prefetch asks for what it takes to add a value's column.
func (s *scatter) prefetch(value float32, c int32) {
	start, end := s.columns.Offsets[c], s.columns.Offsets[c+1]
	kernel.Prefetch(s.columns.Index[start:end])
	if s.terms != nil {
		kernel.Prefetch(s.levels[start:end])
		kernel.Prefetch(s.terms.cachedRow(s.terms.levelOf(value), c))
	} else if !s.unary {
		kernel.Prefetch(s.summedValues()[start:end])
	}
}

// touch lists the rows whose cells are empty. A cell whose terms have cancelled
// is listed again, which is harmless, since reading a cell empties it.
func (s *scatter) touch(rows []int32) {
	cells, width, touched, n := s.cells, s.width, s.touched[:cap(s.touched)], len(s.touched)
	for _, y := range rows {
		touched[n] = y
		n += one(math.Float64bits(cells[int(y)*width]) == 0)
	}
	s.touched = touched[:n]
}

func addConstant(cells []float64, constant float64, rows []int32) {
	for _, y := range rows {
		cells[y] += constant
	}
}

func (s *scatter) transformedColumn(c int32) []float32 {
	if s.transformed != nil {
		return s.transformed[s.columns.Offsets[c]:s.columns.Offsets[c+1]]
	}
	s.values = slices.Grow(s.values[:0], s.columns.Size(c))
	return s.transform(c, s.values[:cap(s.values)])
}

// addValues has a loop for each width of cell.
func (s *scatter) addValues(a float64, rows []int32, values []float32) {
	cells, count, values := s.cells, s.packing.count, values[:len(rows)]
	switch s.width {
	case 1:
		for i, y := range rows {
			cells[y] += a*float64(values[i]) + count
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

// sumsWith returns the sums with row y, which last until the next call.
func (s *scatter) sumsWith(y int32) *similarity.Sums {
	for i, sum := range s.cells[int(y)*s.width:][:s.width] {
		s.pair[s.first+i] = sum
	}
	return &s.pair
}

// reached lists every row whose cell may have been added to.
func (s *scatter) reached() []int32 {
	if s.dense {
		return s.members
	}
	return s.touched
}

// drain empties the cells, a few rows at a time, into s.lanes. It may pass a
// row more than once, but with all its sums zero after the first time.
func (s *scatter) drain(visit func(rows []int32)) {
	for rows := range slices.Chunk(s.reached(), kernel.ByteLanes) {
		for i := range s.width {
			cells, width, sums := s.cells[i:], s.width, s.lanes[s.first+i][:len(rows)]
			for lane, y := range rows {
				cell := &cells[int(y)*width]
				sums[lane], *cell = *cell, 0
			}
		}
		visit(rows)
	}
}

// one is 1 for true. It compiles without a branch, which would often be mispredicted.
func one(condition bool) int {
	if condition {
		return 1
	}
	return 0
}
