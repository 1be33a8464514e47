package plan_test

import (
	"reflect"
	"slices"

	"k8s.io/apimachinery/pkg/api/meta"

	"kindred.dev/kindred/api/gate"
	"kindred.dev/kindred/api/task"
	"kindred.dev/kindred/api/v1alpha1"
	"kindred.dev/kindred/controllers/plan"
	"kindred.dev/kindred/controllers/workload"
)

// checkRules holds a plan to what must be true of all.
func (w *world) checkRules(next plan.Plan) {
	w.Helper()
	is := func(kind string) bool { return meta.IsStatusConditionTrue(next.Status.Conditions, kind) }
	w.check(!is(v1alpha1.Reconciling) || !is(v1alpha1.Stalled), "both Reconciling and Stalled")
	w.check(!is(v1alpha1.Ready) || !is(v1alpha1.Reconciling) && !is(v1alpha1.Stalled), "Ready, and Reconciling or Stalled too")
	w.check(next.Status.ObservedGeneration == w.model.Generation, "the generation is not observed")
	w.check(next.Wake.IsZero() || next.Wake.After(w.now), "asked to be woken in the past")

	if is(v1alpha1.Ready) {
		w.checkReady(next)
	}
	for _, job := range next.Jobs {
		for _, other := range slices.Concat(w.running(), next.Jobs) {
			w.check(other == job || kindOf(job) != task.Clean && kindOf(other) != task.Clean,
				"%s starts beside %s", job.Name, other.Name)
		}
		if kindOf(job) == task.Clean {
			keep := w.request(job).Keep
			for _, name := range append(w.history(), w.model.Spec.Serving.Revision, w.deployed(), w.deployedCanary()) {
				w.check(name == "" || slices.Contains(keep, name), "a Job is told to remove %s, which is served or can be pinned", name)
			}
		}
	}
	if target := next.Status.Target; target != nil && target.Revision != w.deployed() {
		w.check(w.lost[target.Revision] || w.intact(target.Revision), "the pods are sent to %s, which is not stored", target.Revision)
		// The gate may have been lowered, or the revision compared anew, since it was rejected.
		before, now := w.status().Entry(target.Revision), next.Status.Entry(target.Revision)
		w.check(before == nil || before.Verdict != v1alpha1.Rejected || target.Revision == w.model.Spec.Serving.Revision ||
			len(gate.Check(w.model.Spec.Gate, now.RevisionInfo)) == 0, "the pods are sent to the rejected %s", target.Revision)
	}
}

// checkReady holds Ready to the manual: this generation is built, and every pod that it asks for answers.
func (w *world) checkReady(next plan.Plan) {
	w.Helper()
	s := w.model.Spec
	want, have := workload.Replicas(w.model), w.Deployment.Status.AvailableReplicas
	w.check(have >= want, "Ready with %d of %d pods", have, want)
	w.check(s.Refresh.TimeZone != "Mars/Olympus" && s.ServiceAccountName != "admin", "Ready with an invalid spec")
	if pin := s.Serving.Revision; pin != "" {
		w.check(next.Status.ServingRevision == pin, "Ready, but %s is served in place of the pinned %s", next.Status.ServingRevision, pin)
	} else if target := w.stored[next.Status.Target.Revision]; target != nil {
		w.check(target.SettingsDigest == settingsOf(s), "Ready, but %s has other settings", target.Revision)
	}
	for _, pod := range w.Pods {
		current := pod.Labels[workload.TemplateLabel] == w.Deployment.Spec.Template.Labels[workload.TemplateLabel]
		settled := len(next.Serving) == 0 && w.Deployment.Status.ObservedGeneration == w.Deployment.Generation
		w.check(!current || !settled || !reflect.DeepEqual(pod.Status, noImage), "Ready, but pod %s has no image", pod.Name)
	}
}
