// Package quality names the metrics of a model, and holds the result of measuring them.
package quality

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"
)

// The metrics. Those of a list are named with its length, as in "ndcg@10".
const (
	NDCG      = "ndcg"
	Precision = "precision"
	Recall    = "recall"
	MAP       = "map"
	MRR       = "mrr"
	HitRate   = "hitrate"
	Coverage  = "coverage"
	RMSE      = "rmse"
	MAE       = "mae"
	// SupportedRMSE leaves out the pairs that no neighbour has rated, as
	// Mahout does. It is measured only on request.
	SupportedRMSE = "rmse-supported"
)

// ListMetrics returns the metrics of lists, in the order in which they are shown.
func ListMetrics() []string { return []string{NDCG, Precision, Recall, MAP, MRR, HitRate, Coverage} }

// ErrorMetrics returns the metrics of predicted ratings.
func ErrorMetrics() []string { return []string{RMSE, MAE, SupportedRMSE} }

// AllMetrics returns both.
func AllMetrics() []string { return slices.Concat(ListMetrics(), ErrorMetrics()) }

// Metrics holds figures by name, such as "ndcg@10" or "rmse". None is NaN: one
// that could not be measured is absent.
type Metrics map[string]float64

// Name returns the key of a list's metric at a length.
func Name(metric string, length int) string { return metric + "@" + strconv.Itoa(length) }

// IsError reports whether a metric is an error of predicted ratings, of which
// less is better.
func IsError(name string) bool { return slices.Contains(ErrorMetrics(), name) }

// Better reports whether a is a better figure than b on a metric.
func Better(name string, a, b float64) bool {
	if IsError(name) {
		return a < b
	}
	return a > b
}

// Beats reports whether m has a figure on a metric, and other a worse one or none.
func (m Metrics) Beats(other Metrics, name string) bool {
	own, measured := m[name]
	theirs, rivalled := other[name]
	return measured && (!rivalled || Better(name, own, theirs))
}

// Format writes a figure with four decimals, or a dash if there is none.
func (m Metrics) Format(name string) string {
	if figure, measured := m[name]; measured {
		return strconv.FormatFloat(figure, 'f', 4, 64)
	}
	return "-"
}

// Names returns the keys in the order in which they are shown.
func (m Metrics) Names() []string {
	allMetrics := AllMetrics()
	return slices.SortedFunc(maps.Keys(m), func(a, b string) int {
		metricA, _, _ := strings.Cut(a, "@")
		metricB, _, _ := strings.Cut(b, "@")
		// Of two names of one metric, the shorter has the smaller number.
		return cmp.Or(slices.Index(allMetrics, metricA)-slices.Index(allMetrics, metricB), len(a)-len(b), cmp.Compare(a, b))
	})
}

// Result is the outcome of one evaluation.
type Result struct {
	// Protocol says how the figures were measured. Results are comparable only
	// where it is equal.
	Protocol string `json:"protocol"`
	// From is the cut-off of a split by date.
	From time.Time `json:"from,omitzero"`
	// Sampled says that the model that was measured had learnt from only some of the users.
	Sampled bool `json:"sampled,omitempty"`
	// Users is the number of users who were scored.
	Users int `json:"users"`
	// UsersAt gives their number by list length, where it differs: the top-rated
	// protocol needs more ratings of a user for a longer list.
	UsersAt map[int]int `json:"usersAt,omitempty"`
	// Lists is the number of lists that were scored, where a user has several.
	Lists   int     `json:"lists,omitempty"`
	Metrics Metrics `json:"metrics"`
	// Popularity has the same metrics for a list of the most popular items, and
	// for the rating that the user's and the item's biases alone predict.
	Popularity Metrics `json:"popularity"`
	// Trending is for the items with the most recent activity, where the data has times.
	Trending Metrics `json:"trending,omitempty"`
	// Frequent is for each user's own most frequent items, where lists allow repeats.
	Frequent Metrics `json:"frequent,omitempty"`
	// Notes tell what was not scored as the user may expect.
	Notes []string `json:"notes,omitempty"`
}

// Baseline is the figures of a simple rule.
type Baseline struct {
	Name    string
	Metrics Metrics
}

// Baselines returns those that were measured, popularity first.
func (r Result) Baselines() []Baseline {
	all := []Baseline{{"popularity", r.Popularity}, {"trending", r.Trending}, {"frequent", r.Frequent}}
	return slices.DeleteFunc(all, func(b Baseline) bool { return len(b.Metrics) == 0 })
}

// Names returns the metrics that were asked for, though the model may lack a figure on some.
func (r Result) Names() []string {
	all := Metrics{}
	maps.Copy(all, r.Metrics)
	maps.Copy(all, r.Popularity)
	return all.Names()
}

// DescribeUsers says how many users were scored, as in "556 users at 20, 434 at 30".
func (r Result) DescribeUsers() string {
	text := fmt.Sprintf("%d users", r.Users)
	if r.Users == 1 {
		text = "1 user"
	}
	for i, length := range slices.Sorted(maps.Keys(r.UsersAt)) {
		if i > 0 {
			text += fmt.Sprintf(", %d", r.UsersAt[length])
		}
		text += fmt.Sprintf(" at %d", length)
	}
	if r.Lists > 0 {
		text = fmt.Sprintf("%d lists of %s", r.Lists, text)
	}
	if !r.From.IsZero() {
		text += " from " + strings.TrimSuffix(r.From.Format(time.RFC3339), "T00:00:00Z")
	}
	return text
}

// Headline is the metric by which models are shown, and which the gate checks by default.
const Headline = NDCG + "@10"

// Headline returns the name of the figure that sums the result up: Headline, or
// else the first that was asked for.
func (r Result) Headline() string {
	if names := r.Names(); len(names) > 0 && !slices.Contains(names, Headline) {
		return names[0]
	}
	return Headline
}

// BeatsPopularity reports whether the headline figure is better than the baseline's.
func (r Result) BeatsPopularity() bool { return r.Metrics.Beats(r.Popularity, r.Headline()) }
