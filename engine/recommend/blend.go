package recommend

import (
	"slices"

	"kindred.dev/kindred/engine/blend"
	"kindred.dev/kindred/engine/selection"
)

// recommendBlend fills a list by the blend. Personal and popular items are on one scale there.
func (r *Recommender) recommendBlend(list *list, user User, o Options) ([]Result, error) {
	asker := blend.User{Stored: user.stored, Sent: user.sent, Row: user.profile.Row, Open: list.Open}
	if !r.itemMode() && user.Row.Len() > 0 {
		var err error
		if asker.Neighbours, err = r.nearestUsers(user.Query); err != nil {
			return nil, err
		}
	}
	q := r.ranker().Query(&asker, o.Repeats)
	defer q.Release()
	rejected := list.closeRejected(user.profile.Seen, q.Liked())
	list.fillWithNew(o, r.newItems, func(s *selection.Selection) { q.Offer(s, true) }, func() {
		list.fill(Neighbours, func(s *selection.Selection) { q.Offer(s, !o.NoFallback) })
	})
	for i := range list.results {
		if result := &list.results[i]; result.Source == Neighbours && !q.Personal(result.Index) {
			result.Source = Popular
		}
	}
	if o.Only != nil && !o.NoFallback {
		list.reopen(rejected)
		list.fill(Popular, offerUnscored)
	}
	page := list.page()
	if o.Explain {
		r.explainBlend(page, user, q, list.Selection)
	}
	return page, nil
}

// closeRejected rules out what a user has seen and does not like, such as a returned item,
// even where repeats are allowed. It returns those that were open.
func (l *list) closeRejected(seen, liked []int32) (rejected []int32) {
	if !l.repeats {
		return nil
	}
	liked = slices.Sorted(slices.Values(liked))
	for _, item := range seen {
		if _, ok := slices.BinarySearch(liked, item); !ok && l.Open.Has(item) {
			l.close(item)
			rejected = append(rejected, item)
		}
	}
	return rejected
}

func (l *list) reopen(items []int32) {
	for _, item := range items {
		l.Open.Add(item)
	}
	l.MaxOpen = l.Open.Count()
}

func (r *Recommender) explainBlend(page []Result, user User, q *blend.Query, s *selection.Selection) {
	history := user.profile.Row
	values := s.Spread(history)
	defer s.Unspread(history)
	credit := r.newAttribution(values, s)
	for i := range page {
		result := &page[i]
		boost := s.Multiplier(result.Index, result.Score)
		var signals [blend.Signals]float64
		if result.Score > 0 {
			q.Explain(result.Index, func(signal blend.Signal, source int32, amount float64) {
				if signals[signal] += amount; signal == blend.Main && !r.itemMode() {
					credit.add(source, amount)
				} else if source >= 0 {
					credit.amounts[source] += amount
				}
			})
		}
		var best topReasons
		credit.flush(history, &best)
		why := best.explanation(result.Score, boost, values)
		why.Signals = []SignalPart{}
		for signal, amount := range signals {
			if amount != 0 {
				why.Signals = append(why.Signals, SignalPart{blend.Signal(signal).String(), selection.ToScore(amount * boost)})
			}
		}
		result.Why = &why
	}
}
