package similarity

import (
	"math"
	"slices"

	"kindred.dev/kindred/engine/fault"
	"kindred.dev/kindred/engine/matrix"
)

// The size limits of the measures that are not sparse.
const (
	maxFilledCells  = 100_000_000
	maxAllPairsRows = 100_000
)

// wholeMatrixMeasures use more than the columns that two rows share.
var wholeMatrixMeasures = []Definition{
	{
		Name: "bhattacharyya", Summary: "jaccard plus a correlation over all pairs of the rows' columns; needs discrete values",
		formula: bhattacharyya,
	},
	{
		Name: "significance", Summary: "pearson of values weighted by significance, with gaps filled from similar columns",
		Params: []Param{likedParam, {Name: "z", Default: "20", min: 1, max: 1000, whole: true, Summary: "similar columns that may fill a gap"}},
		needs:  needsVariedValues, formula: significance,
	},
}

func bhattacharyya(d *data, _ arguments) (formula, error) {
	levels := d.levels()
	if levels == nil {
		return formula{}, fault.New(fault.InvalidSettings,
			"bhattacharyya needs at most %d distinct values, and this data has more; use pearson or jmsd", MaxLevels)
	}
	if d.numRows > maxAllPairsRows {
		return formula{}, fault.New(fault.TooLarge,
			"bhattacharyya scores every pair, so it takes at most %d %ss, and this data has %.0f; use jmsd or cosine",
			maxAllPairsRows, d.mode, d.numRows)
	}
	rootShares := perColumn(d, func(column matrix.Row) []float64 {
		shares := make([]float64, len(levels))
		for _, value := range column.Values {
			shares[slices.Index(levels, value)]++
		}
		for level, n := range shares {
			shares[level] = math.Sqrt(n / float64(column.Len()))
		}
		return shares
	})
	describe := func(x *Profile, _ int32, row matrix.Row) {
		features := make([]float64, len(levels))
		x.levels = &features
		if spread := deviation(x, row); spread > 0 {
			for i, column := range row.Index {
				z := x.offset(float64(row.Values[i])) / spread
				for level, share := range rootShares[column] {
					features[level] += float64(z * share)
				}
			}
		}
	}
	return formula{reach: AllPairs, describe: describe, score: func(s *Sums, x, y *Profile) float64 {
		if x.Size == 0 || y.Size == 0 {
			return undefined
		}
		score, other := jaccard(s, x, y), *y.levels
		for level, feature := range *x.levels {
			score += float64(feature * other[level])
		}
		return snapToZero(score)
	}}, nil
}

// imputation is how a measure estimates each row's missing values from similar columns.
type imputation struct {
	// columns compares the columns, each of which keeps its k nearest.
	columns *Measure
	k       int
	// newImputer is given, for each column, the columns that have it as a neighbour.
	newImputer func(reverse *matrix.CSR) func(row matrix.Row) matrix.Row
}

// Resolve returns the measure whose rows are to be compared: m itself, unless
// it first imputes missing values, for which it needs one neighbour table built.
func (m *Measure) Resolve(build func(m *Measure, k int) (*matrix.CSR, error)) (*Measure, error) {
	if m.imputation == nil {
		return m, nil
	}
	m.resolve.Lock()
	defer m.resolve.Unlock()
	if m.resolved != nil {
		return m.resolved, nil
	}
	nearest, err := build(m.imputation.columns, m.imputation.k)
	if err != nil {
		return nil, err
	}
	impute := m.imputation.newImputer(nearest.Transpose())
	filled := &matrix.CSR{Width: m.data.rows.Width}
	for i := range int32(m.data.rows.Rows()) {
		filled.Append(impute(m.data.rows.Row(i)))
	}
	f := m.formula
	f.imputation = nil
	m.resolved = newMeasure(newData(&matrix.Interactions{ByUser: filled}, matrix.UserMode), f, m.minOverlap, m.shrinkage)
	m.resolved.impute = impute
	return m.resolved, nil
}

func significance(d *data, p arguments) (formula, error) {
	top := d.interactions.Scale.Max
	if cells := d.numRows * d.numColumns; cells > maxFilledCells {
		return formula{}, fault.New(fault.TooLarge,
			"significance fills the matrix in, so users × items may be at most %d, and here it is %.0f; use pearson or singularity",
			maxFilledCells, cells)
	}
	if top <= 0 {
		return formula{}, fault.New(fault.InvalidSettings, "significance needs a scale that ends above 0; use pearson")
	}
	closeness := sumOfTerms(func(a, b float64, _ int32) float64 { return math.Abs(a - b) })
	closeness.ignoresOverlap, closeness.bound = false, nil
	closeness.score = func(s *Sums, _, _ *Profile) float64 { return snapToZero(1 - s[total]/(s[N]*top)) }

	f := coratedCosine(minusRowMean, true)
	f.imputation = &imputation{
		columns: newMeasure(newData(d.interactions, d.mode.Other()), closeness, 0, 0),
		k:       int(p.number("z")),
		newImputer: func(reverse *matrix.CSR) func(matrix.Row) matrix.Row {
			return significanceImputer(d, likedTest(d, p), reverse)
		},
	}
	return f, nil
}

func significanceImputer(d *data, liked func(float64) bool, reverse *matrix.CSR) func(matrix.Row) matrix.Row {
	top := d.interactions.Scale.Max
	weights := perColumn(d, func(column matrix.Row) float64 {
		sum, _ := moments(column.Values)
		return sum / top / d.numRows
	})
	return func(row matrix.Row) (filled matrix.Row) {
		row = DropEmpty(row, d.columns)
		type estimate struct{ sum, weight float64 }
		estimates := make([]estimate, len(weights))
		for i, source := range row.Index {
			value, targets := weights[source]*float64(row.Values[i])/top, reverse.Row(source)
			for j, target := range targets.Index {
				estimates[target].sum += float64(value * float64(targets.Values[j]))
				estimates[target].weight += float64(targets.Values[j])
			}
		}
		for i, column := range row.Index {
			estimates[column] = estimate{float64(row.Values[i]) / top, 1}
		}
		rowWeight := (float64(row.Len()) - count(row.Values, liked)) / d.numColumns
		for column, e := range estimates {
			if e.weight > 0 {
				filled.Index = append(filled.Index, int32(column))
				filled.Values = append(filled.Values, float32(rowWeight*weights[column]*e.sum/e.weight))
			}
		}
		return filled
	}
}
