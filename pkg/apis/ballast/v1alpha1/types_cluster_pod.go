package v1alpha1

import corev1 "k8s.io/api/core/v1"

// PodSettings says where a component's pods run, and with what. A change to labels or annotations is
// made in place. Any other restarts the members one at a time. Jobs inherit all but env, mounts,
// topologySpreadConstraints and the affinity to other pods.
type PodSettings struct {
	// labels are added to the pods. The keys that Ballast and the StatefulSet set are refused.
	// +optional
	Labels map[string]string `json:"labels,omitempty"`
	// annotations are added to the pods. Keys under ballast.dev are refused.
	// +optional
	Annotations map[string]string `json:"annotations,omitempty"`
	// nodeSelector has the labels that a member's node must have.
	// +optional
	// +mapType=atomic
	NodeSelector map[string]string `json:"nodeSelector,omitempty"`
	// affinity is the pods' scheduling constraints. Unless it has podAntiAffinity, or there are
	// topologySpreadConstraints, members prefer different nodes and zones.
	// +optional
	Affinity *corev1.Affinity `json:"affinity,omitempty"`
	// tolerations are the taints that a member's node may have.
	// +optional
	// +listType=atomic
	Tolerations []corev1.Toleration `json:"tolerations,omitempty"`
	// topologySpreadConstraints say how members spread. One with no labelSelector counts the
	// component's members.
	// +optional
	// +listType=atomic
	TopologySpreadConstraints []corev1.TopologySpreadConstraint `json:"topologySpreadConstraints,omitempty"`
	// priorityClassName names the pods' PriorityClass.
	// Whoever sets it must be allowed to create pods.
	// +optional
	PriorityClassName string `json:"priorityClassName,omitempty"`
	// serviceAccountName names a ServiceAccount to run as, in place of the one that Ballast makes.
	// No token is mounted. Whoever sets it must be allowed to create pods.
	// +optional
	ServiceAccountName string `json:"serviceAccountName,omitempty"`
	// imagePullSecrets name the Secrets that images are pulled with. Whoever adds one must be allowed to read it.
	// +optional
	// +listType=atomic
	ImagePullSecrets []corev1.LocalObjectReference `json:"imagePullSecrets,omitempty"`
	// securityContext overrides Ballast's, field by field. The empty one, {}, leaves the user and group
	// ids to the platform, as OpenShift needs. runAsUser cannot be 0.
	// Whoever sets one with fields must be allowed to create pods.
	// +optional
	SecurityContext *corev1.PodSecurityContext `json:"securityContext,omitempty"`
	// env is added to the environment of the agent and the engine. Whoever sets it must be allowed
	// to read what it refers to, and the Secret "<name>-system".
	// +optional
	// +listType=map
	// +listMapKey=name
	// +patchMergeKey=name
	// +patchStrategy=merge
	Env []corev1.EnvVar `json:"env,omitempty" patchStrategy:"merge" patchMergeKey:"name"`
	// mounts are Secrets and ConfigMaps to mount, read-only. Whoever adds one must be allowed to
	// read it, and the Secret "<name>-system".
	// +optional
	// +listType=map
	// +listMapKey=mountPath
	// +patchMergeKey=mountPath
	// +patchStrategy=merge
	Mounts []Mount `json:"mounts,omitempty" patchStrategy:"merge" patchMergeKey:"mountPath"`
}

// NodeSet is a named part of a component's members, with a StatefulSet of its own. They replicate with the rest.
type NodeSet struct {
	// name is in the names of the set's pods. It is a DNS label that starts with a letter.
	// +required
	Name string `json:"name"`
	// replicas is how many of the component's members are in the set.
	// +required
	Replicas *int32 `json:"replicas"`
	// resources take the place of the component's.
	// +optional
	Resources corev1.ResourceRequirements `json:"resources,omitzero"`
	// pod says where the set's members run.
	// +optional
	Pod Placement `json:"pod,omitzero"`
	// site names the Site, another Kubernetes, that the set's members run in. They run beside the Cluster
	// when it is empty. It cannot be changed.
	// +optional
	Site string `json:"site,omitempty"`
	// storage describes the set's volumes. They have the size of the component's others.
	// +optional
	Storage NodeSetStorage `json:"storage,omitzero"`
	// primaryPolicy says whether the set's members may be the primary. They may when it is empty.
	// A component with no primary takes none.
	// +optional
	PrimaryPolicy PrimaryPolicy `json:"primaryPolicy,omitempty"`
}

// NodeSetStorage describes the volumes of a node set.
type NodeSetStorage struct {
	// storageClassName takes the place of the component's. It cannot be changed.
	// +optional
	StorageClassName *string `json:"storageClassName,omitempty"`
}

// PrimaryPolicy says whether the members of a node set may be the primary.
// +enum
type PrimaryPolicy string

const (
	// PrimaryAllowed means that they may.
	PrimaryAllowed PrimaryPolicy = "Allowed"
	// PrimaryPreferred means that the primary is one of them whenever one is fit to be.
	PrimaryPreferred PrimaryPolicy = "Preferred"
	// PrimaryNever means that they vote and serve reads, and that writes are never moved to them. One leads
	// only to pass its log on, and the write Service then reaches nobody.
	PrimaryNever PrimaryPolicy = "Never"
)

// Placement says where the members of a node set run. What it leaves out is the component's.
type Placement struct {
	// nodeSelector is added to the component's.
	// +optional
	// +mapType=atomic
	NodeSelector map[string]string `json:"nodeSelector,omitempty"`
	// affinity takes the place of the component's.
	// +optional
	Affinity *corev1.Affinity `json:"affinity,omitempty"`
	// tolerations take the place of the component's.
	// +optional
	// +listType=atomic
	Tolerations []corev1.Toleration `json:"tolerations,omitempty"`
}

// Mount puts each key of a Secret or a ConfigMap in a file. It names one of the two.
type Mount struct {
	// mountPath is the absolute path of the directory. It cannot overlap another mount, the volume, or a
	// directory that the agent needs, such as /ballast.
	// +required
	MountPath string `json:"mountPath"`
	// secretName names a Secret in the Cluster's namespace.
	// +optional
	SecretName string `json:"secretName,omitempty"`
	// configMapName names a ConfigMap in the Cluster's namespace.
	// +optional
	ConfigMapName string `json:"configMapName,omitempty"`
}

// Services describes the Services that clients reach a component through.
type Services struct {
	// write is the Service that reaches the primary, or every member of a component that has none.
	// +optional
	Write ServiceSettings `json:"write,omitzero"`
	// read is the Service that reaches the replicas, or every member of a component that has no primary.
	// +optional
	Read ServiceSettings `json:"read,omitzero"`
}

// ServiceSettings describes one Service. What other controllers add to it stays.
type ServiceSettings struct {
	// type is ClusterIP, NodePort or LoadBalancer. When it is not set, that is ClusterIP.
	// +optional
	Type ServiceType `json:"type,omitempty"`
	// labels are added to the Service. The keys that Ballast sets are refused.
	// +optional
	Labels map[string]string `json:"labels,omitempty"`
	// annotations are added to the Service. Keys under ballast.dev are refused.
	// +optional
	Annotations map[string]string `json:"annotations,omitempty"`
	// loadBalancerSourceRanges are the CIDRs that a LoadBalancer admits, if its provider can tell.
	// +optional
	// +listType=atomic
	LoadBalancerSourceRanges []string `json:"loadBalancerSourceRanges,omitempty"`
}

// ServiceType says from where a Service can be reached.
// +enum
type ServiceType string

const (
	// ServiceTypeClusterIP is reached from inside the Kubernetes cluster.
	ServiceTypeClusterIP ServiceType = "ClusterIP"
	// ServiceTypeNodePort is also reached on a port of every node.
	ServiceTypeNodePort ServiceType = "NodePort"
	// ServiceTypeLoadBalancer is also reached through a load balancer.
	ServiceTypeLoadBalancer ServiceType = "LoadBalancer"
)
