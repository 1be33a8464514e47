package plan

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"kindred.dev/kindred/api/gate"
	"kindred.dev/kindred/api/v1alpha1"
)

// keepRejected is how many rejected or damaged revisions stay, beside the accepted ones.
const keepRejected = 2

const belowPopularity = "recommends no better than a list of the most popular items; use the default ranking, check the data set's columns, and add times or a catalogue"

func (p *planner) entry(revision string) *v1alpha1.HistoryEntry { return p.Status.Entry(revision) }

// servedEntry returns the entry of the revision that answers, or is about to, or nil if its figures are unknown.
func (p *planner) servedEntry() *v1alpha1.HistoryEntry {
	if entry := p.entry(p.targetRevision()); entry != nil && !isPlaceholder(entry) {
		return entry
	}
	return nil
}

// recalledSummary returns what is known of a revision that the history lacks: the figures that
// a later one was compared with, or else only its name.
func (p *planner) recalledSummary(revision string) *v1alpha1.Summary {
	for _, entry := range p.Status.History {
		if entry.Previous != nil && entry.Previous.Revision == revision {
			return entry.Previous
		}
	}
	return &v1alpha1.Summary{Revision: revision}
}

func (p *planner) forget(revision string) {
	p.Status.History = slices.DeleteFunc(p.Status.History, func(e v1alpha1.HistoryEntry) bool { return e.Revision == revision })
}

// targetRevision returns what the pods are told to serve. After a lost status only their Deployment knows.
func (p *planner) targetRevision() string {
	if p.Status.Target == nil {
		return p.deployedRevision()
	}
	return p.Status.Target.Revision
}

func (p *planner) deployedRevision() string {
	if p.observed.Deployment == nil {
		return ""
	}
	return p.observed.Deployment.Spec.Template.Labels[v1alpha1.RevisionLabel]
}

// judgeHistory holds every kept revision to the gate as it now stands.
func (p *planner) judgeHistory() {
	for i := range p.Status.History {
		if entry := &p.Status.History[i]; !isPlaceholder(entry) {
			p.judge(entry)
		}
	}
}

// judge never turns a served revision, or an older accepted one, into a rejected one: a stricter
// gate would otherwise take down the service, and have the revisions to roll back to deleted.
func (p *planner) judge(entry *v1alpha1.HistoryEntry) {
	violations := gate.Check(p.model.Spec.Gate, entry.RevisionInfo)
	before := entry.Verdict
	entry.Message = strings.Join(violations, "; ")
	switch {
	case len(violations) == 0:
		entry.Verdict, entry.WasAccepted = v1alpha1.Accepted, true
		entry.Message = when(!gate.BeatsPopularity(entry.RevisionInfo), "it "+belowPopularity)
	case entry.Revision == p.targetRevision(), before != v1alpha1.Rejected && entry.Revision != p.Status.LatestRevision:
		entry.Verdict = v1alpha1.Overridden
	default:
		entry.Verdict = v1alpha1.Rejected
		if before != v1alpha1.Rejected {
			p.event(corev1.EventTypeWarning, ReasonRejected, "%s", rejection(entry).Message)
		}
	}
}

func rejection(entry *v1alpha1.HistoryEntry) *ConditionDetail {
	return failure(ReasonRejected, "revision %[1]s is kept but not served: %[2]s. To accept it, relax gate, or set serving.revision: %[1]q",
		entry.Revision, entry.Message)
}

// inUse returns the revisions that must stay, whatever storage.keep says.
func (p *planner) inUse() []string {
	names := []string{p.Status.ServingRevision, p.Status.LatestRevision, p.deployedRevision(), p.targetRevision(), p.preferredRevision(), p.wantedRevision()}
	for _, pod := range p.observed.Pods {
		names = append(names, pod.Labels[v1alpha1.RevisionLabel], pod.Labels[v1alpha1.CanaryLabel])
	}
	if canary := p.Status.Canary; canary != nil {
		names = append(names, canary.Revision, ptr.Deref(canary.Target, v1alpha1.CanaryTarget{}).Revision, p.Status.Unpinned(""))
	}
	return slices.DeleteFunc(names, func(name string) bool { return name == "" })
}

func servable(entry v1alpha1.HistoryEntry) bool {
	return entry.Verdict != v1alpha1.Rejected && entry.Damage == ""
}

// trimHistory drops the revisions beyond storage.keep. Rejected and damaged ones are counted apart.
func (p *planner) trimHistory() {
	inUse := p.inUse()
	room := map[bool]int{true: p.settings.keep, false: keepRejected}
	var kept []v1alpha1.HistoryEntry
	for _, entry := range p.Status.History {
		if room[servable(entry)] > 0 || slices.Contains(inUse, entry.Revision) {
			kept = append(kept, entry)
		}
		room[servable(entry)]--
	}
	if len(kept) < len(p.Status.History) {
		p.Status.History = kept
		p.needCleanup()
	}
}
