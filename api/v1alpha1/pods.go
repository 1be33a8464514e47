package v1alpha1

import corev1 "k8s.io/api/core/v1"

// Build describes the pods that build.
type Build struct {
	// How many pods share the search for neighbours. The result is the same for any number. Default: 1.
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=256
	// +optional
	Shards int32 `json:"shards,omitempty"`

	// Each pod's resources. Default: requests of 250m CPU and 512Mi, limits of 1 CPU and 2Gi.
	// With no memory limit set, the pod gets more where the data needs it. What does not fit is spilled to disk. The administrator may set other defaults, and ceilings.
	// +optional
	Resources Resources `json:"resources,omitzero"`

	// How long each of a build's Jobs may take. Default: 6h.
	// +optional
	Timeout Duration `json:"timeout,omitempty"`

	// The most CPU-seconds that the search for neighbours may be estimated to take before the build is refused. Default: 86400.
	// +kubebuilder:validation:Minimum=1
	// +optional
	MaxWork float64 `json:"maxWork,omitempty"`

	// Where the pods run, and how they are marked.
	// +optional
	Pod Pod `json:"pod,omitzero"`
}

// Serving describes the pods that serve.
//
// +kubebuilder:validation:XValidation:rule="!has(self.canary) || has(self.revision)",message="a canary needs a pinned revision beside it: set serving.revision, or remove both to promote the canary"
type Serving struct {
	// How many pods serve. Two or more get a disruption budget. Default: 1.
	// +kubebuilder:default=1
	// +kubebuilder:validation:Minimum=0
	// +kubebuilder:validation:Maximum=10000
	// +optional
	Replicas *int32 `json:"replicas,omitempty"`

	// Serves this kept revision, whatever the gate says of it. Default: the latest that passed the gate.
	// +kubebuilder:validation:Pattern=`^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$`
	// +optional
	Revision string `json:"revision,omitempty"`

	// With `revision`: has the latest accepted revision answer a share of the users. Remove both to promote it, or this alone to abort.
	// +optional
	Canary *Canary `json:"canary,omitempty"`

	// Each pod's resources. Default: a request of 20m CPU and a limit of 1; a
	// request of 64Mi plus the size of the revision and of any canary, and a limit of 512Mi plus 1.5 times that size.
	// Raise the CPU request before an autoscaler targets a percentage of it.
	// +optional
	Resources Resources `json:"resources,omitzero"`

	// The bearer token that the API asks for. Default: one that the operator creates in the Secret `<name>-token`.
	// +optional
	Auth ServingAuth `json:"auth,omitzero"`

	// Turns on the routes that list users.
	// +optional
	ListUsers bool `json:"listUsers,omitempty"`

	// How the Service is marked.
	// +optional
	Service Service `json:"service,omitzero"`

	// Limits who may reach the pods, where the cluster's network enforces it. `networkPolicy: {}` turns it on.
	// +optional
	NetworkPolicy *NetworkPolicy `json:"networkPolicy,omitempty"`

	// A Secret with a read-only key, which the pods use instead of the one that writes revisions.
	// +optional
	S3SecretRef *SecretRef `json:"s3SecretRef,omitempty"`

	// Where the pods run, and how they are marked, with the fields of `build.pod`.
	// +optional
	Pod Pod `json:"pod,omitzero"`
}

// ServingAuth says which bearer token the API asks for.
//
// +kubebuilder:validation:XValidation:rule="!(has(self.secretRef) && has(self.disabled) && self.disabled)",message="give secretRef or disabled, not both"
type ServingAuth struct {
	// A Secret whose key `token` holds the token. Pods follow changes to it without a restart.
	// +optional
	SecretRef *SecretRef `json:"secretRef,omitempty"`

	// Answers anyone who can reach the Service.
	// +optional
	Disabled bool `json:"disabled,omitempty"`
}

// Resources are a container's requests and limits. What is left out keeps its default.
type Resources struct {
	// What the pod is guaranteed, such as `{cpu: 500m, memory: 1Gi}`.
	// +optional
	Requests map[corev1.ResourceName]Quantity `json:"requests,omitempty"`

	// What the pod may not exceed.
	// +optional
	Limits map[corev1.ResourceName]Quantity `json:"limits,omitempty"`
}

// Pod holds the fields of a pod that a model may set.
type Pod struct {
	// Labels for the pods.
	// +optional
	Labels map[string]string `json:"labels,omitempty"`

	// Annotations for the pods.
	// +optional
	Annotations map[string]string `json:"annotations,omitempty"`

	// As in a pod's spec.
	// +optional
	NodeSelector map[string]string `json:"nodeSelector,omitempty"`

	// As in a pod's spec.
	// +listType=atomic
	// +optional
	Tolerations []corev1.Toleration `json:"tolerations,omitempty"`

	// As in a pod's spec.
	// +kubebuilder:validation:XValidation:rule="!has(self.nodeAffinity) || !has(self.nodeAffinity.preferredDuringSchedulingIgnoredDuringExecution) || self.nodeAffinity.preferredDuringSchedulingIgnoredDuringExecution.all(t, t.weight >= 1 && t.weight <= 100)",message="a weight in nodeAffinity is from 1 to 100"
	// +kubebuilder:validation:XValidation:rule="!has(self.podAffinity) || !has(self.podAffinity.preferredDuringSchedulingIgnoredDuringExecution) || self.podAffinity.preferredDuringSchedulingIgnoredDuringExecution.all(t, t.weight >= 1 && t.weight <= 100)",message="a weight in podAffinity is from 1 to 100"
	// +kubebuilder:validation:XValidation:rule="!has(self.podAntiAffinity) || !has(self.podAntiAffinity.preferredDuringSchedulingIgnoredDuringExecution) || self.podAntiAffinity.preferredDuringSchedulingIgnoredDuringExecution.all(t, t.weight >= 1 && t.weight <= 100)",message="a weight in podAntiAffinity is from 1 to 100"
	// +optional
	Affinity *corev1.Affinity `json:"affinity,omitempty"`

	// As in a pod's spec.
	// +optional
	PriorityClassName string `json:"priorityClassName,omitempty"`
}
