package similarity

import (
	"math"
	"slices"
	"sync"

	"kindred.dev/kindred/engine/matrix"
	"kindred.dev/kindred/engine/memory"
)

// Measure is a definition bound to one data set. It is safe for concurrent use.
type Measure struct {
	formula
	data                  *data
	minOverlap, shrinkage float64
	profiles              []Profile

	// impute fills in a new row's missing values. Only a measure that Resolve returned has it.
	impute   func(row matrix.Row) matrix.Row
	resolve  sync.Mutex
	resolved *Measure
}

// Bind applies a measure to the users or the items of r. It refuses data that
// the measure cannot use.
func Bind(c Config, r *matrix.Interactions, mode matrix.Mode) (*Measure, error) {
	definition, args, err := c.resolve()
	if err != nil {
		return nil, err
	}
	d := newData(r, mode)
	if definition.needs != nil {
		if err := definition.needs(d, c.Name); err != nil {
			return nil, err
		}
	}
	f, err := definition.formula(d, args)
	if err != nil {
		return nil, err
	}
	return newMeasure(d, f, args.number("minOverlap"), args.number("shrinkage")), nil
}

func newMeasure(d *data, f formula, minOverlap, shrinkage float64) *Measure {
	m := &Measure{formula: f, data: d, minOverlap: minOverlap, shrinkage: shrinkage}
	if minOverlap > 0 || shrinkage > 0 {
		m.reach = SharedOnly
	}
	m.profiles = memory.Alloc[Profile](d.rows.Rows())
	d.rows.EachRow(func(i int32, row matrix.Row) { m.profile(&m.profiles[i], i, row) })
	return m
}

func (m *Measure) profile(x *Profile, self int32, row matrix.Row) {
	if row.Len() == 0 {
		*x = Profile{From: undefined, To: undefined}
		return
	}
	sum, squares := moments(row.Values)
	size := float64(row.Len())
	*x = Profile{Size: size, From: 1, To: 1, sum: sum, centre: centreOf(size, sum, squares)}
	if m.describe != nil {
		m.describe(x, self, row)
	}
	if m.factors == nil {
		return
	}
	if m.transform != nil {
		squares = 0
		for i, value := range row.Values {
			v := float64(m.Transform(value, x, row.Index[i]))
			squares += float64(v * v)
		}
	}
	x.From, x.To = m.factors(x, squares)
}

// Rows returns the rows that are compared.
func (m *Measure) Rows() *matrix.CSR { return m.data.rows }

// Columns returns the transpose of Rows.
func (m *Measure) Columns() *matrix.CSR { return m.data.columns }

// Profiles returns the profile of each of Rows.
func (m *Measure) Profiles() []Profile { return m.profiles }

// Describe prepares a row that is not among Rows for comparison with them. Its
// entries in columns that the data has never seen are left out.
func (m *Measure) Describe(row matrix.Row) (matrix.Row, *Profile) {
	if m.impute != nil {
		row = m.impute(row)
	}
	row, x := DropEmpty(row, m.data.columns), new(Profile)
	m.profile(x, -1, row)
	return row, x
}

// DropEmpty returns a row without its entries in empty columns, which are given as a transpose.
func DropEmpty(row matrix.Row, columns *matrix.CSR) (kept matrix.Row) {
	if !slices.ContainsFunc(row.Index, func(c int32) bool { return columns.Size(c) == 0 }) {
		return row
	}
	for i, c := range row.Index {
		if columns.Size(c) > 0 {
			kept.Index, kept.Values = append(kept.Index, c), append(kept.Values, row.Values[i])
		}
	}
	return kept
}

// Kind says which sums Score reads.
func (m *Measure) Kind() Kind { return m.kind }

// ReadsOverlap is false where Score ignores N, and is positive only if AB is.
func (m *Measure) ReadsOverlap() bool {
	return !m.ignoresOverlap || m.minOverlap > 0 || m.shrinkage > 0
}

// MinOverlap is the fewest shared columns with which a pair has a score.
func (m *Measure) MinOverlap() float64 { return m.minOverlap }

// Separable reports whether Score is Shrink(AB · (x.From · y.To), N), which a loop can inline.
func (m *Measure) Separable() bool { return m.separable && m.ignoresOverlap }

// Unary reports whether every value is 1.
func (m *Measure) Unary() bool { return m.data.unary() }

// Directed reports whether s(x→y) may differ from s(y→x).
func (m *Measure) Directed() bool { return m.directed }

// Reach says which rows can be similar though they share no column.
func (m *Measure) Reach() Reach { return m.reach }

// UpperBound returns the measure's upper bound, or nil if it has none.
func (m *Measure) UpperBound() *UpperBound { return m.bound }

// Levels returns the data's distinct values in order, or nil if there are many.
func (m *Measure) Levels() []float32 { return m.data.levels() }

// Transforms reports whether Transform changes any value.
func (m *Measure) Transforms() bool { return m.transform != nil }

// Transform returns the value that is summed for an entry of x. It is rounded to
// a float32, so that the product of two is exact in a float64.
func (m *Measure) Transform(value float32, x *Profile, column int32) float32 {
	if m.transform == nil {
		return value
	}
	return finite(m.transform(float64(value), x, column))
}

func finite(value float64) float32 {
	if value > math.MaxFloat32 {
		return math.MaxFloat32
	}
	if value < -math.MaxFloat32 {
		return -math.MaxFloat32
	}
	return float32(value)
}

// NumSums is the number of Sums that the measure uses.
func (m *Measure) NumSums() int {
	if m.kind == Terms {
		return 2 * m.groups
	}
	return [...]int{Overlap: 1, Products: 2, Norms: 4, Moments: 6}[m.kind]
}

// Term returns what one shared column adds to the sums of a measure of kind
// Terms, rounded to a float32.
func (m *Measure) Term(a, b float32, column int32) Term {
	value, group := m.term(float64(a), float64(b), column)
	return Term{finite(value), uint32(group)}
}

// Score returns s(x→y), or NaN if it is undefined. It is never infinite.
func (m *Measure) Score(s *Sums, x, y *Profile) float32 {
	return m.Shrink(m.score(s, x, y), s[N])
}

// Shrink applies minOverlap and shrinkage to the score of n shared columns, and rounds it.
func (m *Measure) Shrink(score, n float64) float32 {
	if n < m.minOverlap {
		score = undefined
	} else if m.shrinkage > 0 {
		score *= n / (n + m.shrinkage)
	}
	return finite(score)
}
