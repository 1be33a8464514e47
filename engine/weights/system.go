package weights

import "math"

// system is one item's equations A·w = b, solved by a tiled Cholesky factorisation.
//
// With gonum's, the solves alone take three times as long as all of learning does with this.
//
// It holds the upper triangle of A with b as one more column, so that factoring
// A = UᵀU also turns b into U·w. Columns are stored in strips of tileWidth, each
// of which is contiguous and fits the processor's first cache.
type system struct {
	size  int
	cells []float64
	// minPivots holds the ridge of each unknown, below which no true pivot lies.
	minPivots []float64
	// inverses holds −U⁻¹ for each block on the diagonal.
	inverses []tile
	solution []float64
}

// stripStart is where a strip's cells begin. Each has tileWidth more rows than the last.
func stripStart(strip int) int { return strip * (strip + 1) / 2 * tileWidth * tileWidth }

// reset makes a system of size unknowns, with every cell zero.
func (s *system) reset(size int) {
	strips := size/tileWidth + 1
	s.size = size
	s.cells = zeros(s.cells, stripStart(strips))
	s.minPivots = zeros(s.minPivots, size)
	s.solution = zeros(s.solution, strips*tileWidth)
	s.inverses = zeros(s.inverses, strips*tileWidth/tileHeight)
}

func zeros[T any](s []T, n int) []T { return append(s[:0], make([]T, n)...) }

// column returns the cells from the top of a column on. Its rows are tileWidth apart.
func (s *system) column(j int) []float64 { return s.cells[stripStart(j/tileWidth)+j%tileWidth:] }

// at returns the cell in row i and column j ≥ i.
func (s *system) at(i, j int) *float64 { return &s.column(j)[i*tileWidth] }

// addRidge adds to the diagonal cell of an unknown.
func (s *system) addRidge(i int, ridge float64) {
	*s.at(i, i) += ridge
	s.minPivots[i] = ridge
}

// solve returns w, which is valid until the next reset.
func (s *system) solve() []float64 {
	s.factor()
	w := s.solution
	for i := s.size - 1; i >= 0; i-- {
		// The places of w up to i, and those past its end, are still zero.
		var a, b, c, d float64
		for j := i / tileWidth * tileWidth; j < s.size; j += tileWidth {
			u, x := s.column(j)[i*tileWidth:][:tileWidth], w[j:][:tileWidth]
			for l := 0; l < tileWidth; l += 4 {
				a, b = a+float64(u[l]*x[l]), b+float64(u[l+1]*x[l+1])
				c, d = c+float64(u[l+2]*x[l+2]), d+float64(u[l+3]*x[l+3])
			}
		}
		w[i] = (*s.at(i, s.size) - (a + b + c + d)) / *s.at(i, i)
	}
	return w[:s.size]
}

// factor replaces A by U, a strip at a time from the left, and each from the top.
func (s *system) factor() {
	for first := 0; first <= s.size; first += tileWidth {
		strip := s.column(first)
		for i := 0; i < min(first+tileWidth, s.size); i += tileHeight {
			t, inverse := (*tile)(strip[i*tileWidth:]), &s.inverses[i/tileHeight]
			subtractProducts(t, s.column(i), strip, i)
			if i >= first {
				invertBlock(inverse, t[i-first:], s.minPivots[i:min(i+tileHeight, s.size)])
			}
			rest := *t
			*t = tile{}
			subtractProducts(t, inverse[:], rest[:], tileHeight)
			if i >= first {
				s.restoreDiagonal(t, i, i-first)
			}
		}
	}
}

// restoreDiagonal sets a block's diagonal from its inverse, which respects
// minPivots, and clears what lies to the left of it.
func (s *system) restoreDiagonal(t *tile, top, left int) {
	for i := range min(tileHeight, s.size-top) {
		row := t[i*tileWidth:]
		clear(row[:left+i])
		row[left+i] = -1 / s.inverses[top/tileHeight][i*tileWidth+i]
	}
}

// invertBlock factors a block of the diagonal as UᵀU, and sets inverse to −U⁻¹.
// The block has a row for each of minPivots.
func invertBlock(inverse *tile, block, minPivots []float64) {
	var u [tileHeight][tileHeight]float64
	for j, minPivot := range minPivots {
		for i := 0; i <= j; i++ {
			rest := block[i*tileWidth+j]
			for p := range i {
				rest -= float64(u[p][i] * u[p][j])
			}
			if i < j {
				u[i][j] = -rest * inverse[i*tileWidth+i]
			} else {
				inverse[j*tileWidth+j] = -1 / math.Sqrt(max(rest, minPivot))
			}
		}
		for i := range j {
			sum := 0.0
			for p := i; p < j; p++ {
				sum += float64(inverse[i*tileWidth+p] * u[p][j])
			}
			inverse[i*tileWidth+j] = sum * inverse[j*tileWidth+j]
		}
	}
}
