package evaluate

import (
	"cmp"
	"context"
	"slices"

	"kindred.dev/kindred/engine/events"
	"kindred.dev/kindred/engine/neighbours"
	"kindred.dev/kindred/engine/recommend"
)

// ranker returns the best n items for a case.
type ranker func(t *testCase, n int) ([]recommend.Result, error)

// route is one of a recommender's lists for a user.
type route func(user recommend.User, o recommend.Options) ([]recommend.Result, error)

// serve asks for each case's list as a request would.
func (s *Split) serve(r *recommend.Recommender, list route) ranker {
	return func(t *testCase, n int) ([]recommend.Result, error) {
		user := recommend.Nobody()
		if t.row != nil {
			user = recommend.UserOf(neighbours.Query{Self: t.user, Row: *t.row})
		} else if t.user != visitor {
			user = r.User(t.user)
		}
		o := recommend.Options{N: n, Repeats: s.options.Repeats, NoFallback: s.options.Protocol == TopRated}
		return list(r.WithHistory(user, t.recent), o)
	}
}

func (s *Split) recommendations(ctx context.Context, r *recommend.Recommender) ranker {
	return s.serve(r, func(user recommend.User, o recommend.Options) ([]recommend.Result, error) {
		return r.Recommend(ctx, user, o)
	})
}

// mostFrequent ranks the items that a user has liked most often, and then those of fill.
// Ties go to the item that is trending more.
func (s *Split) mostFrequent(fill ranker) ranker {
	rules, trend := &s.Train.Rules, s.Train.Interactions.Trend
	return func(t *testCase, n int) ([]recommend.Result, error) {
		counts, histories := map[int32]float32{}, []events.History{t.recent}
		if t.user != visitor {
			histories = append(histories, s.Train.Log.History(t.user))
		}
		for _, h := range histories {
			for i, item := range h.Items {
				if rules.Likes(rules.Value(&h, i)) {
					counts[item]++
				}
			}
		}
		var list []recommend.Result
		for item, count := range counts {
			list = append(list, recommend.Result{Index: item, Score: count})
		}
		slices.SortFunc(list, func(a, b recommend.Result) int {
			order := cmp.Compare(b.Score, a.Score)
			if order == 0 && trend != nil {
				order = cmp.Compare(trend[b.Index], trend[a.Index])
			}
			return cmp.Or(order, cmp.Compare(a.Index, b.Index))
		})
		rest, err := fill(t, n)
		return append(list, slices.DeleteFunc(rest, func(r recommend.Result) bool { return counts[r.Index] > 0 })...), err
	}
}
