package plan

import (
	"cmp"
	"slices"
	"time"

	"kindred.dev/kindred/api/task"
	"kindred.dev/kindred/api/v1alpha1"
	"kindred.dev/kindred/controllers/workload"
)

// cleanupPatience is how long other work waits for a clean-up before it is stopped.
const cleanupPatience = 20 * time.Second

// needCleanup notes that the store may hold something that the history does not.
func (p *planner) needCleanup() {
	if !is(p.Status.Cleanup, v1alpha1.Waiting) {
		p.Status.Cleanup = p.newTask(task.Clean, "")
	}
}

func (p *planner) followCleanup() {
	work := p.Status.Cleanup
	if is(work, v1alpha1.Running) && work.SpecHash != p.settings.digest {
		// The spec's location and credentials are no longer those that a build has proved.
		p.needCleanup()
	} else if _, succeeded := p.follow(work); succeeded {
		p.Status.Cleanup = nil
	}
}

// startCleanup runs a clean-up alone, since any other task may write or vouch for a revision that it would remove.
func (p *planner) startCleanup() {
	work := p.Status.Cleanup
	if !p.due(work) || !p.built() || !is(p.Status.Build, v1alpha1.Succeeded) ||
		is(cmp.Or(p.Status.Verification, canaryOf(&p.Status).Verification), v1alpha1.Waiting, v1alpha1.Running) || is(p.Status.Recovery, v1alpha1.Waiting, v1alpha1.Running) {
		return
	}
	// What is to be removed must first have left the stored history, where users find what they can pin.
	for _, stored := range p.model.Status.History {
		if p.entry(stored.Revision) == nil {
			return
		}
	}
	if !p.busy(func(task.Kind) bool { return true }) {
		work.SpecHash = p.settings.digest
		p.run(work, task.Clean)
	}
}

// cleanupYields reports whether the store is free of clean-up. It stops one that keeps the caller waiting for long.
func (p *planner) cleanupYields() bool {
	free := !p.cleaning()
	if work := p.Status.Cleanup; is(work, v1alpha1.Running) && p.reached(work.Since.Add(cleanupPatience)) {
		p.needCleanup()
	}
	return free
}

func (p *planner) cleaning() bool {
	return is(p.Status.Cleanup, v1alpha1.Running) || p.busy(func(kind task.Kind) bool { return kind == task.Clean })
}

func (p *planner) describeCleanup(o *workload.JobOptions) {
	keep, spare := p.inUse(), p.settings.keep
	for _, entry := range p.Status.History {
		keep = append(keep, entry.Revision)
		if servable(entry) {
			spare--
		}
	}
	slices.Sort(keep)
	// After a lost status the store holds good revisions that the history does not know of.
	o.Request.Keep, o.Request.Spare = slices.Compact(keep), max(spare, 0)
	o.Request.Spec.Gate, o.Request.Spec.Live = p.model.Spec.Gate, p.model.Spec.Live
}
