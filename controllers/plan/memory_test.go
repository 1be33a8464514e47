package plan_test

import (
	"slices"
	"testing"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"

	"kindred.dev/kindred/api/task"
	"kindred.dev/kindred/api/v1alpha1"
	"kindred.dev/kindred/controllers/internal/fake"
	"kindred.dev/kindred/controllers/plan"
)

const gibibyte = 1 << 30

func limitMemory(amount v1alpha1.Quantity) func(*spec) {
	return func(s *spec) { s.Build.Resources.Limits = map[corev1.ResourceName]v1alpha1.Quantity{"memory": amount} }
}

// outOfMemory kills the running build, whose pod has left the given estimate.
func (w *world) outOfMemory(estimate int64) {
	w.Helper()
	killed := fake.Exit(task.Report{Revision: w.name(w.model.Spec), MemoryNeeded: estimate})
	killed.ExitCode, killed.Reason = 137, "OOMKilled"
	w.end(task.Build, killed)
}

func (w *world) wantBuildMemory(request, limit string) {
	w.Helper()
	got := w.job(task.Build).Spec.Template.Spec.Containers[0].Resources
	w.check(got.Requests.Memory().String() == request && got.Limits.Memory().String() == limit, "the build has %v; want %s up to %s", got, request, limit)
}

func TestBuildIsSizedFromItsData(t *testing.T) {
	w := newWorld(t)
	w.wantBuildMemory("512Mi", "2Gi")
	w.memory, w.HasSlot = 4*gibibyte, false // It keeps the slot that it has.
	w.finish(task.Build)
	w.wantBuildMemory("5Gi", "5Gi")
	w.wantCondition(v1alpha1.Reconciling, "True", plan.ReasonBuilding)
	w.outOfMemory(0)
	w.wantBuildMemory("10Gi", "10Gi")
	w.converge()

	w.HasSlot = true
	w.data.version++
	w.checkNow()
	w.finish(task.CheckData)
	w.wantBuildMemory("10Gi", "10Gi")
	w.edit(setK(5))
	w.wantBuildMemory("512Mi", "2Gi")
}

func TestBuildThatSpillsRequestsStorage(t *testing.T) {
	w := newWorld(t, limitMemory("1Gi"))
	wantStorage := func(want string) {
		w.Helper()
		got := w.job(task.Build).Spec.Template.Spec.Containers[0].Resources.Requests
		w.check(got.StorageEphemeral().String() == want, "the build requests %v; want %s of storage", got, want)
	}
	wantStorage("0")
	w.memory, w.disk = gibibyte/2, 8*gibibyte
	w.finish(task.Build)
	wantStorage("10304Mi")
	w.wantBuildMemory("512Mi", "1Gi")
	w.converge()
	w.wantCondition(v1alpha1.Ready, "True", plan.ReasonServing)

	// The model's own amount stands, and the build does not stop to ask for another.
	w.edit(func(s *spec) { s.K, s.Build.Resources.Limits["ephemeral-storage"] = 5, "2Gi" })
	w.converge()
	w.check(w.status().BuildStorage == "" && w.builds == 2, "after %d builds, the storage is %q", w.builds, w.status().BuildStorage)
}

func TestSizingStopsAtTheCeiling(t *testing.T) {
	w := newWorld(t)
	w.memory = 80 * gibibyte
	w.finish(task.Build)
	w.wantBuildMemory("64Gi", "64Gi")
	w.outOfMemory(w.memory)
	w.wantCondition(v1alpha1.Stalled, "True", plan.ReasonOutOfMemory, "needs about 100Gi", "allows at most 64Gi")
}

func TestSizeOfOneHugeExportIsForgotten(t *testing.T) {
	w := newWorld(t)
	w.memory = 40 * gibibyte
	w.finish(task.Build)
	w.setPod(fake.JobPod(w.job(task.Build), unschedulable))
	w.settle()
	w.memory, w.data.version = 0, 1
	w.wait(11 * time.Minute)
	w.finish(task.CheckData)
	w.wantBuildMemory("512Mi", "2Gi")
}

func TestDoomedBuildWaitsForAChange(t *testing.T) {
	for name, change := range map[string]func(*world){
		"the limit": func(w *world) { w.edit(limitMemory("5Gi")) },
		"the data":  func(w *world) { w.data.version++ },
		"the image": func(w *world) { w.config.Pods.Image.Name = "kindred:2" },
		"a request": func(w *world) { w.checkNow() },
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, limitMemory("1Gi"))
			job := w.job(task.Build).Name
			w.outOfMemory(4 * gibibyte)
			for range 5 {
				w.wait(w.config.MaxRetryDelay)
				w.converge()
				w.wantCondition(v1alpha1.Stalled, "True", plan.ReasonOutOfMemory, "at 1Gi", "build.resources.limits.memory to 5Gi")
			}
			w.check(w.builds == 0 && !slices.Contains(w.started[1:], task.Build), "started %v", w.started)
			w.check(w.status().Build.Job == job && w.hasJob(job), "the failed build's log is gone")

			change(w)
			w.wait(w.config.MaxRetryDelay)
			w.converge()
			w.wantCondition(v1alpha1.Ready, "True", plan.ReasonServing)
		})
	}
}

func (w *world) hasJob(name string) bool {
	return slices.ContainsFunc(w.Jobs, func(job batchv1.Job) bool { return job.Name == name })
}
