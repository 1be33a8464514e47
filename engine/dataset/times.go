package dataset

import (
	"bytes"
	"encoding/binary"
	"errors"
	"math"
	"time"

	"kindred.dev/kindred/engine/dataset/table"
	"kindred.dev/kindred/engine/parse"
)

// A stamp is a time: Unix seconds << stampBits | microseconds, so that whole
// seconds pack well. The stamp 0 is no time, as are the dates before 1970 and
// after 3000 that databases write for none.
const stampBits = 20

const (
	// firstLikelySecond is in 1973. Smaller numbers are seldom Unix times.
	firstLikelySecond = 1e8
	year3000          = 32_503_680_000
)

func stampOf(seconds, micros int64) uint64 {
	if seconds < 0 || micros < 0 || seconds >= year3000 {
		return 0
	}
	return uint64(seconds)<<stampBits | uint64(micros)
}

func timeOf(stamp uint64) time.Time {
	if stamp == 0 {
		return time.Time{}
	}
	return time.Unix(int64(stamp>>stampBits), int64(stamp&(1<<stampBits-1))*1000).UTC()
}

var errNotTime = errors.New("is not a time such as 1700000000 or 2024-01-31 12:00; check dataset.dateOrder, or set dataset.columns.time to another column or to none")

// extent is the range of some numbers above 0. Its zero value has none.
type extent struct{ lo, hi uint64 }

func (e *extent) add(other extent) {
	e.lo, e.hi = min(e.lo-1, other.lo-1)+1, max(e.hi, other.hi)
}

func (e extent) within(other extent) bool { return e.lo >= other.lo && e.hi <= other.hi }

// readTimes fills in the stamps.
func (w *worker) readTimes() {
	column, stamps := &w.batch.Columns[w.slots[timeRole]], w.cells[timeRole]
	if w.batch.Unterminated {
		w.checkLastTime(column)
	}
	if w.slots[clockRole] >= 0 {
		column = w.withClock(column, &w.batch.Columns[w.slots[clockRole]])
	}
	switch column.Kind {
	case table.Text:
		w.readTextTimes(column, stamps)
	case table.Instant:
		for row, micros := range column.Ints {
			stamps[row] = stampOf(micros/1e6, micros%1e6)
		}
	case table.Integer:
		for row, number := range column.Ints {
			stamps[row] = w.wholeTime(row, uint64(max(0, number)))
		}
	default:
		for row, number := range column.Reals {
			stamps[row] = w.realTime(row, number)
		}
	}
	if w.options.Window != "" || w.options.HalfLife != "" {
		for row, stamp := range stamps {
			if stamp == 0 && !w.dropped[row] {
				w.firstUndated.note(w.batch, row, w.slots[timeRole])
			}
		}
	}
}

var errCutTime = errors.New("is shorter than the times above it and ends the file, which seems to be cut short; export it again, or end the line if it is whole")

// checkLastTime rejects a last line that stops in the middle of its time.
func (w *worker) checkLastTime(column *table.Column) {
	last := w.batch.Rows - 1
	if last < 1 || column.Kind != table.Text || len(bytes.TrimSpace(column.Data[column.Spans[last].End:])) > 0 {
		return
	}
	cell, above := column.Cell(last), column.Cell(last-1)
	if len(cell) == 0 || len(above) < len("20240131") || view(cell) == "0" {
		return
	}
	for row := range last {
		if length := len(column.Cell(row)); length > 1 && length <= len(cell) {
			return
		}
	}
	for i, c := range cell {
		if i >= len(above) || c != above[i] && max(c-'0', above[i]-'0') > 9 {
			return // it has another shape
		}
	}
	w.reject(last, timeRole, errCutTime)
}

// withClock joins each date and its time of day.
func (w *worker) withClock(dates, clocks *table.Column) *table.Column {
	joined := &w.joined
	joined.Data, joined.Spans = joined.Data[:0], joined.Spans[:0]
	for row := range w.batch.Rows {
		start := len(joined.Data)
		if date := dates.Cell(row); !dates.IsNull(row) && !parse.IsNull(view(date)) {
			joined.Data = append(joined.Data, bytes.TrimSuffix(date, []byte(" 00:00:00"))...)
			joined.Data = append(append(joined.Data, ' '), clocks.Cell(row)...)
		}
		joined.Spans = append(joined.Spans, table.Span{Start: uint32(start), End: uint32(len(joined.Data))})
	}
	return joined
}

func (w *worker) readTextTimes(column *table.Column, stamps []uint64) {
	if w.numbering == unixTime && readSeconds(column, stamps) {
		w.numberings[unixTime] += int64(len(stamps))
		return
	}
	var last []byte // the rows of one order share a time
	var lastStamp uint64
	var lastHint parse.Hint
	for row, span := range column.Spans {
		cell := column.Data[span.Start:span.End]
		if number, whole := parseDigits(cell); whole {
			stamps[row] = w.wholeTime(row, number)
			continue
		}
		if !bytes.Equal(cell, last) {
			last = cell
			if lastStamp, lastHint = w.textTime(row, cell); w.dropped[row] {
				last, lastStamp = nil, 0
			}
		}
		w.hints[lastHint]++
		stamps[row] = lastStamp
	}
}

// readSeconds is a shortcut for a column in which each cell has nine or ten digits.
func readSeconds(column *table.Column, stamps []uint64) bool {
	data := column.Data
	for row, span := range column.Spans[:len(stamps)] {
		extra := span.End - span.Start - 9
		if extra > 1 {
			return false
		}
		first, second := uint64(data[span.Start]-'0'), uint64(data[span.End-9]-'0')
		rest, ok := eightDigits(binary.LittleEndian.Uint64(data[span.End-8 : span.End]))
		if !ok || max(first, second) > 9 {
			return false
		}
		stamps[row] = (uint64(extra)*first*1e9 + second*1e8 + rest) << stampBits
	}
	return true
}

func eightDigits(word uint64) (number uint64, ok bool) {
	word ^= 0x3030303030303030
	number = word * (10<<8 + 1) >> 8 & 0x00ff00ff00ff00ff
	number = number * (100<<16 + 1) >> 16 & 0x0000ffff0000ffff
	return number * (10000<<32 + 1) >> 32, (word+0x7676767676767676|word)&0x8080808080808080 == 0
}

// parseDigits reads up to 19 digits.
func parseDigits(cell []byte) (number uint64, ok bool) {
	if len(cell) == 0 || len(cell) > 19 {
		return 0, false
	}
	if len(cell) >= 8 {
		if number, ok = eightDigits(binary.LittleEndian.Uint64(cell)); !ok {
			return 0, false
		}
		cell = cell[8:]
	}
	for _, c := range cell {
		if c-'0' > 9 {
			return 0, false
		}
		number = 10*number + uint64(c-'0')
	}
	return number, true
}

func (w *worker) wholeTime(row int, number uint64) uint64 {
	if number == 0 {
		return 0
	}
	w.numberings[numberingOf(number)]++
	if w.numbering == unixTime && number < year3000 {
		return number << stampBits
	}
	return w.checkTime(row)(w.numbering.stamp(number, 0))
}

func (w *worker) realTime(row int, number float64) uint64 {
	if !(number > 0) {
		return 0
	}
	if number >= math.MaxInt64 {
		return w.checkTime(row)(0, errNotTime)
	}
	whole, fraction := math.Modf(number)
	w.numberings[numberingOf(uint64(whole))]++
	return w.checkTime(row)(w.numbering.stamp(uint64(whole), fraction))
}

var errRoundedTime = errors.New("is a time that has lost its last digits; export the column as text, or set dataset.columns.time to none")

func (w *worker) textTime(row int, cell []byte) (uint64, parse.Hint) {
	date, hint, err := parse.Date(cell, w.options.DateOrder)
	if err == nil {
		w.noteHint(hint, row, timeRole)
		return stampOf(date.Unix(), int64(date.Nanosecond()/1000)), hint
	}
	const shortestExact = len("1.7000001E+09")
	switch number, _, err := parse.Number(cell, ""); {
	case parse.IsNull(view(cell)):
	case len(cell) < shortestExact && bytes.Contains(cell, []byte("E+")):
		w.reject(row, timeRole, errRoundedTime)
	case err == nil:
		return w.realTime(row, number), parse.NoHint
	default:
		w.reject(row, timeRole, errNotTime)
	}
	return 0, parse.NoHint
}

func (w *worker) checkTime(row int) func(uint64, error) uint64 {
	return func(stamp uint64, err error) uint64 {
		if err != nil {
			w.reject(row, timeRole, err)
		}
		return stamp
	}
}
