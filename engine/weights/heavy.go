package weights

import (
	"slices"

	"kindred.dev/kindred/engine/matrix"
)

// A heavy user, such as a crawler, has a large part of the catalogue. Walking through all of
// it for each rare item in each batch would cost items² several times over, so
// its values are stored densely, and only those that a regression needs are looked up.
const (
	heavyUserEntries = 8192
	// heavyUserShare is the most items for each entry, which bounds the memory.
	heavyUserShare = 16
)

type heavyUsers struct {
	// values holds each heavy user's values by rank.
	values map[int32][]float32
	// starts is where each user's entries begin, and for a heavy user where they end.
	starts []int64
}

// findHeavyUsers sets aside the users with at least so many entries, and takes them out of the tail's costs.
func (d *rankedData) findHeavyUsers(entries int) {
	d.heavy = heavyUsers{map[int32][]float32{}, slices.Clone(d.byUser.Offsets)}
	for user := range int32(d.byUser.Rows()) {
		row := d.byUser.Row(user)
		if row.Len() < entries {
			continue
		}
		values := make([]float32, len(d.items))
		for e, rank := range row.Index {
			if values[rank] = row.Values[e]; rank >= d.head {
				d.costs[rank] -= int64(row.Len())
			}
		}
		d.heavy.values[user], d.heavy.starts[user] = values, d.byUser.Offsets[user+1]
	}
}

// denseTerm is what one heavy user adds to a row of G: factor times its values.
type denseTerm struct {
	factor float64
	values []float32
}

// denseTerms appends the term of each of an item's heavy users, in index order.
func (g *gram) denseTerms(terms []denseTerm, users matrix.Row) []denseTerm {
	for e, user := range users.Index {
		if g.heavy.starts[user] == g.byUser.Offsets[user+1] {
			terms = append(terms, denseTerm{float64(g.userWeights[user]) * float64(users.Values[e]), g.heavy.values[user]})
		}
	}
	return terms
}
