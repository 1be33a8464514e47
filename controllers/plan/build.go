package plan

import (
	"cmp"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"kindred.dev/kindred/api/gate"
	"kindred.dev/kindred/api/task"
	"kindred.dev/kindred/api/v1alpha1"
	"kindred.dev/kindred/controllers/workload"
)

// HoldsSlot reports whether a model with this status counts against the limit on concurrent builds.
func HoldsSlot(status *v1alpha1.Status) bool {
	return building(status.Build) && !status.Build.Stored
}

// building reports whether a step of a build runs, as opposed to a check for new data.
func building(work *v1alpha1.TaskStatus) bool {
	return is(work, v1alpha1.Running) && workload.Builds(task.Kind(work.Task))
}

// built reports whether a build has succeeded with the spec as it stands.
func (p *planner) built() bool {
	return p.Status.BuiltSpec == p.settings.digest
}

func (p *planner) shards() int32 { return min(p.settings.shards, p.config.MaxShards) }

func (p *planner) firstBuildStep() task.Kind {
	if p.shards() > 1 {
		return task.Prepare
	}
	return task.Build
}

// followBuild moves the build on by what its Job reports, or replaces it if the spec has changed.
func (p *planner) followBuild() {
	p.keepBuildLog()
	defer p.keepBuildLog()
	work := p.Status.Build
	unfinished := is(work, v1alpha1.Waiting, v1alpha1.Running, v1alpha1.Failed)
	if unfinished && work.SpecHash != p.settings.buildHash || !unfinished && !p.built() {
		p.restartBuild()
		return
	}
	if p.followOutOfMemory(work) {
		return
	}
	wasBuilding := building(work)
	report, succeeded := p.follow(work)
	if !succeeded {
		if wasBuilding && work.State == v1alpha1.Failed {
			p.needCleanup()
		}
		return
	}
	if !report.DataTime.IsZero() {
		p.Status.DataTime = new(metav1.NewTime(report.DataTime.Truncate(time.Second)))
	}
	kind := task.Kind(work.Task)
	if kind == task.CheckData {
		p.followCheck(work, report)
		return
	}
	work.Revision = cmp.Or(report.Revision, work.Revision)
	switch {
	case report.MemoryNeeded > 0:
		p.resize(work, report.MemoryNeeded, report.DiskNeeded)
	case report.Info != nil && p.comparedWithAnother(report.Info):
		work.Stored = true
		p.run(work, p.firstBuildStep())
	case report.Info != nil:
		p.recordBuilt(*report.Info)
		p.finishBuild(work.Job)
	case kind == task.Prepare:
		p.run(work, task.Shard)
	case kind == task.Shard:
		p.run(work, task.Publish)
	}
}

// keepBuildLog keeps the Job of a build that has ended until the next build starts.
func (p *planner) keepBuildLog() {
	if work := p.Status.Build; is(work, v1alpha1.Succeeded, v1alpha1.Failed) && workload.Builds(task.Kind(work.Task)) {
		p.Status.LastBuildJob = work.Job
	}
}

// followCheck decides, from a check for new data, what is left to build.
func (p *planner) followCheck(work *v1alpha1.TaskStatus, report task.Report) {
	if report.Damage != "" {
		p.markDamaged(report.DamagedRevision, report.Damage)
	}
	switch {
	case p.built() && report.Revision == p.Status.LatestRevision && report.Stored && !p.damaged(report.Revision):
		p.finishBuild(p.Status.LastBuildJob)
	case report.Revision != work.Revision:
		if work.Revision != "" {
			p.forgetSize() // It was for the data of a failed build.
		}
		p.Status.Build = p.newTask(p.firstBuildStep(), p.settings.buildHash)
		p.Status.Build.Revision, p.Status.Build.Stored = report.Revision, report.Stored
	case work.FailedInputs == p.buildInputs():
		work.Task, work.State, work.Job = string(p.firstBuildStep()), v1alpha1.Failed, p.Status.LastBuildJob
		work.Since, work.RetryAt = p.stamp(), new(metav1.NewTime(p.stamp().Add(p.config.MaxRetryDelay)))
	default:
		work.Task, work.State, work.Since, work.Job = string(p.firstBuildStep()), v1alpha1.Waiting, p.stamp(), ""
	}
}

// comparedWithAnother reports whether the served revision has changed since the build's Job was told of it.
func (p *planner) comparedWithAnother(info *v1alpha1.RevisionInfo) bool {
	served := p.servedEntry()
	return served != nil && served.Revision != info.Revision && (info.Previous == nil || info.Previous.Revision != served.Revision)
}

func (p *planner) restartBuild() {
	if building(p.Status.Build) {
		p.needCleanup()
	}
	// If the spec is built, an edit was undone or changed only how a refresh is built. A check finds out what is still to do.
	kind := task.CheckData
	if !p.built() {
		kind = p.firstBuildStep()
		p.forgetSize()
	}
	p.Status.Build = p.newTask(kind, p.settings.buildHash)
}

func (p *planner) finishBuild(job string) {
	p.Status.Build = &v1alpha1.TaskStatus{Task: p.Status.Build.Task, State: v1alpha1.Succeeded, Since: p.stamp(), Job: job}
}

func (p *planner) recordBuilt(info v1alpha1.RevisionInfo) {
	p.Status.BuiltSpec, p.Status.LatestRevision = p.settings.digest, info.Revision
	p.markWhole(info, p.settings.location)
	old := p.entry(info.Revision)
	if info.Previous == nil { // The store has lost what it was judged against, but the verdict stands.
		info.Previous, info.Comparison = old.Previous, old.Comparison
	}
	entry := v1alpha1.HistoryEntry{
		RevisionInfo: info, Location: p.settings.location, RepairedAt: old.RepairedAt,
		WasAccepted: old.WasAccepted && info.Revision == p.targetRevision(),
	}
	p.forget(info.Revision)
	p.Status.History = slices.Insert(p.Status.History, 0, entry)
	p.proved = &v1alpha1.Target{
		Revision: info.Revision, Location: p.settings.location,
		Live: p.settings.live, S3: p.settings.storage, ServiceAccountName: p.model.Spec.ServiceAccountName,
	}
	p.event(corev1.EventTypeNormal, ReasonBuilt, "revision %s has %d users, %d items and %d interactions",
		info.Revision, info.Users, info.Items, info.Interactions)
	if !gate.BeatsPopularity(info) {
		p.event(corev1.EventTypeWarning, ReasonBelowPopularity, "revision %s %s", info.Revision, belowPopularity)
	}
}

// startBuild starts a waiting build or check, or the next attempt at a failed one.
func (p *planner) startBuild() {
	if p.model.Spec.Suspend {
		return
	}
	if p.needsRepair() {
		p.Status.Build = p.newTask(p.firstBuildStep(), p.settings.buildHash)
	}
	work := p.Status.Build
	if is(work, v1alpha1.Failed) && p.refreshRequested() {
		work.FailedInputs = ""
	} else if !p.due(work) {
		return
	}
	kind := p.nextBuildStep(work)
	if work.State == v1alpha1.Failed {
		work.Task, work.State, work.Since, work.RetryAt = string(kind), v1alpha1.Waiting, p.stamp(), nil
	}
	if !p.cleanupYields() {
		return
	}
	if kind != task.CheckData && !work.Stored && !p.observed.HasSlot {
		p.WantsSlot, p.Urgent = true, p.Status.ReadyReplicas == 0 && p.damaged(p.targetRevision())
		if work.Revision != "" || work.Failures > 0 || len(p.Status.History) == 0 {
			return
		}
		// A revert or a repair may find its revision stored, and then needs no slot.
		kind = task.CheckData
	}
	p.runListing(work, kind)
	if kind != task.CheckData {
		p.Status.LastBuildJob = ""
		p.event(corev1.EventTypeNormal, ReasonBuilding, "started Job %s", work.Job)
	}
}

// nextBuildStep starts a sharded build again from the top, since the data may have changed. Finished parts are reused.
// A failed build that needed a large pod is preceded by a check, since other data may need less.
func (p *planner) nextBuildStep(work *v1alpha1.TaskStatus) task.Kind {
	wasLarge := work.State == v1alpha1.Failed && (work.FailedInputs != "" || p.Status.BuildMemory+p.Status.BuildStorage != "")
	if task.Kind(work.Task) == task.CheckData || wasLarge {
		return task.CheckData
	}
	return p.firstBuildStep()
}

func (p *planner) describeBuild(o *workload.JobOptions, work *v1alpha1.TaskStatus) {
	spec := p.model.Spec
	o.Data = &spec.S3
	o.Request.Spec = p.settings.recipe
	o.Request.Spec.Gate = spec.Gate
	o.Request.Spec.Build = v1alpha1.Build{Shards: p.shards(), MaxWork: spec.Build.MaxWork}
	o.Request.Revision = work.Revision
	if served := p.servedEntry(); served != nil {
		o.Request.Served = &served.Summary
		o.Request.ServedLocation = when(served.Location != p.settings.location, served.Location)
	} else if name := p.targetRevision(); name != "" {
		o.Request.Served = p.recalledSummary(name)
	}
	if workload.Builds(o.Request.Kind) {
		o.Timeout, o.Resources = min(p.settings.timeout, p.config.MaxBuildTimeout), p.buildResources()
		if p.canResize() {
			o.Request.ResizeAbove = o.Resources.Limits.Memory().Value()
		}
		o.Request.ResizeAboveDisk = p.storageBeforeResize()
	}
}
