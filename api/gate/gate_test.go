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

// refresh returns a revision of new data that is just like the one served before it.
func refresh() info {
	summary := v1alpha1.Summary{Measurement: v1alpha1.Measurement{
		Items: 100, Interactions: 1000, CatalogValues: 300, EvaluatedUsers: 500, Metrics: metrics{gate.Headline: 0.4, "rmse": 1}, Protocol: "old",
	}}
	return info{Summary: summary, Previous: summary.DeepCopy(), Comparison: &v1alpha1.Comparison{}}
}

func ExampleCheck() {
	truncated := refresh()
	truncated.Interactions = 300
	fmt.Println(gate.Check(v1alpha1.Gate{}, truncated))
	// Output: [the data shrank from 1000 to 300 interactions (gate.maxShrink is 0.5)]
}

type change = func(*info)

func ndcg(value float64) change { return func(f *info) { f.Metrics[gate.Headline] = value } }
func rmse(value float64) change { return func(f *info) { f.Metrics["rmse"] = value } }
func size(n int64) change       { return func(f *info) { f.Interactions = n } }
func users(n int64) change      { return func(f *info) { f.EvaluatedUsers = n } }
func catalog(n int64) change    { return func(f *info) { f.CatalogValues = n } }
func sameData(f *info)          { f.Comparison.SameData = true }
func newProtocol(f *info)       { f.Protocol = "new" }
func unevaluated(f *info)       { f.Metrics, f.EvaluatedUsers, f.Protocol = nil, 0, "" }
func fromOldRelease(f *info)    { f.Comparison = nil }

func all(changes ...change) change {
	return func(f *info) {
		for _, change := range changes {
			change(f)
		}
	}
}

// control says what the served settings make of the new data.
func control(changes ...change) change {
	measured := refresh()
	all(changes...)(&measured)
	return func(f *info) { f.Comparison.Control = &measured.Measurement }
}

// remeasured gives the served settings' nDCG on the new data: in the old protocol, and in the new.
func remeasured(old, new float64) change {
	return all(newProtocol, control(ndcg(old)), func(f *info) {
		f.Comparison.Baseline, f.Comparison.Remeasured = &f.Previous.Measurement, metrics{gate.Headline: new}
	})
}

func TestCheck(t *testing.T) {
	tight := rules{MaxDrop: metrics{gate.Headline: 0.1}}
	for name, c := range map[string]struct {
		rules  rules
		change change
		want   string
	}{
		"unchanged":                          {rules{}, all(), ""},
		"half the data":                      {rules{}, size(500), ""},
		"less than half":                     {rules{}, size(499), "shrank"},
		"less, in a first revision":          {rules{}, func(f *info) { f.Interactions, f.Previous = 1, nil }, ""},
		"less, by an edit alone":             {rules{}, all(size(1), sameData), ""},
		"less, by an edit, on good new data": {rules{}, all(size(1), control()), ""},
		"less, by new data beside an edit":   {rules{}, all(size(1), control(size(2))), "shrank from 1000 to 2"},
		"less, and the cause is unknown":     {rules{}, func(f *info) { f.Interactions, f.ReadingDigest = 1, "other" }, "shrank"},
		"less data, hidden by an edit":       {rules{}, control(size(1)), "shrank"},
		"maxShrink holds for edits":          {rules{MaxShrink: new(0.1)}, all(size(899), sameData), "shrank"},
		"maxShrink 1 allows any":             {rules{MaxShrink: new(1.0)}, all(size(1), catalog(0), unevaluated), ""},

		"half the quality":                      {rules{}, ndcg(0.2), ""},
		"less than half the quality":            {rules{}, ndcg(0.19), "went from 0.4 to 0.19"},
		"worse, on too few users":               {rules{}, all(ndcg(0), users(100)), ""},
		"worse, by an edit alone":               {rules{}, all(ndcg(0), sameData), ""},
		"worse, by an edit, on good new data":   {rules{}, all(ndcg(0), control()), ""},
		"worse, by new data beside an edit":     {rules{}, all(ndcg(0), control(ndcg(0.1))), "went from 0.4 to 0.1"},
		"worse data, and evaluation turned off": {rules{}, all(unevaluated, control(ndcg(0.1))), "went from"},
		"good data, and evaluation turned off":  {rules{}, all(unevaluated, control()), ""},
		"nobody left to evaluate":               {rules{}, unevaluated, "fell from 500 to 0"},
		"one giant user":                        {rules{}, users(1), "fell from 500 to 1"},
		"one giant user, with maxShrink set":    {rules{MaxShrink: new(0.5)}, users(1), "fell from 500 to 1"},

		"a cut catalogue":                {rules{}, catalog(9), "catalogue shrank from 300 to 9"},
		"a cut catalogue beside an edit": {rules{}, all(catalog(9), sameData, control(catalog(9))), "catalogue shrank"},
		"fewer attributes, by an edit":   {rules{}, all(catalog(100), control()), ""},
		"a catalogue of fewer items":     {rules{}, func(f *info) { f.Items, f.CatalogValues = 10, 30 }, ""},
		"a catalogue that was removed":   {rules{}, func(f *info) { f.CatalogValues, f.Comparison.SameCatalog = 0, true }, ""},

		"a new protocol with lower figures":    {rules{}, all(ndcg(0.01), users(20), remeasured(0.4, 0.01)), ""},
		"a new protocol, and bad data":         {rules{}, remeasured(0.1, 0.4), "went from 0.4 to 0.1"},
		"a new protocol, not measured again":   {rules{}, newProtocol, "cannot be compared"},
		"maxDrop":                              {tight, ndcg(0.35), "gate.maxDrop is 0.1"},
		"maxDrop holds for edits":              {tight, all(ndcg(0.35), sameData), "gate.maxDrop is 0.1"},
		"maxDrop, not measured again":          {tight, all(newProtocol, sameData), "cannot be compared"},
		"maxDrop, no worse in a new protocol":  {tight, all(ndcg(0.1), remeasured(0.4, 0.1)), ""},
		"maxDrop, worse in a new protocol":     {tight, all(ndcg(0.5), remeasured(0.4, 0.6)), "went from 0.6 to 0.5"},
		"maxDrop, of data and edit together":   {tight, all(ndcg(0.0875), remeasured(0.376, 0.094)), "went from 0.1 to 0.0875"},
		"maxDrop, of data that scores nothing": {tight, all(ndcg(0), remeasured(0, 0)), "went from 0.4 to 0"},
		"maxDrop 1 allows any":                 {rules{MaxDrop: metrics{gate.Headline: 1}}, all(ndcg(0), newProtocol), ""},
		"an error that rose":                   {rules{MaxDrop: metrics{"rmse": 0.1}}, rmse(1.2), "rmse went from"},
		"an error that fell":                   {rules{MaxDrop: metrics{"rmse": 0.1}}, rmse(0.5), ""},

		"at the minimum":    {rules{Minimum: metrics{gate.Headline: 0.4}}, all(), ""},
		"below the minimum": {rules{Minimum: metrics{gate.Headline: 0.41}}, all(), "is only 0.4"},
		"above the maximum": {rules{Maximum: metrics{"rmse": 0.9}}, all(), "as high as 1"},
		"a misspelt metric": {rules{Minimum: metrics{"ndgc@10": 0.1}}, all(), "measured: ndcg@10, rmse"},

		"0.1.0 rejected it": {rules{}, all(size(1), fromOldRelease), "shrank"},
		"0.1.0 accepted it": {rules{}, all(size(1), ndcg(0), fromOldRelease, func(f *info) { f.ReadingDigest, f.SettingsDigest = "other", "other" }), ""},
	} {
		f := refresh()
		c.change(&f)
		if got := strings.Join(gate.Check(c.rules, f), "; "); (got == "") != (c.want == "") || !strings.Contains(got, c.want) {
			t.Errorf("%s: the gate says %q, want %q", name, got, c.want)
		}
	}
}
