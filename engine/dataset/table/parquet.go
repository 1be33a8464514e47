package table

import (
	"bytes"
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/format"
)

const (
	// smallParquet is the size up to which a file is fetched in one request.
	smallParquet = 1 << 20
	parquetBatch = 16 << 10
	// maxBatchText keeps the offsets in a column within 32 bits.
	maxBatchText = 1 << 30
	readBuffer   = 128 << 10
)

type rowGroup struct {
	parquet.RowGroup
	meta *format.RowGroup
	// first is the number of its first row.
	first int64
}

// readParquet makes a task of each row group. opened is the file from its start.
func (f *fetch) readParquet(ctx context.Context, source *stream, opened io.Reader) error {
	counted := source.at
	if f.file.Size <= smallParquet {
		content := make([]byte, f.file.Size)
		if _, err := io.ReadFull(opened, content); err != nil {
			return f.damaged(source, err)
		}
		f.file, counted = Bytes(f.file.Name, content), f.file.Size
	}
	source.close()
	file, err := f.openParquet(ctx)
	if err != nil {
		return err
	}
	columns, err := f.choose(f.head)
	if err != nil {
		return err
	}
	groups, first := file.RowGroups(), int64(1)
	for i := range groups {
		group := rowGroup{groups[i], &file.Metadata().RowGroups[i], first}
		if first += group.NumRows(); group.NumRows() < 0 || first < 0 || first > lastPlace {
			return f.damaged(source, errors.New("its number of rows is impossible"))
		}
		err := f.submit(ctx, task{orderOf(f.head.Index, group.first), func(b *Batch, visit func() error) error {
			defer f.step.Add((f.file.Size - counted) / int64(len(groups)))
			return f.readGroup(ctx, group, columns, b, visit)
		}})
		if err != nil {
			return err
		}
	}
	return nil
}

func (h *Head) describeParquet(schema *parquet.Schema) {
	for _, path := range schema.Columns() {
		leaf, _ := schema.Lookup(path...)
		h.Names, h.kinds = append(h.Names, columnName(path)), append(h.kinds, decoderFor(leaf).kind)
	}
	h.Form, h.Width = Parquet, len(h.Names)
}

// columnName joins a leaf's path, less the levels that only wrap a list.
func columnName(path []string) string {
	if n := len(path); n > 2 && (path[n-2] == "list" || path[n-2] == "bag") {
		path = path[:n-2]
	}
	return strings.Join(path, ".")
}

func (f *fetch) openParquet(ctx context.Context) (file *parquet.File, err error) {
	source := &stream{ctx: ctx, file: f.file, end: f.file.Size}
	defer source.close()
	err = guarded(func() (err error) {
		var tail [8]byte
		if _, err := source.ReadAt(tail[:], f.file.Size-8); err != nil {
			return err
		}
		if !bytes.HasSuffix(tail[:], []byte(parquetMagic)) || int64(binary.LittleEndian.Uint32(tail[:])) > f.file.Size {
			return errors.New("no Parquet footer")
		}
		file, err = parquet.OpenFile(source, f.file.Size, parquet.SkipMagicBytes(true),
			parquet.SkipPageIndex(true), parquet.SkipBloomFilters(true), parquet.ReadBufferSize(readBuffer))
		if err != nil && strings.Contains(err.Error(), "DecryptionConfig") { // the library has no error value for this
			return f.encrypted()
		} else if err != nil {
			return err
		}
		if slices.ContainsFunc(file.Schema().Columns(), func(path []string) bool { return len(path) > MaxDepth }) {
			return f.invalid("has a column that is nested past the limit of %d levels", MaxDepth)
		}
		f.head.describeParquet(file.Schema())
		return nil
	})
	return file, f.damaged(source, err)
}

// guarded turns a panic into an error, for the decoders trust their input.
func guarded(decode func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("%v", cause)
		}
	}()
	return decode()
}

// readGroup streams the chosen columns of a row group side by side.
func (f *fetch) readGroup(ctx context.Context, group rowGroup, columns []int, b *Batch, visit func() error) error {
	readers := make([]*columnReader, len(columns))
	for i, column := range columns {
		source := &stream{ctx: ctx, file: f.file}
		defer source.close()
		if err := guarded(func() error { readers[i] = newColumnReader(group, column, source); return nil }); err != nil {
			return f.damaged(source, err)
		}
		defer readers[i].close()
	}
	damaged := func(i int, err error) error {
		return f.damaged(readers[i].source, fmt.Errorf("column %s: %w", f.head.Label(columns[i]), err))
	}
	for done := int64(0); done < group.NumRows(); done += int64(b.Rows) {
		b.reset(f.head, group.first+done, len(columns))
		b.Rows = int(min(parquetBatch, group.NumRows()-done))
		for i, reader := range readers {
			if err := guarded(reader.nextPage); err != nil {
				return damaged(i, err)
			}
			// A batch that ends with a page needs no copy of its text.
			if reader.decoder.kind == Text && len(reader.picks) >= parquetBatch/16 {
				b.Rows = min(b.Rows, len(reader.picks))
			}
		}
		for i, reader := range readers {
			if err := guarded(func() error { return reader.read(&b.Columns[i], b.Rows) }); err != nil {
				return damaged(i, err)
			}
		}
		if err := visit(); err != nil {
			return err
		}
	}
	return nil
}

// columnReader decodes one column of one row group.
type columnReader struct {
	source   *stream
	pages    *parquet.FilePages
	decoder  decoder
	present  byte
	repeated bool
	// rows is the size of the row group, and pagesRead counts its data pages so far.
	rows      int64
	pagesRead int
	headers   pageHeaders

	// values holds the dictionary, or else the page's own values.
	values       Column
	isDictionary bool
	// picks holds the place in values of each entry left in the page, or -1 for a null.
	picks, allPicks []int32
	hasNulls        bool
	// repetitions goes with picks in a list: 0 starts a row.
	repetitions []byte
}

func newColumnReader(group rowGroup, column int, source *stream) *columnReader {
	chunk := group.ColumnChunks()[column].(*parquet.FileColumnChunk)
	leaf, _ := group.Schema().Lookup(group.Schema().Columns()[column]...)
	meta := &group.meta.Columns[column].MetaData
	start := cmp.Or(meta.DictionaryPageOffset, meta.DataPageOffset)
	source.end = min(source.file.Size, start+meta.TotalCompressedSize)
	return &columnReader{
		source:   source,
		rows:     group.NumRows(),
		headers:  pageHeaders{source: &stream{ctx: source.ctx, file: source.file, at: start, end: source.end}},
		pages:    chunk.PagesFrom(source),
		decoder:  decoderFor(leaf),
		present:  byte(leaf.MaxDefinitionLevel),
		repeated: leaf.MaxRepetitionLevel > 0,
	}
}

func (r *columnReader) close() {
	_ = r.pages.Close() // nothing was written
	r.headers.source.close()
}

// nextPage decodes pages until one has entries.
func (r *columnReader) nextPage() error {
	for len(r.picks) == 0 {
		page, err := r.pages.ReadPage()
		if r.pagesRead++; err != nil {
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

func (r *columnReader) load(page parquet.Page) {
	data, dictionary := page.Data(), page.Dictionary()
	r.picks = r.allPicks[:0]
	if dictionary == nil {
		r.decoder.decode(page, &r.values)
		for i := range int32(page.NumValues() - page.NumNulls()) {
			r.picks = append(r.picks, i)
		}
	} else {
		if !r.isDictionary {
			r.decoder.decode(dictionary.Page(), &r.values)
		}
		r.picks = append(r.picks, data.Int32()...)
	}
	r.isDictionary = dictionary != nil
	r.hasNulls = page.NumNulls() > 0
	if levels := page.DefinitionLevels(); r.hasNulls {
		next := len(r.picks)
		r.picks = slices.Grow(r.picks, len(levels)-next)[:len(levels)]
		for i, level := range slices.Backward(levels) {
			pick := int32(-1)
			if level == r.present {
				next--
				pick = r.picks[next]
			}
			r.picks[i] = pick
		}
	}
	r.allPicks, r.repetitions = r.picks, slices.Clone(page.RepetitionLevels())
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
			count = min(rows-done, len(r.picks))
			r.gather(column, r.picks[:count], done, rows)
			r.picks = r.picks[count:]
		}
		if done += count; len(column.Data) > maxBatchText {
			return errors.New("its cells are too long")
		}
	}
	column.Data = slices.Grow(column.Data, Slack)
	return nil
}

func (r *columnReader) gather(column *Column, picks []int32, firstRow, rows int) {
	switch column.Kind {
	case Text:
		r.gatherText(column, picks, len(picks) == rows)
		return
	case Real, Single:
		column.Reals = appendPicks(column.Reals, r.values.Reals, picks)
	default:
		column.Ints = appendPicks(column.Ints, r.values.Ints, picks)
	}
	if !r.hasNulls {
		return
	}
	for row, pick := range picks {
		if pick < 0 {
			column.Nulls = append(column.Nulls, int32(firstRow+row))
		}
	}
}

// gatherText lends the batch the values' own text if that holds every cell of it,
// and otherwise copies.
func (r *columnReader) gatherText(column *Column, picks []int32, whole bool) {
	if whole {
		r.values.Data = slices.Grow(r.values.Data, Slack)
		column.Data, column.borrowed = r.values.Data, true
		column.Spans = appendPicks(column.Spans, r.values.Spans, picks)
		return
	}
	for _, pick := range picks {
		start := len(column.Data)
		if pick >= 0 && start <= maxBatchText {
			column.Data = append(column.Data, r.values.Cell(int(pick))...)
		}
		column.endCell(start)
	}
}

func appendPicks[T int64 | float64 | Span](to, values []T, picks []int32) []T {
	to = append(to, make([]T, len(picks))...)
	added := to[len(to)-len(picks):]
	for i, pick := range picks {
		if pick >= 0 {
			added[i] = values[pick]
		}
	}
	return to
}

// readList makes one cell of a row's elements, which may span pages.
func (r *columnReader) readList(column *Column) error {
	start := len(column.Data)
	for more := true; more; more = len(r.picks) > 0 && r.repetitions[0] != 0 {
		if pick := r.picks[0]; pick >= 0 {
			if len(column.Data) > start {
				column.Data = append(column.Data, ListSeparator...)
			}
			column.Data = append(column.Data, r.values.Cell(int(pick))...)
		}
		r.picks, r.repetitions = r.picks[1:], r.repetitions[1:]
		if err := r.nextPage(); err != nil && (!errors.Is(err, io.EOF) || r.source.err != nil) {
			return err
		}
	}
	column.endCell(start)
	return nil
}
