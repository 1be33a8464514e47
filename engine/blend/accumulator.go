package blend

import (
	"context"
	"slices"

	"kindred.dev/kindred/engine/matrix"
	"kindred.dev/kindred/engine/memory"
	"kindred.dev/kindred/engine/parallel"
	"kindred.dev/kindred/engine/progress"
	"kindred.dev/kindred/engine/topk"
)

// accumulator is a sparse accumulator, as in Gustavson's matrix product: a dense row,
// and a list of the cells that are not 0. It takes only positive amounts.
type accumulator struct {
	sums []float32
	// cells has a spare place, so that add needs no branch.
	cells []int32
	count int

	buffer topk.Buffer
	sorted []topk.Key
	row    matrix.Row
}

func newAccumulator(size int) *accumulator {
	return &accumulator{sums: make([]float32, size), cells: make([]int32, size+1)}
}

func (a *accumulator) add(i int32, amount float32) {
	a.cells[a.count] = i
	sum := a.sums[i]
	if sum == 0 {
		a.count++
	}
	a.sums[i] = sum + amount
}

func (a *accumulator) touched() []int32 { return a.cells[:a.count] }

// best returns the k cells with the greatest positive scores, but for self, and empties
// the accumulator. The row is valid until the next call.
func (a *accumulator) best(self int32, k int, score func(i int32, sum float32) float32) matrix.Row {
	a.buffer = topk.Buffer{Keys: slices.Grow(a.buffer.Keys[:0], topk.BufferSize(k))}
	for _, i := range a.touched() {
		if i != self && a.buffer.Push(topk.PositiveKey(score(i, a.sums[i]), i)) {
			a.buffer.Prune(k)
		}
		a.sums[i] = 0
	}
	a.count, a.sorted = 0, a.buffer.Best(k, a.sorted)
	n := len(a.sorted)
	a.row = matrix.Row{Index: slices.Grow(a.row.Index[:0], n)[:n], Values: slices.Grow(a.row.Values[:0], n)[:n]}
	topk.Unpack(a.sorted, a.row.Index, a.row.Values)
	return a.row
}

// sumScore is the score that is just the sum.
func sumScore(_ int32, sum float32) float32 { return sum }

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
	const blockRows = 64
	before, blocks := len(b.pieces[0]), int(band.To-band.From+blockRows-1)/blockRows
	for t := range b.pieces {
		b.pieces[t] = append(b.pieces[t], make([]matrix.CSR, blocks)...)
	}
	return parallel.Each(ctx, blocks, 1, func() func(int) {
		work, rows, scratch := newWorker(), make([]matrix.Row, len(b.pieces)), make([]matrix.CSR, len(b.pieces))
		return func(block int) {
			first := band.From + int32(block*blockRows)
			for item := first; item < min(band.To, first+blockRows); item++ {
				clear(rows)
				work(item, rows)
				for t, row := range rows {
					scratch[t].Append(row)
				}
			}
			b.step.Add(int64(scratch[0].Rows()))
			for t, s := range scratch {
				b.pieces[t][before+block] = matrix.CSR{Offsets: slices.Clone(s.Offsets), Index: slices.Clone(s.Index), Values: slices.Clone(s.Values)}
				scratch[t] = matrix.CSR{Offsets: s.Offsets[:0], Index: s.Index[:0], Values: s.Values[:0]}
			}
		}
	})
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
	entries := 0
	for _, piece := range pieces {
		entries += piece.Entries()
	}
	all := &matrix.CSR{Width: width, Offsets: []int64{0}, Index: memory.Alloc[int32](entries)[:0], Values: memory.Alloc[float32](entries)[:0]}
	for i, piece := range pieces {
		for row := range int32(piece.Rows()) {
			all.Append(piece.Row(row))
		}
		pieces[i] = matrix.CSR{}
	}
	return all
}
