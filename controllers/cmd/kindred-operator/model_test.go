package main

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/util/retry"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"kindred.dev/kindred/api/task"
	"kindred.dev/kindred/api/v1alpha1"
	"kindred.dev/kindred/controllers/internal/fake"
	"kindred.dev/kindred/hack/gitops"
)

// newNamespace returns one that admits only pods of the restricted Pod Security Standard.
func newNamespace(t testing.TB) string {
	t.Helper()
	needAPIServer(t)
	namespace := corev1.Namespace{ObjectMeta: metav1.ObjectMeta{
		GenerateName: "team-", Labels: map[string]string{"pod-security.kubernetes.io/enforce": "restricted"},
	}}
	must(t, kube.Create(t.Context(), &namespace))
	return namespace.Name
}

// newTeam returns a namespace, and an operator that watches no other.
func newTeam(t *testing.T, args ...string) (string, *operator) {
	t.Helper()
	t.Parallel()
	namespace := newNamespace(t)
	return namespace, startOperator(t, append(args, "--namespaces="+namespace)...)
}

// manifest returns a minimal model, whose spec's fields are replaced by those given in YAML's flow style.
func manifest(t testing.TB, namespace, name, fields string) *unstructured.Unstructured {
	t.Helper()
	var spec map[string]any
	must(t, yaml.Unmarshal([]byte("{dataset: {uri: s3://data/ratings.csv}, s3: {secretRef: {name: s3}}}"), &spec))
	must(t, yaml.Unmarshal([]byte("{"+fields+"}"), &spec))
	object := &unstructured.Unstructured{Object: map[string]any{"spec": spec}}
	object.SetGroupVersionKind(v1alpha1.GroupVersion.WithKind(v1alpha1.Kind))
	object.SetNamespace(namespace)
	object.SetName(name)
	return object
}

// model is a RecommenderModel in the API server, as it was last read.
type model struct {
	t testing.TB
	*v1alpha1.RecommenderModel
}

func create(t testing.TB, namespace, name, fields string) *model {
	t.Helper()
	must(t, kube.Create(t.Context(), manifest(t, namespace, name, fields)))
	m := &model{t, &v1alpha1.RecommenderModel{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: name}}}
	m.await("stored", func() bool { return true })
	return m
}

func (m *model) key() client.ObjectKey { return client.ObjectKeyFromObject(m) }

func (m *model) await(what string, holds func() bool) {
	m.t.Helper()
	eventually(m.t, func() error {
		var current v1alpha1.RecommenderModel
		must(m.t, kube.Get(m.t.Context(), m.key(), &current))
		m.RecommenderModel = &current
		return expect(holds(), "%s is not %s: %+v", m.Name, what, m.Status)
	})
}

// awaitReason waits for the reason of Ready, and checks what GitOps tools make of the model then.
func (m *model) awaitReason(reason string, want gitops.Health) string {
	m.t.Helper()
	var ready *metav1.Condition
	m.await(reason, func() bool {
		ready = meta.FindStatusCondition(m.Status.Conditions, v1alpha1.Ready)
		return ready != nil && ready.Reason == reason && m.Status.ObservedGeneration == m.Generation
	})
	m.wantHealth(want)
	return ready.Message
}

func (m *model) wantHealth(want gitops.Health) {
	m.t.Helper()
	got, err := gitops.Check(m.RecommenderModel, configDir+"argocd/health.yaml")
	must(m.t, err)
	must(m.t, expect(got == want, "its health is %v, want %v: %+v", got, want, m.Status.Conditions))
}

func (m *model) edit(fields string) {
	m.t.Helper()
	patch(m.t, m.RecommenderModel, "spec: {"+fields+"}")
}

func patch(t testing.TB, object client.Object, text string) {
	t.Helper()
	must(t, kube.Patch(t.Context(), object, mergePatch(t, text)))
}

func mergePatch(t testing.TB, text string) client.Patch {
	t.Helper()
	data, err := yaml.YAMLToJSON([]byte(text))
	must(t, err)
	return client.RawPatch(types.MergePatchType, data)
}

// job waits for an unfinished Job that the status names.
func (m *model) job(kind task.Kind) *batchv1.Job {
	m.t.Helper()
	var job batchv1.Job
	m.await("running a Job to "+string(kind), func() bool {
		for _, work := range []*v1alpha1.TaskStatus{m.Status.Build, m.Status.Recovery, m.Status.Verification, m.Status.Cleanup} {
			if work != nil && work.Task == string(kind) && work.State == v1alpha1.Running && m.Status.ObservedGeneration == m.Generation {
				return kube.Get(m.t.Context(), client.ObjectKey{Namespace: m.Namespace, Name: work.Job}, &job) == nil && job.Status.StartTime == nil
			}
		}
		return false
	})
	return &job
}

func (m *model) finish(kind task.Kind, report task.Report) {
	m.t.Helper()
	job := m.job(kind)
	request, err := fake.Request(job)
	must(m.t, err)
	if report.Info != nil {
		report.Info.Previous = request.Served
	}
	must(m.t, endJob(m.t.Context(), job, report))
}

func built(revision string) task.Report {
	return task.Report{Info: fake.RevisionInfo(revision, time.Now())}
}

func endJob(ctx context.Context, job *batchv1.Job, report task.Report) error {
	if err := runPod(ctx, fake.JobPod(job, fake.Ended(fake.Exit(report)))); err != nil {
		return err
	}
	reason := ""
	if report.Message != "" {
		reason = batchv1.JobReasonBackoffLimitExceeded
	}
	ended := job.DeepCopy()
	ended.Status = fake.JobEnd(reason, time.Now())
	// The operator may have read the pod's report, and removed the Job.
	return client.IgnoreNotFound(kube.Status().Patch(ctx, ended, client.MergeFrom(job)))
}

func runPod(ctx context.Context, pod *corev1.Pod) error {
	status := pod.Status
	if err := kube.Create(ctx, pod); err != nil {
		return err
	}
	pod.Status.Phase, pod.Status.Conditions, pod.Status.ContainerStatuses = status.Phase, status.Conditions, status.ContainerStatuses
	return kube.Status().Update(ctx, pod)
}

// awaitObject waits until the object of the model's name is as the check wants it.
func awaitObject[T any, P interface {
	*T
	client.Object
}](m *model, what string, holds func(P) bool) (object P) {
	m.t.Helper()
	eventually(m.t, func() error {
		object = new(T)
		if err := kube.Get(m.t.Context(), m.key(), object); err != nil {
			return err
		}
		return expect(holds(object), "the %T is not %s: %+v", object, what, object)
	})
	return object
}

// rollOut waits for the revision to be deployed, and has every pod serve it.
func (m *model) rollOut(revision string) {
	m.t.Helper()
	must(m.t, retry.RetryOnConflict(retry.DefaultRetry, func() error {
		d := awaitObject(m, "of revision "+revision, func(d *appsv1.Deployment) bool {
			return strings.HasSuffix(d.Spec.Template.Spec.Containers[0].Args[1], fmt.Sprintf("/%s/%s/%s/", m.Namespace, m.Name, revision)) &&
				*d.Spec.Replicas == *m.Spec.Serving.Replicas
		})
		// A dry run shows that the pod meets the namespace's security standard.
		must(m.t, kube.Create(m.t.Context(), fake.ServingPod(d, fake.Answering()), client.DryRunAll))
		d.Status = fake.RolledOut(d)
		return kube.Status().Update(m.t.Context(), d)
	}))
	m.await("serving "+revision, func() bool { return m.Status.ServingRevision == revision })
}

// serve returns a model that is ready with revision r1.
func serve(t testing.TB, namespace, fields string) *model {
	t.Helper()
	m := create(t, namespace, "movies", fields)
	m.finish(task.Build, built("r1"))
	m.rollOut("r1")
	m.awaitReason("Serving", gitops.Healthy)
	return m
}
