package table

import (
	"cmp"
	"errors"
	"io"
	"slices"

	"github.com/parquet-go/parquet-go"

	"kindred.dev/kindred/engine/parse"
)

// maxBatchText keeps the offsets in a column within 32 bits.
const maxBatchText = 1 << 30

// columnReader decodes one column of one row group.
type columnReader struct {
	source  *stream
	pages   *parquet.FilePages
	decoder decoder
	// maxDefinition is the definition level of an entry that is not null.
	maxDefinition byte
	repeated      bool
	// rows is the size of the row group, and pagesRead counts its data pages so far.
	rows      int64
	pagesRead int
	headers   pageHeaders

	// values holds the dictionary, or else the page's own values.
	values       Column
	isDictionary bool
	// indices holds the place in values of each entry left in the page, or -1 for a null.
	indices, indexBuffer []int32
	hasNulls             bool
	// repetitions holds each entry's repetition level, if the column is a list: 0 starts a row.
	repetitions []byte
}

func newColumnReader(group rowGroup, column int, source *stream) *columnReader {
	chunk := group.ColumnChunks()[column].(*parquet.FileColumnChunk)
	leaf, _ := group.Schema().Lookup(group.Schema().Columns()[column]...)
	meta := &group.meta.Columns[column].MetaData
	start := cmp.Or(meta.DictionaryPageOffset, meta.DataPageOffset)
	source.end = min(source.file.Size, start+meta.TotalCompressedSize)
	return &columnReader{
		source:        source,
		rows:          group.NumRows(),
		headers:       pageHeaders{source: &stream{ctx: source.ctx, file: source.file, at: start, end: source.end}},
		pages:         chunk.PagesFrom(source),
		decoder:       decoderFor(leaf),
		maxDefinition: byte(leaf.MaxDefinitionLevel),
		repeated:      leaf.MaxRepetitionLevel > 0,
	}
}

func (r *columnReader) close() {
	_ = r.pages.Close() // nothing was written
	r.headers.source.close()
}

// nextPage decodes pages until one has entries.
func (r *columnReader) nextPage() error {
	for len(r.indices) == 0 {
		page, err := r.pages.ReadPage()
		if r.pagesRead++; err != nil {
			// The chunk's end and the storage's errors are final. Any other may be a page of nulls; see pageHeaders.
			if errors.Is(err, io.EOF) && errors.Unwrap(err) == nil || r.source.err != nil || !r.loadNulls() {
				return err
			}
			continue
		}
		r.load(page)
		parquet.Release(page)
	}
	return nil
}

// load decodes a page's values and indices. Parquet stores no value for a null, so the
// indices are then spread out by the definition levels, in place and from the back.
func (r *columnReader) load(page parquet.Page) {
	data, dictionary := page.Data(), page.Dictionary()
	r.indices = r.indexBuffer[:0]
	if dictionary == nil {
		r.decoder.decode(page, &r.values)
		for i := range int32(page.NumValues() - page.NumNulls()) {
			r.indices = append(r.indices, i)
		}
	} else {
		if !r.isDictionary {
			r.decoder.decode(dictionary.Page(), &r.values)
		}
		r.indices = append(r.indices, data.Int32()...)
	}
	r.isDictionary = dictionary != nil
	r.hasNulls = page.NumNulls() > 0
	if levels := page.DefinitionLevels(); r.hasNulls {
		next := len(r.indices)
		r.indices = slices.Grow(r.indices, len(levels)-next)[:len(levels)]
		for i, level := range slices.Backward(levels) {
			index := int32(-1)
			if level == r.maxDefinition {
				next--
				index = r.indices[next]
			}
			r.indices[i] = index
		}
	}
	r.indexBuffer, r.repetitions = r.indices, slices.Clone(page.RepetitionLevels())
}

// read fills a column with the next rows.
func (r *columnReader) read(column *Column, rows int) error {
	column.reset(r.decoder.kind)
	for done := 0; done < rows; {
		if err := r.nextPage(); err != nil {
			return err
		}
		count := 1
		if r.repeated {
			if err := r.readList(column); err != nil {
				return err
			}
		} else {
			count = min(rows-done, len(r.indices))
			r.gather(column, r.indices[:count], done, rows)
			r.indices = r.indices[count:]
		}
		if done += count; len(column.Data) > maxBatchText {
			return errors.New("its cells are too long")
		}
	}
	column.Data = slices.Grow(column.Data, Slack)
	return nil
}

func (r *columnReader) gather(column *Column, indices []int32, firstRow, rows int) {
	switch column.Kind {
	case Text:
		r.gatherText(column, indices, len(indices) == rows)
		return
	case Real, Single:
		column.Reals = appendByIndex(column.Reals, r.values.Reals, indices)
	default:
		column.Ints = appendByIndex(column.Ints, r.values.Ints, indices)
	}
	if !r.hasNulls {
		return
	}
	for row, index := range indices {
		if index < 0 {
			column.Nulls = append(column.Nulls, int32(firstRow+row))
		}
	}
}

// gatherText lends the batch the values' own text if that holds every cell of it,
// and otherwise copies.
func (r *columnReader) gatherText(column *Column, indices []int32, whole bool) {
	if whole {
		r.values.Data = slices.Grow(r.values.Data, Slack)
		column.Data, column.borrowed = r.values.Data, true
		column.Spans = appendByIndex(column.Spans, r.values.Spans, indices)
		return
	}
	for _, index := range indices {
		start := len(column.Data)
		if index >= 0 && start <= maxBatchText {
			column.Data = append(column.Data, r.values.Cell(int(index))...)
		}
		column.endCell(start)
	}
}

func appendByIndex[T int64 | float64 | Span](to, values []T, indices []int32) []T {
	to = append(to, make([]T, len(indices))...)
	added := to[len(to)-len(indices):]
	for i, index := range indices {
		if index >= 0 {
			added[i] = values[index]
		}
	}
	return to
}

// readList makes one cell of a row's elements, which may span pages.
func (r *columnReader) readList(column *Column) error {
	start := len(column.Data)
	for more := true; more; more = len(r.indices) > 0 && r.repetitions[0] != 0 {
		if index := r.indices[0]; index >= 0 {
			if len(column.Data) > start {
				column.Data = append(column.Data, parse.ListSeparator...)
			}
			column.Data = append(column.Data, r.values.Cell(int(index))...)
		}
		r.indices, r.repetitions = r.indices[1:], r.repetitions[1:]
		if err := r.nextPage(); err != nil && (!errors.Is(err, io.EOF) || r.source.err != nil) {
			return err
		}
	}
	column.endCell(start)
	return nil
}
