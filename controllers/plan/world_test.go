package plan_test

import (
	"maps"
	"reflect"
	"slices"
	"strings"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	policyv1 "k8s.io/api/policy/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"kindred.dev/kindred/api/task"
	"kindred.dev/kindred/api/v1alpha1"
	"kindred.dev/kindred/controllers/internal/fake"
	"kindred.dev/kindred/controllers/plan"
)

type spec = v1alpha1.Spec

// failer is a testing.T or a rapid.T.
type failer interface {
	Helper()
	Fatalf(format string, args ...any)
}

// world is one model in a cluster and a bucket that exist only in memory.
// Every decision made in it is held to the rules in rules_test.go.
type world struct {
	failer
	config plan.Config
	model  *v1alpha1.RecommenderModel
	plan.Observed
	now time.Time
	bucket
	// noNodes keeps new serving pods from being scheduled, and podCount numbers them.
	noNodes  bool
	podCount int
	// checkMore holds each plan to a test's own rules.
	checkMore func(plan.Plan)

	// last is the latest plan; events and started gather those of all plans.
	last    plan.Plan
	events  []plan.Event
	started []task.Kind
	tokens  int
}

func newWorld(t failer, edits ...func(*spec)) *world {
	now := time.Date(2027, 3, 1, 12, 0, 0, 0, time.UTC)
	w := &world{
		failer: t, now: now,
		config:   plan.DefaultConfig(),
		Observed: plan.Observed{HasSlot: true, HasUpgradeSlot: true},
		bucket:   bucket{data: data{interactions: 50_000, quality: 0.3}, dataTime: now, stored: map[string]*manifest{}, lost: map[string]bool{}},
		model: &v1alpha1.RecommenderModel{
			ObjectMeta: metav1.ObjectMeta{Namespace: "shop", Name: "movies", UID: "uid", Generation: 1, CreationTimestamp: metav1.NewTime(now)},
			Spec: spec{
				Dataset: v1alpha1.Dataset{URI: "s3://data/ratings.csv"},
				S3:      v1alpha1.S3{SecretRef: &v1alpha1.SecretRef{Name: "s3"}},
			},
		},
	}
	w.config.Pods.Image.Name, w.config.Cluster = "kindred:1", "prod"
	for _, edit := range edits {
		edit(&w.model.Spec)
	}
	w.settle()
	return w
}

// newServed returns a world whose model is ready, and the revision that it serves.
func newServed(t failer, edits ...func(*spec)) (*world, string) {
	w := newWorld(t, edits...)
	w.converge()
	w.wantCondition(v1alpha1.Ready, "True", plan.ReasonServing)
	w.events, w.started = nil, nil
	return w, w.status().ServingRevision
}

func (w *world) status() *v1alpha1.Status { return &w.model.Status }

// step makes one decision and carries it out. It reports whether anything was written.
func (w *world) step() bool {
	w.Helper()
	before := w.model.DeepCopy()
	next := plan.Decide(w.config, w.model, w.Observed, w.now)
	w.check(reflect.DeepEqual(w.model, before), "Decide changed the model")
	w.checkRules(next)
	if w.checkMore != nil {
		w.checkMore(next)
	}

	var gone []types.UID
	for _, object := range next.Delete {
		if _, ok := object.(*policyv1.PodDisruptionBudget); ok {
			w.Budget = nil
		} else if _, ok := object.(*networkingv1.NetworkPolicy); ok {
			w.Policy = nil
		} else {
			gone = append(gone, object.GetUID())
		}
	}
	w.Jobs = slices.DeleteFunc(w.Jobs, func(job batchv1.Job) bool { return slices.Contains(gone, job.UID) })
	w.Pods = slices.DeleteFunc(w.Pods, func(pod corev1.Pod) bool {
		return slices.Contains(gone, pod.UID) || len(pod.OwnerReferences) > 0 && slices.Contains(gone, pod.OwnerReferences[0].UID)
	})
	for _, job := range next.Jobs {
		job.UID, job.CreationTimestamp = types.UID(job.Name), metav1.NewTime(w.now)
		w.Jobs, w.started = append(w.Jobs, *job), append(w.started, kindOf(job))
	}
	for _, object := range next.Serving {
		switch object := object.(type) {
		case *appsv1.Deployment:
			object.Generation++
			object.CreationTimestamp = metav1.NewTime(w.now)
			w.Deployment = object
		case *corev1.Service:
			w.Service = object
		case *policyv1.PodDisruptionBudget:
			w.Budget = object
		case *networkingv1.NetworkPolicy:
			w.Policy = object
		}
	}
	if next.CreateToken {
		w.tokens++
	}
	w.model.Status, w.last, w.events = next.Status, next, append(w.events, next.Events...)
	// Asking for a token that exists changes nothing, and so brings no further decision.
	return len(next.Serving)+len(next.Jobs)+len(next.Delete) > 0 || !reflect.DeepEqual(before.Status, next.Status)
}

// settle decides until nothing more is written.
func (w *world) settle() {
	w.Helper()
	for range 10 {
		if !w.step() {
			return
		}
	}
	w.Fatalf("the operator does not come to rest: %+v", w.last)
}

// converge lets Jobs and rollouts end, until there are none.
func (w *world) converge() {
	w.Helper()
	for range 60 {
		w.settle()
		if jobs := w.running(); len(jobs) > 0 {
			w.finish(kindOf(jobs[0]))
		} else if d := w.Deployment; d == nil || reflect.DeepEqual(d.Status, fake.RolledOut(d)) || !w.runPods() {
			return
		}
	}
	w.Fatalf("Jobs keep starting: %v", w.started)
}

func (w *world) edit(change func(*spec)) {
	w.Helper()
	change(&w.model.Spec)
	w.model.Generation++
	w.settle()
}

func (w *world) checkNow() {
	w.Helper()
	w.model.Annotations = map[string]string{v1alpha1.RefreshAnnotation: w.model.Annotations[v1alpha1.RefreshAnnotation] + "!"}
	w.settle()
}

// wait lets time pass. The operator decides only when it has asked to be woken.
func (w *world) wait(d time.Duration) {
	w.Helper()
	end := w.now.Add(d)
	for !w.last.Wake.IsZero() && !w.last.Wake.After(end) {
		w.now = w.last.Wake
		w.settle()
	}
	w.now = end
}

// restore puts the model, without its status, into an empty cluster.
func (w *world) restore() {
	w.Helper()
	w.model.Status, w.model.CreationTimestamp, w.model.UID = v1alpha1.Status{}, metav1.NewTime(w.now), w.model.UID+"!"
	w.Observed, w.started = plan.Observed{HasSlot: true, HasUpgradeSlot: true}, nil
	w.settle()
}

func kindOf(job *batchv1.Job) task.Kind { return task.Kind(job.Labels[v1alpha1.ComponentLabel]) }

func (w *world) running() []*batchv1.Job {
	var jobs []*batchv1.Job
	for i := range w.Jobs {
		if !plan.Ended(&w.Jobs[i]) {
			jobs = append(jobs, &w.Jobs[i])
		}
	}
	return jobs
}

func (w *world) job(kind task.Kind) *batchv1.Job {
	w.Helper()
	for _, job := range w.running() {
		if kindOf(job) == kind {
			return job
		}
	}
	w.Fatalf("no %s Job is running; started: %v", kind, w.started)
	return nil
}

func (w *world) request(job *batchv1.Job) task.Request {
	w.Helper()
	request, err := fake.Request(job)
	w.check(err == nil, "the request of Job %s: %v", job.Name, err)
	return request
}

// setPod adds a pod, or replaces the one of its name.
func (w *world) setPod(pod *corev1.Pod) {
	w.Pods = append(slices.DeleteFunc(w.Pods, func(other corev1.Pod) bool { return other.Name == pod.Name }), *pod)
}

// finish has the running Job of a kind do its work.
func (w *world) finish(kind task.Kind) {
	w.Helper()
	w.end(kind, fake.Exit(w.run(w.request(w.job(kind)), w.now)))
}

func (w *world) fail(kind task.Kind, reason, message string) {
	w.Helper()
	w.end(kind, fake.Exit(task.Report{Reason: reason, Message: message}))
}

func (w *world) end(kind task.Kind, exit corev1.ContainerStateTerminated) {
	w.Helper()
	job, reason := w.job(kind), ""
	if exit.ExitCode != 0 {
		reason = batchv1.JobReasonBackoffLimitExceeded
	}
	job.Status = fake.JobEnd(reason, w.now)
	w.setPod(fake.JobPod(job, fake.Ended(exit)))
	w.settle()
}

// surge adds one pod of the newest template, which is not ready, beside those that answer.
func (w *world) surge(status corev1.PodStatus) {
	w.Helper()
	d := w.Deployment
	w.setPod(fake.ServingPod(d, status))
	d.Status.ObservedGeneration, d.Status.Replicas, d.Status.UpdatedReplicas = d.Generation, d.Status.AvailableReplicas+1, 1
	w.settle()
}

// deployed returns the revision that the Deployment's pods are told to load.
func (w *world) deployed() string {
	if w.Deployment == nil {
		return ""
	}
	return w.Deployment.Spec.Template.Labels[v1alpha1.RevisionLabel]
}

func (w *world) history() []string {
	var names []string
	for _, entry := range w.status().History {
		names = append(names, entry.Revision)
	}
	return names
}

func (w *world) check(holds bool, format string, args ...any) {
	w.Helper()
	if !holds {
		w.Fatalf(format, args...)
	}
}

// wantCondition also checks that the message holds each of the texts.
func (w *world) wantCondition(kind string, status metav1.ConditionStatus, reason string, texts ...string) {
	w.Helper()
	c := meta.FindStatusCondition(w.status().Conditions, kind)
	w.check(c.Status == status && c.Reason == reason, "%s is %s, %s: %q; want %s, %s", kind, c.Status, c.Reason, c.Message, status, reason)
	for _, text := range texts {
		w.check(strings.Contains(c.Message, text), "%s says %q, without %q", kind, c.Message, text)
	}
}

// wantStarted checks which Jobs were started since it was last called.
func (w *world) wantStarted(kinds ...task.Kind) {
	w.Helper()
	w.check(slices.Equal(w.started, kinds), "started %v, want %v", w.started, kinds)
	w.started = nil
}

func (w *world) wantServed(revision string) {
	w.Helper()
	w.check(w.deployed() == revision && w.status().ServingRevision == revision,
		"the pods load %q and the status says %q; want %q", w.deployed(), w.status().ServingRevision, revision)
}

func (w *world) wantStored(revisions ...string) {
	w.Helper()
	got, want := slices.Sorted(maps.Keys(w.stored)), slices.Sorted(slices.Values(revisions))
	w.check(slices.Equal(got, want), "stored %v, want %v", got, want)
}

func (w *world) wantEvent(reason, text string) {
	w.Helper()
	w.check(slices.ContainsFunc(w.events, func(e plan.Event) bool { return e.Reason == reason && strings.Contains(e.Message, text) }),
		"no event %s with %q among %v", reason, text, w.events)
}
