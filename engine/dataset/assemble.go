package dataset

import (
	"cmp"
	"context"
	"slices"

	"kindred.dev/kindred/engine/events"
	"kindred.dev/kindred/engine/matrix"
)

// rulesFor settles what the values mean, and notes it in the summary.
func rulesFor(l *loaded, s *Summary) *events.Rules {
	o := l.options
	weighted := len(o.EventWeights) > 0
	s.Kind, s.Duplicates, s.Values = Ratings, cmp.Or(o.Duplicates, Latest), matrix.Raw
	switch events := !l.layout.has(valueRole); {
	case weighted, events && o.Duplicates == Sum:
		s.Kind, s.Duplicates, s.Values = Counts, cmp.Or(o.Duplicates, Sum), matrix.Log
	case l.layout.counts() && o.Scale == nil:
		s.Kind, s.Duplicates, s.Values = Counts, cmp.Or(o.Duplicates, Sum), matrix.Binary
		if o.HalfLife != "" {
			s.Values = matrix.Log // binary values would undo the decay
		}
	case events:
		s.Kind = Events
	}
	s.Values = cmp.Or(o.Values, s.Values)

	r := &events.Rules{Duplicates: s.Duplicates, Counts: s.Kind == Counts, MinValue: o.MinValue, Limits: o.Limits, Scale: o.Scale, Transform: s.Values}
	if o.KeepRaw {
		r.Transform = matrix.Raw
	}
	r.HalfLife, _ = seconds("halfLife", o.HalfLife) // Validate has passed both
	r.Window, _ = seconds("window", o.Window)
	if l.layout.has(eventRole) {
		r.Kinds, _ = l.kinds.sorted()
		r.Other = new(l.kinds.unnamed(otherKinds))
	}
	return r
}

// assemble makes the matrix, and the log if that is kept. It counts in l and s what it leaves out.
func assemble(ctx context.Context, l *loaded, users, items ranked, s *Summary) (*matrix.Interactions, error) {
	if slices.Max(l.skipped[:]) > 0 {
		users, items = users.usedBy(l.blocks, userRole), items.usedBy(l.blocks, itemRole)
	}
	s.Rules = rulesFor(l, s)
	if s.Extent = l.extentOf(users, items, s); l.options.Counted != nil {
		if err := l.options.Counted(s.Extent); err != nil {
			return nil, err
		}
	}
	all, err := distribute(ctx, l, users, items, s.Rules)
	if err != nil {
		return nil, err
	}
	source, space := &all.Source, matrix.Row{Index: all.keys, Values: all.values}
	if l.options.KeepEvents || l.unrated {
		if s.Log, err = all.log(ctx, s.Rules, l.layout.has(valueRole)); err != nil {
			return nil, err
		}
		if l.unrated {
			rateUnrated(s.Log, s.Rules)
		}
		source, space = s.Log.Source(users.IDs, items.IDs), matrix.Row{}
	}
	r, report, err := s.Rules.MergeRaw(ctx, source, space)
	if err != nil {
		return nil, err
	}
	s.account(l, report)
	s.Users, s.Items = r.Active()
	s.Interactions, s.RawScale = int64(r.ByUser.Entries()), r.Scale
	if s.Kind == Ratings {
		s.Rules.Ratings = s.Rules.RatingsOf(r)
	}
	r.ApplyTransform(s.Rules.Transform)
	return r, nil
}

func (l *loaded) extentOf(users, items ranked, s *Summary) Extent {
	e := Extent{Rows: l.kept(), LiveEvents: s.LiveEvents, Users: int64(users.Len()), Items: int64(items.Len()), IDBytes: int64(len(users.Text) + len(items.Text)), EventBytes: 4}
	for role, bytes := range map[int]int64{valueRole: 4, timeRole: 8, eventRole: 1} {
		if l.layout.has(role) {
			e.EventBytes += bytes
		}
	}
	return e
}

// account adds what the merge left out to what the workers did.
func (s *Summary) account(l *loaded, report *events.Report) {
	s.DuplicateRows, s.Found = report.Merged, Size{report.Users, report.Items, report.Pairs}
	for why, count := range report.Skipped {
		l.skipped[outsideWindow+reason(why)] += count
	}
	for code, kind := range s.Rules.Kinds {
		why := unlistedEvent
		if _, listed := l.options.EventWeights[kind.Name]; listed {
			why = weightlessEvent
		}
		l.skipped[why] += report.Weightless[code]
	}
}
