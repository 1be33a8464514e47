package export

import (
	"cmp"
	"io"
	"slices"

	"github.com/parquet-go/parquet-go"
)

const (
	// rowGroup bounds the memory of a Parquet writer, which holds one group at a time.
	rowGroup = 1 << 20
	// rowsPerWrite spreads the cost of a call to the writer.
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
	writer := parquet.NewWriter(w, schemaOf(columns), parquet.Compression(&parquet.Snappy), parquet.MaxRowsPerRowGroup(rowGroup))
	batch := make([]parquet.Row, 0, rowsPerWrite)
	flush := func() error {
		_, err := writer.WriteRows(batch)
		batch = batch[:0]
		return err
	}
	err := each(func(r *row) error {
		last := len(batch)
		batch = batch[:last+1]
		if batch[last] = appendValues(batch[last][:0], columns, r); len(batch) == cap(batch) {
			return flush()
		}
		return nil
	})
	if err != nil {
		return err
	}
	return cmp.Or(flush(), writer.Close())
}

// appendValues appends a row's values, each with its repetition level, definition level and column.
func appendValues(values parquet.Row, columns []column, r *row) parquet.Row {
	values = slices.Grow(values, len(columns))
	for i := range columns {
		switch c := &columns[i]; c.holds {
		case textCell:
			values = append(values, textValue(c.text(r)).Level(0, 0, i))
		case scoreCell:
			values = append(values, parquet.FloatValue(r.Score).Level(0, 0, i))
		case rankCell:
			values = append(values, parquet.Int32Value(r.rank).Level(0, 0, i))
		case listCell:
			codes := c.field.Of(r.Index)
			if len(codes) == 0 {
				values = append(values, parquet.NullValue().Level(0, 0, i))
			}
			for at, code := range codes {
				values = append(values, textValue(c.field.Values.At(code)).Level(min(at, 1), 1, i))
			}
		}
	}
	return values
}

func textValue(text string) parquet.Value { return parquet.ByteArrayValue([]byte(text)) }
