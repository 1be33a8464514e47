package plan

import (
	"time"

	"kindred.dev/kindred/api/task"
	"kindred.dev/kindred/api/v1alpha1"
	"kindred.dev/kindred/controllers/workload"
)

// recoveryDelay gives a first build the time to finish, or to find its revision whole, without another Job.
const recoveryDelay = 20 * time.Second

// needsRecovery reports whether the model has nothing to serve, and may have been restored. Its
// first build finds the old revision only if the data is as it was, and only if it is not suspended.
func (p *planner) needsRecovery() bool {
	return len(p.Status.History) == 0 && p.wantedRevision() == ""
}

func (p *planner) followRecovery() {
	work := p.Status.Recovery
	if work == nil {
		return
	}
	if !p.needsRecovery() || work.SpecHash != p.settings.digest {
		p.Status.Recovery = nil
	} else if report, succeeded := p.follow(work); succeeded {
		p.Status.Recovery = &v1alpha1.TaskStatus{Task: work.Task, SpecHash: work.SpecHash, State: v1alpha1.Succeeded, Since: p.stamp()}
		if report.Info != nil {
			p.Status.History = []v1alpha1.HistoryEntry{{RevisionInfo: *report.Info, Location: p.settings.location}}
		}
	}
}

func (p *planner) startRecovery() {
	if p.Status.Recovery == nil && p.needsRecovery() && p.reached(p.model.CreationTimestamp.Add(recoveryDelay)) {
		p.Status.Recovery = p.newTask(task.Find, p.settings.digest)
	}
	if work := p.Status.Recovery; p.due(work) && p.cleanupYields() {
		p.run(work, task.Find)
	}
}

func (p *planner) describeRecovery(o *workload.JobOptions) {
	o.Request.Spec = p.settings.recipe
	o.Request.Spec.Gate = p.model.Spec.Gate
}
