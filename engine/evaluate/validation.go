package evaluate

import (
	"cmp"
	"context"
	"slices"

	"kindred.dev/kindred/engine/matrix"
)

// These serve a search for settings, which must never see what its choice is scored on.

// Unscored returns r without the interactions that Sample scores under the same options.
func Unscored(ctx context.Context, r *matrix.Interactions, o Options) (*matrix.Interactions, error) {
	o.Users = cmp.Or(o.Users, sampleUsers)
	s, err := NewSplit(ctx, r, o)
	if err != nil {
		return nil, err
	}
	return s.Train, nil
}

// NewSplitOfPart is a hold-out of those users with the lowest hashes who have
// about the given number of interactions between them, or as many as the catalogue needs.
func NewSplitOfPart(ctx context.Context, r *matrix.Interactions, o Options, interactions int) (*Split, error) {
	if err := o.Validate(); err != nil {
		return nil, err
	}
	h, users := newHashes(r, o.Seed), indices(r.Users.Len())
	h.shuffle(users)
	taken := 0
	for left := max(interactions, samplePerItem*r.Items.Len()); left > 0 && taken < len(users); taken++ {
		left -= r.ByUser.Size(users[taken])
	}
	slices.Sort(users[:taken])
	return holdOut(ctx, r, h, users[:taken], o.WithDefaults())
}

// Transformed returns a hold-out whose models learn from transformed values.
// The hidden values stay raw, so it is for the metrics of lists.
func (s *Split) Transformed(t matrix.Transform) *Split {
	if t == s.Train.Transform {
		return s
	}
	other := *s
	other.Train = s.Train.Transformed(t)
	probes := slices.Clone(s.rounds[0].probes)
	for i := range probes {
		if user := &probes[i].user; user.Row.Len() > 0 {
			user.Row = other.Train.ByUser.Row(user.Self)
		}
	}
	other.rounds = []round{{s.rounds[0].lengths, probes}}
	return &other
}
