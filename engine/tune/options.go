package tune

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"kindred.dev/kindred/engine/evaluate"
	"kindred.dev/kindred/engine/fault"
	"kindred.dev/kindred/engine/quality"
)

// Defaults and limits.
const (
	DefaultTrials = 40
	// A blend of more than largeEvents has QuickTrials by default: there a trial takes
	// seconds, and the blend has little to gain from one more table.
	QuickTrials   = 10
	largeEvents   = 2_000_000
	MaxTrials     = 1000
	defaultLength = 10
)

// Options says which metric to improve, and in how many trials.
type Options struct {
	// Metric is a name such as "recall@20" or "rmse"; the default is "ndcg@10".
	Metric string `json:"metric,omitempty"`
	// Trials is the most models that are scored; 0 is the default.
	Trials int `json:"trials,omitempty"`
}

// Goal is a metric and, if it is a list's, the list's length.
type Goal struct {
	Metric string
	Length int
}

// String returns the goal's key in quality.Metrics.
func (g Goal) String() string {
	if g.IsError() {
		return g.Metric
	}
	return quality.Name(g.Metric, g.Length)
}

// IsError reports whether the goal is to predict ratings, and not to rank.
func (g Goal) IsError() bool { return quality.IsError(g.Metric) }

// Metrics returns those that can be tuned for. Coverage is not one, since random lists would win.
func Metrics() []string {
	return []string{quality.NDCG, quality.Precision, quality.Recall, quality.MAP, quality.MRR, quality.HitRate, quality.RMSE, quality.MAE}
}

// Goal returns what valid options ask for.
func (o Options) Goal() Goal {
	metric, text, hasLength := strings.Cut(cmp.Or(o.Metric, quality.NDCG), "@")
	g := Goal{strings.ToLower(metric), defaultLength}
	if hasLength {
		g.Length, _ = strconv.Atoi(text) // a failure is out of range, for Validate to refuse
	}
	return g
}

// WithDefaults fills in what is unset and does not depend on the data, in valid options.
func (o Options) WithDefaults() Options {
	return Options{Metric: o.Goal().String(), Trials: o.Trials}
}

// budget returns the most trials of a search on some number of events.
func (o Options) budget(blends bool, events int) int {
	if blends && events > largeEvents {
		return cmp.Or(o.Trials, QuickTrials)
	}
	return cmp.Or(o.Trials, DefaultTrials)
}

// Validate checks the metric and the budget.
func (o Options) Validate() error {
	switch g := o.Goal(); {
	case !slices.Contains(Metrics(), g.Metric):
		return invalid("cannot tune for %q; use one of %s, with a list's length as in recall@20", o.Metric, strings.Join(Metrics(), ", "))
	case g.IsError() && strings.Contains(o.Metric, "@"):
		return invalid("cannot tune for %q; an error of ratings has no length, so write %s", o.Metric, g.Metric)
	case g.Length < 1 || g.Length > evaluate.MaxLength:
		return invalid("cannot tune for %q; the list's length must be from 1 to %d", o.Metric, evaluate.MaxLength)
	case o.Trials < 0 || o.Trials > MaxTrials:
		return invalid("the number of trials is %d; it must be from 1 to %d", o.Trials, MaxTrials)
	}
	return nil
}

func invalid(format string, args ...any) error {
	return fault.New(fault.InvalidSettings, format, args...)
}
