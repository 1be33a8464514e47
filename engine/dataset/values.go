package dataset

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"

	"kindred.dev/kindred/engine/dataset/table"
	"kindred.dev/kindred/engine/parse"
)

var (
	errNoValue   = errors.New("is empty, where a number is expected")
	errHugeValue = fmt.Errorf("is beyond ±%g, the limit of a value; if the column holds times, set dataset.columns.time to it", maxValue)
)

// valueMemo remembers short cells that were good, since most data has few values.
type valueMemo [1 << memoBits]struct {
	key  uint64
	cell uint32
	hint parse.Hint
}

const memoBits = 10

// cellOf is how a value is held in a block. Adding 0 turns -0 into 0.
func cellOf(value float64) uint64 { return uint64(math.Float32bits(float32(value) + 0)) }

func valueOf(cell uint64) float32 { return math.Float32frombits(uint32(cell)) }

// readValues fills in the values as the file has them.
func (w *worker) readValues() {
	cells := w.cells[valueRole]
	if w.slots[valueRole] < 0 {
		for row := range cells {
			cells[row] = cellOf(1)
		}
		return
	}
	column := &w.batch.Columns[w.slots[valueRole]]
	for _, row := range column.Nulls {
		w.noValue(int(row))
	}
	switch column.Kind {
	case table.Text:
		w.readTextValues(column, cells)
	case table.Integer, table.Instant:
		for row, number := range column.Ints {
			cells[row] = w.checkValue(row, float64(number))
		}
	default:
		for row, number := range column.Reals {
			cells[row] = w.checkValue(row, number)
		}
	}
	for _, row := range column.Nulls {
		cells[row] = cellOf(1)
	}
}

func (w *worker) readTextValues(column *table.Column, cells []uint64) {
	data := column.Data
	for row, span := range column.Spans {
		key := shortKey(binary.LittleEndian.Uint64(data[span.Start:span.Start+8]), span)
		memo := &w.memo[key*0x9e3779b97f4a7c15>>(64-memoBits)]
		if memo.key == key && key != 0 {
			cells[row] = uint64(memo.cell)
			w.hints[memo.hint]++
			continue
		}
		if w.dropped[row] {
			continue
		}
		value, hint, err := parse.Number(data[span.Start:span.End], w.options.Decimal)
		switch {
		case span.Start == span.End:
			w.noValue(row)
			cells[row] = cellOf(1)
		case err != nil:
			w.reject(row, valueRole, w.explainNumber(err))
		default:
			w.noteHint(hint, row, valueRole)
			w.hints[hint]++
			if cells[row] = w.checkValue(row, value); !w.dropped[row] {
				memo.key, memo.cell, memo.hint = key, uint32(cells[row]), hint
			}
		}
	}
}

func (w *worker) explainNumber(err error) error {
	switch {
	case w.options.Decimal != "":
		return fmt.Errorf("%w with a decimal %s (dataset.decimal)", err, w.options.Decimal)
	case w.batch.Head.Names == nil:
		return fmt.Errorf("%w; if the row is a header, set dataset.header to true, and if the column holds something else, set dataset.columns", err)
	}
	return err
}

// noValue lets a weighted event, such as a view beside purchases, go without a quantity.
func (w *worker) noValue(row int) {
	if len(w.options.EventWeights) == 0 {
		w.reject(row, valueRole, errNoValue)
	}
}

func (w *worker) checkValue(row int, value float64) uint64 {
	if single := float32(value); !(single >= w.lowest && single <= w.highest) {
		w.rejectValue(row, value)
	}
	return cellOf(value)
}

func (w *worker) rejectValue(row int, value float64) {
	if math.IsNaN(value) || math.IsInf(value, 0) {
		w.reject(row, valueRole, parse.ErrNotNumber)
	} else {
		w.reject(row, valueRole, w.cause)
	}
}
