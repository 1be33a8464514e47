package plan

import (
	"cmp"
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"kindred.dev/kindred/api/task"
	"kindred.dev/kindred/api/v1alpha1"
	"kindred.dev/kindred/controllers/workload"
)

// maxMessageBytes is well within what a condition may hold.
const maxMessageBytes = 8 << 10

// blocker is what stands between a model and a specHash.
type blocker struct {
	ConditionDetail
	// stuck is set if it needs attention, rather than time.
	stuck bool
}

func underway(reason, format string, args ...any) *blocker {
	return &blocker{ConditionDetail: *failure(reason, format, args...)}
}

func stuck(cause *ConditionDetail) *blocker {
	if cause == nil {
		return nil
	}
	return &blocker{*cause, true}
}

// setConditions follows kstatus: Stalled means failure, Reconciling means progress, and never both are true.
func (p *planner) setConditions() {
	p.Status.ObservedGeneration = p.model.Generation
	unready := p.unready()
	state := p.servingState()
	if unready != nil {
		state = unready.ConditionDetail
	}
	p.set(v1alpha1.Ready, truth(unready == nil), state)
	p.setAvailable()
	p.setFresh()
	p.setAbnormal(v1alpha1.Reconciling, unready != nil && !unready.stuck && unready.Reason != ReasonSuspended, state)
	p.setAbnormal(v1alpha1.Stalled, unready != nil && unready.stuck, state)
}

// unready returns why this generation is not built and served, or nil.
func (p *planner) unready() *blocker {
	if cause := cmp.Or(p.settings.invalid, p.observed.RefusedServing); cause != nil {
		return stuck(cause)
	}
	if damaged, target := p.damagedEntry(), p.servedEntry(); damaged != nil && target != nil && !isPlaceholder(damaged) &&
		damaged.SettingsDigest != target.SettingsDigest && p.built() {
		return stuck(p.describeDamage(damaged))
	}
	if p.staysReady() {
		return nil
	}
	if !p.built() {
		return p.unbuilt()
	}
	if latest := p.rejectedLatest(); latest != nil && p.model.Spec.Serving.Revision == "" && !p.isRefresh(latest) {
		return stuck(rejection(latest))
	}
	return p.unserved()
}

// staysReady reports whether this generation was ready, and all its pods still answer. What follows
// from new data is Fresh's to tell, a rollout that cannot finish included.
func (p *planner) staysReady() bool {
	was := meta.FindStatusCondition(p.model.Status.Conditions, v1alpha1.Ready)
	if was == nil || was.Status != metav1.ConditionTrue || was.ObservedGeneration != p.model.Generation || !p.allPodsAnswer() {
		return false
	}
	if serving, target := p.entry(p.Status.ServingRevision), p.servedEntry(); serving != nil && target != nil && serving.SettingsDigest != target.SettingsDigest {
		return false // A revision with other settings stands in for a damaged one.
	}
	trouble := p.rollout.trouble
	retargeted := p.targetRevision() != p.Status.ServingRevision || !canaryOf(&p.Status).RolledOut()
	return trouble == nil || trouble.Reason != ReasonCannotStart && retargeted
}

// rejectedLatest returns the latest revision if the gate holds it back.
func (p *planner) rejectedLatest() *v1alpha1.HistoryEntry {
	latest := p.entry(p.Status.LatestRevision)
	if latest == nil || latest.Verdict != v1alpha1.Rejected || latest.Revision == p.model.Spec.Serving.Revision {
		return nil
	}
	return latest
}

// isRefresh reports whether the revision served in latest's place was built with the same settings.
func (p *planner) isRefresh(latest *v1alpha1.HistoryEntry) bool {
	stand := latest.Previous
	if entry := p.entry(p.wantedRevision()); entry != nil {
		stand = &entry.Summary
	}
	return stand != nil && stand.SettingsDigest == latest.SettingsDigest
}

// lastFailure returns the last failure of unfinished work, or what blocks its pod.
func (p *planner) lastFailure(work *v1alpha1.TaskStatus) *blocker {
	if work != nil && work.Failures > 0 {
		return &blocker{ConditionDetail{work.Reason, work.Message}, isTerminal(work.Reason, work.Failures)}
	}
	if cause, blocked := p.blocked[work]; blocked {
		return &blocker{ConditionDetail: cause}
	}
	return nil
}

func (p *planner) unbuilt() *blocker {
	work := p.Status.Build
	switch trouble := p.lastFailure(work); {
	case p.model.Spec.Suspend && !is(work, v1alpha1.Running):
		return underway(ReasonSuspended, "the spec is not built, because suspend is set")
	case trouble != nil:
		return trouble
	case is(work, v1alpha1.Running):
		return underway(ReasonBuilding, "Job %s is running", work.Job)
	case p.WantsSlot:
		return underway(ReasonQueued, "waiting for a build slot: the operator's limit on concurrent builds is reached%s",
			when(p.Status.QueuePosition > 0, fmt.Sprintf(", and this build is number %d in the queue", p.Status.QueuePosition)))
	default:
		return underway(ReasonQueued, "waiting for the clean-up to end")
	}
}

// unserved returns why the wanted revision is not on every pod, or nil.
func (p *planner) unserved() *blocker {
	if work := p.Status.Verification; work != nil {
		if trouble := p.lastFailure(work); trouble != nil {
			trouble.Message = fmt.Sprintf("revision %s cannot be served: %s", work.Revision, trouble.Message)
			return trouble
		}
		return underway(ReasonVerifying, "checking that serving pods can read revision %s", work.Revision)
	}
	switch canary := p.canaryBlocker(); {
	case canary != nil && !p.rollout.stuck:
		return canary
	case p.rollout.done:
		return nil
	case p.rollout.trouble != nil:
		return &blocker{*p.rollout.trouble, p.rollout.stuck}
	default:
		return underway(ReasonRollingOut, "starting the pods of revision %s; %d of %d answer",
			p.wantedRevision(), p.Status.ReadyReplicas, workload.Replicas(p.model))
	}
}

func (p *planner) servingState() ConditionDetail {
	state := ConditionDetail{ReasonServing, "serving revision " + p.Status.ServingRevision}
	if p.model.Spec.Serving.Revision != "" {
		state.Reason = ReasonPinned
	}
	if entry := p.entry(p.Status.ServingRevision); entry != nil && entry.Message != "" {
		state.Message += ", although " + entry.Message
	}
	state.Message += p.describeCanary()
	if damaged := p.damagedEntry(); damaged != nil {
		state.Message += "; " + p.describeDamage(damaged).Message
	}
	return state
}

func (p *planner) setAvailable() {
	switch {
	case p.Status.ReadyReplicas > 0:
		p.set(v1alpha1.Available, metav1.ConditionTrue, ConditionDetail{ReasonServing, "pods answer at " + workload.URL(p.model)})
	case workload.Replicas(p.model) == 0:
		p.set(v1alpha1.Available, metav1.ConditionFalse, ConditionDetail{ReasonScaledToZero, "serving.replicas is 0"})
	default:
		p.set(v1alpha1.Available, metav1.ConditionFalse, ConditionDetail{ReasonNoPods, "no pod answers"})
	}
}

// setFresh is false only for what needs attention, so that a passing fault raises no alarm.
func (p *planner) setFresh() {
	stale := p.stale()
	if stale == nil || !stale.stuck {
		if damaged := p.damagedEntry(); damaged != nil {
			stale = stuck(p.describeDamage(damaged))
		}
		stale = cmp.Or(stuck(p.dataTooOld()), stale)
	}
	latest := p.Status.LatestRevision
	switch {
	case stale == nil && latest != p.Status.ServingRevision && p.model.Spec.Serving.Revision != "":
		p.set(v1alpha1.Fresh, metav1.ConditionTrue, *failure(ReasonPinned, "the newest data gave revision %s, but another is pinned", latest))
	case stale == nil:
		p.set(v1alpha1.Fresh, metav1.ConditionTrue, *failure(ReasonUpToDate, "the last check for new data gave revision %s", latest))
	case stale.stuck:
		p.set(v1alpha1.Fresh, metav1.ConditionFalse, stale.ConditionDetail)
	default:
		p.set(v1alpha1.Fresh, metav1.ConditionUnknown, stale.ConditionDetail)
	}
}

// stale returns why the newest data that was found is not built and served, or nil.
func (p *planner) stale() *blocker {
	work := p.Status.Build
	switch trouble, rejected := p.lastFailure(work), p.rejectedLatest(); {
	case trouble != nil:
		return trouble
	case !p.built():
		return p.unbuilt()
	case rejected != nil:
		return stuck(rejection(rejected))
	case !is(work, v1alpha1.Succeeded) && task.Kind(work.Task) != task.CheckData:
		return p.unbuilt()
	case p.wantedRevision() != p.Status.ServingRevision, p.canaryBlocker() != nil, !canaryOf(&p.Status).RolledOut():
		return p.unserved()
	default:
		return nil
	}
}

// setAbnormal sets a condition that has something to say only when it is true.
func (p *planner) setAbnormal(condition string, holds bool, state ConditionDetail) {
	if !holds {
		state.Message = ""
	}
	p.set(condition, truth(holds), state)
}

func (p *planner) set(condition string, status metav1.ConditionStatus, state ConditionDetail) {
	meta.SetStatusCondition(&p.Status.Conditions, metav1.Condition{
		Type: condition, Status: status, Reason: state.Reason, Message: Clip(state.Message, maxMessageBytes),
		ObservedGeneration: p.model.Generation, LastTransitionTime: p.stamp(),
	})
}

func truth(holds bool) metav1.ConditionStatus {
	if holds {
		return metav1.ConditionTrue
	}
	return metav1.ConditionFalse
}

// Clip cuts text to at most limit bytes, between characters.
func Clip(text string, limit int) string {
	return strings.ToValidUTF8(text[:min(len(text), limit)], "")
}
