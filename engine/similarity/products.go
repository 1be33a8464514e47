package similarity

import (
	"math"

	"kindred.dev/kindred/engine/matrix"
)

// productMeasures multiply the rows' transformed values.
var productMeasures = []Definition{
	{
		Name: "cosine", Summary: "angle between the rows",
		formula: func(d *data, _ arguments) (formula, error) {
			return fullCosine(nil, 0.5, d.interactions.Scale.Min < 0), nil
		},
	},
	{
		Name: "centered-cosine", Summary: "cosine of each value minus its row's mean", needs: needsVariedValues,
		formula: func(*data, arguments) (formula, error) { return fullCosine(minusRowMean, 0.5, true), nil },
	},
	{
		Name: "cosine-corated", Summary: "cosine over the shared entries only",
		formula: func(d *data, _ arguments) (formula, error) {
			return coratedCosine(nil, d.interactions.Scale.Min < 0), nil
		},
	},
	{
		Name: "adjusted-cosine", Summary: "cosine-corated of each value minus its column's mean", needs: needsVariedValues,
		formula: func(d *data, _ arguments) (formula, error) {
			columns := d.columnCentres()
			return coratedCosine(func(v float64, _ *Profile, c int32) float64 { return columns[c].offset(v) }, true), nil
		},
	},
	{
		Name: "pearson", Summary: "cosine-corated of each value minus its row's mean", needs: needsVariedValues,
		formula: func(*data, arguments) (formula, error) { return coratedCosine(minusRowMean, true), nil },
	},
	{
		Name: "pearson-corated", Summary: "correlation over the shared entries, with their own means", needs: needsVariedValues,
		formula: func(*data, arguments) (formula, error) { return formula{kind: Moments, score: correlation}, nil },
	},
	{
		Name: "constrained-pearson", Summary: "cosine-corated of each value minus the middle of the scale", needs: needsScale,
		formula: func(d *data, _ arguments) (formula, error) { return coratedCosine(minusMidpoint(d), true), nil },
	},
	{
		Name: "pearson-baseline", Summary: "cosine-corated of each value minus its baseline, times (n − 1)/(n + 99)",
		needs: needsVariedValues, formula: pearsonBaseline,
	},
	{
		Name: "asymmetric-cosine", Summary: "cosine with unequal powers of the two norms",
		Params: []Param{{Name: "alpha", Default: "0.5", max: 1, Summary: "power of the row's own squared norm; the neighbour's is 1 − alpha"}},
		formula: func(d *data, p arguments) (formula, error) {
			return fullCosine(nil, p.number("alpha"), d.interactions.Scale.Min < 0), nil
		},
	},
	{
		Name: "tfidf", Summary: "cosine of √value times the column's inverse frequency", needs: needsNonNegative,
		formula: func(d *data, _ arguments) (formula, error) {
			idf := inverseFrequencies(d)
			return fullCosine(func(v float64, _ *Profile, c int32) float64 { return math.Sqrt(v) * idf[c] }, 0.5, false), nil
		},
	},
	{
		Name: "bm25", Summary: "product of BM25-weighted rows", needs: needsNonNegative, formula: bm25,
		Params: []Param{
			{Name: "k1", Default: "1.2", max: 1e6, Summary: "how slowly a value saturates"},
			{Name: "b", Default: "0.75", max: 1, Summary: "how much long rows are damped"},
		},
	},
	{
		Name: "rp3beta", Summary: "chance of a walk from the neighbour to the row, with popular rows damped", formula: rp3beta,
		Params: []Param{
			{Name: "alpha", Default: "1", max: 10, Summary: "power of each step's chance"},
			{Name: "beta", Default: "0.6", max: 10, Summary: "power of the row's size that divides the score"},
		},
	},
}

type transform = func(value float64, x *Profile, column int32) float64

func minusRowMean(value float64, x *Profile, _ int32) float64 { return x.offset(value) }

func minusMidpoint(d *data) transform {
	return func(value float64, _ *Profile, _ int32) float64 { return d.midpoint.offset(value) }
}

// product is the sum of products, times the rows' own factors.
func product(t transform) formula {
	return formula{
		kind: Products, transform: t, ignoresOverlap: true, separable: true, bound: &UpperBound{Root: 1, Base: 1, Q: 1, Sum: AB},
		score: func(s *Sums, x, y *Profile) float64 { return s[AB] * (x.From * y.To) },
	}
}

// fullCosine divides by norms over whole rows. Signed values can cancel.
func fullCosine(t transform, alpha float64, signed bool) formula {
	f := product(t)
	f.directed = alpha != 0.5
	f.factors = func(_ *Profile, squares float64) (from, to float64) {
		if squares == 0 {
			return undefined, undefined
		}
		return math.Pow(squares, -alpha), math.Pow(squares, alpha-1)
	}
	if signed {
		f.separable = false
		f.score = func(s *Sums, x, y *Profile) float64 {
			// From·To is one over a row's squared norm, whatever alpha is.
			if s[AB]*s[AB]*((x.From*x.To)*(y.From*y.To)) < roundingError*roundingError {
				return 0
			}
			return s[AB] * (x.From * y.To)
		}
	}
	return f
}

// coratedCosine divides by norms over the shared columns.
func coratedCosine(t transform, signed bool) formula {
	score := func(s *Sums, _, _ *Profile) float64 { return s[AB] / math.Sqrt(s[AA]*s[BB]) }
	if signed {
		score = func(s *Sums, _, _ *Profile) float64 { return snapToZero(s[AB] / math.Sqrt(s[AA]*s[BB])) }
	}
	return formula{kind: Norms, transform: t, ignoresOverlap: true, score: score}
}

func correlation(s *Sums, _, _ *Profile) float64 {
	const cancelled = 1e-12
	n := s[N]
	spreadX, spreadY := float64(n*s[AA])-float64(s[A]*s[A]), float64(n*s[BB])-float64(s[B]*s[B])
	if spreadX <= cancelled*n*s[AA] || spreadY <= cancelled*n*s[BB] {
		return undefined
	}
	return snapToZero((float64(n*s[AB]) - float64(s[A]*s[B])) / math.Sqrt(spreadX*spreadY))
}

func pearsonBaseline(d *data, _ arguments) (formula, error) {
	baseline := FitBaseline(d.interactions)
	rowBias, columnBias, damping := baseline.Item, baseline.User, itemDamping
	if d.mode == matrix.UserMode {
		rowBias, columnBias, damping = baseline.User, baseline.Item, userDamping
	}
	f := coratedCosine(func(v float64, x *Profile, c int32) float64 {
		return centre{baseline.Mean + x.extra + columnBias[c], x.tolerance}.offset(v)
	}, true)
	f.describe = func(x *Profile, self int32, row matrix.Row) {
		if self >= 0 {
			x.extra = rowBias[self]
		} else {
			x.extra = baseline.bias(row, columnBias, damping)
		}
	}
	angle := f.score
	f.ignoresOverlap = false
	f.score = func(s *Sums, x, y *Profile) float64 {
		if s[N] < 2 {
			return undefined
		}
		return angle(s, x, y) * (s[N] - 1) / (s[N] + 99)
	}
	return f, nil
}

func inverseFrequencies(d *data) []float64 {
	return perColumn(d, func(column matrix.Row) float64 { return max(0, math.Log(d.numRows/float64(1+column.Len()))) })
}

func bm25(d *data, p arguments) (formula, error) {
	k1, b, idf := p.number("k1"), p.number("b"), inverseFrequencies(d)
	total, _ := moments(d.rows.Values)
	f := product(func(v float64, x *Profile, c int32) float64 {
		if v == 0 {
			return 0
		}
		return idf[c] * v * (k1 + 1) / (x.extra + v)
	})
	f.describe = func(x *Profile, _ int32, _ matrix.Row) { x.extra = k1 * (1 - b + b*x.sum*d.numRows/total) }
	return f, nil
}

func rp3beta(d *data, p arguments) (formula, error) {
	alpha, beta := p.number("alpha"), p.number("beta")
	// Each side of the product carries half of the column's weight.
	half := perColumn(d, func(column matrix.Row) float64 { return math.Pow(float64(column.Len()), -alpha/2) })
	f := product(func(_ float64, _ *Profile, c int32) float64 { return half[c] })
	f.directed = true
	f.factors = func(x *Profile, _ float64) (from, to float64) {
		return math.Pow(x.Size, -beta), math.Pow(x.Size, -alpha)
	}
	return f, nil
}
