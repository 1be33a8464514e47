package plan

import (
	"time"

	"kindred.dev/kindred/api/task"
	"kindred.dev/kindred/api/v1alpha1"
	"kindred.dev/kindred/controllers/workload"
	"kindred.dev/kindred/engine/fault"
)

// recoveryDelay gives a first build the time to finish, or to find its revision whole, without another Job.
const recoveryDelay = 20 * time.Second

// mayBeRestored reports whether the model has nothing to serve, as after a restore. Its first
// build finds the old revision only if the data is as it was, and only if it is not suspended.
func (p *planner) mayBeRestored() bool {
	return len(p.Status.History) == 0 && p.wantedRevision() == ""
}

// allDamaged reports whether the history knows of no intact revision to serve. The store may
// hold one all the same: an older one after a lost status, or one whose files were put back.
func (p *planner) allDamaged() bool {
	return p.model.Spec.Serving.Revision == "" && p.damaged(p.wantedRevision()) && !p.awaitsRepair()
}

// recoveryHash names the search that the model needs, and is empty if it needs none.
func (p *planner) recoveryHash() string {
	if p.allDamaged() {
		return workload.Digest(p.wantedTarget())
	}
	return when(p.mayBeRestored(), p.settings.digest)
}

func (p *planner) followRecovery() {
	work := p.Status.Recovery
	if work == nil || work.SpecHash != p.recoveryHash() {
		return
	}
	switch report, succeeded := p.follow(work); {
	case !succeeded:
	case report.Info != nil:
		location := p.settings.location
		if p.allDamaged() {
			location = p.wantedTarget().Location
		}
		p.markWhole(*report.Info, location)
	case p.allDamaged():
		p.fail(work, *failure(string(fault.DamagedRevision), "no accepted revision is intact"))
	default:
		p.Status.Recovery = &v1alpha1.TaskStatus{Task: work.Task, SpecHash: work.SpecHash, State: v1alpha1.Succeeded, Since: p.stamp()}
	}
}

func (p *planner) startRecovery() {
	hash := p.recoveryHash()
	if work := p.Status.Recovery; work != nil && work.SpecHash != hash {
		p.Status.Recovery = nil
	}
	if hash == "" || !p.mayRun(task.Find) {
		return
	}
	if p.Status.Recovery == nil && (p.allDamaged() || p.reached(p.model.CreationTimestamp.Add(recoveryDelay))) {
		p.Status.Recovery = p.newTask(task.Find, hash)
	}
	if work := p.Status.Recovery; p.due(work) && p.cleanupYields() {
		p.run(work, task.Find)
	}
}

func (p *planner) describeRecovery(o *workload.JobOptions) {
	if p.allDamaged() {
		p.useWantedTarget(o)
		for i := range p.Status.History {
			if entry := &p.Status.History[i]; p.canStandIn(entry) || entry.Revision == p.wantedRevision() {
				o.Request.Keep = append(o.Request.Keep, entry.Revision)
			}
		}
	} else {
		o.Request.Spec = p.settings.recipe
	}
	o.Request.Spec.Gate = p.model.Spec.Gate
}
