package plan_test

import (
	"slices"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"

	"kindred.dev/kindred/api/task"
	"kindred.dev/kindred/api/v1alpha1"
	"kindred.dev/kindred/controllers/plan"
	"kindred.dev/kindred/engine/fault"
)

func (w *world) deployedCanary() string {
	if w.Deployment == nil {
		return ""
	}
	return w.Deployment.Spec.Template.Labels[v1alpha1.CanaryLabel]
}

func setCanary(percent int32) func(*spec) {
	return func(s *spec) { s.Serving.Canary = &v1alpha1.Canary{Percent: percent} }
}

// newCanary returns a world with a pinned revision and a later one, and a canary that has just been asked for.
func newCanary(t *testing.T) (w *world, pinned, next string) {
	w, pinned = newServed(t)
	w.edit(func(s *spec) { s.Serving.Revision, s.K, s.Storage.Keep = pinned, 20, 2 })
	w.converge()
	w.started = nil
	w.edit(setCanary(10))
	return w, pinned, w.status().LatestRevision
}

func (w *world) wantCanary(revision string, percent int32) {
	w.Helper()
	canary := w.status().Canary
	w.check(canary != nil && canary.Revision == revision && canary.Percent == percent && w.deployedCanary() == revision,
		"the pods load the canary %q and the status says %+v; want %q at %d%%", w.deployedCanary(), canary, revision, percent)
}

func TestCanaryIsRaisedAbortedAndPromotedWithNoBuild(t *testing.T) {
	w, pinned, next := newCanary(t)
	w.wantCondition(v1alpha1.Reconciling, "True", plan.ReasonVerifying, next)
	w.check(w.request(w.job(task.Verify)).Revision == next && w.deployedCanary() == "", "the pods get the canary before a Job has read it")
	w.finish(task.Verify)
	w.check(w.status().Canary.Revision == "", "the status names a canary that no pod has yet")
	w.converge()
	w.wantCanary(next, 10)
	w.wantCondition(v1alpha1.Ready, "True", plan.ReasonPinned, "answers 10% of users")
	server := w.Deployment.Spec.Template.Spec.Containers[0]
	w.check(slices.Contains(server.Args, "--canary-percent=10") && server.Resources.Limits.Memory().String() == "521Mi", "the pods run %v", server)

	w.edit(setCanary(50))
	w.wantCondition(v1alpha1.Reconciling, "True", plan.ReasonRollingOut)
	w.converge()
	w.wantCanary(next, 50)
	w.wantStarted(task.Verify)

	w.edit(func(s *spec) { s.Serving.Canary = nil })
	w.converge()
	w.wantServed(pinned)
	w.check(w.status().Canary == nil && w.deployedCanary() == "", "the canary outlives its abort")
	w.wantStarted()

	w.edit(setCanary(50))
	w.converge()
	w.checkMore = func(plan.Plan) {
		w.check(w.deployed() == next || w.deployedCanary() == next, "a promotion sends the canary's users back meanwhile")
	}
	w.edit(func(s *spec) { s.Serving.Canary, s.Serving.Revision = nil, "" })
	w.converge()
	w.wantServed(next)
	w.check(w.status().Canary == nil && w.deployedCanary() == "", "the canary outlives its promotion")
	w.wantStarted(task.Verify, task.Verify)
}

func TestCanaryFollowsTheLatestAcceptedRevision(t *testing.T) {
	w, pinned := newServed(t)
	w.edit(func(s *spec) { s.Serving.Revision, s.Storage.Keep = pinned, 1 })
	w.edit(setCanary(10))
	w.converge()
	w.wantCanary("", 0)
	w.wantCondition(v1alpha1.Ready, "True", plan.ReasonPinned)
	for _, interactions := range []int64{60_000, 70_000} {
		w.data.version, w.data.interactions = w.data.version+1, interactions
		w.checkNow()
		w.converge()
		w.wantCanary(w.status().LatestRevision, 10)
	}
	accepted := w.status().LatestRevision
	w.data.version, w.data.interactions = w.data.version+1, 100
	w.checkNow()
	w.converge()
	w.wantCondition(v1alpha1.Fresh, "False", plan.ReasonRejected)
	w.wantCanary(accepted, 10)
	w.wantStored(pinned, accepted, w.status().LatestRevision)
}

func TestUnreadableCanaryReachesNoPod(t *testing.T) {
	w, pinned, next := newCanary(t)
	generation := w.Deployment.Generation
	w.fail(task.Verify, string(fault.AccessDenied), "no right to read it")
	w.wantCondition(v1alpha1.Stalled, "True", string(fault.CanaryFailed), next, "no right to read it")
	w.wantCondition(v1alpha1.Available, "True", plan.ReasonServing)
	w.wantServed(pinned)
	w.check(w.Deployment.Generation == generation, "the pods were replaced")

	w.wait(time.Minute)
	w.fail(task.Verify, string(fault.DamagedRevision), "a checksum differs")
	w.wantCondition(v1alpha1.Ready, "False", string(fault.CanaryFailed), "damaged")
	w.converge()
	w.wantCanary(next, 10)
}

func TestCanaryThatAPodCannotHoldIsWithdrawn(t *testing.T) {
	for text, pod := range map[string]corev1.PodStatus{
		"the store is down": crashing(reports(fault.CanaryFailed, "the store is down"), 1),
		"ran out of memory": crashing(exit{ExitCode: 137, Reason: "OOMKilled"}, 1),
	} {
		w, pinned, next := newCanary(t)
		w.finish(task.Verify)
		w.surge(pod)
		w.converge()
		w.wantServed(pinned)
		w.wantCanary("", 0)
		w.wantCondition(v1alpha1.Stalled, "True", string(fault.CanaryFailed), text)
		w.wantStarted(task.Verify)

		w.wait(time.Hour)
		w.converge()
		w.wantCanary(next, 10)
	}
}

func TestServiceAnnotationsAndNetworkPolicy(t *testing.T) {
	w, _ := newServed(t)
	w.check(w.Policy == nil, "there is a policy that nobody asked for")
	w.Service.Annotations = map[string]string{"foreign": "kept"}
	w.edit(func(s *spec) {
		s.Serving.Service.Annotations, s.Serving.NetworkPolicy = map[string]string{"own": "1"}, &v1alpha1.NetworkPolicy{}
	})
	w.check(w.Service.Annotations["own"] == "1", "the Service has %v", w.Service.Annotations)
	api := w.Policy.Spec.Ingress[0]
	w.check(api.Ports[0].Port.IntValue() == task.Port && len(api.From) == 1 && api.From[0].NamespaceSelector == nil, "the API admits %v", api)

	w.edit(func(s *spec) { s.Serving.Service.Annotations, s.Serving.NetworkPolicy = nil, nil })
	w.check(len(w.Service.Annotations) == 1 && w.Service.Annotations["foreign"] == "kept" && w.Policy == nil, "%v and %v remain", w.Service.Annotations, w.Policy)
	w.wantStarted()
}

func TestQueuePosition(t *testing.T) {
	w := newWorld(t, func(s *spec) { s.Suspend = true })
	w.HasSlot, w.QueuePosition = false, 3
	w.edit(func(s *spec) { s.Suspend = false })
	w.wantCondition(v1alpha1.Ready, "False", plan.ReasonQueued, "number 3 in the queue")
	w.HasSlot = true
	w.settle()
	w.check(w.status().QueuePosition == 0, "a running build has a place in the queue")
}
