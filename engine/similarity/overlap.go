package similarity

import "math"

// overlapMeasures look at which entries exist, and not at their values.
var overlapMeasures = []Definition{
	{
		Name: "jaccard", Summary: "shared entries over the entries of either row",
		formula: func(*data, arguments) (formula, error) {
			return formula{score: jaccard, bound: tverskyBound(1)}, nil
		},
	},
	{
		Name: "tversky", Summary: "jaccard with a weight on each row's unshared entries", formula: tversky,
		Params: []Param{
			{Name: "alpha", Default: "1", max: 100, Summary: "weight of the entries that only the row has"},
			{Name: "beta", Default: "1", max: 100, Summary: "weight of the entries that only the neighbour has"},
		},
	},
	{Name: "log-likelihood", Summary: "Dunning's G², for rows that share more than chance would give", formula: logLikelihood},
}

func jaccard(s *Sums, x, y *Profile) float64 { return s[N] / (x.Size + y.Size - s[N]) }

// tverskyBound is n/(n + weight·unshared).
func tverskyBound(weight float64) *UpperBound {
	return &UpperBound{Root: 1, Span: weight, Q: 1, R: 1 - 2*weight}
}

func tversky(_ *data, p arguments) (formula, error) {
	alpha, beta := p.number("alpha"), p.number("beta")
	return formula{
		directed: true, bound: tverskyBound(min(alpha, beta)),
		score: func(s *Sums, x, y *Profile) float64 {
			return s[N] / (s[N] + alpha*(x.Size-s[N]) + beta*(y.Size-s[N]))
		},
	}, nil
}

func logLikelihood(d *data, _ arguments) (formula, error) {
	// Every count of the 2×2 table is a whole number up to the width.
	width := int(d.numColumns)
	xLogX := make([]float64, width+1)
	for i := 1; i <= width; i++ {
		xLogX[i] = float64(i) * math.Log(float64(i))
	}
	margin := func(size int) float64 { return xLogX[size] + xLogX[width-size] }
	return formula{score: func(s *Sums, x, y *Profile) float64 {
		n, nx, ny := int(s[N]), int(x.Size), int(y.Size)
		if n*width <= nx*ny {
			return undefined
		}
		cells := xLogX[n] + (xLogX[nx-n] + xLogX[ny-n]) + xLogX[width-nx-ny+n]
		if g := 2 * (cells - (margin(nx) + margin(ny)) + xLogX[width]); g > 1e-8*xLogX[width] {
			return g
		}
		return nearIndependence(s[N], x.Size, y.Size, d.numColumns)
	}}, nil
}

// nearIndependence is G² where its large terms would cancel.
func nearIndependence(n, nx, ny, width float64) float64 {
	excess := n*width - nx*ny
	cell := func(observed, margins, excess float64) float64 {
		if observed == 0 {
			return 0
		}
		return float64(observed * math.Log1p(excess/margins))
	}
	return 2 * (cell(n, nx*ny, excess) + cell(width-nx-ny+n, (width-nx)*(width-ny), excess) +
		(cell(nx-n, nx*(width-ny), -excess) + cell(ny-n, ny*(width-nx), -excess)))
}
