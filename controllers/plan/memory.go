package plan

import (
	"cmp"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"kindred.dev/kindred/api/task"
	"kindred.dev/kindred/api/v1alpha1"
	"kindred.dev/kindred/controllers/workload"
)

func (p *planner) buildResources() corev1.ResourceRequirements {
	return p.config.Pods.BuildResources(p.model, p.Status.BuildMemory)
}

func (p *planner) buildMemory() *resource.Quantity {
	limits := p.buildResources().Limits
	return limits.Memory()
}

// buildInputs is what, beside the data and the spec, decides whether a build fits in its memory.
func (p *planner) buildInputs() string {
	return workload.Digest(p.buildResources(), p.config.Pods.Image.Name)
}

// canResize reports whether the operator chooses the build's memory, and may choose more.
func (p *planner) canResize() bool {
	ceiling, limited := p.config.Pods.Build.Max[corev1.ResourceMemory]
	return !workload.LimitsMemory(p.model.Spec.Build.Resources) && (!limited || p.buildMemory().Cmp(ceiling) < 0)
}

// withHeadroom leaves room for an estimate's error, and for the data to grow.
func withHeadroom(bytes int64) *resource.Quantity { return workload.Mebibytes(bytes + bytes/4) }

// resize starts the build again with more memory. That is no failure, and the build keeps its slot.
func (p *planner) resize(work *v1alpha1.TaskStatus, needed int64) {
	p.Status.BuildMemory = v1alpha1.Quantity(withHeadroom(needed).String())
	p.run(work, p.firstBuildStep())
	p.event(corev1.EventTypeNormal, ReasonResized, "the data needs more memory, so Job %s gets %v", work.Job, p.buildMemory())
}

// followOutOfMemory reports whether the build was killed at its memory limit. If so, it
// gives the build more, or else fails it with the amount that it needs.
func (p *planner) followOutOfMemory(work *v1alpha1.TaskStatus) bool {
	if !building(work) || p.job(work.Job) == nil {
		return false
	}
	job := p.job(work.Job)
	if cause := p.resultOf(job).failure; cause == nil || cause.Reason != ReasonOutOfMemory {
		return false
	}
	limit := p.buildMemory()
	var needed int64
	for _, pod := range podsOf(job, p.observed.Pods) {
		if exit := containerOf(pod).State.Terminated; exit != nil {
			report, _ := task.ParseReport(exit.Message)
			needed, work.Revision = max(needed, report.MemoryNeeded), cmp.Or(report.Revision, work.Revision)
		}
	}
	if needed <= limit.Value() {
		needed = limit.Value() * 8 / 5 // The pod left no estimate, or a wrong one. With headroom, this doubles the limit.
	}
	if p.canResize() {
		p.resize(work, needed)
		return true
	}
	amount := withHeadroom(needed)
	advice := fmt.Sprintf("set build.resources.limits.memory to %v, or remove it", amount)
	if ceiling, limited := p.config.Pods.Build.Max[corev1.ResourceMemory]; limited && amount.Cmp(ceiling) > 0 {
		advice = fmt.Sprintf("the administrator allows at most %v; ask for more, or lower k, or read less data with dataset.window", &ceiling)
	}
	p.failJob(work, job, *failure(ReasonOutOfMemory, "the build ran out of memory at %v, and needs about %v: %s", limit, amount, advice))
	work.FailedInputs, work.RetryAt = p.buildInputs(), new(metav1.NewTime(p.stamp().Add(p.config.MaxRetryDelay)))
	p.needCleanup()
	return true
}
