package workload

import (
	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"kindred.dev/kindred/api/task"
	"kindred.dev/kindred/api/v1alpha1"
)

// NetworkPolicy returns the policy that the model asks for. It gives ports by number, since not every network plugin resolves names.
func NetworkPolicy(model *v1alpha1.RecommenderModel) *networkingv1.NetworkPolicy {
	rule := func(port int32, peers []networkingv1.NetworkPolicyPeer, fallback networkingv1.NetworkPolicyPeer) networkingv1.NetworkPolicyIngressRule {
		if len(peers) == 0 {
			peers = []networkingv1.NetworkPolicyPeer{fallback} // A rule with no peers would admit everyone.
		}
		return networkingv1.NetworkPolicyIngressRule{
			From: peers, Ports: []networkingv1.NetworkPolicyPort{{Protocol: new(corev1.ProtocolTCP), Port: new(intstr.FromInt32(port))}},
		}
	}
	asked := model.Spec.Serving.NetworkPolicy.DeepCopy()
	return &networkingv1.NetworkPolicy{
		ObjectMeta: childMeta(model, model.Name, ServeComponent),
		Spec: networkingv1.NetworkPolicySpec{
			PodSelector: metav1.LabelSelector{MatchLabels: selector(model, ServeComponent)},
			PolicyTypes: []networkingv1.PolicyType{networkingv1.PolicyTypeIngress},
			Ingress: []networkingv1.NetworkPolicyIngressRule{
				rule(task.Port, asked.From, networkingv1.NetworkPolicyPeer{PodSelector: &metav1.LabelSelector{}}),
				rule(task.MetricsPort, asked.MetricsFrom, networkingv1.NetworkPolicyPeer{NamespaceSelector: &metav1.LabelSelector{}}),
			},
		},
	}
}
