package blend

import (
	"context"
	"slices"

	"kindred.dev/kindred/engine/fault"
	"kindred.dev/kindred/engine/matrix"
	"kindred.dev/kindred/engine/selection"
	"kindred.dev/kindred/engine/topk"
)

// trial is a model of a split's earlier events.
type trial struct {
	data  Data
	split split
	model *Model
	main  MainTable
	// sold holds the items that have an earlier like. Any other is in the data only because it
	// sells later, which would teach the fit that unsold items are sure to.
	sold selection.Bitset
}

func newTrial(ctx context.Context, d Data, s split, o Options) (t *trial, err error) {
	d.soldOnly = true
	t = &trial{data: d, split: s}
	if t.model, err = build(ctx, d, s.earlier, s.rules.Newest, [2]Weights{defaultWeights(), defaultWeights()}, o); err != nil {
		return nil, err
	}
	t.sold = selection.NewBitset(len(t.model.Items))
	for item, features := range t.model.Items {
		if features[itemUnsold] == 0 {
			t.sold.Add(int32(item))
		}
	}
	if o.Main == nil {
		return t, nil
	}
	earlier, err := s.rules.Merge(ctx, s.earlier, d.Interactions.Users, d.Interactions.Items)
	if err != nil {
		return nil, err
	}
	if t.main, err = o.Main(ctx, earlier); fault.IsInput(err) {
		return t, nil // a part of the data may not suit the measure, whose weights then stay the defaults
	}
	return t, err
}

func (t *trial) ranker() *Ranker { return NewRanker(t.model, &t.split.rules, t.main) }

// open makes the items that a case's list may hold the candidates of s, and returns the targets among them.
func (t *trial) open(s *selection.Selection, c *fitCase, repeats bool) []int32 {
	copy(s.Open, t.sold)
	for i, item := range c.known.Items {
		if !repeats && t.data.Rules.Kind(c.known.Kind(i)).Seen {
			s.Open.Remove(item)
		}
	}
	return slices.DeleteFunc(slices.Clone(c.targets), func(item int32) bool { return !s.Open.Has(item) })
}

func (t *trial) userOf(c *fitCase) *User {
	user := &User{Stored: c.stored, Sent: c.sent, Row: t.data.Interactions.ByUser.Row(c.user)}
	if t.main.Nearest == nil {
		return user
	}
	items := slices.Concat(c.stored.Items, c.sent.Items)
	slices.Sort(items)
	var shown matrix.Row
	for _, item := range slices.Compact(items) {
		if value, ok := user.Row.Find(item); ok {
			shown.Index, shown.Values = append(shown.Index, item), append(shown.Values, value)
		}
	}
	user.Neighbours = t.main.Nearest(c.user, shown)
	return user
}

// eachList visits the ten best items of the first cases, under the trial's weights.
func (t *trial) eachList(cases int, repeats bool, visit func(q *Query, best []topk.Key, targets []int32)) {
	r, s := t.ranker(), selection.New(len(t.model.Items))
	for i := range t.split.cases[:min(cases, len(t.split.cases))] {
		c := &t.split.cases[i]
		targets := t.open(s, c, repeats)
		q := r.Query(t.userOf(c), repeats)
		s.Begin(10)
		q.Offer(s, true)
		visit(q, s.Best.Sorted(), targets)
		q.Release()
	}
}

// hits counts the cases, of some, that have a target among their ten best items.
func (t *trial) hits(repeats bool) (hits int) {
	t.eachList(500, repeats, func(_ *Query, best []topk.Key, targets []int32) {
		if slices.ContainsFunc(best, func(key topk.Key) bool { return slices.Contains(targets, key.Index()) }) {
			hits++
		}
	})
	return hits
}

// shares returns each signal's mean part in the scores of the ten best items, over some cases.
func (t *trial) shares(repeats bool) map[string]float64 {
	var sums [Signals]float64
	var total float64
	t.eachList(300, repeats, func(q *Query, best []topk.Key, _ []int32) {
		for _, key := range best {
			q.Explain(key.Index(), func(signal Signal, _ int32, amount float64) { sums[signal] += amount / float64(key.Score()) })
			total++
		}
	})
	shares := map[string]float64{}
	for signal, sum := range sums {
		if share := roundShare(sum / max(1, total)); share > 0 {
			shares[Signal(signal).String()] = share
		}
	}
	return shares
}
