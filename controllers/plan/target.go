package plan

import (
	"cmp"

	"k8s.io/apimachinery/pkg/api/equality"

	"kindred.dev/kindred/api/task"
	"kindred.dev/kindred/api/v1alpha1"
	"kindred.dev/kindred/controllers/workload"
)

// wantedRevision returns the revision that should be served, or "" if none should. A pin is never replaced.
func (p *planner) wantedRevision() string {
	revision := p.preferredRevision()
	if p.damaged(revision) && p.model.Spec.Serving.Revision == "" {
		return p.fallback(revision)
	}
	return revision
}

// preferredRevision returns the revision that would be served if none were damaged.
func (p *planner) preferredRevision() string {
	if pin := p.model.Spec.Serving.Revision; pin != "" {
		return pin
	}
	if revision := p.Status.Unpinned(p.targetRevision()); revision != "" {
		return revision
	}
	// With the history lost, the pods or a rejected revision's manifest still name what was served.
	if latest := p.entry(p.Status.LatestRevision); latest != nil && latest.Previous != nil {
		return cmp.Or(p.targetRevision(), latest.Previous.Revision)
	}
	return p.targetRevision()
}

// wantedTarget returns what the serving pods should load, or nil.
func (p *planner) wantedTarget() *v1alpha1.Target {
	revision := p.wantedRevision()
	if revision == "" {
		return nil
	}
	spec := p.model.Spec
	target := v1alpha1.Target{Location: p.settings.location, Live: p.settings.live, S3: p.settings.storage, ServiceAccountName: spec.ServiceAccountName}
	if spec.Serving.S3SecretRef != nil {
		target.S3.Auth, target.S3.SecretRef = "", spec.Serving.S3SecretRef
	}
	if p.Status.Target != nil && !p.built() && (!spec.Suspend || p.settings.invalid != nil) {
		// The edit that is being built may be a bad one. A rollback must not depend on it.
		target = *p.Status.Target
	}
	target.Revision = revision
	if entry := p.entry(revision); entry != nil {
		target.Location = entry.Location
	}
	return &target
}

// chooseTarget points the serving pods at the wanted target once a Job has succeeded with exactly that.
func (p *planner) chooseTarget() {
	want := p.wantedTarget()
	// Only a verification notices that the files of a pinned revision are back.
	damagedPin := p.damaged(p.model.Spec.Serving.Revision)
	if want == nil || equality.Semantic.DeepEqual(want, p.Status.Target) && !damagedPin {
		p.Status.Verification = nil
		return
	}
	if !equality.Semantic.DeepEqual(want, p.proved) && !p.verified(want) {
		if p.wantedRevision() != want.Revision {
			p.chooseTarget() // It was found damaged, so the next in line is tried.
		}
		return
	}
	p.Status.Target, p.Status.Verification = want.DeepCopy(), nil
	p.judgeHistory()
}

// verified follows the verification of want, and asks for one if there is none.
func (p *planner) verified(want *v1alpha1.Target) bool {
	serving := p.model.Spec.Serving
	specHash := workload.Digest(want, serving.Resources, serving.Pod)
	if work := p.Status.Verification; work == nil || work.SpecHash != specHash {
		p.Status.Verification = p.newTask(task.Verify, specHash)
		p.Status.Verification.Revision = want.Revision
	}
	work := p.Status.Verification
	wasRunning := is(work, v1alpha1.Running)
	report, succeeded := p.follow(work)
	switch {
	case succeeded:
		report.Info.Revision = want.Revision
		p.markWhole(*report.Info, want.Location)
	case wasRunning && is(work, v1alpha1.Failed) && isDamage(work.Reason):
		if p.entry(want.Revision) == nil && serving.Revision == "" {
			placeholder := v1alpha1.HistoryEntry{Location: want.Location, Verdict: v1alpha1.Overridden}
			placeholder.Revision = want.Revision
			p.Status.History = append(p.Status.History, placeholder)
		}
		p.markDamaged(want.Revision, work.Message)
	}
	return succeeded
}

func (p *planner) startVerification() {
	if work := cmp.Or(p.Status.Verification, canaryOf(&p.Status).Verification); p.due(work) && p.mayRun(task.Verify) && p.cleanupYields() {
		p.run(work, task.Verify)
	}
}

// useWantedTarget gives a Job the location and the credentials that the serving pods are to have.
func (p *planner) useWantedTarget(o *workload.JobOptions) {
	want := p.wantedTarget()
	o.Request.Location, o.Storage, o.ServiceAccount = want.Location, want.S3, want.ServiceAccountName
}

func (p *planner) describeVerification(o *workload.JobOptions) {
	p.useWantedTarget(o)
	o.Request.Revision = p.wantedRevision()
}
