package evaluate

import (
	"context"
	"maps"
	"math"
	"slices"

	"kindred.dev/kindred/engine/matrix"
	"kindred.dev/kindred/engine/model"
	"kindred.dev/kindred/engine/neighbours"
	"kindred.dev/kindred/engine/predict"
	"kindred.dev/kindred/engine/recommend"
)

// Score measures a model that was trained on s.Train.
func (s *Split) Score(ctx context.Context, m *model.Model) (Metrics, error) {
	metrics, err := s.lists(ctx, m)
	if err != nil {
		return nil, err
	}
	errors, err := s.errors(ctx, m)
	maps.Copy(metrics, errors)
	return metrics, err
}

// Popularity measures the baseline: the most popular items that a user has not
// seen, and the rating that the biases alone predict.
func (s *Split) Popularity(ctx context.Context) (Metrics, error) {
	m := s.tableless(model.Settings{}.WithDefaults())
	metrics := Metrics{}
	if s.wantsLists() {
		r := recommend.New(m)
		var err error
		metrics, err = s.scoreLists(ctx, func(user neighbours.Query, n int) ([]recommend.Result, error) {
			return r.Popular(recommend.UserOf(user), recommend.Options{N: n})
		})
		if err != nil {
			return nil, err
		}
	}
	if s.wantsErrors() {
		predictor, pairs := predict.New(m), s.pairs()
		maps.Copy(metrics, s.scoreErrors(func(i int) predict.Prediction { return predictor.Baseline(pairs[i]) }))
	}
	return metrics, nil
}

// Result puts a model's metrics and the baseline's under the split's protocol.
func (s *Split) Result(metrics, popularity Metrics) Result {
	result := Result{Protocol: s.protocol, Users: s.Users(), Metrics: metrics, Popularity: popularity}
	if len(s.rounds) > 1 {
		result.UsersAt = map[int]int{}
		for _, r := range s.rounds {
			result.UsersAt[r.lengths[0]] = s.listed(r)
		}
	}
	return result
}

// tableless returns a model in which no row has a neighbour.
func (s *Split) tableless(settings model.Settings) *model.Model {
	rows := s.Train.RowIDs(settings.Mode).Len()
	return &model.Model{Settings: settings, Interactions: s.Train, Table: &matrix.CSR{Width: rows, Offsets: make([]int64, rows+1)}}
}

func (s *Split) wants(metric string) bool {
	if len(s.options.Metrics) > 0 {
		return slices.Contains(s.options.Metrics, metric)
	}
	rated := s.Train.Scale.Min < s.Train.Scale.Max && s.Train.Transform != matrix.Log
	return !IsError(metric) || rated && s.options.Protocol == Holdout && metric != SupportedRMSE
}

func (s *Split) wantsLists() bool  { return slices.ContainsFunc(listMetrics, s.wants) }
func (s *Split) wantsErrors() bool { return slices.ContainsFunc(errorMetrics, s.wants) }

func (s *Split) lists(ctx context.Context, m *model.Model) (Metrics, error) {
	if !s.wantsLists() {
		return Metrics{}, nil
	}
	r := recommend.New(m)
	return s.scoreLists(ctx, func(user neighbours.Query, n int) ([]recommend.Result, error) {
		return r.Recommend(ctx, recommend.UserOf(user), recommend.Options{N: n, NoFallback: s.options.Protocol == TopRated})
	})
}

func (s *Split) errors(ctx context.Context, m *model.Model) (Metrics, error) {
	if !s.wantsErrors() {
		return Metrics{}, nil
	}
	predictions, err := predict.New(m).Pairs(ctx, s.pairs())
	if err != nil {
		return nil, err
	}
	return s.scoreErrors(func(i int) predict.Prediction { return predictions[i] }), nil
}

// pairs returns the hidden entries of a hold-out.
func (s *Split) pairs() (pairs []predict.Pair) {
	for _, p := range s.rounds[0].probes {
		for _, item := range p.hidden.Index {
			pairs = append(pairs, predict.Pair{User: p.user.Self, Item: item})
		}
	}
	return pairs
}

// scoreErrors measures the ratings that were predicted for the pairs.
func (s *Split) scoreErrors(predicted func(pair int) predict.Prediction) Metrics {
	var squared, absolute, supported mean
	for _, p := range s.rounds[0].probes {
		for _, value := range p.hidden.Values {
			prediction := predicted(squared.count)
			miss := prediction.Rating - float64(value)
			squared.add(float64(miss * miss))
			absolute.add(math.Abs(miss))
			if prediction.Support > 0 {
				supported.add(float64(miss * miss))
			}
		}
	}
	if supported.count == 0 { // as for the baseline; 0 would look perfect
		supported = squared
	}
	metrics := Metrics{RMSE: math.Sqrt(squared.value()), MAE: absolute.value(), SupportedRMSE: math.Sqrt(supported.value())}
	maps.DeleteFunc(metrics, func(metric string, _ float64) bool { return !s.wants(metric) })
	return metrics
}
