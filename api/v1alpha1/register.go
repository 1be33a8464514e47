// Package v1alpha1 defines the RecommenderModel resource.
//
// Fields that affect a build have no default in the schema: the engine fills
// them in. That leaves "unset" visible to tuning, and means that a newer schema
// never changes what a stored resource builds.
//
// +kubebuilder:object:generate=true
// +groupName=kindred.dev
package v1alpha1

//go:generate go run ../reference ../../config/crd/kindred.dev_recommendermodels.yaml ../../docs/resource.md

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// Kind is the resource's kind.
const Kind = "RecommenderModel"

// GroupVersion is the resource's API group and version.
var GroupVersion = schema.GroupVersion{Group: "kindred.dev", Version: "v1alpha1"}

// AddToScheme registers the resource with a scheme.
func AddToScheme(scheme *runtime.Scheme) error {
	scheme.AddKnownTypes(GroupVersion, &RecommenderModel{}, &RecommenderModelList{})
	metav1.AddToGroupVersion(scheme, GroupVersion)
	return nil
}

// RefreshAnnotation asks for a check for new data whenever its value changes.
const RefreshAnnotation = "kindred.dev/refresh"

// Labels on the objects that the operator creates.
const (
	// ModelLabel holds the model's name.
	ModelLabel = "kindred.dev/model"
	// ComponentLabel holds "serve" on serving objects, and the task on Jobs and their pods.
	ComponentLabel = "app.kubernetes.io/component"
	// RevisionLabel holds the revision that a serving pod answers from.
	RevisionLabel = "kindred.dev/revision"
	// CanaryLabel holds the revision that a serving pod loads as its canary.
	CanaryLabel = "kindred.dev/canary"
	// ManagedByLabel holds ManagedBy. The operator sees no object without it.
	ManagedByLabel = "app.kubernetes.io/managed-by"
	// ManagedBy is the value of ManagedByLabel.
	ManagedBy = "kindred-operator"
)
