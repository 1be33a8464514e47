package evaluate

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"kindred.dev/kindred/engine/fault"
	"kindred.dev/kindred/engine/matrix"
	"kindred.dev/kindred/engine/neighbours"
	"kindred.dev/kindred/engine/predict"
)

// ErrNothingHidden says that the data is too small to leave a user to score.
var ErrNothingHidden = errors.New("no user can be scored")

// Split is a data set divided into what a model may learn from and what it is
// scored on. It is safe for concurrent use.
type Split struct {
	// Train has only users and items with an interaction, so under the hold-out
	// protocol it is just what reading a file without the hidden rows gives.
	Train *matrix.Interactions
	// Overlap counts the pairs of a test set that were taken out of the training data.
	Overlap int
	// Strangers counts the users of a test set whom Train lacks.
	Strangers int

	options  Options
	protocol string
	rounds   []round
}

// round is the users whose lists are scored at some lengths.
type round struct {
	lengths []int
	probes  []probe
}

// probe is one user as the model sees them, and what it must find.
type probe struct {
	user neighbours.Query
	// hidden is in index order, which puts items that Train lacks first.
	hidden matrix.Row
}

// NewSplit divides a data set by the options' protocol.
func NewSplit(ctx context.Context, r *matrix.Interactions, o Options) (*Split, error) {
	if err := o.Validate(); err != nil {
		return nil, err
	}
	o = o.WithDefaults()
	if o.Protocol == TopRated {
		return hideTopRated(r, o)
	}
	return holdOut(ctx, r, newHashes(r, o.Seed), indices(r.Users.Len()), o)
}

// Given returns the split that scores on test, whose values must be transformed
// as those of r are. A pair that is in both is not trained on.
func Given(r, test *matrix.Interactions, o Options) (*Split, error) {
	if err := o.Validate(); err != nil {
		return nil, err
	}
	if o.Protocol == TopRated || o.Split == Time || o.Fraction != 0 {
		return nil, invalid("a test set is a split of its own; leave out the protocol, the split and the fraction")
	}
	o = o.WithDefaults()
	everyone := indices(test.Users.Len())
	marks, overlap := newMarks(r, indices(r.Users.Len())), 0
	for _, p := range align(r, test, everyone) {
		for _, item := range p.hidden.Index {
			if e, ok := slices.BinarySearch(p.user.Row.Index, item); ok {
				marks.of(int(p.user.Self))[e] = true
				overlap++
			}
		}
	}
	if overlap == r.ByUser.Entries() {
		return nil, fault.New(fault.InvalidData, "the test set has every pair of the data set, which leaves nothing to train on; give the training part as the data set")
	}
	s := &Split{Train: marks.subset(false), Overlap: overlap, options: o, protocol: o.describe("split=file")}
	probes := align(s.Train, test, newHashes(test, o.Seed).sample(everyone, o.Users))
	if !slices.ContainsFunc(probes, probe.known) {
		return nil, fault.New(fault.InvalidData, "the test set shares no user or no item with the training data; check that both have the same ids and columns")
	}
	for _, p := range probes {
		if p.user.Self == predict.Unknown {
			s.Strangers++
		}
	}
	s.rounds = []round{{o.At, probes}}
	return s, s.check()
}

func (p probe) known() bool {
	return p.user.Self != predict.Unknown && slices.Max(p.hidden.Index) != predict.Unknown
}

// align returns a probe for each of some users of test, with train's indices.
func align(train, test *matrix.Interactions, users []int32) []probe {
	items := make([]int32, test.Items.Len())
	for i := range items {
		items[i] = predict.Index(train.Items, test.Items.At(int32(i)))
	}
	probes := make([]probe, 0, len(users))
	for _, user := range users {
		row := test.ByUser.Row(user)
		if row.Len() == 0 {
			continue
		}
		p := probe{user: neighbours.Query{Self: predict.Index(train.Users, test.Users.At(user))}}
		if p.user.Self != predict.Unknown {
			p.user.Row = train.ByUser.Row(p.user.Self)
		}
		p.hidden = matrix.Row{Index: make([]int32, 0, row.Len()), Values: make([]float32, 0, row.Len())}
		for _, known := range []bool{false, true} {
			for e, item := range row.Index {
				if known == (items[item] != predict.Unknown) {
					p.hidden = appendEntry(p.hidden, items[item], row.Values[e])
				}
			}
		}
		probes = append(probes, p)
	}
	return probes
}

// check refuses a split on which a metric that was asked for has no meaning.
func (s *Split) check() error {
	if slices.ContainsFunc(s.options.Metrics, IsError) && s.Train.Scale.Min == s.Train.Scale.Max {
		return invalid("every value is %v, so there is no rating to predict; use a list's metric, such as %s", s.Train.Scale.Min, NDCG)
	}
	if from := s.options.RelevantFrom; from != nil && s.Users() == 0 {
		return invalid("%w: no hidden value is %v or more; lower the value from which items are relevant", ErrNothingHidden, *from)
	}
	return nil
}

// Users is the number of users who are scored, at the shortest length.
func (s *Split) Users() int {
	if !s.wantsLists() {
		return len(s.rounds[0].probes)
	}
	return s.listed(s.rounds[0])
}

// listed is the number of a round's users who have a relevant item to find.
func (s *Split) listed(r round) (users int) {
	for _, p := range r.probes {
		if slices.ContainsFunc(p.hidden.Values, s.relevant) {
			users++
		}
	}
	return users
}

func (s *Split) relevant(value float32) bool {
	return s.options.RelevantFrom == nil || value >= float32(*s.options.RelevantFrom)
}

// describe returns the identifier of a protocol. Its version must change with
// any change here that moves the figures of the same model.
func (o Options) describe(split string) string {
	text := fmt.Sprintf("%s/v1 %s seed=%d", o.Protocol, split, o.Seed)
	if o.RelevantFrom != nil {
		text += fmt.Sprintf(" relevantFrom=%v", *o.RelevantFrom)
	}
	if o.Users > 0 {
		text += fmt.Sprintf(" users=%d", o.Users)
	}
	return text
}

func indices(n int) []int32 {
	all := make([]int32, n)
	for i := range all {
		all[i] = int32(i)
	}
	return all
}

func appendEntry(row matrix.Row, index int32, value float32) matrix.Row {
	return matrix.Row{Index: append(row.Index, index), Values: append(row.Values, value)}
}
