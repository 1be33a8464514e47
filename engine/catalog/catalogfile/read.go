// Package catalogfile reads a catalogue from files.
package catalogfile

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"sync"
	"unicode/utf8"

	"kindred.dev/kindred/engine/catalog"
	"kindred.dev/kindred/engine/dataset"
	"kindred.dev/kindred/engine/dataset/heading"
	"kindred.dev/kindred/engine/dataset/table"
	"kindred.dev/kindred/engine/fault"
	"kindred.dev/kindred/engine/matrix"
	"kindred.dev/kindred/engine/parallel"
)

// MaxValue is the limit on the length of one cell that is kept, in bytes.
const MaxValue = 64 << 10

var errLongValue = fmt.Errorf("is longer than the %d bytes that a value may have; leave its column out with catalog.columns.attributes", MaxValue)

// reader is one call of Read.
type reader struct {
	Options
	items  matrix.IDs
	layout *layout

	mutex    sync.Mutex
	counters []*valueCounter
	listed   []bool
	// stranger is the least id that the data set lacks.
	stranger string
	// late is the least JSON key that came too late to be a column.
	late string
}

// Read describes items from the rows of files, and returns warnings for the user.
// Of an item's repeated rows the commonest value that is not empty wins, and of
// equally common ones the first in byte order.
func Read(ctx context.Context, files []table.File, items matrix.IDs, o Options) (*catalog.Catalog, []string, error) {
	if err := o.Validate(); err != nil {
		return nil, nil, err
	}
	r := &reader{Options: o, items: items, listed: make([]bool, items.Len())}
	scanner := table.Scanner{
		Format: o.format(), Choose: r.choose, NewWorker: func() func(*table.Batch) error { return r.visit },
		Weigh: heading.Weigher(append([]string{o.Columns.Item, o.Columns.Title, "genre", "genres", "category", "brand", "price"}, o.Columns.Attributes...)...),
	}
	if _, err := scanner.Scan(ctx, files); err != nil {
		return nil, nil, err
	}
	warnings, err := r.coverage()
	if err != nil {
		return nil, nil, err
	}
	if r.late != "" && len(o.Columns.Attributes) == 0 {
		warnings = append(warnings, fmt.Sprintf("the catalogue's key %s is not read, since its file's first rows lack it; add every key to the first row (null will do)", table.Quote(r.late)))
	}
	c := &catalog.Catalog{Fields: make([]catalog.Field, len(r.counters))}
	err = parallel.Each(ctx, len(c.Fields), 1, func() func(int) {
		return func(i int) {
			name := r.layout.names[i]
			c.Fields[i] = r.counters[i].field(name, o.splitter(name))
		}
	})
	return c, warnings, err
}

func (r *reader) choose(head *table.Head) (columns []int, err error) {
	if r.layout != nil {
		return r.layout.follow(head)
	}
	first, err := findLayout(head, r.Columns)
	if err != nil {
		return nil, err
	}
	r.layout = first
	for range first.names {
		r.counters = append(r.counters, newValueCounter(r.items.Len()))
	}
	return first.columns, nil
}

func (r *reader) visit(b *table.Batch) error {
	ids := b.Columns[0].Strings(b.Rows)
	items, stranger := make([]int32, b.Rows), ""
	for row, id := range ids {
		if !utf8.ValidString(id) {
			return b.NotUTF8(row, 0, section)
		}
		item, found := r.items.Lookup(id)
		if items[row] = item; !found {
			items[row], stranger = -1, least(stranger, id)
		}
	}
	r.mutex.Lock()
	r.stranger = least(r.stranger, stranger)
	for _, key := range b.Late {
		r.late = least(r.late, key.Name)
	}
	for _, item := range items {
		if item >= 0 {
			r.listed[item] = true
		}
	}
	r.mutex.Unlock()
	for i, counter := range r.counters {
		if err := counter.count(b, i+1, items); err != nil {
			return err
		}
	}
	return nil
}

// least returns the first in byte order of two texts, but never an empty one for another.
func least(a, b string) string {
	if a == "" || b != "" && b < a {
		return b
	}
	return a
}

// coverage tells of the items that have no row, and refuses a catalogue of other items.
func (r *reader) coverage() ([]string, error) {
	var missing []string
	for item, listed := range r.listed {
		if !listed {
			missing = append(missing, r.items.At(int32(item)))
		}
	}
	switch {
	case r.layout == nil || len(missing) == len(r.listed) && r.stranger == "":
		return nil, fault.New(fault.InvalidData, "the catalogue is empty; check catalog.uri")
	case len(missing) == 0:
		return r.layout.notes, nil
	case len(missing) == len(r.listed):
		head := r.layout.head
		return nil, fault.New(fault.InvalidData, "%s: column %s has ids such as %s, and none of the data set's, such as %s; choose the column of ids with catalog.columns.item",
			head.File, head.Labels(r.layout.columns[0]), table.Quote(r.stranger), table.Quote(missing[0]))
	}
	const shown = 3
	warning := fmt.Sprintf("the catalogue lacks %s of the data set, such as %s", dataset.Count(len(missing), "item"), table.QuoteAll(missing[:min(shown, len(missing))]))
	return append(r.layout.notes, warning), nil
}

// splitter returns what appends the values in a field's cell.
func (o Options) splitter(field string) func(values []string, cell string) []string {
	separator := cmp.Or(o.Separator, "|")
	return func(values []string, cell string) []string {
		if field == catalog.Title {
			return append(values, strings.ReplaceAll(cell, table.ListSeparator, ", "))
		}
		if separator != dataset.None {
			cell = strings.ReplaceAll(cell, separator, table.ListSeparator)
		}
		for value := range strings.SplitSeq(cell, table.ListSeparator) {
			if value = strings.TrimSpace(value); value != "" {
				values = append(values, value)
			}
		}
		return values
	}
}
