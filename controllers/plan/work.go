package plan

import (
	"slices"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"kindred.dev/kindred/api/task"
	"kindred.dev/kindred/api/v1alpha1"
	"kindred.dev/kindred/controllers/workload"
)

const firstRetryDelay = 5 * time.Second

func is(work *v1alpha1.TaskStatus, states ...v1alpha1.TaskState) bool {
	return work != nil && slices.Contains(states, work.State)
}

func (p *planner) newTask(kind task.Kind, specHash string) *v1alpha1.TaskStatus {
	return &v1alpha1.TaskStatus{Task: string(kind), SpecHash: specHash, State: v1alpha1.Waiting, Since: p.stamp()}
}

// run gives the work a new Job. The last failure stays on show until an attempt succeeds.
func (p *planner) run(work *v1alpha1.TaskStatus, kind task.Kind) {
	p.Status.JobCount++
	work.Task, work.State, work.Since, work.RetryAt = string(kind), v1alpha1.Running, p.stamp(), nil
	work.Job = workload.JobName(p.model, kind, work.SpecHash, p.Status.JobCount)
}

// follow returns the report of running work that has just succeeded. It records a failure itself.
func (p *planner) follow(work *v1alpha1.TaskStatus) (task.Report, bool) {
	if !is(work, v1alpha1.Running) {
		return task.Report{}, false
	}
	job := p.job(work.Job)
	if job == nil {
		return task.Report{}, false
	}
	switch result := p.resultOf(job); {
	case result.report != nil:
		return *result.report, true
	case result.failure != nil:
		p.fail(work, *result.failure)
		if !Ended(job) {
			work.Job = "" // It has no logs to keep, and must not start later.
		}
	case result.blocked != nil:
		p.blocked[work] = *result.blocked
	}
	return task.Report{}, false
}

func (p *planner) fail(work *v1alpha1.TaskStatus, cause ConditionDetail) {
	work.Failures++
	delay := retryDelay(work.Failures, p.now.Sub(work.Since.Time), p.config.MaxRetryDelay)
	work.State, work.Since, work.RetryAt = v1alpha1.Failed, p.stamp(), new(metav1.NewTime(p.stamp().Add(delay)))
	work.Reason, work.Message = cause.Reason, cause.Message
	p.event(corev1.EventTypeWarning, cause.Reason, "%s: %s", work.Task, cause.Message)
}

// retryDelay doubles up to limit. Work that keeps failing late waits as long as it ran, up to
// twelve times the limit, so that it does not hold a build slot for most of the day.
func retryDelay(failures int32, ran, limit time.Duration) time.Duration {
	delay := min(firstRetryDelay<<min(failures-1, 20), limit)
	if failures > 2 {
		delay = max(delay, min(ran, 12*limit))
	}
	return delay.Truncate(time.Second)
}

// due reports whether the work should get a Job now.
func (p *planner) due(work *v1alpha1.TaskStatus) bool {
	return is(work, v1alpha1.Waiting) || is(work, v1alpha1.Failed) && (work.RetryAt == nil || p.reached(work.RetryAt.Time))
}

func (p *planner) job(name string) *batchv1.Job {
	for i := range p.observed.Jobs {
		if p.observed.Jobs[i].Name == name {
			return &p.observed.Jobs[i]
		}
	}
	return nil
}

func works(status *v1alpha1.Status) []*v1alpha1.TaskStatus {
	return []*v1alpha1.TaskStatus{status.Build, status.Recovery, status.Verification, status.Cleanup}
}

// syncJobs creates the Jobs of running work, and deletes those that no status names.
func (p *planner) syncJobs() {
	for _, work := range works(&p.Status) {
		if !is(work, v1alpha1.Running) || p.job(work.Job) != nil {
			continue
		}
		if cause, refused := p.observed.RefusedJobs[work.Job]; refused {
			p.fail(work, cause)
			p.reached(work.RetryAt.Time)
			work.Job = ""
		} else if p.settings.invalid == nil {
			p.Jobs = append(p.Jobs, p.config.Image.Job(p.model, p.jobOptions(work)))
		} else {
			p.postpone(work)
		}
	}
	named := slices.Concat(works(&p.Status), works(&p.model.Status))
	for i := range p.observed.Jobs {
		job := &p.observed.Jobs[i]
		names := func(work *v1alpha1.TaskStatus) bool { return work != nil && work.Job == job.Name }
		if job.DeletionTimestamp == nil && !slices.ContainsFunc(named, names) {
			p.Delete = append(p.Delete, job)
		}
	}
}

// postpone makes work wait that can get no Job until the spec is fixed, so that it holds no slot meanwhile.
func (p *planner) postpone(work *v1alpha1.TaskStatus) {
	work.State, work.Since, work.Job = v1alpha1.Waiting, p.stamp(), ""
	if workload.Builds(task.Kind(work.Task)) {
		p.needCleanup()
	}
}

func (p *planner) jobOptions(work *v1alpha1.TaskStatus) workload.JobOptions {
	o := workload.JobOptions{
		Name:           work.Job,
		Request:        task.Request{Kind: task.Kind(work.Task), Location: p.settings.location},
		Storage:        p.settings.storage,
		ServiceAccount: p.model.Spec.ServiceAccountName,
		Timeout:        30 * time.Minute,
	}
	switch o.Request.Kind {
	case task.Find:
		p.describeRecovery(&o)
	case task.Verify:
		p.describeVerification(&o)
	case task.Clean:
		p.describeCleanup(&o)
	default:
		p.describeBuild(&o, work)
	}
	return o
}

// busy reports whether a Job or pod of a matching task may still touch the store.
func (p *planner) busy(matches func(task.Kind) bool) bool {
	kindOf := func(labels map[string]string) task.Kind { return task.Kind(labels[v1alpha1.ComponentLabel]) }
	for i := range p.observed.Jobs {
		job := &p.observed.Jobs[i]
		if matches(kindOf(job.Labels)) && !Ended(job) && p.resultOf(job).report == nil {
			return true
		}
	}
	for i := range p.observed.Pods {
		pod := &p.observed.Pods[i]
		kind := kindOf(pod.Labels)
		if kind != workload.ServeComponent && matches(kind) && containerOf(pod).State.Terminated == nil && p.alive(pod) {
			return true
		}
	}
	return false
}

// alive is false for a pod that has ended, or that lingers long past its deletion, as on a lost node.
func (p *planner) alive(pod *corev1.Pod) bool {
	return podUnfinished(pod) && (pod.DeletionTimestamp == nil || !p.reached(pod.DeletionTimestamp.Add(time.Minute)))
}
