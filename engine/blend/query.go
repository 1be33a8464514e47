package blend

import (
	"math"
	"math/bits"
	"slices"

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
	// scores is scratch space.
	scores []float32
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
	q.weighRows()
	q.accumulate()
	return q
}

// selectRows lists the row of each entry in each table.
func (q *Query) selectRows(user *User) {
	r := q.ranker
	q.rows, q.liked = q.rows[:0], q.liked[:0]
	add := func(signal Signal, entry int, source int32, row matrix.Row, scale float32) {
		if row.Len() > 0 {
			// Appending a filled struct would copy it through the stack, which stalls the processor.
			q.rows = append(q.rows, weightedRow{})
			t := &q.rows[len(q.rows)-1]
			t.Index, t.Values, t.signal, t.entry, t.source, t.scale = row.Index, row.Values, signal, int32(entry), source, scale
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
	for i, item := range q.liked {
		if q.weights.uses(Repeat) && (user.Open == nil || user.Open.Has(item)) {
			add(Repeat, i, item, matrix.Row{Index: q.liked[i : i+1], Values: repeatValues}, 1)
		}
	}
}

// weighRows gives each row the weight that its entry's features earn.
func (q *Query) weighRows() {
	features := entryKind + min(maxKinds, len(q.ranker.rules.Kinds)) // the others are 0
	for i := range q.rows {
		t := &q.rows[i]
		t.weight = t.scale * logLinear(q.weights.Signals[t.signal][:features], q.entries[t.entry].features[:])
	}
}

// accumulate adds up the rows. Unless they cover much of the catalogue, it lists the items that they touch.
func (q *Query) accumulate() {
	addRows(q.sums, q.rows)
	added := 0
	for i := range q.rows {
		added += q.rows[i].Len()
	}
	if q.touched, q.dense = q.touched[:0], added > len(q.sums)/8; q.dense {
		return
	}
	touched, count := slices.Grow(q.touched, added)[:added], 0
	for i := range q.rows {
		for _, item := range q.rows[i].Index {
			touched[count] = item
			if !q.listed.Has(item) {
				count++
			}
			q.listed.Add(item)
		}
	}
	q.touched = touched[:count]
	q.listed.RemoveEach(q.touched)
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
	switch {
	case s.MaxOpen < len(q.touched) || q.dense && s.MaxOpen < len(q.sums)/64:
		for item := range s.Open.All() {
			q.offerIfPersonal(s, item)
		}
	case q.dense:
		q.offerDense(s)
	default:
		q.offerTouched(s)
	}
	if fallback {
		q.offerBases(s)
	}
}

// offerTouched scores before it offers. In so short a loop, the cache misses of a large catalogue overlap.
func (q *Query) offerTouched(s *selection.Selection) {
	q.scores = slices.Grow(q.scores[:0], len(q.touched))
	scores, sums, multipliers, bases, baseScale := q.scores[:len(q.touched)], q.sums, q.multipliers, q.bases, q.baseScale
	for i, item := range q.touched {
		scores[i] = float32(multipliers[item]*sums[item]) + float32(baseScale*bases[item])
	}
	for i, score := range scores {
		if float64(score) >= s.Threshold {
			q.offerIfPersonal(s, q.touched[i])
		}
	}
}

// offerBases offers the items that are not Personal. They score only their base, so the first one below
// the threshold ends the search. If that takes more steps than there are candidates, it visits those instead.
func (q *Query) offerBases(s *selection.Selection) {
	offer := func(key topk.Key) (reaches bool) {
		score := q.baseScale * key.Score()
		if reaches = float64(score) >= s.Threshold; reaches && s.Open.Has(key.Index()) && !q.Personal(key.Index()) {
			s.Offer(key.Index(), score)
		}
		return reaches
	}
	for steps, key := range q.byBase {
		if !offer(key) {
			return
		}
		if steps > s.MaxOpen {
			for item := range s.Open.All() {
				if other := topk.NewKey(q.bases[item], item); other < key {
					offer(other)
				}
			}
			return
		}
	}
}

func (q *Query) offerIfPersonal(s *selection.Selection, item int32) {
	if score := q.Score(item); float64(score) >= s.Threshold && q.Personal(item) {
		s.Offer(item, score)
	}
}

// offerDense offers the Personal items, in one pass over the catalogue.
func (q *Query) offerDense(s *selection.Selection) {
	for word, end := 0, 64*len(s.Open); word < len(s.Open); word++ {
		at := 64 * word
		skipped, mask := firstReaching(s.Open[word:], q.sums[at:end], q.multipliers[at:end], q.bases[at:end], q.baseScale, float32(s.Threshold))
		for word += skipped; mask != 0; mask &= mask - 1 {
			q.offerIfPersonal(s, int32(64*word+bits.TrailingZeros64(mask)))
		}
	}
}

// Liked returns the items in which the history shows interest.
func (q *Query) Liked() []int32 { return q.liked }
