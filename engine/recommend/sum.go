package recommend

import "kindred.dev/kindred/engine/matrix"

// offerSum offers the positive columns of the sum of m's rows, each times its weight.
func (s *selection) offerSum(weights matrix.Row, m *matrix.CSR) {
	s.offerColumns(weights, m, nil)
}

// offerColumns is offerSum where column c stands for candidate names[c], unless names is nil.
//
// A product of two float32 values is exact in float64, so the sums do not
// depend on whether the processor fuses multiplication and addition.
func (s *selection) offerColumns(weights matrix.Row, m *matrix.CSR, names []int32) {
	sums, touched := s.zeros(m.Width), 0
	for e, i := range weights.Index {
		row := m.Row(i)
		addRow(sums, row, float64(weights.Values[e]))
		touched += row.Len()
	}
	take := func(column int32, sum float64) {
		if names != nil {
			column = names[column]
		}
		s.offer(column, toScore(sum))
	}
	if touched > len(sums)/2 {
		for column, sum := range sums {
			if sum >= s.floor {
				take(int32(column), sum)
			}
		}
		clear(sums)
		return
	}
	for _, i := range weights.Index {
		for _, column := range m.Row(i).Index {
			if sums[column] >= s.floor {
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

// offerOpen scores each open candidate from its own row of an item table.
func (s *selection) offerOpen(history matrix.Row, table *matrix.CSR) {
	values := s.spread(history)
	for item := range s.open.all() {
		if !s.Passes(item) {
			continue
		}
		if sum := dot(table.Row(item), values); sum >= s.floor {
			s.offer(item, toScore(sum))
		}
	}
	s.unspread(history)
}

func dot(row matrix.Row, dense []float32) (sum float64) {
	values := row.Values[:len(row.Index)]
	for e, column := range row.Index {
		sum += float64(dense[column]) * float64(values[e])
	}
	return sum
}

// spread returns a history as a value for every item, until unspread.
func (s *selection) spread(history matrix.Row) []float32 {
	if s.values == nil {
		s.values = make([]float32, s.size)
	}
	for e, item := range history.Index {
		s.values[item] = history.Values[e]
	}
	return s.values
}

func (s *selection) unspread(history matrix.Row) {
	for _, item := range history.Index {
		s.values[item] = 0
	}
}

// zeros returns scratch space, which the caller must leave zero.
func (s *selection) zeros(size int) []float64 {
	if len(s.sums) < size {
		s.sums = make([]float64, size)
	}
	return s.sums[:size]
}
