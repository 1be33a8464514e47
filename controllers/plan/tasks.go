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
		p.failJob(work, job, *result.failure)
	case result.blocked != nil:
		p.blocked[work] = *result.blocked
	}
	return task.Report{}, false
}

// failJob keeps the failed Job for its logs, unless it could still start a pod or has other shards running.
func (p *planner) failJob(work *v1alpha1.TaskStatus, job *batchv1.Job, cause ConditionDetail) {
	p.fail(work, cause)
	if !Ended(job) && (task.Kind(work.Task) == task.Shard || !slices.ContainsFunc(podsOf(job, p.observed.Pods), outlivedBySidecar)) {
		work.Job = ""
	}
}

func (p *planner) fail(work *v1alpha1.TaskStatus, cause ConditionDetail) {
	work.Failures++
	delay := retryDelay(work.Failures, p.now.Sub(work.Since.Time), p.config.MaxRetryDelay)
	work.State, work.Since, work.RetryAt = v1alpha1.Failed, p.stamp(), new(metav1.NewTime(p.stamp().Add(delay)))
	work.Reason, work.Message, work.FailedInputs = cause.Reason, cause.Message, ""
	work.Stored = work.Stored && !isTerminal(cause.Reason, work.Failures)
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
	return []*v1alpha1.TaskStatus{status.Build, status.Recovery, status.Verification, canaryOf(status).Verification, status.Cleanup}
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
		} else if p.mayRun(task.Kind(work.Task)) {
			p.Jobs = append(p.Jobs, p.config.Pods.Job(p.model, p.jobOptions(work)))
		} else {
			p.postpone(work)
		}
	}
	named := slices.Concat(works(&p.Status), works(&p.model.Status))
	for i := range p.observed.Jobs {
		job := &p.observed.Jobs[i]
		names := func(work *v1alpha1.TaskStatus) bool { return work != nil && work.Job == job.Name }
		keptForLogs := job.Name == p.Status.LastBuildJob || job.Name == p.model.Status.LastBuildJob
		if job.DeletionTimestamp == nil && !keptForLogs && !slices.ContainsFunc(named, names) {
			p.Delete = append(p.Delete, job)
		}
	}
}

// mayRun reports whether a task can get a Job. An invalid spec holds up neither a pin nor
// the search for an intact revision, since those need nothing of it but a service account.
func (p *planner) mayRun(kind task.Kind) bool {
	if kind == task.Verify || kind == task.Find && p.allDamaged() {
		return checkServiceAccount(p.config, p.model, p.wantedTarget().ServiceAccountName) == nil
	}
	return p.settings.invalid == nil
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
		Resources:      p.config.Pods.SmallJobResources(p.model, 0),
	}
	for _, entry := range p.Status.History {
		if entry.Verdict == v1alpha1.Rejected {
			o.Request.Rejected = append(o.Request.Rejected, entry.Revision)
		}
	}
	switch o.Request.Kind {
	case task.Find:
		p.describeRecovery(&o)
	case task.Verify:
		if work == p.Status.Verification {
			p.describeVerification(&o)
		} else {
			p.describeCanaryCheck(&o, work)
		}
		if entry := p.entry(o.Request.Revision); entry != nil {
			o.Resources = p.config.Pods.SmallJobResources(p.model, entry.Bytes)
		}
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
		done := Ended(job) || kindOf(job.Labels) != task.Shard && slices.ContainsFunc(podsOf(job, p.observed.Pods), outlivedBySidecar)
		if matches(kindOf(job.Labels)) && !done && p.resultOf(job).report == nil {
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
