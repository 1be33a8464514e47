// Package fake makes what a kubelet and Kubernetes' own controllers would
// make of the operator's objects, for tests that run without them.
package fake

import (
	"encoding/json"
	"slices"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"kindred.dev/kindred/api/gate"
	"kindred.dev/kindred/api/task"
	"kindred.dev/kindred/api/v1alpha1"
	"kindred.dev/kindred/controllers/workload"
)

// Request returns what a Job's pod is asked to do.
func Request(job *batchv1.Job) (task.Request, error) {
	env := job.Spec.Template.Spec.Containers[0].Env
	i := slices.IndexFunc(env, func(v corev1.EnvVar) bool { return v.Name == task.RequestEnv })
	var request task.Request
	return request, json.Unmarshal([]byte(env[i].Value), &request)
}

// RevisionInfo describes a revision that passes the default gate.
func RevisionInfo(revision string, now time.Time) *v1alpha1.RevisionInfo {
	metrics := func(v float64) map[string]float64 {
		return map[string]float64{gate.Headline: v, "precision@10": v, "recall@10": v, "map@10": v, "hitrate@10": v, "coverage@10": v}
	}
	return &v1alpha1.RevisionInfo{
		Summary: v1alpha1.Summary{
			Revision: revision, Users: 1000, ReadingDigest: "reading", SettingsDigest: "settings",
			Measurement: v1alpha1.Measurement{Items: 200, Interactions: 50_000, EvaluatedUsers: 1000, Metrics: metrics(0.3), Protocol: "holdout"},
		},
		Time: metav1.NewTime(now.Truncate(time.Second)), BuildSeconds: 2, Bytes: 3 << 20, Popularity: metrics(0.2),
	}
}

// JobPod returns a pod of the Job.
func JobPod(job *batchv1.Job, status corev1.PodStatus) *corev1.Pod {
	p := pod(job, job.Name+"-pod", job.Spec.Template, status)
	p.OwnerReferences = []metav1.OwnerReference{*metav1.NewControllerRef(job, batchv1.SchemeGroupVersion.WithKind("Job"))}
	return p
}

// ServingPod returns a pod of the Deployment's current template.
func ServingPod(d *appsv1.Deployment, status corev1.PodStatus) *corev1.Pod {
	return pod(d, d.Name+"-"+d.Spec.Template.Labels[workload.TemplateLabel], d.Spec.Template, status)
}

func pod(owner metav1.Object, name string, template corev1.PodTemplateSpec, status corev1.PodStatus) *corev1.Pod {
	template = *template.DeepCopy()
	template.Namespace, template.Name, template.CreationTimestamp = owner.GetNamespace(), name, owner.GetCreationTimestamp()
	return &corev1.Pod{ObjectMeta: template.ObjectMeta, Spec: template.Spec, Status: status}
}

// Container is the status of a pod whose one container is as given.
func Container(phase corev1.PodPhase, container corev1.ContainerStatus) corev1.PodStatus {
	container.Name = workload.ContainerName
	return corev1.PodStatus{Phase: phase, ContainerStatuses: []corev1.ContainerStatus{container}}
}

// Answering is the status of a serving pod that is ready.
func Answering() corev1.PodStatus {
	return Container(corev1.PodRunning, corev1.ContainerStatus{Ready: true})
}

// Unschedulable is the status of a pod that no node takes.
func Unschedulable(message string) corev1.PodStatus {
	return corev1.PodStatus{Phase: corev1.PodPending, Conditions: []corev1.PodCondition{
		{Type: corev1.PodScheduled, Status: corev1.ConditionFalse, Reason: corev1.PodReasonUnschedulable, Message: message},
	}}
}

// Waiting is the status of a pod whose container cannot start.
func Waiting(reason, message string) corev1.PodStatus {
	state := corev1.ContainerState{Waiting: &corev1.ContainerStateWaiting{Reason: reason, Message: message}}
	return Container(corev1.PodPending, corev1.ContainerStatus{State: state})
}

// Exit is how a container ends that leaves the report.
func Exit(report task.Report) corev1.ContainerStateTerminated {
	message, _ := report.Marshal() // It fails only on numbers that are not finite.
	exit := corev1.ContainerStateTerminated{Message: string(message)}
	if report.Message != "" {
		exit.ExitCode = 1
	}
	return exit
}

// Ended is the status of a Job's pod that has ended.
func Ended(exit corev1.ContainerStateTerminated) corev1.PodStatus {
	phase := corev1.PodSucceeded
	if exit.ExitCode != 0 {
		phase = corev1.PodFailed
	}
	return Container(phase, corev1.ContainerStatus{State: corev1.ContainerState{Terminated: &exit}})
}

// JobEnd is the status of a Job that has failed for the reason or, if there is none, is complete.
func JobEnd(reason string, now time.Time) batchv1.JobStatus {
	at := metav1.NewTime(now)
	status := batchv1.JobStatus{StartTime: &at}
	conditions := []batchv1.JobConditionType{batchv1.JobFailureTarget, batchv1.JobFailed}
	if reason == "" {
		conditions, status.CompletionTime = []batchv1.JobConditionType{batchv1.JobSuccessCriteriaMet, batchv1.JobComplete}, &at
	}
	for _, kind := range conditions {
		status.Conditions = append(status.Conditions,
			batchv1.JobCondition{Type: kind, Status: corev1.ConditionTrue, Reason: reason, LastTransitionTime: at})
	}
	return status
}

// RolledOut is the status of a Deployment whose pods are all new and ready.
func RolledOut(d *appsv1.Deployment) appsv1.DeploymentStatus {
	n := *d.Spec.Replicas
	return appsv1.DeploymentStatus{ObservedGeneration: d.Generation, Replicas: n, UpdatedReplicas: n, ReadyReplicas: n, AvailableReplicas: n}
}
