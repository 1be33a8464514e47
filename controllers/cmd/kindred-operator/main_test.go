package main

import (
	"io"
	"maps"
	"strings"
	"testing"
	"time"

	"github.com/spf13/cobra"
	appsv1 "k8s.io/api/apps/v1"
	autoscalingv1 "k8s.io/api/autoscaling/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"kindred.dev/kindred/api/task"
	"kindred.dev/kindred/api/v1alpha1"
	"kindred.dev/kindred/controllers/internal/fake"
	"kindred.dev/kindred/controllers/plan"
	"kindred.dev/kindred/hack/gitops"
)

func TestBadFlags(t *testing.T) {
	for args, want := range map[string]string{
		"":                                       "--image",
		"--image=i --max-concurrent-builds=-1":   "--max-concurrent-builds",
		"--image=i --build-timeout=100h":         "--max-build-timeout",
		"--image=i --build-shards=0":             "--build-shards",
		"--image=i --build-limits=memory=2GB":    "such as cpu=500m",
		"--image=i --max-retry-delay=0s":         "--max-retry-delay",
		"--image=i --cluster-name=../prod":       "--cluster-name",
		"--image=i --allowed-service-accounts=[": "--allowed-service-accounts",
	} {
		cmd := command()
		cmd.SetArgs(append([]string{}, strings.Fields(args)...))
		cmd.SetErr(io.Discard)
		cmd.RunE = func(*cobra.Command, []string) error { return nil }
		if err := cmd.Execute(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v", args, err)
		}
	}
}

func TestLifeOfAModel(t *testing.T) {
	namespace, operator := newTeam(t)
	m := create(t, namespace, strings.Repeat("m", 63), "tuning: {}, build: {shards: 3}")
	patch(t, m.RecommenderModel, "metadata: {labels: {app.kubernetes.io/instance: argo}, annotations: {argocd.argoproj.io/tracking-id: argo}}")
	m.awaitReason(plan.ReasonBuilding, gitops.Progressing)

	report := built("r1")
	report.Info.Tuned = &v1alpha1.Tuned{Values: "binary", Algorithm: v1alpha1.Algorithm{
		Similarity: "gravity", K: 200, Weights: "learned", Parameters: map[string]v1alpha1.Scalar{"lambda": "100"},
	}}
	m.finish(task.Prepare, task.Report{Revision: "r1"})
	m.finish(task.Shard, task.Report{})
	m.finish(task.Publish, report)
	m.awaitReason(plan.ReasonRollingOut, gitops.Progressing)
	m.rollOut("r1")
	m.awaitReason(plan.ReasonServing, gitops.Healthy)
	tuned := m.Status.History[0].Tuned
	must(t, expect(tuned.Similarity == "gravity" && tuned.Parameters["lambda"] == "100" && tuned.Values == "binary", "tuned: %+v", tuned))

	var system corev1.Namespace
	must(t, kube.Get(t.Context(), client.ObjectKey{Name: metav1.NamespaceSystem}, &system))
	must(t, expect(strings.HasPrefix(m.Status.Target.Location, "s3://data/kindred/"+string(system.UID)), "location: %s", m.Status.Target.Location))

	var token corev1.Secret
	must(t, kube.Get(t.Context(), client.ObjectKey{Namespace: namespace, Name: m.Name + "-token"}, &token))
	must(t, expect(len(token.Data["token"]) >= 26, "the token has %d characters", len(token.Data["token"])))
	for _, child := range []client.Object{&token, awaitObject(m, "there", exists[*appsv1.Deployment]), awaitObject(m, "there", exists[*corev1.Service])} {
		must(t, expect(metav1.IsControlledBy(child, m), "the %T would outlive the model", child))
		must(t, expect(child.GetLabels()["app.kubernetes.io/instance"]+child.GetAnnotations()["argocd.argoproj.io/tracking-id"] == "", "Argo CD would claim the %T", child))
	}
	must(t, expect(len(m.Finalizers) == 0, "finalizers: %v", m.Finalizers))

	of := "model=" + m.Name
	eventually(t, func() error {
		return expect(operator.metric("kindred_model_condition", of, "type=Ready", "status=True") == 1 &&
			operator.metric("kindred_model_quality", of, "metric=ndcg@10") == 0.3 &&
			operator.metric("kindred_model_build_duration_seconds", of) == 2 &&
			operator.metric("kindred_model_served_revision_timestamp_seconds", of) == float64(report.Info.Time.Unix()), "the metrics are not the model's")
	})

	// A refresh that the gate rejects leaves Flux content, and shows in Argo CD.
	m.edit("build: null")
	patch(t, m.RecommenderModel, "metadata: {annotations: {kindred.dev/refresh: now}}")
	m.finish(task.CheckData, task.Report{Revision: "r2"})
	shrunk := built("r2")
	shrunk.Info.Interactions = 10
	m.finish(task.Build, shrunk)
	m.await("done", func() bool { return m.Status.LatestRevision == "r2" })
	m.wantHealth(gitops.Stale)

	m.edit("suspend: true, k: 5")
	m.awaitReason(plan.ReasonSuspended, gitops.Suspended)

	must(t, kube.Delete(t.Context(), m.RecommenderModel))
	eventually(t, func() error {
		return expect(operator.metric("kindred_model_condition", of) == 0, "its metrics outlive the model")
	})
}

func exists[T client.Object](T) bool { return true }

func TestScale(t *testing.T) {
	namespace, _ := newTeam(t)
	m := serve(t, namespace, "")
	before, jobs := awaitObject(m, "there", exists[*appsv1.Deployment]), m.Status.JobCount

	scale := &autoscalingv1.Scale{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: m.Name}, Spec: autoscalingv1.ScaleSpec{Replicas: 3}}
	must(t, kube.SubResource("scale").Update(t.Context(), m.RecommenderModel, client.WithSubResourceBody(scale)))
	m.awaitReason(plan.ReasonRollingOut, gitops.Progressing)
	m.rollOut("r1")
	m.awaitReason(plan.ReasonServing, gitops.Healthy)
	after := awaitObject(m, "there", exists[*appsv1.Deployment])
	must(t, expect(m.Status.JobCount == jobs && maps.Equal(after.Spec.Template.Labels, before.Spec.Template.Labels), "scaling built, or restarted the pods"))
	awaitObject(m, "there", exists[*policyv1.PodDisruptionBudget])

	must(t, kube.SubResource("scale").Get(t.Context(), m.RecommenderModel, scale))
	selector, err := labels.Parse(scale.Status.Selector)
	must(t, err)
	var pods corev1.PodList // The build's pod is there.
	must(t, kube.List(t.Context(), &pods, client.InNamespace(namespace)))
	must(t, expect(scale.Status.Replicas == 3 && selector.Matches(labels.Set(after.Spec.Template.Labels)) &&
		!selector.Matches(labels.Set(pods.Items[0].Labels)), "scale: %+v", scale.Status))
}

func TestNoWriteAtRest(t *testing.T) {
	namespace, operator := newTeam(t)
	m := serve(t, namespace, `refresh: {schedule: '@every 100h'}, parameters: {shrinkage: 10},
		serving: {replicas: 2, resources: {limits: {memory: 1000000000}}, pod: {annotations: {a: b}}}`)
	awaitObject(m, "there", exists[*policyv1.PodDisruptionBudget])

	// A new process compares everything afresh with what the API server has made of it.
	operator = operator.restart()
	operator.awaitIdle(1)
	must(t, expect(operator.writes() == 0, "%v writes", operator.writes()))

	m.edit("serving: {listUsers: true}")
	eventually(t, func() error { return expect(operator.writes() > 0, "writes are not being counted") })
}

func TestDriftIsRepaired(t *testing.T) {
	namespace, _ := newTeam(t)
	m := serve(t, namespace, "serving: {replicas: 2, pod: {annotations: {mine: a}}}")
	const restarted = "kubectl.kubernetes.io/restartedAt"
	const evict = "cluster-autoscaler.kubernetes.io/safe-to-evict"

	d := awaitObject(m, "there", exists[*appsv1.Deployment])
	patch(t, d, "spec: {replicas: 9, template: {metadata: {annotations: {mine: b, "+restarted+": now}}, spec: {nodeName: elsewhere}}}")
	awaitObject(m, "restored", func(d *appsv1.Deployment) bool {
		pod := d.Spec.Template
		return *d.Spec.Replicas == 2 && pod.Spec.NodeName == "" && maps.Equal(pod.Annotations, map[string]string{"mine": "a", restarted: "now", evict: "true"})
	})
	m.edit("serving: {pod: null}")
	awaitObject(m, "without the model's annotation", func(d *appsv1.Deployment) bool {
		return maps.Equal(d.Spec.Template.Annotations, map[string]string{restarted: "now", evict: "true"})
	})

	// Without its labels it is not even in the operator's cache.
	patch(t, d, "{metadata: {labels: null}, spec: {replicas: 0}}")
	awaitObject(m, "restored", func(d *appsv1.Deployment) bool { return *d.Spec.Replicas == 2 })

	service := awaitObject(m, "there", exists[*corev1.Service])
	patch(t, service, "spec: {type: NodePort, selector: {app: other}}")
	awaitObject(m, "restored", func(s *corev1.Service) bool {
		return s.Spec.Type == corev1.ServiceTypeClusterIP && s.Spec.Selector["app"] == "" && s.Spec.ClusterIP == service.Spec.ClusterIP
	})

	for _, child := range []client.Object{d, service, awaitObject(m, "there", exists[*policyv1.PodDisruptionBudget])} {
		must(t, kube.Delete(t.Context(), child))
		eventually(t, func() error { return kube.Get(t.Context(), m.key(), child) })
	}
}

func TestForeignObjectsAreLeftAlone(t *testing.T) {
	namespace, _ := newTeam(t, "--max-retry-delay=1s")
	service := &corev1.Service{
		ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: "movies"},
		Spec:       corev1.ServiceSpec{Ports: []corev1.ServicePort{{Port: 5432}}},
	}
	token := &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: "movies-token"}, StringData: map[string]string{"token": "mine"}}
	must(t, kube.Create(t.Context(), service))
	must(t, kube.Create(t.Context(), token))

	m := create(t, namespace, "movies", "")
	m.finish(task.Build, built("r1"))
	message := m.awaitReason(plan.ReasonNameConflict, gitops.Failed)
	must(t, expect(strings.Contains(message, "Service movies"), "it says %q", message))
	for _, object := range []client.Object{service, token} {
		version := object.GetResourceVersion()
		must(t, kube.Get(t.Context(), client.ObjectKeyFromObject(object), object))
		must(t, expect(object.GetResourceVersion() == version, "the %T was changed", object))
	}

	must(t, kube.Delete(t.Context(), service))
	m.rollOut("r1")
}

func TestWhatTheClusterRefusesIsTold(t *testing.T) {
	namespace, _ := newTeam(t)
	m := serve(t, namespace, "")
	for _, section := range []string{"serving", "build"} {
		m.edit(section + ": {pod: {labels: {team: not a label}}}, rebuild: " + section)
		message := m.awaitReason(plan.ReasonRefused, gitops.Failed)
		must(t, expect(strings.Contains(message, "not a label") && m.Status.ServingRevision == "r1", "it says %q", message))
		m.edit(section + ": {pod: null}")
		m.awaitReason(plan.ReasonBuilding, gitops.Progressing)
	}

	// Only an event tells that a Job's pod was refused.
	job := m.job(task.Build)
	must(t, kube.Create(t.Context(), &corev1.Event{
		ObjectMeta:     metav1.ObjectMeta{Namespace: namespace, Name: "refusal"},
		InvolvedObject: corev1.ObjectReference{Kind: "Job", Namespace: namespace, Name: job.Name, UID: job.UID},
		Reason:         "FailedCreate", Message: "exceeded quota",
	}))
	message := m.awaitReason(plan.ReasonPodRefused, gitops.Progressing)
	must(t, expect(message == "exceeded quota", "it says %q", message))
}

// The operator's cache keeps little of a pod, and each of these needs another part.
func TestWhatPodsSayIsTold(t *testing.T) {
	namespace, _ := newTeam(t)
	for name, c := range map[string]struct {
		status       corev1.PodStatus
		reason, text string
		health       gitops.Health
	}{
		"unplaced": {fake.Unschedulable("Insufficient cpu"), plan.ReasonUnschedulable, "Insufficient cpu", gitops.Progressing},
		"keyless":  {fake.Waiting("CreateContainerConfigError", `secret "s3" not found`), plan.ReasonMissingSecret, `"s3"`, gitops.Failed},
		"hungry":   {fake.Ended(corev1.ContainerStateTerminated{ExitCode: 137, Reason: "OOMKilled"}), plan.ReasonOutOfMemory, "at 1Gi, and needs about 2Gi", gitops.Failed},
	} {
		m := create(t, namespace, name, "build: {resources: {limits: {memory: 1Gi}}}")
		job := m.job(task.Build)
		must(t, runPod(t.Context(), fake.JobPod(job, c.status)))
		if c.status.Phase == corev1.PodFailed {
			job.Status = fake.JobEnd(batchv1.JobReasonBackoffLimitExceeded, time.Now())
			must(t, kube.Status().Update(t.Context(), job))
		}
		message := m.awaitReason(c.reason, c.health)
		must(t, expect(strings.Contains(message, c.text), "it says %q", message))
	}
}

func TestBackOffSurvivesARestart(t *testing.T) {
	namespace, operator := newTeam(t)
	m := serve(t, namespace, "")
	m.edit("k: 20")
	m.finish(task.Build, task.Report{Reason: "NotFound", Message: "there is no ratings.csv"})
	m.awaitReason("NotFound", gitops.Failed)
	failed := *m.Status.Build
	eventually(t, func() error {
		var events corev1.EventList
		must(t, kube.List(t.Context(), &events, client.InNamespace(namespace), client.MatchingFields{"reason": "NotFound", "type": "Warning"}))
		return expect(len(events.Items) == 1 && strings.Contains(events.Items[0].Message, "ratings.csv"), "events: %v", events.Items)
	})

	operator.restart()
	retry := m.job(task.Build)
	if failed.RetryAt != nil { // On a very slow machine the retry has begun before the status is read.
		must(t, expect(!retry.CreationTimestamp.Before(failed.RetryAt), "retried at %v, before %v", retry.CreationTimestamp, failed.RetryAt))
	}
	must(t, expect(m.Status.Build.Failures == 1, "%d failures are remembered", m.Status.Build.Failures))
	m.finish(task.Build, built("r2"))
	m.rollOut("r2")
	m.awaitReason(plan.ReasonServing, gitops.Healthy)
	eventually(t, func() error {
		var jobs batchv1.JobList
		must(t, kube.List(t.Context(), &jobs, client.InNamespace(namespace), client.MatchingLabels{v1alpha1.ComponentLabel: "build"}))
		return expect(len(jobs.Items) == 1, "%d Jobs are left", len(jobs.Items))
	})
}

func TestLostStatus(t *testing.T) {
	namespace, _ := newTeam(t)
	m := serve(t, namespace, "")
	before := awaitObject(m, "there", exists[*appsv1.Deployment])

	// The data is gone too, so only the Deployment knows the revision.
	must(t, kube.Status().Patch(t.Context(), m.RecommenderModel, mergePatch(t, "status: null")))
	m.finish(task.Build, task.Report{Reason: "NotFound", Message: "there is no ratings.csv"})
	m.finish(task.Verify, built("r1"))
	m.await("restored", func() bool {
		return m.Status.Target != nil && m.Status.ServingRevision == "r1" && len(m.Status.History) == 1
	})
	after := awaitObject(m, "there", exists[*appsv1.Deployment])
	must(t, expect(after.Generation == before.Generation, "the pods were restarted"))
}

func TestNamespacesTakeTurns(t *testing.T) {
	t.Parallel()
	greedy, modest, unwatched := newNamespace(t), newNamespace(t), newNamespace(t)
	operator := startOperator(t, "--max-concurrent-builds=1", "--namespaces="+greedy+","+modest)
	ignored := create(t, unwatched, "movies", "")
	first := create(t, greedy, "first", "")
	first.job(task.Build)
	second, third, other := create(t, greedy, "second", ""), create(t, greedy, "third", ""), create(t, modest, "other", "")
	for _, m := range []*model{second, third, other} {
		m.awaitReason(plan.ReasonQueued, gitops.Progressing)
	}

	// A new operator counts the build that is running.
	operator = operator.restart()
	eventually(t, func() error {
		return expect(operator.metric("kindred_builds", "state=waiting") == 3, "three models do not wait")
	})
	must(t, expect(operator.metric("kindred_builds", "state=running") == 1, "not one build runs"))

	must(t, kube.Delete(t.Context(), third.RecommenderModel))
	first.finish(task.Build, built("r1"))
	other.job(task.Build)
	second.awaitReason(plan.ReasonQueued, gitops.Progressing)
	must(t, kube.Delete(t.Context(), other.RecommenderModel))
	second.job(task.Build)
	ignored.await("ignored", func() bool { return ignored.Status.ObservedGeneration == -1 })
}
