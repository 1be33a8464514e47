package revision

import (
	"math"
	"slices"

	"kindred.dev/kindred/engine/catalog"
	"kindred.dev/kindred/engine/events"
	"kindred.dev/kindred/engine/matrix"
)

// Each part's encoding stands beside its decoding, which checks all that the
// engine assumes when it indexes the arrays.

func idArrays(ids matrix.IDs) [][]byte { return [][]byte{bytesOf(ids.Offsets), ids.Text} }

func (d *decoder) ids() matrix.IDs {
	ids := matrix.IDs{Offsets: next[int64](d), Text: next[byte](d)}
	if len(ids.Offsets) == 0 || !d.offsets(ids.Offsets, ids.Len(), len(ids.Text)) {
		return matrix.IDs{}
	}
	for i := int32(1); int(i) < ids.Len() && d.err == nil; i++ {
		d.require(ids.At(i-1) < ids.At(i), "has ids out of order")
	}
	return ids
}

func (d *decoder) countedIDs(count int) matrix.IDs {
	ids := d.ids()
	d.require(ids.Len() == count, "has another number of ids than the manifest")
	return ids
}

func sparseArrays(m *matrix.CSR) [][]byte {
	return [][]byte{bytesOf(m.Offsets), bytesOf(m.Index), bytesOf(m.Values)}
}

func (d *decoder) sparse(height, width int) *matrix.CSR {
	m := &matrix.CSR{Width: width, Offsets: next[int64](d), Index: next[int32](d), Values: next[float32](d)}
	d.offsets(m.Offsets, height, len(m.Index))
	d.numbers(m.Values, len(m.Index))
	return m
}

func (d *decoder) interactions(height, width, entries int) *matrix.CSR {
	m := d.sparse(height, width)
	d.require(m.Entries() == entries, "has another number of interactions than the manifest")
	for i := int32(0); int(i) < height && d.err == nil; i++ {
		d.require(ascending(m.Row(i).Index, width), "has a row out of order or out of range")
	}
	return m
}

func (d *decoder) seen(users, items int) *matrix.Sets {
	s := &matrix.Sets{Offsets: next[int64](d), Index: next[int32](d)}
	d.offsets(s.Offsets, users, len(s.Index))
	for user := int32(0); int(user) < users && d.err == nil; user++ {
		d.require(ascending(s.Row(user), items), "has a row out of order or out of range")
	}
	return s
}

func logArrays(l *events.Log) [][]byte {
	if l.Ends != nil {
		l = l.Compact()
	}
	return [][]byte{bytesOf(l.Offsets), bytesOf(l.Items), bytesOf(l.Values), bytesOf(l.Times), l.Kinds}
}

func (d *decoder) log(users, items, kinds int) *events.Log {
	l := &events.Log{Offsets: next[int64](d), Items: next[int32](d), Values: next[float32](d), Times: next[int64](d), Kinds: next[byte](d)}
	n := len(l.Items)
	d.offsets(l.Offsets, users, n)
	d.indices(l.Items, items)
	if l.Values != nil {
		d.numbers(l.Values, n)
	}
	d.require(l.Times == nil || len(l.Times) == n, "has too many or too few times")
	d.require(l.Kinds == nil || len(l.Kinds) == n && int(slices.Max(l.Kinds)) < kinds, "has kinds of event that do not fit")
	for user := int32(0); int(user) < users && d.err == nil; user++ {
		times := l.History(user).Times
		d.require(len(times) == 0 || times[0] >= 0 && slices.IsSorted(times), "has events out of order")
	}
	return l
}

func ascending(index []int32, width int) bool {
	last := int32(-1)
	for _, column := range index {
		if column <= last {
			return false
		}
		last = column
	}
	return int(last) < width
}

func (d *decoder) table(rows int) *matrix.CSR {
	table := d.sparse(rows, rows)
	d.indices(table.Index, rows)
	return table
}

func catalogArrays(c *catalog.Catalog) (arrays [][]byte) {
	for _, field := range c.Fields {
		arrays = slices.Concat(arrays, [][]byte{[]byte(field.Name)}, idArrays(field.Values), [][]byte{bytesOf(field.Offsets), bytesOf(field.Codes)})
	}
	return arrays
}

func (d *decoder) catalog(items int) *catalog.Catalog {
	c := &catalog.Catalog{}
	for len(d.arrays) > 0 && d.err == nil {
		field := catalog.Field{Name: string(next[byte](d)), Values: d.ids(), Offsets: next[int64](d), Codes: next[int32](d)}
		d.offsets(field.Offsets, items, len(field.Codes))
		d.indices(field.Codes, field.Values.Len())
		c.Fields = append(c.Fields, field)
	}
	return c
}

func (d *decoder) offsets(offsets []int64, rows, entries int) bool {
	return d.require(rows >= 0 && rows < math.MaxInt32 && len(offsets) == rows+1 &&
		offsets[0] == 0 && offsets[rows] == int64(entries) && slices.IsSorted(offsets), "has offsets that do not fit")
}

func (d *decoder) indices(indices []int32, limit int) {
	d.require(len(indices) == 0 || slices.Min(indices) >= 0 && int(slices.Max(indices)) < limit, "has an index out of range")
}

func (d *decoder) numbers(values []float32, count int) []float32 {
	// Adding one to an exponent of all ones, as in NaN and Inf, carries into the top bit.
	var carries uint32
	for _, value := range values {
		carries |= math.Float32bits(value)&0x7f800000 + 0x00800000
	}
	d.require(len(values) == count, "has too many or too few values")
	d.require(carries>>31 == 0, "has a value that is not a finite number")
	return values
}
