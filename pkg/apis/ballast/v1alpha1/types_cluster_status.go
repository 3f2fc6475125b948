package v1alpha1

import (
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// ClusterStatus is a database as last seen.
type ClusterStatus struct {
	// observedGeneration is the generation of the spec that this status describes.
	// +optional
	ObservedGeneration int64 `json:"observedGeneration,omitempty"`
	// phase sums up the conditions in one word, for people. Scripts should wait for Ready.
	// +optional
	Phase ClusterPhase `json:"phase,omitempty"`
	// conditions are Ready, Progressing and Degraded, LowDiskSpace while it is true, and BackedUp with spec.backup. Each message
	// names what is being waited for.
	// +optional
	// +listType=map
	// +listMapKey=type
	// +patchMergeKey=type
	// +patchStrategy=merge
	Conditions []metav1.Condition `json:"conditions,omitempty" patchStrategy:"merge" patchMergeKey:"type"`
	// waits are the first ten things that keep the Cluster from being ready, faults before the others.
	// +optional
	// +listType=atomic
	Waits []Wait `json:"waits,omitempty"`
	// replicas is the number of pods that the main component has.
	// +optional
	Replicas int32 `json:"replicas,omitempty"`
	// readyReplicas is the number of the main component's members that are serving.
	// +optional
	ReadyReplicas int32 `json:"readyReplicas,omitempty"`
	// selector is a label selector that matches the main component's pods.
	// +optional
	Selector string `json:"selector,omitempty"`
	// primary is the pod of the main component that takes writes.
	// +optional
	Primary string `json:"primary,omitempty"`
	// clusterVersion names the ClusterVersion that spec.version was resolved to. The Cluster keeps
	// it when newer ones are added.
	// +optional
	ClusterVersion string `json:"clusterVersion,omitempty"`
	// version is the release of the engine in that ClusterVersion.
	// +optional
	Version string `json:"version,omitempty"`
	// definitionRevision is the revision of the definition that the Cluster is built from.
	// +optional
	DefinitionRevision string `json:"definitionRevision,omitempty"`
	// previous is what the Cluster was built from before the change of version or revision that is
	// under way. A spec that fits it again takes the Cluster back to it.
	// +optional
	Previous *Pins `json:"previous,omitempty"`
	// binding names the Secret that applications log in with, as the Service Binding specification
	// asks of a provisioned service.
	// +optional
	Binding *corev1.LocalObjectReference `json:"binding,omitempty"`
	// accounts lists the accounts that have a Secret, the application's included.
	// +optional
	// +listType=map
	// +listMapKey=name
	// +patchMergeKey=name
	// +patchStrategy=merge
	Accounts []AccountStatus `json:"accounts,omitempty" patchStrategy:"merge" patchMergeKey:"name"`
	// components has the state of each component, the main one included.
	// +optional
	// +listType=map
	// +listMapKey=name
	// +patchMergeKey=name
	// +patchStrategy=merge
	Components []ComponentStatus `json:"components,omitempty" patchStrategy:"merge" patchMergeKey:"name"`
	// backup says what the store of spec.backup can restore.
	// +optional
	Backup *ClusterBackupStatus `json:"backup,omitempty"`
	// certificates says when the Cluster's certificates expire.
	// +optional
	// +listType=map
	// +listMapKey=name
	// +patchMergeKey=name
	// +patchStrategy=merge
	Certificates []CertificateStatus `json:"certificates,omitempty" patchStrategy:"merge" patchMergeKey:"name"`
	// sites names the Sites in which something of the Cluster may run.
	// +optional
	// +listType=set
	Sites []string `json:"sites,omitempty"`
	// formerSites names the Sites in which a node set that was removed left its volumes. Ballast goes
	// there again only to delete those with the Cluster, under the Delete policy.
	// +optional
	// +listType=set
	FormerSites []string `json:"formerSites,omitempty"`
}

// Wait is something that keeps a Cluster from being ready.
type Wait struct {
	// reason is one of those that the condition Ready can have.
	// +required
	Reason string `json:"reason"`
	// message names the cause and, where there is one, the cure.
	// +required
	Message string `json:"message"`
	// fault is true when the wait is not part of normal progress.
	// +optional
	Fault bool `json:"fault,omitempty"`
}

// CertificateStatus is one certificate of a Cluster.
type CertificateStatus struct {
	// name is "serving" for the one that clients see, "members" for the one that members show each other, or "authority".
	// +required
	Name string `json:"name"`
	// expirationTimestamp is when it stops being valid. Ballast renews its own when a third of their life is left.
	// +required
	ExpirationTimestamp metav1.Time `json:"expirationTimestamp"`
}

// AccountStatus says where an account's credentials are.
type AccountStatus struct {
	// name is the account's name.
	// +required
	Name string `json:"name"`
	// secretName is the Secret that logs in as it.
	// +required
	SecretName string `json:"secretName"`
}

// Pins name what a Cluster is built from.
type Pins struct {
	// clusterVersion names the ClusterVersion.
	// +required
	ClusterVersion string `json:"clusterVersion"`
	// version is the release of the engine in it.
	// +required
	Version string `json:"version"`
	// definitionRevision is the revision of the definition.
	// +required
	DefinitionRevision string `json:"definitionRevision"`
}

// ComponentStatus is one component of a database as last seen.
type ComponentStatus struct {
	// name is the component's name in the topology. Each shard has an entry, such as "shard-0".
	// +required
	Name string `json:"name"`
	// replicas is the number of pods that the component has.
	// +optional
	Replicas int32 `json:"replicas,omitempty"`
	// readyReplicas is the number of members that are serving.
	// +optional
	ReadyReplicas int32 `json:"readyReplicas,omitempty"`
	// joinedReplicas, of a component that can only grow, is the number of members that it may have
	// taken in. Its replicas cannot go below that.
	// +optional
	JoinedReplicas int32 `json:"joinedReplicas,omitempty"`
	// dataID identifies the data that the members hold. Once it is set, Ballast never starts an
	// empty database in its place.
	// +optional
	DataID string `json:"dataID,omitempty"`
	// epoch rises each time that a member is made primary.
	// +optional
	Epoch int64 `json:"epoch,omitempty"`
	// primary is the pod that takes writes in that epoch.
	// +optional
	Primary string `json:"primary,omitempty"`
	// voters are the pods whose copies count towards a majority.
	// +optional
	// +listType=atomic
	Voters []string `json:"voters,omitempty"`
	// config identifies the generation of config files that the members run, or are being moved to.
	// +optional
	Config string `json:"config,omitempty"`
	// members says how far each pod has got with the spec.
	// +optional
	// +listType=map
	// +listMapKey=name
	// +patchMergeKey=name
	// +patchStrategy=merge
	Members []ComponentMemberStatus `json:"members,omitempty" patchStrategy:"merge" patchMergeKey:"name"`
}

// ComponentMemberStatus is what one member runs.
type ComponentMemberStatus struct {
	// name is the member's pod.
	// +required
	Name string `json:"name"`
	// version is the release of the engine that the pod was made for.
	// +optional
	Version string `json:"version,omitempty"`
	// config is the generation of config files that the member runs. It is empty while the member
	// cannot be heard.
	// +optional
	Config string `json:"config,omitempty"`
	// capacity is the size that the member's volume really has.
	// +optional
	Capacity *resource.Quantity `json:"capacity,omitempty"`
}

// ClusterPhase sums up a Cluster's conditions.
// +enum
type ClusterPhase string

const (
	// ClusterCreating means that the Cluster has not been ready yet.
	ClusterCreating ClusterPhase = "Creating"
	// ClusterRunning means that the Cluster is ready.
	ClusterRunning ClusterPhase = "Running"
	// ClusterUpdating means that a change is under way.
	ClusterUpdating ClusterPhase = "Updating"
	// ClusterDegraded means that something is broken.
	ClusterDegraded ClusterPhase = "Degraded"
	// ClusterStopped means that the Cluster has no pods, as its spec asks.
	ClusterStopped ClusterPhase = "Stopped"
	// ClusterPaused means that Ballast leaves the Cluster alone, as its spec asks.
	ClusterPaused ClusterPhase = "Paused"
	// ClusterDeleting means that the Cluster is being deleted.
	ClusterDeleting ClusterPhase = "Deleting"
)
