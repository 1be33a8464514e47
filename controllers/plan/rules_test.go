package plan_test

import (
	"errors"
	"flag"
	"slices"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"pgregory.net/rapid"

	"kindred.dev/kindred/api/gate"
	"kindred.dev/kindred/api/task"
	"kindred.dev/kindred/api/v1alpha1"
	"kindred.dev/kindred/controllers/plan"
	"kindred.dev/kindred/engine/fault"
)

// checkRules holds a plan to what must be true of all.
func (w *world) checkRules(next plan.Plan) {
	w.Helper()
	is := func(kind string) bool { return meta.IsStatusConditionTrue(next.Status.Conditions, kind) }
	w.check(!is(v1alpha1.Reconciling) || !is(v1alpha1.Stalled), "both Reconciling and Stalled")
	w.check(!is(v1alpha1.Ready) || !is(v1alpha1.Reconciling) && !is(v1alpha1.Stalled), "Ready, and Reconciling or Stalled too")
	w.check(next.Status.ObservedGeneration == w.model.Generation, "the generation is not observed")
	w.check(next.Wake.IsZero() || next.Wake.After(w.now), "asked to be woken in the past")

	for _, job := range next.Jobs {
		for _, other := range slices.Concat(w.running(), next.Jobs) {
			w.check(other == job || kindOf(job) != task.Clean && kindOf(other) != task.Clean,
				"%s starts beside %s", job.Name, other.Name)
		}
		if kindOf(job) == task.Clean {
			keep := w.request(job).Keep
			for _, name := range append(w.history(), w.model.Spec.Serving.Revision, w.deployed()) {
				w.check(name == "" || slices.Contains(keep, name), "a Job is told to remove %s, which is served or can be pinned", name)
			}
		}
	}
	if target := next.Status.Target; target != nil && target.Revision != w.deployed() {
		_, stored := w.stored[target.Revision]
		w.check(stored, "the pods are sent to %s, which is not stored", target.Revision)
		rejected := plan.Entry(w.status(), target.Revision)
		w.check(rejected == nil || rejected.Verdict != v1alpha1.Rejected || target.Revision == w.model.Spec.Serving.Revision ||
			len(gate.Check(w.model.Spec.Gate, rejected.RevisionInfo)) == 0, "the pods are sent to the rejected %s", target.Revision)
	}
}

// Whatever befalls a model, what is served or can be pinned stays stored, and once all is well
// again the model comes to rest on its last spec, with no more stored than it may keep.
func TestAnyCourseOfEvents(t *testing.T) {
	if flag.Lookup("rapid.seed").Value.String() == "0" { // Give -rapid.seed and -rapid.checks for a longer search.
		if err := errors.Join(flag.Set("rapid.seed", "1"), flag.Set("rapid.checks", "40")); err != nil {
			t.Fatal(err)
		}
	}
	rapid.Check(t, func(t *rapid.T) {
		w, _ := newServed(t, func(s *spec) { s.Storage.Keep = 2 })
		pick := func(n int32) int32 { return rapid.Int32Range(0, n-1).Draw(t, "choice") }
		anyJob := func() task.Kind {
			jobs := w.running()
			if len(jobs) == 0 {
				t.Skip("no Job runs")
			}
			return kindOf(jobs[pick(int32(len(jobs)))])
		}
		edit := func(change func(*spec)) func(*rapid.T) { return func(*rapid.T) { w.edit(change) } }
		t.Repeat(map[string]func(*rapid.T){
			"edit k":    edit(func(s *spec) { s.K = pick(5) }),
			"shard":     edit(func(s *spec) { s.Build.Shards = pick(3) }),
			"scale":     edit(func(s *spec) { s.Serving.Replicas = new(pick(3)) }),
			"suspend":   edit(func(s *spec) { s.Suspend = pick(3) == 2 }),
			"keep":      edit(func(s *spec) { s.Storage.Keep = 1 + pick(3) }),
			"gate":      edit(func(s *spec) { s.Gate.Minimum = map[string]float64{gate.Headline: 0.2 * float64(pick(3))} }),
			"read-only": edit(func(s *spec) { s.Serving.S3SecretRef = []*v1alpha1.SecretRef{nil, {Name: "reader"}}[pick(2)] }),
			"pin": edit(func(s *spec) {
				names := append(w.history(), "", "", "gone")
				s.Serving.Revision = names[pick(int32(len(names)))]
			}),
			"new data": func(*rapid.T) {
				w.data = data{w.data.version + 1, 50_000 >> (2 * pick(2)), 0.3 - 0.2*float64(pick(2))}
				w.checkNow()
			},
			"Job ends":  func(*rapid.T) { w.finish(anyJob()) },
			"Job fails": func(*rapid.T) { w.fail(anyJob(), string(fault.StorageUnavailable), "down") },
			"all ends":  func(*rapid.T) { w.converge() },
			"time":      func(*rapid.T) { w.wait(time.Duration(pick(40)) * time.Second) },
			"slot":      func(*rapid.T) { w.HasSlot = pick(3) < 2; w.settle() },
			"status is lost": func(*rapid.T) {
				w.model.Status = v1alpha1.Status{}
				w.settle()
			},
			"": func(*rapid.T) {
				for _, name := range slices.Concat(w.history(), []string{w.deployed()}, revisionsOf(w.Pods)) {
					_, stored := w.stored[name]
					w.check(stored, "revision %s was removed", name)
				}
			},
		})

		w.HasSlot, w.data = true, data{w.data.version + 1, 50_000, 0.3}
		w.edit(func(s *spec) { s.Suspend, s.Gate, s.Serving.Revision = false, v1alpha1.Gate{}, "" })
		w.checkNow()
		for range 3 {
			w.converge()
			w.wait(w.config.MaxRetryDelay)
		}
		w.converge()
		w.wantServed(w.name(w.model.Spec))
		w.wantCondition(v1alpha1.Ready, "True", plan.ReasonServing)
		w.wantCondition(v1alpha1.Fresh, "True", plan.ReasonUpToDate)
		w.check(w.last.Wake.IsZero() && len(w.Jobs) == 1, "not at rest: %d Jobs, wakes at %v", len(w.Jobs), w.last.Wake)
		w.check(len(w.history()) <= int(w.model.Spec.Storage.Keep)+2, "the history holds %v", w.history())
	})
}

func revisionsOf(pods []corev1.Pod) []string {
	var names []string
	for _, pod := range pods {
		if name := pod.Labels[v1alpha1.RevisionLabel]; name != "" {
			names = append(names, name)
		}
	}
	return names
}
