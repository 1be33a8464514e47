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
	first  []tally
	others map[vote]uint32
}

type vote struct{ item, text int32 }

type tally struct {
	text  int32
	count uint32
}

func newValueCounter(items int) *valueCounter {
	return &valueCounter{codes: map[string]int32{}, first: make([]tally, items), others: map[vote]uint32{}}
}

// count takes the cells of one of a batch's columns. A row's item is -1 if it has none.
func (b *valueCounter) count(batch *table.Batch, slot int, items []int32) error {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	column := &batch.Columns[slot]
	for row, item := range items {
		if item < 0 || column.IsNull(row) {
			continue
		}
		cell := norm.NFC.Bytes(bytes.TrimSpace(column.Cell(row))) // one spelling of é, for filters and search
		code, known := b.codes[string(cell)]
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
			code = int32(len(b.texts))
			b.texts = append(b.texts, string(cell))
			b.codes[b.texts[code]] = code
		}
		if first := &b.first[item]; first.count == 0 || first.text == code {
			*first = tally{code, first.count + 1}
		} else {
			b.others[vote{item, code}]++
		}
	}
	return nil
}

// isBlank knows fewer words for nothing than ids have: NA may be a region, and None a title.
func isBlank(cell string) bool {
	return cell == "" || cell == `\N` || cell == "NULL" || cell == "NaN"
}

// winners leaves each item's commonest text in first.
func (b *valueCounter) winners() []tally {
	for v, count := range b.others {
		if best := &b.first[v.item]; count > best.count || count == best.count && b.texts[v.text] < b.texts[best.text] {
			*best = tally{v.text, count}
		}
	}
	return b.first
}

// field gives each item the values in its winning text, and uses up the counter.
func (b *valueCounter) field(name string, split func(values []string, cell string) []string) catalog.Field {
	winners, won := b.winners(), make([]bool, len(b.texts))
	b.codes, b.others = nil, nil
	for _, winner := range winners {
		if winner.count > 0 {
			won[winner.text] = true
		}
	}
	// starts holds each text's start in values, and then their end.
	values, starts := make([]string, 0, len(b.texts)), make([]int, 1, len(b.texts)+1)
	for code, text := range b.texts {
		if won[code] {
			values = split(values, text)
		}
		starts = append(starts, len(values))
	}
	f := catalog.Field{Name: name, Offsets: make([]int64, 1, len(winners)+1)}
	var codes []uint32
	f.Values, codes = dataset.Rank(values)
	// after holds 1 + the last item that had each value.
	after := make([]int, f.Values.Len())
	for item, winner := range winners {
		if winner.count > 0 {
			for _, code := range codes[starts[winner.text]:starts[winner.text+1]] {
				if after[code] <= item {
					f.Codes, after[code] = append(f.Codes, int32(code)), item+1
				}
			}
		}
		f.Offsets = append(f.Offsets, int64(len(f.Codes)))
	}
	return f
}
