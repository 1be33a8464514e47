package blend

import "slices"

// Explain visits the parts of an item's score, which add up to it. The source of a part is the item
// of the history that it comes from, or a user for the Main signal in user mode, or else −1.
// What the item's recent popularity adds to any of the other parts is the part of Trending.
func (q *Query) Explain(item int32, visit func(signal Signal, source int32, amount float64)) {
	trendless := q.ranker.model.Items[item]
	clear(trendless[itemTrend:])
	multiplier, base := float64(q.multipliers[item]), float64(q.baseScale*q.bases[item])
	trendlessMultiplier := min(multiplier, float64(logLinear(q.weights.Multiplier[:], trendless[:])))
	trendlessBase := min(base, float64(q.baseScale*logLinear(q.weights.Base[:], trendless[:])))
	trending := base - trendlessBase
	if q.Personal(item) {
		for i := range q.rows {
			t := &q.rows[i]
			if at := slices.Index(t.Index, item); at >= 0 {
				visit(t.signal, t.source, trendlessMultiplier*float64(t.weight*t.Values[at]))
			}
		}
		trending += float64((multiplier - trendlessMultiplier) * float64(q.sums[item]))
	}
	visit(Popular, -1, trendlessBase)
	visit(Trending, -1, trending)
}
