package plan

import (
	"time"

	"kindred.dev/kindred/api/task"
	"kindred.dev/kindred/api/v1alpha1"
)

// startRefresh checks for new data when the schedule or the annotation says so. A failed
// build needs no check, since its next attempt lists the data again. It waits for a running
// clean-up Job, or a schedule that is always due would keep every revision.
func (p *planner) startRefresh() {
	if p.model.Spec.Suspend || !is(p.Status.Build, v1alpha1.Succeeded) {
		return
	}
	if (p.refreshRequested() || p.refreshScheduled()) && !p.cleaning() {
		p.Status.Build = p.newTask(task.CheckData, p.settings.buildHash)
		p.runListing(p.Status.Build, task.CheckData)
	}
}

func (p *planner) refreshRequested() bool {
	request := p.model.Annotations[v1alpha1.RefreshAnnotation]
	return request != "" && request != p.Status.LastRefreshRequest
}

// refreshScheduled counts from the last check, so that any number of missed times run once.
func (p *planner) refreshScheduled() bool {
	if p.settings.schedule == nil {
		return false
	}
	last := p.Status.LastRefreshTime
	return last == nil || p.reached(p.settings.schedule.Next(last.Time)) && p.reached(last.Add(p.config.MinRefreshInterval))
}

// runListing starts a task that lists the data, which answers every request for a check made so far.
func (p *planner) runListing(work *v1alpha1.TaskStatus, kind task.Kind) {
	p.run(work, kind)
	p.Status.LastRefreshTime = new(p.stamp())
	p.Status.LastRefreshRequest = p.model.Annotations[v1alpha1.RefreshAnnotation]
}

// dataTooOld returns why the data is older than refresh.maxAge, or nil.
func (p *planner) dataTooOld() *ConditionDetail {
	written := p.Status.DataTime
	if latest := p.entry(p.Status.LatestRevision); written == nil && latest != nil {
		written = &latest.Time // The status is from Kindred 0.1.0. The data is at least as old as its revision.
	}
	if p.settings.maxAge == 0 || written == nil || !p.reached(written.Add(p.settings.maxAge)) {
		return nil
	}
	return failure(ReasonDataTooOld, "the newest data found is from %s, which is more than refresh.maxAge (%s) ago; check the export and refresh.schedule",
		written.UTC().Format(time.RFC3339), p.model.Spec.Refresh.MaxAge)
}
