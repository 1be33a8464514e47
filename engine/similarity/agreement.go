package similarity

import (
	"math"

	"kindred.dev/kindred/engine/matrix"
)

// agreementMeasures look at how far apart two rows' ratings of a column are.
var agreementMeasures = []Definition{
	{
		Name: "msd", Summary: "1 minus the mean squared difference, on a scale of 0 to 1", needs: needsScale,
		formula: func(d *data, _ arguments) (formula, error) { return msd(d), nil },
	},
	{
		Name: "jmsd", Summary: "jaccard times msd", needs: needsScale,
		formula: func(d *data, _ arguments) (formula, error) { return jmsd(d), nil },
	},
	{Name: "cjmsd", Summary: "jmsd times the share of all columns that only the neighbour has", needs: needsScale, formula: cjmsd},
	{Name: "pip", Summary: "sum of proximity, impact and popularity", formula: pip},
	{
		Name: "pss", Summary: "sum of proximity, significance and singularity",
		formula: func(d *data, _ arguments) (formula, error) { return pss(d), nil },
	},
	{Name: "nhsm", Summary: "pss, weighted by overlap and by how alike the rows' means and deviations are", formula: nhsm},
	{
		Name: "singularity", Summary: "msd in which an agreement that few others share counts for more",
		Params: []Param{likedParam}, needs: needsScale, formula: singularity,
	},
}

var likedParam = Param{Name: "liked", min: -1e9, max: 1e9, Summary: "least value that counts as liked; by default three quarters up the scale"}

// likedTest returns the test of whether a value counts as liked.
func likedTest(d *data, p arguments) func(value float64) bool {
	least := d.interactions.Scale.Min + 0.75*d.span
	if p["liked"] != "" {
		least = p.number("liked")
	}
	least -= d.midpoint.tolerance
	return func(value float64) bool { return value >= least }
}

func msd(d *data) formula {
	perSquare := 1 / (d.span * d.span)
	// Centring changes no difference, and keeps the three sums small.
	return formula{kind: Norms, transform: minusMidpoint(d), score: func(s *Sums, _, _ *Profile) float64 {
		return snapToZero(1 - max(0, s[AA]+s[BB]-2*s[AB])*perSquare/s[N])
	}}
}

func jmsd(d *data) formula {
	f := msd(d)
	agreement := f.score
	f.bound = tverskyBound(1)
	f.score = func(s *Sums, x, y *Profile) float64 { return jaccard(s, x, y) * agreement(s, x, y) }
	return f
}

func cjmsd(d *data, _ arguments) (formula, error) {
	f := jmsd(d)
	both := f.score
	f.directed = true
	f.factors = func(x *Profile, _ float64) (from, to float64) { return 1, x.Size / d.numColumns } // for the bound
	f.score = func(s *Sums, x, y *Profile) float64 { return both(s, x, y) * (y.Size - s[N]) / d.numColumns }
	return f, nil
}

// total is the index in Sums of a measure's only term.
const total = AB

func sumOfTerms(term func(a, b float64, column int32) float64) formula {
	f := product(nil)
	f.kind, f.groups = Terms, 1
	f.term = func(a, b float64, column int32) (float64, int) { return term(a, b, column), 0 }
	return f
}

func pip(d *data, _ arguments) (formula, error) {
	columns := d.columnCentres()
	return sumOfTerms(func(a, b float64, c int32) float64 {
		fromMiddleA, fromMiddleB := d.midpoint.offset(a), d.midpoint.offset(b)
		distance, impact := math.Abs(a-b), (math.Abs(fromMiddleA)+1)*(math.Abs(fromMiddleB)+1)
		if fromMiddleA*fromMiddleB < 0 {
			distance, impact = 2*distance, 1/impact
		}
		popularity := 1.0
		if columns[c].offset(a)*columns[c].offset(b) > 0 {
			popularity += square((a+b)/2 - columns[c].mean)
		}
		return square(2*d.span+1-distance) * impact * popularity
	}), nil
}

func pss(d *data) formula {
	columns, middle := d.columnCentres(), d.midpoint.mean
	return sumOfTerms(func(a, b float64, c int32) float64 {
		return sigmoid(-math.Abs(a-b)) * sigmoid(math.Abs((a-middle)*(b-middle))) * sigmoid(-math.Abs((a+b)/2-columns[c].mean))
	})
}

func nhsm(d *data, _ arguments) (formula, error) {
	f := pss(d)
	f.ignoresOverlap = false
	// For the bound: n is at most √(n_x·n_y), and the sigmoid at most ½.
	f.factors = func(x *Profile, _ float64) (from, to float64) { return 0.5 / math.Sqrt(x.Size), 1 / math.Sqrt(x.Size) }
	f.describe = func(x *Profile, _ int32, row matrix.Row) { x.extra = deviation(x, row) }
	f.score = func(s *Sums, x, y *Profile) float64 {
		return s[total] * s[N] / (x.Size * y.Size) * sigmoid(-math.Abs((x.mean-y.mean)*(x.extra-y.extra)))
	}
	return f, nil
}

func singularity(d *data, p arguments) (formula, error) {
	// The groups are the shared columns that neither row likes, that one does, and that both do.
	const neither, one, both = 0, 1, 2
	liked := likedTest(d, p)
	type rarity struct{ liked, other float64 }
	rarities := perColumn(d, func(column matrix.Row) rarity {
		likes := count(column.Values, liked)
		return rarity{1 - likes/d.numRows, 1 - (float64(column.Len())-likes)/d.numRows}
	})
	term := func(a, b float64, c int32) (float64, int) {
		agreement, w := snapToZero(1-square((a-b)/d.span)), rarities[c]
		switch {
		case liked(a) && liked(b):
			return agreement * w.liked * w.liked, both
		case liked(a) || liked(b):
			return agreement * w.liked * w.other, one
		default:
			return agreement * w.other * w.other, neither
		}
	}
	return formula{kind: Terms, term: term, groups: 3, score: func(s *Sums, _, _ *Profile) float64 {
		neitherCount := s[N] - s[2*both] - s[2*one]
		return (s[2*both+1]/max(1, s[2*both]) + s[2*one+1]/max(1, s[2*one]) + s[2*neither+1]/max(1, neitherCount)) / 3
	}}, nil
}

func count(values []float32, matches func(float64) bool) (n float64) {
	for _, value := range values {
		if matches(float64(value)) {
			n++
		}
	}
	return n
}

func square(t float64) float64 { return t * t }

func sigmoid(t float64) float64 { return 1 / (1 + math.Exp(-t)) }
