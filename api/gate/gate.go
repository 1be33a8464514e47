// Package gate decides whether a revision may be served. The operator and the pods that it starts apply the same rules.
package gate

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"kindred.dev/kindred/api/v1alpha1"
)

// Headline is the metric by which revisions are shown and, by default, judged.
const Headline = "ndcg@10"

const (
	defaultMaxShrink = 0.5
	defaultMaxDrop   = 0.5

	// A user's nDCG lies in [0, 1], so a mean m over n users has a variance under
	// m/n. From n·m = 50, a fall by half is over three standard errors of the difference.
	minEvidence = 50
)

// Check returns the ways in which a revision fails the gate: none if it may be served.
func Check(rules v1alpha1.Gate, info v1alpha1.RevisionInfo) []string {
	var violations []string
	check := func(field string, limits map[string]float64, fault func(metric string, value, limit float64) string) {
		for _, metric := range slices.Sorted(maps.Keys(limits)) {
			if value, ok := info.Metrics[metric]; !ok {
				violations = append(violations, fmt.Sprintf("gate.%s names %q, which was not measured (measured: %s)",
					field, metric, strings.Join(slices.Sorted(maps.Keys(info.Metrics)), ", ")))
			} else if text := fault(metric, value, limits[metric]); text != "" {
				violations = append(violations, fmt.Sprintf("%s %s (gate.%s is %g)", metric, text, field, limits[metric]))
			}
		}
	}
	check("minimum", rules.Minimum, func(_ string, value, limit float64) string {
		return when(value < limit, "is only %.4g", value)
	})
	check("maximum", rules.Maximum, func(_ string, value, limit float64) string {
		return when(value > limit, "is as high as %.4g", value)
	})
	check("maxDrop", allowedDrops(rules, info), func(metric string, value, limit float64) string {
		if info.Previous == nil || info.Previous.Protocol != info.Protocol {
			return ""
		}
		before, ok := info.Previous.Metrics[metric]
		return when(ok && worsening(metric, before, value) > limit*before, "went from %.4g to %.4g", before, value)
	})
	if text := cmp.Or(shrinkage(rules, info), collapse(rules, info)); text != "" {
		violations = append(violations, text)
	}
	return violations
}

// BeatsPopularity is false for a revision that was measured, and does no better than the most popular items.
func BeatsPopularity(info v1alpha1.RevisionInfo) bool {
	popularity, measured := info.Popularity[Headline]
	return !measured || info.Metrics[Headline] > popularity
}

// allowedDrops adds to the gate's own limits the default one, which guards a refresh.
func allowedDrops(rules v1alpha1.Gate, info v1alpha1.RevisionInfo) map[string]float64 {
	drops := map[string]float64{}
	previous := info.Previous
	if _, measured := info.Metrics[Headline]; measured && previous != nil && previous.SettingsDigest == info.SettingsDigest {
		if float64(min(previous.EvaluatedUsers, info.EvaluatedUsers))*previous.Metrics[Headline] >= minEvidence {
			drops[Headline] = defaultMaxDrop
		}
	}
	maps.Copy(drops, rules.MaxDrop)
	return drops
}

func worsening(metric string, before, after float64) float64 {
	if metric == "rmse" || metric == "mae" {
		return after - before
	}
	return before - after
}

func shrinkage(rules v1alpha1.Gate, info v1alpha1.RevisionInfo) string {
	previous, limit := info.Previous, defaultMaxShrink
	switch {
	case previous == nil:
		return ""
	case rules.MaxShrink != nil:
		limit = *rules.MaxShrink
	case previous.ReadingDigest != info.ReadingDigest:
		return ""
	}
	return when(float64(previous.Interactions-info.Interactions) > limit*float64(previous.Interactions),
		"the data shrank from %d to %d interactions (gate.maxShrink is %g)", previous.Interactions, info.Interactions, limit)
}

// collapse catches a refresh that escapes the limit on drops because hardly any
// user is left to evaluate, as when an export's user column has broken.
func collapse(rules v1alpha1.Gate, info v1alpha1.RevisionInfo) string {
	previous := info.Previous
	if previous == nil || rules.MaxShrink != nil || previous.SettingsDigest != info.SettingsDigest || previous.ReadingDigest != info.ReadingDigest {
		return ""
	}
	return when(float64(previous.EvaluatedUsers)*previous.Metrics[Headline] >= minEvidence && 10*info.EvaluatedUsers < previous.EvaluatedUsers,
		"the users who have enough data to be evaluated fell from %d to %d (setting gate.maxShrink allows this)",
		previous.EvaluatedUsers, info.EvaluatedUsers)
}

func when(condition bool, format string, args ...any) string {
	if !condition {
		return ""
	}
	return fmt.Sprintf(format, args...)
}
