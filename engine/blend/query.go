package blend

import (
	"math"

	"kindred.dev/kindred/engine/matrix"
	"kindred.dev/kindred/engine/selection"
)

// maxRows is how many of a history's newest items each signal reads.
var maxRows = [personal]int{Together: 1000, Learned: 1000, Next: 10, Near: 20, TwoSteps: 20, Alike: 50, Main: 1000, Repeat: math.MaxInt}

// maxTimedRows is a closer limit for data with times, where the newest items say the most.
const maxTimedRows = 200

// Query holds one user's scores, until it is released.
type Query struct {
	*profile
	ranker  *Ranker
	reader  *historyReader
	entries []entry
	whole   historyFeatures
	// terms are the rows that the history selects.
	terms []term
	// own is the rows of Repeat: each entry's item.
	own       []int32
	baseScale float32
	// sums holds the weighted sum of the terms for every item, and touched lists those that have a term, unless dense is set.
	sums    []float32
	touched []int32
	listed  selection.Bitset
	dense   bool
}

// term is a row of a table, with its weight.
type term struct {
	matrix.Row
	signal Signal
	// entry gives the row's weight, and source is the item or the neighbouring user whose row it is.
	entry, source int32
	// scale is the part of weight that is not fitted.
	scale, weight float32
}

var one = []float32{1}

// Query scores every item for a user. Repeats says that the list may hold what they have seen.
func (r *Ranker) Query(user *User, repeats bool) *Query {
	q := r.queries.Get().(*Query)
	if q.profile = r.profiles[0](); repeats {
		q.profile = r.profiles[1]()
	}
	q.entries, q.whole = q.reader.read(user, r.model.Items, r.now)
	q.baseScale = logLinear(q.weights.BaseScale[:], q.whole[:])
	q.selectRows(user)
	q.accumulate()
	return q
}

func (q *Query) selectRows(user *User) {
	r := q.ranker
	q.terms, q.own = q.terms[:0], q.own[:0]
	add := func(signal Signal, entry int, source int32, row matrix.Row, scale float32) {
		if row.Len() > 0 {
			weight := scale * logLinear(q.weights.Signals[signal][:], q.entries[entry].features[:])
			q.terms = append(q.terms, term{row, signal, int32(entry), source, scale, weight})
		}
	}
	for s, table := range r.tables {
		signal := Signal(s)
		if table == nil || q.weights.Signals[signal][entryBias] == off {
			continue
		}
		rows := maxRows[signal]
		if r.rules.Timed() {
			rows = min(rows, maxTimedRows)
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
		q.own = append(q.own, q.entries[i].item)
	}
	if q.weights.Signals[Repeat][entryBias] == off {
		return
	}
	for i := range q.entries {
		add(Repeat, i, q.own[i], matrix.Row{Index: q.own[i : i+1], Values: one}, 1)
	}
}

// off, as a signal's bias, says that the signal is not used.
const off = -100

// accumulate adds up the terms. Unless they cover much of the catalogue, it lists the items that they touch.
func (q *Query) accumulate() {
	added := 0
	for i := range q.terms {
		addRow(q.sums, q.terms[i].Row, q.terms[i].weight)
		added += q.terms[i].Len()
	}
	if q.touched, q.dense = q.touched[:0], added > len(q.sums)/3; q.dense {
		return
	}
	for i := range q.terms {
		for _, item := range q.terms[i].Index {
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

// addRow rounds each product, so that fused and unfused arithmetic give the same bits.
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

// Personal reports whether an item's score owes anything to the history.
func (q *Query) Personal(item int32) bool { return q.sums[item] > 0 }

// Score returns an item's score, which is above 0.
func (q *Query) Score(item int32) float32 {
	return float32(q.multipliers[item]*max(0, q.sums[item])) + float32(q.baseScale*q.bases[item])
}

// Offer offers s every item that may be among the best or, without fallback, every Personal one.
func (q *Query) Offer(s *selection.Selection, fallback bool) {
	if s.MaxOpen < len(q.sums)/16 {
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
		if score := q.Score(item); float64(score) >= s.Threshold && q.Personal(item) {
			s.Offer(item, score)
		}
	}
	if !fallback {
		return
	}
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

// offerDense offers the Personal items in one pass over the catalogue.
func (q *Query) offerDense(s *selection.Selection) {
	multipliers, bases, scale := q.multipliers[:len(q.sums)], q.bases[:len(q.sums)], q.baseScale
	threshold := float32(s.Threshold)
	for item, sum := range q.sums {
		if score := float32(multipliers[item]*sum) + float32(scale*bases[item]); score >= threshold && sum > 0 {
			s.Offer(int32(item), score)
			threshold = float32(s.Threshold)
		}
	}
}

// Liked returns the items in which the history shows interest.
func (q *Query) Liked() []int32 { return q.own }
