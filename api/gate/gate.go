// Package gate decides whether a revision may be served. The operator and the pods that it starts apply the same rules.
package gate

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"kindred.dev/kindred/api/v1alpha1"
	"kindred.dev/kindred/engine/quality"
)

// Headline is the metric by which revisions are shown and, by default, judged.
const Headline = quality.Headline

// Check returns the ways in which a revision fails the gate: none if it may be served.
func Check(rules v1alpha1.Gate, info v1alpha1.RevisionInfo) []string {
	var violations []string
	check := func(field string, limits map[string]float64, violation func(metric string, value, limit float64) string) {
		for _, metric := range slices.Sorted(maps.Keys(limits)) {
			if value, ok := info.Metrics[metric]; !ok {
				violations = append(violations, fmt.Sprintf("gate.%s names %q, which was not measured (measured: %s)",
					field, metric, strings.Join(slices.Sorted(maps.Keys(info.Metrics)), ", ")))
			} else if text := violation(metric, value, limits[metric]); text != "" {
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
	check("maxDrop", rules.MaxDrop, func(metric string, _, limit float64) string { return totalDrop(info, metric, limit) })
	if info.Previous != nil {
		violations = append(violations, checkData(rules, info)...)
	}
	return violations
}

// BeatsPopularity is false for a revision that was measured, and does no better than the most popular items.
func BeatsPopularity(info v1alpha1.RevisionInfo) bool {
	return len(info.Popularity) == 0 || quality.Result{Metrics: info.Metrics, Popularity: info.Popularity}.BeatsPopularity()
}

const notComparable = "cannot be compared with the served revision's, which was measured in another way and could not be measured again"

// totalDrop holds a metric to an explicit gate.maxDrop, whether data or an edit caused its fall.
func totalDrop(info v1alpha1.RevisionInfo, metric string, limit float64) string {
	isError := quality.IsError(metric)
	if info.Previous == nil || limit >= 1 && !isError {
		return ""
	}
	before, ok := servedMetric(info, metric)
	if !ok {
		return notComparable
	}
	after := info.Metrics[metric]
	drop := before - after
	if isError {
		drop = -drop
	}
	return when(drop > limit*before, "went from %.4g to %.4g", before, after)
}

// servedMetric returns the served revision's metric on the scale of info's own. Across protocols it
// chain-links, as a price index does: the served settings' figure in the new protocol, times the
// ratio between their figures on the served data and on the new.
func servedMetric(info v1alpha1.RevisionInfo, metric string) (float64, bool) {
	if value, ok := info.Previous.Metrics[metric]; ok && info.Previous.Protocol == info.Protocol {
		return value, true
	}
	c := info.Comparison
	if c == nil || c.Baseline == nil || c.Control == nil {
		return 0, false
	}
	value, ok := c.Remeasured[metric]
	onServedData, onNewData := c.Baseline.Metrics[metric], c.Control.Metrics[metric]
	switch {
	case onServedData == 0:
		return value, ok
	case onNewData == 0 || value == 0:
		return onServedData, ok // There is no ratio to link by, and the metric has lost all that it had.
	default:
		return value * onServedData / onNewData, ok
	}
}

func when(condition bool, format string, args ...any) string {
	if !condition {
		return ""
	}
	return fmt.Sprintf(format, args...)
}
