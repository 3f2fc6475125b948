package render

import (
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/ballast-db/ballast/internal/wire"
	"github.com/ballast-db/ballast/pkg/apis/ballast/v1alpha1"
)

// ServiceMonitors is the Prometheus operator's resource, which a host may lack.
var ServiceMonitors = schema.GroupVersionResource{Group: "monitoring.coreos.com", Version: "v1", Resource: "servicemonitors"}

// ServiceMonitor has the fields of that kind which Ballast sets.
type ServiceMonitor struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata"`
	Spec              monitorSpec `json:"spec"`
}

type monitorSpec struct {
	Selector  metav1.LabelSelector `json:"selector"`
	Endpoints []monitorEndpoint    `json:"endpoints"`
}

type monitorEndpoint struct {
	Port            string      `json:"port"`
	Scheme          string      `json:"scheme,omitempty"`
	HonorLabels     bool        `json:"honorLabels,omitempty"`
	BearerTokenFile string      `json:"bearerTokenFile,omitempty"`
	TLSConfig       *monitorTLS `json:"tlsConfig,omitempty"`
}

type monitorTLS struct {
	ServerName string `json:"serverName"`
	CA         struct {
		Secret corev1.SecretKeySelector `json:"secret"`
	} `json:"ca"`
}

// ServiceMonitorName is the ServiceMonitor of a Cluster's members.
func ServiceMonitorName(cluster string) string { return cluster + "-members" }

// MembersMonitor scrapes every agent of a Cluster, through the Services that have a port for that.
func MembersMonitor(cluster *v1alpha1.Cluster, extraLabels labels.Set) *ServiceMonitor {
	return serviceMonitor(metav1.ObjectMeta{
		Name: ServiceMonitorName(cluster.Name), Namespace: cluster.Namespace,
		Labels:          labels.Merge(OfCluster(cluster.Name), labels.Set{labelName: cluster.Spec.Definition, labelInstance: cluster.Name}),
		OwnerReferences: []metav1.OwnerReference{*metav1.NewControllerRef(cluster, v1alpha1.SchemeGroupVersion.WithKind("Cluster"))},
	}, extraLabels, OfCluster(cluster.Name), monitorEndpoint{Port: wire.MetricsPortName})
}

// ServerMonitor scrapes the replicas behind Ballast's own Service, as Prometheus' ServiceAccount. Their metrics
// keep the namespace of the Cluster that they are about.
func ServerMonitor(service *corev1.Service, authoritySecret string, extraLabels labels.Set) *ServiceMonitor {
	verification := &monitorTLS{ServerName: service.Name + "." + service.Namespace + ".svc"}
	verification.CA.Secret.Name, verification.CA.Secret.Key = authoritySecret, wire.CAFile
	return serviceMonitor(metav1.ObjectMeta{
		Name: service.Name, Namespace: service.Namespace, Labels: Managed(),
		OwnerReferences: []metav1.OwnerReference{{APIVersion: "v1", Kind: "Service", Name: service.Name, UID: service.UID, Controller: new(true)}},
	}, extraLabels, labels.Set{labelName: service.Labels[labelName]}, monitorEndpoint{
		Port: "https", Scheme: "https", HonorLabels: true, TLSConfig: verification, BearerTokenFile: "/var/run/secrets/kubernetes.io/serviceaccount/token",
	})
}

func serviceMonitor(meta metav1.ObjectMeta, extraLabels, selector labels.Set, endpoint monitorEndpoint) *ServiceMonitor {
	addUsersMetadata(&meta, extraLabels, nil)
	return &ServiceMonitor{
		TypeMeta: metav1.TypeMeta{APIVersion: ServiceMonitors.GroupVersion().String(), Kind: "ServiceMonitor"}, ObjectMeta: meta,
		Spec: monitorSpec{Selector: metav1.LabelSelector{MatchLabels: selector}, Endpoints: []monitorEndpoint{endpoint}},
	}
}
