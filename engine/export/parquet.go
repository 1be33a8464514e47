package export

import (
	"cmp"
	"io"
	"unsafe"

	"github.com/parquet-go/parquet-go"
)

const (
	// rowGroup bounds the memory of a Parquet writer, which holds one group at a time.
	rowGroup = 1 << 20
	// rowsPerWrite spreads the cost of a call to the writer. It divides rowGroup.
	rowsPerWrite = 1024
)

// orderedGroup keeps its fields in a given order, where a parquet.Group sorts them by name.
type orderedGroup struct {
	parquet.Group
	fields []parquet.Field
}

func (g orderedGroup) Fields() []parquet.Field { return g.fields }

func schemaOf(columns []column) *parquet.Schema {
	text := parquet.Encoded(parquet.String(), &parquet.RLEDictionary)
	nodes := [...]parquet.Node{textCell: text, scoreCell: parquet.Leaf(parquet.FloatType), rankCell: parquet.Int(32), listCell: parquet.List(text)}
	root := orderedGroup{Group: parquet.Group{}}
	for _, c := range columns {
		root.Group[c.name] = nodes[c.holds]
		root.fields = append(root.fields, parquet.Group{c.name: nodes[c.holds]}.Fields()...)
	}
	return parquet.NewSchema("export", root)
}

func encodeParquet(w io.Writer, columns []column, each rowSource) error {
	writer := parquet.NewWriter(w, schemaOf(columns), parquet.Compression(&parquet.Snappy))
	batch, values, rows := make([]row, 0, rowsPerWrite), []parquet.Value(nil), 0
	flush := func() error {
		for i, out := range writer.ColumnWriters() {
			values = values[:0]
			for at := range batch {
				values = columns[i].appendValues(values, i, &batch[at])
			}
			if _, err := out.WriteRowValues(values); err != nil {
				return err
			}
		}
		if rows, batch = rows+len(batch), batch[:0]; rows%rowGroup == 0 {
			return writer.Flush()
		}
		return nil
	}
	err := each(func(r *row) error {
		if batch = append(batch, *r); len(batch) == cap(batch) {
			return flush()
		}
		return nil
	})
	if err != nil {
		return err
	}
	return cmp.Or(flush(), writer.Close())
}

// appendValues appends a row's values in column i, each with its repetition and definition level.
func (c *column) appendValues(values []parquet.Value, i int, r *row) []parquet.Value {
	switch c.holds {
	case textCell:
		return append(values, textValue(c.text(r)).Level(0, 0, i))
	case scoreCell:
		return append(values, parquet.FloatValue(r.Score).Level(0, 0, i))
	case rankCell:
		return append(values, parquet.Int32Value(r.rank).Level(0, 0, i))
	}
	codes := c.field.Of(r.Index)
	if len(codes) == 0 {
		return append(values, parquet.NullValue().Level(0, 0, i))
	}
	for at, code := range codes {
		values = append(values, textValue(c.field.Values.At(code)).Level(min(at, 1), 1, i))
	}
	return values
}

// textValue shares the text's bytes, which the writer only reads.
func textValue(text string) parquet.Value {
	return parquet.ByteArrayValue(unsafe.Slice(unsafe.StringData(text), len(text)))
}
