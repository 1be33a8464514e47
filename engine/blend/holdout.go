package blend

import (
	"context"
	"slices"

	"kindred.dev/kindred/engine/fault"
	"kindred.dev/kindred/engine/matrix"
	"kindred.dev/kindred/engine/selection"
	"kindred.dev/kindred/engine/topk"
)

// holdout is a split with a model of its earlier events, on which weights are fitted and checked.
type holdout struct {
	data  Data
	split split
	model *Model
	main  MainTable
	// sold holds the items that have an earlier like. Any other is in the data only because it
	// sells later, which would teach the fit that every unsold item is about to sell.
	sold selection.Bitset
}

func newHoldout(ctx context.Context, d Data, s split, o Options) (h *holdout, err error) {
	d.soldOnly, o.Histories = true, make([]bool, d.Interactions.Items.Len())
	for _, c := range s.cases {
		for _, item := range slices.Concat(c.stored.Items, c.sent.Items) {
			o.Histories[item] = true
		}
	}
	h = &holdout{data: d, split: s}
	if h.model, err = build(ctx, d, s.earlier, s.rules.Newest, [2]Weights{defaultWeights(), defaultWeights()}, o); err != nil {
		return nil, err
	}
	h.sold = selection.NewBitset(len(h.model.Items))
	for item, features := range h.model.Items {
		if features[itemUnsold] == 0 {
			h.sold.Add(int32(item))
		}
	}
	if o.Main == nil {
		return h, nil
	}
	earlier, err := s.rules.Merge(ctx, s.earlier, d.Interactions.Users, d.Interactions.Items)
	if err != nil {
		return nil, err
	}
	if h.main, err = o.Main(ctx, earlier); fault.IsInput(err) {
		return h, nil // a part of the data may not suit the measure, whose weights then stay the defaults
	}
	return h, err
}

func (h *holdout) ranker() *Ranker { return NewRanker(h.model, &h.split.rules, h.main) }

// openCandidates makes the items that a case's list may hold the candidates of s, and returns the targets among them.
func (h *holdout) openCandidates(s *selection.Selection, c *fitCase, repeats bool) []int32 {
	copy(s.Open, h.sold)
	for i, item := range c.known.Items {
		if !repeats && h.data.Rules.Kind(c.known.Kind(i)).Seen {
			s.Open.Remove(item)
		}
	}
	return slices.DeleteFunc(slices.Clone(c.targets), func(item int32) bool { return !s.Open.Has(item) })
}

// userOf returns a case's user. In user mode, their neighbours are found from the case's own events.
func (h *holdout) userOf(c *fitCase) *User {
	user := &User{Stored: c.stored, Sent: c.sent, Row: h.data.Interactions.ByUser.Row(c.user)}
	if h.main.Nearest == nil {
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
	user.Neighbours = h.main.Nearest(c.user, shown)
	return user
}

// eachList visits the ten best items of the first cases, under the holdout's weights.
func (h *holdout) eachList(cases int, repeats bool, visit func(q *Query, best []topk.Key, targets []int32)) {
	r, s := h.ranker(), selection.New(len(h.model.Items))
	for i := range h.split.cases[:min(cases, len(h.split.cases))] {
		c := &h.split.cases[i]
		targets := h.openCandidates(s, c, repeats)
		q := r.Query(h.userOf(c), repeats)
		s.Begin(10)
		q.Offer(s, true)
		visit(q, s.Best.Sorted(), targets)
		q.Release()
	}
}

// hits counts those of the first cases that have a target among their ten best items.
func (h *holdout) hits(repeats bool) (hits int) {
	h.eachList(500, repeats, func(_ *Query, best []topk.Key, targets []int32) {
		if slices.ContainsFunc(best, func(key topk.Key) bool { return slices.Contains(targets, key.Index()) }) {
			hits++
		}
	})
	return hits
}

// shares returns each signal's mean part in the scores of the ten best items, over some cases.
func (h *holdout) shares(repeats bool) map[string]float64 {
	var sums [Signals]float64
	var total float64
	h.eachList(300, repeats, func(q *Query, best []topk.Key, _ []int32) {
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
