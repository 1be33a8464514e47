package blend

import (
	"context"
	"slices"

	"kindred.dev/kindred/engine/catalog"
	"kindred.dev/kindred/engine/matrix"
)

// maxAddedEntries bounds the pairs that MoreAlike keeps, unless that leaves an item fewer than a table's row.
const maxAddedEntries = 2_000_000

// countUsers stands in for the counts that a model was built from, which it does not keep.
func countUsers(byItem *matrix.CSR) []itemCounts {
	counts := make([]itemCounts, byItem.Rows())
	for item := range counts {
		users := int64(byItem.Size(int32(item)))
		counts[item] = itemCounts{users: users, raters: users, events: users}
	}
	return counts
}

// Padded returns the model with unsold items added, so that it has one for each row of byItem. It shares the tables' entries.
func (m *Model) Padded(byItem *matrix.CSR) *Model {
	padded, items := *m, byItem.Rows()
	for signal, table := range m.Tables {
		padded.Tables[signal] = table.Padded(items, items)
	}
	var unsold ItemFeatures
	if i := slices.IndexFunc(m.Items, func(f ItemFeatures) bool { return f[itemUnsold] == 1 && f[itemApproval] == 0 }); i >= 0 {
		unsold = m.Items[i]
	} else {
		unsold = describeItems(countUsers(byItem))[items-1]
	}
	padded.Items = slices.Concat(m.Items, slices.Repeat([]ItemFeatures{unsold}, items-len(m.Items)))
	return &padded
}

// Padded returns the ranker of m, which is r's model with unsold items added. Those change no table's unit.
func (r *Ranker) Padded(m *Model) *Ranker {
	items, main := len(m.Items), r.main
	if main.ByItem != nil {
		main.ByItem, main.Users = main.ByItem.Padded(items, items), main.Users.Padded(items, main.Users.Width)
	}
	padded := newUnscaledRanker(m, r.rules, main)
	padded.inverseUnits = r.inverseUnits
	return padded
}

// MoreAlike returns what the Alike table lacks of the items that were described after it was
// built: their own rows, and their entries in the rows of others. Those must be in ascending order.
func MoreAlike(ctx context.Context, c *catalog.Catalog, byItem *matrix.CSR, described []int32) (*matrix.CSR, error) {
	isDescribed := func(item int32) bool { _, found := slices.BinarySearch(described, item); return found }
	// The cosine is symmetric, so an item's long row tells in whose rows it belongs.
	long, err := alikeTable(ctx, c, countUsers(byItem), isDescribed, max(tableK, maxAddedEntries/(2*len(described))))
	if err != nil {
		return nil, err
	}
	reverse := long.Transpose()
	return buildTable(ctx, "attributes", long.Rows(), func() func(int32) matrix.Row {
		a := newAccumulator(long.Rows())
		return func(item int32) matrix.Row {
			row, k := reverse.Row(item), tableK
			if isDescribed(item) {
				row, k = long.Row(item), 2*tableK
			}
			for e, other := range row.Index {
				a.add(other, row.Values[e])
			}
			return a.best(item, k, sumScore)
		}
	})
}

// WithMoreAlike returns a ranker that adds a table to that of Alike.
func (r *Ranker) WithMoreAlike(more *matrix.CSR) *Ranker {
	next := &Ranker{model: r.model, rules: r.rules, tables: r.tables, main: r.main, inverseUnits: r.inverseUnits, itemWeights: r.itemWeights, moreAlike: more}
	next.queries.New = next.newQuery
	return next
}
