package v1alpha1

import networkingv1 "k8s.io/api/networking/v1"

// Service holds the fields of the Service that a model may set.
type Service struct {
	// Annotations for the Service, such as those that an ingress controller or a mesh reads.
	// +optional
	Annotations map[string]string `json:"annotations,omitempty"`
}

// NetworkPolicy says who may reach the serving pods. Their own connections are not limited.
type NetworkPolicy struct {
	// Who may reach the API, as in a NetworkPolicy's rule. Default: the pods of the model's namespace.
	// +listType=atomic
	// +optional
	From []networkingv1.NetworkPolicyPeer `json:"from,omitempty"`

	// Who may reach the metrics. Default: the pods of every namespace.
	// +listType=atomic
	// +optional
	MetricsFrom []networkingv1.NetworkPolicyPeer `json:"metricsFrom,omitempty"`
}
