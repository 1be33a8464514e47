package plan

import (
	"cmp"
	"time"

	corev1 "k8s.io/api/core/v1"

	"kindred.dev/kindred/api/v1alpha1"
	"kindred.dev/kindred/engine/fault"
)

// repairGrace is how long after a repair a pod's word of new damage waits. Without it, a
// revision that Jobs accept and pods refuse would start Jobs and pods without pause.
const repairGrace = 30 * time.Second

func isDamage(reason string) bool {
	return reason == string(fault.DamagedRevision) || reason == string(fault.NotFound)
}

func (p *planner) damaged(revision string) bool {
	entry := p.entry(revision)
	return entry != nil && entry.Damage != ""
}

func (p *planner) markDamaged(revision, message string) {
	if entry := p.entry(revision); entry != nil && entry.Damage == "" {
		entry.Damage = Clip(cmp.Or(message, "its files are missing or changed"), 512)
		p.event(corev1.EventTypeWarning, string(fault.DamagedRevision), "revision %s is damaged: %s", revision, entry.Damage)
	}
}

// markWhole records that a Job has read all of a revision. One that the history lacks goes at its end.
func (p *planner) markWhole(info v1alpha1.RevisionInfo, location string) {
	entry := p.entry(info.Revision)
	if entry == nil {
		p.Status.History = append(p.Status.History, v1alpha1.HistoryEntry{RevisionInfo: info, Location: location})
		return
	}
	if isPlaceholder(entry) {
		entry.RevisionInfo = info
	}
	if entry.Damage != "" {
		entry.Damage, entry.RepairedAt = "", new(p.stamp())
	}
}

// isPlaceholder is true of an entry with only a name, which stands for a revision that was found damaged after a lost status.
func isPlaceholder(entry *v1alpha1.HistoryEntry) bool { return entry.Users == 0 && entry.Bytes == 0 }

// followDamagedPods takes in the crashes of pods that found their revision damaged. It deletes those
// that crashed before its repair, since the kubelet would wait up to five minutes to restart them.
func (p *planner) followDamagedPods() {
	if p.observed.Deployment == nil {
		return
	}
	for _, pod := range p.unreadyPods(p.observed.Deployment) {
		container := containerOf(pod)
		exit := lastExit(container)
		crash, entry := crashOf(pod, exit), p.entry(pod.Labels[v1alpha1.RevisionLabel])
		if crash == nil || !isDamage(crash.Reason) || entry == nil || container.State.Running != nil {
			continue
		}
		switch repaired := entry.RepairedAt; {
		case repaired != nil && !exit.StartedAt.After(repaired.Time):
			p.Delete = append(p.Delete, pod)
		case repaired == nil || p.reached(repaired.Add(min(repairGrace, p.config.MaxRetryDelay))):
			p.markDamaged(entry.Revision, crash.Message)
		}
	}
}

// needsRepair reports whether the latest revision is damaged, and no build is on its way.
func (p *planner) needsRepair() bool {
	return is(p.Status.Build, v1alpha1.Succeeded) && p.damaged(p.Status.LatestRevision)
}

// awaitsRepair reports whether every pod still answers, from its own copy, while a build may make a fallback needless.
func (p *planner) awaitsRepair() bool {
	work := p.Status.Build
	underWay := is(work, v1alpha1.Waiting, v1alpha1.Running) && work.Failures == 0
	return (underWay || p.needsRepair()) && p.allPodsAnswer() && !p.model.Spec.Suspend && p.settings.invalid == nil
}

// canStandIn reports whether a revision may take the place of a damaged one. One that only a pin let through may not.
func (p *planner) canStandIn(entry *v1alpha1.HistoryEntry) bool {
	return entry.WasAccepted && entry.Verdict != v1alpha1.Rejected || entry.Revision == p.targetRevision()
}

// fallback returns what to serve in place of a damaged revision: the newest intact one, if there is any.
func (p *planner) fallback(damaged string) string {
	if damaged == p.targetRevision() && p.awaitsRepair() {
		return damaged
	}
	for i := range p.Status.History {
		if entry := &p.Status.History[i]; entry.Damage == "" && p.canStandIn(entry) {
			return entry.Revision
		}
	}
	return cmp.Or(p.targetRevision(), damaged)
}

// damagedEntry returns the revision that should be served but is damaged, or nil. That may be one
// that a stricter gate has since overridden, and that is no longer preferred now that another stands in.
func (p *planner) damagedEntry() *v1alpha1.HistoryEntry {
	preferred, pinned := p.preferredRevision(), p.model.Spec.Serving.Revision != ""
	for i := range p.Status.History {
		entry := &p.Status.History[i]
		if entry.Damage != "" && (entry.Revision == preferred || entry.WasAccepted && !pinned) {
			return entry
		}
		if entry.Revision == preferred {
			break
		}
	}
	return nil
}

func (p *planner) describeDamage(entry *v1alpha1.HistoryEntry) *ConditionDetail {
	detail := failure(string(fault.DamagedRevision), "revision %s is damaged (%s)", entry.Revision, entry.Damage)
	if target := p.targetRevision(); target != "" && target != entry.Revision {
		detail.Message += ", so revision " + target + " takes its place"
	} else {
		detail.Message += ", so no new pod can start with it"
	}
	return detail
}
