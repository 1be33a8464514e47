package evaluate

import (
	"cmp"
	"context"
	"slices"

	"kindred.dev/kindred/engine/events"
	"kindred.dev/kindred/engine/model"
	"kindred.dev/kindred/engine/neighbours"
	"kindred.dev/kindred/engine/quality"
	"kindred.dev/kindred/engine/similarity"
)

const (
	// sampleUsers are scored, which puts nDCG's standard error near 0.005.
	sampleUsers = 2000
	// A model trains on at least sampleEvents, and on samplePerItem for each item:
	// with fewer, neighbours are noise while popularity still holds.
	sampleEvents  = 2_000_000
	samplePerItem = 40
)

// Sample evaluates the settings of data, a model without a table that has its log, at a
// bounded cost. It scores the users with the lowest hashes, so that much the same users take
// part at every refresh. It measures errors of ratings only if o.Metrics names them. What the
// build itself would refuse, under the same maxWork, is refused before any of this work.
// If the data is too small to be measured, the error wraps ErrNothingHidden.
func Sample(ctx context.Context, data *model.Model, o Options, maxWork float64) (*quality.Result, error) {
	settings := data.Settings.WithDefaults()
	if err := cmp.Or(o.Validate(), o.Admits(settings), settings.Suit(data.Interactions)); err != nil {
		return nil, err
	}
	measure, err := similarity.Bind(settings.Similarity, data.Interactions, settings.Mode)
	if err != nil {
		return nil, err
	}
	if err := neighbours.Check(measure, neighbours.Options{K: settings.K, MaxWork: maxWork}); err != nil {
		return nil, err
	}
	s, err := newSplit(ctx, data, o.forBuild(), sampleEvents)
	if err != nil {
		return nil, err
	}
	_, err = similarity.Bind(settings.Similarity, s.Train.Interactions, settings.Mode)
	if cmp.Or(err, settings.Suit(s.Train.Interactions)) != nil {
		return nil, nothingHidden("the model needs values that differ, and all that do were held out")
	}
	trials, err := s.Compare(ctx, []model.Settings{settings}, maxWork)
	if err != nil {
		return nil, err
	}
	return &trials[0].Result, nil
}

func (o Options) forBuild() Options {
	if o.Users = cmp.Or(o.Users, sampleUsers); len(o.Metrics) == 0 {
		o.Metrics = quality.ListMetrics()
	}
	return o
}

// Unscored returns data without the events that Sample scores under the same options.
// A search for settings must never see what its choice is scored on.
func Unscored(ctx context.Context, data *model.Model, o Options) (*model.Model, error) {
	s, err := NewSplit(ctx, data, o.forBuild())
	if err != nil {
		return nil, err
	}
	return s.Train, nil
}

// NewValidationSplit divides the training side of a split with the same options once more,
// for a search. Like Sample, it trains on a sample of large data.
func NewValidationSplit(ctx context.Context, train *model.Model, o Options) (*Split, error) {
	o.From = "" // nothing in train is that late
	if o.Protocol == TopRated {
		o.Protocol = Holdout
	}
	return newSplit(ctx, train, o, sampleEvents)
}

// sampleTraining keeps the users who are scored, and those with the lowest hashes, up to
// about the given number of events, or as many as the items need.
func (d *splitter) sampleTraining(size int) {
	_, items := d.data.Interactions.Active()
	kept, left := make([]bool, len(d.users)), max(size, samplePerItem*items)
	take := func(user int32) {
		if user != visitor && !kept[user] {
			kept[user], left = true, left-d.train.Size(user)
		}
	}
	for _, t := range d.split.rounds[0].cases {
		take(t.user)
	}
	for _, user := range d.users {
		if left > 0 || d.train.Size(user) == 0 {
			take(user)
		}
	}
	if !slices.Contains(kept, false) {
		return
	}
	d.split.sampled = true
	d.train = d.train.Prefixes(func(user int32, h events.History) int {
		if kept[user] {
			return h.Len()
		}
		return 0
	})
}
