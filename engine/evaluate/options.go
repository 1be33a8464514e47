package evaluate

import (
	"cmp"
	"slices"
	"strings"

	"kindred.dev/kindred/engine/fault"
	"kindred.dev/kindred/engine/matrix"
	"kindred.dev/kindred/engine/model"
)

// Protocol is a way to hide interactions from a model and to score its answers.
type Protocol string

// The protocols.
const (
	// Holdout hides a share of every user's interactions at once.
	Holdout Protocol = "holdout"
	// TopRated hides one user's highest ratings at a time.
	TopRated Protocol = "top-rated"
)

// SplitBy says which of a user's interactions a hold-out takes.
type SplitBy string

// The ways to split.
const (
	// Random goes by a seeded hash of the user's and the item's ids.
	Random SplitBy = "random"
	// Time takes each user's latest. It needs Interactions.Times.
	Time SplitBy = "time"
)

// MaxLength is the longest list that can be scored.
const MaxLength = 1000

var (
	listMetrics  = []string{NDCG, Precision, Recall, MAP, HitRate, Coverage}
	errorMetrics = []string{RMSE, MAE, SupportedRMSE}
	allMetrics   = slices.Concat(listMetrics, errorMetrics)
)

// MetricNames returns the metrics that Options.Metrics can name.
func MetricNames() []string { return slices.Clone(allMetrics) }

// ListsOnly returns the options for hidden interactions that have no values. It
// refuses those that need some.
func (o Options) ListsOnly() (Options, error) {
	if o.RelevantFrom != nil || slices.ContainsFunc(o.Metrics, IsError) {
		return o, invalid("the test set has no values, so no error can be measured and no value is relevant; add its value column, or use a list's metric, such as %s", NDCG)
	}
	if len(o.Metrics) == 0 {
		o.Metrics = listMetrics
	}
	return o, nil
}

// Options says how to evaluate. The zero value gives the defaults.
type Options struct {
	Protocol Protocol `json:"protocol,omitempty"`
	Split    SplitBy  `json:"split,omitempty"`
	// Fraction is the share of each user's interactions that is held out: 0.2.
	Fraction float64 `json:"fraction,omitempty"`
	Seed     uint64  `json:"seed,omitempty"`
	// At holds the lengths of the lists that are scored: 10.
	At []int `json:"at,omitempty"`
	// Metrics names what to measure, without lengths. Empty means all that apply.
	Metrics []string `json:"metrics,omitempty"`
	// RelevantFrom is the lowest value that makes a hidden item a good answer.
	RelevantFrom *float64 `json:"relevantFrom,omitempty"`
	// Users is the most users to score, chosen by a hash of their ids; 0 is all.
	Users int `json:"users,omitempty"`
}

// WithDefaults fills in what is unset.
func (o Options) WithDefaults() Options {
	o.Protocol = cmp.Or(o.Protocol, Holdout)
	o.Split = cmp.Or(o.Split, Random)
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
		if !slices.Contains(allMetrics, metric) {
			return invalid("unknown metric %q; use %s, and set list lengths with evaluation.at (--at)", metric, strings.Join(allMetrics, ", "))
		}
		if o.Protocol == TopRated && IsError(metric) {
			return invalid("the %s protocol scores lists only; use %s for %s", TopRated, Holdout, metric)
		}
	}
	switch {
	case o.Protocol != Holdout && o.Protocol != TopRated:
		return invalid("unknown protocol %q; use %s or %s", o.Protocol, Holdout, TopRated)
	case o.Split != Random && o.Split != Time:
		return invalid("unknown split %q; use %s or %s", o.Split, Random, Time)
	case o.Protocol == TopRated && o.Split == Time:
		return invalid("the %s protocol hides ratings by value; use %s to split by time", TopRated, Holdout)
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
	}
	return nil
}

func invalid(format string, args ...any) error {
	return fault.New(fault.InvalidSettings, format, args...)
}
