package dataset

import (
	"math"
	"slices"
	"strconv"

	"kindred.dev/kindred/engine/parse"
)

// numbering is how numbers stand for times. It is told from the bulk of a column.
type numbering uint8

const (
	// unixTime is seconds, or by their size milli-, micro- or nanoseconds.
	unixTime numbering = iota
	// compactDates are like 20240131, 202401311200 or 20240131120000.
	compactDates
	// serialDays are a spreadsheet's days since 1899-12-30.
	serialDays
	// ordinals are other small numbers. They are read as Unix seconds, which keeps their order.
	ordinals
	numberingCount
)

var numberingNames = [numberingCount]string{"unix", "yyyymmdd", "spreadsheet", "unix"}

const (
	firstCompactDate = 19000101
	lastCompactDate  = 20991231
	serialEpoch      = 25569
	// lastSerialDay is in 2099.
	lastSerialDay = 73000
)

// numberingOf returns the numbering that one number suggests.
func numberingOf(number uint64) numbering {
	isDate := func(scale uint64) bool { return number >= firstCompactDate*scale && number < (lastCompactDate+1)*scale }
	switch {
	case isDate(1), isDate(1e4), isDate(1e6):
		return compactDates
	case number >= firstLikelySecond:
		return unixTime
	case number >= serialEpoch && number <= lastSerialDay:
		return serialDays
	}
	return ordinals
}

// commonNumbering returns a column's numbering, from the number of cells that suggest each.
func commonNumbering(votes [numberingCount]int64) numbering {
	others := votes[unixTime] + votes[compactDates] + votes[ordinals]
	switch {
	case votes[compactDates] > 0 && votes[compactDates] >= votes[serialDays]+votes[ordinals]:
		return compactDates
	case votes[serialDays] > 0 && others <= maxStrayTimes(others+votes[serialDays]):
		return serialDays
	}
	return unixTime
}

// stamp reads a number. Among dates or days, a small number of another kind is no time.
func (n numbering) stamp(whole uint64, fraction float64) (uint64, error) {
	var micros uint64
	switch own := numberingOf(whole); {
	case whole == 0, n != unixTime && own != unixTime && own != n:
	case n == serialDays && own == n:
		return stampOf(int64(whole-serialEpoch)*day+int64(math.Round(fraction*day)), 0), nil
	case n == compactDates && own == n:
		for whole < firstCompactDate*1e6 {
			whole *= 100
		}
		var text [len("20240131T120000")]byte
		digits := strconv.AppendUint(text[:0], whole, 10)
		date, _, err := parse.Date(slices.Insert(digits, len("20240131"), 'T'), "")
		if err != nil {
			return 0, errNotTime
		}
		return stampOf(date.Unix(), 0), nil
	case whole < lastSecond:
		micros = whole*1e6 + uint64(math.Round(fraction*1e6))
	case whole < lastSecond*1e3:
		micros = whole*1e3 + uint64(math.Round(fraction*1e3))
	case whole < lastSecond*1e6:
		micros = whole
	default:
		micros = whole / 1e3
	}
	return stampOf(int64(micros/1e6), int64(micros%1e6)), nil
}

// lastSecond is in the year 5138, and as milliseconds in 1973.
const lastSecond = 1e11
