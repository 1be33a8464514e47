package blend

import (
	"context"
	"math"

	"kindred.dev/kindred/engine/matrix"
	"kindred.dev/kindred/engine/memory"
	"kindred.dev/kindred/engine/neighbours"
	"kindred.dev/kindred/engine/selection"
	"kindred.dev/kindred/engine/similarity"
	"kindred.dev/kindred/engine/topk"
	"kindred.dev/kindred/engine/weights"
)

const (
	// tableK is the length of a table's rows.
	tableK = 100
	// minUsers is the fewest users of an item that leads to others. With one, its row would be that user's history.
	minUsers = 2
	// learnedItems is how many of the most popular items have learned weights. The rest have too
	// few users for a regression to repay its cost.
	learnedItems = 5000
	// learnedEntries of those items are plenty for the regressions. Past it, they use a sample of the users.
	learnedEntries = 12_000_000
)

// fullRowK is the length of a table's rows where even rare items fill theirs. It keeps a large catalogue's table small.
func fullRowK(rows int) int {
	const maxEntries, minK = 20_000_000, 20
	return min(tableK, max(minK, maxEntries/max(1, rows)))
}

// signalSet says which signals are wanted.
type signalSet [historySignals]bool

// buildAll builds the wanted tables that the data can give. It changes l, which is of no use afterwards.
func buildAll(ctx context.Context, d Data, l *likes, wanted signalSet, maxWork float64) (tables [Tables]*matrix.CSR, err error) {
	if len(l.sequence) > 0 {
		if tables[Next], tables[Near], err = sequenceTables(ctx, l, wanted[Near] || wanted[TwoSteps]); err != nil {
			return tables, err
		}
		memory.Free(l.sequence[:cap(l.sequence)])
		l.sequence = nil
	}
	squared := Together
	if tables[Near] != nil && tables[Near].Entries() > 0 {
		squared = Near
	}
	damp(l.byUser)
	if wanted[Together] || wanted[TwoSteps] && squared == Together {
		if tables[Together], err = togetherTable(ctx, d, l, wanted[TwoSteps] && squared == Together, maxWork); err != nil {
			return tables, err
		}
	}
	if wanted[Learned] {
		if tables[Learned], err = learnedTable(ctx, d, l, maxWork); err != nil {
			return tables, err
		}
	}
	if wanted[TwoSteps] {
		if tables[TwoSteps], err = square(ctx, tables[squared], l.isRead); err != nil {
			return tables, err
		}
	}
	return withAlike(ctx, d, l, tables)
}

// withAlike adds the one table that depends on the catalogue.
func withAlike(ctx context.Context, d Data, l *likes, tables [Tables]*matrix.CSR) (_ [Tables]*matrix.CSR, err error) {
	if d.Catalog != nil {
		hasRow := func(item int32) bool { return l.isRead(item) && (l.counts[item].users > 0 || !d.soldOnly) }
		tables[Alike], err = alikeTable(ctx, d.Catalog, l.counts, hasRow, fullRowK(4*len(l.counts)))
	}
	return tables, err
}

// damp makes a user with n likes count n^−½ in a product of two items. It rounds the
// values to small whole numbers, which the neighbour engine multiplies four times as fast.
func damp(byUser *matrix.CSR) {
	const typical, greatest = 10, 15
	var sum float64
	for _, value := range byUser.Values {
		sum += float64(max(0, value))
	}
	scale := typical * float64(byUser.Entries()) / max(sum, 1e-30)
	byUser.EachRow(func(_ int32, row matrix.Row) {
		factor := scale / math.Sqrt(math.Sqrt(float64(row.Len())))
		for i, value := range row.Values {
			row.Values[i] = float32(min(greatest, max(1, math.Round(float64(value)*factor))))
		}
	})
}

func cosineTable(ctx context.Context, data *matrix.Interactions, o neighbours.Options) (*matrix.CSR, error) {
	measure, err := similarity.Bind(similarity.Config{Name: "cosine", Params: map[string]string{"shrinkage": "2"}}, data, matrix.ItemMode)
	if err != nil {
		return nil, err
	}
	return neighbours.Build(ctx, measure, o)
}

func (l *likes) interactions(d Data) *matrix.Interactions {
	return &matrix.Interactions{Users: d.Interactions.Users, Items: d.Interactions.Items, ByUser: l.byUser, Scale: matrix.ScaleOf(l.byUser.Values)}
}

// togetherTable builds Together. Unless it is to be squared, it has only the rows that are read.
func togetherTable(ctx context.Context, d Data, l *likes, squared bool, maxWork float64) (*matrix.CSR, error) {
	data := l.interactions(d)
	defer data.ByItem().Free()
	hasRow := func(item int32) bool { return l.counts[item].users >= minUsers && (squared || l.isRead(item)) }
	return cosineTable(ctx, data, neighbours.Options{K: tableK, Only: hasRow, MaxWork: maxWork})
}

// learnedTable builds Learned. It removes all but the most popular items from l.
func learnedTable(ctx context.Context, d Data, l *likes, maxWork float64) (*matrix.CSR, error) {
	l.keepPopular(d.Interactions.Users)
	data := l.interactions(d)
	defer data.ByItem().Free()
	table, err := cosineTable(ctx, data, neighbours.Options{K: 2 * tableK, MaxWork: maxWork})
	if err == nil {
		table, err = weights.NewLearner(data).Learn(ctx, table, weights.Params{Lambda: weights.DefaultLambda(data) / 3, Dropout: 1}, maxWork)
	}
	if err != nil {
		return nil, err
	}
	// Row j predicts j from its neighbours, so what an item of a history adds is a column.
	return bestOfRows(ctx, table.Transpose(), l.counts, 2*tableK)
}

// keepPopular leaves in byUser only the most popular items, and only about learnedEntries of theirs.
func (l *likes) keepPopular(users matrix.IDs) {
	var best topk.Heap
	best.Reset(learnedItems)
	for item, c := range l.counts {
		best.Push(topk.NewKey(float32(c.users), int32(item)))
	}
	keep := make([]bool, len(l.counts))
	for _, key := range best.Keys() {
		keep[key.Index()] = true
	}
	m, entries := l.byUser, 0
	for _, item := range m.Index {
		if keep[item] {
			entries++
		}
	}
	share, from, to := learnedEntries/float64(max(1, entries)), int64(0), 0
	for user, end := range m.Offsets[1:] {
		if share < 1 && unitHash(users.At(int32(user)), 1) >= share {
			from = end
		}
		for ; from < end; from++ {
			if keep[m.Index[from]] {
				m.Index[to], m.Values[to] = m.Index[from], m.Values[from]
				to++
			}
		}
		m.Offsets[user+1] = int64(to)
	}
	m.Index, m.Values = memory.Shrink(m.Index, to), memory.Shrink(m.Values, to)
}

// bestOfRows keeps the k entries of each row that are furthest from 0, for the items that have minUsers.
func bestOfRows(ctx context.Context, table *matrix.CSR, counts []itemCounts, k int) (*matrix.CSR, error) {
	return buildTable(ctx, "signals", table.Rows(), func() func(int32) matrix.Row {
		a := newAccumulator(table.Rows())
		return func(item int32) matrix.Row {
			row := table.Row(item)
			if counts[item].users < minUsers {
				return matrix.Row{}
			}
			if row.Len() <= k {
				return row
			}
			for e, value := range row.Values {
				a.add(int32(e), max(value, -value, math.SmallestNonzeroFloat32))
			}
			best := a.best(-1, k, sumScore)
			for i, e := range best.Index {
				best.Index[i], best.Values[i] = row.Index[e], row.Values[e]
			}
			return best
		}
	})
}

// square multiplies the best entries of a table by themselves.
func square(ctx context.Context, table *matrix.CSR, hasRow func(item int32) bool) (*matrix.CSR, error) {
	const width = 30
	return buildTable(ctx, "two steps", table.Rows(), func() func(int32) matrix.Row {
		a, seconds := newAccumulator(table.Rows()), []matrix.Row(nil)
		return func(item int32) matrix.Row {
			if !hasRow(item) {
				return matrix.Row{}
			}
			first := table.Row(item)
			seconds = seconds[:0]
			for _, via := range first.Index[:min(width, first.Len())] {
				start, end := table.Offsets[via], min(table.Offsets[via+1], table.Offsets[via]+width)
				seconds = append(seconds, matrix.Row{Index: table.Index[start:end], Values: table.Values[start:end]})
			}
			for _, second := range seconds {
				selection.Prefetch(second)
			}
			for e, second := range seconds {
				for f, other := range second.Index {
					a.add(other, float32(first.Values[e]*second.Values[f]))
				}
			}
			return a.best(item, fullRowK(table.Rows()), sumScore)
		}
	})
}
