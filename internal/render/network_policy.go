package render

import (
	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/ballast-db/ballast/internal/wire"
	"github.com/ballast-db/ballast/pkg/apis/ballast/v1alpha1"
)

// NetworkPolicy admits the Cluster's own pods, Ballast's namespace to the agents, scrapers to their metrics, and the
// clients to the engine.
func (b *Blueprint) NetworkPolicy(asked v1alpha1.NetworkPolicy, serverNamespace string) *networkingv1.NetworkPolicy {
	tcp := func(port int32) networkingv1.NetworkPolicyPort {
		return networkingv1.NetworkPolicyPort{Protocol: new(corev1.ProtocolTCP), Port: new(intstr.FromInt32(port))}
	}
	rules := []networkingv1.NetworkPolicyIngressRule{
		{From: []networkingv1.NetworkPolicyPeer{{PodSelector: &metav1.LabelSelector{MatchLabels: OfCluster(b.Cluster.Name)}}}},
		{
			From:  []networkingv1.NetworkPolicyPeer{{NamespaceSelector: &metav1.LabelSelector{MatchLabels: labels.Set{corev1.LabelMetadataName: serverNamespace}}}},
			Ports: []networkingv1.NetworkPolicyPort{tcp(wire.AgentPort)},
		},
	}
	// A rule that names nobody would admit everybody.
	if len(asked.MetricsFrom) > 0 {
		rules = append(rules, networkingv1.NetworkPolicyIngressRule{From: asked.MetricsFrom, Ports: []networkingv1.NetworkPolicyPort{tcp(wire.ProbePort)}})
	}
	if len(asked.From) > 0 {
		rule := networkingv1.NetworkPolicyIngressRule{From: asked.From}
		for _, port := range b.main.Definition.Ports {
			rule.Ports = append(rule.Ports, tcp(port.Port))
		}
		rules = append(rules, rule)
	}
	return &networkingv1.NetworkPolicy{
		ObjectMeta: b.main.ownedMeta(NetworkPolicyName(b.Cluster.Name)),
		Spec: networkingv1.NetworkPolicySpec{
			PodSelector: metav1.LabelSelector{MatchLabels: labels.Set{v1alpha1.LabelCluster: b.Cluster.Name, labelPurpose: purposeDatabase}},
			PolicyTypes: []networkingv1.PolicyType{networkingv1.PolicyTypeIngress},
			Ingress:     rules,
		},
	}
}
