package plan

import (
	"cmp"
	"regexp"
	"slices"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"kindred.dev/kindred/api/task"
	"kindred.dev/kindred/api/v1alpha1"
	"kindred.dev/kindred/controllers/workload"
)

const (
	// PodGrace is how long news of a Job's pods may lag behind news of the Job.
	PodGrace = 5 * time.Second
	// startPatience is how long a pod may wait for a node or an image: long enough for a cluster to grow.
	startPatience = 10 * time.Minute
)

// result is what has become of a Job. At most one field is set.
type result struct {
	report  *task.Report
	failure *ConditionDetail
	// blocked says why no pod runs yet.
	blocked *ConditionDetail
}

// Ended reports whether a Job will start no more pods.
func Ended(job *batchv1.Job) bool {
	return ending(job) != nil
}

func ending(job *batchv1.Job) *batchv1.JobCondition {
	for i, c := range job.Status.Conditions {
		if c.Status == corev1.ConditionTrue &&
			(c.Type == batchv1.JobComplete || c.Type == batchv1.JobFailed || c.Type == batchv1.JobFailureTarget) {
			return &job.Status.Conditions[i]
		}
	}
	return nil
}

// Idle reports whether a Job has no pod that runs or waits to.
func Idle(job *batchv1.Job, all []corev1.Pod) bool {
	return !slices.ContainsFunc(podsOf(job, all), podUnfinished)
}

func podUnfinished(pod *corev1.Pod) bool {
	return pod.Status.Phase != corev1.PodSucceeded && pod.Status.Phase != corev1.PodFailed
}

// podsOf returns a Job's pods, newest first.
func podsOf(job *batchv1.Job, all []corev1.Pod) []*corev1.Pod {
	var pods []*corev1.Pod
	for i := range all {
		if metav1.IsControlledBy(&all[i], job) {
			pods = append(pods, &all[i])
		}
	}
	slices.SortFunc(pods, func(a, b *corev1.Pod) int {
		return cmp.Or(b.CreationTimestamp.Compare(a.CreationTimestamp.Time), cmp.Compare(a.Name, b.Name))
	})
	return pods
}

func (p *planner) resultOf(job *batchv1.Job) result {
	kind := task.Kind(job.Labels[v1alpha1.ComponentLabel])
	pods, end := podsOf(job, p.observed.Pods), ending(job)
	if kind == task.Shard && (end != nil && end.Type == batchv1.JobComplete || allShardsSucceeded(job, pods)) {
		return result{report: &task.Report{}}
	}
	if kind != task.Shard {
		// The pod tells a second or two sooner than its Job.
		for _, pod := range pods {
			if report := successOf(pod, kind); report != nil {
				return result{report: report}
			}
		}
	}
	if end == nil {
		// Until a sidecar ends, which a classic one never does, the Job sees no failure.
		if cause := causeAmong(slices.DeleteFunc(slices.Clone(pods), func(pod *corev1.Pod) bool { return !outlivedBySidecar(pod) })); cause != nil {
			return result{failure: cause}
		}
		return p.progressOf(job, pods)
	}
	if end.Reason == batchv1.JobReasonDeadlineExceeded {
		return result{failure: failure(ReasonTimedOut, "Job %s did not finish in time%s", job.Name,
			when(workload.Builds(kind), "; raise build.timeout, build.resources or build.shards"))}
	}
	if cause := causeAmong(pods); cause != nil {
		return result{failure: cause}
	}
	if !p.reached(end.LastTransitionTime.Add(PodGrace)) {
		return result{}
	}
	return result{failure: failure(ReasonInterrupted, "the pod of Job %s was removed, or left no report", job.Name)}
}

// allShardsSucceeded asks the pods, since a classic sidecar keeps their Job from completing.
func allShardsSucceeded(job *batchv1.Job, pods []*corev1.Pod) bool {
	succeeded := map[string]bool{}
	for _, pod := range pods {
		if exit := containerOf(pod).State.Terminated; exit != nil && exit.ExitCode == 0 {
			succeeded[pod.Labels[batchv1.JobCompletionIndexAnnotation]] = true
		}
	}
	return job.Spec.Completions != nil && len(succeeded) == int(*job.Spec.Completions)
}

// revisionName keeps out of labels and paths any name that the schema would refuse as a pin.
var revisionName = regexp.MustCompile(`^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$`)

// successOf returns the report of a pod that ended well and said what its task must.
func successOf(pod *corev1.Pod, kind task.Kind) *task.Report {
	exit := containerOf(pod).State.Terminated
	if exit == nil || exit.ExitCode != 0 {
		return nil
	}
	report, _ := task.ParseReport(exit.Message)
	if report.Info != nil {
		report.Revision = report.Info.Revision
	}
	complete := revisionName.MatchString(report.Revision) && (report.Info != nil || report.MemoryNeeded > 0 || kind == task.CheckData || kind == task.Prepare)
	if complete || kind == task.Clean || kind == task.Find && report.Info == nil {
		return &report
	}
	return nil
}

// causeAmong prefers a terminal cause, since one shard's failure stops the others.
func causeAmong(pods []*corev1.Pod) *ConditionDetail {
	var first *ConditionDetail
	for _, pod := range pods {
		cause := crashOf(pod, containerOf(pod).State.Terminated)
		if cause != nil && isTerminal(cause.Reason, 1) {
			return cause
		}
		first = cmp.Or(first, cause)
	}
	return first
}

// progressOf finds out whether an unfinished Job is stuck. Its backoffLimit counts no pod that never starts.
func (p *planner) progressOf(job *batchv1.Job, pods []*corev1.Pod) result {
	var blocked *ConditionDetail
	if !slices.ContainsFunc(pods, podUnfinished) {
		if cause, refused := p.observed.RefusedJobs[job.Name]; refused {
			blocked = &cause
		} else {
			p.reached(p.now.Add(PodGrace)) // No watch tells of a refusal.
		}
	}
	if len(pods) == 0 {
		return result{failure: blocked}
	}
	// After a first pod, a refusal may only mean that the shards take turns within a quota.
	since := pods[0].CreationTimestamp.Time
	for _, pod := range pods {
		if pod.Status.Phase == corev1.PodRunning {
			return result{} // Shards may take turns on too few nodes.
		}
		if exit := containerOf(pod).State.Terminated; exit != nil && exit.FinishedAt.After(since) {
			since = exit.FinishedAt.Time
		}
		blocked = cmp.Or(blocked, obstacleOf(pod))
	}
	if blocked != nil && (blocked.Reason == ReasonMissingSecret || p.reached(since.Add(startPatience))) {
		return result{failure: blocked}
	}
	return result{blocked: blocked}
}

func when(condition bool, text string) string {
	if condition {
		return text
	}
	return ""
}
