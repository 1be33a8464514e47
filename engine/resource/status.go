package resource

import (
	"math"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"kindred.dev/kindred/api/v1alpha1"
	"kindred.dev/kindred/engine/quality"
	"kindred.dev/kindred/engine/revision"
	"kindred.dev/kindred/engine/sanitize"
)

// RevisionInfo puts a manifest in the terms of the resource's status.
func RevisionInfo(m *revision.Manifest) v1alpha1.RevisionInfo {
	info := v1alpha1.RevisionInfo{
		Summary:      statusSummary(m.Summary),
		Time:         metav1.NewTime(m.Created),
		BuildSeconds: math.Round(m.Seconds.Total()*1000) / 1000,
		Bytes:        m.Size(),
		Exports:      m.Exports(),
	}
	for _, warning := range m.Source.Warnings {
		info.Warnings = append(info.Warnings, sanitize.Text(warning))
	}
	if m.Evaluation != nil {
		info.Popularity = m.Evaluation.Popularity
	}
	if m.Tuned {
		info.Tuned = &v1alpha1.Tuned{Algorithm: Algorithm(m.Settings), Values: string(m.Transform)}
	}
	if m.Previous != nil {
		info.Previous = new(statusSummary(*m.Previous))
	}
	record := RecordOf(m)
	info.CatalogValues = record.CatalogValues
	if record.Previous != nil {
		info.Previous, info.Comparison = record.Previous, record.Comparison
	}
	return info
}

func statusSummary(s revision.Summary) v1alpha1.Summary {
	summary := v1alpha1.Summary{
		Revision: s.Revision, Users: int64(s.Counts.Users),
		Measurement:   v1alpha1.Measurement{Items: int64(s.Counts.Items), Interactions: int64(s.Counts.Interactions)},
		ReadingDigest: s.ReadingDigest, SettingsDigest: s.SettingsDigest, SuccessMarker: s.SuccessMarker,
	}
	if e := s.Evaluation; e != nil {
		summary.Metrics, summary.EvaluatedUsers, summary.Protocol = e.Metrics, int64(e.Users), e.Protocol
	}
	return summary
}

// EngineSummary reads a summary back from the status.
func EngineSummary(s v1alpha1.Summary) *revision.Summary {
	summary := &revision.Summary{
		Revision: s.Revision, Counts: revision.Counts{Users: int(s.Users), Items: int(s.Items), Interactions: int(s.Interactions)},
		ReadingDigest: s.ReadingDigest, SettingsDigest: s.SettingsDigest, SuccessMarker: s.SuccessMarker,
	}
	if s.Metrics != nil {
		summary.Evaluation = &quality.Result{Protocol: s.Protocol, Users: int(s.EvaluatedUsers), Metrics: s.Metrics}
	}
	return summary
}
