package plugin

import (
	"context"
	"fmt"
	"slices"
	"strings"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"kindred.dev/kindred/api/task"
	"kindred.dev/kindred/api/v1alpha1"
	"kindred.dev/kindred/controllers/plan"
	"kindred.dev/kindred/controllers/workload"
	"kindred.dev/kindred/engine/progress"
)

// activity is what the operator is doing with a model.
type activity struct {
	Text string `json:"text"`
	// Job is the running Job of a build, and QueuePosition the place of a build that waits.
	Job           string `json:"job,omitempty"`
	QueuePosition int32  `json:"queuePosition,omitempty"`
	// Step is what the Job's log last told of, and Percent the share of it that is done.
	Step    string `json:"step,omitempty"`
	Percent *int   `json:"percent,omitempty"`
}

func (c *activity) label() string {
	if c.Step == "" {
		return c.Text
	}
	return c.Text + ": " + c.Step
}

func (c *activity) String() string {
	if c.Percent == nil {
		return c.label()
	}
	return fmt.Sprintf("%s, %d%%", c.label(), *c.Percent)
}

func inState(work *v1alpha1.TaskStatus, state v1alpha1.TaskState) bool {
	return work != nil && work.State == state
}

// activityOf returns nil for a model at rest.
func activityOf(m *model) *activity {
	status, canary := m.Status, servedCanary(m)
	verifying := func(work *v1alpha1.TaskStatus) bool {
		return inState(work, v1alpha1.Running) || inState(work, v1alpha1.Waiting)
	}
	switch build := status.Build; {
	case !observed(m):
		return &activity{Text: "waiting for the operator"}
	case inState(build, v1alpha1.Running) && task.Kind(build.Task) == task.CheckData:
		return &activity{Text: "checking for new data"}
	case inState(build, v1alpha1.Running):
		return &activity{Text: "building", Job: build.Job}
	case verifying(status.Verification):
		return &activity{Text: "verifying revision " + status.Verification.Revision}
	case verifying(canary.Verification):
		return &activity{Text: "verifying the canary, revision " + canary.Verification.Revision}
	case status.QueuePosition > 0:
		return &activity{Text: fmt.Sprintf("the build is number %d in the queue", status.QueuePosition), QueuePosition: status.QueuePosition}
	case inState(build, v1alpha1.Waiting) && !m.Spec.Suspend && !is(m, v1alpha1.Stalled):
		return &activity{Text: "the build is queued"}
	case inState(status.Recovery, v1alpha1.Running):
		return &activity{Text: "searching the store for a revision to serve"}
	case status.Target != nil && !rolledOut(m):
		return &activity{Text: "rolling out revision " + status.Target.Revision}
	case inState(status.Cleanup, v1alpha1.Running):
		return &activity{Text: "removing old revisions"}
	}
	return nil
}

// rolledOut reports whether every pod serves what it is told to.
func rolledOut(m *model) bool {
	canary := servedCanary(m)
	return m.Status.Target != nil && m.Status.ServingRevision == m.Status.Target.Revision && canary.RolledOut() &&
		condition(m, v1alpha1.Ready).Reason != plan.ReasonRollingOut
}

func jobSelector(job string) string { return batchv1.JobNameLabel + "=" + job }

// addProgress adds a running build's step from its pods' logs, which the operator has no right to read.
func (c *cluster) addProgress(ctx context.Context, m *model, doing *activity) {
	if doing == nil || doing.Job == "" {
		return
	}
	lines, err := c.lastSteps(ctx, m.Namespace, doing.Job)
	if apierrors.IsForbidden(err) {
		doing.Text += " (to see its progress, you need the right to read pods' logs)"
	}
	if err == nil { // Any other error is most likely of a pod that has just gone.
		doing.Step, doing.Percent = combine(lines)
	}
}

// lastSteps returns the last line of progress from the newest pod of each shard.
func (c *cluster) lastSteps(ctx context.Context, namespace, job string) ([]progress.Line, error) {
	pods, err := c.pods(ctx, namespace, jobSelector(job))
	var lines []progress.Line
	shards := map[string]bool{}
	for _, pod := range slices.Backward(pods) {
		shard := pod.Annotations[batchv1.JobCompletionIndexAnnotation]
		if shards[shard] {
			continue
		}
		shards[shard] = true
		last := progress.Line{Ended: pod.Status.Phase == corev1.PodSucceeded}
		if pod.Status.Phase == corev1.PodRunning {
			log, err := c.core.Pods(namespace).GetLogs(pod.Name, &corev1.PodLogOptions{Container: workload.ContainerName, TailLines: new(int64(20))}).DoRaw(ctx)
			if err != nil {
				return nil, err
			}
			for text := range strings.SplitSeq(string(log), "\n") {
				if line, ok := progress.ParseLine(text); ok {
					last = line
				}
			}
		}
		lines = append(lines, last)
	}
	return lines, err
}

// combine returns the step that a Job's pods are at, and the mean share of it that they have done.
func combine(lines []progress.Line) (step string, percent *int) {
	sum := 0
	for _, line := range lines {
		switch {
		case line.Ended:
			sum += 100
		case line.Step == "":
		case line.Percent == progress.Unknown:
			return line.Step, nil
		default:
			step, sum = line.Step, sum+line.Percent
		}
	}
	if step == "" {
		return "", nil
	}
	return step, new(sum / len(lines))
}
