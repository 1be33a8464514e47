package workload

import (
	"crypto/rand"
	"fmt"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/utils/ptr"

	"kindred.dev/kindred/api/task"
	"kindred.dev/kindred/api/v1alpha1"
)

// TemplateLabel tells the pods of a Deployment's current template from those that are being replaced.
const TemplateLabel = "kindred.dev/template"

// ConfigLabel holds, on a Deployment, a digest of the administrator's choices for its pods.
const ConfigLabel = "kindred.dev/config"

// CanaryPercentLabel holds the share of users that a pod's canary answers.
const CanaryPercentLabel = "kindred.dev/canary-percent"

// TokenKey is the key of a Secret that holds the API's token.
const TokenKey = "token"

const (
	portName        = "http"
	metricsPortName = "metrics"
	// safeToEvict lets the cluster autoscaler remove a node, although the pod has an emptyDir there.
	safeToEvict = "cluster-autoscaler.kubernetes.io/safe-to-evict"
)

// Replicas returns how many pods should serve.
func Replicas(model *v1alpha1.RecommenderModel) int32 {
	return ptr.Deref(model.Spec.Serving.Replicas, 1)
}

// Selector matches the model's serving pods, and no others.
func Selector(model *v1alpha1.RecommenderModel) string {
	return labels.Set(selector(model, ServeComponent)).String()
}

// URL returns the API's address within the cluster.
func URL(model *v1alpha1.RecommenderModel) string {
	return fmt.Sprintf("http://%s.%s.svc", model.Name, model.Namespace)
}

// TokenSecret names the Secret with the API's token, if it needs one, and says whether the operator creates it.
func TokenSecret(model *v1alpha1.RecommenderModel) (name string, generated bool) {
	switch auth := model.Spec.Serving.Auth; {
	case auth.Disabled:
		return "", false
	case auth.SecretRef != nil:
		return auth.SecretRef.Name, false
	default:
		return model.Name + "-token", true
	}
}

// NewToken returns the model's token Secret, with a new random token.
func NewToken(model *v1alpha1.RecommenderModel) *corev1.Secret {
	name, _ := TokenSecret(model)
	return &corev1.Secret{
		ObjectMeta: childMeta(model, name, ServeComponent),
		Data:       map[string][]byte{TokenKey: []byte(rand.Text())},
	}
}

// Deployment returns the Deployment that serves target and, unless it is nil, canary. An old pod stops only once a new one is ready.
func (c Config) Deployment(model *v1alpha1.RecommenderModel, target v1alpha1.Target, canary *v1alpha1.CanaryTarget, revisionBytes int64) *appsv1.Deployment {
	metadata := childMeta(model, model.Name, ServeComponent)
	metadata.Labels[ConfigLabel] = Digest(c.Image, c.Proxy, c.Serving)
	return &appsv1.Deployment{
		ObjectMeta: metadata,
		Spec: appsv1.DeploymentSpec{
			Replicas:             new(Replicas(model)),
			Selector:             &metav1.LabelSelector{MatchLabels: selector(model, ServeComponent)},
			RevisionHistoryLimit: new(int32(1)),
			Strategy: appsv1.DeploymentStrategy{
				Type: appsv1.RollingUpdateDeploymentStrategyType,
				RollingUpdate: &appsv1.RollingUpdateDeployment{
					MaxUnavailable: new(intstr.FromInt32(0)), MaxSurge: new(intstr.FromString("25%")),
				},
			},
			Template: c.servingPod(model, target, canary, revisionBytes),
		},
	}
}

func (c Config) servingPod(model *v1alpha1.RecommenderModel, target v1alpha1.Target, canary *v1alpha1.CanaryTarget, revisionBytes int64) corev1.PodTemplateSpec {
	p := c.newPod(model, ServeComponent, target.ServiceAccountName, model.Spec.Serving.Pod)
	p.Annotations = overlay(map[string]string{safeToEvict: "true"}, p.Annotations)
	p.setEnv(task.StorageEnv, task.Encode(p.grant("store", target.S3)))
	p.setEnv(task.CacheEnv, task.ScratchDir+"/revision")

	serve := task.Serve{Model: target.Location + target.Revision + "/", ListUsers: model.Spec.Serving.ListUsers, Live: target.Live}
	// These labels tell the operator what is served, so serving.pod.labels may not set them.
	delete(p.Labels, v1alpha1.CanaryLabel)
	delete(p.Labels, CanaryPercentLabel)
	if canary != nil {
		serve.Canary, serve.CanaryPercent = canary.Location+canary.Revision+"/", canary.Percent
		p.Labels[v1alpha1.CanaryLabel], p.Labels[CanaryPercentLabel] = canary.Revision, fmt.Sprint(canary.Percent)
	}
	if secret, _ := TokenSecret(model); secret != "" {
		serve.TokenFile = p.mountKey("token", true, secret, TokenKey)
		// Nothing reads this. It makes the kubelet report a missing Secret, which the operator may not look for.
		p.setSecretEnv("KINDRED_TOKEN_AT_START", secret, TokenKey, false)
	}

	server := p.container()
	server.Args = serve.Args()
	server.Resources = c.ServingResources(model, revisionBytes)
	server.Ports = []corev1.ContainerPort{{Name: portName, ContainerPort: task.Port}, {Name: metricsPortName, ContainerPort: task.MetricsPort}}
	server.StartupProbe = probe("/readyz", 1, 1800) // Half an hour to download a revision.
	server.ReadinessProbe = probe("/readyz", 5, 3)
	server.LivenessProbe = probe("/healthz", 10, 6)

	p.spread(&metav1.LabelSelector{MatchLabels: selector(model, ServeComponent)})
	p.Labels[v1alpha1.RevisionLabel] = target.Revision
	p.Labels[TemplateLabel] = Digest(p.PodTemplateSpec)
	return p.PodTemplateSpec
}

// spread prefers other nodes and zones than those of the pod's peers. A single pod is marked so
// too, so that scaling restarts nothing. Zones take an affinity, because the scheduler drops
// all of a pod's constraints on a node that lacks the label of any.
func (p *pod) spread(peers *metav1.LabelSelector) {
	p.Spec.TopologySpreadConstraints = []corev1.TopologySpreadConstraint{{
		MaxSkew: 1, TopologyKey: corev1.LabelHostname, WhenUnsatisfiable: corev1.ScheduleAnyway,
		LabelSelector: peers, MatchLabelKeys: []string{appsv1.DefaultDeploymentUniqueLabelKey},
	}}
	affinity := ptr.Deref(p.Spec.Affinity, corev1.Affinity{})
	if affinity.PodAntiAffinity == nil {
		affinity.PodAntiAffinity = &corev1.PodAntiAffinity{
			PreferredDuringSchedulingIgnoredDuringExecution: []corev1.WeightedPodAffinityTerm{{
				Weight: 50, PodAffinityTerm: corev1.PodAffinityTerm{TopologyKey: corev1.LabelTopologyZone, LabelSelector: peers},
			}},
		}
	}
	p.Spec.Affinity = &affinity
}

func probe(path string, periodSeconds, failures int32) *corev1.Probe {
	return &corev1.Probe{
		ProbeHandler:  corev1.ProbeHandler{HTTPGet: &corev1.HTTPGetAction{Path: path, Port: intstr.FromString(portName)}},
		PeriodSeconds: periodSeconds, TimeoutSeconds: 3, FailureThreshold: failures,
	}
}

// Service returns the Service in front of the serving pods.
func Service(model *v1alpha1.RecommenderModel) *corev1.Service {
	metadata := childMeta(model, model.Name, ServeComponent)
	if annotations := model.Spec.Serving.Service.Annotations; len(annotations) > 0 {
		metadata.Annotations = overlay(annotations, map[string]string{serviceKeysAnnotation: listKeys(annotations)})
	}
	return &corev1.Service{
		ObjectMeta: metadata,
		Spec: corev1.ServiceSpec{
			Type:     corev1.ServiceTypeClusterIP,
			Selector: selector(model, ServeComponent),
			Ports: []corev1.ServicePort{
				{Name: portName, Protocol: corev1.ProtocolTCP, Port: 80, TargetPort: intstr.FromString(portName)},
				{Name: metricsPortName, Protocol: corev1.ProtocolTCP, Port: task.MetricsPort, TargetPort: intstr.FromString(metricsPortName)},
			},
		},
	}
}

// Budget returns the disruption budget that lets one serving pod be evicted at a time.
func Budget(model *v1alpha1.RecommenderModel) *policyv1.PodDisruptionBudget {
	return &policyv1.PodDisruptionBudget{
		ObjectMeta: childMeta(model, model.Name, ServeComponent),
		Spec: policyv1.PodDisruptionBudgetSpec{
			Selector:                   &metav1.LabelSelector{MatchLabels: selector(model, ServeComponent)},
			MaxUnavailable:             new(intstr.FromInt32(1)),
			UnhealthyPodEvictionPolicy: new(policyv1.AlwaysAllow),
		},
	}
}
