package plan_test

import (
	"slices"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"kindred.dev/kindred/api/gate"
	"kindred.dev/kindred/api/task"
	"kindred.dev/kindred/api/v1alpha1"
	"kindred.dev/kindred/controllers/internal/fake"
	"kindred.dev/kindred/controllers/plan"
	"kindred.dev/kindred/controllers/workload"
	"kindred.dev/kindred/engine/fault"
)

// retrain replaces the data, and returns the revision that is built from it.
func (w *world) retrain(interactions int64, quality float64) string {
	w.Helper()
	w.data = data{w.data.version + 1, interactions, quality}
	w.checkNow()
	w.converge()
	return w.status().LatestRevision
}

func pin(revision string) func(*spec) { return func(s *spec) { s.Serving.Revision = revision } }
func keep(n int32) func(*spec)        { return func(s *spec) { s.Storage.Keep = n } }

func atLeast(quality float64) func(*spec) {
	return func(s *spec) { s.Gate.Minimum = map[string]float64{gate.Headline: quality} }
}

func TestRejectedRefresh(t *testing.T) {
	for name, accept := range map[string]func(revision string) func(*spec){
		"by a pin":    pin,
		"by the gate": func(string) func(*spec) { return func(s *spec) { s.Gate.MaxShrink = new(1.0) } },
	} {
		t.Run("accepted "+name, func(t *testing.T) {
			w, first := newServed(t)
			rejected := w.retrain(10_000, 0.3)
			w.wantServed(first)
			w.wantCondition(v1alpha1.Fresh, "False", plan.ReasonRejected, "shrank", "serving.revision", rejected)
			w.wantEvent(plan.ReasonRejected, rejected)

			w.edit(func(s *spec) { s.Serving.Replicas = new(int32(2)) }) // As an autoscaler may at any time.
			w.converge()
			w.wantCondition(v1alpha1.Ready, "True", plan.ReasonServing, first)

			w.edit(accept(rejected))
			w.converge()
			w.edit(pin(""))
			w.converge()
			w.wantServed(rejected)
			w.wantCondition(v1alpha1.Fresh, "True", plan.ReasonUpToDate)
			w.wantStarted(task.CheckData, task.Build, task.Verify)
		})
	}
}

func TestRejectedEditStalls(t *testing.T) {
	w, first := newServed(t, atLeast(0.25))
	w.data.quality = 0.22
	w.edit(setK(1))
	w.converge()
	w.wantServed(first)
	w.wantCondition(v1alpha1.Stalled, "True", plan.ReasonRejected, "gate.minimum")
}

func TestRejectedFirstRevisionIsNotServed(t *testing.T) {
	w := newWorld(t, atLeast(0.9))
	w.converge()
	w.wait(time.Hour)
	w.wantServed("")
	w.wantStarted(task.Build)
	w.wantCondition(v1alpha1.Stalled, "True", plan.ReasonRejected)
}

func TestStricterGateTakesNothingDown(t *testing.T) {
	w, first := newServed(t)
	second := w.retrain(50_000, 0.3)
	w.edit(atLeast(0.9))
	w.converge()
	w.wantServed(second)
	w.wantStored(first, second)
	w.wantCondition(v1alpha1.Ready, "True", plan.ReasonServing, "although", "gate.minimum")
}

func TestBelowPopularityIsFlagged(t *testing.T) {
	w, _ := newServed(t)
	w.wantServed(w.retrain(50_000, 0.19))
	w.wantEvent(plan.ReasonBelowPopularity, "popular")
	w.wantCondition(v1alpha1.Ready, "True", plan.ReasonServing, "no better than")
}

func TestPin(t *testing.T) {
	w, first := newServed(t)
	second := w.retrain(50_000, 0.3)

	w.edit(pin("unknown"))
	w.converge()
	w.wantServed(second)
	w.wantCondition(v1alpha1.Stalled, "True", string(fault.NotFound), "revision unknown cannot be served")

	// A rollback must work while the spec beside it is broken.
	w.edit(func(s *spec) { s.S3.SecretRef, s.Serving.Revision = &v1alpha1.SecretRef{Name: "wrong"}, first })
	w.fail(task.Build, string(fault.AccessDenied), "wrong key")
	w.converge()
	w.wantServed(first)
	w.check(w.servingKey() == "s3", "the pods were given the wrong key")

	w.wait(5 * time.Second)
	w.converge()
	third := w.retrain(50_000, 0.3)
	w.wantCondition(v1alpha1.Ready, "True", plan.ReasonPinned, first)
	w.edit(pin(""))
	w.converge()
	w.wantServed(third)
}

func TestKeep(t *testing.T) {
	w, _ := newServed(t, keep(2))
	accepted := []string{w.retrain(50_000, 0.3), w.retrain(50_000, 0.3)}
	w.wantStored(accepted...)

	var rejected []string
	for range 4 {
		rejected = append(rejected, w.retrain(100, 0.3))
	}
	w.wantStored(slices.Concat(accepted, rejected[2:])...)

	w.edit(pin(accepted[0]))
	w.converge()
	newest := []string{w.retrain(50_000, 0.3), w.retrain(50_000, 0.3)}
	w.wantStored(slices.Concat(accepted[:1], rejected[2:], newest)...)
}

func TestRevisionStaysWhileAPodHasIt(t *testing.T) {
	w, first := newServed(t, keep(1))
	w.edit(setK(20))
	w.finish(task.Build)
	w.setPod(fake.ServingPod(w.Deployment, fake.Answering()))
	w.Deployment.Status = fake.RolledOut(w.Deployment)
	w.converge()
	w.wantServed(w.status().LatestRevision) // The old pod is still draining.
	w.wantStored(first, w.deployed())

	w.rollOut()
	w.converge()
	w.wantStored(w.deployed())
}

func TestSlowCleanupYieldsToARollbackButNotToACheck(t *testing.T) {
	w, _ := newServed(t, keep(2))
	second := w.retrain(50_000, 0.3)
	w.edit(setK(20))
	w.finish(task.Build)
	w.rollOut()
	w.checkNow()
	w.wait(time.Minute)
	w.wantStarted(task.CheckData, task.Build, task.Build, task.Clean)

	w.edit(pin(second))
	w.wantStarted(task.CheckData, task.Verify)
	w.converge()
	w.wantStored(second, w.status().LatestRevision)
}

func TestScheduleThatIsAlwaysDueLeavesRoomToCleanUp(t *testing.T) {
	w, _ := newServed(t, keep(1), func(s *spec) { s.Refresh.Schedule = "@hourly" })
	w.wait(time.Hour)
	for range 40 {
		w.data.version++
		w.now = w.now.Add(2 * time.Hour)
		w.finish(kindOf(w.running()[0]))
		w.rollOut()
	}
	w.check(w.builds > 10 && len(w.stored) <= 3, "of %d revisions, %d are stored", w.builds, len(w.stored))
}

func TestCleanupWaitsForAnAbandonedBuildsPod(t *testing.T) {
	w, _ := newServed(t)
	w.edit(setK(20))
	lingering := fake.JobPod(w.job(task.Build), corev1.PodStatus{Phase: corev1.PodRunning})
	w.edit(setK(30))
	lingering.DeletionTimestamp = new(metav1.NewTime(w.now))
	w.setPod(lingering)
	w.converge()
	w.wantStarted(task.Build, task.Build)
	w.wait(time.Minute) // Its node must be lost.
	w.wantStarted(task.Clean)
}

func TestFailingCleanupHarmsNothing(t *testing.T) {
	w, _ := newServed(t, keep(1))
	w.edit(setK(20))
	w.finish(task.Build)
	w.rollOut()
	w.fail(task.Clean, string(fault.AccessDenied), "may not delete")
	w.wantCondition(v1alpha1.Ready, "True", plan.ReasonServing)
	w.wantEvent("AccessDenied", "clean: may not delete")
	w.wait(5 * time.Second)
	w.converge()
	w.wantStored(w.deployed())
}

func TestRestore(t *testing.T) {
	for name, c := range map[string]struct {
		meanwhile func(*world)
		started   []task.Kind
		ready     string
	}{
		"same data":        {func(*world) {}, []task.Kind{task.Build}, plan.ReasonServing},
		"truncated data":   {func(w *world) { w.data = data{9, 100, 0.3} }, []task.Kind{task.Build, task.Verify}, plan.ReasonServing},
		"rejected already": {func(w *world) { w.retrain(100, 0.3) }, []task.Kind{task.Build, task.Verify}, plan.ReasonServing},
		"pinned":           {func(w *world) { w.edit(pin(w.deployed())) }, []task.Kind{task.Build, task.Verify}, plan.ReasonPinned},
		"suspended":        {func(w *world) { w.model.Spec.Suspend = true }, []task.Kind{task.Find, task.Verify}, plan.ReasonSuspended},
	} {
		t.Run(name, func(t *testing.T) {
			w, first := newServed(t)
			second := w.retrain(50_000, 0.3)
			c.meanwhile(w)
			w.restore()
			w.converge()
			w.wait(20 * time.Second)
			w.converge()
			w.wantServed(second)
			w.wantStarted(c.started...)
			w.check(w.status().Conditions[0].Reason == c.ready, "conditions: %v", w.status().Conditions)
			_, stored := w.stored[first]
			w.check(stored, "an older revision was lost")
		})
	}
}

func TestRestoredModelServesWhileItBuilds(t *testing.T) {
	w, first := newServed(t)
	w.data.version++
	w.restore()
	w.wait(20 * time.Second)
	w.finish(task.Find)
	w.finish(task.Verify)
	w.rollOut()
	w.wantServed(first)
	w.wantCondition(v1alpha1.Reconciling, "True", plan.ReasonBuilding)
	w.converge()
	w.wantServed(w.name(w.model.Spec))
}

func TestNewModelSearchesForAStoredRevisionOnce(t *testing.T) {
	w := newWorld(t)
	w.wait(20 * time.Second)
	w.finish(task.Find)
	w.wait(time.Hour)
	w.converge()
	w.wantStarted(task.Build, task.Find)
	w.check(w.status().Recovery == nil, "the status keeps %+v", w.status().Recovery)
}

func TestLostStatusKeepsWhatWasAccepted(t *testing.T) {
	w, _ := newServed(t)
	accepted := w.retrain(100, 0.3)
	w.edit(pin(accepted))
	w.converge()
	w.edit(pin(""))
	w.model.Status = v1alpha1.Status{}
	w.converge()
	w.wantServed(accepted)
}

// Kindred 0.1.0 accepted any revision of an edit, and its status lacks the later fields.
func TestStatusOfTheFirstReleaseKeepsItsMeaning(t *testing.T) {
	w, first := newServed(t)
	w.edit(window)
	w.converge()
	second, job := w.deployed(), w.status().Build.Job
	status := w.status()
	status.LastBuildJob, status.DataTime = "", nil
	for i := range status.History {
		status.History[i].Comparison, status.History[i].WasAccepted = nil, false
	}
	delete(w.Deployment.Labels, workload.ConfigLabel)
	w.started, w.HasUpgradeSlot, w.config.Pods.Image.Name = nil, false, "kindred:2"
	w.converge()
	w.wantStarted()
	w.wantServed(second)
	w.check(w.last.WantsUpgradeSlot && w.status().History[0].Verdict == v1alpha1.Accepted, "the status is %+v", w.status())

	w.checkNow()
	w.converge()
	w.check(w.hasJob(job), "the last build's log is gone")
	w.damage(second)
	w.dataGone = true
	w.rollOut()
	w.converge()
	w.wantServed(first)
}
