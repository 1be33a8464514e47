// Package evaluate measures how well a model recommends and predicts, on events that
// it has not seen, beside simple baselines. Its lists come from the serving code.
package evaluate

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"kindred.dev/kindred/engine/events"
	"kindred.dev/kindred/engine/fault"
	"kindred.dev/kindred/engine/matrix"
	"kindred.dev/kindred/engine/model"
	"kindred.dev/kindred/engine/quality"
)

// ErrNothingHidden says that the data is too small to leave a user to score.
var ErrNothingHidden = errors.New("no user can be scored")

func nothingHidden(format string, args ...any) error {
	return fault.New(fault.InvalidData, "%w: %s", ErrNothingHidden, fmt.Sprintf(format, args...))
}

// Split is a data set divided into what a model may learn from and what it is
// scored on. It is safe for concurrent use.
type Split struct {
	// Train is a model without settings or a table. It has the ids and the catalogue of the
	// whole data set, and the log and interactions that a build of the training part would have.
	Train *model.Model
	// Notes tell the user what was not scored as they may expect.
	Notes []string

	options  Options
	protocol string
	// from is the cut-off of a split by date.
	from time.Time
	// sampled says that only some users are trained on.
	sampled bool
	rounds  []round
}

// round is the cases whose lists are scored at some lengths.
type round struct {
	lengths []int
	cases   []testCase
	// users counts those who have a relevant item or, if no list is scored, a hidden one.
	users int
}

// NewSplit divides data, a model without a table that has its log, by the options' protocol.
func NewSplit(ctx context.Context, data *model.Model, o Options) (*Split, error) {
	return newSplit(ctx, data, o, 0)
}

// newSplit trains on a sample of users with about the given number of events, unless that is 0.
func newSplit(ctx context.Context, data *model.Model, o Options, size int) (*Split, error) {
	if err := o.check(data.Interactions); err != nil {
		return nil, err
	}
	d := &splitter{data: data, options: o.WithDefaults(), hashes: newHashes(data.Interactions, o.Seed)}
	d.users = d.hashes.order()
	var err error
	timed := data.Rules.Timed()
	switch {
	case o.Protocol == TopRated:
		return d.hideTopRated()
	case !timed && (o.Split == Time || o.Split == Date || o.From != "" || o.Protocol == NextItem):
		return nil, invalid("the data has no times that put its events in order; name its time column, or use the %s protocol with the %s split", Holdout, Random)
	case !timed:
		err = d.holdOut(Random)
	case o.Split == Random || o.Split == Time:
		err = d.holdOut(o.Split)
	case o.Split == "" && o.From == "" && o.Protocol != NextItem && isBaskets(data.Log):
		if err = d.holdOut(Random); err == nil {
			d.split.Notes = append(d.split.Notes, "nearly every user's events are at one time, as an order's are, so the random split is used in place of a cut-off")
		}
	default:
		err = d.cutOrHoldOut(o.Fraction)
	}
	if err != nil {
		return nil, err
	}
	if size > 0 {
		d.sampleTraining(size)
	}
	d.split.Train, err = trainingSide(ctx, data, d.log())
	return d.split, err
}

// splitter makes a split of one data set.
type splitter struct {
	data    *model.Model
	options Options
	hashes  hashes
	// users holds everyone, in the order in which samples take them.
	users []int32

	split *Split
	// train is a view of the events to train on, but for the pairs in held.
	train *events.Log
	held  [][]int32 // by user, in item order
}

func (d *splitter) log() *events.Log {
	if d.held == nil && d.split.sampled {
		return d.train.Compact() // a view of a few users is slow to read from a file
	}
	if d.held == nil {
		return d.train
	}
	return d.train.Filter(func(user, item int32) bool {
		_, held := slices.BinarySearch(d.held[user], item)
		return !held
	})
}

// trainingSide returns what a build would make of a part of data's log.
func trainingSide(ctx context.Context, data *model.Model, part *events.Log) (*model.Model, error) {
	rules, all := data.Rules.For(part), data.Interactions
	interactions, err := rules.Merge(ctx, part, all.Users, all.Items)
	if err != nil {
		return nil, err
	}
	interactions.Scale = all.Scale
	return &model.Model{Interactions: interactions, Rules: rules, Log: part, Catalog: data.Catalog}, nil
}

// check refuses options that have no meaning for a data set.
func (o Options) check(r *matrix.Interactions) error {
	if err := o.Validate(); err != nil {
		return err
	}
	if slices.ContainsFunc(o.Metrics, quality.IsError) && r.Scale.Min == r.Scale.Max {
		return invalid("every value is %v, so there is no rating to predict; use a list's metric, such as %s", r.Scale.Min, quality.NDCG)
	}
	return o.checkRelevant(r)
}

func (o Options) checkRelevant(r *matrix.Interactions) error {
	if from := o.RelevantFrom; from != nil && float32(*from) > float32(r.Scale.Max) {
		return invalid("no hidden value is %v or more, since the %s values reach only %.4g; lower evaluation.relevantFrom (--relevant-from), or set dataset.values to raw",
			*from, r.Transform, r.Scale.Max)
	}
	return nil
}

// Users is the number of users who are scored, at the shortest length.
func (s *Split) Users() int { return s.rounds[0].users }

// Transformed returns a split whose models learn from transformed values. Its own must
// be raw. The hidden values stay so, and the result is for the metrics of lists.
func (s *Split) Transformed(t matrix.Transform) *Split {
	if t == s.Train.Interactions.Transform {
		return s
	}
	other := *s
	other.Train = s.Train.Transformed(t)
	return &other
}

// describe returns the identifier of a protocol. Its version must change with
// any change here that moves the figures of the same model.
func (o Options) describe(split string) string {
	text := fmt.Sprintf("%s/v2 %s seed=%d", o.Protocol, split, o.Seed)
	if o.Repeats {
		text += " repeats"
	}
	if o.RelevantFrom != nil {
		text += fmt.Sprintf(" relevantFrom=%v", *o.RelevantFrom)
	}
	if o.Users > 0 {
		text += fmt.Sprintf(" users=%d", o.Users)
	}
	return text
}
