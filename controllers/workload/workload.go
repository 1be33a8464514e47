// Package workload describes the Kubernetes objects that a model needs. It
// only builds values; package plan decides which of them should exist.
package workload

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"maps"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"kindred.dev/kindred/api/task"
	"kindred.dev/kindred/api/v1alpha1"
)

// ServeComponent is the component label of serving objects. That of a Job is its task.
const ServeComponent = "serve"

// ContainerName names the container that runs the kindred command.
const ContainerName = "kindred"

// Config holds the administrator's choices for every model's pods.
type Config struct {
	Image Image
	Proxy Proxy
	// Serving's default amounts of memory are raised by the revision's size.
	Build, Serving ResourcePolicy
}

// Proxy holds the values of HTTP_PROXY, HTTPS_PROXY and NO_PROXY.
type Proxy struct {
	HTTP, HTTPS, NoProxy string
}

// Image is the image of every pod.
type Image struct {
	Name        string
	PullPolicy  corev1.PullPolicy
	PullSecrets []string
}

// Digest returns a short name for values, which depends only on their JSON.
func Digest(values ...any) string {
	// Marshal fails only on numbers that JSON, where these values came from, cannot hold.
	data, _ := json.Marshal(values)
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:8])
}

// selector matches the pods of one component of a model.
func selector(model *v1alpha1.RecommenderModel, component string) map[string]string {
	return map[string]string{v1alpha1.ModelLabel: model.Name, v1alpha1.ComponentLabel: component}
}

// ownLabels leaves out the model's own labels, by which Argo CD would claim its children.
func ownLabels(model *v1alpha1.RecommenderModel, component string) map[string]string {
	labels := selector(model, component)
	labels[v1alpha1.ManagedByLabel] = v1alpha1.ManagedBy
	return labels
}

func childMeta(model *v1alpha1.RecommenderModel, name, component string) metav1.ObjectMeta {
	return metav1.ObjectMeta{
		Namespace:       model.Namespace,
		Name:            name,
		Labels:          ownLabels(model, component),
		OwnerReferences: []metav1.OwnerReference{*metav1.NewControllerRef(model, v1alpha1.GroupVersion.WithKind(v1alpha1.Kind))},
	}
}

// overlay returns the entries of base and top; top's win.
func overlay(base, top map[string]string) map[string]string {
	merged := map[string]string{}
	maps.Copy(merged, base)
	maps.Copy(merged, top)
	return merged
}

// pod is a template with one container, under construction.
type pod struct {
	corev1.PodTemplateSpec
}

// newPod returns a pod that meets the restricted Pod Security Standard and has no access to the API server.
// It names no user or group, so that the image's, or those that OpenShift assigns, apply.
func (c Config) newPod(model *v1alpha1.RecommenderModel, component, serviceAccount string, options v1alpha1.Pod) *pod {
	p := &pod{corev1.PodTemplateSpec{
		ObjectMeta: metav1.ObjectMeta{
			Labels:      overlay(options.Labels, ownLabels(model, component)),
			Annotations: maps.Clone(options.Annotations),
		},
		Spec: corev1.PodSpec{
			ServiceAccountName:           serviceAccount,
			AutomountServiceAccountToken: new(false),
			EnableServiceLinks:           new(false),
			NodeSelector:                 options.NodeSelector,
			Tolerations:                  options.Tolerations,
			Affinity:                     options.Affinity,
			PriorityClassName:            options.PriorityClassName,
			SecurityContext: &corev1.PodSecurityContext{
				RunAsNonRoot:   new(true),
				SeccompProfile: &corev1.SeccompProfile{Type: corev1.SeccompProfileTypeRuntimeDefault},
			},
			Containers: []corev1.Container{{
				Name:            ContainerName,
				Image:           c.Image.Name,
				ImagePullPolicy: c.Image.PullPolicy,
				Command:         []string{task.Program},
				SecurityContext: &corev1.SecurityContext{
					AllowPrivilegeEscalation: new(false),
					ReadOnlyRootFilesystem:   new(true),
					Capabilities:             &corev1.Capabilities{Drop: []corev1.Capability{"ALL"}},
				},
			}},
		},
	}}
	for _, name := range c.Image.PullSecrets {
		p.Spec.ImagePullSecrets = append(p.Spec.ImagePullSecrets, corev1.LocalObjectReference{Name: name})
	}
	p.setEnv(task.ReportEnv, corev1.TerminationMessagePathDefault)
	for _, v := range [][2]string{{"HTTP_PROXY", c.Proxy.HTTP}, {"HTTPS_PROXY", c.Proxy.HTTPS}, {"NO_PROXY", c.Proxy.NoProxy}} {
		if v[1] != "" {
			p.setEnv(v[0], strings.ReplaceAll(v[1], "$", "$$"))
		}
	}
	p.mount("scratch", task.ScratchDir, corev1.VolumeSource{EmptyDir: &corev1.EmptyDirVolumeSource{}})
	return p
}

func (p *pod) container() *corev1.Container { return &p.Spec.Containers[0] }

func (p *pod) setEnv(name, value string) {
	p.container().Env = append(p.container().Env, corev1.EnvVar{Name: name, Value: value})
}

// setSecretEnv passes on one key, never a whole Secret, whose other keys could steer the program.
// If a required key is absent, the kubelet says so in the pod's status.
func (p *pod) setSecretEnv(name, secret, key string, optional bool) {
	p.container().Env = append(p.container().Env, corev1.EnvVar{Name: name, ValueFrom: &corev1.EnvVarSource{
		SecretKeyRef: &corev1.SecretKeySelector{
			LocalObjectReference: corev1.LocalObjectReference{Name: secret}, Key: key, Optional: &optional,
		},
	}})
}

func (p *pod) mount(name, path string, source corev1.VolumeSource) {
	p.Spec.Volumes = append(p.Spec.Volumes, corev1.Volume{Name: name, VolumeSource: source})
	p.container().VolumeMounts = append(p.container().VolumeMounts, corev1.VolumeMount{Name: name, MountPath: path})
}
