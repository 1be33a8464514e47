package recommend

import (
	"context"
	"slices"

	"kindred.dev/kindred/engine/matrix"
	"kindred.dev/kindred/engine/model"
	"kindred.dev/kindred/engine/neighbours"
	"kindred.dev/kindred/engine/predict"
	"kindred.dev/kindred/engine/selection"
	"kindred.dev/kindred/engine/topk"
)

// method is how one user's candidates get their scores.
type method struct {
	score scorer
	// terms visits what each neighbour adds to an item's score. The neighbours are
	// items of the history in item mode, and users in user mode. Values is the history as a dense row.
	terms func(item int32, values []float32, visit func(neighbour int32, term float64)) error
}

// methodFor chooses the way to score the candidates that are open in s.
func (r *Recommender) methodFor(ctx context.Context, user neighbours.Query, o Options, s *selection.Selection) (method, error) {
	switch {
	case user.Row.Len() == 0:
		return method{score: func(*selection.Selection) {}}, nil
	case r.predicts():
		return r.byPrediction(ctx, user, o, s)
	case !r.itemMode():
		nearest, err := r.nearestUsers(user)
		return bySum(nearest, r.model.Interactions.ByUser, matrix.Row.Find), err
	case r.hasOnlyRareItems(user):
		return bySum(user.Row, r.model.Table, findUnordered), nil
	default:
		return r.byCandidates(user.Row, s.MaxOpen), nil
	}
}

// bySum scores the items by the sum of m's rows, each times its weight.
func bySum(weights matrix.Row, m *matrix.CSR, find func(row matrix.Row, column int32) (float32, bool)) method {
	return method{
		score: func(s *selection.Selection) { s.OfferSum(weights, m) },
		terms: func(item int32, _ []float32, visit func(int32, float64)) error {
			for e, i := range weights.Index {
				if value, ok := find(m.Row(i), item); ok {
					visit(i, float64(weights.Values[e])*float64(value))
				}
			}
			return nil
		},
	}
}

func findUnordered(row matrix.Row, column int32) (float32, bool) {
	if at := slices.Index(row.Index, column); at >= 0 {
		return row.Values[at], true
	}
	return 0, false
}

// byCandidates scores each item by those of its own neighbours that are in the history.
func (r *Recommender) byCandidates(history matrix.Row, candidates int) method {
	table := r.model.Table
	m := method{
		score: func(s *selection.Selection) { r.itemIndex().Offer(s, history) },
		terms: func(item int32, values []float32, visit func(int32, float64)) error {
			row := table.Row(item)
			for e, neighbour := range row.Index {
				if values[neighbour] != 0 {
					visit(neighbour, float64(row.Values[e])*float64(values[neighbour]))
				}
			}
			return nil
		},
	}
	// A few candidates set no score to beat, and their own rows are quicker to read than every tier.
	if candidates <= 64+2*history.Len() {
		m.score = func(s *selection.Selection) { s.OfferOpen(history, table) }
	}
	return m
}

// hasOnlyRareItems reports whether no item has a neighbour in a newcomer's history,
// as happens with rare items. Their own neighbours are then used.
func (r *Recommender) hasOnlyRareItems(user neighbours.Query) bool {
	return user.Self == neighbours.NoRow && !r.itemIndex().HoldsAny(user.Row.Index)
}

// nearestUsers returns a user's neighbours in user mode. A newcomer for whom
// the measure is undefined, as Pearson is on one event, is matched by overlap.
func (r *Recommender) nearestUsers(user neighbours.Query) (matrix.Row, error) {
	if r.isStored(user) {
		return r.model.Table.Row(user.Self), nil
	}
	finder, err := r.model.Finder(matrix.UserMode)
	if err != nil {
		return matrix.Row{}, err
	}
	nearest := finder.Nearest(user, r.model.Settings.K)
	if nearest.Len() > 0 || user.Self != neighbours.NoRow {
		return nearest, nil
	}
	if finder, err = r.overlap(); err != nil {
		return matrix.Row{}, err
	}
	return finder.Nearest(user, r.model.Settings.K), nil
}

// byPrediction scores the items by their predicted rating.
func (r *Recommender) byPrediction(ctx context.Context, user neighbours.Query, o Options, s *selection.Selection) (method, error) {
	var scored []topk.Key
	keep := func(item int32, p predict.Prediction) {
		rated := r.model.Interactions.ByItem().Size(item) > 0
		if rated && (o.MinDeviation == nil || p.Raw-p.Mean > *o.MinDeviation) {
			scored = append(scored, topk.NewKey(selection.ToScore(p.Raw), item))
		}
	}
	// Predicting all unseen items at once takes a scan for each item of the history, unless it is cached.
	singly := slices.DeleteFunc(slices.Clone(user.Row.Index), func(item int32) bool { return !s.Open.Has(item) })
	if s.MaxOpen <= user.Row.Len()/4 {
		singly = slices.Collect(s.Open.All())
	} else if err := r.predictor.Unseen(ctx, user, keep); err != nil {
		return method{}, err
	}
	predictions, err := r.predictor.Items(ctx, user, singly)
	if err != nil {
		return method{}, err
	}
	for i, p := range predictions {
		// Without support a mean is the baseline, which has no place in a ranking.
		if p.Support > 0 || r.model.Settings.Predictor.Method != model.MeanMethod {
			keep(singly[i], p)
		}
	}
	return method{
		score: func(s *selection.Selection) {
			for _, k := range scored {
				s.Offer(k.Index(), k.Score())
			}
		},
		terms: func(item int32, _ []float32, visit func(int32, float64)) error {
			terms, err := r.predictor.Terms(user, item)
			for e, neighbour := range terms.Index {
				visit(neighbour, float64(terms.Values[e]))
			}
			return err
		},
	}, nil
}
