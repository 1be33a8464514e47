package neighbours

import (
	"context"
	"math"
	"slices"
	"sync"

	"kindred.dev/kindred/engine/matrix"
	"kindred.dev/kindred/engine/similarity"
	"kindred.dev/kindred/engine/topk"
)

// NoRow is the Self of a query that is not in the data.
const NoRow = -1

// Query is a row whose similarities are wanted.
type Query struct {
	// Self is the row of the data that this one stands for, and is never among
	// the results; or NoRow.
	Self int32
	// Row is in index order. It may differ from what the data holds for Self.
	Row matrix.Row
}

// Finder computes one row's similarities on demand, to the same bits as Build.
// It is safe for concurrent use.
type Finder struct {
	// given is the measure before any filling-in.
	given, measure *similarity.Measure
	scatters       sync.Pool
}

// NewFinder returns a Finder over the rows of m.
func NewFinder(m *similarity.Measure) *Finder {
	resolved, _ := resolve(context.Background(), m, math.Inf(1)) // only its context or its limit can fail it
	ix := newIndex(resolved)
	f := &Finder{given: m, measure: resolved}
	f.scatters.New = func() any { return newScatter(ix) }
	return f
}

func (f *Finder) describe(q Query) (matrix.Row, *similarity.Profile) {
	if q.Self != NoRow {
		if stored := f.given.Rows().Row(q.Self); slices.Equal(stored.Index, q.Row.Index) && slices.Equal(stored.Values, q.Row.Values) {
			return f.measure.Rows().Row(q.Self), &f.measure.Profiles()[q.Self]
		}
	}
	return f.measure.Describe(q.Row)
}

func (f *Finder) borrow() *scatter {
	s, _ := f.scatters.Get().(*scatter)
	return s
}

// Nearest returns the k rows with the greatest positive similarity, best first.
func (f *Finder) Nearest(q Query, k int) matrix.Row {
	if k = min(k, f.measure.Rows().Rows()); k <= 0 {
		return matrix.Row{}
	}
	s := f.borrow()
	row, x := f.describe(q)
	best := s.nearest(q.Self, row, x, k, topk.Buffer{})
	result := matrix.Row{Index: make([]int32, len(best)), Values: make([]float32, len(best))}
	topk.Unpack(best, result.Index, result.Values)
	f.scatters.Put(s)
	return result
}

// Scan visits every row with which the similarity is defined, in no set order.
func (f *Finder) Scan(q Query, visit func(row int32, similarity float32)) { f.scan(q, false, visit) }

// ScanToward is Scan for s(row→q), where Scan gives s(q→row).
func (f *Finder) ScanToward(q Query, visit func(row int32, similarity float32)) {
	f.scan(q, f.measure.Directed(), visit)
}

func (f *Finder) scan(q Query, reversed bool, visit func(row int32, similarity float32)) {
	s := f.borrow()
	row, x := f.describe(q)
	s.add(row, x)
	if f.measure.Separable() {
		s.drainSeparable(q.Self, x, reversed, visit)
		f.scatters.Put(s)
		return
	}
	report := func(y int32, sums *similarity.Sums) {
		from, to := x, &f.measure.Profiles()[y]
		if reversed {
			sums.Swap()
			from, to = to, from
		}
		if score, ok := f.score(sums, from, to); ok && y != q.Self {
			visit(y, score)
		}
	}
	for _, run := range s.byWeight {
		for _, y := range run {
			if sums := s.sumsWith(y); sums[similarity.N] == 0 {
				report(y, sums)
			}
		}
	}
	s.drain(func(rows []int32) {
		for lane, y := range rows {
			if s.lanes[similarity.N][lane] > 0 {
				s.lanes.read(uint8(lane), s.width, &s.pair)
				report(y, &s.pair)
			}
		}
	})
	f.scatters.Put(s)
}

// drainSeparable is the rest of scan for a separable measure, whose cells are N and AB.
func (s *scatter) drainSeparable(self int32, x *similarity.Profile, reversed bool, visit func(row int32, similarity float32)) {
	profiles := s.measure.Profiles()
	for _, y := range s.reached() {
		cell := (*[2]float64)(s.cells[2*int(y):])
		if cell[similarity.N] == 0 {
			continue
		}
		from, to := x, &profiles[y]
		if reversed {
			from, to = to, from
		}
		score := s.measure.Shrink(cell[similarity.AB]*(from.From*to.To), cell[similarity.N])
		if *cell = [2]float64{}; y != self && !math.IsNaN(float64(score)) {
			visit(y, score)
		}
	}
}

// Among returns the similarity with each of rows, or 0 where it is undefined.
func (f *Finder) Among(q Query, rows []int32) []float32 {
	row, x := f.describe(q)
	scores := make([]float32, len(rows))
	scatterCost, pairCost := 0, 0
	for _, c := range row.Index {
		scatterCost += f.measure.Columns().Size(c)
	}
	for _, y := range rows {
		pairCost += row.Len() + f.measure.Rows().Size(y)
	}
	if pairCost < scatterCost {
		var sums similarity.Sums
		for i, y := range rows {
			if y != q.Self {
				f.sumPair(&sums, row, x, y)
				scores[i], _ = f.score(&sums, x, &f.measure.Profiles()[y])
			}
		}
		return scores
	}
	s := f.borrow()
	s.add(row, x)
	for i, y := range rows {
		if y != q.Self {
			scores[i], _ = f.score(s.sumsWith(y), x, &f.measure.Profiles()[y])
		}
	}
	s.drain(func([]int32) {})
	f.scatters.Put(s)
	return scores
}

func (f *Finder) score(sums *similarity.Sums, x, y *similarity.Profile) (float32, bool) {
	if sums[similarity.N] == 0 && f.measure.Reach() == similarity.SharedOnly {
		return 0, false
	}
	score := f.measure.Score(sums, x, y)
	if math.IsNaN(float64(score)) {
		return 0, false
	}
	return score, true
}

// sumPair accumulates the sums of one pair, by merging the two rows.
func (f *Finder) sumPair(sums *similarity.Sums, row matrix.Row, x *similarity.Profile, y int32) {
	m, other := f.measure, f.measure.Rows().Row(y)
	*sums = similarity.Sums{}
	for i, j := 0, 0; i < row.Len() && j < other.Len(); {
		c, d := row.Index[i], other.Index[j]
		if c == d {
			a, b := m.Transform(row.Values[i], x, c), m.Transform(other.Values[j], &m.Profiles()[y], c)
			if m.Kind() == similarity.Terms {
				m.Term(a, b, c).AddTo(sums[:])
			} else {
				addMoments(sums, float64(a), float64(b))
			}
		}
		i, j = i+one(c <= d), j+one(d <= c)
	}
}
