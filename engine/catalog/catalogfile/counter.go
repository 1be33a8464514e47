package catalogfile

import (
	"bytes"
	"sync"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"kindred.dev/kindred/engine/catalog"
	"kindred.dev/kindred/engine/dataset"
	"kindred.dev/kindred/engine/dataset/table"
)

// valueCounter counts how often each item has each text in one column.
type valueCounter struct {
	mutex sync.Mutex
	codes map[string]int32
	texts []string
	// first counts the text that came first for each item, which is mostly its only one.
	first  []textCount
	others map[itemText]uint32
}

type itemText struct{ item, text int32 }

type textCount struct {
	text  int32
	count uint32
}

func newValueCounter() *valueCounter {
	return &valueCounter{codes: map[string]int32{}, others: map[itemText]uint32{}}
}

func (c *valueCounter) grow(items int) {
	c.first = append(c.first, make([]textCount, max(0, items-len(c.first)))...)
}

// count takes the cells of one of a batch's columns. A row's item is -1 if it has none.
func (c *valueCounter) count(batch *table.Batch, slot int, items []int32) error {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	column := &batch.Columns[slot]
	for row, item := range items {
		if item < 0 || column.IsNull(row) {
			continue
		}
		cell := norm.NFC.Bytes(bytes.TrimSpace(column.Cell(row))) // one spelling of é, for filters and search
		code, known := c.codes[string(cell)]
		switch {
		case known:
		case isBlank(string(cell)):
			continue
		case len(cell) > MaxValue:
			batch.Reject(row, slot, errLongValue)
			continue
		case !utf8.Valid(cell):
			return batch.NotUTF8(row, slot, section)
		default:
			code = int32(len(c.texts))
			c.texts = append(c.texts, string(cell))
			c.codes[c.texts[code]] = code
		}
		if int(item) >= len(c.first) {
			c.grow(int(item) + 1)
		}
		if first := &c.first[item]; first.count == 0 || first.text == code {
			*first = textCount{code, first.count + 1}
		} else {
			c.others[itemText{item, code}]++
		}
	}
	return nil
}

// isBlank knows fewer words for nothing than ids have: NA may be a region, and None a title.
func isBlank(cell string) bool {
	return cell == "" || cell == `\N` || cell == "NULL" || cell == "NaN"
}

// agreement tells how far the rows of each item agree in one column.
type agreement struct {
	// items have a value, and repeated of those have several rows.
	items, repeated int
	// Of the repeated items, differing have two texts, or none in half of their rows; split have no text in most of their rows.
	differing, split int
}

// finish leaves each item's commonest text in first. rows counts each item's rows.
func (c *valueCounter) finish(rows []uint32) (a agreement) {
	c.grow(len(rows))
	varies := make([]bool, len(rows))
	for other, count := range c.others {
		varies[other.item] = true
		if best := &c.first[other.item]; count > best.count || count == best.count && c.texts[other.text] < c.texts[best.text] {
			*best = textCount{other.text, count}
		}
	}
	c.codes, c.others = nil, nil
	for item, mode := range c.first {
		if mode.count == 0 {
			continue
		}
		a.items++
		if rows[item] > 1 {
			a.repeated++
		}
		split := 2*mode.count <= rows[item]
		if split {
			a.split++
		}
		if split || varies[item] {
			a.differing++
		}
	}
	return a
}

// field gives each item the values in its commonest text. order lists the items as the catalogue will have them.
func (c *valueCounter) field(column *column, order []int32) (catalog.Field, error) {
	used := make([]bool, len(c.texts))
	for _, mode := range c.first {
		if mode.count > 0 {
			used[mode.text] = true
		}
	}
	// starts holds each text's start in the column's values, and then their end.
	starts, split := make([]int, 1, len(c.texts)+1), column.splitter(column.name)
	for code, text := range c.texts {
		if used[code] {
			column.values = append(column.values, split(text)...)
		}
		starts = append(starts, len(column.values))
	}
	f := catalog.Field{Name: column.name, Offsets: make([]int64, 1, len(order)+1)}
	if column.name != catalog.Title {
		if err := column.settle(); err != nil {
			return f, err
		}
	}
	var codes []uint32
	f.Values, codes = dataset.Rank(column.values)
	// after holds 1 + the last item that had each value.
	after := make([]int, f.Values.Len())
	for item, counted := range order {
		if mode := c.first[counted]; mode.count > 0 {
			for _, code := range codes[starts[mode.text]:starts[mode.text+1]] {
				if after[code] <= item {
					f.Codes, after[code] = append(f.Codes, int32(code)), item+1
				}
			}
		}
		f.Offsets = append(f.Offsets, int64(len(f.Codes)))
	}
	return f, nil
}
