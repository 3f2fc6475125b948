package ballast

import corev1 "k8s.io/api/core/v1"

// PodSettings is the internal form of v1alpha1.PodSettings.
type PodSettings struct {
	Labels                    map[string]string
	Annotations               map[string]string
	NodeSelector              map[string]string
	Affinity                  *corev1.Affinity
	Tolerations               []corev1.Toleration
	TopologySpreadConstraints []corev1.TopologySpreadConstraint
	PriorityClassName         string
	ServiceAccountName        string
	ImagePullSecrets          []corev1.LocalObjectReference
	SecurityContext           *corev1.PodSecurityContext
	Env                       []corev1.EnvVar
	Mounts                    []Mount
}

// Mount is the internal form of v1alpha1.Mount.
type Mount struct {
	MountPath     string
	SecretName    string
	ConfigMapName string
}

// Services is the internal form of v1alpha1.Services.
type Services struct {
	Write ServiceSettings
	Read  ServiceSettings
}

// ServiceSettings is the internal form of v1alpha1.ServiceSettings.
type ServiceSettings struct {
	Type                     ServiceType
	Labels                   map[string]string
	Annotations              map[string]string
	LoadBalancerSourceRanges []string
}

// ServiceType is the internal form of v1alpha1.ServiceType.
type ServiceType string

// The values are documented in v1alpha1.
const (
	ServiceTypeClusterIP    ServiceType = "ClusterIP"
	ServiceTypeNodePort     ServiceType = "NodePort"
	ServiceTypeLoadBalancer ServiceType = "LoadBalancer"
)

// NodeSet is the internal form of v1alpha1.NodeSet.
type NodeSet struct {
	Name          string
	Replicas      *int32
	Resources     corev1.ResourceRequirements
	Pod           Placement
	Site          string
	Storage       NodeSetStorage
	PrimaryPolicy PrimaryPolicy
}

// PrimaryPolicy is the internal form of v1alpha1.PrimaryPolicy.
type PrimaryPolicy string

// The values of PrimaryPolicy.
const (
	PrimaryAllowed   PrimaryPolicy = "Allowed"
	PrimaryPreferred PrimaryPolicy = "Preferred"
	PrimaryNever     PrimaryPolicy = "Never"
)

// Placement is the internal form of v1alpha1.Placement.
type Placement struct {
	NodeSelector map[string]string
	Affinity     *corev1.Affinity
	Tolerations  []corev1.Toleration
}

// NodeSetStorage is the internal form of v1alpha1.NodeSetStorage.
type NodeSetStorage struct {
	StorageClassName *string
}
