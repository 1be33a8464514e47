package dataset

import (
	"fmt"
	"math"

	"kindred.dev/kindred/engine/dataset/heading"
)

const (
	// magnitudeShift leaves a float32 six bits of mantissa, which hold whole numbers up to 128.
	magnitudeShift = 17
	// usualRating and highestRating are the ends of the usual and of the widest scales.
	usualRating, highestRating = 10, 100
	// largeColumn is the number of values from which their range is well known.
	largeColumn = 100
)

// valueCounts is a histogram of the values' magnitudes, first of those that are not negative and then of the others.
type valueCounts [1 << (32 - magnitudeShift)]int64

// valueStats is what the histogram tells.
type valueStats struct {
	rows, zeros, negatives int64
	// These are magnitudes. The bulk is the greatest but for the strays.
	median, bulk, greatest float32
}

// maxStrays is the number of cells in a column that may be mistakes: 1%, or one in a small file.
func maxStrays(rows int64) int64 { return max(rows/100, min(1, rows/4)) }

func (c *valueCounts) stats() (s valueStats) {
	positive, negative := c[:len(c)/2], c[len(c)/2:]
	for bin := range positive {
		s.rows, s.negatives = s.rows+positive[bin]+negative[bin], s.negatives+negative[bin]
	}
	s.zeros = positive[0]
	var below int64
	for bin := 0; below < s.rows; bin++ {
		s.greatest = valueOf(uint64(bin) << magnitudeShift)
		if 2*below < s.rows {
			s.median = s.greatest
		}
		if below < s.rows-maxStrays(s.rows) {
			s.bulk = s.greatest
		}
		below += positive[bin] + negative[bin]
	}
	return s
}

// valueRange bounds a row's value, and says why.
type valueRange struct {
	lowest, highest float32
	cause           error
}

func (o Options) valueRange() valueRange {
	if s := o.Scale; s != nil {
		return valueRange{float32(s.Min), float32(s.Max), fmt.Errorf("is outside the scale %g:%g (dataset.scale)", s.Min, s.Max)}
	}
	return valueRange{-maxValue, maxValue, errHugeValue}
}

const ratingsOrCounts = "if they are ratings, set dataset.scale, and if they are counts, set dataset.duplicates to sum and dataset.values to log or binary"

// guessesRatings reports whether the values are taken for ratings only because nothing says otherwise.
func (l *loaded) guessesRatings() bool {
	o := l.options
	return l.layout.has(valueRole) && !l.layout.counts() && o.Scale == nil && o.Values == "" && o.Duplicates != Sum && len(o.EventWeights) == 0
}

// ratingRange returns a range that leaves out outliers, if there are any. Those are
// twice as large as the bulk of the ratings, or negative where next to none is.
func (l *loaded) ratingRange() (r valueRange, outliers bool) {
	s := l.values.stats()
	r.highest = max(usualRating, 2*s.bulk)
	if s.rows >= largeColumn {
		r.highest = max(usualRating/2, math.Nextafter32(2*s.bulk, 0))
	}
	r.lowest = -r.highest
	if l.options.MinValue != nil {
		r.lowest = -maxValue // it may be there to drop a code such as -999
	} else if s.rows >= largeColumn && s.negatives <= maxStrays(s.rows) && s.bulk > 1 {
		r.lowest = 0
	}
	r.cause = fmt.Errorf("is far from the other values, which reach %g; correct it or, %s", s.bulk, ratingsOrCounts)
	return r, l.guessesRatings() && (s.greatest > r.highest || r.lowest == 0 && s.negatives > 0)
}

// checkValues refuses a column whose values do not look like what it is taken for.
func (l *loaded) checkValues() error {
	if !l.layout.has(valueRole) {
		return nil
	}
	o, s, column := l.options, l.values.stats(), l.layout.label(valueRole)
	if s.zeros == s.rows && s.rows > 1 && o.Values == "" && !l.layout.counts() {
		return l.layout.invalid("every value in column %s is 0, so nothing would relate one item to another; set dataset.columns.value to none to read bare events", column)
	}
	if o.Columns.Value == "" && o.Scale == nil && heading.Of(l.layout.head.Label(l.layout.at[valueRole])).Vague {
		if doubt := l.vagueDoubt(s); doubt != "" {
			return l.layout.invalid("column %s may be no rating or count, since %s; set dataset.columns.value to none to leave it out, or to %[1]s to use it", column, doubt)
		}
	}
	if l.guessesRatings() && (s.bulk > highestRating || s.bulk > usualRating && s.bulk > 4*s.median) {
		return l.layout.invalid("the values in column %s reach about %g, which is unusual for ratings; %s", column, s.greatest, ratingsOrCounts)
	}
	return nil
}

// vagueDoubt says why a column named like "value" or "weight" may hold revenue, a flag or a parcel's weight.
func (l *loaded) vagueDoubt(s valueStats) string {
	switch {
	case len(l.events) > 1 || len(l.options.EventWeights) > 0:
		return "it stands beside several kinds of event, as revenue does"
	case l.options.MinValue == nil && s.zeros > maxStrays(s.rows) && (l.layout.counts() || s.bulk <= 1 || s.median == 0):
		return "many of its values are 0"
	case l.guessesRatings() && s.bulk > usualRating:
		return fmt.Sprintf("its values reach about %g", s.greatest)
	case l.valueFollowsItem():
		return "each item has the same value in all its rows"
	}
	return ""
}

// valueFollowsItem reports whether the values differ between items, but hardly ever within one.
func (l *loaded) valueFollowsItem() bool {
	const seen = 1 << 32
	last := make([]uint64, l.ids[itemRole].size())
	var items, values []uint64
	var repeats, changes int64
	varies, first := false, l.blocks[0].unpack(valueRole, nil)[0]
	for i := range l.blocks {
		items, values = l.blocks[i].unpack(itemRole, items), l.blocks[i].unpack(valueRole, values)
		for row, item := range items {
			if last[item] != 0 {
				if repeats++; last[item] != seen|values[row] {
					changes++
				}
			}
			last[item], varies = seen|values[row], varies || values[row] != first
		}
	}
	return varies && repeats > 1 && changes <= repeats/50
}
