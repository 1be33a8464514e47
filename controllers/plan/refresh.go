package plan

import (
	"kindred.dev/kindred/api/task"
	"kindred.dev/kindred/api/v1alpha1"
)

// startRefresh looks for new data when the schedule or the annotation says so. A failed
// build needs no look, since its next attempt lists the data again. A clean-up is let finish, or
// a schedule that is always due would keep every revision.
func (p *planner) startRefresh() {
	if p.model.Spec.Suspend || !is(p.Status.Build, v1alpha1.Succeeded) {
		return
	}
	if (p.refreshRequested() || p.refreshScheduled()) && !p.cleaning() {
		p.Status.Build = p.newTask(task.CheckData, p.settings.buildHash)
		p.runLooking(p.Status.Build, task.CheckData)
	}
}

func (p *planner) refreshRequested() bool {
	request := p.model.Annotations[v1alpha1.RefreshAnnotation]
	return request != "" && request != p.Status.LastRefreshRequest
}

// refreshScheduled counts from the last look, so that any number of missed times run once.
func (p *planner) refreshScheduled() bool {
	if p.settings.schedule == nil {
		return false
	}
	last := p.Status.LastRefreshTime
	return last == nil || p.reached(p.settings.schedule.Next(last.Time))
}

// runLooking starts a task that lists the data, which answers every request for a look made so far.
func (p *planner) runLooking(work *v1alpha1.TaskStatus, kind task.Kind) {
	p.run(work, kind)
	p.Status.LastRefreshTime = new(p.stamp())
	p.Status.LastRefreshRequest = p.model.Annotations[v1alpha1.RefreshAnnotation]
}
