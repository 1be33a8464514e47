package plan

import (
	"cmp"
	"fmt"
	"strconv"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"kindred.dev/kindred/api/task"
	"kindred.dev/kindred/api/v1alpha1"
	"kindred.dev/kindred/controllers/workload"
	"kindred.dev/kindred/engine/fault"
)

// Every pod serves both arms, since a Service cannot route by user. The canary has a verification of its
// own, so that neither its failure nor its back-off holds up the pinned revision.

// canaryOf returns a status's canary, or an empty one.
func canaryOf(status *v1alpha1.Status) *v1alpha1.CanaryStatus {
	return cmp.Or(status.Canary, &v1alpha1.CanaryStatus{})
}

// wantedCanary returns the latest accepted revision, if a canary is asked for and that is not the pinned one.
func (p *planner) wantedCanary() *v1alpha1.HistoryEntry {
	serving := p.model.Spec.Serving
	if entry := p.entry(p.Status.Unpinned("")); serving.Canary != nil && entry != nil && entry.Revision != serving.Revision {
		return entry
	}
	return nil
}

// followCanary decides what the pods are told to load beside the target.
func (p *planner) followCanary() {
	p.Status.Canary = canaryOf(&p.Status)
	canary := p.Status.Canary
	p.noteServedCanary()
	p.withdrawFailedCanary()
	p.chooseCanary()
	if canary.Target != nil && (canary.Target.Revision == p.targetRevision() || p.damaged(canary.Target.Revision)) {
		canary.Target = nil
	}

	canary.Quality, canary.Message = "", ""
	if entry := p.entry(canary.Revision); entry != nil {
		canary.Quality = quality(entry.RevisionInfo)
	}
	switch trouble := p.canaryBlocker(); {
	case trouble != nil:
		canary.Message = trouble.Message
	case p.model.Spec.Serving.Canary != nil && p.wantedCanary() == nil:
		canary.Message = "no accepted revision is newer than the pinned one; the next will be the canary"
	case *canary == v1alpha1.CanaryStatus{} && p.model.Spec.Serving.Canary == nil:
		p.Status.Canary = nil
	}
}

// noteServedCanary copies into the status what the Deployment says of its canary, once every pod is of its template.
func (p *planner) noteServedCanary() {
	if !p.podsReplaced() {
		return
	}
	canary, labels := p.Status.Canary, p.observed.Deployment.Spec.Template.Labels
	revision := labels[v1alpha1.CanaryLabel]
	percent, _ := strconv.ParseInt(labels[workload.CanaryPercentLabel], 10, 32) // It is 0 with no canary.
	if _, failed := p.canaryCrash(revision); failed {
		revision, percent = "", 0
	}
	if revision != "" && (revision != canary.Revision || int32(percent) != canary.Percent) {
		p.event(corev1.EventTypeNormal, ReasonServing, "revision %s answers %d%% of users as a canary", revision, percent)
	}
	canary.Revision, canary.Percent = revision, int32(percent)
}

// canaryCrash returns why a pod has ended over the given canary, if one has.
func (p *planner) canaryCrash(revision string) (ConditionDetail, bool) {
	for i := range p.observed.Pods {
		pod := &p.observed.Pods[i]
		if revision == "" || pod.Labels[v1alpha1.CanaryLabel] != revision || pod.DeletionTimestamp != nil || !podUnfinished(pod) {
			continue
		}
		crash := crashOf(pod, lastExit(containerOf(pod)))
		if crash != nil && (crash.Reason == string(fault.CanaryFailed) || crash.Reason == ReasonOutOfMemory) {
			return *crash, true
		}
	}
	return ConditionDetail{}, false
}

// withdrawFailedCanary takes from all pods a canary that one could not hold. That pod has restarted
// without it, and users would otherwise change arms from one request to the next.
func (p *planner) withdrawFailedCanary() {
	canary := p.Status.Canary
	if canary.Target == nil {
		return
	}
	crash, failed := p.canaryCrash(canary.Target.Revision)
	if !failed {
		return
	}
	work := p.newCanaryCheck(canary.Target.Revision)
	p.fail(work, crash)
	// Each attempt replaces every pod twice, so attempts are rare. Memory hardly comes by waiting.
	delay := p.config.MaxRetryDelay
	if crash.Reason == ReasonOutOfMemory {
		delay *= 12
	}
	work.RetryAt = new(metav1.NewTime(p.stamp().Add(delay)))
	canary.Target, canary.Verification = nil, work
}

func (p *planner) newCanaryCheck(revision string) *v1alpha1.TaskStatus {
	serving := p.model.Spec.Serving
	work := p.newTask(task.Verify, workload.Digest(revision, p.Status.Target, serving.Resources, serving.Pod))
	work.Revision = revision
	return work
}

func (p *planner) chooseCanary() {
	canary, want := p.Status.Canary, p.wantedCanary()
	if want == nil {
		// A promoted canary stays until it is the target, or its users would go back to the pinned revision meanwhile.
		if canary.Target != nil && canary.Target.Revision != p.wantedRevision() {
			canary.Target = nil
		}
		canary.Verification = nil
		return
	}
	percent := p.model.Spec.Serving.Canary.Percent
	if canary.Target != nil {
		canary.Target.Percent = percent
	}
	pinned := p.Status.Target != nil && p.Status.Verification == nil
	if !pinned || want.Damage != "" || canary.Target != nil && canary.Target.Revision == want.Revision {
		canary.Verification = nil
		return
	}
	if check := p.newCanaryCheck(want.Revision); canary.Verification == nil || canary.Verification.SpecHash != check.SpecHash {
		canary.Verification = check
	}
	work := canary.Verification
	wasRunning := is(work, v1alpha1.Running)
	switch _, succeeded := p.follow(work); {
	case succeeded:
		canary.Target, canary.Verification = &v1alpha1.CanaryTarget{Revision: want.Revision, Location: want.Location, Percent: percent}, nil
	case wasRunning && is(work, v1alpha1.Failed) && isDamage(work.Reason):
		// A build can repair only the latest revision. Any other is checked again until it is whole.
		if want.Revision == p.Status.LatestRevision {
			p.markDamaged(want.Revision, work.Message)
			canary.Verification = nil
		}
	}
}

func (p *planner) describeCanaryCheck(o *workload.JobOptions, work *v1alpha1.TaskStatus) {
	target := p.Status.Target
	o.Request.Revision, o.Request.Location = work.Revision, p.entry(work.Revision).Location
	o.Storage, o.ServiceAccount = target.S3, target.ServiceAccountName
}

// canaryBlocker returns why the wanted canary is not given to the pods, or nil.
func (p *planner) canaryBlocker() *blocker {
	want, work := p.wantedCanary(), canaryOf(&p.Status).Verification
	unfit := func(cause string, stuck bool) *blocker {
		return &blocker{*failure(string(fault.CanaryFailed), "revision %s cannot be the canary: %s", want.Revision, cause), stuck}
	}
	switch trouble := p.lastFailure(work); {
	case want == nil:
		return nil
	case want.Damage != "":
		return unfit("it is damaged ("+want.Damage+")", want.Revision != p.Status.LatestRevision || !p.awaitsRepair())
	case trouble != nil:
		return unfit(trouble.Message, trouble.stuck)
	case work != nil:
		return underway(ReasonVerifying, "checking that serving pods can read the canary, revision %s", want.Revision)
	}
	return nil
}

// describeCanary returns the canary's part of the message of Ready.
func (p *planner) describeCanary() string {
	canary := canaryOf(&p.Status)
	return when(canary.Revision != "", fmt.Sprintf("; revision %s answers %d%% of users as a canary", canary.Revision, canary.Percent))
}
