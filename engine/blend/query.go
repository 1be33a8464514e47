package blend

import (
	"math"

	"kindred.dev/kindred/engine/matrix"
	"kindred.dev/kindred/engine/selection"
	"kindred.dev/kindred/engine/topk"
)

// maxRows is how many of a history's newest items each signal reads.
var maxRows = [historySignals]int{Together: 1000, Learned: 1000, Next: 10, Near: 20, TwoSteps: 20, Alike: 50, Main: 1000, Repeat: math.MaxInt}

// maxTimedRows is the same for data with times, where the newest items say the most.
var maxTimedRows = [historySignals]int{Together: 50, Learned: 200, Next: 10, Near: 20, TwoSteps: 20, Alike: 50, Main: 200}

// Query holds one user's scores, until it is released.
type Query struct {
	*itemWeights
	ranker  *Ranker
	reader  *historyReader
	entries []entry
	history historyFeatures
	// rows are the tables' rows that the history selects.
	rows []weightedRow
	// liked holds each entry's item.
	liked     []int32
	baseScale float32
	// sums holds the weighted sum of the rows for every item. Unless dense is set, touched lists the
	// items that are in some row. listed is scratch space, which keeps that list free of duplicates.
	sums    []float32
	touched []int32
	listed  selection.Bitset
	dense   bool
}

// weightedRow is a row of a table, with its weight.
type weightedRow struct {
	matrix.Row
	signal Signal
	// entry gives the row's weight, and source is the item or the neighbouring user whose row it is.
	entry, source int32
	// scale is the part of weight that is not fitted.
	scale, weight float32
}

// repeatValues is the one value in a row of Repeat.
var repeatValues = []float32{1}

// Query scores every item for a user. Repeats says that the list may hold what they have seen.
func (r *Ranker) Query(user *User, repeats bool) *Query {
	q := r.queries.Get().(*Query)
	if q.itemWeights = r.itemWeights[0](); repeats {
		q.itemWeights = r.itemWeights[1]()
	}
	q.entries, q.history = q.reader.read(user, r.model.Items, r.rules.Newest)
	q.baseScale = logLinear(q.weights.BaseScale[:], q.history[:])
	q.selectRows(user)
	q.accumulate()
	return q
}

// selectRows lists the row of each entry in each table, with the weight that the entry's features give.
func (q *Query) selectRows(user *User) {
	r := q.ranker
	q.rows, q.liked = q.rows[:0], q.liked[:0]
	add := func(signal Signal, entry int, source int32, row matrix.Row, scale float32) {
		if row.Len() > 0 {
			weight := scale * logLinear(q.weights.Signals[signal][:], q.entries[entry].features[:])
			q.rows = append(q.rows, weightedRow{row, signal, int32(entry), source, scale, weight})
		}
	}
	for s, table := range r.tables {
		signal := Signal(s)
		if table == nil || !q.weights.uses(signal) {
			continue
		}
		rows := maxRows[signal]
		if r.rules.Timed() {
			rows = maxTimedRows[signal]
		}
		for i := range q.entries[:min(len(q.entries), rows)] {
			if item := q.entries[i].item; signal != Main || r.main.Users.Size(item) >= minUsers {
				add(signal, i, item, table.Row(item), r.inverseUnits[signal])
			}
		}
	}
	for i := 0; r.moreAlike != nil && i < min(len(q.entries), maxRows[Alike]); i++ {
		item := q.entries[i].item
		add(Alike, i, item, r.moreAlike.Row(item), r.inverseUnits[Alike])
	}
	// In user mode, Main has a row for each neighbouring user. All take the newest entry's weight.
	if r.main.ByUser != nil && len(q.entries) > 0 {
		var total float32
		for _, similarity := range user.Neighbours.Values {
			total += similarity
		}
		for e, neighbour := range user.Neighbours.Index {
			add(Main, 0, neighbour, r.main.ByUser.Row(neighbour), user.Neighbours.Values[e]/total)
		}
	}
	for i := range q.entries {
		q.liked = append(q.liked, q.entries[i].item)
	}
	if !q.weights.uses(Repeat) {
		return
	}
	for i := range q.entries {
		add(Repeat, i, q.liked[i], matrix.Row{Index: q.liked[i : i+1], Values: repeatValues}, 1)
	}
}

// accumulate adds up the rows. Unless they cover much of the catalogue, it lists the items that they touch.
func (q *Query) accumulate() {
	added := 0
	for i := range q.rows {
		addRow(q.sums, q.rows[i].Row, q.rows[i].weight)
		added += q.rows[i].Len()
	}
	if q.touched, q.dense = q.touched[:0], added > len(q.sums)/8; q.dense {
		return
	}
	for i := range q.rows {
		for _, item := range q.rows[i].Index {
			if !q.listed.Has(item) {
				q.listed.Add(item)
				q.touched = append(q.touched, item)
			}
		}
	}
	q.listed.RemoveEach(q.touched)
}

// appendPersonal appends the items that are Personal.
func (q *Query) appendPersonal(items []int32) []int32 {
	for _, item := range q.touched {
		if q.Personal(item) {
			items = append(items, item)
		}
	}
	for item := int32(0); q.dense && int(item) < len(q.sums); item++ {
		if q.Personal(item) {
			items = append(items, item)
		}
	}
	return items
}

func addRow(sums []float32, row matrix.Row, weight float32) {
	values := row.Values[:len(row.Index)]
	for e, item := range row.Index {
		sums[item] += float32(weight * values[e])
	}
}

// Release frees the query for reuse.
func (q *Query) Release() {
	if q.dense {
		clear(q.sums)
	}
	for _, item := range q.touched {
		q.sums[item] = 0
	}
	q.ranker.queries.Put(q)
}

// Personal reports whether the history adds anything to an item's score.
func (q *Query) Personal(item int32) bool { return q.sums[item] > 0 }

// Score returns an item's score, which is above 0.
func (q *Query) Score(item int32) float32 {
	return float32(q.multipliers[item]*max(0, q.sums[item])) + float32(q.baseScale*q.bases[item])
}

// Offer offers s the items that may be among the best. Without fallback, it offers only Personal ones.
func (q *Query) Offer(s *selection.Selection, fallback bool) {
	if s.MaxOpen < len(q.sums)/16 { // few candidates are quicker to score one by one
		for item := range s.Open.All() {
			if fallback || q.Personal(item) {
				s.Offer(item, q.Score(item))
			}
		}
		return
	}
	if q.dense {
		q.offerDense(s)
	}
	for _, item := range q.touched {
		q.offerIfPersonal(s, item)
	}
	if !fallback {
		return
	}
	// The other items score only their base, so the first one below the threshold ends the search.
	for _, key := range q.byBase {
		score := q.baseScale * key.Score()
		if float64(score) < s.Threshold {
			return
		}
		if !q.Personal(key.Index()) {
			s.Offer(key.Index(), score)
		}
	}
}

func (q *Query) offerIfPersonal(s *selection.Selection, item int32) {
	if score := q.Score(item); float64(score) >= s.Threshold && q.Personal(item) {
		s.Offer(item, score)
	}
}

// offerDense offers the Personal items by MaxScore pruning. Those with the greatest bases go first, and
// set a threshold. Any other must then have a large sum, so one pass over the sums alone finds it.
func (q *Query) offerDense(s *selection.Selection) {
	head := q.byBase[:min(headItems, len(q.byBase))]
	for _, key := range head {
		q.offerIfPersonal(s, key.Index())
	}
	last := head[len(head)-1]
	leastSum := func() float32 {
		const rounding = 1 - 1e-5
		return max(math.SmallestNonzeroFloat32, float32((s.Threshold*rounding-float64(q.baseScale*last.Score()))/float64(q.maxMultiplier)))
	}
	for item := nextAtLeast(q.sums, 0, leastSum()); item < len(q.sums); item = nextAtLeast(q.sums, item+1, leastSum()) {
		if topk.NewKey(q.bases[item], int32(item)) < last {
			q.offerIfPersonal(s, int32(item))
		}
	}
}

// headItems is how many of the items with the greatest bases offerDense scores first.
const headItems = 256

// nextAtLeast returns the first place from start on whose sum is at least least, or else len(sums).
func nextAtLeast(sums []float32, start int, least float32) int {
	rest := sums[start:]
	for len(rest) >= 8 && rest[0] < least && rest[1] < least && rest[2] < least && rest[3] < least &&
		rest[4] < least && rest[5] < least && rest[6] < least && rest[7] < least {
		rest = rest[8:]
	}
	for len(rest) > 0 && rest[0] < least {
		rest = rest[1:]
	}
	return len(sums) - len(rest)
}

// Liked returns the items in which the history shows interest.
func (q *Query) Liked() []int32 { return q.liked }
