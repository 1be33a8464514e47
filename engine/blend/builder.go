package blend

import (
	"context"
	"slices"
	"sync/atomic"

	"kindred.dev/kindred/engine/matrix"
	"kindred.dev/kindred/engine/memory"
	"kindred.dev/kindred/engine/parallel"
	"kindred.dev/kindred/engine/progress"
)

// tableBuilder makes some square tables at once, from the top down.
type tableBuilder struct {
	items int
	step  progress.Step
	// pieces holds each table's rows so far.
	pieces [][]matrix.CSR
}

func newTableBuilder(ctx context.Context, name string, count, items int) *tableBuilder {
	return &tableBuilder{items, progress.Start(ctx, name, int64(items)), make([][]matrix.CSR, count)}
}

// add makes the rows of the next band on all threads. A worker sets an item's row of each table.
func (b *tableBuilder) add(ctx context.Context, band memory.Band, newWorker func() func(item int32, rows []matrix.Row)) error {
	// A piece is large enough to spill, and small enough to be made in memory.
	const blockRows, pieceRows = 64, 32 << 10
	// A worker has arrays as large as the catalogue, so each piece takes over those of the one before.
	workers := make([]func(int32, []matrix.Row), parallel.Threads())
	for ; band.From < band.To; band.From += pieceRows {
		end := min(band.To, band.From+pieceRows)
		count := int(end-band.From+blockRows-1) / blockRows
		blocks := make([]matrix.CSR, count*len(b.pieces))
		var taken atomic.Int32
		err := parallel.Limited(ctx, len(workers), count, 1, func() func(int) {
			worker := &workers[taken.Add(1)-1]
			if *worker == nil {
				*worker = newWorker()
			}
			work, rows, scratch := *worker, make([]matrix.Row, len(b.pieces)), make([]matrix.CSR, len(b.pieces))
			return func(block int) {
				first := band.From + int32(block*blockRows)
				for item := first; item < min(end, first+blockRows); item++ {
					clear(rows)
					work(item, rows)
					for t, row := range rows {
						scratch[t].Append(row)
					}
				}
				b.step.Add(int64(scratch[0].Rows()))
				for t, s := range scratch {
					blocks[t*count+block] = matrix.CSR{Offsets: slices.Clone(s.Offsets), Index: slices.Clone(s.Index), Values: slices.Clone(s.Values)}
					scratch[t] = matrix.CSR{Offsets: s.Offsets[:0], Index: s.Index[:0], Values: s.Values[:0]}
				}
			}
		})
		if err != nil {
			return err
		}
		for t := range b.pieces {
			b.pieces[t] = append(b.pieces[t], *stack(blocks[t*count:][:count], b.items))
		}
	}
	return nil
}

func (b *tableBuilder) finish() (tables []*matrix.CSR) {
	defer b.step.Done()
	for _, pieces := range b.pieces {
		tables = append(tables, stack(pieces, b.items))
	}
	return tables
}

// buildTable makes one table in one go.
func buildTable(ctx context.Context, name string, items int, newWorker func() func(item int32) matrix.Row) (*matrix.CSR, error) {
	b := newTableBuilder(ctx, name, 1, items)
	err := b.add(ctx, memory.Band{To: int32(items)}, func() func(int32, []matrix.Row) {
		rowOf := newWorker()
		return func(item int32, rows []matrix.Row) { rows[0] = rowOf(item) }
	})
	return b.finish()[0], err
}

// stack joins matrices, one below another, and frees them.
func stack(pieces []matrix.CSR, width int) *matrix.CSR {
	if len(pieces) == 1 {
		pieces[0].Width = width
		return &pieces[0]
	}
	rows, entries := 0, 0
	for _, piece := range pieces {
		rows, entries = rows+piece.Rows(), entries+piece.Entries()
	}
	all := &matrix.CSR{Width: width, Offsets: make([]int64, 1, rows+1), Index: memory.Spillable[int32](entries)[:0], Values: memory.Spillable[float32](entries)[:0]}
	for i, piece := range pieces {
		for row := range int32(piece.Rows()) {
			all.Append(piece.Row(row))
		}
		piece.Free()
		pieces[i] = matrix.CSR{}
	}
	return all
}
