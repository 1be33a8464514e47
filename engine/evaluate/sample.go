package evaluate

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"kindred.dev/kindred/engine/matrix"
	"kindred.dev/kindred/engine/model"
	"kindred.dev/kindred/engine/neighbours"
	"kindred.dev/kindred/engine/similarity"
)

const (
	// sampleUsers are scored, which puts nDCG's standard error near 0.005.
	sampleUsers = 2000
	// A model trains on at least sampleFloor interactions, and on samplePerItem
	// for each item: with fewer, neighbours are noise while popularity still holds.
	sampleFloor   = 500_000
	samplePerItem = 40
	// Past smallData interactions a sample has at most half, so that its table and
	// its lists together cost less than the build's own table.
	smallData = 200_000
)

// Sample evaluates a build's settings at a fraction of the build's cost. It trains
// on the users with the lowest hashes, as many as the catalogue needs, and scores
// the first of them, so that much the same users take part at every refresh. It
// measures errors of ratings only if o.Metrics names them. It returns nil if the
// data is too small to hold anything out. What the build itself would refuse,
// under the same maxWork, is refused before any of this work.
func Sample(ctx context.Context, r *matrix.Interactions, settings model.Settings, o Options, maxWork float64) (*Result, error) {
	settings = settings.WithDefaults()
	if err := cmp.Or(o.Validate(), o.Admits(settings)); err != nil {
		return nil, err
	}
	measure, err := similarity.Bind(settings.Similarity, r, settings.Mode)
	if err != nil {
		return nil, err
	}
	if err := neighbours.Check(measure, neighbours.Options{K: settings.K, MaxWork: maxWork}); err != nil {
		return nil, err
	}
	o = o.WithDefaults()
	if len(o.Metrics) == 0 {
		o.Metrics = listMetrics
	}
	s, err := sampleSplit(ctx, r, o)
	if errors.Is(err, ErrNothingHidden) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	if _, err := similarity.Bind(settings.Similarity, s.Train, settings.Mode); err != nil {
		return nil, nil // what the measure needs, such as a second value, was held out
	}
	trials, err := s.Compare(ctx, []model.Settings{settings}, maxWork)
	if err != nil {
		return nil, err
	}
	return &trials[0].Result, nil
}

func sampleSplit(ctx context.Context, r *matrix.Interactions, o Options) (*Split, error) {
	asked := o.Users
	o.Users = cmp.Or(asked, sampleUsers)
	if o.Protocol == TopRated {
		return hideTopRated(r, o)
	}
	h := newHashes(r, o.Seed)
	s, err := holdOut(ctx, r, h, trainingUsers(r, h, asked), o)
	if err == nil {
		s.protocol += " sampled"
	}
	return s, err
}

// trainingUsers returns a sample's users in index order. They are at least as
// many as were asked for, whatever that costs.
func trainingUsers(r *matrix.Interactions, h hashes, asked int) []int32 {
	users := indices(r.Users.Len())
	h.shuffle(users)
	enough, most := max(sampleFloor, samplePerItem*r.Items.Len()), max(smallData, r.ByUser.Entries()/2)
	entries := 0
	for taken, user := range users {
		if taken >= asked && (entries >= most || entries >= enough && taken >= sampleUsers) {
			users = users[:taken]
			break
		}
		entries += r.ByUser.Size(user)
	}
	slices.Sort(users)
	return users
}
