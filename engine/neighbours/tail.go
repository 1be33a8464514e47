package neighbours

import (
	"context"

	"kindred.dev/kindred/engine/matrix"
	"kindred.dev/kindred/engine/memory"
	"kindred.dev/kindred/engine/parallel"
	"kindred.dev/kindred/engine/progress"
	"kindred.dev/kindred/engine/topk"
)

// reportedEntries is how many entries a thread scatters between reports of progress.
const reportedEntries = 1024

// finish compares the tail's rows with each other, and writes every row's best candidates
// to the table. Each band of the tail is indexed in turn, and meets all of the tail's rows.
func (b *build) finish(ctx context.Context, maxSizes []int32, swept []topk.Buffer, step progress.Step) (*matrix.CSR, error) {
	m, rows := b.measure, b.measure.Rows()
	table, sizes := allocate(rows.Rows(), func(x int32) int { return int(maxSizes[x]) }), make([]int32, rows.Rows())
	bands := memory.Bands(rows.Rows(), func(x int32) int { return matrix.EntryBytes * b.tailSize(x) })
	tailEntries := 0
	for _, x := range b.order[b.plan.head:] {
		tailEntries += rows.Size(x)
	}
	workPerEntry := b.plan.scatterWork / float64(max(1, tailEntries*len(bands)))
	for pass, band := range bands {
		ix := b.tailIndex(band)
		err := parallel.Each(ctx, rows.Rows(), 32, func() func(int) {
			s, entries := newScatter(ix), 0
			var known topk.Buffer
			return func(i int) {
				x := int32(i)
				if entries += b.tailSize(x); entries >= reportedEntries {
					step.Add(int64(workPerEntry * float64(entries)))
					entries = 0
				}
				inTail, row := b.tailSize(x) > 0, table.Row(x)
				switch {
				case row.Len() == 0, pass > 0 && !inTail:
					return
				case pass > 0:
					known = b.candidatesOf(row, int(sizes[x]), known.Keys)
				case swept != nil:
					known = swept[b.ranks[x]]
				}
				if inTail {
					s.nearest(x, rows.Row(x), &m.Profiles()[x], b.k, known)
				} else {
					s.sorted = known.Best(b.k, s.sorted)
				}
				topk.Unpack(s.sorted, row.Index, row.Values)
				sizes[x] = int32(len(s.sorted))
			}
		})
		if ix.scope.Free(); ix.columns != m.Columns() {
			ix.columns.Free()
		}
		if err != nil {
			return nil, err
		}
	}
	shrink(table, sizes)
	return table, nil
}

// candidatesOf returns the first neighbours in a row of the table as candidates, in the space of keys.
func (b *build) candidatesOf(row matrix.Row, size int, keys []topk.Key) topk.Buffer {
	known := topk.Buffer{Keys: keys[:0]}
	for e, y := range row.Index[:size] {
		known.Keys = append(known.Keys, topk.NewKey(row.Values[e], y))
	}
	if size == b.k {
		known.Threshold = known.Keys[size-1]
	}
	return known
}

// tailSize is the size of a row of the tail, and 0 for one of the head.
func (b *build) tailSize(x int32) int {
	return one(int(b.ranks[x]) >= b.plan.head) * b.measure.Rows().Size(x)
}

// tail returns the columns with only the entries of the tail's rows in a band, and those rows.
func (b *build) tail(band memory.Band) (columns *matrix.CSR, members []int32) {
	rows := b.measure.Rows()
	if b.plan.head == 0 && int(band.To-band.From) == rows.Rows() {
		return b.measure.Columns(), membersOf(rows)
	}
	tail := assemble(rows.Rows(), func(x int32) matrix.Row {
		if band.Has(x) && b.tailSize(x) > 0 {
			return rows.Row(x)
		}
		return matrix.Row{}
	})
	defer tail.Free()
	tail.Width = rows.Width
	return tail.Transpose(), membersOf(tail)
}
