package similarity

import (
	"math"
	"slices"
	"sync"

	"kindred.dev/kindred/engine/fault"
	"kindred.dev/kindred/engine/matrix"
)

// MaxLevels is the most distinct values that still count as discrete.
const MaxLevels = 32

// data is the whole matrix as a formula sees it.
type data struct {
	interactions  *matrix.Interactions
	mode          matrix.Mode
	rows, columns *matrix.CSR
	// numRows and numColumns leave out the empty ones, so that those change no score.
	numRows, numColumns float64
	// span is the scale's length.
	span     float64
	midpoint centre

	valueRange    func() matrix.Scale
	unary         func() bool
	columnCentres func() []centre
	// levels returns the distinct values in order, or nil if there are many.
	levels func() []float32
}

func newData(r *matrix.Interactions, mode matrix.Mode) *data {
	d := &data{interactions: r, mode: mode, rows: r.Rows(mode), columns: r.Columns(mode), span: r.Scale.Max - r.Scale.Min}
	d.numRows, d.numColumns = nonEmptyRows(d.rows), nonEmptyRows(d.columns)
	d.midpoint = centre{(r.Scale.Min + r.Scale.Max) / 2, roundingError * max(math.Abs(r.Scale.Min), math.Abs(r.Scale.Max))}
	d.valueRange = sync.OnceValue(func() matrix.Scale { return matrix.ScaleOf(d.rows.Values) })
	d.unary = sync.OnceValue(func() bool { return !slices.ContainsFunc(d.rows.Values, func(v float32) bool { return v != 1 }) })
	d.levels = sync.OnceValue(func() []float32 { return levelsOf(d.rows.Values) })
	d.columnCentres = sync.OnceValue(func() []centre {
		return perColumn(d, func(column matrix.Row) centre {
			sum, squares := moments(column.Values)
			return centreOf(float64(column.Len()), sum, squares)
		})
	})
	return d
}

func nonEmptyRows(m *matrix.CSR) (rows float64) {
	for i := range int32(m.Rows()) {
		if m.Size(i) > 0 {
			rows++
		}
	}
	return rows
}

func perColumn[T any](d *data, of func(column matrix.Row) T) []T {
	results := make([]T, d.columns.Rows())
	for c := range results {
		results[c] = of(d.columns.Row(int32(c)))
	}
	return results
}

func levelsOf(values []float32) []float32 {
	var levels []float32
	for _, value := range values {
		if !slices.Contains(levels, value) {
			if len(levels) == MaxLevels {
				return nil
			}
			levels = append(levels, value)
		}
	}
	slices.Sort(levels)
	return levels
}

// requirement refuses data on which a measure means nothing.
type requirement func(d *data, measure string) error

func needsVariedValues(d *data, measure string) error {
	if values := d.valueRange(); values.Min == values.Max {
		return fault.New(fault.InvalidSettings,
			"%s compares values, but every value in this data is %g; use cosine, jaccard or log-likelihood", measure, values.Min)
	}
	return nil
}

func needsScale(d *data, measure string) error {
	if d.span > 0 {
		return nil
	}
	return needsVariedValues(d, measure)
}

func needsNonNegative(d *data, measure string) error {
	if least := d.valueRange().Min; least < 0 {
		return fault.New(fault.InvalidSettings,
			"%s needs values that are not negative, but this data has %g; use cosine or pearson, or set values to binary", measure, least)
	}
	return nil
}
