package plan

import (
	"cmp"
	"fmt"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"kindred.dev/kindred/api/task"
	"kindred.dev/kindred/api/v1alpha1"
	"kindred.dev/kindred/controllers/workload"
)

func (p *planner) buildResources() corev1.ResourceRequirements {
	return p.config.Pods.BuildResources(p.model, p.Status.BuildMemory, p.Status.BuildStorage)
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

// storageBeforeResize is the ephemeral storage that the build may use before the operator would request
// more, or 0 if the operator does not choose it, or may choose no more.
func (p *planner) storageBeforeResize() int64 {
	requests := p.buildResources().Requests
	ceiling, limited := p.config.Pods.Build.Max[corev1.ResourceEphemeralStorage]
	if workload.SetsStorage(p.model.Spec.Build.Resources) || limited && requests.StorageEphemeral().Cmp(ceiling) >= 0 {
		return 0
	}
	return max(requests.StorageEphemeral().Value(), workload.UnrequestedStorage)
}

// forgetSize returns the build to the default resources.
func (p *planner) forgetSize() { p.Status.BuildMemory, p.Status.BuildStorage = "", "" }

// withHeadroom leaves room for an estimate's error, and for the data to grow.
func withHeadroom(bytes int64) *resource.Quantity { return workload.Mebibytes(bytes + bytes/4) }

// resize starts the build again with more memory or storage. That is no failure, and the build keeps its slot.
func (p *planner) resize(work *v1alpha1.TaskStatus, memory, storage int64) {
	var gets []string
	if p.canResize() && memory > p.buildMemory().Value() {
		p.Status.BuildMemory = v1alpha1.Quantity(withHeadroom(memory).String())
		gets = append(gets, fmt.Sprint(p.buildMemory(), " of memory"))
	}
	if above := p.storageBeforeResize(); above > 0 && storage > above {
		p.Status.BuildStorage = v1alpha1.Quantity(withHeadroom(storage).String())
		gets = append(gets, string(p.Status.BuildStorage)+" of ephemeral storage")
	}
	p.run(work, p.firstBuildStep())
	p.event(corev1.EventTypeNormal, ReasonResized, "the data needs a larger pod, so Job %s gets %s", work.Job, cmp.Or(strings.Join(gets, " and "), "the model's new resources"))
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
		p.resize(work, needed, 0)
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
