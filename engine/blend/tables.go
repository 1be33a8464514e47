package blend

import (
	"cmp"
	"context"
	"math"
	"slices"

	"kindred.dev/kindred/engine/matrix"
	"kindred.dev/kindred/engine/neighbours"
	"kindred.dev/kindred/engine/similarity"
	"kindred.dev/kindred/engine/weights"
)

const (
	// tableK is the length of a table's rows.
	tableK = 100
	// minUsers is the fewest users of an item that leads to others. With one, its row would be that user's history.
	minUsers = 2
	// fewItems can afford to learn weights over twice the neighbours, which costs eight times as much.
	fewItems = 6000
)

// signalSet says which signals are wanted.
type signalSet [personal]bool

// buildAll builds the wanted tables that the data can give. It uses l up.
func buildAll(ctx context.Context, d Data, l *likes, wanted signalSet, maxWork float64) (tables [Tables]*matrix.CSR, err error) {
	if len(l.sequence) > 0 {
		if tables[Next], tables[Near], err = sequenceTables(ctx, l); err != nil {
			return tables, err
		}
		l.sequence = nil
	}
	walked := Together
	if tables[Near] != nil && tables[Near].Entries() > 0 {
		walked = Near
	}
	if wanted[Together] || wanted[Learned] || wanted[TwoSteps] && walked == Together {
		if tables[Together], tables[Learned], err = togetherTables(ctx, d, l, wanted[Learned], maxWork); err != nil {
			return tables, err
		}
	}
	if wanted[TwoSteps] {
		if tables[TwoSteps], err = square(ctx, tables[walked]); err != nil {
			return tables, err
		}
	}
	if d.Catalog != nil {
		tables[Alike], err = alikeTable(ctx, d.Catalog, l.counts)
	}
	return tables, err
}

// togetherTables builds Together and, if asked, Learned over the same neighbours.
func togetherTables(ctx context.Context, d Data, l *likes, learn bool, maxWork float64) (together, learned *matrix.CSR, err error) {
	damp(l.byUser)
	data := &matrix.Interactions{Users: d.Interactions.Users, Items: d.Interactions.Items, ByUser: l.byUser, Scale: matrix.ScaleOf(l.byUser.Values)}
	measure, err := similarity.Bind(similarity.Config{Name: "cosine", Params: map[string]string{"shrinkage": "2"}}, data, matrix.ItemMode)
	if err != nil {
		return nil, nil, err
	}
	k := tableK
	if _, items := data.Active(); learn && items <= fewItems {
		k *= 2
	}
	nearest, err := neighbours.Build(ctx, measure, neighbours.Options{K: k, MaxWork: maxWork})
	if err != nil {
		return nil, nil, err
	}
	if together, err = bestOfRows(ctx, nearest, l.counts, tableK); err != nil || !learn {
		return together, nil, err
	}
	ridge := weights.Params{Lambda: weights.DefaultLambda(data) / 3, Dropout: 1}
	if learned, err = weights.NewLearner(data).Learn(ctx, nearest, ridge, maxWork); err != nil {
		return nil, nil, err
	}
	// Row j predicts j from its neighbours, so what an item of a history adds is a column.
	learned, err = bestOfRows(ctx, learned.Transpose(), l.counts, 2*tableK)
	return together, learned, err
}

// damp makes a user with n likes count n^−½ in a product of two items.
func damp(byUser *matrix.CSR) {
	byUser.EachRow(func(_ int32, row matrix.Row) {
		factor := float32(math.Pow(float64(row.Len()), -0.25))
		for i := range row.Values {
			row.Values[i] = max(0, row.Values[i]) * factor
		}
	})
}

// bestOfRows keeps the k entries of each row that are furthest from 0, for the items that have minUsers.
func bestOfRows(ctx context.Context, table *matrix.CSR, counts []itemCounts, k int) (*matrix.CSR, error) {
	tables, err := buildTables(ctx, "signals", 1, table.Rows(), func() func(int32, []matrix.Row) {
		a := newAccumulator(table.Rows())
		return func(item int32, rows []matrix.Row) {
			row := table.Row(item)
			if counts[item].users < minUsers {
				return
			}
			if rows[0] = row; row.Len() <= k {
				return
			}
			for e, value := range row.Values {
				a.add(int32(e), max(value, -value, math.SmallestNonzeroFloat32))
			}
			rows[0] = a.best(-1, k, func(_ int32, size float32) float32 { return size })
			for i, e := range rows[0].Index {
				rows[0].Index[i], rows[0].Values[i] = row.Index[e], row.Values[e]
			}
		}
	})
	return tables[0], err
}

// square multiplies the best entries of a table by themselves.
func square(ctx context.Context, table *matrix.CSR) (*matrix.CSR, error) {
	const width = 30
	tables, err := buildTables(ctx, "two steps", 1, table.Rows(), func() func(int32, []matrix.Row) {
		a := newAccumulator(table.Rows())
		return func(item int32, rows []matrix.Row) {
			first := table.Row(item)
			for e, via := range first.Index[:min(width, first.Len())] {
				second := table.Row(via)
				for f, other := range second.Index[:min(width, second.Len())] {
					a.add(other, float32(first.Values[e]*second.Values[f]))
				}
			}
			rows[0] = a.best(item, tableK, func(_ int32, sum float32) float32 { return sum })
		}
	})
	return tables[0], err
}

// unitOf is the mean of the greatest entry of a table's rows, each weighted by its item's users.
// Dividing by it puts tables of any measure, and of any amount of data, on one scale.
func unitOf(table *matrix.CSR, users func(row int32) float64) float32 {
	var sum, total float64
	for i := range int32(table.Rows()) {
		if row := table.Row(i); row.Len() > 0 {
			sum, total = sum+float64(users(i)*float64(max(0, slices.Max(row.Values)))), total+users(i)
		}
	}
	return cmp.Or(float32(sum/max(total, 1e-30)), 1)
}
