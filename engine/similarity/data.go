package similarity

import (
	"math"
	"slices"
	"sync"

	"kindred.dev/kindred/engine/fault"
	"kindred.dev/kindred/engine/matrix"
)

// maxLevels is the most distinct values that still count as discrete.
const maxLevels = 32

// data is the whole matrix as a formula sees it.
type data struct {
	ratings       *matrix.Interactions
	mode          matrix.Mode
	rows, columns *matrix.CSR
	// height and width leave out empty rows and columns, which only a split has.
	height, width float64
	// span is the scale's length.
	span   float64
	middle centre

	valueRange    func() matrix.Scale
	columnCentres func() []centre
	// levels returns the distinct values in order, or nil if there are many.
	levels func() []float32
}

func newData(r *matrix.Interactions, mode matrix.Mode) *data {
	d := &data{ratings: r, mode: mode, rows: r.Rows(mode), columns: r.Columns(mode), span: r.Scale.Max - r.Scale.Min}
	d.height, d.width = occupied(d.rows), occupied(d.columns)
	d.middle = centre{(r.Scale.Min + r.Scale.Max) / 2, residue * max(math.Abs(r.Scale.Min), math.Abs(r.Scale.Max))}
	d.valueRange = sync.OnceValue(func() matrix.Scale { return matrix.ScaleOf(d.rows.Values) })
	d.levels = sync.OnceValue(func() []float32 { return levelsOf(d.rows.Values) })
	d.columnCentres = sync.OnceValue(func() []centre {
		return perColumn(d, func(column matrix.Row) centre {
			sum, squares := moments(column.Values)
			return centreOf(float64(column.Len()), sum, squares)
		})
	})
	return d
}

func occupied(m *matrix.CSR) (rows float64) {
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
			if len(levels) == maxLevels {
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

func variedValues(d *data, measure string) error {
	if values := d.valueRange(); values.Min == values.Max {
		return fault.New(fault.InvalidSettings,
			"%s compares values, but every value in this data is %g; use cosine, jaccard or log-likelihood", measure, values.Min)
	}
	return nil
}

func someScale(d *data, measure string) error {
	if d.span > 0 {
		return nil
	}
	return variedValues(d, measure)
}

func noNegativeValues(d *data, measure string) error {
	if least := d.valueRange().Min; least < 0 {
		return fault.New(fault.InvalidSettings,
			"%s needs values that are not negative, but this data has %g; use cosine or pearson, or set values to binary", measure, least)
	}
	return nil
}
