package plan_test

import (
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	"kindred.dev/kindred/api/task"
	"kindred.dev/kindred/api/v1alpha1"
	"kindred.dev/kindred/controllers/internal/fake"
	"kindred.dev/kindred/controllers/plan"
	"kindred.dev/kindred/engine/fault"
)

func crashing(e exit, restarts int32) corev1.PodStatus {
	return fake.Container(corev1.PodRunning, corev1.ContainerStatus{
		State:                corev1.ContainerState{Waiting: &corev1.ContainerStateWaiting{Reason: "CrashLoopBackOff"}},
		LastTerminationState: corev1.ContainerState{Terminated: &e}, RestartCount: restarts,
	})
}

func (w *world) servingKey() string {
	return w.Deployment.Spec.Template.Spec.Containers[0].Env[1].ValueFrom.SecretKeyRef.Name
}

func TestTroubledRollouts(t *testing.T) {
	starting := fake.Waiting("ContainerCreating", "")
	for name, c := range map[string]struct {
		pod                     corev1.PodStatus
		deployment              appsv1.DeploymentCondition
		condition, reason, text string
	}{
		"starting":       {pod: starting, condition: v1alpha1.Reconciling, reason: plan.ReasonRollingOut},
		"no node yet":    {pod: unschedulable, condition: v1alpha1.Reconciling, reason: plan.ReasonUnschedulable, text: "serving.resources"},
		"no Secret":      {pod: noSecret("s3"), condition: v1alpha1.Stalled, reason: plan.ReasonMissingSecret},
		"no token":       {pod: noSecret("movies-token"), condition: v1alpha1.Reconciling, reason: plan.ReasonMissingSecret},
		"store is down":  {pod: crashing(reports(fault.StorageUnavailable, "down"), 1), condition: v1alpha1.Reconciling, reason: "StorageUnavailable"},
		"and stays down": {pod: crashing(reports(fault.StorageUnavailable, "down"), 2), condition: v1alpha1.Stalled, reason: "StorageUnavailable"},
		"out of memory": {
			pod:       crashing(exit{ExitCode: 137, Reason: "OOMKilled"}, 0),
			condition: v1alpha1.Stalled, reason: plan.ReasonOutOfMemory, text: "serving.resources.limits.memory above 517Mi",
		},
		"quota": {
			pod: starting, deployment: appsv1.DeploymentCondition{Type: appsv1.DeploymentReplicaFailure, Status: "True", Message: "exceeded quota"},
			condition: v1alpha1.Stalled, reason: plan.ReasonPodRefused, text: "exceeded quota",
		},
		"deadline": {
			pod: starting, deployment: appsv1.DeploymentCondition{Type: appsv1.DeploymentProgressing, Status: "False"},
			condition: v1alpha1.Stalled, reason: plan.ReasonTimedOut, text: "kubectl describe pods",
		},
	} {
		t.Run(name, func(t *testing.T) {
			w, first := newServed(t)
			w.edit(setK(20))
			w.finish(task.Build)
			w.Deployment.Status.Conditions = []appsv1.DeploymentCondition{c.deployment}
			w.surge(c.pod)
			w.wantCondition(c.condition, "True", c.reason, c.text)
			w.wantCondition(v1alpha1.Available, "True", plan.ReasonServing)
			w.check(w.status().ServingRevision == first, "a revision is called served before every pod has it")
			w.check(w.last.CreateToken == (name == "no token"), "creates the token: %v", w.last.CreateToken)

			w.rollOut()
			w.wantCondition(v1alpha1.Ready, "True", plan.ReasonServing, w.status().LatestRevision)
		})
	}
}

func TestStuckRolloutOfARefreshIsNotFresh(t *testing.T) {
	w, first := newServed(t)
	w.data.version++
	w.checkNow()
	w.finish(task.CheckData)
	w.finish(task.Build)
	w.surge(crashing(exit{ExitCode: 137, Reason: "OOMKilled"}, 0))
	w.wantCondition(v1alpha1.Ready, "True", plan.ReasonServing, first)
	w.wantCondition(v1alpha1.Fresh, "False", plan.ReasonOutOfMemory)
}

func TestPodsTakeOnlyProvedCredentials(t *testing.T) {
	for name, c := range map[string]struct {
		edit  func(*spec)
		proof task.Kind
	}{
		"the model's key": {func(s *spec) { s.S3.SecretRef = &v1alpha1.SecretRef{Name: "next"} }, task.Build},
		"a read-only key": {func(s *spec) { s.Serving.S3SecretRef = &v1alpha1.SecretRef{Name: "next"} }, task.Verify},
		"while suspended": {func(s *spec) { s.Suspend, s.S3.SecretRef = true, &v1alpha1.SecretRef{Name: "next"} }, task.Verify},
	} {
		t.Run(name, func(t *testing.T) {
			w, _ := newServed(t)
			w.edit(c.edit)
			w.fail(c.proof, string(fault.AccessDenied), "wrong key")
			w.wantEvent("AccessDenied", "wrong key")
			w.check(w.servingKey() == "s3", "the pods were given a key that does not work")
			w.wait(5 * time.Second)
			w.finish(c.proof)
			w.check(w.servingKey() == "next", "the pods keep the old key")
		})
	}
}

func TestRefusedServingObject(t *testing.T) {
	w := newWorld(t)
	w.RefusedServing = &plan.ConditionDetail{Reason: plan.ReasonNameConflict, Message: "Service movies exists"}
	w.finish(task.Build)
	w.wantCondition(v1alpha1.Stalled, "True", plan.ReasonNameConflict, "Service movies")
	w.RefusedServing = nil
	w.wait(15 * time.Second)
	w.check(w.Service != nil, "it was not tried again")
}

func TestBudgetNeedsTwoPods(t *testing.T) {
	w, _ := newServed(t)
	for _, replicas := range []int32{2, 1, 5, 0} {
		w.edit(func(s *spec) { s.Serving.Replicas = &replicas })
		w.converge()
		w.check((w.Budget != nil) == (replicas >= 2), "%d replicas have the budget %v", replicas, w.Budget)
		w.check(w.status().Replicas == replicas, "the status counts %d of %d replicas", w.status().Replicas, replicas)
		w.wantCondition(v1alpha1.Ready, "True", plan.ReasonServing)
	}
}

func TestTokenIsCreatedOnlyIfItIsTheOperators(t *testing.T) {
	for secret, auth := range map[string]v1alpha1.ServingAuth{"": {Disabled: true}, "mine": {SecretRef: &v1alpha1.SecretRef{Name: "mine"}}} {
		w, _ := newServed(t, func(s *spec) { s.Serving.Auth = auth })
		w.check(w.tokens == 0 && w.status().TokenSecret == secret, "%d tokens were created, and the status names %q", w.tokens, w.status().TokenSecret)
	}
}

func TestUpgradeWaitsForASlot(t *testing.T) {
	upgraded := func(w *world) bool { return w.Deployment.Spec.Template.Spec.Containers[0].Image == "kindred:2" }
	waiting := func() *world {
		w, _ := newServed(t)
		w.HasUpgradeSlot, w.config.Pods.Image.Name = false, "kindred:2"
		w.converge()
		w.check(!upgraded(w) && w.last.WantsUpgradeSlot, "it does not wait")
		w.wantCondition(v1alpha1.Ready, "True", plan.ReasonServing)
		return w
	}
	w := waiting()
	w.HasUpgradeSlot = true
	w.settle()
	w.check(upgraded(w) && w.status().Upgrading, "the rollout holds no slot")
	w.converge()
	w.check(!w.status().Upgrading, "it keeps its slot")

	for name, need := range map[string]func(*world){
		"scaling":   func(w *world) { w.edit(replicas(2)) },
		"new data":  func(w *world) { w.retrain(50_000, 0.3) },
		"drift":     func(w *world) { w.Deployment.Generation++; w.settle() },
		"an outage": func(w *world) { w.noNodes = true; w.rollOut() },
	} {
		w := waiting()
		need(w)
		w.check(upgraded(w) && !w.status().Upgrading, "%s waits for the upgrade", name)
	}
}

func TestStuckUpgradeFreesItsSlot(t *testing.T) {
	w, _ := newServed(t)
	w.noNodes, w.config.Pods.Image.Name = true, "kindred:2"
	w.converge()
	w.check(w.status().Upgrading, "the rollout holds no slot")
	w.wait(10 * time.Minute)
	w.check(!w.status().Upgrading, "one team's full nodes hold up the others")
}
