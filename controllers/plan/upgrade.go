package plan

import (
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"

	"kindred.dev/kindred/api/v1alpha1"
	"kindred.dev/kindred/controllers/workload"
)

// A rollout adds pods before it removes any. One that the administrator causes, by a new image
// or new defaults, would do so for every model at once, so it needs one of a few slots.

// upgradeWaits reports whether a change to the Deployment must wait for a slot. A change that
// the model needs for itself never waits, and takes the upgrade along.
func (p *planner) upgradeWaits(want, have *appsv1.Deployment) bool {
	if have == nil || p.Status.Upgrading || have.Labels[workload.ConfigLabel] == want.Labels[workload.ConfigLabel] {
		return false
	}
	edited := p.model.Status.ObservedGeneration != p.model.Generation || *have.Spec.Replicas != *want.Spec.Replicas
	retargeted := !equality.Semantic.DeepEqual(p.Status.Target, p.model.Status.Target) || p.deployedRevision() != p.Status.Target.Revision ||
		want.Spec.Template.Labels[v1alpha1.CanaryLabel] != have.Spec.Template.Labels[v1alpha1.CanaryLabel]
	if edited || retargeted || workload.Drifted(have) || !p.allPodsAnswer() {
		return false
	}
	p.Status.Upgrading, p.WantsUpgradeSlot = p.observed.HasUpgradeSlot, !p.observed.HasUpgradeSlot
	return p.WantsUpgradeSlot
}

// finishUpgrade frees the slot once the old pods are gone, or once the rollout needs a person's attention.
func (p *planner) finishUpgrade() {
	if !p.Status.Upgrading {
		return
	}
	draining := slices.ContainsFunc(p.observed.Pods, func(pod corev1.Pod) bool {
		return pod.Labels[v1alpha1.ComponentLabel] == workload.ServeComponent && pod.DeletionTimestamp != nil && p.alive(&pod)
	})
	p.Status.Upgrading = !p.rollout.stuck && (!p.rollout.done || draining)
}
