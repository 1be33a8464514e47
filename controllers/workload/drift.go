package workload

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	policyv1 "k8s.io/api/policy/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

const (
	// appliedAnnotation holds a digest of the spec that the operator wrote, and the generation
	// that the write made. Any other writer's change shows as another generation, while the API
	// server's defaults and admission's additions, which a comparison would trip on, do not.
	appliedAnnotation = "kindred.dev/applied"
	// ownKeysAnnotation lists the pod annotations that came from the model, to tell them from foreign ones.
	ownKeysAnnotation = "kindred.dev/pod-annotations"
	// serviceKeysAnnotation does the same for the Service's.
	serviceKeysAnnotation = "kindred.dev/service-annotations"
)

// Drifted reports whether another writer has changed a Deployment since the operator did.
func Drifted(d *appsv1.Deployment) bool {
	return !strings.HasSuffix(d.Annotations[appliedAnnotation], fmt.Sprintf("/%d", d.Generation))
}

// Server-side apply cannot do this job: it keeps any field that another writer adds, such as a nodeName or a selector's key.
//
// Each function here takes the wanted object and the existing one, which is nil if there is none.
// It returns what to create or update, or nil if all is as wanted. It changes neither argument.

// MergeDeployment keeps foreign pod annotations, such as that of "kubectl rollout restart".
func MergeDeployment(want, have *appsv1.Deployment) *appsv1.Deployment {
	applied := func(generation int64) string { return fmt.Sprintf("%s/%d", Digest(want.Spec), generation) }
	merged := &appsv1.Deployment{ObjectMeta: *want.ObjectMeta.DeepCopy()}
	if have != nil {
		if hasLabels(want, have) && have.Annotations[appliedAnnotation] == applied(have.Generation) {
			return nil
		}
		merged = have.DeepCopy()
		merged.Labels = overlay(have.Labels, want.Labels)
	}
	foreign := withoutKeys(merged.Spec.Template.Annotations, merged.Annotations[ownKeysAnnotation])
	merged.Spec = *want.Spec.DeepCopy()
	merged.Spec.Template.Annotations = overlay(foreign, want.Spec.Template.Annotations)
	merged.Annotations = overlay(merged.Annotations, map[string]string{
		appliedAnnotation: applied(merged.Generation + 1),
		ownKeysAnnotation: listKeys(want.Spec.Template.Annotations),
	})
	return merged
}

func listKeys(annotations map[string]string) string {
	return strings.Join(slices.Sorted(maps.Keys(annotations)), ",")
}

// withoutKeys deletes from annotations what listKeys has listed.
func withoutKeys(annotations map[string]string, list string) map[string]string {
	for key := range strings.SplitSeq(list, ",") {
		delete(annotations, key)
	}
	return annotations
}

// MergeService keeps the addresses that the API server assigned, and foreign annotations.
func MergeService(want, have *corev1.Service) *corev1.Service {
	if have == nil {
		return want.DeepCopy()
	}
	merged := have.DeepCopy()
	merged.Labels = overlay(have.Labels, want.Labels)
	merged.Annotations = overlay(withoutKeys(merged.Annotations, have.Annotations[serviceKeysAnnotation]+","+serviceKeysAnnotation), want.Annotations)
	merged.Spec.Type, merged.Spec.Selector, merged.Spec.Ports = want.Spec.Type, want.Spec.Selector, want.Spec.Ports
	merged.Spec.ExternalIPs, merged.Spec.PublishNotReadyAddresses = nil, false
	return ifChanged(merged, have)
}

// MergeBudget restores the whole spec.
func MergeBudget(want, have *policyv1.PodDisruptionBudget) *policyv1.PodDisruptionBudget {
	if have == nil {
		return want.DeepCopy()
	}
	merged := have.DeepCopy()
	merged.Labels = overlay(have.Labels, want.Labels)
	merged.Spec = want.Spec
	return ifChanged(merged, have)
}

// MergeNetworkPolicy restores the whole spec.
func MergeNetworkPolicy(want, have *networkingv1.NetworkPolicy) *networkingv1.NetworkPolicy {
	if have == nil {
		return want.DeepCopy()
	}
	merged := have.DeepCopy()
	merged.Labels, merged.Spec = overlay(have.Labels, want.Labels), want.Spec
	return ifChanged(merged, have)
}

func hasLabels(want, have metav1.Object) bool {
	return maps.Equal(have.GetLabels(), overlay(have.GetLabels(), want.GetLabels()))
}

func ifChanged[T any](merged, have *T) *T {
	if equality.Semantic.DeepEqual(merged, have) {
		return nil
	}
	return merged
}
