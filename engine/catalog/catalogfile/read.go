// Package catalogfile reads a catalogue from files.
package catalogfile

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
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

// reader is one pass over the files.
type reader struct {
	Options
	items    matrix.IDs
	layout   *layout
	counters []*valueCounter

	mutex sync.Mutex
	added newItems
	// rows counts each item's rows.
	rows []uint32
	// unknown is the least id that the data set lacks.
	unknown string
	// lateKeys holds the JSON keys that came too late to be columns.
	lateKeys map[string]bool
}

// ReadAll describes items from the rows of files, and returns warnings for the user. It returns the
// data set's items together with the catalogue's others, but for those in exclude, and the catalogue
// has their indices. Of an item's repeated rows the commonest value that is not empty wins, and of
// equally common ones the first in byte order.
func ReadAll(ctx context.Context, files []table.File, items matrix.IDs, exclude []string, o Options) (all matrix.IDs, c *catalog.Catalog, warnings []string, err error) {
	r := &reader{Options: o, items: items, added: newItems{excluded: matrix.NewIDs(exclude...)}}
	if err = r.Validate(); err == nil {
		err = r.scan(ctx, files, nil)
	}
	// JSON rows leave out what they lack, so a rare attribute may first occur anywhere.
	if err == nil && len(r.lateKeys) > 0 {
		err = r.scan(ctx, files, slices.Sorted(maps.Keys(r.lateKeys)))
	}
	if err == nil {
		warnings, err = r.coverage()
	}
	if err != nil {
		return all, nil, nil, err
	}
	all, order := r.added.union()
	c, more, err := r.catalog(ctx, order)
	return all, c, append(warnings, more...), err
}

func (r *reader) scan(ctx context.Context, files []table.File, keys []string) error {
	r.layout, r.counters, r.rows, r.lateKeys = nil, nil, make([]uint32, r.items.Len()), map[string]bool{}
	r.added = newItems{known: r.items, excluded: r.added.excluded, index: map[string]int32{}}
	given := r.Columns
	scanner := table.Scanner{
		Format: r.format(), Keys: keys, OneColumn: true, Choose: r.choose, NewWorker: func() func(*table.Batch) error { return r.visit },
		Weigh: heading.Weigher(append([]string{given.Item, given.Title, "genre", "genres", "category", "brand", "price"}, given.Attributes...)...),
	}
	_, err := scanner.Scan(ctx, files)
	return err
}

// catalog makes a field of each column that is a fact of the item.
func (r *reader) catalog(ctx context.Context, order []int32) (c *catalog.Catalog, warnings []string, err error) {
	names, orders := r.layout.names, r.isOrders()
	fields, kept, errs := make([]catalog.Field, len(names)), make([]*column, len(names)), make([]error, len(names))
	err = parallel.Each(ctx, len(names), 1, func() func(int) {
		return func(i int) {
			if r.isFact(names[i], r.counters[i].finish(r.rows), orders) {
				kept[i] = &column{Options: r.Options, head: r.layout.head, name: names[i]}
				fields[i], errs[i] = r.counters[i].field(kept[i], order)
			}
		}
	})
	c = &catalog.Catalog{}
	var unused, personal []string
	for i, column := range kept {
		switch label := r.layout.head.Label(r.layout.columns[i+1]); {
		case column == nil:
			unused = append(unused, label)
		case len(r.Columns.Attributes) == 0 && names[i] != catalog.Title && column.holdsEmails():
			personal = append(personal, label)
		default:
			c.Fields, warnings = append(c.Fields, fields[i]), append(warnings, column.warnings...)
		}
	}
	warnings = append(warnings, unusedWarning(personal, "may be personal data")...)
	return c, append(warnings, unusedWarning(unused, "may describe single rows rather than items")...), cmp.Or(err, cmp.Or(errs...))
}

func (r *reader) choose(head *table.Head) (columns []int, err error) {
	if r.layout != nil {
		if head.Form == table.JSONLines && r.layout.head.Form == table.JSONLines {
			for _, name := range head.Names[r.layout.head.Stored:head.Stored] {
				r.addLateKey(name)
			}
		}
		return r.layout.follow(head, r.Columns)
	}
	first, err := findLayout(head, r.Columns)
	if err != nil {
		return nil, err
	}
	r.layout = first
	for range first.names {
		r.counters = append(r.counters, newValueCounter())
	}
	return first.columns, nil
}

func (r *reader) addLateKey(name string) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if len(r.lateKeys) < table.MaxColumns {
		r.lateKeys[name] = true
	}
}

func (r *reader) visit(b *table.Batch) error {
	ids := b.Columns[0].Strings(b.Rows)
	items := make([]int32, b.Rows)
	for row, id := range ids {
		if !utf8.ValidString(id) {
			return b.NotUTF8(row, 0, section)
		}
		item, found := r.items.Lookup(id)
		if items[row] = item; !found {
			items[row] = -1
		}
	}
	r.countRows(ids, items)
	for _, key := range b.Late {
		r.addLateKey(key.Name)
	}
	for i, counter := range r.counters {
		if err := counter.count(b, i+1, items); err != nil {
			return err
		}
	}
	return nil
}

// countRows also fills in the new items, where those are kept.
func (r *reader) countRows(ids []string, items []int32) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	for row, id := range ids {
		if items[row] < 0 {
			r.unknown, items[row] = least(r.unknown, id), r.added.add(id)
		}
		if int(items[row]) == len(r.rows) {
			r.rows = append(r.rows, 0)
		}
		if items[row] >= 0 {
			r.rows[items[row]]++
		}
	}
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
	for item, rows := range r.rows {
		if rows == 0 {
			missing = append(missing, r.items.At(int32(item)))
		}
	}
	switch {
	case r.layout == nil || len(missing) == r.items.Len() && r.unknown == "":
		return nil, fault.New(fault.InvalidData, "the catalogue is empty; check catalog.uri")
	case len(missing) == 0:
		return r.layout.notes, nil
	case len(missing) == r.items.Len():
		head := r.layout.head
		return nil, fault.New(fault.InvalidData, "%s: column %s has ids such as %s, and none of the data set's, such as %s; choose the column of ids with catalog.columns.item",
			head.File, head.Labels(r.layout.columns[0]), table.Quote(r.unknown), table.Quote(missing[0]))
	}
	const shown = 3
	warning := fmt.Sprintf("the catalogue lacks %s of the data set, such as %s", dataset.Count(len(missing), "item"), table.QuoteAll(missing[:min(shown, len(missing))]))
	return append(r.layout.notes, warning), nil
}
