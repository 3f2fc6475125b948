package render

import (
	"strings"

	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
)

// bridgeManager keeps Kubernetes' own controller away from a bridge.
const bridgeManager = "ballast.dev"

func (b *Blueprint) metaIn(site, name string) metav1.ObjectMeta {
	return metaIn(site, new(b.main.ownedMeta(name)))
}

// SecretIn is a copy, under name, of a Secret that members mount.
func (b *Blueprint) SecretIn(site, name string, original *corev1.Secret) *corev1.Secret {
	secret := &corev1.Secret{ObjectMeta: b.metaIn(site, name), Type: corev1.SecretTypeOpaque, Data: original.Data}
	if original.Type == corev1.SecretTypeDockerConfigJson || original.Type == corev1.SecretTypeDockercfg {
		secret.Type = original.Type // A kubelet pulls with no other.
	}
	return secret
}

// ConfigMapIn is the same for a user's ConfigMap.
func (b *Blueprint) ConfigMapIn(site, name string, original *corev1.ConfigMap) *corev1.ConfigMap {
	return &corev1.ConfigMap{ObjectMeta: b.metaIn(site, name), Data: original.Data, BinaryData: original.BinaryData}
}

// ServiceAccountIn is ServiceAccount for a Site.
func (b *Blueprint) ServiceAccountIn(site string) *corev1.ServiceAccount {
	account := b.ServiceAccount()
	account.ObjectMeta = metaIn(site, account)
	return account
}

// DisruptionBudgetIn is DisruptionBudget for a Site. It counts only the members there.
func (c Component) DisruptionBudgetIn(site string) *policyv1.PodDisruptionBudget {
	budget := c.DisruptionBudget()
	budget.ObjectMeta = metaIn(site, budget)
	return budget
}

// ServiceIn is a copy of a Service. It has neither the user's type nor metadata, which would ask a second load
// balancer or DNS controller for the same name.
func ServiceIn(site string, original *corev1.Service) *corev1.Service {
	spec := original.Spec
	service := &corev1.Service{ObjectMeta: metaIn(site, original), Spec: corev1.ServiceSpec{
		Type: corev1.ServiceTypeClusterIP, Selector: spec.Selector, SessionAffinity: spec.SessionAffinity, PublishNotReadyAddresses: spec.PublishNotReadyAddresses,
	}}
	if spec.ClusterIP == corev1.ClusterIPNone {
		service.Spec.ClusterIP = corev1.ClusterIPNone
	}
	for _, port := range spec.Ports {
		port.NodePort = 0
		service.Spec.Ports = append(service.Spec.Ports, port)
	}
	copyEpoch(&service.ObjectMeta, original)
	return service
}

// BridgeName names the bridge of a Service. Kubernetes' own slices never end so.
func BridgeName(service string) string { return service + "-sites" }

// IsBridge tells a bridge from Kubernetes' own slices.
func IsBridge(slice *discoveryv1.EndpointSlice) bool {
	return slice.Labels[discoveryv1.LabelManagedBy] == bridgeManager
}

// Bridge is the EndpointSlice that adds the members elsewhere to a Service in a Site, or at home. Kubernetes adds the local ones.
// original is the Service at home, and sampleIP any member's address.
func Bridge(site string, original *corev1.Service, sampleIP string, endpoints []discoveryv1.Endpoint) *discoveryv1.EndpointSlice {
	slice := &discoveryv1.EndpointSlice{AddressType: discoveryv1.AddressTypeIPv4, Endpoints: endpoints, ObjectMeta: metav1.ObjectMeta{
		Name: BridgeName(original.Name), Namespace: original.Namespace, Labels: ownLabels(original.Labels),
		Annotations: map[string]string{AnnotationCluster: original.Annotations[AnnotationCluster]},
	}}
	if owner := metav1.GetControllerOf(original); site != "" {
		placeIn(site, &slice.ObjectMeta)
	} else if owner != nil {
		slice.OwnerReferences = []metav1.OwnerReference{*owner}
	}
	slice.Labels[discoveryv1.LabelServiceName], slice.Labels[discoveryv1.LabelManagedBy] = original.Name, bridgeManager
	if strings.Contains(sampleIP, ":") {
		slice.AddressType = discoveryv1.AddressTypeIPv6
	}
	for _, port := range original.Spec.Ports { // Each has the number of the container's.
		slice.Ports = append(slice.Ports, discoveryv1.EndpointPort{Name: &port.Name, Port: &port.Port, Protocol: &port.Protocol})
	}
	copyEpoch(&slice.ObjectMeta, original)
	return slice
}

// Endpoint is a member in a bridge. Its hostname gives it the DNS name that it has where it runs.
func Endpoint(namespace, pod string, uid types.UID, ip string) discoveryv1.Endpoint {
	return discoveryv1.Endpoint{
		Addresses: []string{ip}, Hostname: &pod, Conditions: discoveryv1.EndpointConditions{Ready: new(true)},
		TargetRef: &corev1.ObjectReference{Kind: "Pod", Namespace: namespace, Name: pod, UID: uid},
	}
}

func copyEpoch(meta *metav1.ObjectMeta, original *corev1.Service) {
	if epoch, isRouted := original.Annotations[annotationEpoch]; isRouted {
		meta.Annotations[annotationEpoch], meta.Annotations[annotationDataID] = epoch, original.Annotations[annotationDataID]
	}
}
