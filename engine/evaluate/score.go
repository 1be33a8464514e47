package evaluate

import (
	"context"
	"maps"
	"math"
	"slices"

	"kindred.dev/kindred/engine/matrix"
	"kindred.dev/kindred/engine/model"
	"kindred.dev/kindred/engine/predict"
	"kindred.dev/kindred/engine/quality"
	"kindred.dev/kindred/engine/recommend"
)

// Score measures a model that was trained on s.Train.
func (s *Split) Score(ctx context.Context, m *model.Model) (quality.Metrics, error) {
	metrics, err := s.lists(ctx, m)
	if err != nil {
		return nil, err
	}
	errors, err := s.errors(ctx, m)
	maps.Copy(metrics, errors)
	return metrics, err
}

// Baselines returns a result that lacks only a model's own metrics.
func (s *Split) Baselines(ctx context.Context) (quality.Result, error) {
	result := s.describe()
	m := s.tableless(model.Settings{Ranking: model.SumRanking}.WithDefaults())
	if s.wantsLists() {
		r := recommend.New(m)
		best := s.serve(r, r.Popular)
		rankers := map[*quality.Metrics]ranker{&result.Popularity: best}
		if m.Interactions.Trend != nil {
			best = s.serve(r, r.Trending)
			rankers[&result.Trending] = best
		}
		if s.options.Repeats {
			rankers[&result.Frequent] = s.mostFrequent(best)
		}
		for metrics, rank := range rankers {
			var err error
			if *metrics, err = s.scoreLists(ctx, rank); err != nil {
				return result, err
			}
		}
	}
	if s.wantsErrors() {
		predictor := predict.New(m)
		pairs, values := s.pairs()
		predictions := make([]predict.Prediction, len(pairs))
		for i, pair := range pairs {
			predictions[i] = predictor.Baseline(pair)
			predictions[i].Support = 1 // the biases cover every pair
		}
		maps.Copy(result.Popularity, s.scoreErrors(predictions, values))
	}
	return result, nil
}

func (s *Split) describe() quality.Result {
	result := quality.Result{Protocol: s.protocol, From: s.from, Users: s.Users(), Sampled: s.sampled, Notes: s.Notes, Popularity: quality.Metrics{}}
	if s.options.Protocol == NextItem {
		for _, t := range s.rounds[0].cases {
			result.Lists += min(1, len(t.relevant))
		}
	}
	if len(s.rounds) > 1 {
		result.UsersAt = map[int]int{}
		for _, r := range s.rounds {
			result.UsersAt[r.lengths[0]] = r.users
		}
	}
	return result
}

// tableless returns a model in which no row has a neighbour.
func (s *Split) tableless(settings model.Settings) *model.Model {
	m := s.Train.Data()
	rows := m.Interactions.RowIDs(settings.Mode).Len()
	m.Settings, m.Table = settings, &matrix.CSR{Width: rows, Offsets: make([]int64, rows+1)}
	return m
}

func (s *Split) wants(metric string) bool { return s.options.wants(metric, s.Train.Interactions) }
func (s *Split) wantsLists() bool         { return s.options.wantsLists(s.Train.Interactions) }
func (s *Split) wantsErrors() bool        { return slices.ContainsFunc(quality.ErrorMetrics(), s.wants) }

func (s *Split) lists(ctx context.Context, m *model.Model) (quality.Metrics, error) {
	if !s.wantsLists() {
		return quality.Metrics{}, nil
	}
	return s.scoreLists(ctx, s.recommendations(ctx, recommend.New(m)))
}

func (s *Split) errors(ctx context.Context, m *model.Model) (quality.Metrics, error) {
	if !s.wantsErrors() {
		return quality.Metrics{}, nil
	}
	pairs, values := s.pairs()
	predictions, err := predict.New(m).Pairs(ctx, pairs)
	if err != nil {
		return nil, err
	}
	return s.scoreErrors(predictions, values), nil
}

// pairs returns the hidden entries.
func (s *Split) pairs() (pairs []predict.Pair, values []float32) {
	r := s.Train.Interactions
	for _, t := range s.rounds[0].cases {
		for _, item := range t.hidden.Index {
			pairs = append(pairs, predict.Pair{User: orUnknown(r.ByUser, t.user), Item: orUnknown(r.ByItem(), item)})
		}
		values = append(values, t.hidden.Values...)
	}
	return pairs, values
}

func orUnknown(rows *matrix.CSR, i int32) int32 {
	if i < 0 || int(i) >= rows.Rows() || rows.Size(i) == 0 {
		return predict.Unknown
	}
	return i
}

// scoreErrors measures predicted ratings. An error over no pair has no figure.
func (s *Split) scoreErrors(predictions []predict.Prediction, values []float32) quality.Metrics {
	var squared, absolute, supported mean
	for i, prediction := range predictions {
		miss := prediction.Rating - float64(values[i])
		squared.add(float64(miss * miss))
		absolute.add(math.Abs(miss))
		if prediction.Support > 0 {
			supported.add(float64(miss * miss))
		}
	}
	metrics := quality.Metrics{quality.RMSE: math.Sqrt(squared.value()), quality.MAE: absolute.value(), quality.SupportedRMSE: math.Sqrt(supported.value())}
	maps.DeleteFunc(metrics, func(metric string, _ float64) bool {
		return !s.wants(metric) || squared.count == 0 || metric == quality.SupportedRMSE && supported.count == 0
	})
	return metrics
}
