package plan

import (
	"cmp"

	"k8s.io/apimachinery/pkg/api/equality"

	"kindred.dev/kindred/api/task"
	"kindred.dev/kindred/api/v1alpha1"
	"kindred.dev/kindred/controllers/workload"
)

// wantedRevision returns the revision that should be served, or "" if none should.
func (p *planner) wantedRevision() string {
	if pin := p.model.Spec.Serving.Revision; pin != "" {
		return pin
	}
	for _, entry := range p.Status.History {
		if entry.Verdict == v1alpha1.Accepted || entry.Revision == p.targetRevision() {
			return entry.Revision
		}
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
	target := v1alpha1.Target{Location: p.settings.location, S3: p.settings.storage, ServiceAccountName: spec.ServiceAccountName}
	if spec.Serving.S3SecretRef != nil {
		target.S3.Auth, target.S3.SecretRef = "", spec.Serving.S3SecretRef
	}
	if p.Status.Target != nil && !p.built() && !spec.Suspend {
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
	if want == nil || equality.Semantic.DeepEqual(want, p.Status.Target) {
		p.Status.Verification = nil
		return
	}
	if !equality.Semantic.DeepEqual(want, p.proved) && !p.verified(want) {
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
	report, succeeded := p.follow(p.Status.Verification)
	if succeeded && p.entry(want.Revision) == nil {
		report.Info.Revision = want.Revision
		p.Status.History = append(p.Status.History, v1alpha1.HistoryEntry{RevisionInfo: *report.Info, Location: want.Location})
	}
	return succeeded
}

func (p *planner) startVerification() {
	if work := p.Status.Verification; p.due(work) && p.cleanupYields() {
		p.run(work, task.Verify)
	}
}

func (p *planner) describeVerification(o *workload.JobOptions) {
	want := p.wantedTarget()
	o.Request.Location, o.Request.Revision = want.Location, want.Revision
	o.Storage, o.ServiceAccount = want.S3, want.ServiceAccountName
}
