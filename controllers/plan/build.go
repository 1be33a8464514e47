package plan

import (
	corev1 "k8s.io/api/core/v1"

	"kindred.dev/kindred/api/gate"
	"kindred.dev/kindred/api/task"
	"kindred.dev/kindred/api/v1alpha1"
	"kindred.dev/kindred/controllers/workload"
)

// HoldsSlot reports whether a model with this status counts against the limit on concurrent builds.
func HoldsSlot(status *v1alpha1.Status) bool {
	return is(status.Build, v1alpha1.Running) && workload.Builds(task.Kind(status.Build.Task))
}

// built reports whether a build has succeeded with the spec as it stands.
func (p *planner) built() bool {
	return p.Status.BuiltSpec == p.settings.digest
}

func (p *planner) firstBuildStep() task.Kind {
	if p.model.Spec.Build.Shards > 1 {
		return task.Prepare
	}
	return task.Build
}

// followBuild moves the build on by what its Job reports, or replaces it if the spec has changed.
func (p *planner) followBuild() {
	work := p.Status.Build
	unfinished := is(work, v1alpha1.Waiting, v1alpha1.Running, v1alpha1.Failed)
	if unfinished && work.SpecHash != p.settings.buildHash || !unfinished && !p.built() {
		p.restartBuild()
		return
	}
	wasBuilding := HoldsSlot(&p.Status)
	report, succeeded := p.follow(work)
	if !succeeded {
		if wasBuilding && work.State == v1alpha1.Failed {
			p.needCleanup()
		}
		return
	}
	switch kind := task.Kind(work.Task); {
	case kind == task.CheckData && report.Revision != p.Status.LatestRevision:
		p.Status.Build = p.newTask(p.firstBuildStep(), p.settings.buildHash)
	case kind == task.CheckData:
		p.finishBuild()
	case report.Info != nil:
		p.recordBuilt(*report.Info)
		p.finishBuild()
	case kind == task.Prepare:
		work.Revision = report.Revision
		p.run(work, task.Shard)
	case kind == task.Shard:
		p.run(work, task.Publish)
	}
}

func (p *planner) restartBuild() {
	if HoldsSlot(&p.Status) {
		p.needCleanup()
	}
	kind := p.firstBuildStep()
	if p.built() {
		// An edit was undone, or changed only how a refresh is built. A look finds out what is still to do.
		kind = task.CheckData
	}
	p.Status.Build = p.newTask(kind, p.settings.buildHash)
}

// finishBuild keeps the Job, for its logs, until the next one.
func (p *planner) finishBuild() {
	work := p.Status.Build
	p.Status.Build = &v1alpha1.TaskStatus{Task: work.Task, State: v1alpha1.Succeeded, Since: p.stamp(), Job: work.Job}
}

func (p *planner) recordBuilt(info v1alpha1.RevisionInfo) {
	p.Status.BuiltSpec, p.Status.LatestRevision = p.settings.digest, info.Revision
	p.forget(info.Revision)
	p.Status.History = append([]v1alpha1.HistoryEntry{{RevisionInfo: info, Location: p.settings.location}}, p.Status.History...)
	p.proved = &v1alpha1.Target{
		Revision: info.Revision, Location: p.settings.location,
		S3: p.settings.storage, ServiceAccountName: p.model.Spec.ServiceAccountName,
	}
	p.event(corev1.EventTypeNormal, ReasonBuilt, "revision %s has %d users, %d items and %d interactions",
		info.Revision, info.Users, info.Items, info.Interactions)
	if !gate.BeatsPopularity(info) {
		p.event(corev1.EventTypeWarning, ReasonBelowPopularity, "revision %s %s", info.Revision, belowPopularity)
	}
}

// startBuild starts a waiting build or look, or the next attempt at a failed one.
func (p *planner) startBuild() {
	if p.model.Spec.Suspend {
		return
	}
	if p.needsRepair() {
		p.Status.Build = p.newTask(p.firstBuildStep(), p.settings.buildHash)
	}
	work := p.Status.Build
	if retryNow := is(work, v1alpha1.Failed) && p.refreshRequested(); !retryNow && !p.due(work) {
		return
	}
	kind := task.Kind(work.Task)
	if kind != task.CheckData {
		// A sharded build starts again from the top, since the data may have changed. Finished parts are reused.
		kind, work.Revision = p.firstBuildStep(), ""
	}
	if work.State == v1alpha1.Failed {
		work.Task, work.State, work.Since, work.RetryAt = string(kind), v1alpha1.Waiting, p.stamp(), nil
	}
	if !p.cleanupYields() {
		return
	}
	if kind != task.CheckData && !p.observed.HasSlot {
		p.WantsSlot = true
		return
	}
	p.runLooking(work, kind)
	if kind != task.CheckData {
		p.event(corev1.EventTypeNormal, ReasonBuilding, "started Job %s", work.Job)
	}
}

// needsRepair reports whether a serving pod has found the latest revision damaged or gone since the last build.
func (p *planner) needsRepair() bool {
	work := p.Status.Build
	return is(work, v1alpha1.Succeeded) && p.Status.Target != nil && p.Status.Target.Revision == p.Status.LatestRevision &&
		p.rollout.damageSeen.After(work.Since.Time)
}

func (p *planner) describeBuild(o *workload.JobOptions, work *v1alpha1.TaskStatus) {
	spec := p.model.Spec
	o.Data = &spec.S3
	o.Request.Spec = p.settings.recipe
	o.Request.Spec.Gate = spec.Gate
	o.Request.Spec.Build = v1alpha1.Build{Shards: spec.Build.Shards, MaxWork: spec.Build.MaxWork}
	o.Request.Revision = work.Revision
	if served := p.servedEntry(); served != nil {
		o.Request.Served = &served.Summary
	}
	if workload.Builds(o.Request.Kind) {
		o.Timeout = p.settings.timeout
	}
}
