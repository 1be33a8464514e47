package gate

import (
	"cmp"
	"fmt"
	"slices"

	"k8s.io/utils/ptr"

	"kindred.dev/kindred/api/v1alpha1"
)

// The rules in this file guard against bad data, and hold even where the gate is empty.

const (
	defaultMaxShrink = 0.5
	defaultMaxDrop   = 0.5
	// maxUserLoss is the share of the evaluated users that may be gone.
	maxUserLoss = 0.9

	// A user's nDCG lies in [0, 1], so a mean m over n users has a variance under
	// m/n. From n·m = 50, a fall by half is over three standard errors of the difference.
	minEvidence = 50
)

// A rule compares two measurements. It is undecided if they cannot tell.
type rule func(before, after *v1alpha1.Measurement) (violation string, decided bool)

// checkData returns the ways in which info's data is worse than the served revision's.
func checkData(rules v1alpha1.Gate, info v1alpha1.RevisionInfo) []string {
	maxShrink := ptr.Deref(rules.MaxShrink, defaultMaxShrink)
	sizeExcused, qualityExcused, catalogExcused := excuses(info)
	var violations []string
	if rules.MaxShrink != nil {
		text, _ := shrinkage(maxShrink)(&info.Previous.Measurement, &info.Measurement)
		violations = append(violations, text)
	} else if !sizeExcused {
		violations = append(violations, causedByData(info, shrinkage(maxShrink)))
	}
	if !catalogExcused {
		violations = append(violations, causedByData(info, catalogShrinkage(maxShrink)))
	}
	if !qualityExcused {
		violations = append(violations, causedByData(info, userLoss(max(maxShrink, maxUserLoss))))
		if _, explicit := rules.MaxDrop[Headline]; !explicit {
			violations = append(violations, defaultDrop(info))
		}
	}
	return slices.DeleteFunc(violations, func(text string) bool { return text == "" })
}

// excuses says which changes only an edit can have caused.
func excuses(info v1alpha1.RevisionInfo) (size, quality, catalog bool) {
	if c := info.Comparison; c != nil {
		return c.SameData, c.SameData, c.SameCatalog
	}
	// Kindred 0.1.0 recorded no comparison. Its revisions keep the verdicts that it gave.
	return info.ReadingDigest != info.Previous.ReadingDigest, info.SettingsDigest != info.Previous.SettingsDigest, true
}

// causedByData applies a rule to the control, on which no edit has a bearing. Without one, the revision's own figures must do.
func causedByData(info v1alpha1.RevisionInfo, check rule) string {
	served := &info.Previous.Measurement
	if c := info.Comparison; c != nil && c.Control != nil {
		if violation, decided := check(cmp.Or(c.Baseline, served), c.Control); decided {
			return when(violation != "", "under the served revision's settings, %s", violation)
		}
	}
	violation, _ := check(served, &info.Measurement)
	return violation
}

func shrinkage(limit float64) rule {
	return func(before, after *v1alpha1.Measurement) (string, bool) {
		return when(fell(before.Interactions, after.Interactions, limit),
			"the data shrank from %d to %d interactions (gate.maxShrink is %g)", before.Interactions, after.Interactions, limit), true
	}
}

// catalogShrinkage asks that the values fell for each item too, since a catalogue describes only the model's items.
func catalogShrinkage(limit float64) rule {
	return func(before, after *v1alpha1.Measurement) (string, bool) {
		inAll := fell(before.CatalogValues, after.CatalogValues, limit)
		perItem := fell(before.CatalogValues*after.Items, after.CatalogValues*before.Items, limit)
		return when(inAll && perItem,
			"the catalogue shrank from %d to %d values (gate.maxShrink is %g)", before.CatalogValues, after.CatalogValues, limit), true
	}
}

// userLoss catches data that escapes the limit on drops because hardly any
// user is left to evaluate, as when an export's user column has broken.
func userLoss(limit float64) rule {
	return func(before, after *v1alpha1.Measurement) (string, bool) {
		if after.Protocol != before.Protocol && after.EvaluatedUsers > 0 {
			return "", false
		}
		return when(Conclusive(before) && fell(before.EvaluatedUsers, after.EvaluatedUsers, limit),
			"the users who have enough data to be evaluated fell from %d to %d (gate.maxShrink: 1 allows this)",
			before.EvaluatedUsers, after.EvaluatedUsers), true
	}
}

// defaultDrop holds back a revision that cannot be compared, where the served one has a quality to lose.
func defaultDrop(info v1alpha1.RevisionInfo) string {
	served := &info.Previous.Measurement
	uncontrolled := info.Comparison == nil || info.Comparison.Control == nil
	if uncontrolled && info.EvaluatedUsers > 0 && info.Protocol != served.Protocol && Conclusive(served) {
		return fmt.Sprintf("the data is new, and %s %s (gate.maxDrop is %g)", Headline, notComparable, defaultMaxDrop)
	}
	return causedByData(info, func(before, after *v1alpha1.Measurement) (string, bool) {
		if before.Protocol != after.Protocol || !hasEvidence(before, min(before.EvaluatedUsers, after.EvaluatedUsers)) {
			return "", false
		}
		was, is := before.Metrics[Headline], after.Metrics[Headline]
		return when(fell(was, is, defaultMaxDrop), "%s went from %.4g to %.4g%s (gate.maxDrop is %g)",
			Headline, was, is, when(before != served, " in a random split"), defaultMaxDrop), true
	})
}

// Conclusive reports whether enough users were measured to tell a fall by half from chance.
func Conclusive(m *v1alpha1.Measurement) bool { return hasEvidence(m, m.EvaluatedUsers) }

func hasEvidence(m *v1alpha1.Measurement, users int64) bool {
	return float64(users)*m.Metrics[Headline] >= minEvidence
}

func fell[T int64 | float64](before, after T, share float64) bool {
	return float64(before-after) > share*float64(before)
}
