package workload

import (
	"math"
	"strings"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"

	"kindred.dev/kindred/api/task"
	"kindred.dev/kindred/api/v1alpha1"
)

const (
	// shardRetries lets a sharded Job outlive a few lost pods. Other Jobs are retried by the operator.
	shardRetries = 4
	// inputExitCode is the command's exit status when a retry cannot help.
	inputExitCode = 2
)

// JobOptions describe one Job.
type JobOptions struct {
	Name string
	// Request lacks its Data and Storage, which are filled in from the fields below.
	Request task.Request
	// Data is nil if the task reads no data.
	Data           *v1alpha1.S3
	Storage        v1alpha1.S3
	ServiceAccount string
	Timeout        time.Duration
	Resources      corev1.ResourceRequirements
}

// Builds reports whether a task is a step of a build, and so needs a build's resources.
func Builds(kind task.Kind) bool {
	return kind == task.Build || kind == task.Prepare || kind == task.Shard || kind == task.Publish
}

// JobName returns a name that leaves room, within 63 characters, for an Indexed Job's suffix.
func JobName(model *v1alpha1.RecommenderModel, kind task.Kind, specHash string, count int64) string {
	stem := strings.TrimRight(model.Name[:min(len(model.Name), 36)], "-")
	return stem + "-" + string(kind) + "-" + Digest(model.UID, specHash, count)[:8]
}

// Job returns the Job that runs a task.
func (c Config) Job(model *v1alpha1.RecommenderModel, o JobOptions) *batchv1.Job {
	kind := o.Request.Kind
	job := &batchv1.Job{
		ObjectMeta: childMeta(model, o.Name, string(kind)),
		Spec: batchv1.JobSpec{
			Template:              c.jobPod(model, o),
			BackoffLimit:          new(int32(0)),
			ActiveDeadlineSeconds: new(int64(math.Ceil(o.Timeout.Seconds()))),
			PodFailurePolicy: &batchv1.PodFailurePolicy{Rules: []batchv1.PodFailurePolicyRule{{
				Action: batchv1.PodFailurePolicyActionIgnore,
				OnPodConditions: []batchv1.PodFailurePolicyOnPodConditionsPattern{
					{Type: corev1.DisruptionTarget, Status: corev1.ConditionTrue},
				},
			}, {
				Action: batchv1.PodFailurePolicyActionFailJob,
				OnExitCodes: &batchv1.PodFailurePolicyOnExitCodesRequirement{
					Operator: batchv1.PodFailurePolicyOnExitCodesOpIn, Values: []int32{inputExitCode},
				},
			}}},
		},
	}
	if kind == task.Shard {
		shards := o.Request.Spec.Build.Shards
		job.Spec.CompletionMode = new(batchv1.IndexedCompletion)
		job.Spec.Completions, job.Spec.Parallelism = &shards, &shards
		job.Spec.BackoffLimit = new(int32(shardRetries))
	}
	return job
}

func (c Config) jobPod(model *v1alpha1.RecommenderModel, o JobOptions) corev1.PodTemplateSpec {
	request := o.Request
	placement := model.Spec.Build.Pod
	if request.Kind == task.Verify {
		// It stands in for a serving pod, so the same network policies must apply to it.
		placement = model.Spec.Serving.Pod
		placement.Affinity = nil // An anti-affinity to the serving pods could leave it no node.
	}
	p := c.newPod(model, string(request.Kind), o.ServiceAccount, placement)
	p.Spec.RestartPolicy = corev1.RestartPolicyNever
	if o.Data != nil {
		request.Data = p.grant("data", *o.Data)
	}
	request.Storage = p.grant("store", o.Storage)
	p.setEnv(task.RequestEnv, task.Encode(request))
	p.container().Args = []string{task.Subcommand, string(request.Kind)}
	p.container().Resources = o.Resources
	return p.PodTemplateSpec
}
