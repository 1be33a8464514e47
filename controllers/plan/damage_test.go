package plan_test

import (
	"slices"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"kindred.dev/kindred/api/task"
	"kindred.dev/kindred/api/v1alpha1"
	"kindred.dev/kindred/controllers/internal/fake"
	"kindred.dev/kindred/controllers/plan"
	"kindred.dev/kindred/engine/fault"
)

func TestFallbackToTheNewestIntactRevision(t *testing.T) {
	for name, meanwhile := range map[string]func(*world){
		"the data is rejected": func(*world) {},
		"the data is gone":     func(w *world) { w.dataGone = true },
		"suspended":            func(w *world) { w.edit(func(s *spec) { s.Suspend = true }) },
		"the spec is invalid":  func(w *world) { w.edit(func(s *spec) { s.Refresh.TimeZone = "Mars/Olympus" }) },
	} {
		t.Run(name, func(t *testing.T) {
			w, first := newServed(t)
			second, third := w.retrain(50_000, 0.3), w.retrain(50_000, 0.3)
			w.retrain(100, 0.3)
			meanwhile(w)
			w.damage(second)
			w.damage(third)
			w.rollOut()
			w.converge()
			w.wantServed(first)
			w.check(w.answering() == 1, "no pod answers")
			w.wantEvent(string(fault.DamagedRevision), third)
			if name != "the spec is invalid" {
				w.wantCondition(v1alpha1.Ready, "True", plan.ReasonServing, third+" is damaged", first+" takes its place")
			}
		})
	}
}

func TestFallbackToOtherSettingsIsNotReady(t *testing.T) {
	w, first := newServed(t)
	w.edit(setK(20))
	w.converge()
	w.damage(w.deployed())
	w.dataGone = true
	w.rollOut()
	w.converge()
	w.wantServed(first)
	w.wantCondition(v1alpha1.Stalled, "True", string(fault.DamagedRevision))

	w.dataGone = false
	w.wait(5 * time.Second)
	w.converge()
	w.wantServed(w.name(w.model.Spec))
	w.wantCondition(v1alpha1.Fresh, "True", plan.ReasonUpToDate)
}

func TestRevisionThatOnlyAPinLetThroughIsNoFallback(t *testing.T) {
	w, first := newServed(t)
	w.edit(pin(w.retrain(100, 0.3)))
	w.converge()
	w.edit(pin(""))
	latest := w.retrain(50_000, 0.3)
	w.damage(latest)
	w.dataGone = true
	w.rollOut()
	w.converge()
	w.wantServed(first)
}

func TestDamagedPinIsNeverReplaced(t *testing.T) {
	w, first := newServed(t)
	w.retrain(50_000, 0.3)
	w.edit(pin(first))
	w.converge()
	w.damage(first)
	w.rollOut()
	w.converge()
	w.wantServed(first)
	w.wantCondition(v1alpha1.Stalled, "True", string(fault.NotFound), first)

	w.stored[first].damaged = false
	w.wait(5 * time.Second)
	w.converge()
	w.wantCondition(v1alpha1.Ready, "True", plan.ReasonPinned)
}

func TestScheduledCheckRepairsDamageWithoutARestart(t *testing.T) {
	w, _ := newServed(t, func(s *spec) { s.Refresh.Schedule = "@hourly" })
	second, pods := w.retrain(50_000, 0.3), w.podCount
	w.damage(second)
	w.wait(time.Hour)
	w.finish(task.CheckData)
	w.wantCondition(v1alpha1.Fresh, "False", string(fault.DamagedRevision), "its table is missing")
	w.converge()
	w.wantCondition(v1alpha1.Fresh, "True", plan.ReasonUpToDate)
	w.check(w.intact(second) && w.podCount == pods, "intact: %v; new pods: %d", w.intact(second), w.podCount-pods)
}

func TestCheckReplacesWhatCannotBeRepaired(t *testing.T) {
	w, first := newServed(t)
	second := w.retrain(50_000, 0.3)
	w.retrain(100, 0.3)
	w.damage(second)
	w.checkNow()
	w.converge()
	w.wantServed(first)
}

func TestCrashedPodsAreReplacedAfterARepair(t *testing.T) {
	w, only := newServed(t, replicas(3))
	w.damage(only)
	w.HasSlot = false
	w.rollOut()
	w.converge()
	w.check(w.last.WantsSlot && w.last.Urgent, "the repair does not ask to go first")
	w.HasSlot = true
	w.converge()
	w.check(w.answering() == 3 && w.builds == 2, "%d pods answer after %d builds", w.answering(), w.builds)
}

func TestPodsThatRefuseAWholeRevisionCauseNoStorm(t *testing.T) {
	w, _ := newServed(t)
	for range 60 {
		crash := reports(fault.DamagedRevision, "refused")
		crash.StartedAt = metav1.NewTime(w.now)
		w.Pods = slices.DeleteFunc(w.Pods, isServing)
		pod := fake.ServingPod(w.Deployment, crashing(crash, 0))
		pod.UID = "crashed"
		w.setPod(pod)
		w.settle()
		for len(w.running()) > 0 {
			w.finish(kindOf(w.running()[0]))
		}
		w.wait(time.Second)
	}
	w.check(len(w.started) <= 4, "in a minute, started %v", w.started)
}

func TestFallbackAfterALostStatus(t *testing.T) {
	w, first := newServed(t)
	w.remove(w.retrain(50_000, 0.3))
	w.model.Status, w.dataGone = v1alpha1.Status{}, true
	w.rollOut()
	w.converge()
	w.wantServed(first)
}

func TestInvalidSpecDoesNotBlockAPin(t *testing.T) {
	for _, invalid := range []func(*spec){
		func(s *spec) { s.Refresh.TimeZone = "Europe/Berln" },
		func(s *spec) { s.ServiceAccountName, s.Suspend = "admin", true },
	} {
		w, first := newServed(t)
		w.retrain(50_000, 0.3)
		w.edit(func(s *spec) { invalid(s); s.Serving.Revision = first })
		w.check(w.job(task.Verify).Spec.Template.Spec.ServiceAccountName == "", "a Job has a service account that is not allowed")
		w.converge()
		w.wantServed(first)
	}
}

func TestFallbackIsToldUnderAStricterGate(t *testing.T) {
	w, first := newServed(t)
	w.edit(setK(20))
	w.converge()
	second := w.deployed()
	w.edit(atLeast(0.9))
	w.retrain(50_000, 0.3)
	w.damage(second)
	w.checkNow()
	w.converge()
	w.wantServed(first)
	w.wantCondition(v1alpha1.Stalled, "True", string(fault.DamagedRevision), second+" is damaged")
}
