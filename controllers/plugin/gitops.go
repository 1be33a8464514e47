package plugin

import (
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// gitOpsTool names what applies the model from Git, by the marks that it leaves, or returns "".
func gitOpsTool(m *model) string {
	wroteBy := func(managers ...string) bool {
		return slices.ContainsFunc(m.ManagedFields, func(entry metav1.ManagedFieldsEntry) bool { return slices.Contains(managers, entry.Manager) })
	}
	paused := func(key string) bool {
		return strings.EqualFold(m.Annotations[key], "disabled") || strings.EqualFold(m.Labels[key], "disabled")
	}
	kustomization, release := m.Labels["kustomize.toolkit.fluxcd.io/name"], m.Labels["helm.toolkit.fluxcd.io/name"]
	application, _, _ := strings.Cut(m.Annotations["argocd.argoproj.io/tracking-id"], ":")
	switch {
	case paused("kustomize.toolkit.fluxcd.io/reconcile"):
		return ""
	case kustomization != "":
		return "Flux (Kustomization " + kustomization + ")"
	case release != "":
		return "Flux (HelmRelease " + release + ")"
	case application != "":
		return "Argo CD (Application " + application + ")"
	case wroteBy("kustomize-controller", "helm-controller"):
		return "Flux"
	case m.Labels["argocd.argoproj.io/instance"] != "", wroteBy("argocd-controller", "argocd-application-controller"):
		return "Argo CD"
	}
	return ""
}
