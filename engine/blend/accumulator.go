package blend

import (
	"context"
	"slices"

	"kindred.dev/kindred/engine/matrix"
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

// buildTables makes some square tables at once, on all threads. A worker sets an item's row of each.
func buildTables(ctx context.Context, name string, count, items int, newWorker func() func(item int32, rows []matrix.Row)) ([]*matrix.CSR, error) {
	const blockRows = 64
	step := progress.Start(ctx, name, int64(items))
	defer step.Done()
	blocks := (items + blockRows - 1) / blockRows
	pieces := make([]matrix.CSR, blocks*count)
	err := parallel.Each(ctx, blocks, 1, func() func(int) {
		work, rows, scratch := newWorker(), make([]matrix.Row, count), make([]matrix.CSR, count)
		return func(block int) {
			for item := block * blockRows; item < min(items, (block+1)*blockRows); item++ {
				clear(rows)
				work(int32(item), rows)
				for t, row := range rows {
					scratch[t].Append(row)
				}
			}
			for t, s := range scratch {
				pieces[t*blocks+block] = matrix.CSR{Offsets: slices.Clone(s.Offsets), Index: slices.Clone(s.Index), Values: slices.Clone(s.Values)}
				scratch[t] = matrix.CSR{Offsets: s.Offsets[:0], Index: s.Index[:0], Values: s.Values[:0]}
			}
			step.Add(int64(pieces[block].Rows()))
		}
	})
	tables := make([]*matrix.CSR, count)
	for t := range tables {
		tables[t] = stack(pieces[t*blocks:][:blocks], items)
	}
	return tables, err
}

// buildTable is buildTables for one table.
func buildTable(ctx context.Context, name string, items int, newWorker func() func(item int32) matrix.Row) (*matrix.CSR, error) {
	tables, err := buildTables(ctx, name, 1, items, func() func(int32, []matrix.Row) {
		rowOf := newWorker()
		return func(item int32, rows []matrix.Row) { rows[0] = rowOf(item) }
	})
	return tables[0], err
}

// stack joins matrices, one below another, and frees them.
func stack(pieces []matrix.CSR, width int) *matrix.CSR {
	entries := 0
	for _, piece := range pieces {
		entries += piece.Entries()
	}
	all := &matrix.CSR{Width: width, Offsets: []int64{0}, Index: matrix.Alloc[int32](entries)[:0], Values: matrix.Alloc[float32](entries)[:0]}
	for i, piece := range pieces {
		for row := range int32(piece.Rows()) {
			all.Append(piece.Row(row))
		}
		pieces[i] = matrix.CSR{}
	}
	return all
}
