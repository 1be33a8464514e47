package weights

import (
	"slices"

	"kindred.dev/kindred/engine/matrix"
)

// A crawler is a user with a large part of the catalogue. Walking through all of
// it for each rare item in each batch would cost items² several times over, so
// its values are held densely, and only those that a list needs are looked up.
const (
	crawlerEntries = 8192
	// crawlerShare is the most items for each entry, which bounds the memory.
	crawlerShare = 16
)

type crawlers struct {
	// values holds each crawler's values by rank.
	values map[int32][]float32
	// starts is where each user's entries begin, and for a crawler where they end.
	starts []int64
}

// findCrawlers sets aside the users with at least so many entries, and takes them out of the tail's costs.
func (k *ranking) findCrawlers(entries int) {
	k.crawlers = crawlers{map[int32][]float32{}, slices.Clone(k.byUser.Offsets)}
	for user := range int32(k.byUser.Rows()) {
		row := k.byUser.Row(user)
		if row.Len() < entries {
			continue
		}
		values := make([]float32, len(k.items))
		for e, rank := range row.Index {
			if values[rank] = row.Values[e]; rank >= k.head {
				k.costs[rank] -= int64(row.Len())
			}
		}
		k.crawlers.values[user], k.crawlers.starts[user] = values, k.byUser.Offsets[user+1]
	}
}

// crawl is what one crawler adds to a row of G: factor times its values.
type crawl struct {
	factor float64
	values []float32
}

// crawls appends those of an item's users who are crawlers, in index order.
func (g *gram) crawls(crawls []crawl, users matrix.Row) []crawl {
	for e, user := range users.Index {
		if g.crawlers.starts[user] == g.byUser.Offsets[user+1] {
			crawls = append(crawls, crawl{float64(g.says[user]) * float64(users.Values[e]), g.crawlers.values[user]})
		}
	}
	return crawls
}
