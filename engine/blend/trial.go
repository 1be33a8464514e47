package blend

import (
	"context"

	"kindred.dev/kindred/engine/fault"
	"kindred.dev/kindred/engine/selection"
)

// trial is a model of a split's earlier events.
type trial struct {
	data  Data
	split split
	model *Model
	main  MainTable
}

func newTrial(ctx context.Context, d Data, s split, o Options) (t *trial, err error) {
	t = &trial{data: d, split: s}
	if t.model, err = build(ctx, d, s.earlier, s.rules.Newest, [2]Weights{defaultWeights(), defaultWeights()}, o); err != nil || o.Main == nil {
		return t, err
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

// shares returns each signal's mean part in the scores of the best ten items, over some cases.
func (t *trial) shares(repeats bool) map[string]float64 {
	const cases, length = 300, 10
	r, s := t.ranker(), selection.New(len(t.model.Items))
	var sums [Signals]float64
	var total float64
	for i := range t.split.cases[:min(cases, len(t.split.cases))] {
		c := &t.split.cases[i]
		if s.Open.Fill(s.Size); !repeats {
			closeSeen(s, t.data.Rules, &c.known)
		}
		q := r.Query(c.userOf(t.data, t.main), repeats)
		s.Begin(length)
		q.Offer(s, true)
		for _, key := range s.Best.Sorted() {
			q.Explain(key.Index(), func(signal Signal, _ int32, amount float64) { sums[signal] += amount / float64(key.Score()) })
			total++
		}
		q.Release()
	}
	shares := map[string]float64{}
	for signal, sum := range sums {
		if share := roundShare(sum / max(1, total)); share > 0 {
			shares[Signal(signal).String()] = share
		}
	}
	return shares
}
