package plan_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"

	"kindred.dev/kindred/api/task"
	"kindred.dev/kindred/api/v1alpha1"
	"kindred.dev/kindred/controllers/internal/fake"
	"kindred.dev/kindred/controllers/plan"
)

func replicas(n int32) func(*spec) { return func(s *spec) { s.Serving.Replicas = &n } }

func TestReadyNeedsEveryPod(t *testing.T) {
	w, _ := newServed(t, replicas(10))
	w.noNodes = true
	w.killPods(9)
	w.wantCondition(v1alpha1.Reconciling, "True", plan.ReasonUnschedulable)
	w.wantCondition(v1alpha1.Available, "True", plan.ReasonServing)
	w.wait(10 * time.Minute)
	w.wantCondition(v1alpha1.Stalled, "True", plan.ReasonUnschedulable)
	w.noNodes = false
	w.converge()
	w.wantCondition(v1alpha1.Ready, "True", plan.ReasonServing)
}

func TestUpgradeToAnAbsentImageIsNotReady(t *testing.T) {
	w, _ := newServed(t)
	w.config.Pods.Image.Name = unpullable
	w.converge()
	w.wantCondition(v1alpha1.Ready, "False", plan.ReasonCannotStart)
	w.wantCondition(v1alpha1.Available, "True", plan.ReasonServing)
}

func TestFreshWaitsForNewDataToBeServed(t *testing.T) {
	w, _ := newServed(t)
	w.data.version++
	w.checkNow()
	w.finish(task.CheckData)
	w.wantCondition(v1alpha1.Fresh, "Unknown", plan.ReasonBuilding)
	w.finish(task.Build)
	w.wantCondition(v1alpha1.Fresh, "Unknown", plan.ReasonRollingOut)
	w.converge()
	w.wantCondition(v1alpha1.Fresh, "True", plan.ReasonUpToDate, w.name(w.model.Spec))
}

func TestMaxAge(t *testing.T) {
	w, _ := newServed(t, func(s *spec) { s.Refresh.MaxAge = "1d" })
	w.wait(23 * time.Hour)
	w.checkNow()
	w.converge()
	w.wantCondition(v1alpha1.Fresh, "True", plan.ReasonUpToDate)
	w.wait(time.Hour)
	w.wantCondition(v1alpha1.Fresh, "False", plan.ReasonDataTooOld, "2027-03-01T12:00:00Z", "1d")
	w.wantCondition(v1alpha1.Ready, "True", plan.ReasonServing)

	w.dataTime = w.now // The same file is written again.
	w.checkNow()
	w.converge()
	w.wantCondition(v1alpha1.Fresh, "True", plan.ReasonUpToDate)
}

func TestNoReplicasIsNoOutage(t *testing.T) {
	w, _ := newServed(t, replicas(0))
	w.wantCondition(v1alpha1.Available, "False", plan.ReasonScaledToZero)
}

func TestUnschedulableCheckNamesTheBuildsPlacement(t *testing.T) {
	w, _ := newServed(t)
	w.checkNow()
	w.setPod(fake.JobPod(w.job(task.CheckData), unschedulable))
	w.settle()
	w.wantCondition(v1alpha1.Fresh, "Unknown", plan.ReasonUnschedulable, "build.pod")
}

func TestCheckKeepsTheLastBuildsLog(t *testing.T) {
	w, _ := newServed(t)
	job := w.status().Build.Job
	for range 2 {
		w.checkNow()
		w.converge()
		w.check(w.status().Build.Job == job && w.hasJob(job) && len(w.Jobs) == 1, "%d Jobs, and the status names %s", len(w.Jobs), w.status().Build.Job)
	}
	w.retrain(50_000, 0.3)
	w.check(!w.hasJob(job), "the Job outlives the next build")
}

func (w *world) wantWarning(text string) {
	w.Helper()
	w.check(strings.Contains(strings.Join(w.status().Warnings, "\n"), text), "no warning with %q among %q", text, w.status().Warnings)
	w.wantEvent(plan.ReasonLimited, text)
}

func TestAdministratorsLimits(t *testing.T) {
	w := newWorld(t, limitMemory("1Ti"), func(s *spec) { s.Build.Timeout, s.Build.Shards, s.Refresh.Schedule = "3650d", 256, "@every 1s" })
	for _, text := range []string{"3650d", "at most 32", "every 1m0s", "1Ti"} {
		w.wantWarning(text)
	}
	w.finish(task.Prepare)
	job := w.job(task.Shard).Spec
	got := fmt.Sprint(*job.ActiveDeadlineSeconds/3600, *job.Completions, job.Template.Spec.Containers[0].Resources.Limits.Memory())
	w.check(got == "48 32 64Gi", "hours, shards and memory: %s", got)
	w.converge()
	w.wait(59 * time.Second)
	w.wantStarted(task.Prepare, task.Shard, task.Publish)
	w.wait(time.Second)
	w.wantStarted(task.CheckData)

	w.edit(func(s *spec) { s.Build, s.Refresh.Schedule = v1alpha1.Build{}, "* * * * *" })
	w.check(w.status().Warnings == nil, "warnings: %q", w.status().Warnings)
}

func TestServingLimitBelowTheRevisionsSize(t *testing.T) {
	w, _ := newServed(t)
	w.edit(func(s *spec) { s.Serving.Resources.Limits = map[corev1.ResourceName]v1alpha1.Quantity{"memory": "2Mi"} })
	w.wantWarning("is 2Mi, below the 3Mi of revision")
}
