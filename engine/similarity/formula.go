package similarity

import (
	"math"

	"kindred.dev/kindred/engine/matrix"
)

// Sums is what two rows x and y have accumulated over their shared columns,
// where a is x's transformed value and b is y's.
type Sums [6]float64

// The indices of Sums. Those after N have another meaning for a measure of kind Terms; see Term.
const (
	N  = iota // the number of shared columns
	AB        // Σ a·b
	AA        // Σ a²
	BB        // Σ b²
	A         // Σ a
	B         // Σ b
)

// Swap turns the sums of (x, y) into those of (y, x).
func (s *Sums) Swap() { s[AA], s[BB], s[A], s[B] = s[BB], s[AA], s[B], s[A] }

// Term is what one shared column adds to the sums of a measure of kind Terms.
// Sums[2g+1] is the total of group g's values, and Sums[2g] their number, except
// that N counts the terms of all groups.
type Term struct {
	Value float32
	Group uint32
}

// ownCount is 1 for the groups that have a count of their own.
var ownCount = [4]float64{0, 1, 1, 1}

// AddTo adds the term to a pair's sums.
func (t Term) AddTo(sums []float64) {
	group := (*[2]float64)(sums[2*int(t.Group):])
	group[0] += ownCount[t.Group%4]
	group[1] += float64(t.Value)
	sums[N]++
}

// Kind says which sums a measure reads. Each kind includes those above it.
type Kind int

// The kinds, cheapest first.
const (
	Overlap  Kind = iota // N
	Products             // AB
	Norms                // AA and BB
	Moments              // A and B
	Terms                // the sums of Measure.Term, in place of the others
)

// Profile holds the statistics of a whole row that a measure needs.
type Profile struct {
	// Size is the number of entries.
	Size float64
	// From and To are the row's factors in s(row→other) and s(other→row).
	From, To float64

	centre
	sum float64
	// extra and levels are set by the measure's describe function, if it has one.
	extra  float64
	levels *[]float64
}

// UpperBound is a bound on a measure, in a form that vector code can test:
//
//	s(x→y)^(1/Root) ≤ (x.From·y.To)^(1/Root) · (P·u + Q·t) / (u + R·t)
//
// Here u = Base + Span·(x.Size + y.Size), and t is Sums[Sum].
// It prunes pairs that cannot enter the top k, and never changes a result.
type UpperBound struct {
	Root, Base, Span, P, Q, R float64
	Sum                       int
}

// Reach says which rows can be similar though they share no column.
type Reach int

// The reaches.
const (
	// SharedOnly measures are undefined for such rows.
	SharedOnly Reach = iota
	// ByWeight measures give them a score that grows with Profile.To alone.
	ByWeight
	// AllPairs measures must score every one.
	AllPairs
)

// formula is a measure, given the data and its parameters. Only score is required.
type formula struct {
	kind Kind
	// describe completes a row's profile before transform sees it. self is the
	// row's index, or negative for a row that is not in the data.
	describe  func(x *Profile, self int32, row matrix.Row)
	transform func(value float64, x *Profile, column int32) float64
	// factors gives From and To, from the sum of the squared transformed values.
	factors func(x *Profile, squares float64) (from, to float64)
	// term returns what one shared column adds, and to which of up to three groups.
	// Swapping a and b must not change it.
	term   func(a, b float64, column int32) (value float64, group int)
	groups int
	// score returns NaN where the measure is undefined. Unless the formula is
	// directed, swapping x and y must not change one bit of it.
	score    func(s *Sums, x, y *Profile) float64
	directed bool
	// ignoresOverlap promises that score never reads N, and is positive only if AB is.
	ignoresOverlap bool
	// separable promises that score is AB · (x.From · y.To).
	separable bool
	reach     Reach
	bound     *UpperBound
	// imputation is set by a measure that estimates the missing values before it compares rows.
	imputation *imputation
}

var undefined = math.NaN()

// roundingError is the relative error of a product of two values that were rounded to
// float32 twice: when they were read, and when they were transformed.
const roundingError = 2.4e-7

// snapToZero returns 0 for the rounding error that remains when terms of size about 1 cancel.
func snapToZero(score float64) float64 {
	if math.Abs(score) < roundingError {
		return 0
	}
	return score
}

// centre is a mean, and the tolerance within which a value counts as equal to it.
type centre struct{ mean, tolerance float64 }

func centreOf(size, sum, squares float64) centre {
	return centre{sum / size, roundingError * math.Sqrt(squares/size)}
}

// offset returns value − mean.
func (c centre) offset(value float64) float64 {
	if d := value - c.mean; math.Abs(d) > c.tolerance {
		return d
	}
	return 0
}

func moments(values []float32) (sum, squares float64) {
	for _, value := range values {
		v := float64(value)
		sum += v
		squares += v * v
	}
	return sum, squares
}

// deviation is the population deviation of a row's values.
func deviation(x *Profile, row matrix.Row) float64 {
	squares := 0.0
	for _, value := range row.Values {
		d := x.offset(float64(value))
		squares += float64(d * d)
	}
	return math.Sqrt(squares / x.Size)
}
