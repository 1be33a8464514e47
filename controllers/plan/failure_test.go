package plan_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"kindred.dev/kindred/api/task"
	"kindred.dev/kindred/api/v1alpha1"
	"kindred.dev/kindred/controllers/internal/fake"
	"kindred.dev/kindred/controllers/plan"
	"kindred.dev/kindred/engine/fault"
)

type exit = corev1.ContainerStateTerminated

var (
	unschedulable = fake.Unschedulable("Insufficient cpu")
	noImage       = fake.Waiting("ImagePullBackOff", "Back-off pulling image")
)

func noSecret(name string) corev1.PodStatus {
	return fake.Waiting("CreateContainerConfigError", `secret "`+name+`" not found`)
}

func reports(reason fault.Reason, message string) exit {
	return fake.Exit(task.Report{Reason: string(reason), Message: message})
}

// Each way for a build to fail is named, leaves the served revision alone, and is retried.
func TestFailedBuilds(t *testing.T) {
	ends := func(e exit) func(*world) { return func(w *world) { w.end(task.Build, e) } }
	hangs := func(status corev1.PodStatus, d time.Duration) func(*world) {
		return func(w *world) {
			w.setPod(fake.JobPod(w.job(task.Build), status))
			w.settle()
			w.wait(d)
		}
	}
	jobEnds := func(reason string) func(*world) {
		return func(w *world) {
			w.job(task.Build).Status = fake.JobEnd(reason, w.now)
			w.settle()
		}
	}
	then := func(befall func(*world), d time.Duration) func(*world) {
		return func(w *world) { befall(w); w.wait(d) }
	}
	evicted := corev1.PodStatus{Phase: corev1.PodFailed, Message: "low on ephemeral-storage"}

	for name, c := range map[string]struct {
		befall       func(*world)
		reason, text string
		// stalled is false for what may pass by itself.
		stalled bool
	}{
		"bad row":       {ends(reports(fault.InvalidData, "line 4")), "InvalidData", "line 4", true},
		"store is down": {ends(reports(fault.StorageUnavailable, "refused")), "StorageUnavailable", "refused", false},
		"odd reason":    {ends(reports("not a word", "odd")), plan.ReasonPodFailed, "odd", false},
		"killed":        {ends(exit{ExitCode: 137}), plan.ReasonInterrupted, "killed", false},
		"panic":         {ends(exit{ExitCode: 2}), plan.ReasonPodFailed, "kubectl logs -n shop", false},
		"no report":     {then(ends(exit{}), plan.PodGrace), plan.ReasonInterrupted, "no report", false},
		"odd revision": {
			then(ends(fake.Exit(task.Report{Info: fake.RevisionInfo("../other", time.Time{})})), plan.PodGrace),
			plan.ReasonInterrupted, "no report", false,
		},
		"pod is gone": {then(jobEnds(batchv1.JobReasonBackoffLimitExceeded), plan.PodGrace), plan.ReasonInterrupted, "removed", false},
		"evicted": {
			func(w *world) { hangs(evicted, 0)(w); jobEnds(batchv1.JobReasonBackoffLimitExceeded)(w) },
			plan.ReasonInterrupted, "ephemeral-storage", false,
		},
		"deadline":  {jobEnds(batchv1.JobReasonDeadlineExceeded), plan.ReasonTimedOut, "build.timeout", true},
		"no Secret": {hangs(noSecret("s3"), 0), plan.ReasonMissingSecret, `"s3" not found; create it in namespace shop`, true},
		"no node":   {hangs(unschedulable, 10*time.Minute), plan.ReasonUnschedulable, "Insufficient cpu", true},
		"no image":  {hangs(noImage, 10*time.Minute), plan.ReasonCannotStart, "pulling image", true},
		"quota": {func(w *world) {
			w.RefusedJobs = map[string]plan.ConditionDetail{w.job(task.Build).Name: {Reason: plan.ReasonPodRefused, Message: "exceeded quota"}}
			w.wait(plan.PodGrace)
		}, plan.ReasonPodRefused, "exceeded quota", false},
	} {
		t.Run(name, func(t *testing.T) {
			w, first := newServed(t)
			w.edit(setK(20))
			c.befall(w)
			w.wantCondition(map[bool]string{true: v1alpha1.Stalled, false: v1alpha1.Reconciling}[c.stalled], "True", c.reason, c.text)
			w.wantCondition(v1alpha1.Available, "True", plan.ReasonServing)
			w.wantEvent(c.reason, c.text)
			w.wantServed(first)
			w.check(len(w.running()) == 0, "the failed attempt's Job may still start")

			w.wait(5 * time.Second)
			w.wantStarted(task.Build, task.Build)
			w.wantCondition(v1alpha1.Ready, "False", c.reason) // Until an attempt succeeds, so that health does not flap.
			w.converge()
			w.wantCondition(v1alpha1.Ready, "True", plan.ReasonServing, w.name(w.model.Spec))
		})
	}
}

func TestWaitingForANodeIsShownAtOnce(t *testing.T) {
	w := newWorld(t)
	w.setPod(fake.JobPod(w.job(task.Build), unschedulable))
	w.settle()
	w.wantCondition(v1alpha1.Reconciling, "True", plan.ReasonUnschedulable, "build.resources")
}

func TestShardsNameTheCauseAmongThem(t *testing.T) {
	w := newWorld(t, limitMemory("1Gi"), func(s *spec) { s.Build.Shards = 2 })
	w.finish(task.Prepare)
	other := fake.JobPod(w.job(task.Shard), fake.Ended(exit{ExitCode: 137, Reason: "OOMKilled"}))
	other.Name += "-2"
	w.setPod(other)
	w.settle()
	w.wantCondition(v1alpha1.Reconciling, "True", plan.ReasonBuilding) // The Job tries again by itself.
	w.end(task.Shard, exit{ExitCode: 143})
	w.wantCondition(v1alpha1.Stalled, "True", plan.ReasonOutOfMemory)
}

func TestBackOff(t *testing.T) {
	for name, c := range map[string]struct {
		runs    time.Duration
		seconds []int
	}{
		"quick failures": {0, []int{5, 10, 20, 40, 80, 160, 300, 300}},
		"late failures":  {20 * time.Minute, []int{5, 10, 1200, 1200}},
		"very late":      {5 * time.Hour, []int{5, 10, 3600}},
	} {
		t.Run(name, func(t *testing.T) {
			w, _ := newServed(t)
			w.edit(setK(20))
			var got []int
			for range c.seconds {
				w.now = w.now.Add(c.runs)
				w.fail(task.Build, string(fault.InvalidData), "bad")
				delay := w.status().Build.RetryAt.Sub(w.now)
				got = append(got, int(delay.Seconds()))
				w.wait(delay - time.Second)
				w.settle() // Other news must not hasten it.
				w.check(len(w.running()) == 0, "retried early")
				w.wait(time.Second)
			}
			w.check(slices.Equal(got, c.seconds), "waited %v, want %v", got, c.seconds)

			w.fail(task.Build, string(fault.InvalidData), "bad")
			w.edit(setK(30))
			w.wantCondition(v1alpha1.Reconciling, "True", plan.ReasonBuilding) // An edit starts afresh.
		})
	}
}

func TestPassingFaultsRaiseAnAlarmOnlyIfTheyLast(t *testing.T) {
	for reason, attempts := range map[fault.Reason]int{fault.StorageUnavailable: 3, fault.DataChanged: 3, fault.DataNotReady: 18} {
		w, _ := newServed(t)
		w.checkNow()
		for range attempts - 1 {
			w.fail(task.CheckData, string(reason), "not now")
			w.wantCondition(v1alpha1.Fresh, "Unknown", string(reason))
			w.wait(w.config.MaxRetryDelay)
		}
		w.fail(task.CheckData, string(reason), "not now")
		w.wantCondition(v1alpha1.Fresh, "False", string(reason))
		w.wantCondition(v1alpha1.Ready, "True", plan.ReasonServing)
	}
}

func TestDeletedJobIsStartedAgain(t *testing.T) {
	w := newWorld(t)
	w.Jobs = nil
	w.converge()
	w.wantStarted(task.Build, task.Build)
	w.wantCondition(v1alpha1.Ready, "True", plan.ReasonServing)
}

func TestShardsMayTakeTurnsOnTooFewNodes(t *testing.T) {
	w := newWorld(t, func(s *spec) { s.Build.Shards = 2 })
	w.finish(task.Prepare)
	first := fake.JobPod(w.job(task.Shard), corev1.PodStatus{Phase: corev1.PodRunning})
	first.Name += "-first"
	w.setPod(first)
	w.setPod(fake.JobPod(w.job(task.Shard), unschedulable))
	w.now = w.now.Add(time.Hour)
	w.settle()
	w.wantCondition(v1alpha1.Reconciling, "True", plan.ReasonBuilding)

	first.Status = fake.Ended(exit{FinishedAt: metav1.NewTime(w.now)})
	w.setPod(first)
	w.settle()
	w.wantCondition(v1alpha1.Reconciling, "True", plan.ReasonUnschedulable)
	w.wait(10 * time.Minute)
	w.wantCondition(v1alpha1.Stalled, "True", plan.ReasonUnschedulable)
}

func TestQuotaThatRefusesLaterShardsIsNamed(t *testing.T) {
	w := newWorld(t, func(s *spec) { s.Build.Shards = 2 })
	w.finish(task.Prepare)
	job := w.job(task.Shard)
	first := fake.JobPod(job, corev1.PodStatus{Phase: corev1.PodRunning})
	w.setPod(first)
	w.RefusedJobs = map[string]plan.ConditionDetail{job.Name: {Reason: plan.ReasonPodRefused, Message: "exceeded quota"}}
	w.now = w.now.Add(time.Hour)
	w.settle()
	w.wantCondition(v1alpha1.Reconciling, "True", plan.ReasonBuilding) // Shards may take turns.

	first.Status = fake.Ended(exit{FinishedAt: metav1.NewTime(w.now)})
	w.setPod(first)
	w.settle()
	w.wantCondition(v1alpha1.Reconciling, "True", plan.ReasonPodRefused, "exceeded quota")
	w.wait(10*time.Minute - time.Second)
	w.check(plan.HoldsSlot(w.status()), "the next shard was given no time to start")
	w.wait(time.Second)
	w.check(!plan.HoldsSlot(w.status()), "a build with no pod keeps its slot")
	w.wantEvent(plan.ReasonPodRefused, "exceeded quota")
}

// besideSidecar is the status of a pod whose proxy runs on after Kindred has ended.
func besideSidecar(e exit) corev1.PodStatus {
	status := fake.Ended(e)
	status.Phase, status.ContainerStatuses = corev1.PodRunning, append(status.ContainerStatuses, corev1.ContainerStatus{Name: "proxy"})
	return status
}

func TestClassicSidecarHidesNoFailure(t *testing.T) {
	w := newWorld(t)
	job := w.job(task.Build)
	w.setPod(fake.JobPod(job, besideSidecar(reports(fault.InvalidData, "line 4"))))
	w.settle()
	w.wantCondition(v1alpha1.Stalled, "True", "InvalidData", "line 4")
	w.check(w.hasJob(job.Name) && !plan.HoldsSlot(w.status()), "the log is gone, or the slot is not")
}

func TestClassicSidecarHidesNoShardsEnd(t *testing.T) {
	w := newWorld(t, func(s *spec) { s.Build.Shards = 2 })
	w.finish(task.Prepare)
	for i, index := range []string{"0", "0", "1"} {
		pod := fake.JobPod(w.job(task.Shard), besideSidecar(exit{}))
		pod.Name, pod.Labels[batchv1.JobCompletionIndexAnnotation] = fmt.Sprint(pod.Name, i), index
		w.setPod(pod)
		w.settle()
	}
	w.wantStarted(task.Prepare, task.Shard, task.Publish)
}
