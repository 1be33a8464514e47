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
	// parquetBatch is the most rows in a batch.
	parquetBatch = 16 << 10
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
	counted := source.at // the bytes that the progress step has been told of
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
	var unread error
	samples := map[int][]string{}
	f.head.firstRows = func(column int) []string {
		if samples[column] == nil && unread == nil {
			samples[column], unread = f.sampleColumn(ctx, file, column)
		}
		return samples[column]
	}
	columns, err := f.choose(f.head)
	if err = cmp.Or(unread, err); err != nil {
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
			return f.readGroup(ctx, group, group.NumRows(), columns, b, visit)
		}})
		if err != nil {
			return err
		}
	}
	return nil
}

// sampleColumn returns the first cells of a column.
func (f *fetch) sampleColumn(ctx context.Context, file *parquet.File, column int) (cells []string, err error) {
	i := slices.IndexFunc(file.RowGroups(), func(group parquet.RowGroup) bool { return group.NumRows() > 0 })
	if i < 0 {
		return nil, nil
	}
	group, b := rowGroup{file.RowGroups()[i], &file.Metadata().RowGroups[i], 1}, &Batch{}
	err = f.readGroup(ctx, group, min(sampleRows, group.NumRows()), []int{column}, b, func() error {
		cells = append(cells, b.Columns[0].Strings(b.Rows)...)
		return nil
	})
	return cells, err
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

// guarded turns a panic into an error, because parquet-go may panic on a damaged file.
func guarded(decode func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("%v", cause)
		}
	}()
	return decode()
}

// readGroup streams the first rows of a row group, with the chosen columns side by side.
func (f *fetch) readGroup(ctx context.Context, group rowGroup, rows int64, columns []int, b *Batch, visit func() error) error {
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
	for done := int64(0); done < rows; done += int64(b.Rows) {
		b.reset(f.head, group.first+done, len(columns))
		b.Rows = int(min(parquetBatch, rows-done))
		for i, reader := range readers {
			if err := guarded(reader.nextPage); err != nil {
				return damaged(i, err)
			}
			// A batch that ends with a page needs no copy of its text.
			if reader.decoder.kind == Text && len(reader.indices) >= parquetBatch/16 {
				b.Rows = min(b.Rows, len(reader.indices))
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
