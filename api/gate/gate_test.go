package gate_test

import (
	"fmt"
	"strings"
	"testing"

	"kindred.dev/kindred/api/gate"
	"kindred.dev/kindred/api/v1alpha1"
)

type (
	rules   = v1alpha1.Gate
	info    = v1alpha1.RevisionInfo
	metrics = map[string]float64
)

// refresh returns a revision that is just like the one served before it.
func refresh() info {
	summary := v1alpha1.Summary{Interactions: 1000, EvaluatedUsers: 500, Metrics: metrics{gate.Headline: 0.4, "rmse": 1}}
	return info{Summary: summary, Previous: summary.DeepCopy()}
}

func ExampleCheck() {
	truncated := refresh()
	truncated.Interactions = 300
	fmt.Println(gate.Check(v1alpha1.Gate{}, truncated))
	// Output: [the data shrank from 1000 to 300 interactions (gate.maxShrink is 0.5)]
}

func TestCheck(t *testing.T) {
	same := func(*info) {}
	ndcg := func(value float64) func(*info) { return func(f *info) { f.Metrics[gate.Headline] = value } }
	rmse := func(value float64) func(*info) { return func(f *info) { f.Metrics["rmse"] = value } }
	size := func(n int64) func(*info) { return func(f *info) { f.Interactions = n } }
	for name, c := range map[string]struct {
		rules   rules
		change  func(*info)
		objects string
	}{
		"unchanged":                    {rules{}, same, ""},
		"half the data":                {rules{}, size(500), ""},
		"less than half":               {rules{}, size(499), "shrank"},
		"less, in a first revision":    {rules{}, func(f *info) { f.Interactions, f.Previous = 1, nil }, ""},
		"less, of an edited data set":  {rules{}, func(f *info) { f.Interactions, f.ReadingDigest = 1, "other" }, ""},
		"less, with another k":         {rules{}, func(f *info) { f.Interactions, f.SettingsDigest = 1, "other" }, "shrank"},
		"maxShrink holds for edits":    {rules{MaxShrink: new(0.1)}, func(f *info) { f.Interactions, f.ReadingDigest = 899, "other" }, "shrank"},
		"maxShrink 1 allows any":       {rules{MaxShrink: new(1.0)}, size(1), ""},
		"half the quality":             {rules{}, ndcg(0.2), ""},
		"less than half the quality":   {rules{}, ndcg(0.19), "went from 0.4 to 0.19"},
		"worse, on too few users":      {rules{}, func(f *info) { f.Metrics[gate.Headline], f.EvaluatedUsers = 0, 100 }, ""},
		"worse, after an edit":         {rules{}, func(f *info) { f.Metrics[gate.Headline], f.SettingsDigest = 0, "other" }, ""},
		"nobody left to evaluate":      {rules{}, func(f *info) { f.Metrics, f.EvaluatedUsers = nil, 0 }, "fell from 500 to 0"},
		"one giant user":               {rules{}, func(f *info) { f.EvaluatedUsers = 1 }, "fell from 500 to 1"},
		"one giant user, allowed":      {rules{MaxShrink: new(0.5)}, func(f *info) { f.EvaluatedUsers = 1 }, ""},
		"evaluation turned off":        {rules{}, func(f *info) { f.Metrics, f.EvaluatedUsers, f.SettingsDigest = nil, 0, "other" }, ""},
		"maxDrop":                      {rules{MaxDrop: metrics{gate.Headline: 0.1}}, ndcg(0.35), "gate.maxDrop is 0.1"},
		"maxDrop 1 allows any":         {rules{MaxDrop: metrics{gate.Headline: 1}}, ndcg(0), ""},
		"maxDrop, on another protocol": {rules{MaxDrop: metrics{gate.Headline: 0.1}}, func(f *info) { f.Metrics[gate.Headline], f.Protocol = 0, "other" }, ""},
		"an error that rose":           {rules{MaxDrop: metrics{"rmse": 0.1}}, rmse(1.2), "rmse went from"},
		"an error that fell":           {rules{MaxDrop: metrics{"rmse": 0.1}}, rmse(0.5), ""},
		"at the minimum":               {rules{Minimum: metrics{gate.Headline: 0.4}}, same, ""},
		"below the minimum":            {rules{Minimum: metrics{gate.Headline: 0.41}}, same, "is only 0.4"},
		"above the maximum":            {rules{Maximum: metrics{"rmse": 0.9}}, same, "as high as 1"},
		"a misspelt metric":            {rules{Minimum: metrics{"ndgc@10": 0.1}}, same, "measured: ndcg@10, rmse"},
	} {
		f := refresh()
		c.change(&f)
		if got := strings.Join(gate.Check(c.rules, f), "; "); (got == "") != (c.objects == "") || !strings.Contains(got, c.objects) {
			t.Errorf("%s: the gate says %q, want %q", name, got, c.objects)
		}
	}
}
