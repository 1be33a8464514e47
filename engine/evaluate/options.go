package evaluate

import (
	"cmp"
	"slices"
	"strings"

	"kindred.dev/kindred/engine/fault"
	"kindred.dev/kindred/engine/matrix"
	"kindred.dev/kindred/engine/model"
	"kindred.dev/kindred/engine/quality"
)

// Protocol is a way to hide interactions from a model and to score its answers.
type Protocol string

// The protocols.
const (
	// Holdout scores one list for each user against all their hidden items.
	Holdout Protocol = "holdout"
	// NextItem predicts each of a user's hidden events from those before it.
	NextItem Protocol = "next-item"
	// TopRated hides one user's highest ratings at a time.
	TopRated Protocol = "top-rated"
)

// SplitBy says which events are hidden.
type SplitBy string

// The ways to split.
const (
	// Date takes everything from one cut-off on. It is the default where the data has times.
	Date SplitBy = "date"
	// Random goes by a seeded hash of the user's and the item's ids.
	Random SplitBy = "random"
	// Time takes each user's latest.
	Time SplitBy = "time"
)

// maxUnaskedErrors is the most interactions at which errors are measured without being
// named. Past it, they take many times as long as the lists.
const maxUnaskedErrors = 5_000_000

// MaxLength is the longest list that can be scored.
const MaxLength = 1000

// ListsOnly returns the options for hidden interactions that have no values. It
// refuses those that need some.
func (o Options) ListsOnly() (Options, error) {
	if o.RelevantFrom != nil || slices.ContainsFunc(o.Metrics, quality.IsError) {
		return o, invalid("the test set has no values, so no error can be measured and no value is relevant; add its value column, or use a list's metric, such as %s", quality.NDCG)
	}
	if len(o.Metrics) == 0 {
		o.Metrics = quality.ListMetrics()
	}
	return o, nil
}

// Options says how to evaluate. The zero value gives the defaults.
type Options struct {
	Protocol Protocol `json:"protocol,omitempty"`
	Split    SplitBy  `json:"split,omitempty"`
	// From is the cut-off, as a date or a time. Without it, one is chosen from the data.
	From string `json:"from,omitempty"`
	// Fraction is the share that is hidden: of each user's interactions, 0.2, or by date, of all events.
	Fraction float64 `json:"fraction,omitempty"`
	Seed     uint64  `json:"seed,omitempty"`
	// At holds the lengths of the lists that are scored: 10.
	At []int `json:"at,omitempty"`
	// Metrics names what to measure, without lengths. Empty means all that apply.
	Metrics []string `json:"metrics,omitempty"`
	// RelevantFrom is the lowest value that makes a hidden item a hit. Without
	// it, a hit is what events.Rules.Likes.
	RelevantFrom *float64 `json:"relevantFrom,omitempty"`
	// Repeats scores the lists that may hold what the user has seen.
	Repeats bool `json:"repeats,omitempty"`
	// Users is the most users to score, chosen by a hash of their ids; 0 is all.
	Users int `json:"users,omitempty"`
}

// WithDefaults fills in what is unset and does not depend on the data.
func (o Options) WithDefaults() Options {
	o.Protocol = cmp.Or(o.Protocol, Holdout)
	o.Fraction = cmp.Or(o.Fraction, 0.2)
	o.At = slices.Compact(slices.Sorted(slices.Values(o.At)))
	if len(o.At) == 0 {
		o.At = []int{10}
	}
	return o
}

// Validate refuses options that cannot work on any data.
func (o Options) Validate() error {
	o = o.WithDefaults()
	for _, metric := range o.Metrics {
		if !slices.Contains(quality.AllMetrics(), metric) {
			return invalid("unknown metric %q; use %s, and set list lengths with evaluation.at (--at)", metric, strings.Join(quality.AllMetrics(), ", "))
		}
		if o.Protocol != Holdout && quality.IsError(metric) {
			return invalid("the %s protocol scores lists only; use %s for %s", o.Protocol, Holdout, metric)
		}
	}
	if _, err := parseFrom(o.From); err != nil && o.From != "" {
		return err
	}
	switch {
	case o.Protocol != Holdout && o.Protocol != NextItem && o.Protocol != TopRated:
		return invalid("unknown protocol %q; use %s, %s or %s", o.Protocol, Holdout, NextItem, TopRated)
	case o.Split != "" && o.Split != Date && o.Split != Random && o.Split != Time:
		return invalid("unknown split %q; use %s, %s or %s", o.Split, Date, Random, Time)
	case o.From != "" && (o.Split == Random || o.Split == Time):
		return invalid("evaluation.from (--from) is the cut-off of the %s split, and the %s split has none; leave out one of them", Date, o.Split)
	case o.Protocol == TopRated && (o.Split == Time || o.Split == Date || o.From != "" || o.Repeats):
		return invalid("the %s protocol hides ratings by value; use %s to split by time, or to score repeats", TopRated, Holdout)
	case o.Protocol == NextItem && o.Split == Random:
		return invalid("the %s protocol predicts later events; use the %s or the %s split", NextItem, Date, Time)
	case !(o.Fraction > 0 && o.Fraction < 1):
		return invalid("the held-out fraction is %v; it must lie between 0 and 1, as 0.2 does", o.Fraction)
	case o.At[0] < 1 || slices.Max(o.At) > MaxLength:
		return invalid("list lengths are %v; each must be from 1 to %d", o.At, MaxLength)
	case o.Users < 0:
		return invalid("the number of users to score is %d; use a positive number", o.Users)
	}
	return nil
}

// Admits refuses models that cannot be scored in this way on any data.
func (o Options) Admits(grid ...model.Settings) error {
	for _, settings := range grid {
		if err := settings.Validate(); err != nil {
			return err
		}
		if o.Protocol == TopRated && settings.Mode != matrix.UserMode {
			return invalid("the %s protocol finds each user's neighbours anew, so it needs mode %s; use that, or the %s protocol", TopRated, matrix.UserMode, Holdout)
		}
		if o.Protocol == TopRated && settings.WithDefaults().Ranking == model.BlendRanking {
			return invalid("the %s protocol cannot hide ratings from ranking %s; use %s or %s", TopRated, model.BlendRanking, model.SumRanking, model.PredictionRanking)
		}
	}
	return nil
}

// wants reports whether a metric is to be measured on a data set.
func (o Options) wants(metric string, r *matrix.Interactions) bool {
	if len(o.Metrics) > 0 {
		return slices.Contains(o.Metrics, metric)
	}
	rated := r.Scale.Min < r.Scale.Max && r.Transform != matrix.Log
	cheap := r.ByUser.Entries() <= maxUnaskedErrors
	return !quality.IsError(metric) || rated && cheap && o.Protocol == Holdout && metric != quality.SupportedRMSE
}

func (o Options) wantsLists(r *matrix.Interactions) bool {
	return slices.ContainsFunc(quality.ListMetrics(), func(metric string) bool { return o.wants(metric, r) })
}

func invalid(format string, args ...any) error {
	return fault.New(fault.InvalidSettings, format, args...)
}
