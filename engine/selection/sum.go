package selection

import (
	"kindred.dev/kindred/engine/matrix"
	"kindred.dev/kindred/engine/neighbours/kernel"
)

// rowsAhead is how far a sum fetches rows ahead of adding them.
const rowsAhead = 6

// Prefetch starts to load a row into the cache.
func Prefetch(row matrix.Row) {
	kernel.Prefetch(row.Index)
	kernel.Prefetch(row.Values)
}

// OfferSum offers the positive columns of the sum of m's rows, each times its weight.
func (s *Selection) OfferSum(weights matrix.Row, m *matrix.CSR) {
	s.OfferColumns(weights, m, nil)
}

// OfferColumns is OfferSum where column c stands for candidate names[c], unless names is nil.
// It works a row at a time, into a dense accumulator.
//
// A product of two float32 values is exact in float64, so the sums do not
// depend on whether the processor fuses multiplication and addition.
func (s *Selection) OfferColumns(weights matrix.Row, m *matrix.CSR, names []int32) {
	sums, touched := s.Zeros(m.Width), 0
	for e, i := range weights.Index {
		if e+rowsAhead < weights.Len() {
			Prefetch(m.Row(weights.Index[e+rowsAhead]))
		}
		row := m.Row(i)
		addRow(sums, row, float64(weights.Values[e]))
		touched += row.Len()
	}
	take := func(column int32, sum float64) {
		if names != nil {
			column = names[column]
		}
		s.Offer(column, ToScore(sum))
	}
	if touched > len(sums)/2 {
		for column, sum := range sums {
			if sum >= s.Threshold {
				take(int32(column), sum)
			}
		}
		clear(sums)
		return
	}
	for _, i := range weights.Index {
		for _, column := range m.Row(i).Index {
			if sums[column] >= s.Threshold {
				take(column, sums[column])
			}
			sums[column] = 0
		}
	}
}

func addRow(sums []float64, row matrix.Row, weight float64) {
	values := row.Values[:len(row.Index)]
	for e, column := range row.Index {
		sums[column] += weight * float64(values[e])
	}
}

// OfferOpen scores each open candidate from its own row of an item table.
func (s *Selection) OfferOpen(history matrix.Row, table *matrix.CSR) {
	values := s.Spread(history)
	for item := range s.Open.All() {
		if !s.Passes(item) {
			continue
		}
		if sum := Dot(table.Row(item), values); sum >= s.Threshold {
			s.Offer(item, ToScore(sum))
		}
	}
	s.Unspread(history)
}

// Dot returns the product of a sparse row and a dense one.
func Dot(row matrix.Row, dense []float32) (sum float64) {
	values := row.Values[:len(row.Index)]
	for e, column := range row.Index {
		sum += float64(dense[column]) * float64(values[e])
	}
	return sum
}

// Spread returns a history as a value for every item, until Unspread.
func (s *Selection) Spread(history matrix.Row) []float32 {
	if s.values == nil {
		s.values = make([]float32, s.Size)
	}
	for e, item := range history.Index {
		s.values[item] = history.Values[e]
	}
	return s.values
}

// Unspread undoes Spread.
func (s *Selection) Unspread(history matrix.Row) {
	for _, item := range history.Index {
		s.values[item] = 0
	}
}

// Zeros returns scratch space, which the caller must leave zero.
func (s *Selection) Zeros(size int) []float64 {
	if len(s.sums) < size {
		s.sums = make([]float64, size)
	}
	return s.sums[:size]
}
