package controllers

import (
	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	policyv1 "k8s.io/api/policy/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	"kindred.dev/kindred/api/v1alpha1"
)

// ManagerOptions returns a scheme, and a cache of the models in the given namespaces (all, if
// there are none) and of no other objects than the operator's own.
func ManagerOptions(namespaces []string) manager.Options {
	scheme := runtime.NewScheme()
	kinds := runtime.NewSchemeBuilder(
		v1alpha1.AddToScheme, appsv1.AddToScheme, batchv1.AddToScheme, corev1.AddToScheme, networkingv1.AddToScheme, policyv1.AddToScheme)
	utilruntime.Must(kinds.AddToScheme(scheme))

	options := cache.Options{
		DefaultLabelSelector: labels.SelectorFromSet(labels.Set{v1alpha1.ManagedByLabel: v1alpha1.ManagedBy}),
		DefaultTransform:     slim,
		ByObject:             map[client.Object]cache.ByObject{&v1alpha1.RecommenderModel{}: {Label: labels.Everything()}},
	}
	if len(namespaces) > 0 {
		options.DefaultNamespaces = map[string]cache.Config{}
		for _, namespace := range namespaces {
			options.DefaultNamespaces[namespace] = cache.Config{}
		}
	}
	return manager.Options{Scheme: scheme, Cache: options}
}

// slim drops what no decision reads from an object on its way into the cache.
func slim(in any) (any, error) {
	if object, ok := in.(client.Object); ok {
		object.SetManagedFields(nil)
	}
	switch object := in.(type) {
	case *v1alpha1.RecommenderModel:
		delete(object.Annotations, corev1.LastAppliedConfigAnnotation) // Only the status is ever written back.
	case *appsv1.Deployment:
		// An update replaces the pod's spec whole.
		object.Spec.Template.Spec = corev1.PodSpec{}
	case *batchv1.Job:
		object.Spec = batchv1.JobSpec{Completions: object.Spec.Completions}
	case *corev1.Pod:
		slimPod(object)
	}
	return in, nil
}

func slimPod(pod *corev1.Pod) {
	var spec corev1.PodSpec
	for _, c := range pod.Spec.Containers {
		spec.Containers = append(spec.Containers, corev1.Container{Name: c.Name, Resources: corev1.ResourceRequirements{Limits: c.Resources.Limits}})
	}
	status := corev1.PodStatus{Phase: pod.Status.Phase, Message: pod.Status.Message}
	for _, c := range pod.Status.Conditions {
		if c.Status == corev1.ConditionFalse && c.Type == corev1.PodScheduled {
			status.Conditions = append(status.Conditions, c)
		}
	}
	for _, c := range pod.Status.ContainerStatuses {
		status.ContainerStatuses = append(status.ContainerStatuses, corev1.ContainerStatus{
			Name: c.Name, Ready: c.Ready, RestartCount: c.RestartCount, State: c.State, LastTerminationState: c.LastTerminationState,
		})
	}
	pod.Annotations, pod.Spec, pod.Status = nil, spec, status
}
